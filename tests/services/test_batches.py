"""Batches on a gateway, in process and as child workflows."""

import asyncio
import json
import re
import sys

import pytest
from temporalio.client import Client
from temporalio.worker import Replayer

import corex
from corex import errors
from corex.batching.there import job_for
from corex.store import digest
from corex.v1 import gateway_pb2 as api
from corex_services.jobs.batch_workflow import Audit, Conduct
from tests import browsing
from tests.batch_models import workspace
from tests.services import cluster
from tests.services.calls import Stub
from tests.services.cluster import TOKEN, until

MATRIX = """
models: {red: "models.py:red", broken: "models.py:broken"}
datasets: {one: {images: one, holdout_images: two}}
pairs: [[red, plain], [blue]]
common: {sample: 5}
settings: {full: {}, quick: {verify: none}, wrong: {layer: fc}}
thresholds: {ablation_drop: {min: 0}}
"""
QUICK = {"verify": "none", "relations": ["none"]}
QUEUED, CANCELLED = api.JOB_STATE_QUEUED, api.JOB_STATE_CANCELLED


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    root = tmp_path_factory.mktemp("batch")
    return corex.batch(workspace(root, MATRIX, 20), out=root / "out", store=root / "store")


@pytest.fixture
def matrix(client, network, few_squares):
    """Of three runs, one at a time."""
    dataset = client.upload_dataset(few_squares).id

    def of():
        return {
            "models": [{"id": client.upload_model(network()).id} for _ in range(3)],
            "datasets": [{"id": dataset}],
            "pairs": [{"target": "red"}],
            "common": QUICK,
            "at_once": 1,
        }

    return of


def rows(client, id):
    return json.loads(client.artifact(client.finish(id).id, "batch.json"))["runs"]


def under_way(client, id):
    until(lambda: client.job(id).state != QUEUED)


def test_a_server_gives_the_local_table_and_fetches_each_run_once(
    local, client, gateway, monkeypatch, tmp_path
):
    def there():
        return corex.batch(local.folder.parent / "batch.yaml", out=tmp_path, server=gateway.url)

    monkeypatch.setenv("COREX_TOKEN", TOKEN)
    first = there()
    assert first.table.status.tolist() == ["passed", "missed", *["failed"] * 10]
    for name in ("table.csv", "table.parquet", "report.html"):
        assert (tmp_path / name).read_bytes() == (local.folder / name).read_bytes()
    row, id = first.result["runs"][0], first.result["job"]
    assert corex.Run.load(tmp_path / row["folder"]).result["metrics"]["robustness"] == 1
    assert corex.diff(tmp_path / row["folder"], local.folder / row["folder"]).result["notes"] == []
    assert len({file.stat().st_ino for file in tmp_path.glob("**/network.safetensors")}) == 1
    assert (client.job(row["job"]).batch, row["job"]) == (id, f"{id}-1")
    assert "c0" in client.view(row["job"], "rules").html

    evidence = (tmp_path / row["folder"] / "evidence.zip").stat()
    again = there().result["job"]
    client.delete_job(id)
    assert not [job for job in client.jobs() if job.id.startswith(id)]
    assert (tmp_path / "table.csv").read_bytes() == (local.folder / "table.csv").read_bytes()
    assert (tmp_path / row["folder"] / "evidence.zip").stat().st_mtime_ns == evidence.st_mtime_ns
    assert client.run(f"{again}-1").result == corex.Run.load(tmp_path / row["folder"]).result


def test_runs_wait_for_their_turn_and_each_can_be_stopped(client, gateway, matrix):
    with gateway.holding("Decode"):
        id = client.batch(**(three := matrix())).id
        under_way(client, f"{id}-1")
        listed = [(job.id, job.state == QUEUED) for job in client.jobs() if job.id.startswith(id)]
        assert listed == [(id, False), (f"{id}-1", False), (f"{id}-2", True), (f"{id}-3", True)]
        client.delete_job(f"{id}-2")
        assert client.job(f"{id}-3").state == QUEUED
        assert client.cancel_job(f"{id}-1").state == CANCELLED
    assert [row["error"] for row in rows(client, id)] == [
        *["The run was cancelled or deleted."] * 2,
        None,
    ]
    assert (client.job(id).tally.passed, client.job(id).tally.failed) == (1, 2)

    again = client.batch(**three, earlier=id, exclude=[{"model": three["models"][0]["id"]}]).id
    assert [row["status"] for row in rows(client, again)] == ["passed", "passed"]
    assert client.run(f"{again}-2").result["seconds"] == client.run(f"{id}-3").result["seconds"]


def test_a_run_with_a_damaged_file_is_not_taken_over(client, gateway, matrix, store_of):
    id = client.finish(client.batch(**(three := matrix())).id).id
    report = client.artifact(f"{id}-1", "report.html")
    store_of(gateway).write(f"objects/{digest(report)}", b"damaged")
    with pytest.raises(errors.MissingArtifactError):
        client.run(f"{id}-1")
    again = client.finish(client.batch(**three, earlier=id).id).id
    assert client.run(f"{again}-1").report.encode() == report


def test_a_running_batch_is_joined_and_cancelling_it_cancels_its_runs(client, gateway, matrix):
    with gateway.holding("Decode"):
        id = client.batch(**(three := matrix())).id
        under_way(client, f"{id}-1")
        assert job_for(client, api.Batching(**three), earlier=id) == id
        assert client.cancel_job(id).state == CANCELLED
    assert [client.job(f"{id}-{number}").state for number in (1, 2, 3)] == [CANCELLED] * 3


@pytest.mark.parametrize("gateway", ["served"], indirect=True)
def test_a_wrong_batch_starts_no_job(client, matrix):
    right = matrix()
    taken = client.batch(request_id="taken-2", **right | {"pairs": [{"target": "blue"}]})
    assert (client.finish(taken.id).tally.failed, taken.run_count) == (3, 3)
    before = len(list(client.jobs()))
    for change, message in [
        ({"request_id": "taken"}, "would get the id taken-2"),
        ({"request_id": "x" * 128}, "request id cannot be used"),
        ({"datasets": [{"id": "gone"}]}, "no dataset 'gone'"),
        ({"models": []}, "at least one model"),
        ({"thresholds": [{"column": "beauty", "min": 1}]}, "no column of numbers 'beauty'"),
        ({"settings": [{"name": f"s{n}"} for n in range(334)]}, "more than 1,000 runs"),
        ({"common": {"seed": 1, "concepts": 0}}, "--concepts is 0"),
    ]:
        with pytest.raises(errors.InputError, match=message):
            client.batch(**right | change)
    assert len(list(client.jobs())) == before
    with pytest.raises(errors.NoResultError, match="is a batch"):
        client.clusters(taken.id)


@pytest.mark.parametrize("gateway", ["deployment"], indirect=True)
def test_child_workflows_outlive_a_killed_worker(client, deployment, matrix, temporal):
    async def histories():
        connection = await Client.connect(temporal.address)
        await connection.get_workflow_handle(id).result()
        found = [await connection.get_workflow_handle(x).fetch_history() for x in (id, f"{id}-2")]
        for history in found:
            await Replayer(workflows=[Conduct, Audit]).replay_workflow(history)
        return found

    stub = Stub(deployment.gateway)
    id = stub("CreateJob", batch=matrix()).job.id
    client.finish(f"{id}-1")
    deployment.worker.kill(), deployment.worker.start()
    assert client.finish(id).tally.passed == 3
    assert b"c0 is present" in stub("ReadArtifact", [{"id": id, "name": "table.csv"}]).chunk
    parent, child = asyncio.run(histories())
    started = child.events[0].workflow_execution_started_event_attributes
    assert started.parent_workflow_execution.workflow_id == id
    assert max(event.ByteSize() for event in parent.events) < 4000
    deployment.worker.ready()


@pytest.mark.parametrize("gateway", ["served"], indirect=True)
def test_a_batch_outlives_its_command_and_its_server(client, gateway, monkeypatch, tmp_path):
    text = "models: [models.py:red]\ndatasets: [one, two]\npairs: [[red]]\n"
    file = workspace(tmp_path, text + f"common: {json.dumps(QUICK)}\nat_once: 1", 20)
    command = [sys.executable, "-m", "corex", "batch", file, "--out", tmp_path / "out"]
    environment = {"COREX_TOKEN": TOKEN, "PYTHONPATH": cluster.ROOT}
    with (
        gateway.holding("Decode"),
        cluster.Program([*command, "--server", gateway.url], environment, tmp_path / "log") as cli,
    ):
        id = cli.until(lambda: re.search(r"Job (\w+)\n", cli.log.read_text()))[1]
        gateway.kill()
    gateway.start()
    monkeypatch.setenv("COREX_TOKEN", TOKEN)
    done = corex.batch(file, out=tmp_path / "out", server=gateway.ready().url)
    assert (done.passed, client.job(id).tally.passed) == (True, 2)


@pytest.mark.parametrize("gateway", ["served"], indirect=True)
def test_the_page_lists_a_batch_and_its_runs(browser, client, gateway, matrix):
    client.finish(client.batch(**matrix()).id)
    with browsing.tab(browser, origin=gateway.url) as page:
        page.goto(re.search(r"http\S+#key=\S+", gateway.log.read_text())[0])
        page.locator("#jobs li", has_text="Run 2 of a batch").first.locator("a").click()
        page.get_by_role("link", name="To the batch").click()
        page.get_by_text("3 of 3 runs passed").wait_for()
        assert page.inner_text("#job-title") == "A batch of 3 runs"
        assert "table.csv" in page.text_content("#files")
