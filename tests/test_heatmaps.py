"""The relevance engine against zennit-crp, and its fast paths against its plain one."""

import pytest
import timm
import torch
import torchvision
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F
from zennit import composites
from zennit.rules import Epsilon
from zennit.torchvision import VGGCanonizer
from zennit.types import Linear

import corex
from corex.crp import moments, sparse
from corex.crp.native import NativeEngine
from corex.crp.zennit_engine import COMPOSITE_NAMES
from corex.models.layers import default_layer, layer_node
from corex.models.tracing import trace
from tests.oracle import worst_error, zennit_heatmaps
from tests.toys import Custom, noise, randomised, small_cnn

IMAGE = noise(1, 3, 20, 28)


def engine_for(model, image, composite="epsilon_plus_flat"):
    network = trace(model, image.shape[1:])
    return NativeEngine(network, layer_node(network, default_layer(network)), composite)


def attribution_of(engine, image):
    return engine.attribute(image, torch.eye(engine.network.logit_count)[1])


@pytest.mark.parametrize(
    ("name", "layer"),
    [
        ("resnet18", "layer4"),
        ("resnet50", "layer4"),
        ("resnet18", "layer2"),
        ("vgg16", "features.29"),
        ("vgg11_bn", "features.22"),
    ],
)
def test_torchvision_models_match_zennit_crp(name, layer):
    options = {"init_weights": False} if "vgg" in name else {}
    model, image = randomised(torchvision.models.get_model(name, **options)), noise(1, 3, 64, 96)
    for module in model.modules():
        module.eps = 1e-12  # zennit's merged BatchNorm goes on dividing by sqrt(1 + eps)
    channels = list(range(3, 40, 7))
    ours = corex.heatmaps(model, image, target=5, layer=layer, concepts=channels)
    assert ours.shape == (1, len(channels), 64, 96)
    assert worst_error(ours[0], zennit_heatmaps(model, image, 5, layer, channels)) < 1e-3


def test_a_timm_resnet_gives_what_its_torchvision_twin_gives():
    twin, model = randomised(torchvision.models.resnet18()), timm.create_model("resnet18")
    model.load_state_dict(twin.state_dict())
    image = noise(1, 3, 64, 64)
    ours = corex.heatmaps(model, image, target=5, concepts=range(5))
    assert worst_error(ours[0], zennit_heatmaps(twin, image, 5, "layer4", range(5))) < 1e-3


def test_a_convolution_with_one_position_is_a_dense_layer():
    trunk = small_cnn()[:8]
    dense = randomised(nn.Sequential(nn.Flatten(), nn.Linear(8 * 5 * 7, 3)))
    disguised = nn.Sequential(nn.Conv2d(8, 3, (5, 7)), nn.Flatten())
    disguised[0].weight.data = dense[1].weight.data.view(3, 8, 5, 7)
    disguised[0].bias.data = dense[1].bias.data
    first, second = (
        corex.heatmaps(nn.Sequential(trunk, head), IMAGE, target=1, concepts=range(8))
        for head in (dense, disguised)
    )
    assert worst_error(first, second) < 1e-5


@pytest.mark.parametrize(
    ("name", "composite"),
    [
        ("epsilon_plus", composites.EpsilonPlus([VGGCanonizer()])),
        (
            "epsilon",
            composites.LayerMapComposite(
                [*composites.LAYER_MAP_BASE, (Linear, Epsilon())], [VGGCanonizer()]
            ),
        ),
    ],
)
def test_the_other_native_composites_match_zennit_crp(name, composite):
    model = small_cnn()
    ours = corex.heatmaps(model, IMAGE, target=1, concepts=range(8), composite=name)
    assert worst_error(ours[0], zennit_heatmaps(model, IMAGE, 1, "6", range(8), composite)) < 1e-3


@pytest.mark.parametrize("name", sorted(set(COMPOSITE_NAMES) - {"epsilon"}))
def test_the_zennit_engine_runs_every_composite_as_zennit_does(name):
    model = small_cnn()
    box = {"low": 0.0, "high": 1.0} if name == "epsilon_gamma_box" else {}
    composite = composites.COMPOSITES[name](**box, canonizers=[VGGCanonizer()])
    image = IMAGE.sigmoid()
    ours = corex.heatmaps(
        model, image, target=1, concepts=range(8), composite=name, engine="zennit-crp"
    )
    assert worst_error(ours[0], zennit_heatmaps(model, image, 1, "6", range(8), composite)) < 1e-3


@st.composite
def convolutions(draw):
    groups = draw(st.sampled_from([1, 2, 6]))
    pair = lambda high, low=1: draw(st.tuples(st.integers(low, high), st.integers(low, high)))  # noqa: E731
    return nn.Conv2d(6, 6, pair(3), pair(2), pair(2, 0), pair(2), groups, draw(st.booleans()))


@given(
    convolutions(),
    st.sampled_from([nn.ReLU(), nn.LeakyReLU(0.2), nn.Tanh(), nn.GELU(), nn.Identity()]),
    st.sampled_from(
        [
            nn.Identity(),
            nn.MaxPool2d(3, 2, 1),
            nn.MaxPool2d(2, ceil_mode=True),
            nn.AvgPool2d(3, 2, 1),
            nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False),
            nn.AdaptiveAvgPool2d((7, 9)),
            nn.AdaptiveMaxPool2d((7, 9)),
            nn.ReflectionPad2d(2),
            nn.Upsample(scale_factor=2),
        ]
    ),
)
def test_any_layout_matches_zennit_crp(convolution, activation, pool):
    model = randomised(
        nn.Sequential(
            *(nn.Conv2d(3, 6, 3), activation, pool, convolution, nn.ReLU()),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(6, 2)),
        )
    )
    ours = corex.heatmaps(model, IMAGE, target=1, concepts=range(6))
    assert worst_error(ours[0], zennit_heatmaps(model, IMAGE, 1, "4", range(6))) < 1e-3


def branching():
    def forward(m, x):
        x = m.norm(F.relu(m.stem((x - 0.5) / 2)))
        left, right = F.max_pool2d(F.pad(x, (0, 1, 0, 1), value=-torch.inf), 2).chunk(2, 1)
        x = torch.cat([left, F.leaky_relu(m.side(right))], 1)
        x = F.relu(x + 0.5 * m.main(x))
        return m.fc(torch.cat([x.flatten(2).mean(-1), x.amax((2, 3))], 1))

    parts = {"stem": nn.Conv2d(3, 8, 3), "norm": nn.BatchNorm2d(8), "fc": nn.Linear(80, 2)}
    parts |= {"side": nn.Conv2d(4, 36, 2, padding="same"), "main": nn.Conv2d(40, 40, 3, padding=1)}
    return randomised(Custom(forward, **parts))


@pytest.mark.filterwarnings("ignore:Using padding='same'")
class TestBranchingModel:
    def test_both_engines_agree(self):
        native, zennit = (
            corex.heatmaps(
                branching(), IMAGE, target=1, contrast=0, concepts=range(40), engine=name
            )
            for name in ("native", "zennit-crp")
        )
        assert worst_error(native, zennit) < 1e-3

    @pytest.mark.parametrize("composite", ["epsilon_plus_flat", "epsilon"])
    @pytest.mark.parametrize(("count", "wide"), [(1, 32), (9, 32), (20, 32), (40, 32), (40, 16)])
    def test_the_sparse_flow_equals_the_dense_one(self, composite, count, wide, monkeypatch):
        monkeypatch.setattr(sparse, "WIDTHS", [own for own in (8, 16, 32) if own <= wide])
        engine = engine_for(branching(), IMAGE, composite)
        attribution = attribution_of(engine, IMAGE)
        channels = attribution.relevance.abs().topk(count).indices
        exact, fast = attribution.heatmaps(channels), attribution.fast_heatmaps(channels, (10, 14))
        engine.buffers = None
        assert worst_error(exact, attribution.heatmaps(channels)) < 1e-4
        if composite != "epsilon":  # whose cancelling masses make the means unstable
            assert worst_error(fast, attribution.fast_heatmaps(channels, (10, 14))) < 1e-2

    def test_the_way_up_is_the_transpose_of_the_way_down(self):
        attribution = attribution_of(engine_for(branching(), IMAGE), IMAGE)
        flow, _, relevance = attribution._flow(torch.arange(40))
        functions = moments.pixel_functions(list(IMAGE.shape), IMAGE.device)
        with torch.inference_mode():
            from_below = flow.up(functions) @ relevance
            from_above = functions @ flow.down(relevance[None])[0]
        assert torch.allclose(from_below, from_above, rtol=1e-3, atol=1e-4)


def test_fast_maps_have_the_centroid_and_spread_of_exact_ones():
    image = torch.zeros(1, 3, 48, 64)
    image[..., 14:22, 36:44] = noise(3, 8, 8)
    model = randomised(
        small_cnn()[:8].extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 2)])
    )
    for module in (model[0], model[1], model[4], model[5]):
        module.bias.data.zero_()
    for module in (model[1], model[5]):
        module.running_mean.zero_()
    attribution = attribution_of(engine_for(model, image), image)
    channels = attribution.relevance.abs().topk(4).indices
    y, x = torch.meshgrid(torch.arange(48.0), torch.arange(64.0), indexing="ij")

    def shape_of(maps):
        weights = maps / maps.sum((1, 2), keepdim=True)
        means = torch.stack([(weights * axis).sum((1, 2)) for axis in (x, y)])
        squares = torch.stack([(weights * axis**2).sum((1, 2)) for axis in (x, y)])
        return torch.cat([means, (squares - means**2).sqrt()])

    fast = shape_of(attribution.fast_heatmaps(channels, (48, 64)))
    assert torch.allclose(fast, shape_of(attribution.heatmaps(channels)), atol=0.05)


def test_relevance_starts_from_the_difference_of_the_logits():
    model = nn.Sequential(
        *(nn.Conv2d(3, 6, 3, bias=False), nn.ReLU(), nn.Conv2d(6, 6, 3, bias=False), nn.ReLU()),
        *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(6, 3, bias=False)),
    )
    images = noise(2, 3, 16, 16)
    logits = randomised(model)(images).detach()
    for contrast, expected in [(None, logits[:, 2]), (0, logits[:, 2] - logits[:, 0])]:
        maps = corex.heatmaps(model, images, target=2, contrast=contrast, concepts=range(6))
        assert torch.allclose(maps.sum((1, 2, 3)), expected, rtol=1e-3)


def test_a_concepts_heatmap_leaves_out_the_skip_path():
    def forward(m, x):
        x = F.relu(m.stem(x))
        return m.fc((x + m.branch(x)).mean((2, 3)))

    branch = nn.Sequential(nn.Conv2d(4, 4, 3, padding=1, bias=False), nn.ReLU())
    stem, fc = nn.Conv2d(3, 4, 3, bias=False), nn.Linear(4, 2, bias=False)
    model = randomised(Custom(forward, stem=stem, branch=branch, fc=fc))
    maps = corex.heatmaps(model, IMAGE, target=1, layer="branch", concepts=range(4))
    own = branch(F.relu(stem(IMAGE))).mean((2, 3)) * fc.weight[1]
    assert torch.allclose(maps.sum((2, 3)), own, rtol=1e-3, atol=1e-6)


def test_a_dead_concept_has_a_blank_heatmap():
    model = small_cnn()
    model[5].bias.data[2] = -100
    assert not corex.heatmaps(model, IMAGE, target=1, concepts=[2]).any()


def test_large_images_go_through_narrow_rows(monkeypatch):
    wide = corex.heatmaps(small_cnn(), IMAGE, target=1, concepts=[*range(8), 3, 3])
    monkeypatch.setattr(sparse, "MAX_STATE_BYTES", 1)
    narrow = corex.heatmaps(small_cnn(), IMAGE, target=1, concepts=[*range(8), 3, 3])
    assert torch.equal(narrow, wide)
    assert torch.equal(narrow[0, 9], narrow[0, 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"concepts": [8]}, "no concept c8"),
        ({"concepts": [-1]}, "no concept c-1"),
        ({"layer": "10"}, "not a convolutional feature map"),
        ({"layer": "nowhere"}, "'nowhere'"),
        ({"composite": "deconvnet"}, "--engine zennit-crp"),
        ({"target": 3}, "no class 3"),
        ({"batch": IMAGE[0]}, "float tensor"),
        ({"device": "tpu"}, "'tpu' is unknown"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(corex.InputError, match=message):
        corex.heatmaps(small_cnn(), **{"batch": IMAGE, "target": 1, "concepts": [0]} | options)
