"""A concept's reference crops, as the image-text model sees them."""

import numpy as np
import shapely
from PIL import Image

from corex.images.frames import as_image
from corex.induction.dossier import Dossier

REFERENCES = 6
MARGIN = 1.3  # times the regions' longer side


def reference_crops(dossier: Dossier, concept: str) -> list[Image.Image]:
    """Those of the report, except where the concept has no region to point at."""
    return [
        _square(dossier.frame(example), regions)
        for example in dossier.references(concept, REFERENCES)
        if not (regions := dossier.regions(example, concept)).is_empty
    ]


def _square(frame: np.ndarray, regions: shapely.MultiPolygon) -> Image.Image:
    """Not dimmed around the regions, since the model would name their outline: "circle"."""
    size = np.array(frame.shape[1::-1])
    low, high = np.reshape(regions.bounds, (2, 2))
    sides = np.minimum(np.ceil(max(MARGIN * (high - low).max(), size.max() / 6)), size)
    corner = np.clip((low + high - sides) // 2, 0, size - sides)
    return as_image(frame).crop((*corner, *(corner + sides))).convert("RGB")
