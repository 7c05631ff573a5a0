"""Gates, LayerNorm and signed values: each rule against its equation, and the families whole."""

import pytest
import timm
import torch
import torchvision
from torch import nn
from torch.nn import functional as F
from torchvision.models import convnext, efficientnet, mobilenetv3

import corex
from corex.crp import rules
from corex.crp.flow import DenseFlow
from corex.crp.native import NativeEngine
from corex.crp.operators import flatten, unflatten
from corex.models.layers import default_layer, layer_node
from corex.models.loading import ModelOptions, load_network
from corex.models.masking import Variants, masked
from corex.models.operations import Kind
from corex.models.tracing import trace
from corex.models.vetting import read_network
from corex.v1.common_pb2 import Mask
from tests.oracle import by_sign, with_fixed_variance, worst_error
from tests.toys import Custom, draw_squares, noise, randomised

IMAGE = noise(1, 3, 32, 48)


def uneven(model):
    """Also in what starts as ones, zeros or next to nothing."""
    randomised(model)
    for name, parameter in model.named_parameters():
        if name.endswith(("gamma", "layer_scale")):
            nn.init.normal_(parameter, std=0.5)
    for module in model.modules():
        if isinstance(module, nn.LayerNorm) and module.elementwise_affine:
            nn.init.normal_(module.weight, 0.7, 0.5)
            nn.init.normal_(module.bias, std=0.2)
    return model


def timm_convnext(**options):
    return timm.create_model(
        "convnext_tiny", depths=(1, 1, 1, 1), dims=(8, 8, 12, 16), output_stride=8, **options
    )


def timm_mobile(name):
    blocks = [["ds_r1_k3_s1_e1_c8_se0.25"], ["ir_r2_k5_s2_e3_c16_se0.25"], ["cn_r1_k1_s1_c24"]]
    arguments = {"block_args": timm.models._efficientnet_builder.decode_arch_def(blocks)}
    if name == "mobilenet":
        gate = lambda *a, **k: timm.layers.SEModule(a[0], gate_layer="hard_sigmoid")  # noqa: E731
        return timm.models.MobileNetV3(
            **arguments, num_features=20, act_layer=nn.Hardswish, se_layer=gate
        )
    return timm.models.EfficientNet(**arguments, num_features=20, act_layer=nn.SiLU)


def torchvision_mobilenet():
    block = mobilenetv3.InvertedResidualConfig
    blocks = [block(16, 3, 16, 8, True, "RE", 2, 1, 1), block(8, 5, 24, 8, True, "HS", 1, 1, 1)]
    return mobilenetv3.MobileNetV3(blocks, 20)


DENSE = {"growth_rate": 4, "block_config": (2, 2)}
# A small model of each library's class, and its default layer.
FAMILIES = {
    "timm densenet": (lambda: timm.models.DenseNet(**DENSE), "features"),
    "timm efficientnet": (lambda: timm_mobile("efficientnet"), "bn2"),
    "timm mobilenet": (lambda: timm_mobile("mobilenet"), "blocks"),
    "timm convnext": (timm_convnext, "stages"),
    "timm convnext, convolutions": (lambda: timm_convnext(conv_mlp=True), "stages"),
    "timm convnext, norm first": (lambda: timm_convnext(head_norm_first=True), "stages"),
    "torchvision densenet": (
        lambda: torchvision.models.DenseNet(**DENSE, num_init_features=8),
        "features",
    ),
    "torchvision efficientnet": (
        lambda: efficientnet.EfficientNet([efficientnet.MBConvConfig(3, 3, 2, 8, 8, 2)], 0.2),
        "features",
    ),
    "torchvision mobilenet": (torchvision_mobilenet, "features"),
    "torchvision convnext": (
        lambda: convnext.ConvNeXt(
            [convnext.CNBlockConfig(8, 12, 1), convnext.CNBlockConfig(12, None, 2)], 0.1
        ),
        "features",
    ),
}


def built(family):
    return uneven(FAMILIES[family][0]())


@pytest.fixture(scope="module", params=FAMILIES)
def family(request):
    """The model, its network after storing and vetting, and the expected default layer."""
    model = built(request.param)
    data = load_network(model, ModelOptions(size=IMAGE.shape[2:])).to_bytes()
    return model, read_network(data, cautious=True), FAMILIES[request.param][1]


def attribution_of(network, composite="epsilon_plus_flat"):
    engine = NativeEngine(network, layer_node(network, default_layer(network)), composite)
    return engine.attribute(IMAGE, torch.eye(network.logit_count)[1])


def test_the_default_layer_is_the_map_that_the_head_reads(family):
    model, network, layer = family
    assert torch.allclose(network(IMAGE), model(IMAGE), atol=1e-3)
    assert default_layer(network) == layer
    (reader,) = network.users[layer_node(network, layer).name]
    assert reader.kind in (Kind.AVERAGE_POOL, Kind.NORMALISATION)
    assert not any(node.function == "permute" for node in network.nodes.values())


@pytest.mark.parametrize("composite", ["epsilon_plus_flat", "epsilon_plus", "epsilon"])
def test_the_sparse_flow_equals_the_dense_one(family, composite):
    attribution = attribution_of(family[1], composite)
    channels = attribution.relevance.abs().topk(5).indices
    exact, fast = attribution.heatmaps(channels), attribution.fast_heatmaps(channels, (8, 12))
    attribution.engine.buffers = None
    assert worst_error(exact, attribution.heatmaps(channels)) < 1e-3
    if composite != "epsilon":  # whose cancelling masses make the means unstable
        assert worst_error(fast, attribution.fast_heatmaps(channels, (8, 12))) < 1e-2


@pytest.mark.filterwarnings("error")
def test_masks_agree_one_by_one_and_together(family):
    _, network, _ = family
    first = next(node for node in network.nodes.values() if node.kind is Kind.CONVOLUTION)
    variants = [[Mask(channels=[1, 2])], [Mask(layer=first.name, channels=range(7))], []]
    each = torch.cat([masked(network, masks)(IMAGE) for masks in variants])
    assert torch.allclose(Variants(network, variants)(IMAGE), each, atol=1e-4)
    assert not torch.allclose(each[0], each[2], atol=1e-3)
    assert not torch.allclose(each[1], each[2], atol=2e-4)


@pytest.mark.parametrize("name", [name for name in FAMILIES if "convnext" not in name])
def test_the_engines_agree(name):
    native, zennit = (
        corex.heatmaps(built(name), IMAGE, target=1, concepts=range(4), engine=engine)
        for engine in ("native", "zennit-crp")
    )
    assert worst_error(native, zennit) < 1e-2


def test_zennit_refuses_a_layer_norm():
    with pytest.raises(corex.InputError, match=r"'layer_norm' in module 'stem\.1'.*engine native"):
        corex.heatmaps(timm_convnext(), IMAGE, target=1, concepts=[0], engine="zennit-crp")


@pytest.mark.parametrize("name", ["timm mobilenet", "torchvision convnext"])
def test_a_head_can_be_fitted_and_explained(name, tmp_path):
    images, store = draw_squares(tmp_path / "images", 40), tmp_path / "store"
    summary = corex.fit_head(built(name), images, out=tmp_path / "model", size=32, store=store)
    assert summary["f1"]["train"] > 0.8
    maps = corex.heatmaps(tmp_path / "model", IMAGE[..., :32], target="red", concepts=range(8))
    assert maps.isfinite().all()
    assert maps.any()


def one_step(network, node, rule):
    """What the rule gives each input for some relevance, that relevance, and all values."""
    values, relevance = network.run(IMAGE[..., :5, :6]), noise(*node.shape, seed=2)
    steps, size = rule(network, node)(values), relevance.numel()
    shares = []
    for name in node.inputs:
        own = [step for step in steps if step.lower == name]
        vector = DenseFlow(own, torch.arange(size), size).down(flatten(relevance)[None])
        shares.append(unflatten(vector, values[name].shape))
    return shares, relevance, values


def around(middle, **parts):
    """A network with `middle` between a convolution and a head, and the last node of `middle`."""
    model = Custom(
        lambda m, x: m.fc(middle(m, m.stem(x)).mean((2, 3))),
        stem=nn.Conv2d(3, 4, 1),
        fc=nn.LazyLinear(2),
        **parts,
    )
    model(IMAGE[..., :5, :6])
    network = trace(uneven(model), (3, 5, 6))
    return model, network, list(network.nodes.values())[-3]


@pytest.mark.parametrize("activation", [nn.Identity(), nn.GELU()])
@pytest.mark.parametrize("groups", [1, 4])
def test_a_signed_convolution_follows_its_equation(activation, groups):
    convolution = nn.Conv2d(4, 4, 3, padding=1, groups=groups)
    _, network, node = around(lambda m, x: m.conv(activation(x)), conv=convolution)
    (share,), relevance, values = one_step(network, node, rules.z_signed)
    inputs = values[node.inputs[0]].clone()
    counted = inputs.relu() if isinstance(activation, nn.GELU) else inputs
    expected = by_sign(convolution, inputs, counted, relevance)
    assert torch.allclose(share, expected, atol=1e-4)


def test_a_signed_sum_follows_its_equation():
    _, network, node = around(lambda m, x: x + m.conv(x), conv=nn.Conv2d(4, 4, 1))
    shares, relevance, values = one_step(network, node, rules.signed_residual)
    columns = (*(values[name] for name in node.inputs), relevance, *shares)
    for a, b, whole, *got in zip(*(column.flatten().tolist() for column in columns), strict=True):
        first = a / (a + b) if a * b > 0 else float(abs(a) > abs(b))
        assert got == pytest.approx([whole * first, whole * (1 - first)], abs=1e-3)


@pytest.mark.parametrize("affine", [True, False])
def test_a_layer_norm_with_fixed_variance_follows_its_equation(affine):
    norm = nn.LayerNorm(4, elementwise_affine=affine)
    _, network, node = around(
        lambda m, x: m.norm(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), norm=norm
    )
    (share,), relevance, values = one_step(network, node, rules.fixed_variance)
    expected = with_fixed_variance(norm, values[node.inputs[0]].clone(), relevance)
    assert worst_error(share, expected) < 1e-3


def test_a_concept_under_a_layer_norm_head_has_its_part_of_the_logit():
    model = built("torchvision convnext")
    norm, _, dense = model.classifier
    norm.bias.data.zero_()
    attribution = attribution_of(trace(model, IMAGE.shape[1:]))
    pooled = model.features(IMAGE).mean((0, 2, 3))
    weight = dense.weight[1] * norm.weight / (pooled.var(correction=0) + norm.eps).sqrt()
    assert torch.allclose(attribution.relevance, pooled * (weight - weight.mean()), atol=1e-3)
    assert torch.isclose(attribution.relevance.sum(), model(IMAGE)[0, 1] - dense.bias[1], atol=1e-3)


def test_signed_relevance_neither_grows_nor_changes_sign():
    attribution = attribution_of(trace(built("timm convnext"), IMAGE.shape[1:]))
    flow, _, relevance = attribution._flow(torch.arange(16))
    with torch.inference_mode():
        pixels = flow.down(torch.eye(len(relevance))[:16])
    assert pixels.min() >= 0
    assert 0 < pixels.sum(1).min() <= pixels.sum(1).max() <= 1 + 1e-4


GATES = {
    "squeeze and excitation": lambda m, x: m.gate(x.mean((2, 3), keepdim=True)).sigmoid(),
    "expanded": lambda m, x: F.hardsigmoid(m.gate(F.adaptive_avg_pool2d(x, 1))).expand_as(x),
    "per neuron, scaled": lambda m, x: 2 * m.gate(x).sigmoid(),
}


def gated(gate):
    def forward(m, x):
        x = m.stem(x)
        return m.fc((gate(m, x) * x).mean((2, 3)))

    stem = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU())
    return randomised(Custom(forward, stem=stem, gate=nn.Conv2d(4, 4, 1), fc=nn.Linear(4, 2)))


@pytest.mark.parametrize("name", GATES)
def test_a_gate_counts_as_the_constant_that_it_is_on_this_image(name):
    model = gated(GATES[name])
    constant = GATES[name](model, model.stem(IMAGE)).detach()
    assert default_layer(trace(model, IMAGE.shape[1:])) == "stem"
    ours, expected = (
        corex.heatmaps(own, IMAGE, target=1, concepts=range(4))
        for own in (model, gated(lambda m, x: constant))
    )
    assert worst_error(ours, expected) < 1e-3


def test_a_layer_that_only_feeds_a_gate_holds_no_concepts():
    with pytest.raises(corex.InputError, match="'gate' only feeds a gate"):
        corex.heatmaps(
            gated(GATES["per neuron, scaled"]), IMAGE, target=1, concepts=[0], layer="gate"
        )


def test_a_value_times_its_own_sigmoid_is_an_activation():
    assert around(lambda m, x: x * x.sigmoid())[2].function == "silu"


@pytest.mark.parametrize(
    "stretch",
    [
        lambda m, x: m.norm(x.contiguous()),
        lambda m, x: x + 0.5 * m.dense(F.gelu(m.norm(x))) - m.norm.bias,
        lambda m, x: m.dense(m.norm(x).flip(1).permute(0, 3, 1, 2).permute(0, 2, 3, 1)),
        lambda m, x: m.norm(x) * m.dense(x).sigmoid(),
        lambda m, x: torch.cat([y := m.dense(x), y * m.norm.weight], -1),
    ],
)
def test_a_channels_last_stretch_computes_what_it_did(stretch):
    model, network, _ = around(
        lambda m, x: stretch(m, x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2),
        norm=nn.LayerNorm(4),
        dense=nn.Linear(4, 4),
    )
    image = IMAGE[..., :5, :6]
    assert torch.allclose(network(image), model(image), atol=1e-5)


@pytest.mark.parametrize(
    ("middle", "message"),
    [
        (lambda m, x: x * x.relu(), "'mul'.*unless it is a signal times a gate"),
        (lambda m, x: x.sigmoid() * x.flip(1).sigmoid(), "'mul'.*signal times a gate"),
        (lambda m, x: x.mean((2, 3), keepdim=True) * x.sigmoid(), "'mul'.*product's shape"),
        (lambda m, x: F.layer_norm(x, x.shape[1:]), "'layer_norm'.*no relevance rule"),
        (lambda m, x: F.layer_norm(x, x.shape[3:]), "'layer_norm'.*no relevance rule"),
        (lambda m, x: F.linear(x, torch.ones(6, 6)), "'linear'.*several positions"),
        (lambda m, x: x / x.var(1, keepdim=True).sqrt(), "'var'.*no relevance rule"),
    ],
)
def test_what_only_looks_like_them_is_refused_by_name(middle, message):
    with pytest.raises(corex.InputError, match=message):
        around(middle)
