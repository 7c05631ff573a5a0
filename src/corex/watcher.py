"""How a running stage tells whoever runs it what it is doing, and lets them stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Watcher:
    advance: Callable[[int], object]  # raises to stop the stage
    looked_up: Callable[[str, bool], object] = lambda cache, hit: None


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def advance(images: int = 0) -> None:
    """Count finished images. A stage can be stopped only here, so long loops call it."""
    if watcher := _watcher.get():
        watcher.advance(images)


def looked_up(cache: str, hit: bool) -> None:
    if watcher := _watcher.get():
        watcher.looked_up(cache, hit)
