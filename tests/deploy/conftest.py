import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import corex
from corex.models.loading import ModelOptions, load_network
from tests import toys
from tests.deploy.compose import PARTS, Project
from tests.deploy.images import build
from tests.deploy.kubernetes import Clone
from tests.services.cluster import ROOT


def pytest_collection_modifyitems(items):
    """The tests that need no image run while the images are built."""
    items.sort(key=lambda item: "images" in item.fixturenames)


@pytest.fixture(scope="session", autouse=True)
def building(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    wanted = any("images" in item.fixturenames for item in request.session.items)
    with ThreadPoolExecutor(1) as thread:
        yield wanted and thread.submit(build, ROOT / "deploy/Dockerfile", folder)
    shutil.rmtree(folder)  # gigabytes


@pytest.fixture(scope="session")
def images(building):
    return building.result()


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    return Clone(tmp_path_factory.mktemp("clone"))


@pytest.fixture(scope="session")
def project(images, tmp_path_factory):
    """As after `docker compose up --wait`."""
    with Project(tmp_path_factory.mktemp("project"), images) as project:
        project.up("prometheus", *PARTS)
        yield project


@pytest.fixture(scope="session")
def client(project):
    port = project.services["gateway"]["ports"][0]["target"]
    url = f"http://{project.addresses['gateway']}:{port}"
    with corex.Client(url, project.secrets["COREX_TOKEN"]) as client:
        yield client


@pytest.fixture(scope="session")
def start_job(client, squares):
    network = load_network(toys.RedDetector(), ModelOptions(size=32))
    model, dataset = client.upload_model(network.to_bytes()), client.upload_dataset(squares)
    return lambda **settings: client.create_job(model.id, dataset.id, target="red", **settings).id
