"""A new head on a frozen trunk."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from corex.models.graph import INPUT, Network
from corex.models.tracing import trace

HEADS = ("pooled", "position")
MAX_GRID = 7  # the cells a side that a position-aware head tells apart
HIDDEN = 128
BATCH = 32
EPOCHS, MIN_STEPS = 20, 600


def pooling(kind: str, feature_shape: list[int]) -> nn.Module:
    grid = [1 if kind == "pooled" else min(side, MAX_GRID) for side in feature_shape[2:]]
    return nn.Sequential(nn.AdaptiveAvgPool2d((grid[0], grid[1])), nn.Flatten())


def train_classifier(
    kind: str, features: np.ndarray, classes: np.ndarray, rows: np.ndarray, seed: int
) -> nn.Sequential:
    """Learn from these `rows` alone. `features` may be on disk, and is read a batch at a time."""
    centre = reduce(torch.add, (batch.sum(0) for batch in batches(features, rows))) / len(rows)
    energy = sum(float((batch - centre).square().sum()) for batch in batches(features, rows))
    # One scale for all features, so that a rare one is not blown up.
    spread = math.sqrt(energy / len(rows) / features.shape[1]) or 1.0
    width, count = features.shape[1], int(classes.max()) + 1

    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        first = nn.Linear(width, count if kind == "pooled" else HIDDEN)
        model = nn.Sequential(first)
        if kind == "pooled":
            nn.init.zeros_(first.weight)  # or chance would be among the model's reasons
        else:
            model.extend([nn.ReLU(), nn.Linear(HIDDEN, count)])
        steps = max(MIN_STEPS, EPOCHS * len(rows) // BATCH)
        rate = 0.05 / math.sqrt(width)
        groups: list[dict] = [
            {"params": first.parameters(), "lr": rate},
            {"params": model[1:].parameters()},
        ]
        optimiser = torch.optim.AdamW(groups, lr=3e-3, weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for _ in range(steps):
            batch = rows[torch.randint(len(rows), [BATCH]).numpy()]
            logits = model((torch.from_numpy(features[batch]) - centre) / spread)
            optimiser.zero_grad()
            functional.cross_entropy(logits, torch.from_numpy(classes[batch])).backward()
            optimiser.step()
            schedule.step()

    model.requires_grad_(False)
    first.weight.div_(spread)
    first.bias.sub_(first.weight @ centre)
    return model.eval()


def batches(features: np.ndarray, rows: np.ndarray) -> Iterator[torch.Tensor]:
    for start in range(0, len(rows), BATCH):
        yield torch.from_numpy(features[rows[start : start + BATCH]])


def with_head(trunk: Network, head: nn.Module, labels: list[str]) -> Network:
    top = trace(head, trunk.output.shape[1:])
    names = {name: f"head_{name}" for name in (*top.nodes, *top.weights)}
    names[INPUT] = trunk.output.name
    nodes = [node.renamed(names) for node in top.nodes.values() if node.name != INPUT]
    return replace(
        trunk,
        nodes=trunk.nodes | {node.name: node for node in nodes},
        weights=trunk.weights | {names[name]: value for name, value in top.weights.items()},
        labels=[[label] for label in labels],
    )
