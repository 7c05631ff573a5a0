"""What is shipped."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
CONTRACT = ROOT / "src/corex/v1/contract.binpb"


def buf(*arguments, cwd):
    command = [Path(sys.executable).with_name("buf"), *arguments]
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE)


def test_the_generated_messages_match_the_protos(tmp_path):
    protos = sorted((ROOT / "protos").rglob("*.proto"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}", *protos]
    subprocess.run([*protoc, f"--python_out={tmp_path}", f"--pyi_out={tmp_path}"], check=True)
    fresh, kept = (
        {file.name: file.read_text() for file in (base / "corex/v1").glob("*_pb2.py*")}
        for base in (tmp_path, ROOT / "src")
    )
    assert fresh == kept, "run `make protos`"
    buf("build", "--output", tmp_path / "fresh.binpb", cwd=ROOT).check_returncode()
    assert (tmp_path / "fresh.binpb").read_bytes() == CONTRACT.read_bytes(), "run `make protos`"


def test_the_contract_catches_a_breaking_change(tmp_path):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    file = shutil.copytree(ROOT / "protos", tmp_path / "protos") / "corex/v1/gateway.proto"
    assert buf("breaking", "--against", CONTRACT, cwd=tmp_path).returncode == 0
    file.write_text(file.read_text().replace("string request_id = 1;", "string request_id = 99;"))
    assert b"request_id" in buf("breaking", "--against", CONTRACT, cwd=tmp_path).stdout


def test_the_wheel_runs_a_job_outside_the_checkout(squares, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert {"corex/v1/contract.binpb", "corex_services/main.py"} <= {
        file.relative_to(tmp_path / "site").as_posix() for file in (tmp_path / "site").rglob("*")
    }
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
