"""A frame with its concepts' traces as a message, for an image that is not stored."""

import io
from collections.abc import Mapping

import numpy as np
import shapely
from PIL import Image

from corex.concepts import Trace
from corex.errors import InputError
from corex.images.frames import as_image
from corex.v1.crp_pb2 import Depiction


def depiction(frame: np.ndarray, traces: Mapping[str, Trace]) -> Depiction:
    return Depiction(
        frame=_png(frame),
        traces=[
            Depiction.Trace(concept=name, regions=own.regions.wkb, heat=_png(own.heat[..., None]))
            for name, own in traces.items()
        ],
    )


def depicted(message: Depiction) -> tuple[np.ndarray, dict[str, Trace]]:
    try:
        return _pixels(message.frame, "RGB"), {
            own.concept: Trace(shapely.from_wkb(own.regions), _pixels(own.heat, "L"))
            for own in message.traces
        }
    except (OSError, shapely.GEOSException) as error:
        raise InputError("The depiction is malformed. Give the one that Examine gave.") from error


def _png(pixels: np.ndarray) -> bytes:
    as_image(pixels).save(stream := io.BytesIO(), "png", compress_level=1)
    return stream.getvalue()


def _pixels(png: bytes, mode: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(png), formats=["png"]).convert(mode))
