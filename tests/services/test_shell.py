"""What all services have in common."""

import socket
import subprocess
import sys

import httpx2
import numpy as np
import pytest
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from corex import errors
from corex.images.frames import save_frames
from corex.stages import SERVICES
from corex.v1.common_pb2 import Preprocessing
from corex_services.shell.statuses import STATUSES
from tests import toys
from tests.services import cluster
from tests.services.calls import Stub, refused
from tests.services.cluster import SERVICE_TOKEN, TOKEN, bearer, until
from tests.services.test_stages import RED

FRAMES = 24


@pytest.fixture
def crp(deployment):
    deployment.idle()
    return deployment.parts["crp"]


@pytest.fixture
def shard_for(store_of, network):
    """A new request for FindConcepts. At 768 pixels it takes seconds."""

    def request(server, size):
        store, random = store_of(server), np.random.default_rng(0)
        frame = toys.square_image(random, [0, 1], (size, size)).tobytes()
        frames = save_frames(
            store, [frame] * FRAMES, Preprocessing(height=size, width=size, mean=[0] * 3)
        )
        return {"network": store.put(network(size)), "frames": frames, "decision": RED}

    return request


def idle(server):
    return until(lambda: server.metric("corex_work_in_flight") == 0)


def test_every_error_has_a_status():
    assert set(STATUSES) == {kind.reason for kind in errors.KINDS}
    assert len(STATUSES) == len(errors.KINDS)


def test_five_of_the_processes_have_no_torch(deployment, slim_python):
    assert {
        name for name, part in deployment.parts.items() if part.command[0] == str(slim_python)
    } == {"relations", "induction", "verbalization", "gateway", "worker"}
    done = subprocess.run([slim_python, "-c", "import torch"], capture_output=True, text=True)
    assert "No module named 'torch'" in done.stderr


def test_a_stage_service_starts_without_the_gateway_and_temporal(slim_python, tmp_path):
    settings = cluster.settings_for(tmp_path / "store", PYTHONPROFILEIMPORTTIME=1)
    unforked = {"python": slim_python, "under": ["env"]}
    with cluster.Corex("relations", settings, tmp_path / "log", **unforked) as server:
        imported = set(server.ready().log.read_text().split())
    assert imported & {"grpc", "fastapi", "temporalio"} == {"grpc"}


@pytest.mark.parametrize("name", SERVICES)
def test_health_is_open_and_all_else_needs_the_services_token(name, deployment):
    server, service = deployment.parts[name], SERVICES[name]
    assert server.health(service.full_name) == server.health("liveness") == "SERVING"
    for token in ("", TOKEN, SERVICE_TOKEN + "x"):
        with refused("UNAUTHENTICATED", reason="BAD_TOKEN"):
            Stub(server, token)(service.methods[0].name)

    def listed(token):
        request = reflection_pb2.ServerReflectionRequest(list_services="")
        stub = reflection_pb2_grpc.ServerReflectionStub(Stub(server).channel)
        (reply,) = stub.ServerReflectionInfo(iter([request]), metadata=[*bearer(token).items()])
        return {found.name for found in reply.list_services_response.service}

    assert listed(SERVICE_TOKEN) == {service.full_name, "grpc.health.v1.Health"}
    with refused("UNAUTHENTICATED"):
        listed("")
    monitor = f"http://127.0.0.1:{server.ports['metrics-port']}"
    assert httpx2.get(f"{monitor}/healthz").json() == {"status": "SERVING"}
    assert httpx2.get(f"{monitor}/metrics").status_code == 401


def test_servers_listen_on_loopback_alone(deployment):
    # Another address of the loopback device, which a server on 0.0.0.0 would answer at.
    for part in deployment.parts.values():
        for port in part.ports.values():
            with socket.socket() as probe:
                probe.bind(("127.0.0.2", port))


def test_calls_are_counted_and_logged_and_models_stay_loaded(crp, shard_for):
    names = {
        "calls": ("corex_calls_total", {"method": "FindConcepts", "outcome": "OK"}),
        "timed": ("corex_call_seconds_count", {"method": "FindConcepts"}),
        "images": ("corex_images_total", {}),
        "hits": ("corex_cache_lookups_total", {"cache": "results", "outcome": "hit"}),
        "loads": ("corex_cache_lookups_total", {"cache": "models", "outcome": "miss"}),
    }

    def changes(*requests):
        before = {key: crp.metric(name, **labels) for key, (name, labels) in names.items()}
        for request in requests:
            Stub(crp)("FindConcepts", metadata=[("corex-job-id", 'a"b')], **request)
        return {
            key: crp.metric(name, **labels) - before[key] for key, (name, labels) in names.items()
        }

    first, second, third = (shard_for(crp, 32) for _ in range(3))
    again = first | {"settings": {"count": 2}}
    expected = {"calls": 4, "timed": 4, "images": 3 * FRAMES, "hits": 1, "loads": 2}
    assert changes(first, second, first, again) == expected
    # The cache holds two, and the second was used longest ago.
    assert changes(third, first | {"settings": {"count": 1}})["loads"] == 1
    assert changes(second | {"settings": {"count": 1}})["loads"] == 1
    assert len(crp.records(job_id='a"b', method="FindConcepts", outcome="OK", user="service")) == 7
    assert len(crp.records()) == len(crp.log.read_text().splitlines())


def test_a_busy_service_refuses_and_a_cancelled_call_stops_its_work(crp, shard_for):
    slow, quick, before = shard_for(crp, 768), shard_for(crp, 32), crp.metric("corex_images_total")
    with crp.holding("FindConcepts") as reached:
        running = Stub(crp).start("FindConcepts", **slow)
        reached()
        with refused("RESOURCE_EXHAUSTED", "limit of 1", "BUSY"):
            Stub(crp)("FindConcepts", **quick)
        assert crp.metric("corex_work_in_flight") == 1
        urgent = Stub(crp).start("FindConcepts", metadata=[("corex-urgent", "1")], **quick)
        urgent.initial_metadata()
    running.cancel()
    assert next(urgent).concepts.digest
    idle(crp)
    assert FRAMES <= crp.metric("corex_images_total") - before < 2 * FRAMES


def test_a_deadline_stops_the_work(crp, shard_for):
    shard = shard_for(crp, 32)
    with crp.holding("FindConcepts") as reached:
        with refused("DEADLINE_EXCEEDED"):
            Stub(crp)("FindConcepts", timeout=2, **shard)
        reached()
        idle(crp)


def test_sigterm_lets_running_calls_end_and_takes_no_new_ones(shard_for, tmp_path):
    settings = cluster.settings_for(tmp_path / "store")
    with cluster.Corex("crp", settings, tmp_path / "log", "--drain=120") as server:
        shard = shard_for(server.ready(), 32)
        with server.holding("FindConcepts") as reached:
            running = Stub(server).start("FindConcepts", **shard)
            reached()
            server.process.terminate()
            until(lambda: server.health() == "NOT_SERVING")
            with refused("UNAVAILABLE", "shutting down"):
                Stub(server)("FindConcepts", **shard)
        assert next(running).concepts.digest
        assert server.process.wait(60) == 0


def test_readiness_follows_the_store(slim_python, tmp_path):
    with cluster.Minio(tmp_path) as minio:
        minio.kill()
        settings = cluster.settings_for("s3://health", **minio.variables)
        with cluster.Corex("relations", settings, tmp_path / "log", python=slim_python) as server:
            server.until(
                lambda: server.records(level="WARNING", logger="corex_services.shell.health")
            )
            assert (server.health(), server.health("liveness")) == ("NOT_SERVING", "SERVING")
            minio.start()
            server.ready()
            minio.kill()
            with refused("UNAVAILABLE", "store cannot be reached"):
                Stub(server)("Relate", concepts={"digest": "0" * 64})
            server.until(lambda: server.health() == "NOT_SERVING")
            monitor = f"http://127.0.0.1:{server.ports['metrics-port']}"
            assert httpx2.get(f"{monitor}/healthz").status_code == 503


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("relations", {"COREX_SERVICE_TOKEN": ""}, "Set COREX_SERVICE_TOKEN"),
        ("relations", {"COREX_SERVICE_TOKEN": TOKEN}, "also a user's token"),
        ("relations", {"COREX_TLS_CLIENT_CA": sys.executable}, "needs both"),
        ("relations", {"COREX_TLS_CA": "nowhere"}, "COREX_TLS_CA cannot be used"),
        ("relations", {"COREX_STORE": "gs://x"}, "is unknown"),
        ("relations", {}, "Cannot listen on"),
        ("crp", {}, "needs torch"),
        ("worker", {}, "COREX_INFERENCE_ADDRESS is not set"),
        ("gateway", {"COREX_TOKENS": ""}, "needs a user"),
        ("gateway", {"COREX_TOKENS": "a:x secret"}, "Entry 2 of COREX_TOKENS is not NAME:TOKEN."),
        ("gateway", {"COREX_TOKENS": "a:x,b:x"}, "a and b have the same token"),
    ],
)
def test_wrong_settings_exit_2(name, settings, message, deployment, slim_python, tmp_path):
    taken = deployment.parts["relations"].ports["port"]
    command = [slim_python, "-m", "corex", "service", name, "--port", taken]
    settings = cluster.settings_for(tmp_path) | settings
    with cluster.Program(command, settings, tmp_path / "log") as program:
        assert program.process.wait(60) == 2
    assert message in program.log.read_text().splitlines()[-1]
