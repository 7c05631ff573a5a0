"""The templates, and what all of them can use."""

import base64
from collections.abc import Iterable
from functools import cache

import jinja2
import numpy as np
from PIL import Image

from corex.verbalization.views.pixels import THUMBNAIL_SIDE, encoded


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


def stylesheet() -> str:
    return render("views.css")


def _source(image: Image.Image) -> str:
    kind = "png" if max(image.size) < THUMBNAIL_SIDE else "jpeg"  # enlarged, blocks would show
    return f"data:image/{kind};base64,{base64.b64encode(encoded(image, kind)).decode()}"


def _path(lines: Iterable[np.ndarray]) -> str:
    return "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in line.tolist()) for line in lines)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": lambda share, digits=1: f"{share:z.{digits}%}",
        "grouped": "{:,}".format,
        "counted": lambda number, noun: f"{number:,} {noun}{'' if number == 1 else 's'}",
        "source": _source,
        "path": _path,
    }
    return environment
