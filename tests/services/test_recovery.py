"""Jobs outlive processes."""

import asyncio
import itertools
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import Client
from temporalio.worker import Replayer

import corex
from corex import errors, stages
from corex.v1 import gateway_pb2 as api
from corex_services.jobs.fulfilment import MAX_BATCHES, WINDOW, FanOut
from corex_services.jobs.workflow import Explain
from tests.services import cluster
from tests.services.calls import Stub
from tests.services.cluster import TOKEN, until
from tests.test_cli import MODEL

RULES = ["red, if c0 is present."]


@pytest.fixture
def gateway(deployment):
    return deployment.gateway


@pytest.fixture
def with_workflow(temporal):
    """Calls an async function with the Temporal client and the handle of a job's workflow."""

    async def call(id, function):
        client = await Client.connect(temporal.address)
        return await function(client, client.get_workflow_handle(id))

    return lambda id, function: asyncio.run(call(id, function))


def history(client, handle):
    return handle.fetch_history()


def attempts(events):
    started = (event.activity_task_started_event_attributes for event in events)
    return [attributes.attempt for attributes in started if attributes.attempt]


def images(server):
    return server.metric("corex_images_total", method="FindConcepts")


def test_shards_go_to_every_replica_and_the_history_replays(
    client, deployment, start_job, with_workflow
):
    deployment.idle()
    replicas = deployment.parts["crp"], deployment.parts["crp1"]
    with deployment.gateway.holding("FindConcepts") as reached:
        id = start_job(client)
        reached()
        until(lambda: all(own.metric("corex_work_in_flight") for own in replicas))
    client.wait(id)
    calls = [len(own.records(job_id=id, method="FindConcepts", outcome="OK")) for own in replicas]
    assert (sum(calls), min(calls) > 0) == (4, True)
    assert all(part.records(job_id=id) for part in deployment.parts.values())
    recorded = with_workflow(id, history)
    assert set(attempts(recorded.events)) == {1}
    asyncio.run(Replayer(workflows=[Explain]).replay_workflow(recorded))


def test_a_replica_that_comes_up_mid_job_gets_work(client, deployment, start_job):
    added = deployment.parts["crp1"]
    added.kill()
    with added.holding("FindConcepts") as reached:
        id = start_job(client, verify="none")
        reached()
        added.start(), added.ready()
        added.until(lambda: added.metric("corex_work_in_flight"))
    client.finish(id)
    assert added.records(method="FindConcepts", job_id=id, outcome="OK")


def test_bad_input_is_not_retried(client, start_job, with_workflow):
    id = start_job(client, layer="fc")
    with pytest.raises(errors.InputError):
        client.wait(id)
    assert set(attempts(with_workflow(id, history).events)) == {1}


def test_jobs_wait_for_a_worker_and_can_be_stopped_without_one(
    client, deployment, start_job, with_workflow
):
    deployment.worker.process.terminate()
    assert deployment.worker.process.wait(60) == 0
    kept, cancelled, terminated = (start_job(client) for _ in range(3))
    assert client.job(kept).state == api.JOB_STATE_QUEUED
    assert client.cancel_job(cancelled).state == api.JOB_STATE_CANCELLED
    with_workflow(terminated, lambda _, handle: handle.terminate())
    with pytest.raises(errors.StoppedError):
        client.wait(terminated)
    deployment.worker.start()
    assert client.wait(kept).fidelity["held_out"] == 1
    assert not deployment.worker.ready().records(job_id=cancelled)


def test_a_job_outlives_its_workflow_and_its_gateway(client, gateway, start_job, with_workflow):
    async def forget(temporal, handle):
        await handle.result()
        execution = WorkflowExecution(workflow_id=handle.id)
        await temporal.workflow_service.delete_workflow_execution(
            DeleteWorkflowExecutionRequest(namespace="default", workflow_execution=execution)
        )

    id = start_job(client)
    gateway.kill(), gateway.start()
    run = client.wait(id)
    with_workflow(id, forget)
    gateway.ready()
    assert client.job(id).findings.rules == RULES
    assert client.wait(id) == run


def test_serve_needs_no_settings_and_resumes_its_jobs(start_job, tmp_path):
    def announced():
        found = server.until(lambda: re.search(r"COREX_TOKEN=(\S+)\n", server.log.read_text()))
        return corex.Client(server.url, found[1])

    settings = {"XDG_DATA_HOME": tmp_path, "COREX_METRICS_TOKEN": "metrics"}
    with cluster.Corex("serve", settings, tmp_path / "log") as server:
        with server.holding("Relate") as reached_again:
            with server.holding("FindConcepts") as reached:
                id = start_job(announced())
                reached()
                server.process.terminate()
                assert server.process.wait(60) == 0
            server.start()
            reached_again()
            assert images(server) == 80
            server.kill()
        server.start()
        client = announced()
        # Nobody has asked for the job since.
        server.until(lambda: server.records(message="job ended", job_id=id))
        assert images(server) == 0
        assert client.job(id).findings.rules == RULES
    assert (tmp_path / "corex/records").is_dir()


def test_serve_uses_what_is_configured_elsewhere(
    deployment, slim_python, start_job, temporal, tmp_path
):
    settings = {
        name: value
        for name, value in deployment.settings.items()
        if name != "COREX_RELATIONS_ADDRESS"
    }
    settings["TEMPORAL_NAMESPACE"] = "other"
    with cluster.Corex("serve", settings, tmp_path / "log", python=slim_python) as server:
        client = corex.Client(server.ready().url, TOKEN)
        id = start_job(client)
        assert [rule["text"] for rule in client.wait(id).rules] == RULES
        assert server.records(service="relations", job_id=id)
        assert server.records(service="worker", job_id=id)
    assert deployment.parts["induction"].records(job_id=id)
    assert not deployment.worker.records(job_id=id)


def test_serve_outlasts_its_store_and_gives_up_on_a_job_that_kills_it(
    start_job, store_of, tmp_path
):
    with cluster.Minio(tmp_path) as minio:
        settings = cluster.settings_for("s3://outage", **minio.variables)
        with cluster.Corex("serve", settings, tmp_path / "log") as server:
            client = corex.Client(server.ready().url, TOKEN)
            with server.holding("FindConcepts") as reached:
                id = start_job(client)
                reached()
                minio.kill()
            until(lambda: server.records(outcome="UNAVAILABLE", job_id=id))
            minio.start()
            assert [rule["text"] for rule in client.wait(id).rules] == RULES

            until(lambda: not list(store_of(server).entries("records/starts")))
            with server.holding("Prepare") as reached:
                id, store = start_job(client), store_of(server)
                reached()
                server.kill()
            ((uid, *_),) = store.entries("records/starts")
            assert store.read(f"records/starts/{uid}") == b"1"
            store.write(f"records/starts/{uid}", b"5")
            server.start()
            with pytest.raises(errors.CorexError, match="died 5 times"):
                client.wait(id)


def test_without_temporal_no_job_is_said_to_be_cancelled(
    client, deployment, stack, temporal, start_job
):
    finished = start_job(client)
    client.wait(finished)
    stack.enter_context(deployment.gateway.holding("Decode"))
    running, client.patience = start_job(client), 0
    temporal.kill()
    try:
        with ThreadPoolExecutor() as pool:
            cancelling = pool.submit(client.cancel_job, running)
            states = {job.id: job.state for job in client.jobs()}
        assert isinstance(cancelling.exception(), errors.UnavailableError)
        assert states[running] == api.JOB_STATE_UNSPECIFIED
        assert states[finished] == api.JOB_STATE_SUCCEEDED
        until(lambda: deployment.gateway.health() == "NOT_SERVING")
    finally:
        temporal.start()
    client.patience = 120
    assert client.job(running).state in (api.JOB_STATE_QUEUED, api.JOB_STATE_RUNNING)
    assert client.cancel_job(running).state == api.JOB_STATE_CANCELLED
    stack.close()
    client.wait(start_job(client))
    for part in (deployment.gateway.ready(), deployment.worker.ready()):
        assert len(part.records()) == len(part.log.read_text().splitlines())


@pytest.mark.parametrize("on_temporal", [False, True])
def test_a_job_says_what_holds_it_up(on_temporal, deployment, slim_python, start_job, tmp_path):
    with cluster.Corex(
        "relations", deployment.settings, tmp_path / "late", python=slim_python
    ) as late:
        late.kill()
        settings = deployment.settings | {
            "TEMPORAL_NAMESPACE": "other",
            "COREX_RELATIONS_ADDRESS": late.target,
        }
        if not on_temporal:
            settings["COREX_TEMPORAL_ADDRESS"] = ""
        with cluster.Corex("serve", settings, tmp_path / "log", python=slim_python) as server:
            client = corex.Client(server.ready().url, TOKEN)
            id = start_job(client)
            stuck = next(job.progress for job in client.watch(id) if job.progress.problem)
            assert (stuck.stage, stuck.done) == ("relations", 0)
            assert "The relations service cannot be reached" in stuck.problem
            late.start()
            assert [rule["text"] for rule in client.wait(id).rules] == RULES


def test_a_worker_on_another_store_fails_its_jobs(deployment, slim_python, start_job, tmp_path):
    settings = deployment.settings | {"TEMPORAL_NAMESPACE": "other"}
    elsewhere = settings | {"COREX_STORE": tmp_path}
    with (
        cluster.Corex("gateway", settings, tmp_path / "gateway", python=slim_python) as gateway,
        cluster.Corex("worker", elsewhere, tmp_path / "worker", python=slim_python),
    ):
        client = corex.Client(gateway.ready().url, TOKEN)
        with pytest.raises(errors.MissingArtifactError, match="Give the worker the same"):
            client.wait(start_job(client))


def test_sigterm_lets_an_upload_to_serve_end(network, tmp_path):
    data, release = network(), threading.Event()

    def pieces():
        yield {"chunk": data[:100]}
        release.wait()
        yield {"chunk": data[100:]}

    with cluster.Corex("serve", cluster.settings_for(tmp_path), tmp_path / "log") as server:
        upload = Stub(server.ready()).start("UploadModel", pieces())
        until(lambda: server.metric("corex_work_in_flight", work="uploads"))
        server.process.terminate()
        until(lambda: server.health() == "NOT_SERVING")
        with pytest.raises(errors.UnavailableError, match="shutting down"):
            corex.Client(server.url, TOKEN, patience=0).limits()
        release.set()
        assert next(upload).model.logit_count == 2
        assert server.process.wait(60) == 0


def test_ctrl_c_cancels_the_job_on_the_server(served, squares, tmp_path):
    command = [sys.executable, "-m", "corex", "explain", "--model", MODEL, "--images", squares]
    command += ["--target=red", "--out", tmp_path / "run", "--server", served.url]
    with (
        served.holding("Decode"),
        cluster.Program(command, {"COREX_TOKEN": TOKEN}, tmp_path / "log") as program,
    ):
        id = program.until(
            lambda: re.search(r"Job (\w+)\n.*images", program.log.read_text(), re.S)
        )[1]
        program.process.send_signal(signal.SIGINT)
        assert program.process.wait(60) == 130
    assert corex.Client(served.url, TOKEN).job(id).state == api.JOB_STATE_CANCELLED


@pytest.mark.parametrize("count", [1, 65, 128, 129, 9000])
def test_a_stage_of_any_size_takes_a_bounded_number_of_activities(count):
    batches, running, reports = [], set(), []

    async def call(stage, requests):
        running.add(requests[0])
        batches.append(len(running))
        for _ in range(requests[0] % 7 + 1):
            await asyncio.sleep(0)
        running.remove(requests[0])
        return [-request for request in requests]

    runner = FanOut(
        call, lambda progress: reports.append(progress.done), itertools.count().__next__
    )
    assert asyncio.run(runner.each(stages.RELATE, range(count))) == [-n for n in range(count)]
    assert len(batches) <= MAX_BATCHES
    assert max(batches) == min(count, WINDOW)
    assert (reports == sorted(set(reports)), reports[-1]) == (True, count)
