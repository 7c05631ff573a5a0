"""Networks from the store, kept loaded on a device."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import torch

from corex.errors import InputError
from corex.models.graph import Network
from corex.store import Store
from corex.v1.common_pb2 import Artifact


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


class NetworkCache:
    """Holds the `capacity` networks that were used last."""

    def __init__(self, store: Store, device: str | torch.device, capacity: int = 1) -> None:
        target = resolve_device(device)

        def load(digest: str) -> Network:
            return Network.from_bytes(store.get(Artifact(digest=digest))).to(target)

        self._load = lru_cache(capacity)(load)

    def get(self, artifact: Artifact) -> Network:
        return self._load(artifact.digest)
