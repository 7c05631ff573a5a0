import os
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from playwright.sync_api import sync_playwright

import corex
from corex.suggesting.model import naming_model
from tests import tools, toys

os.environ["PATH"] = os.pathsep.join([str(tools.PREFIX / "bin"), os.environ["PATH"]])
settings.register_profile("corex", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("corex")


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Every test has a store of its own."""
    monkeypatch.setenv("COREX_STORE", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("COREX_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COREX_TEST_DATA names no folder of test data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    """Images with a red square or without, for `toys.RedDetector`."""
    return toys.draw_squares(tmp_path_factory.mktemp("squares"), 80)


@pytest.fixture(scope="session")
def red_run(squares, tmp_path_factory):
    """The folder of a finished run. Tests only read it."""
    out, store = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("store")
    corex.explain(toys.RedDetector(), squares, target="red", contrast="plain", out=out, store=store)
    return out


@pytest.fixture(scope="session")
def votes(tmp_path_factory):
    return toys.draw_votes(tmp_path_factory.mktemp("votes"), 98)


@pytest.fixture(scope="session")
def saved_vote_run(votes, tmp_path_factory):
    out, store = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("store")
    corex.explain(toys.Vote(), votes, target="yes", contrast="no", out=out, store=store)
    shutil.rmtree(store)
    return out


@pytest.fixture
def vote_run(saved_vote_run, tmp_path):
    """A run of `toys.Vote` as someone else made it: its folder is all there is."""
    return shutil.copytree(saved_vote_run, tmp_path / "vote_run")


@pytest.fixture
def namer():
    """The image-text model."""
    try:
        return naming_model(torch.device("cpu"))
    except corex.InputError as error:
        if "cannot be downloaded" in str(error):
            pytest.skip(str(error))
        raise


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running in this thread."""
    if not (chromium := tools.browser()):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
