import uuid
from contextlib import ExitStack

import httpx2
import pytest

import corex
from corex.models.loading import ModelOptions, load_network
from corex.store import open_store
from tests import toys
from tests.services import cluster


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with cluster.Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server.ready()


@pytest.fixture(scope="session")
def temporal(tmp_path_factory):
    with cluster.Temporal(tmp_path_factory.mktemp("temporal"), ["other"]) as server:
        yield server


@pytest.fixture(scope="session")
def slim_python(tmp_path_factory):
    return cluster.slim_environment(tmp_path_factory.mktemp("slim"))


@pytest.fixture(scope="session")
def deployment(tmp_path_factory, minio, temporal, slim_python):
    with ExitStack() as stack:
        folder = tmp_path_factory.mktemp("deployment")
        yield cluster.Deployment(stack, folder, minio, temporal, slim_python, crp_replicas=2)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """`corex serve` with low limits, and with an architecture that its operator has installed."""
    folder = tmp_path_factory.mktemp("served")
    plugin = folder / "site/toys-1.dist-info"
    plugin.mkdir(parents=True)
    (plugin / "METADATA").write_text("Name: toys\nVersion: 1\n")
    (plugin / "entry_points.txt").write_text("[corex.architectures]\nred = tests.toys:RedDetector")
    settings = cluster.settings_for(
        folder / "store",
        PYTHONPATH=f"{folder / 'site'}:{cluster.ROOT}",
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


@pytest.fixture(scope="session")
def network():
    """Makes a `RedDetector` that no store has results for. At 384 pixels, a job takes seconds."""

    def traced(size=32, copies=1):
        model = toys.RedDetector(copies)
        model.pretrained_cfg["label_names"][0] = ["plain", uuid.uuid4().hex]
        return load_network(model, ModelOptions(size=size)).to_bytes()

    return traced


@pytest.fixture
def start_job(network, squares):
    def start(client, size=32, copies=1, **request):
        model, dataset = client.upload_model(network(size, copies)), client.upload_dataset(squares)
        return client.create_job(model.id, dataset.id, **{"target": "red"} | request).id

    return start
