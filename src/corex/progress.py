"""Progress bars on standard error, and the seconds that each stage took."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm


class Progress:
    def __init__(self, show: bool) -> None:
        self.show = show
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str, images: int | None = None) -> Iterator[tqdm]:
        """A stage that counts `images` gets a bar."""
        start = time.perf_counter()
        hidden = not self.show or images is None
        # A log file needs far fewer updates than a terminal.
        interval = 0.1 if sys.stderr.isatty() else 10
        with tqdm(
            desc=name, total=images, unit="image", disable=hidden, mininterval=interval
        ) as bar:
            yield bar
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)
