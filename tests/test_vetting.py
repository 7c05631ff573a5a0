"""Networks from files that someone has changed."""

import copy

import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from corex.errors import InputError, LimitError, UnsupportedModelError
from corex.models.graph import Node, reference
from corex.models.loading import ModelOptions, load_network
from corex.models.vetting import read_network
from tests import toys

NETWORK = load_network(toys.small_cnn(), ModelOptions(size=16))
NAMES = list(NETWORK.nodes)


def inserted(network, operation, shape, **arguments):
    node = Node("extra", operation, {"self": reference(NAMES[1]), **arguments}, [NAMES[1]], shape)
    items = list(network.nodes.items())
    network.nodes = dict([*items[:2], ("extra", node), *items[2:]])


@pytest.mark.parametrize("name", ["resnet10t", "densenet121", "mobilenetv2_050", "xception41"])
def test_what_was_traced_passes(name):
    network = load_network(timm.create_model(name), ModelOptions(size=64))
    assert read_network(network.to_bytes(), cautious=True).nodes == network.nodes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda n: setattr(n.nodes[NAMES[1]], "operation", "from_file.default"), "no relevance"),
        (lambda n: setattr(n.nodes[NAMES[2]], "inputs", [NAMES[0]]), "malformed"),
        (lambda n: setattr(n.preprocessing, "width", 17), "does not fit"),
        (lambda n: setattr(n.preprocessing, "crop_fraction", 1e-9), "crop_fraction"),
        (lambda n: setattr(n, "labels", [["a"], [], ["c"]]), "labels"),
        (lambda n: n.layers.update(x="nothing"), "layer"),
        (lambda n: n.weights.update({NAMES[1]: torch.ones(1)}), "names of their own"),
        (lambda n: inserted(n, "pad.default", [1, 6, 16, 16], pad=[10**5] * 4), "what it states"),
        (lambda n: inserted(n, "max.dim", [1, 16, 16], dim=1), "no network"),
    ],
)
def test_a_false_network_is_refused(change, message):
    network = copy.deepcopy(NETWORK)
    change(network)
    with pytest.raises(InputError, match=message):
        read_network(network.to_bytes(), cautious=True)


def gated_and_normalised(m, x):
    x = m.norm(m.stem(x).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
    return m.fc((x * x.mean((2, 3), keepdim=True).sigmoid()).mean((2, 3)))


def swap_factors(nodes):
    nodes["mul"].inputs.reverse()


def make_the_gate_a_loop(nodes):
    gate = nodes["sigmoid"]
    gate.operation, gate.inputs = "flip.default", [gate.name]
    gate.arguments = {"self": reference(gate.name), "dims": [1]}


@pytest.mark.parametrize(
    "change",
    [
        swap_factors,
        make_the_gate_a_loop,
        lambda n: setattr(n["sigmoid"], "operation", "relu.default"),
        lambda n: n["mul"].arguments.update(other=2.0) or n["mul"].inputs.pop(),
        lambda n: n["layer_norm"].arguments.update(eps=None),
        lambda n: n["layer_norm"].arguments.update(weight=n["linear"].arguments["bias"]),
        lambda n: n["layer_norm"].shape.reverse(),
    ],
)
def test_a_false_gate_or_layer_norm_is_refused(change):
    parts = {"stem": nn.Conv2d(3, 4, 3), "norm": nn.LayerNorm(4), "fc": nn.Linear(4, 2)}
    network = load_network(toys.Custom(gated_and_normalised, **parts), ModelOptions(size=8))
    read_network(network.to_bytes(), cautious=True)
    change({node.function: node for node in network.nodes.values()})
    with pytest.raises(InputError, match="no network"):
        read_network(network.to_bytes(), cautious=True)


def test_a_boolean_index_passes():
    mask = torch.tensor([True, False, True])
    model = toys.Custom(lambda m, x: m.cnn(x[:, mask]), cnn=toys.small_cnn(2))
    data = load_network(model, ModelOptions(size=16)).to_bytes()
    assert read_network(data, cautious=True).logit_count == 3


def test_a_model_that_makes_a_batch_of_one_image_is_refused_by_name():
    model = toys.Custom(
        lambda m, x: m.cnn(x.reshape(3, 1, 16, 16)).sum(0, True), cnn=toys.small_cnn(1)[:-1]
    )
    with pytest.raises(UnsupportedModelError, match=r"'conv2d' in module 'cnn\.0'"):
        read_network(load_network(model, ModelOptions(size=16)).to_bytes())


def test_a_network_that_needs_too_much_memory_is_refused():
    network = copy.deepcopy(NETWORK)
    inserted(network, "pad.default", [1, 6, 200_016, 200_016], pad=[10**5] * 4)
    with pytest.raises(LimitError, match=r"outputs an image.*smaller --size"):
        read_network(network.to_bytes(), cautious=True)


def test_a_network_with_too_many_operations_is_told_to_have_fewer(monkeypatch):
    monkeypatch.setattr("corex.models.vetting.MAX_NODES", len(NAMES) - 1)
    with pytest.raises(LimitError, match=f"has {len(NAMES)} operations.*fewer layers"):
        read_network(NETWORK.to_bytes())


@given(st.sampled_from(NAMES), st.integers(0, 3), st.sampled_from([-9, -1, 1, 64]))
def test_no_false_shape_gets_through(name, dimension, error):
    network = copy.deepcopy(NETWORK)
    shape = network.nodes[name].shape
    shape[dimension % len(shape)] += error
    with pytest.raises(InputError):
        read_network(network.to_bytes())
