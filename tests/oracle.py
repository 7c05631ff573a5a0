"""References with no code of ours in between: zennit-crp, and slow copies of equations."""

import torch
from crp.attribution import CondAttribution
from zennit.composites import EpsilonPlusFlat
from zennit.torchvision import ResNetCanonizer


def zennit_heatmaps(model, image, target, layer, channels, composite=None, batch_size=1):
    conditions = [{layer: [channel], "y": [target]} for channel in channels]
    results = CondAttribution(model).generate(
        image.clone().requires_grad_(),
        conditions,
        composite or EpsilonPlusFlat([ResNetCanonizer()]),
        batch_size=batch_size,
        verbose=False,
    )
    return torch.cat([result.heatmap for result in results])


def by_sign(layer, inputs, counted, relevance):
    """R_i = sum_j R_j (s_j a_i w_ij)+ / (sum_i (s_j a_i w_ij)+ + (s_j b_j)+), s_j = sign(z_j).

    `counted` are the a_i.
    """
    weights = torch.autograd.functional.jacobian(layer, inputs).reshape(relevance.numel(), -1)
    biases, outputs = layer(0 * inputs).flatten(), layer(inputs).flatten()
    result = torch.zeros(inputs.numel())
    for j, sign in enumerate(outputs.sign()):
        agreeing = (sign * counted.flatten() * weights[j]).relu()
        result += (
            relevance.flatten()[j] * agreeing / (agreeing.sum() + (sign * biases[j]).relu() + 1e-6)
        )
    return result.view(inputs.shape)


def with_fixed_variance(norm, inputs, relevance):
    """R_i = sum_j R_j x_i (d_ij - 1 / C) g_j / (sigma y_j), at each position."""
    count, result = inputs.shape[1], torch.zeros_like(inputs)
    outputs = norm(inputs.movedim(1, -1)).movedim(-1, 1)
    sigma = (inputs.var(1, correction=0) + norm.eps).sqrt()
    for i in range(count):
        for j in range(count):
            weight = ((i == j) - 1 / count) * (1 if norm.weight is None else norm.weight[j]) / sigma
            result[:, i] += relevance[:, j] * inputs[:, i] * weight / outputs[:, j]
    return result.detach()


def worst_error(maps, reference):
    """The largest relative L1 distance of any concept."""
    mass = reference.abs().sum((-1, -2))
    assert mass.max() > 0, "the reference is blank"
    return float(((maps - reference).abs().sum((-1, -2)) / mass.clamp(min=1e-30)).max())
