"""Progress bars on standard error, and the seconds that each stage took."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby

from tqdm import tqdm

from corex.v1.gateway_pb2 import JobProgress

RUNS_STAGE = "runs"  # of a batch


class Progress:
    def __init__(self, show: bool) -> None:
        self.show = show
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str, total: int | None = None, unit: str = "image") -> Iterator[tqdm]:
        """A stage with a `total` gets a bar."""
        start = time.perf_counter()
        hidden = not self.show or total is None
        # A log file needs far fewer updates than a terminal.
        interval = 0.1 if sys.stderr.isatty() else 10
        with tqdm(desc=name, total=total, unit=unit, disable=hidden, mininterval=interval) as bar:
            yield bar
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)

    def follow(self, reports: Iterable[JobProgress]) -> None:
        """Show what a server reports."""
        groups = groupby(reports, lambda report: (report.stage, report.total))
        with ExitStack() as shown:
            bar, problem = None, ""
            for (name, total), own in groups:
                if name and bar is not None and bar.total:
                    bar.update(bar.total - bar.n)  # it ended between two reports
                shown.close()
                unit = "run" if name == RUNS_STAGE else "shard"
                bar = shown.enter_context(self.stage(name, total if total > 1 else None, unit))
                for report in own:
                    bar.update(report.done - bar.n)
                    if report.problem not in ("", problem):
                        problem = report.problem
                        self.say(f"Waiting. {problem}")

    def say(self, text: str) -> None:
        if self.show:
            tqdm.write(text, sys.stderr)
