"""Running an outside program, and stopping it from outside."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from corex.errors import MissingProgramError
from corex.watcher import advance

POLL_SECONDS = 0.02
OUTPUT_SHARE = 8  # its output may take this fraction of its memory, since we will hold that
# A program gets these alone, so that it sees no token and no key of the store.
_INHERITED = (
    "PYTHONPATH",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "LIBSWIPL_PATH",
    "SWI_HOME_DIR",
)


@dataclass(frozen=True)
class Ending:
    output: str  # with standard error
    status: int
    overran: Literal["time", "memory"] | None

    @property
    def last_words(self) -> str:
        return " ".join(self.output[-2000:].split())[-400:] or f"exit status {self.status}"


def run_program(
    command: Sequence[str | Path], files: Mapping[str, str], deadline: float, memory: int
) -> Ending:
    """In a scratch folder with these files. `deadline` is on the monotonic clock."""
    with tempfile.TemporaryDirectory(prefix="corex-") as folder, tempfile.TemporaryFile() as log:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        with _started(command, folder, log.fileno(), deadline) as process:
            overran = _watch(process, log.fileno(), deadline, memory)
        # Asking for more than there is would allocate that much.
        size = min(log.seek(0, os.SEEK_END), memory // OUTPUT_SHARE)
        log.seek(0)
        output = log.read(size).decode(errors="replace").replace(f"{folder}/", "")
        return Ending(output, process.returncode, overran)


@contextmanager
def _started(
    command: Sequence[str | Path], folder: str, log: int, deadline: float
) -> Iterator[psutil.Popen]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # As activating its environment would, so that it finds the libraries that it was built for.
    environment["PATH"] = os.pathsep.join([str(Path(command[0]).parent), *os.get_exec_path()])
    try:
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment | {"HOME": folder},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    except OSError as error:
        name = Path(command[0]).name
        raise MissingProgramError(f"{name} cannot be started ({error.strerror}).") from error
    try:
        if psutil.LINUX:  # for the case that this process is killed first
            seconds = int(max(deadline - time.monotonic(), 0) + 10) * (os.cpu_count() or 1)
            with suppress(psutil.Error, OSError):
                process.rlimit(psutil.RLIMIT_CPU, (seconds, seconds))
        yield process
    finally:
        for member in _family(process):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def _watch(
    process: psutil.Popen, log: int, deadline: float, memory: int
) -> Literal["time", "memory"] | None:
    while process.poll() is None:
        advance()
        if time.monotonic() > deadline:
            return "time"
        with suppress(psutil.NoSuchProcess):
            used = sum(member.memory_info().rss for member in _family(process))
            if max(used, OUTPUT_SHARE * os.fstat(log).st_size) > memory:
                return "memory"
        time.sleep(POLL_SECONDS)
    return None


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []
