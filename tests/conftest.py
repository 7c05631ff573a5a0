import os
from pathlib import Path

import pytest
from hypothesis import settings

import corex
from tests import toys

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
