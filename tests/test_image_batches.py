"""Batches of images, as a GPU takes them, against one image at a time."""

from functools import partial

import numpy as np
import pytest
import shapely
import torch
import torchvision
from torch import nn

import corex
from corex import probing
from corex.crp import native
from corex.crp.stage import Subject, concepts_in
from corex.errors import LimitError
from corex.models import parallel
from corex.models.cache import NetworkCache
from corex.models.graph import Network
from corex.models.loading import ModelOptions, load_network
from corex.settings import Settings
from corex.store import open_store
from corex.v1.common_pb2 import Decision, Mask
from tests import toys
from tests.oracle import worst_error
from tests.test_families import FAMILIES, built
from tests.test_heatmaps import branching
from tests.toys import Custom, noise, randomised

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")
FRAMES = np.random.default_rng(0).integers(0, 256, (4, 32, 48, 3), dtype=np.uint8)
DECISION = Decision(target={"index": 1}, contrast={"index": 0})


def with_head(head, width):
    stem = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 2, 2), nn.ReLU(), nn.Conv2d(4, 8, (3, 2), 3))
    forward = lambda m, x: m.fc(head(m.stem(x).relu()))  # noqa: E731
    return randomised(Custom(forward, stem=stem, fc=nn.Linear(width, 2)))


MODELS = {name: lambda name=name: built(name) for name in FAMILIES} | {
    "resnet": lambda: randomised(torchvision.models.resnet18()),
    "branching": branching,
    "index": lambda: with_head(lambda x: x.mean((2, 3))[:, [0, 2, 5, 7]], 4),
    "boolean index": lambda: with_head(lambda x: x.mean((2, 3))[:, torch.arange(8) % 2 == 0], 4),
    "maximum": lambda: with_head(lambda x: x.amax((2, 3)), 8),
}


def found_on(networks, network, regions):
    settings = Settings(regions=regions, concepts=4).message().concepts
    subject = Subject(networks.store.put(network.to_bytes()), [Mask(channels=[1])], settings)
    return concepts_in(FRAMES, subject, DECISION, networks)


def assert_same_concepts(ours, expected):
    assert np.allclose(ours[1], expected[1], rtol=1e-3, atol=1e-4)
    assert ours[0].channel.tolist() == expected[0].channel.tolist()
    apart = shapely.area(shapely.symmetric_difference(ours[0].regions, expected[0].regions))
    assert apart.sum() <= 0.01 * shapely.area(expected[0].regions).sum()


@pytest.fixture
def batched(monkeypatch):
    """From the call on, the CPU takes three images at once. Gives each pass's number of images."""

    def start(room=3):
        counts, real = [], Network.start

        def counting(network, images):
            if len(images) > room:
                raise torch.OutOfMemoryError
            counts.append(len(images))
            return real(network, images)

        for module in (parallel, native, probing):
            monkeypatch.setattr(module, "batch_size", lambda own: 3 if own.batchable else 1)
        monkeypatch.setattr(Network, "start", counting)
        return counts

    return start


@pytest.mark.parametrize("name", MODELS)
def test_a_batch_has_the_concepts_of_its_images(name, batched):
    network = load_network(MODELS[name](), ModelOptions(size=(32, 48)))
    networks = NetworkCache(open_store(None), "cpu")
    expected = {kind: found_on(networks, network, kind) for kind in ("exact", "fast")}
    counts = batched()
    for kind, alone in expected.items():
        assert_same_concepts(found_on(networks, network, kind), alone)
    assert counts == [3, 1] * 2


@pytest.mark.parametrize("composite", ["epsilon_plus_flat", "epsilon_plus", "epsilon"])
@pytest.mark.parametrize(("room", "passes"), [(3, [3, 2]), (2, [2, 1, 2]), (1, [1] * 5)])
def test_heatmaps_do_not_depend_on_how_many_images_fit(composite, room, passes, batched):
    images = noise(5, 3, 20, 28)
    options = {"target": 1, "concepts": [*range(36), 0], "composite": composite}
    expected, counts = corex.heatmaps(branching(), images, **options), batched(room)
    assert worst_error(corex.heatmaps(branching(), images, **options), expected) < 1e-3
    assert counts[-len(passes) :] == passes


def test_no_room_for_one_image_is_a_clear_error(batched):
    network = load_network(branching(), ModelOptions(size=(32, 48)))
    batched(room=0)
    with pytest.raises(LimitError, match="too little free memory"):
        found_on(NetworkCache(open_store(None), "cpu"), network, "exact")


def test_only_a_lack_of_memory_shrinks_a_batch():
    def work(batch, message):
        if len(batch) > 2:
            raise RuntimeError(message)
        return batch

    full = partial(work, message="GET was unable to find an engine to execute this computation")
    assert parallel.shrinking(full, [1, 2, 3, 4, 5]) == [[1, 2], [3, 4], [5]]
    with pytest.raises(RuntimeError, match="shapes"):
        parallel.shrinking(partial(work, message="shapes differ"), [1, 2, 3])


def test_a_network_that_drops_the_axis_of_the_images_takes_them_alone(batched):
    model = with_head(lambda x: x[0].mean((1, 2))[None], 8)
    network, counts = load_network(model, ModelOptions(size=(32, 48))), batched()
    found_on(NetworkCache(open_store(None), "cpu"), network, "exact")
    assert counts == [1] * 4


def test_a_job_in_batches_has_the_same_result(votes, tmp_path, batched):
    def result(store):
        run = corex.explain(toys.Vote(), votes, target="yes", contrast="no", store=tmp_path / store)
        return [rule["text"] for rule in run.rules], run.fidelity

    expected, counts = result("alone"), batched()
    assert result("batched") == expected
    assert 3 in counts


def test_the_callers_precision_switches_are_left_as_they_were():
    conv, images = torch.backends.cudnn.conv, noise(1, 3, 20, 28)
    for precision in ("ieee", conv.fp32_precision):
        conv.fp32_precision = precision
        assert corex.heatmaps(branching(), images, target=1, concepts=range(8)).any()
        assert conv.fp32_precision == precision
    with torch.backends.cudnn.flags():  # raises where torch's old and new switches disagree
        pass
