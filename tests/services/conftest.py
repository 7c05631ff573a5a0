"""Servers end with this package, since even idle ones take time from the later tests."""

import sys
import uuid
from contextlib import ExitStack

import httpx2
import pytest

import corex
from corex.models.loading import ModelOptions, load_network
from corex.store import open_store
from tests import toys
from tests.services import cluster

QUICK = {"target": "red", "sample": 5}


@pytest.fixture(scope="package", autouse=True)
def _forking():
    with cluster.forking(sys.executable):
        yield


@pytest.fixture(scope="package")
def minio(tmp_path_factory):
    with cluster.Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server.ready()


@pytest.fixture(scope="package")
def temporal(tmp_path_factory):
    with cluster.Temporal(tmp_path_factory.mktemp("temporal"), ["other"]) as server:
        yield server


@pytest.fixture(scope="package")
def slim_python(tmp_path_factory):
    python = cluster.slim_environment(tmp_path_factory.mktemp("slim"))
    with cluster.forking(python):
        yield python


@pytest.fixture(scope="package")
def deployment(tmp_path_factory, minio, temporal, slim_python):
    with ExitStack() as stack:
        folder = tmp_path_factory.mktemp("deployment")
        yield cluster.Deployment(stack, folder, minio, temporal, slim_python, crp_replicas=2)


@pytest.fixture(scope="package")
def with_architecture(tmp_path_factory):
    """The settings of a server whose operator has installed the architectures "red" and "stops"."""
    plugin = tmp_path_factory.mktemp("site") / "toys-1.dist-info"
    plugin.mkdir()
    (plugin / "METADATA").write_text("Name: toys\nVersion: 1\n")
    (plugin / "entry_points.txt").write_text(
        "[corex.architectures]\nred = tests.toys:RedDetector\nstops = sys:exit"
    )
    return {"PYTHONPATH": f"{plugin.parent}:{cluster.ROOT}"}


@pytest.fixture(scope="package")
def served(tmp_path_factory, with_architecture):
    """`corex serve` with low limits."""
    folder = tmp_path_factory.mktemp("served")
    settings = cluster.settings_for(
        folder / "store",
        **with_architecture,
        COREX_MAX_UPLOAD_BYTES=50_000_000,
        COREX_MAX_UNPACKED_BYTES=30_000_000,
        COREX_MAX_FILE_BYTES=20_000_000,
        COREX_MAX_FILES=500,
    )
    with cluster.Corex("serve", settings, folder / "serve.log") as server:
        yield server.ready()


@pytest.fixture(params=["served", "deployment"])
def gateway(request):
    system = request.getfixturevalue(request.param)
    return getattr(system, "gateway", system)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def client(gateway):
    with corex.Client(gateway.url, cluster.TOKEN) as client:
        yield client


@pytest.fixture
def http(gateway):
    with httpx2.Client(base_url=gateway.url, headers=cluster.bearer(), timeout=120) as http:
        yield http


@pytest.fixture
def store_of(monkeypatch):
    """Opens the store of a server."""

    def opened(server):
        for name, value in server.environment.items():
            if name.startswith("AWS_"):
                monkeypatch.setenv(name, value)
        return open_store(server.environment["COREX_STORE"])

    return opened


@pytest.fixture(scope="package")
def network():
    """Makes a `RedDetector` that no store has results for."""

    def traced(size=32):
        model = toys.RedDetector()
        model.pretrained_cfg["label_names"][0] = ["plain", uuid.uuid4().hex]
        return load_network(model, ModelOptions(size=size)).to_bytes()

    return traced


@pytest.fixture(scope="package")
def few_squares(tmp_path_factory):
    """One shard."""
    return toys.draw_squares(tmp_path_factory.mktemp("few"), 24)


@pytest.fixture
def start_job(network, squares):
    def start(client, **request):
        model, dataset = client.upload_model(network()), client.upload_dataset(squares)
        return client.create_job(model.id, dataset.id, **QUICK | request).id

    return start
