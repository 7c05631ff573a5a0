"""Imports all that a server needs once, which takes seconds, and forks each `corex` command.

It answers a line of JSON with one: a command with its pid, and a pid with its exit code or null.
"""

import gc
import json
import os
import pkgutil
import signal
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from corex import watcher
from corex.cli import main
from corex.host import Host
from corex.stages import STAGES

MODULES = [
    "corex.s3",
    "corex_services.main",
    "corex_services.gateway.serving",
    "corex_services.jobs.worker",
]


def next_command():
    """Returns in a child alone. The others end with their input, and so with the tests."""
    running = set()
    for request in map(json.loads, sys.stdin):
        if isinstance(request, int):
            ended, status = os.waitpid(request, os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
            running.discard(ended)
        elif answer := os.fork():
            running.add(answer)
        else:
            return request
        print(json.dumps(answer), flush=True)
    for pid in running:
        os.kill(pid, signal.SIGKILL)
    os._exit(0)


def holdable(run, folder):
    """For `Corex.holding`. A call that is held has its slot, and can be cancelled."""

    def held(host, stage, request):
        while (folder / f"hold-{stage.method}").exists():
            (folder / f"held-{stage.method}").touch()
            watcher.advance(0)
            time.sleep(0.02)
        return run(host, stage, request)

    return held


if __name__ == "__main__":
    lacking = () if find_spec("torch") else ("inference", "crp")
    for name in MODULES + [own.function for own in STAGES.values() if own.service not in lacking]:
        pkgutil.resolve_name(name)
    gc.freeze()  # or each child's first collection would copy all of that
    arguments, environment, log = next_command()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(log, os.O_WRONLY), 1)
    os.dup2(1, 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    Host.run = holdable(Host.run, Path(log).parent)
    main(arguments, "corex")
