"""Each of the five services, called on its own."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

from corex.images.frames import load_frames
from corex.models.loading import ModelOptions, load_network
from corex.stages import SERVICES, STAGES
from corex.v1.common_pb2 import Manifest
from tests import toys
from tests.services.calls import Stub, refused

RED = {"target": {"name": "red", "index": 1}, "contrast": {"name": "plain", "index": 0}}
FRAME = {
    "height": 32,
    "width": 32,
    "crop_fraction": 1,
    "interpolation": "bilinear",
    "mean": [0] * 3,
    "std": [1] * 3,
}


@pytest.fixture(scope="module")
def parts(deployment):
    deployment.idle()  # a busy service would refuse these calls
    return deployment.parts


@pytest.fixture
def artifacts(deployment, store_of):
    return store_of(deployment.gateway)


@pytest.fixture
def call(parts):
    return lambda method, **fields: Stub(parts[STAGES[method].service])(method, **fields)


@pytest.fixture
def shard(call, artifacts, squares):
    files = {f"{f.parent.name}/{f.name}": f.read_bytes() for f in sorted(squares.glob("*/*"))[::3]}
    packs = {path: artifacts.put(content) for path, content in files.items()}
    return packs, call("Decode", packs=packs.values(), preprocessing=FRAME)


def test_every_rpc_is_a_stage():
    assert set(STAGES) == {m.name for service in SERVICES.values() for m in service.methods}


def test_a_job_can_be_put_together_by_hand_with_default_settings(call, artifacts, shard, network):
    (packs, decoded), weights = shard, artifacts.put(network())
    model = {"network": call("ImportModel", weights=weights).network, "decision": RED}
    files = [{"path": path, "digest": pack.digest} for path, pack in packs.items()]
    manifest = artifacts.put_message(Manifest(format=1, files=files))
    dataset = call("Assemble", manifest=manifest, shards=[decoded]).dataset
    margins = call("Predict", frames=decoded.frames, **model).margins
    examples = call("Split", dataset=dataset, margins=[margins], decision=RED, settings={}).examples
    concepts = call("FindConcepts", frames=decoded.frames, **model).concepts
    again = call("Split", dataset=dataset, concepts=[concepts], decision=RED, settings={})
    assert again.examples == examples
    assert call("TrySplit", dataset=dataset, margins=[margins]).enough
    assert not call("TrySplit", dataset=dataset).enough
    seen = {"examples": examples, "facts": [call("Relate", concepts=concepts).facts]}
    theory = call("Induce", **seen).theory
    evidence = seen | {"dataset": dataset, "shards": [decoded.frames], "concepts": [concepts]}
    study = {
        "settings": model | {"preprocessing": FRAME},
        "evidence": call("Gather", evidence=evidence, network=model["network"]).evidence,
        "theory": theory,
        "evaluation": call("Evaluate", theory=theory, **seen),
    }
    documents = call("Verbalize", study=study)
    assert documents.findings.rules == ["red, if c0 is present."]
    assert json.loads(artifacts.get(documents.result))["fidelity"]["held_out"] == 1


@pytest.mark.parametrize(
    "masks",
    [{}, {"": [1, 5]}, {"0": [0, 2]}, {"2": [3], "4": [0, 1, 7], "6": [2]}, {"6": range(8)}],
)
def test_masked_channels_are_as_with_hooks(masks, call, artifacts, shard):
    model, frames = toys.small_cnn(), shard[1].frames
    network = artifacts.put(load_network(model, ModelOptions(size=32)).to_bytes())
    for layer, channels in masks.items():
        activation = model[2 if layer in ("0", "2") else 6]
        activation.register_forward_hook(
            lambda _, __, out, channels=channels: out.index_fill(1, torch.tensor([*channels]), 0)
        )
    logits = model(torch.tensor(load_frames(artifacts, frames)).permute(0, 3, 1, 2) / 255).detach()
    masks = [{"layer": layer, "channels": channels} for layer, channels in masks.items()]
    margins = call("Predict", network=network, frames=frames, decision=RED, masks=masks).margins
    found = artifacts.get_table(margins, "margin")[0]["margin"].to_numpy()
    np.testing.assert_allclose(found, logits[:, 1] - logits[:, 0], atol=1e-5)


@pytest.mark.parametrize("method", STAGES)
def test_an_empty_request_is_bad_input(method, call):
    with refused("INVALID_ARGUMENT", reason="INVALID_INPUT"):
        call(method)


def test_bad_requests_name_their_cause(call, artifacts, shard, network):
    good = {"network": artifacts.put(network()), "frames": shard[1].frames, "decision": RED}
    rule = {"literals": [{"relation": "above_of", "concepts": ["c0"], "signs": ["SIGN_ANY"]}]}
    for method, fields, message in [
        ("Predict", good | {"network": good["frames"]}, "no network.safetensors"),
        ("Predict", good | {"frames": good["network"]}, "column 'pixels'"),
        ("Predict", good | {"network": artifacts.put(network(16))}, "takes (16, 16, 3)"),
        ("Predict", good | {"decision": {"target": {"index": 2}}}, "no class 2"),
        ("Predict", good | {"masks": [{"channels": [3]}]}, "no concept c3"),
        ("Predict", good | {"masks": [{"layer": "fc"}]}, "not a convolutional feature map"),
        ("FindConcepts", good | {"settings": {"count": 257}}, "from 1 to 256"),
        ("FindConcepts", good | {"settings": {"engine": "os"}}, "Give one of native"),
        ("Decode", {"preprocessing": FRAME | {"width": 10**6}}, "sides of 4 to 1024"),
        ("Relate", {"concepts": good["frames"], "settings": {"sets": ["near"]}}, "alignment"),
        ("Induce", {"settings": {"learner": "eval"}}, "'eval' is unknown"),
        ("Evaluate", {"theory": {"rules": [rule]}}, "rule 1 does not fit"),
    ]:
        with refused("INVALID_ARGUMENT", message):
            call(method, **fields)
    with refused("NOT_FOUND", "missing", "MISSING_ARTIFACT"):
        call("Relate", concepts={"digest": "0" * 64})


def test_a_pattern_that_never_ends_is_stopped(call, artifacts, network, deployment, tmp_path):
    Image.new("RGB", (32, 32)).save(tmp_path / "a.png")
    pack = artifacts.put((tmp_path / "a.png").read_bytes())
    decoded = call("Decode", packs=[pack], preprocessing=FRAME)
    manifest = Manifest(format=1, files=[{"path": "a" * 80, "digest": pack.digest}])
    dataset = call("Assemble", manifest=artifacts.put_message(manifest), shards=[decoded]).dataset
    model = artifacts.put(network())
    margins = call("Predict", network=model, frames=decoded.frames, decision=RED).margins
    service = deployment.parts["induction"]
    splitting = Stub(service).start(
        "Split", dataset=dataset, margins=[margins], decision=RED, settings={"groups": "(a+)+b"}
    )
    splitting.initial_metadata()
    assert service.health() == "SERVING"
    with refused("INVALID_ARGUMENT", "still matching"):
        next(splitting)
