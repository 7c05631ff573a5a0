"""The limit on work at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from corex.errors import BusyError
from corex_services.shell.metrics import IN_FLIGHT


class Slots:
    """Used from the event loop alone."""

    def __init__(self, work: str, limit: int) -> None:
        self.work, self.limit, self.taken = work, limit, 0
        IN_FLIGHT.labels(work).set_function(lambda: self.taken)

    @contextmanager
    def take(self, beyond: int = 0) -> Iterator[None]:
        """Some work may go `beyond` the limit."""
        if self.taken >= self.limit + beyond:
            raise BusyError(
                f"The server is at its limit of {self.limit} at once for {self.work}. Try again."
            )
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1
