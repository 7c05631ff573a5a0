"""Networks from files that someone has changed."""

import copy

import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st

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
    with pytest.raises(LimitError, match="outputs an image"):
        read_network(network.to_bytes(), cautious=True)


@given(st.sampled_from(NAMES), st.integers(0, 3), st.sampled_from([-9, -1, 1, 64]))
def test_no_false_shape_gets_through(name, dimension, error):
    network = copy.deepcopy(NETWORK)
    shape = network.nodes[name].shape
    shape[dimension % len(shape)] += error
    with pytest.raises(InputError):
        read_network(network.to_bytes())
