"""What `inspect` says of models with and without gaps."""

import pytest
import timm
from torch import nn
from torch.nn import functional as F

from corex.crp.inspection import NO_RELEVANCE, inspect, inspect_model
from corex.errors import InputError
from corex.models.cache import NetworkCache
from corex.models.layers import layer_node
from corex.models.loading import ModelOptions, load_network
from corex.settings import Settings
from corex.store import open_store
from corex.v1.crp_pb2 import InspectRequest
from tests import toys
from tests.test_cli import corex as command
from tests.test_families import FAMILIES, built
from tests.toys import Custom, small_cnn

OPTIONS = ModelOptions(size=(32, 48))


def inspected(model, composite=Settings.composite):
    return inspect_model(model, OPTIONS, composite)


def rules_of(inspection):
    return [(own.operation, own.rule, own.count) for own in inspection.operations]


def test_a_plain_cnn():
    found = inspected(small_cnn())
    assert not found.gaps
    assert [(x.name, x.channels, x.height, x.width, x.default) for x in found.layers[:3]] == [
        ("2", 6, 32, 48, False),
        ("3", 6, 16, 24, False),
        ("6", 8, 16, 24, True),
    ]
    assert rules_of(found)[:4] == [
        ("conv2d", "flat", 1),
        ("relu", "unchanged", 2),
        ("max_pool2d", "to the winner", 2),
        ("conv2d", "z+", 1),
    ]
    assert ("conv2d", "epsilon", 2) in rules_of(inspected(small_cnn(), "epsilon"))


@pytest.mark.parametrize("name", FAMILIES)
def test_a_stored_network_has_each_layer_once_and_a_rule_for_each_node(name):
    network, store = load_network(built(name), OPTIONS), open_store(None)
    request = InspectRequest(network=store.put(network.to_bytes()))
    found = inspect(request, store, NetworkCache(store, "cpu")).inspection
    assert found == inspected(built(name))
    assert not found.gaps
    nodes = [layer_node(network, layer.name) for layer in found.layers]
    assert len({node.name for node in nodes}) == len(nodes)
    assert [n.shape[1:] for n in nodes] == [[x.channels, x.height, x.width] for x in found.layers]
    assert [layer.name for layer in found.layers if layer.default] == [FAMILIES[name][1]]
    assert sum(operation.count for operation in found.operations) == len(network.nodes) - 1


def test_the_rules_of_gates_and_layer_norms_are_named():
    assert {
        ("gate", "the signal takes all", 2),
        ("sigmoid", NO_RELEVANCE, 2),
    } <= set(rules_of(inspected(built("torchvision efficientnet"))))
    assert {
        ("layer_norm", "unchanged", 5),
        ("layer_norm", "epsilon, with the variance held constant", 1),
        ("add", "to the branches with the sum's sign", 3),
    } <= set(rules_of(inspected(built("torchvision convnext"))))


def test_all_gaps_are_listed_with_the_layers_under_them():
    cnn = small_cnn()
    cnn[3] = nn.Sequential(nn.GroupNorm(2, 6), nn.GroupNorm(3, 6))
    cnn[5] = nn.BatchNorm2d(8, track_running_stats=False)
    found = inspected(Custom(lambda m, x: F.dropout(m.cnn(x)), cnn=cnn))
    assert [(gap.operation, tuple(gap.places), gap.count) for gap in found.gaps] == [
        ("group_norm", ("module 'cnn.3.0'", "module 'cnn.3.1'"), 2),
        ("batch_norm", ("module 'cnn.5'",), 1),
        ("dropout", ("the model's own forward method",), 1),
    ]
    assert "track_running_stats=True" in found.gaps[1].reason
    assert [layer.name for layer in found.layers] == ["cnn.2"]
    assert ("linear", "epsilon", 1) in rules_of(found)


@pytest.mark.parametrize(
    ("name", "options", "operation"),
    [
        (
            "vit_tiny_patch16_224",
            {"img_size": (32, 48), "depth": 2},
            "scaled_dot_product_attention",
        ),
        ("convnextv2_atto", {"depths": (1, 1, 1, 1)}, "linalg_vector_norm"),
    ],
)
def test_other_architectures_have_gaps(name, options, operation):
    gaps = inspected(timm.create_model(name, **options)).gaps
    assert operation in [gap.operation for gap in gaps]


@pytest.mark.parametrize(
    ("forward", "reason"),
    [
        (lambda m, x: m.cnn(x if x.mean() > 0 else -x), "depends on the image"),
        (lambda m, x: m.cnn[0](x), "returns a tensor"),
        (lambda m, x: m.cnn[-1](x.flatten(1)[:, :32]), "no convolutional feature map"),
        (lambda m, x: m.cnn(F.max_pool2d(x[0], 2)[None]), "Pool tensors of"),
        (lambda m, x: m.cnn(x.expand(2, -1, -1, -1))[:1], "one row of the batch"),
    ],
)
def test_every_other_refusal_is_a_gap_too(forward, reason):
    assert any(reason in gap.reason for gap in inspected(Custom(forward, cnn=small_cnn())).gaps)


def test_bad_arguments_are_errors():
    with pytest.raises(InputError, match="no composite 'gamma'"):
        inspected(small_cnn(), "gamma")
    with pytest.raises(InputError, match="--size"):
        inspect_model(small_cnn(), ModelOptions(), "epsilon")


def test_the_command():
    printed = command("inspect", f"{toys.__file__}:vote", "--size", 32).stdout
    assert "later     9         32x32  the default" in printed
    assert printed.endswith("No gaps.\n")
