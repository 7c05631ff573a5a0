"""A figure that is filled from the top down. Lengths are in inches."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

from corex.verbalization.views.palette import Colour
from corex.verbalization.views.pictures import Picture

WIDTH, GAP = 8.0, 0.08
POINTS = 72  # in an inch
QUIET = "#505963"
# Users' text stays text: it is never mathematics, nor turned into curves.
STYLE: dict = {
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "none",  # so that words are as wide as they were measured
    "savefig.facecolor": "white",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_CHIP = re.compile("\0([^\0]*)\0([^\0]*)\0")  # no name or path can hold this character


def chip(concept: str, label: str) -> str:
    """For `Canvas.write`."""
    return f"\0{concept}\0{label}\0"


class Canvas:
    def __init__(self, colour: Callable[[str], Colour]) -> None:
        # The figure is one inch high, and is saved with all that hangs below it.
        self.figure, self.colour, self.top = Figure((WIDTH, 1)), colour, 1.0

    def write(
        self, text: str, size: float = 10, left: float = 0, width: float = WIDTH, **style: str
    ) -> None:
        """A paragraph, with its concepts in their colours."""
        font = FontProperties(size=size, weight=style.get("weight", "normal"))

        def measure(word: str) -> float:
            return text_to_path.get_text_width_height_descent(word, font, False)[0] / POINTS

        pad, placed, x, line = 0.3 * size / POINTS, [], 0.0, 0
        for concept, word in _words(text):
            length = measure(f"|{word}|") - measure("||") + 2 * pad * bool(concept)
            if x + length > width and x and word.strip(" ,.)"):
                x, line = 0, line + 1
            placed.append((line, concept, x, word))
            x += length
        for (line, concept), group in groupby(placed, key=lambda own: own[:2]):
            run = list(group)
            x, y = (
                (left + run[0][2] + pad * bool(concept)),
                self.top - (line * 1.7 + 1.2) * size / POINTS,
            )
            words = "".join(own[3] for own in run)
            x += measure(f"|{words}") - measure(f"|{words.lstrip()}")  # SVG drops leading spaces
            look = _chip_look(self.colour(concept)) if concept else style
            self.figure.text(x / WIDTH, y, words.strip(), size=size, **look)
        self.top -= (line + 1) * 1.7 * size / POINTS + GAP / 2

    def axes(self, left: float, width: float, height: float) -> Axes:
        return self.figure.add_axes((left / WIDTH, self.top - height, width / WIDTH, height))

    def row(self, items: Sequence[tuple[Picture | Image.Image, str]], columns: int) -> None:
        """Pictures with their captions, in as many lines as they need."""
        side = (WIDTH - GAP * (columns - 1)) / columns
        for start in range(0, len(items), columns):
            for column, (item, caption) in enumerate(items[start : start + columns]):
                axes = self.axes(column * (side + GAP), side, side)
                draw(axes, item)
                room = int(side * 17)
                short = caption if len(caption) <= room else f"…{caption[1 - room :]}"
                axes.annotate(
                    short,
                    (0, 0),
                    (0, -3),
                    "axes fraction",
                    "offset points",
                    va="top",
                    size=7,
                    color=QUIET,
                )
            self.top -= side + 0.25

    def saved(self, format: str) -> bytes:
        stream = io.BytesIO()
        options: dict = {"pil_kwargs": {"compress_level": 2}} if format == "png" else {}
        self.figure.savefig(stream, format=format, dpi=200, bbox_inches="tight", **options)
        return stream.getvalue()


def draw(axes: Axes, item: Picture | Image.Image) -> None:
    axes.set_axis_off()
    axes.set_anchor("NW")
    if isinstance(item, Image.Image):
        axes.imshow(item, interpolation="bilinear")
        return
    axes.imshow(item.image, extent=(0, item.width, item.height, 0), interpolation="bilinear")
    axes.autoscale(False)
    for outline in item.outlines:
        for ring in outline.rings:
            axes.plot(*ring.T, color="#000b", linewidth=2.4)
            dashes = (0, (2, 2)) if outline.dashed else "solid"
            axes.plot(*ring.T, color=outline.colour.fill, linewidth=1.3, linestyle=dashes)
        share, look = outline.x / item.width, _chip_look(outline.colour)
        ha = "left" if share < 0.25 else "right" if share > 0.75 else "center"
        x = min(max(outline.x, 3), item.width - 3)
        axes.text(x, outline.y, outline.label, size=7, ha=ha, va="center", zorder=5, **look)
    for wedge in item.wedges:
        axes.fill(*wedge.T, facecolor="#fff3", edgecolor="#fff9", linewidth=0.5)
    for arrow in item.arrows:
        axes.plot(*arrow.shaft.T, color="#000b", linewidth=2.6)
        axes.fill(*arrow.head.T, facecolor="white", edgecolor="#000b", linewidth=0.6, zorder=3)
        axes.plot(*arrow.shaft.T, color="white", linewidth=1.5, zorder=4)


def _chip_look(colour: Colour) -> dict:
    box = {"boxstyle": "round,pad=0.2", "facecolor": colour.fill, "edgecolor": "#0005", "lw": 0.5}
    return {"color": colour.ink, "bbox": box}


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Each with its concept, if it is one."""
    pieces = [*_CHIP.split(text), "", ""]
    for plain, concept, label in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        yield from (("", word) for word in re.findall(r"\S+ ?| ", re.sub(r"\s", " ", plain)))
        if concept:
            yield concept, label
