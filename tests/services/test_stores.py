"""One suite for every kind of store."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

import corex
from corex.errors import InputError, MissingArtifactError, UnavailableError
from corex.s3 import PART_BYTES
from corex.store import open_store, store_at
from corex.v1.common_pb2 import Artifact, Manifest
from tests.services.cluster import free_port
from tests.test_explain import explain_red
from tests.test_store import without_timings


@pytest.fixture
def on_minio(minio, monkeypatch):
    for name, value in minio.variables.items():
        monkeypatch.setenv(name, value)
    return f"s3://conformance/{uuid.uuid4().hex}"


@pytest.fixture(params=["store", "on_minio"])
def location(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def artifacts(location):
    return open_store(location)


@pytest.mark.parametrize("data", [b"", b"\0\xff"])
def test_a_key_holds_what_was_last_written(artifacts, data):
    key = "area/ein Ordner/猫+%20.bin"
    assert (artifacts.read(key), artifacts.exists(key)) == (None, False)
    artifacts.write(key, b"earlier")
    artifacts.write(key, data)
    assert (artifacts.read(key), artifacts.exists(key)) == (data, True)
    (entry,) = artifacts.entries("area")
    assert entry == (key.removeprefix("area/"), len(data), artifacts.written(key))
    for _ in range(2):
        artifacts.delete(key)
    assert (artifacts.read(key), artifacts.exists(key)) == (None, False)


def test_entries_are_in_order_and_of_one_folder(artifacts):
    names = ["a", "b-1", "b/1", "b/2/3", "c"]
    for name in reversed(names):
        artifacts.write(f"area/{name}", b"12")
    artifacts.write("area2/a", b"")
    for start, after in enumerate(["", *names]):
        assert [entry.name for entry in artifacts.entries("area", after)] == names[start:]
    assert list(artifacts.entries("nothing")) == list(artifacts.entries("area/a")) == []


def test_readers_see_whole_values_only(artifacts):
    values = [bytes([number]) * 300_000 for number in range(12)]

    def write_and_read(value):
        artifacts.write("area/key", value)
        return artifacts.read("area/key")

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, values)) <= set(values)


def test_artifacts_are_keyed_by_content_and_shared(artifacts, location):
    large = np.random.default_rng(0).bytes(PART_BYTES + 5)
    artifact = artifacts.put(large)
    assert artifacts.put(large) == artifact != artifacts.put(b"other")
    assert open_store(location).get(artifact) == large
    assert not open_store(f"{location}-other").has(artifact)


def test_tables_and_messages_come_back_as_their_kind_only(artifacts):
    table = artifacts.put_table(pa.table({"margin": [1.5]}), shape=[2])
    message = artifacts.put_message(Manifest(format=1, files=[{"path": "猫"}]))
    found, header = artifacts.get_table(table, "margin")
    assert (found["margin"].to_pylist(), header) == ([1.5], {"format": 1, "shape": [2]})
    assert artifacts.get_message(message, Manifest).files[0].path == "猫"
    for artifact in (table, message):
        with pytest.raises(InputError, match="is not a table with the column 'pixels'"):
            artifacts.get_table(artifact, "pixels")
    with pytest.raises(InputError, match="has format 2"):
        artifacts.get_message(artifacts.put_message(Manifest(format=2)), Manifest)


def test_a_damaged_artifact_is_never_returned(artifacts):
    artifact = artifacts.put(b"content")
    artifacts.write(f"objects/{artifact.digest}", b"cut")
    with pytest.raises(MissingArtifactError, match="damaged"):
        artifacts.get(artifact)
    assert artifacts.get(artifacts.put(b"content")) == b"content"


def test_a_sealed_message_is_still_one_and_shows_any_damage(artifacts):
    data = Manifest(format=1, files=[{"path": "a"}]).SerializeToString()
    artifacts.write_sealed("area/key", data)
    sealed = artifacts.read("area/key")
    assert (artifacts.read_sealed("area/key"), artifacts.read_sealed("area/none")) == (data, None)
    assert Manifest.FromString(sealed).files[0].path == "a"
    damaged = [b"", data, sealed[:-1], sealed.replace(b"a", b"b", 1)]
    for key, content in [("area/other", sealed), *(("area/key", own) for own in damaged)]:
        artifacts.write(key, content)
        assert artifacts.recall(key) is None
        with pytest.raises(MissingArtifactError, match=f"{key} is damaged"):
            artifacts.read_sealed(key)


@pytest.mark.parametrize("digest", ["", "../results", "0" * 63 + "\n"])
def test_a_digest_cannot_name_another_key(artifacts, digest):
    with pytest.raises(InputError, match="hexadecimal"):
        artifacts.get(Artifact(digest=digest))


def test_a_job_gives_the_same_run(location, squares, red_run):
    run = explain_red(squares, store=location)
    assert without_timings(run) == without_timings(corex.Run.load(red_run))


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("AWS_SECRET_ACCESS_KEY", "wrong-secret", "answered (AccessDenied|SignatureDoesNotMatch)"),
        ("AWS_ACCESS_KEY_ID", "", "needs AWS_ACCESS_KEY_ID"),
        ("AWS_ENDPOINT_URL", "127.0.0.1:9000", "must be http"),
    ],
)
def test_wrong_settings_are_named(on_minio, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=message):
        open_store(on_minio)


def test_a_store_that_is_gone_is_not_an_empty_one(on_minio, monkeypatch):
    for operation in ("read", "exists"):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
        with pytest.raises(UnavailableError, match="cannot be reached"):
            getattr(store_at(on_minio), operation)("area/key")
