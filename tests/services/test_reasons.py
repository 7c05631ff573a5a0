"""Verification, repair, suggested names and inspection on a server, and in the library."""

import pytest

import corex
from corex.errors import NoResultError
from corex.models.loading import ModelOptions, load_network
from corex.verbalization.result import document
from tests import toys
from tests.services.calls import Stub
from tests.test_suggesting import WORDS, draw_shapes


def finished(client, model, images, size, **options):
    network = client.upload_model(load_network(model, ModelOptions(size=size)).to_bytes())
    ids = network.id, client.upload_dataset(images).id
    return client.finish(client.create_job(*ids, **options).id)


def test_verifying(gateway, client, tmp_path):
    stacks, options = toys.draw_stacks(tmp_path / "stacks", 60), {"target": "over=1", "seed": 5}
    job = finished(client, toys.RedAboveBlue(), stacks, 32, verify="none", **options)
    assert not job.findings.HasField("verification")
    local = corex.explain(toys.RedAboveBlue(), stacks, sample=8, **options).verification
    assert local["relations"][0]["verdict"] == "confirmed"
    over_grpc = Stub(gateway)("CreateJob", verify={"job": job.id, "sample": 8}).job
    for again in (client.verify(job.id, sample=8), over_grpc):
        assert document(client.finish(again.id).findings.verification) == local
    with pytest.raises(corex.InputError, match="from 5 to"):
        client.verify(job.id, sample=0)


def test_repairing(gateway, client, tmp_path):
    images = toys.draw_stamped(tmp_path / "images", 80)
    job = finished(client, toys.Gullible(), images, 48, target="red", contrast="plain")
    assert job.findings.verification.shortcuts[0].concepts == ["c3"]
    repaired = client.finish(client.repair(job.id, refit=True).id)
    local = corex.repair(client.wait(job.id), tmp_path / "model", refit=True)
    assert {"format": 1} | document(repaired.repair) == local
    assert (
        client.artifact(repaired.id, "repair.json") == (tmp_path / "model/repair.json").read_bytes()
    )
    model = client.upload_model(client.artifact(repaired.id, "network.safetensors"))
    assert model.classes == ["plain", "red"]
    with pytest.raises(NoResultError, match=f"use the job {job.id}"):
        client.clusters(repaired.id)
    masked = Stub(gateway)("CreateJob", repair={"job": job.id, "mask": ["c1"]}).job
    assert client.finish(masked.id).repair.masked == ["c1"]


def test_inspecting(gateway, client):
    model = client.upload_model(load_network(toys.Vote(), ModelOptions(size=32)).to_bytes())
    local = corex.inspect(toys.Vote(), size=32, composite="epsilon")
    assert [own["name"] for own in local["layers"]] == ["features", "later"]
    over_grpc = Stub(gateway)("InspectModel", id=model.id, composite="epsilon").inspection
    for found in (client.inspect(model.id, composite="epsilon"), over_grpc):
        assert {"format": 1} | document(found) == local
    with pytest.raises(corex.InputError, match="no composite"):
        client.inspect(model.id, composite="other")


@pytest.mark.parametrize("gateway", ["deployment"], indirect=True)
def test_suggesting(gateway, client, namer, tmp_path):
    detector = toys.RedDetector()
    detector.fc.weight.data[1, 0] = 1000
    job = finished(
        client, detector, draw_shapes(tmp_path / "shapes"), 128, target="red", contrast="plain"
    )
    named = client.finish(client.suggest_names(job.id, words=WORDS).id)
    assert named.findings.rules == ["red, if star? (c0) is present."]
    assert client.wait(named.id).result["suggestions"] == [document(named.findings.suggestions[0])]
    other = Stub(gateway)("CreateJob", suggest={"job": job.id, "concepts": ["c1"], "words": WORDS})
    assert client.finish(other.job.id).findings.suggestions[0].name == "circle"
