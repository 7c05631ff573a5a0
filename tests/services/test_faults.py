"""Killed processes, full disks and damaged artifacts never change a result."""

import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

import corex
from corex import errors
from corex.stages import SERVICES
from corex.store import OBJECTS, RESULTS, digest, open_store
from corex.v1 import gateway_pb2 as api
from corex.v1.induction_pb2 import Evidence
from tests import toys
from tests.services import cluster
from tests.services.cluster import TOKEN, until
from tests.test_cli import MODEL
from tests.test_store import without_timings

# A service dies in one of these calls, and all else while crp is at work.
FATAL = {
    "inference": "Predict",
    "relations": "Relate",
    "induction": "Induce",
    "verbalization": "Verbalize",
}
OPTIONS = {"target": "yes", "contrast": "no", "sample": 5}


@pytest.fixture
def gateway(deployment):
    return deployment.gateway


@pytest.fixture(scope="module")
def few_votes(tmp_path_factory):
    return toys.draw_votes(tmp_path_factory.mktemp("votes"), 49)


@pytest.fixture(scope="module")
def undisturbed(few_votes, tmp_path_factory):
    run = corex.explain(toys.Vote(), few_votes, store=tmp_path_factory.mktemp("store"), **OPTIONS)
    assert len(run.rules) > 1 or len(run.rules[0]["literals"]) > 1
    return run


@pytest.fixture
def start_vote(undisturbed, few_votes):
    def start(client):
        model = client.upload_model(undisturbed.network_bytes(), name="Vote")
        return client.create_job(model.id, client.upload_dataset(few_votes).id, **OPTIONS).id

    return start


def findings(run):
    """The count of tries is a store's own."""
    return without_timings(run) | {"tries": None}


def key_of(job):
    return f"records/jobs/{digest(job.encode())}"


def forget(store, stages=""):
    for entry in list(store.entries(RESULTS)):
        if entry.name.startswith(stages):
            store.delete(f"{RESULTS}/{entry.name}")


@pytest.mark.parametrize("name", [*SERVICES, "worker", "gateway", "minio", "temporal"])
def test_a_job_outlives_sigkill(
    name, request, client, deployment, start_vote, store_of, undisturbed
):
    parts = deployment.parts
    victims = [part for label, part in parts.items() if label.rstrip("1") == name]
    victims = victims or [request.getfixturevalue(name)]
    deployment.idle()
    forget(store_of(deployment.gateway))
    with deployment.gateway.holding(FATAL.get(name, "FindConcepts")) as reached:
        id = start_vote(client)
        reached()
        for victim in victims:
            victim.kill()
    for victim in victims:
        victim.start()
    assert findings(client.wait(id)) == findings(undisturbed)
    for part in parts.values():
        part.ready()


def test_a_damaged_artifact_is_made_anew_or_named(
    client, gateway, start_vote, store_of, undisturbed
):
    def damage(key):
        data = bytearray(store.read(key))
        data[len(data) // 2] ^= 1
        store.write(key, bytes(data))

    store, id = store_of(gateway), start_vote(client)
    evidence = store.get_message(client.wait(id).archive().study.evidence, Evidence)
    for artifact in (evidence.facts[-1], evidence.shards[1], evidence.examples):
        damage(f"{OBJECTS}/{artifact.digest}")
    forget(store, ("induce", "verbalize", "plan_verification"))
    for entry in list(store.entries(RESULTS)):
        if entry.name.startswith("judge"):
            damage(f"{RESULTS}/{entry.name}")
    assert findings(client.wait(start_vote(client))) == findings(undisturbed)

    damage(f"{OBJECTS}/{digest(client.artifact(id, 'report.html'))}")
    with pytest.raises(errors.MissingArtifactError, match="missing or damaged"):
        client.wait(id)
    assert client.wait(start_vote(client)).report == client.wait(id).report


def test_a_damaged_record_is_named_and_hides_no_other(client, gateway, start_job, store_of):
    store, known = store_of(gateway), {job.id for job in client.jobs()}
    until(lambda: all(job.HasField("end_time") for job in client.jobs()))
    outcomes = set(store.entries("records/outcomes"))
    id = client.finish(start_job(client)).id
    (outcome,) = set(store.entries("records/outcomes")) - outcomes
    key = f"records/outcomes/{outcome.name}"
    store.write(key, store.read(key).replace(b"c0", b"c1"))
    with pytest.raises(errors.MissingArtifactError, match=f"{key} is damaged"):
        client.wait(id)
    assert next(client.jobs()).state == api.JOB_STATE_FAILED

    store.write(key := key_of(id), b"")
    with pytest.raises(errors.MissingArtifactError, match=f"{key} is damaged"):
        client.job(id)
    assert {job.id for job in client.jobs()} == known
    store.delete(key)


class SmallDisk(cluster.Program):
    """A real file system at `folder`, which only the programs that run `under` it see."""

    def __init__(self, folder, megabytes):
        folder.mkdir()
        mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o "size=$1m" none "$0" && $2']
        mount += [folder, str(megabytes)]
        if not shutil.which("unshare") or subprocess.run([*mount, "true"]).returncode:
            pytest.skip("this system lets no user mount a tmpfs")
        super().__init__([*mount, "exec sleep 3600"], {}, folder.with_suffix(".log"))
        pid = self.process.pid
        self.until(lambda: str(folder) in Path(f"/proc/{pid}/mounts").read_text())
        self.under = ["nsenter", f"--target={pid}", "-U", "-m", "--preserve-credentials"]
        self.path = Path(f"/proc/{pid}/root{folder}")
        self.filler = self.path / "filler"

    def fill(self, but=0):
        with self.filler.open("ab", buffering=0) as stream:
            with suppress(OSError):
                while True:
                    stream.write(bytes(2**16))
            stream.truncate(stream.tell() - but)


@pytest.mark.parametrize("full", ["store", "run"])
def test_a_command_on_a_full_disk_says_so_and_loses_nothing(
    full, stack, squares, red_run, tmp_path
):
    def explain():
        command = [sys.executable, "-m", "corex", "explain", "--model", MODEL, "--out", out]
        command += ["--images", squares, "--target=red", "--contrast=plain"]
        with cluster.Program(command, {"COREX_STORE": store}, tmp_path / "log") as program:
            return program.process.wait(), program.log.read_text()

    disk = stack.enter_context(SmallDisk(tmp_path / full, 8))
    store, out = (disk.path if name == full else tmp_path / name for name in ("store", "run"))
    shutil.copytree(red_run, out, dirs_exist_ok=True)
    earlier = {file.name: file.read_bytes() for file in red_run.iterdir()}
    disk.fill(but=200_000)
    code, said = explain()
    assert (code, "Traceback" in said) == (1, False)
    assert "No space left on device" in said.splitlines()[-1]
    disk.filler.unlink()
    assert {file.name: file.read_bytes() for file in out.iterdir()} == earlier
    assert explain()[0] == 0
    assert corex.Run.load(out).rules == corex.Run.load(red_run).rules


@pytest.mark.parametrize("backend", ["folder", "minio"])
def test_a_job_on_a_full_store_says_so_and_goes_on_when_there_is_room(
    backend, stack, start_vote, temporal, undisturbed, tmp_path
):
    disk = stack.enter_context(SmallDisk(tmp_path / "minio", 64))
    settings, cause = cluster.settings_for(tmp_path / "minio/store"), "No space left on device"
    if backend == "minio":
        minio, cause = stack.enter_context(cluster.Minio(tmp_path, disk.under)), "StorageFull"
        settings |= minio.variables | {
            "COREX_STORE": "s3://full",
            "COREX_TEMPORAL_ADDRESS": temporal.address,
            "TEMPORAL_NAMESPACE": "other",
        }
    settings["COREX_GRACE_SECONDS"] = 1
    under = disk.under if backend == "folder" else ()
    if under:
        stack.enter_context(cluster.forking(*under, sys.executable))
    server = cluster.Corex("serve", settings, tmp_path / "log", under=under)
    client = corex.Client(stack.enter_context(server).ready().url, TOKEN, patience=0)
    with server.holding("Relate") as reached:
        id, unwanted = start_vote(client), start_vote(client)
        reached()
        disk.fill()
    next(job for job in client.watch(id) if cause in job.progress.problem)
    with pytest.raises(errors.UnavailableError, match=cause):
        client.upload_table(f"name\n{uuid.uuid4()}".encode())
    disk.fill()
    client.delete_job(unwanted)
    disk.filler.unlink()
    assert findings(client.wait(id)) == findings(undisturbed)
    assert [job.id for job in client.jobs()] == [id]


def test_records_and_objects_are_a_whole_backup(
    stack, client, gateway, start_job, start_vote, store_of, undisturbed, tmp_path
):
    finished, store = start_job(client), store_of(gateway)
    run, copy = client.wait(finished), open_store(tmp_path / "backup")
    forget(store)
    with gateway.holding("Induce"):
        running = start_vote(client)
        for folder in ("records", OBJECTS):
            for entry in list(store.entries(folder)):
                copy.write(f"{folder}/{entry.name}", store.read(f"{folder}/{entry.name}"))
        client.cancel_job(running)
    server = cluster.Corex("serve", cluster.settings_for(tmp_path / "backup"), tmp_path / "log")
    restored = corex.Client(stack.enter_context(server).ready().url, TOKEN)
    assert restored.wait(finished) == run
    assert restored.why(finished, "red/1.png").model
    assert findings(restored.wait(running)) == findings(undisturbed)
