"""The GPU against the CPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
import torch
import torchvision
from torch import nn

import corex
from corex.crp.native import NativeEngine
from corex.crp.stage import Subject, concepts_in
from corex.models.cache import NetworkCache, keep_full_precision, plain_torch
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.models.masking import Variants
from corex.settings import Settings
from corex.store import open_store
from corex.v1.common_pb2 import Decision, Mask
from tests import toys
from tests.oracle import worst_error
from tests.test_families import FAMILIES, built
from tests.test_heatmaps import branching
from tests.toys import Custom, noise, randomised, small_cnn

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.filterwarnings("ignore:Using padding='same'"),
]
IMAGES = noise(4, 1, 3, 32, 48)
FRAMES = np.random.default_rng(0).integers(0, 256, (4, 32, 48, 3), dtype=np.uint8)
DECISION = Decision(target={"index": 1}, contrast={"index": 0})


def indexing(index):
    stem = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 2, 2), nn.ReLU(), nn.Conv2d(4, 8, (3, 2), 3))
    forward = lambda m, x: m.fc(m.stem(x).relu().mean((2, 3))[:, index])  # noqa: E731
    return randomised(Custom(forward, stem=stem, fc=nn.Linear(4, 2)))


MODELS = {name: lambda name=name: built(name) for name in FAMILIES} | {
    "resnet": lambda: randomised(torchvision.models.resnet18()),
    "branching": branching,
    "index": lambda: indexing([0, 2, 5, 7]),
    "boolean index": lambda: indexing(torch.arange(8) % 2 == 0),
}


@pytest.fixture(scope="module", params=MODELS)
def network(request):
    return load_network(MODELS[request.param](), ModelOptions(size=(32, 48)))


@plain_torch()
def test_exact_and_fast_maps_agree(network):
    layer, start = layer_node(network, default_layer(network)), torch.eye(network.logit_count)[1]
    ours, expected = (
        NativeEngine(network.to(torch.device(device)), layer, "epsilon_plus_flat").attribute(
            IMAGES[0].to(device), start.to(device)
        )
        for device in ("cuda", "cpu")
    )
    channels = expected.relevance.abs().topk(4).indices
    assert worst_error(ours.heatmaps(channels.cuda()).cpu(), expected.heatmaps(channels)) < 1e-3
    fast = ours.fast_heatmaps(channels.cuda(), (8, 12)).cpu()
    assert worst_error(fast, expected.fast_heatmaps(channels, (8, 12))) < 1e-2


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"composite": "epsilon_plus"},
        {"composite": "epsilon"},
        {"engine": "zennit-crp"},
        {"engine": "zennit-crp", "composite": "epsilon_gamma_box"},
    ],
)
def test_heatmaps_stay_on_the_device_of_the_batch(options):
    options = options | {"target": 1, "concepts": range(40)}
    on_gpu = corex.heatmaps(branching().cuda(), IMAGES[:, 0].cuda(), **options)
    assert on_gpu.is_cuda
    assert worst_error(on_gpu.cpu(), corex.heatmaps(branching(), IMAGES[:, 0], **options)) < 1e-3


def found_on(networks, network, regions):
    settings = Settings(regions=regions, concepts=4).message().concepts
    subject = Subject(networks.store.put(network.to_bytes()), [Mask(channels=[1])], settings)
    return concepts_in(FRAMES, subject, DECISION, networks)


def assert_same_concepts(ours, expected):
    assert np.allclose(ours[1], expected[1], rtol=1e-3, atol=1e-4)
    assert ours[0].channel.tolist() == expected[0].channel.tolist()
    apart = shapely.area(shapely.symmetric_difference(ours[0].regions, expected[0].regions))
    assert apart.sum() <= 0.01 * shapely.area(expected[0].regions).sum()


@pytest.mark.parametrize("regions", ["exact", "fast"])
def test_concepts_and_regions_agree(network, regions):
    caches = (NetworkCache(open_store(None), device) for device in ("cuda", "cpu"))
    assert_same_concepts(*(found_on(networks, network, regions) for networks in caches))


def test_the_threads_of_a_server_work_side_by_side():
    keep_full_precision()
    network = load_network(MODELS["resnet"](), ModelOptions(size=(32, 48)))
    on_gpu, on_cpu = (NetworkCache(open_store(None), device) for device in ("cuda", "cpu"))
    expected = {kind: found_on(on_cpu, network, kind) for kind in ("exact", "fast")}
    kinds = ["exact", "fast", "fast"] * 16
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda kind: found_on(on_gpu, network, kind), kinds))
    for ours, kind in zip(found, kinds, strict=True):
        assert_same_concepts(ours, expected[kind])


@plain_torch()
def test_masked_variants_agree(network):
    first = next(node for node in network.nodes.values() if node.function == "conv2d")
    variants = [[Mask(channels=[1, 2])], [Mask(layer=first.name, channels=[0])], []]
    on_gpu = Variants(network.to(torch.device("cuda")), variants)(IMAGES[0].cuda())
    assert torch.allclose(on_gpu.cpu(), Variants(network, variants)(IMAGES[0]), 1e-3, 1e-4)


@pytest.mark.parametrize("head", ["pooled", "position"])
def test_a_fitted_head_agrees(head, squares, tmp_path):
    options = {"head": head, "size": 32}
    on_gpu, on_cpu = (
        corex.fit_head(small_cnn(), squares, out=tmp_path / device, device=device, **options)
        for device in ("cuda", "cpu")
    )
    assert on_gpu == on_cpu


def test_a_whole_job_and_its_audits_agree(votes, tmp_path):
    def results(**where):
        run = corex.explain(toys.Vote(), votes, target="yes", contrast="no", **where)
        audits = corex.ablate(run, **where)["f1"], corex.apply(run, votes, **where)["images"]
        return [rule["text"] for rule in run.rules], run.fidelity, audits

    on_gpu, on_cpu = (results(device=name, store=tmp_path / name) for name in ("cuda", "cpu"))
    assert on_gpu == on_cpu
