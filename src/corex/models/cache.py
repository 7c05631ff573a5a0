"""Networks from the store, kept loaded on a device."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from corex.errors import InputError
from corex.models.graph import Network
from corex.models.vetting import read_network
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.watcher import looked_up

Derived = TypeVar("Derived")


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
    with (
        torch.inference_mode(False),
        torch.autocast("cpu", enabled=False),
        torch.autocast("cuda", enabled=False),
        torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False),
    ):
        yield


def keep_full_precision() -> None:
    """For a server. These flags are global, and one thread's `plain_torch` would undo another's."""
    torch.backends.cudnn.allow_tf32, torch.backends.cudnn.deterministic = False, True


class NetworkCache:
    """Holds the `capacity` networks that were used last."""

    def __init__(self, store: Store, device: str | torch.device, capacity: int = 1) -> None:
        self.store, self.device, self.capacity = store, resolve_device(device), capacity
        self._loaded: OrderedDict[str, tuple[Network, threading.local]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, artifact: Artifact) -> Network:
        return self._entry(artifact)[0]

    def derived(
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
