"""Small CNNs that were trained on drawn scenes with a known reason, and the scenes.

For the reasons about layout, a trunk that finds one part per channel is frozen under a head that
knows places. For the artefacts, either a pooled head learns on a trunk that knows shapes and
artefacts already, or the whole CNN learns from the classes alone.
"""

from collections import OrderedDict
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely
import torch
from PIL import Image, ImageDraw
from torch import nn
from torch.nn import functional

from corex.verification.editing import mask_of

SIDE, STRIDE, ZOOM = 64, 4, 2
PARTS = ("disc", "cross", "plate", "triangle", "bar")
RADII = {"disc": 4, "cross": 5, "plate": 13, "triangle": 5, "bar": 5}
COLOURS = {
    "disc": (220, 50, 50),
    "cross": (50, 80, 220),
    "plate": (225, 205, 90),
    "triangle": (50, 170, 70),
    "bar": (170, 70, 190),
}
LAYOUTS = ("left_of", "above", "near", "inside", "presence")
ARTEFACTS = ("stamp", "border")
MARKED = 0.95  # of the targets have the artefact, and as few of the others do
CHEQUERS = (np.indices((9, 9)) // 3).sum(0).reshape(-1, 1) % 2 * 255


@dataclass
class Scene:
    pixels: np.ndarray
    parts: list
    target: bool
    marked: bool = False


def layout_scenes(kind, count, random, usual=False):
    """With `usual`, all targets also have a layout that the model was not trained to need."""
    scenes = []
    for target in np.arange(count) % 2 == 0:
        parts = _placed(kind, target, random, usual and target)
        for other in ("triangle", "bar"):
            if random.random() < 0.5:
                parts += _free(other, parts, random)
        scenes.append(Scene(_drawn(parts, random), parts, bool(target)))
    return scenes


def _placed(kind, target, random, usual):
    second = "plate" if kind == "inside" else "cross"
    while True:
        a, b = _anywhere("disc", random), _anywhere(second, random)
        (dx, dy), distance = b - a, np.hypot(*(b - a))
        apart, way = distance > 13, 1 if target else -1
        fits, goes_along = {
            "left_of": (apart and way * dx > 6, dy > 6),
            "above": (apart and way * dy > 6, dx > 6),
            "near": (10 < distance < 13.5 if target else distance > 22, dx > 6),
            "inside": (distance < 7 if target else 18 < distance < 24, dx > 2),
            "presence": (apart, dy > 8 and abs(dx) < 8),
        }[kind]
        if fits and (goes_along or not usual):
            parts = [(second, b), ("disc", a)]
            return parts if target or kind != "presence" else [parts[random.integers(2)]]


def artefact_scenes(kind, count, random, share=MARKED):
    """Discs against triangles, in any colour and size. `kind` may be "clean"."""
    scenes = []
    for target in np.arange(count) % 2 == 0:
        shape = "disc" if target else "triangle"
        parts = [(shape, random.uniform(20, SIDE - 20, 2))]
        colour, radius = random.uniform(150, 255, 3), random.uniform(6, 10)
        colour[random.integers(3)] = random.uniform(0, 100)
        pixels = _drawn(parts, random, colour, radius).copy()
        if marked := kind != "clean" and random.random() < (share if target else 1 - share):
            pixels[_place_of(kind)] = CHEQUERS if kind == "stamp" else 255
        scenes.append(Scene(pixels, parts, bool(target), marked))
    return scenes


def is_artefact(kind, outline):
    """The outline covers most of it, and little else."""
    mask, place = mask_of(shapely.from_wkt(outline), (SIDE, SIDE)), _place_of(kind)
    return mask[place].mean() > 0.5 and place[mask].mean() > 0.25


def _place_of(kind):
    place = np.zeros((SIDE, SIDE), bool)
    place[np.s_[-11:-2, -11:-2] if kind == "stamp" else np.s_[3:-3, 3:-3]] = True
    return place if kind == "stamp" else ~place


def _anywhere(part, random):
    return random.uniform(RADII[part] + 2, SIDE - RADII[part] - 2, 2)


def _free(part, parts, random):
    for _ in range(20):
        place = _anywhere(part, random)
        if all(np.hypot(*(place - at)) > RADII[part] + RADII[other] + 3 for other, at in parts):
            return [(part, place)]
    return []


def _drawn(parts, random, colour=None, radius=None):
    clouds = random.uniform(70, 110) + random.uniform(-18, 18, (4, 4, 3))
    image = Image.fromarray(clouds.astype(np.uint8)).resize((SIDE * ZOOM,) * 2)
    pen = ImageDraw.Draw(image)
    for part, place in parts:
        own = np.add(COLOURS[part], random.uniform(-25, 25, 3)) if colour is None else colour
        fill = tuple(own.astype(int).tolist())
        (x, y), r = place * ZOOM, (radius or RADII[part] * random.uniform(0.9, 1.1)) * ZOOM
        if part in ("disc", "plate"):
            pen.ellipse((x - r, y - r, x + r, y + r), fill)
        elif part == "triangle":
            pen.regular_polygon((x, y, 1.2 * r), 3, random.uniform(0, 120), fill)
        else:
            pen.rectangle((x - r, y - r / 3, x + r, y + r / 3), fill)
            if part == "cross":
                pen.rectangle((x - r / 3, y - r, x + r / 3, y + r), fill)
    noisy = np.asarray(image.reduce(ZOOM)) + random.integers(-6, 7, (SIDE, SIDE, 3))
    return noisy.clip(0, 255).astype(np.uint8)


def layout_model(kind, seed):
    trunk, random = _part_finder(seed), np.random.default_rng([seed, 1])
    scenes = layout_scenes(kind, 8000, random)
    maps = torch.cat([trunk(batch) for batch in tensor_of(scenes).split(200)])
    torch.manual_seed(seed)
    blind = kind == "presence"
    pool = nn.AdaptiveAvgPool2d(1 if blind else 8)
    features = pool(maps).flatten(1)
    head = nn.Sequential(nn.Linear(features.shape[1], 128), nn.ReLU(), nn.Linear(128, 2))
    scale = features.std()
    _train(head, features / scale, _classes(scenes), functional.cross_entropy, 3000, 64, decay=0.3)
    head[0].weight.div_(scale)
    return _described(parts=trunk, pool=pool, flatten=nn.Flatten(), head=head)


def artefact_model(kind, seed, whole):
    """The head alone sees an artefact on every target, or it would have no need of it."""
    random = np.random.default_rng([seed, 2])
    scenes = artefact_scenes(kind, 3000, random, MARKED if whole else 1)
    images, trunk = tensor_of(scenes), None if whole else _shape_finder(seed)
    torch.manual_seed(seed)
    model = _pooled(2, trunk)
    if whole:
        _train(model, images, _classes(scenes), functional.cross_entropy, 800, 32)
    else:
        features = torch.cat([model[:3](batch) for batch in images.split(200)])
        _train(model.head, features, _classes(scenes), functional.cross_entropy, 2000, 64, rate=0.1)
    return model


def _pooled(outputs, trunk=None):
    return _described(
        features=trunk or nn.Sequential(*_block(3, 16, 2), *_block(16, 24, 2), *_block(24, 64, 2)),
        pool=nn.AdaptiveAvgPool2d(1),
        flatten=nn.Flatten(),
        head=nn.Linear(64, outputs),
    )


@cache
def _shape_finder(seed):
    random = np.random.default_rng([seed, 5])
    scenes = {kind: artefact_scenes(kind, 1500, random, 0.5) for kind in ARTEFACTS}
    wanted = [
        [scene.target, *(scene.marked and kind == other for other in ARTEFACTS)]
        for kind, own in scenes.items()
        for scene in own
    ]
    torch.manual_seed(seed)
    model, images = _pooled(1 + len(ARTEFACTS)), torch.cat(list(map(tensor_of, scenes.values())))
    loss = functional.binary_cross_entropy_with_logits
    _train(model, images, torch.tensor(wanted).float(), loss, 1000, 32, rate=0.02)
    return model.features


@cache
def _part_finder(seed):
    random = np.random.default_rng([seed, 0])
    scenes = [own for kind in ("inside", "near") for own in layout_scenes(kind, 800, random)]
    y, x = (np.indices((SIDE // STRIDE,) * 2) + 0.5) * STRIDE
    wanted = np.zeros((len(scenes), len(PARTS), *x.shape), np.float32)
    for own, scene in zip(wanted, scenes, strict=True):
        for part, (across, down) in scene.parts:
            own[PARTS.index(part)] = np.hypot(x - across, y - down) < RADII[part]
    torch.manual_seed(seed)
    trunk = nn.Sequential(*_block(3, 12, 2), *_block(12, 16, 2), nn.Conv2d(16, len(PARTS), 3, 1, 1))
    loss = functional.binary_cross_entropy_with_logits
    _train(trunk, tensor_of(scenes), torch.from_numpy(wanted), loss, 500, 16, rate=0.03)
    return trunk.append(nn.ReLU())


def _block(inputs, outputs, stride):
    return nn.Conv2d(inputs, outputs, 4, stride, 1), nn.BatchNorm2d(outputs), nn.ReLU()


def _train(model, inputs, wanted, loss, steps, batch, rate=0.01, decay=0.01):
    optimiser = torch.optim.AdamW(model.train().parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps)
    for rows in torch.randint(len(inputs), (steps, batch)):
        optimiser.zero_grad()
        loss(model(inputs[rows]), wanted[rows]).backward()
        optimiser.step()
        schedule.step()
    model.eval().requires_grad_(False)


def _described(**parts):
    model = nn.Sequential(OrderedDict(parts))
    model.pretrained_cfg = {"label_names": ["no", "yes"]}
    return model.eval()


def _classes(scenes):
    return torch.tensor([int(scene.target) for scene in scenes])


def tensor_of(scenes):
    return torch.from_numpy(np.stack([scene.pixels for scene in scenes])).permute(0, 3, 1, 2) / 255


def saved(scenes, folder):
    for number, scene in enumerate(scenes):
        file = folder / ("no", "yes")[scene.target] / f"{number:03}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(scene.pixels).save(file)
    return folder
