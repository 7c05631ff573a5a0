"""The GPU against the CPU."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import corex
from corex.crp.native import NativeEngine
from corex.errors import LimitError
from corex.models.cache import NetworkCache, keep_full_precision, plain_torch
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.models.masking import Variants
from corex.store import open_store
from corex.v1.common_pb2 import Mask
from tests import toys
from tests.oracle import worst_error
from tests.test_heatmaps import branching
from tests.test_image_batches import MODELS, assert_same_concepts, found_on
from tests.toys import noise, small_cnn

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.filterwarnings("ignore:Using padding='same'"),
]
IMAGES = noise(4, 1, 3, 32, 48)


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


def test_the_callers_tensor_float_switch_changes_nothing():
    def maps():
        return corex.heatmaps(MODELS["resnet"](), IMAGES[:, 0].cuda(), target=1, concepts=[0, 1])

    expected = maps()
    torch.set_float32_matmul_precision("high")
    try:
        assert worst_error(maps(), expected) < 1e-5
    finally:
        torch.set_float32_matmul_precision("highest")


def test_a_full_gpu_gets_smaller_batches_and_at_last_a_clear_error():
    model, images = MODELS["resnet"](), noise(16, 3, 224, 224)

    def maps_within(megabytes):
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + megabytes * 2**20
        torch.cuda.set_per_process_memory_fraction(min(allowed / torch.cuda.mem_get_info()[1], 1.0))
        try:
            return corex.heatmaps(model, images, target=1, concepts=range(32), device="cuda")
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)

    expected, before = maps_within(8000), torch.cuda.memory_stats()["num_ooms"]
    assert worst_error(maps_within(300), expected) < 1e-3
    assert torch.cuda.memory_stats()["num_ooms"] > before
    with pytest.raises(LimitError, match="too little free memory"):
        maps_within(1)
