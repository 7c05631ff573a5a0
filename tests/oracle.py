"""zennit-crp on the user's own module, with no code of ours in between."""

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


def worst_error(maps, reference):
    """The largest relative L1 distance of any concept."""
    mass = reference.abs().sum((-1, -2))
    assert mass.max() > 0, "the reference is blank"
    return float(((maps - reference).abs().sum((-1, -2)) / mass.clamp(min=1e-30)).max())
