"""A frame with its concepts' outlines, labels and arrows, ready to be drawn."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image

from corex.concepts import Trace
from corex.relations.definitions import RELATIONS
from corex.v1.theory_pb2 import Literal
from corex.verbalization.views.arrows import Arrow, arrows, wedge
from corex.verbalization.views.palette import Colour
from corex.verbalization.views.pixels import PICTURE_SIDE, heated, shrunk

SIDE = 240  # the longer side of a picture, in the units of its drawing
LINE, LETTER = 17, 7  # the height of a label and the width of its letters, at most
MAX_LABEL = 18


@dataclass(frozen=True)
class Mark:
    """A concept to draw."""

    label: str
    colour: Colour
    trace: Trace
    dashed: bool = False  # the rule wants it absent


@dataclass(frozen=True)
class Outline:
    label: str
    colour: Colour
    rings: list[np.ndarray]
    x: float  # a label's point at this share of its width lies here, so it never leaves the frame
    y: float
    heat: np.ndarray
    dashed: bool


@dataclass(frozen=True)
class Picture:
    caption: str
    number: int | None  # of the example
    image: Image.Image
    width: float
    height: float
    outlines: list[Outline]
    arrows: list[Arrow]
    wedges: list[np.ndarray]  # the sectors of compass relations
    relations: list[str]  # what the arrows show, in words

    @property
    def heatmaps(self) -> list[tuple[Outline, Image.Image]]:
        return [(own, heated(self.image, own.heat)) for own in self.outlines if own.heat.size]

    @property
    def description(self) -> str:
        places = (f"{own.label} {self._place(own)}" for own in self.outlines)
        outlined = f"Outlined: {', '.join(places)}" * bool(self.outlines)
        return ". ".join(filter(None, [self.caption, outlined, *self.relations]))

    def _place(self, outline: Outline) -> str:
        shares = np.concatenate(outline.rings).mean(0) / (self.width, self.height)
        column, row = np.clip(3 * shares, 0, 2).astype(int)
        words = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip()
        return f"at the {words or 'centre'}"


def picture(
    caption: str,
    number: int | None,
    frame: np.ndarray,
    marks: Mapping[str, Mark],
    relations: Sequence[tuple[Literal, str]] = (),
) -> Picture:
    """`relations` hold between the `marks`, and come with their words."""
    scale = SIDE / max(frame.shape[:2])
    height, width = frame.shape[0] * scale, frame.shape[1] * scale
    shapes = {
        name: shapely.transform(mark.trace.regions, lambda points: points * scale)
        for name, mark in marks.items()
    }
    outlines: list[Outline] = []
    for name, mark in marks.items():
        parts = shapely.get_parts(shapes[name])
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(parts)]
        label = mark.label if len(mark.label) <= MAX_LABEL else f"{mark.label[: MAX_LABEL - 1]}…"
        x, y = _free_place(label, parts[shapely.area(parts).argmax()], width, height, outlines)
        outlines.append(Outline(label, mark.colour, rings, x, y, mark.trace.heat, mark.dashed))
    pairs = [
        (RELATIONS[x.relation], shapes[x.concepts[0]], shapes[x.concepts[1]]) for x, _ in relations
    ]
    return Picture(
        caption,
        number,
        shrunk(frame, PICTURE_SIDE),
        width,
        height,
        outlines,
        [arrow for own, a, b in pairs for arrow in arrows(own, a, b, 2 * SIDE)],
        [wedge(own.sector, a, 2 * SIDE) for own, a, _ in pairs if own.sector is not None],
        [words for _, words in relations],
    )


def _free_place(
    label: str, region: shapely.Polygon, width: float, height: float, others: Iterable[Outline]
) -> tuple[float, float]:
    """On the region's rim, where it hides no other label. The sides keep clear of most arrows."""

    def box(text: str, x: float, y: float) -> shapely.Polygon:
        size = LETTER * (len(text) + 1)
        left = x - size * x / width
        return shapely.box(left, y - LINE / 2, left + size, y + LINE / 2)

    rim = shapely.get_coordinates(region.exterior.segmentize(LINE / 2))
    rim = rim[np.argsort(rim.sum(1), kind="stable")]  # from the top left
    rim = np.clip(rim - (LETTER, LINE / 4), (0, LINE / 2), (width, height - LINE / 2))
    taken = shapely.union_all([box(own.label, own.x, own.y) for own in others])
    x, y = next((own for own in rim if not taken.intersects(box(label, *own))), rim[-1])
    return float(x), float(y)
