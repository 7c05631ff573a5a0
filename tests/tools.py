"""The outside programs that the tests run. `python -m tests.tools` gets them from conda-forge."""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler

PREFIX = Path(sys.prefix, "tools")
PACKAGES = [
    "curl",
    "grpcurl=1.9",
    "jq",
    "minio-server=2025.01.20",
    "swi-prolog=9.2",
    "temporalio-cli=1.7",
]


def program(name):
    if not (file := PREFIX / "bin" / name).exists():
        raise FileNotFoundError(f"{name} is not installed. Run: python -m tests.tools")
    return file


def browser():
    """The system's Chromium, if there is one."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


async def install():
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=machine)
    await rattler.install(records, PREFIX, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install())
