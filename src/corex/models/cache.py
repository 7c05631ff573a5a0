"""Networks from the store, kept loaded on a device."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from corex.errors import InputError, LimitError
from corex.models.graph import Network
from corex.models.vetting import read_network
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.watcher import looked_up

_backends: Any = torch.backends
_FULL_PRECISION = [
    (_backends.cuda.matmul, "fp32_precision", "ieee"),
    (_backends.cudnn.conv, "fp32_precision", "ieee"),
    (_backends.cudnn.rnn, "fp32_precision", "ieee"),
    (_backends.mkldnn.matmul, "fp32_precision", "ieee"),
    (_backends.mkldnn.conv, "fp32_precision", "ieee"),
    (_backends.cudnn, "deterministic", True),
    (_backends.cudnn, "benchmark", False),
]


def resolve_device(name: str | torch.device) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise InputError(f"The device {name!r} is unknown. Give auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"This machine has no device {name}. Use --device cpu.")
    return torch.device(name)


@contextmanager
def plain_torch() -> Iterator[None]:
    """Undo what the caller has switched on, and cuDNN's default of rounding to TensorFloat-32."""
    before = [getattr(owner, name) for owner, name, _ in _FULL_PRECISION]
    rounded = _backends.cudnn.conv.fp32_precision == "tf32"
    keep_full_precision()
    try:
        with (
            torch.inference_mode(False),
            torch.autocast("cpu", enabled=False),
            torch.autocast("cuda", enabled=False),
        ):
            yield
    except torch.OutOfMemoryError as error:
        raise LimitError(
            "The device has too little free memory for this model and one image. "
            "Free some, or give a smaller --size or another --device."
        ) from error
    finally:
        _backends.cudnn.allow_tf32 = rounded
        for (owner, name, _), value in zip(_FULL_PRECISION, before, strict=True):
            setattr(owner, name, value)


def keep_full_precision() -> None:
    """For a server. These flags are global, and one thread's `plain_torch` would undo another's."""
    _backends.cudnn.allow_tf32 = False  # torch refuses to read this older switch if they disagree
    for owner, name, value in _FULL_PRECISION:
        setattr(owner, name, value)


class NetworkCache:
    """Holds the `capacity` networks that were used last."""

    def __init__(self, store: Store, device: str | torch.device, capacity: int = 1) -> None:
        self.store, self.device, self.capacity = store, resolve_device(device), capacity
        self._loaded: OrderedDict[str, tuple[Network, threading.local]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, artifact: Artifact) -> Network:
        return self._entry(artifact)[0]

    def derived[Derived](
        self, artifact: Artifact, key: tuple, derive: Callable[[Network], Derived]
    ) -> Derived:
        """Each thread keeps this beside the network, until it asks with another `key`."""
        network, own = self._entry(artifact)
        if getattr(own, "key", None) != key:
            own.key = own.value = None  # frees the old one first
            own.value, own.key = derive(network), key
        return own.value

    def _entry(self, artifact: Artifact) -> tuple[Network, threading.local]:
        with self._lock:
            looked_up("models", artifact.digest in self._loaded)
            if artifact.digest not in self._loaded:
                network = read_network(self.store.get(artifact)).to(self.device)
                self._loaded[artifact.digest] = network, threading.local()
                if len(self._loaded) > self.capacity:
                    self._loaded.popitem(last=False)
            self._loaded.move_to_end(artifact.digest)
            return self._loaded[artifact.digest]
