"""The demo's CNN.

As in the paper, a trunk that already knows its features is frozen under a position-aware head. Here
the trunk learns one drawn part per channel, so that anyone can check what the rules say.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from corex.demo.faces import PARTS, SIDE, Face
from corex.models.head import train_classifier

CLASSES = ("picasso", "face")
MEAN, STD = 0.5, 0.25
STRIDE = 4
TRUNK_STEPS = 500


class FaceClassifier(nn.Sequential):
    pretrained_cfg: ClassVar = {"mean": MEAN, "std": STD, "label_names": CLASSES}


def train_model(faces: Sequence[Face], seed: int) -> nn.Module:
    images = torch.from_numpy(np.stack([face.pixels for face in faces])).permute(0, 3, 1, 2)
    trunk = _train_trunk(images, faces, seed)
    features = torch.cat([trunk(_normalised(batch)).flatten(1) for batch in images.split(64)])
    classes = np.array([int(face.in_place) for face in faces])
    head = train_classifier("position", features.numpy(), classes, np.arange(len(faces)), seed)
    model = FaceClassifier(OrderedDict(parts=trunk, flatten=nn.Flatten(), head=head))
    return model.eval()


def _train_trunk(images: torch.Tensor, faces: Sequence[Face], seed: int) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        trunk = nn.Sequential(
            *(nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(16, 24, 3, padding=1), nn.BatchNorm2d(24), nn.ReLU(), nn.MaxPool2d(2)),
            nn.Conv2d(24, len(PARTS), 3, padding=1),
        )
        optimiser = torch.optim.Adam(trunk.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, TRUNK_STEPS)
        for batch in torch.randint(len(faces), (TRUNK_STEPS, 16)):
            wanted = torch.stack([_part_map(faces[index]) for index in batch.tolist()])
            found = trunk(_normalised(images[batch]))
            optimiser.zero_grad()
            # The shift puts the later ReLU's threshold at a low probability, not at one half.
            functional.binary_cross_entropy_with_logits(found - 2.5, wanted).backward()
            optimiser.step()
            schedule.step()
    return trunk.append(nn.ReLU()).eval().requires_grad_(False)


def _normalised(images: torch.Tensor) -> torch.Tensor:
    return (images / 255 - MEAN) / STD


def _part_map(face: Face) -> torch.Tensor:
    """A small bump at each part, in that part's channel."""
    centres = (np.arange(SIDE // STRIDE) + 0.5) * STRIDE
    bumps = np.zeros((len(PARTS), len(centres), len(centres)), np.float32)
    for part, x, y in face.parts:
        bumps[PARTS.index(part)] += np.exp(-((centres - x) ** 2 + (centres[:, None] - y) ** 2) / 14)
    return torch.from_numpy(bumps.clip(max=1))
