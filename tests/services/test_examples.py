"""Clients that are not ours, and the examples in docs/api.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import corex
from tests import tools, toys
from tests.services.cluster import ROOT, TOKEN, environment_with


def test_a_client_from_the_protos_alone_runs_a_job(gateway, squares, red_run, tmp_path):
    python = environment_with(tmp_path / "env", ["grpcio", "protobuf"])
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"--python_out={tmp_path}"]
    protos = [file.relative_to(ROOT / "protos") for file in (ROOT / "protos").rglob("*.proto")]
    subprocess.run(
        [*protoc, f"--grpc_python_out={tmp_path}", *protos], cwd=ROOT / "protos", check=True
    )
    script = shutil.copy(Path(__file__).with_name("generated_client.py"), tmp_path)
    arguments = [gateway.target, TOKEN, red_run / "network.safetensors", squares]
    printed = subprocess.check_output([python, "-E", script, *arguments], cwd=tmp_path, text=True)
    assert printed == "red, if c0 is present.\n"
    assert corex.Run.load(tmp_path).rules == corex.Run.load(red_run).rules


@pytest.fixture(scope="module")
def workspace(squares, tmp_path_factory):
    """What the examples take: a model from fit-head, photographs of its classes, and a new one."""
    folder = tmp_path_factory.mktemp("workspace")
    for old, new in (("red", "bee"), ("plain", "ant")):
        shutil.copytree(squares / old, folder / "photos" / new)
    shutil.make_archive(folder / "photos", "zip", folder, "photos")
    shutil.copy(squares / "red/1.png", folder / "new.jpg")
    corex.fit_head(
        toys.RedDetector(), folder / "photos", out=folder / "model", store=folder / "store"
    )
    return folder


@pytest.mark.parametrize("heading", ["curl", "grpcurl", "Python"])
def test_the_documented_examples_run_a_job(heading, gateway, workspace, tmp_path):
    manual = (ROOT / "docs/api.md").read_text()
    example = re.search(rf"^## With {heading}\n.*?```\w*\n(.*?)```", manual, re.S | re.M)[1]
    example = example.replace("127.0.0.1:8081", gateway.target).replace(
        "http://127.0.0.1:8080", gateway.url
    )
    folder = shutil.copytree(workspace, tmp_path / "work")
    environment = os.environ | {
        "COREX_TOKEN": TOKEN,
        "PATH": f"{tools.program('grpcurl').parent}:{os.environ['PATH']}",
    }
    command = [sys.executable, "-c"] if heading == "Python" else ["bash", "-euo", "pipefail", "-c"]
    printed = subprocess.check_output([*command, example], cwd=folder, env=environment, text=True)
    assert "bee, if c0 " in printed.splitlines()[-1]
    (report,) = folder.rglob("report.html")
    assert "<svg" in report.read_text()
