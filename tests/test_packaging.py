"""What is shipped."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_generated_messages_match_the_protos(tmp_path):
    protos = sorted((ROOT / "protos").rglob("*.proto"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}", *protos]
    subprocess.run([*protoc, f"--python_out={tmp_path}", f"--pyi_out={tmp_path}"], check=True)
    fresh, kept = (
        {file.name: file.read_text() for file in (base / "corex/v1").glob("*_pb2.py*")}
        for base in (tmp_path, ROOT / "src")
    )
    assert fresh == kept, "run `make protos`"


def test_the_wheel_runs_a_job_outside_the_checkout(squares, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = "import corex.cli as cli; assert 'site' in cli.__file__.split('/'); cli.main()"
    arguments = ["--model", f"{ROOT}/tests/toys.py:red_detector", "--images", squares]
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            script,
            "explain",
            *arguments,
            "--target=red",
            "--out=run",
            "--json",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        stdout=subprocess.PIPE,
        check=True,
    )
    assert json.loads(done.stdout)["rules"][0]["text"] == "red, if c0 is present."
    assert "<svg" in (tmp_path / "run/report.html").read_text()
