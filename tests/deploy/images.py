"""A Dockerfile's steps, done without a container engine.

An image is a folder that bubblewrap makes the root. This machine's system folders and Python stand
in for the base image, and conda-forge's SWI-Prolog for Debian's.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from string import Template

from tests import tools
from tests.services.cluster import ROOT

PYTHON = Path(sys.base_prefix).resolve()
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc", PYTHON, tools.PREFIX]
# How this machine reaches its package index.
_FOR_DOWNLOADS = ("PIP_", "UV_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_STAND_INS = {
    "python": f'exec {Path(sys.executable).resolve()} "$@"',
    "apt-get": f"""
        for word in "$@"; do case $word in
            update | install | --*) ;;
            swi-prolog-nox) ln -s {tools.PREFIX}/bin/swipl /stand-ins/ ;;
            *) echo "$word has no stand-in" >&2; exit 1 ;;
        esac; done""",
}


@dataclass
class Image:
    root: Path
    environment: dict[str, str] = field(
        default_factory=lambda: {"PATH": "/stand-ins:/usr/bin:/bin"}
    )
    user: str = "0:0"
    folder: str = "/"
    entrypoint: list[str] = field(default_factory=list)

    @classmethod
    def base(cls, root):
        (root / "stand-ins").mkdir(parents=True)
        for name, script in _STAND_INS.items():
            (root / "stand-ins" / name).write_text(f"#!/bin/sh\n{script}\n")
            (root / "stand-ins" / name).chmod(0o755)
        return cls(root)

    def command(self, words, environment, mounts=(), read_only=False):
        """For this machine. `mounts` are pairs of a path here and a path inside."""
        user, group = self.user.split(":")
        command = [tools.program("bwrap"), "--unshare-user", "--uid", user, "--gid", group]
        command += ["--unshare-pid", "--die-with-parent", "--bind", self.root, "/"]
        command += ["--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys"]
        # In this order, since the tools may lie below a mount, and /etc/hosts lies below /etc.
        binds = [("--ro-bind-try", folder, folder) for folder in [*SYSTEM, tools.DEPLOY_PREFIX]]
        binds += [("--bind", *mount) for mount in mounts]
        for bind in sorted(binds, key=lambda bind: len(Path(bind[2]).parts)):
            command += bind
        command += [*["--remount-ro", "/"] * read_only, "--chdir", self.folder, "--clearenv"]
        for name, value in (self.environment | environment).items():
            command += ["--setenv", name, value]
        return [*command, *words]

    def inside(self, path):
        return self.root / PurePosixPath(self.folder, path).relative_to("/")

    def derive(self, root):
        shutil.copytree(self.root, root, symlinks=True, copy_function=os.link)
        return replace(self, root=root)


def copy_context(folder):
    """What .dockerignore lets through. It has to be a list of exceptions to `*`."""
    patterns = [line for line in (ROOT / ".dockerignore").read_text().split("\n") if line]
    everything, *exceptions, caches = [line for line in patterns if line[0] != "#"]
    assert (everything, caches) == ("*", "**/__pycache__")
    folder.mkdir()
    for name in (line.removeprefix("!") for line in exceptions):
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def build(dockerfile, folder):
    """All of its stages, by name. An instruction that is not known here is an error."""
    context, stages = copy_context(folder / "context"), {}
    lines = dockerfile.read_text().replace("\\\n", " ").split("\n")
    for instruction, text in (line.split(" ", 1) for line in lines if line and line[0] != "#"):
        match instruction, shlex.split(text):
            case "FROM", [parent, "AS", name] if parent in stages:
                image = stages[name] = stages[parent].derive(folder / name)
            case "FROM", [parent, "AS", name] if parent.startswith("python:"):
                image = stages[name] = Image.base(folder / name)
            case "WORKDIR", [path]:
                image.folder = path
                image.inside(".").mkdir(exist_ok=True)
            case "ENV", pairs:
                pairs = [Template(pair).substitute(image.environment) for pair in pairs]
                image.environment = image.environment | dict(p.split("=", 1) for p in pairs)
            case "USER", [user]:
                image.user = user
            case "ENTRYPOINT", _:
                image.entrypoint = json.loads(text)
            case "COPY", [origin, source, target] if origin.startswith("--from="):
                _copy(stages[origin.removeprefix("--from=")].inside(source), image.inside(target))
            case "COPY", [*sources, target]:
                for source in sources:
                    _copy(context / source, image.inside(target))
            case "RUN", _:
                _run(image, text, folder / "scratch")
            case _:
                raise NotImplementedError(f"{instruction} {text}")
    return stages


def _copy(source, target):
    def link(file, place):
        Path(place).unlink(missing_ok=True)
        os.link(file, place)

    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, copy_function=link, dirs_exist_ok=True)
    else:
        link(source, target / source.name)


def _run(image, script, scratch):
    scratch.mkdir(exist_ok=True)
    network = {k: v for k, v in os.environ.items() if k.upper().startswith(_FOR_DOWNLOADS)}
    command = image.command(["sh", "-c", script], network, [(scratch, "/tmp")])
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
