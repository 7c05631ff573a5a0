"""Models as people write them."""

import collections
import copy
import threading

import pytest
import torch
from torch import nn
from torch.nn import functional as F

import corex
from corex.models.graph import Network
from corex.models.layers import default_layer
from corex.models.tracing import trace
from tests.oracle import worst_error
from tests.toys import Custom, noise, randomised, small_cnn

IMAGE = noise(1, 3, 16, 16)
Outputs = collections.namedtuple("Outputs", "aux logits")


def written_as(forward):
    """Declared in another order than any forward function runs them."""
    parts = {"bn2": nn.BatchNorm2d(6), "conv1": nn.Conv2d(3, 6, 3, padding=1)}
    parts |= {"fc": nn.Linear(6, 3), "conv2": nn.Conv2d(6, 6, 3, padding=1)}
    parts |= {"bn1": nn.BatchNorm2d(6), "relu": nn.ReLU(inplace=True), "pool": nn.MaxPool2d(2)}
    return randomised(Custom(forward, **parts, drop=nn.Dropout()))


def features(m, x):
    x = F.max_pool2d(F.relu(m.bn1(m.conv1(x))), 2)
    return F.max_pool2d(F.relu(m.bn2(m.conv2(x)) + x), 2).mean((2, 3))


def plain(m, x):
    return m.fc(features(m, x))


def in_place_and_reused(m, x):
    x = m.pool(m.relu(m.bn1(m.conv1(x))))
    y = m.bn2(m.conv2(x))
    y += x
    m.relu(y)
    y = F.adaptive_avg_pool2d(m.pool(y), 1)
    return m.fc(m.drop(y.view(y.size(0), -1)))


def normalising(m, x):
    mean = torch.tensor([1.0, 2.0, 3.0]).view(1, 3, 1, 1).type_as(x)
    return plain(m, (x.float() * 4 + mean - mean) / 4)


SPELLINGS = {
    "in place, with reused modules": in_place_and_reused,
    "softmax": lambda m, x: plain(m, x).softmax(1),
    "log softmax": lambda m, x: F.log_softmax(plain(m, x), 1),
    "log of softmax": lambda m, x: plain(m, x).softmax(1).log(),
    "sigmoid": lambda m, x: plain(m, x).sigmoid_(),
    "squeezed": lambda m, x: plain(m, x).sigmoid().squeeze(),
    "features first": lambda m, x: (f := features(m, x), m.fc(f)),
    "logits and a map": lambda m, x: [plain(m, x), m.conv1(x).erf()],
    "logits and probabilities": lambda m, x: (y := plain(m, x), y.softmax(1), y.argmax(1)),
    "logits and one of them": lambda m, x: (y := plain(m, x), y[:, 1], y.softmax(1).max(1).values),
    "clamped probabilities": lambda m, x: plain(m, x).sigmoid().clamp(1e-6, 1).float().detach(),
    "log of safe probabilities": lambda m, x: (plain(m, x).softmax(1) + 1e-8).log(),
    "reordered colours": lambda m, x: plain(m, torch.concatenate([x[:, [0, 1]], x[:, 2:]], 1)),
    "clipped": lambda m, x: plain(m, torch.concat([x]).clip(-99, 99)),
    "dict": lambda m, x: {"other": features(m, x), "logits": plain(m, x)},
    "named tuple": lambda m, x: Outputs(features(m, x), plain(m, x)),
    "matmul": lambda m, x: features(m, x) @ m.fc.weight.T + m.fc.bias,
    "own normalisation": normalising,
}


def heatmaps_of(model, **options):
    return corex.heatmaps(model, IMAGE, target=1, concepts=range(6), **options)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_logits_and_heatmaps(spelling):
    reference, model = written_as(plain), written_as(SPELLINGS[spelling])
    network = Network.from_bytes(trace(model, IMAGE.shape[1:]).to_bytes())
    assert torch.allclose(network(IMAGE), reference(IMAGE), atol=1e-4)
    assert worst_error(heatmaps_of(model), heatmaps_of(reference)) < 1e-4


def test_batch_norm_is_paired_by_data_flow():
    network = trace(written_as(plain), IMAGE.shape[1:])
    assert network.layers["bn1"] == network.layers["conv1"] != network.layers["bn2"]
    assert not any("addcmul" in node.operation for node in network.nodes.values())


def test_batch_norm_is_not_folded_into_an_output_that_is_read_elsewhere():
    model = written_as(lambda m, x: m.fc(F.relu(m.bn1(y := m.conv1(x)) + y).mean((2, 3))))
    assert torch.allclose(trace(model, IMAGE.shape[1:])(IMAGE), model(IMAGE), atol=1e-4)


def test_shared_weights_can_be_stored():
    model = written_as(lambda m, x: m.fc(m.conv2(m.conv2(m.conv1(x)).relu()).relu().mean((2, 3))))
    network = Network.from_bytes(trace(model, IMAGE.shape[1:]).to_bytes())
    assert torch.allclose(network(IMAGE), model(IMAGE), atol=1e-4)


def test_each_call_of_a_reused_module_is_a_layer():
    model = written_as(in_place_and_reused)
    assert default_layer(trace(model, IMAGE.shape[1:])) == "relu"
    assert torch.equal(heatmaps_of(model, layer="relu@1"), heatmaps_of(model, layer="conv1"))
    assert torch.equal(heatmaps_of(model, layer="relu@2"), heatmaps_of(model))


def test_the_default_layer_is_not_a_map_of_the_logits():
    model = nn.Sequential(*small_cnn()[:8], nn.Conv2d(8, 3, 1), nn.AdaptiveAvgPool2d(1))
    assert default_layer(trace(model, IMAGE.shape[1:])) == "6"


def test_the_default_layer_is_after_an_activation_that_follows_pooling():
    parts = small_cnn()
    model = nn.Sequential(*parts[:6], parts[7], parts[6], *parts[8:])
    assert default_layer(trace(model, IMAGE.shape[1:])) == "7"


@pytest.mark.parametrize("ambient", [torch.inference_mode, lambda: torch.autocast("cpu")])
@pytest.mark.parametrize("engine", ["native", "zennit-crp"])
def test_the_callers_torch_modes_change_nothing(ambient, engine):
    model = small_cnn()
    with ambient():
        maps = heatmaps_of(model, engine=engine)
    assert torch.equal(maps, heatmaps_of(model, engine=engine))


def test_a_model_without_weights_is_refused():
    with pytest.raises(corex.InputError, match="'1' has no weights yet"):
        heatmaps_of(nn.Sequential(small_cnn(), nn.LazyLinear(2)))


def writes_into_a_slice(m, x):
    y = m.conv1(x)
    y[:, :3].relu_()
    return m.fc(y.mean((2, 3)))


@pytest.mark.parametrize(
    ("forward", "message"),
    [
        (lambda m, x: plain(m, x * x.tanh()), "'mul' in the model's own forward.*no relevance"),
        (lambda m, x: plain(m, F.group_norm(x, 1)), "'group_norm'.*Replace it"),
        (lambda m, x: plain(m, x if x.mean() > 0 else -x), "depends on the image"),
        (lambda m, x: plain(m, F.dropout(x)), "random even in eval mode"),
        (lambda m, x: plain(m, x - x.numpy().max()), "other logits than the model"),
        (writes_into_a_slice, "other logits than the model"),
        (lambda m, x: m.conv1(x), r"returns a tensor \[1, 6, 16, 16\]"),
        (lambda m, x: {"a": plain(m, x), "b": plain(m, -x)}, r"a dict \('a': a tensor \[1, 3\]"),
        (lambda m, x: 1 - plain(m, x).sigmoid(), "probabilities that the model then changes"),
        (lambda m, x: plain(m, x).softmax(1)[:, 1:], "probabilities that the model then changes"),
        (lambda m, x: m.fc(m.conv1(x).view(-1, 6)), "256 rows of logits.*--size"),
        (lambda m, x: None, "returns a NoneType"),
        (lambda m, x: m.fc(x.flatten(1)), "fails on an image with 3 channel.*--size"),
        (lambda m, x: m.fc(x.flatten(1)[:, :6]), "no convolutional feature map"),
        (lambda m, x: plain(m, x) * torch.nan, "not finite"),
    ],
)
def test_what_cannot_be_explained_is_refused_by_name(forward, message):
    with pytest.raises(corex.InputError, match=message):
        heatmaps_of(written_as(forward))


def test_a_refusal_names_the_module():
    model = small_cnn()
    model[5] = nn.InstanceNorm2d(8)
    with pytest.raises(corex.InputError, match="'instance_norm' in module '5'"):
        heatmaps_of(model)


@pytest.mark.parametrize("fails", [False, True])
def test_the_callers_model_is_untouched(fails):
    model = written_as(lambda m, x: plain(m, x.erf() if fails else x)).double().train()
    model.kept = model(IMAGE.double())
    model.kept.sum().backward()
    state, random = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    if fails:
        with pytest.raises(corex.InputError):
            heatmaps_of(model)
    else:
        heatmaps_of(model)
    assert torch.equal(random, torch.get_rng_state())
    assert all(module.training for module in model.modules())
    assert not any(m._forward_hooks or m._forward_pre_hooks for m in model.modules())
    assert all(p.requires_grad and p.grad is not None for p in model.parameters())
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)


@pytest.mark.parametrize("wrap", [lambda m: m.train(), nn.DataParallel, lambda m: m.double()])
def test_the_state_and_wrapping_of_a_model_change_nothing(wrap):
    assert torch.equal(heatmaps_of(wrap(small_cnn()), layer="6"), heatmaps_of(small_cnn()))


def test_a_model_can_be_explained_from_two_threads_while_it_is_in_use():
    model, results = small_cnn(), []
    expected, logits = heatmaps_of(model), model(IMAGE)
    threads = [
        threading.Thread(target=lambda: results.extend(heatmaps_of(model) for _ in range(4)))
        for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        assert torch.allclose(model(IMAGE), logits)
    assert len(results) == 8
    assert all(worst_error(result, expected) < 1e-5 for result in results)
