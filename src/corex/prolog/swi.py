"""Asking SWI-Prolog about a program that a user may have written."""

import shutil
import sys
import time
from collections.abc import Iterable
from importlib.resources import files

from corex.errors import CorexError, InputError, LimitError, MissingProgramError
from corex.programs import run_program
from corex.prolog import child

SECONDS = 60
MEMORY = 2**30
_INSTALL = (
    "Install it with `apt install swi-prolog-nox`, `brew install swi-prolog` or "
    "`conda install -c conda-forge swi-prolog`, so that swipl is on the PATH."
)


def swipl() -> str:
    if not (program := shutil.which("swipl")):
        raise MissingProgramError(f"This needs SWI-Prolog, which was not found. {_INSTALL}")
    return program


def ask(task: str, program: str, images: Iterable[str], share: float = 1) -> list[str]:
    """The lines that driver.pl gives for `task`, within that `share` of the time limit.

    `images` are the facts of one image each, and no image sees another's.
    """
    swipl()
    inputs = {
        **{name: (files(__package__) / name).read_text() for name in ("driver.pl", "vetting.pl")},
        "task.pl": f"{task}.\n",
        "program.pl": program,
        "images.pl": "".join(f"{facts}end_of_image.\n" for facts in images),
    }
    seconds = SECONDS * share
    ending = run_program(
        [sys.executable, "-P", child.__file__], inputs, time.monotonic() + seconds, MEMORY
    )
    if ending.overran:
        limit = f"{seconds:g} seconds" if ending.overran == "time" else f"{MEMORY // 2**20} MiB"
        raise LimitError(
            f"The domain theory was stopped at its limit of {limit}. Look for a recursion without "
            "end; `:- table NAME/ARITY.` ends one that goes in circles. Or give fewer --concepts."
        )
    if ending.status == child.NO_PROLOG:
        raise MissingProgramError(
            f"pyswip cannot load SWI-Prolog ({ending.last_words}). {_INSTALL}"
        )
    lines = [line.rstrip() for line in ending.output.split("\n")]
    if refusals := [line[2:] for line in lines if line.startswith("! ")]:
        raise InputError(f"The domain theory cannot be used. {refusals[0][:600]}")
    if ending.status or "done" not in lines:
        raise CorexError(f"SWI-Prolog failed: {ending.last_words}")
    return [line[2:] for line in lines if line.startswith("> ")]
