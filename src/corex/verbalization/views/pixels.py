"""The bitmaps of the views: frames, crops and heatmaps."""

import io

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from corex.images.frames import as_image

PICTURE_SIDE, THUMBNAIL_SIDE = 320, 128
CROP_MARGIN = 1.3  # times the regions' longer side
DIMMED = 0.45  # the brightness that is left outside the regions, and under a heatmap
# From no relevance to the peak, as RGBA. The lightness only rises, so no hue needs telling apart.
_HEAT = np.array([[60, 10, 100, 0], [150, 40, 100, 170], [240, 120, 20, 225], [252, 250, 160, 245]])
_SHADES = np.stack(
    [np.interp(range(256), np.linspace(0, 255, len(_HEAT)), own) for own in _HEAT.T], 1
).astype(np.uint8)


def shrunk(frame: np.ndarray, side: int) -> Image.Image:
    image = as_image(frame).convert("RGB")
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return image


def crop(frame: np.ndarray, regions: shapely.MultiPolygon) -> Image.Image:
    """The square around the regions, with the rest dimmed. Without any, the frame."""
    size = np.array(frame.shape[1::-1])
    low, high = (0 * size, size) if regions.is_empty else np.reshape(regions.bounds, (2, 2))
    sides = np.minimum(max(CROP_MARGIN * (high - low).max(), size.max() / 6), size)
    corner = np.clip((low + high - sides) / 2, 0, size - sides)
    scale = THUMBNAIL_SIDE / sides.max()
    width, height = np.maximum((sides * scale).round(), 1).astype(int).tolist()
    box = (*corner, *np.minimum(corner + sides, size))
    image = as_image(frame).convert("RGB").resize((width, height), Image.Resampling.BICUBIC, box)
    if regions.is_empty:
        return image
    inside = Image.new("1", image.size)
    for polygon in regions.geoms:
        points = (shapely.get_coordinates(polygon.exterior) - corner) * scale
        ImageDraw.Draw(inside).polygon(points.ravel().tolist(), 1)
    return Image.composite(image, ImageEnhance.Brightness(image).enhance(DIMMED), inside)


def heated(image: Image.Image, heat: np.ndarray) -> Image.Image:
    """The heatmap on a grey thumbnail of its image."""
    grey = ImageOps.contain(image.convert("L"), (THUMBNAIL_SIDE,) * 2, Image.Resampling.BILINEAR)
    ground = ImageEnhance.Brightness(grey).enhance(DIMMED).convert("RGB")
    shades = Image.fromarray(heat).resize(grey.size, Image.Resampling.BILINEAR)
    glow = Image.fromarray(_SHADES[np.asarray(shades)])
    ground.paste(glow, mask=glow)
    return ground


def encoded(image: Image.Image, kind: str = "jpeg") -> bytes:
    image.save(stream := io.BytesIO(), kind, quality=82)
    return stream.getvalue()
