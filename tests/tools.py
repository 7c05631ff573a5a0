"""The outside programs that the tests run. `python -m tests.tools [deploy]` installs them."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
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
# For tests/deploy alone, since they take most of a gigabyte.
DEPLOY_PREFIX = Path(sys.prefix, "deploy-tools")
DEPLOY_PACKAGES = [
    "bubblewrap=0.11",
    "docker-compose=5.5",
    "etcd=3.4",
    "kubernetes-client=1.34",
    "kubernetes-server=1.34",
    "wget",
]


def program(name):
    for prefix in (PREFIX, DEPLOY_PREFIX):
        if (file := prefix / "bin" / name).exists():
            return file
    raise FileNotFoundError(f"{name} is not installed. Run: python -m tests.tools [deploy]")


def browser():
    """The system's Chromium, if there is one."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


async def install(packages, prefix):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


def install_prometheus():
    """conda-forge has no promtool. Debian's is only unpacked, or it would start a server."""
    found = [shutil.which(name) for name in ("prometheus", "promtool")]
    with tempfile.TemporaryDirectory() as folder:
        if not all(found):
            unpack = "apt-get download prometheus && dpkg-deb --extract prometheus_*.deb ."
            subprocess.run(unpack, shell=True, cwd=folder)
            found = list(Path(folder).glob("usr/bin/prom*"))
        if len(found) != 2:
            sys.exit("Put prometheus and promtool on the PATH, or on Debian run: apt-get update")
        for file in found:
            shutil.copy(file, DEPLOY_PREFIX / "bin")


if __name__ == "__main__":
    if sys.argv[1:] == ["deploy"]:
        asyncio.run(install(DEPLOY_PACKAGES, DEPLOY_PREFIX))
        install_prometheus()
    else:
        asyncio.run(install(PACKAGES, PREFIX))
