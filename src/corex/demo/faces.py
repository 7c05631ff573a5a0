"""Picasso-style faces: two eyes, a nose and a mouth, in their places or swapped."""

import itertools
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

SIDE = 64
PARTS = ("eyes", "nose", "mouth", "ears", "hair", "ball")
_ZOOM = 3  # drawn this much larger, for smooth edges
_PLACES = np.array([(-9, -9), (9, -9), (0, 1), (0, 12)])
_IN_PLACE = ("eyes", "eyes", "nose", "mouth")
_SWAPPED = sorted(set(itertools.permutations(_IN_PLACE)) - {_IN_PLACE})


@dataclass(frozen=True)
class Face:
    pixels: np.ndarray  # uint8 [SIDE, SIDE, 3]
    parts: list[tuple[str, float, float]]  # each with its x and y
    in_place: bool


def draw_faces(count: int, random: np.random.Generator) -> list[Face]:
    """Every other one has its parts in place."""
    return [_face(index % 2 == 0, random) for index in range(count)]


def _face(in_place: bool, random: np.random.Generator) -> Face:
    image = Image.new("RGB", (SIDE * _ZOOM,) * 2, _colour(random, (150, 185, 200), 40))
    pen = ImageDraw.Draw(image)

    def box(centre: np.ndarray, half_width: float, half_height: float) -> list[float]:
        corners = centre + np.array([[-half_width, -half_height], [half_width, half_height]])
        return (corners * _ZOOM).flatten().tolist()

    middle = SIDE / 2 + random.uniform(-7, 7, 2)
    skin = np.array([235, 195, 160]) * random.uniform(0.7, 1.05)
    parts = [("ears", middle + np.array([side * 19, 0])) for side in (-1, 1)]
    for _, centre in parts:
        pen.ellipse(box(centre, 3.5, 5), _colour(random, skin * 0.88, 5))
    pen.ellipse(box(middle, 19, 22), _colour(random, skin, 5))
    if random.random() < 0.6:
        parts.append(("hair", middle + np.array([random.uniform(-4, 4), -20])))
        pen.ellipse(box(parts[-1][1], 9, 3.5), _colour(random, (70, 50, 35), 25))
    if random.random() < 0.5:
        parts.append(("ball", random.choice([5.0, SIDE - 5.0], 2) + random.uniform(-1, 1, 2)))
        pen.ellipse(box(parts[-1][1], 3, 3), _colour(random, (50, 150, 70), 30))

    order = _IN_PLACE if in_place else _SWAPPED[random.integers(len(_SWAPPED))]
    for part, place in zip(order, _PLACES, strict=True):
        centre, size = middle + place + random.uniform(-1, 1, 2), random.uniform(0.9, 1.1)
        parts.append((part, centre))
        if part == "eyes":
            pen.ellipse(box(centre, 5 * size, 3 * size), "white")
            pen.ellipse(box(centre, 2.3 * size, 2.3 * size), _colour(random, (40, 60, 90), 35))
        elif part == "nose":
            corners = (centre + np.array([(0, -4.5), (3.5, 3), (-3.5, 3)]) * size) * _ZOOM
            pen.polygon(corners.flatten().tolist(), _colour(random, skin * 0.6, 8))
        else:
            lips = box(centre - np.array([0, 2]), 6 * size, 4.5 * size)
            pen.chord(lips, 0, 180, _colour(random, (190, 35, 55), 25))
    pixels = np.asarray(image.reduce(_ZOOM))
    return Face(pixels, [(part, x, y) for part, (x, y) in parts], in_place)


def _colour(random: np.random.Generator, around: np.ndarray | tuple, spread: float) -> tuple:
    return tuple(np.clip(around + random.uniform(-spread, spread, 3), 0, 255).astype(int).tolist())
