"""One image file to one frame: upright, eight bits a channel, resized and cropped."""

import math
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from corex.errors import InputError, summary
from corex.v1.common_pb2 import Preprocessing

MAX_PIXELS = 80_000_000
MIN_SIDE, MAX_SIDE = 4, 1024  # of a frame
# Raster formats only: Pillow hands some others to outside programs.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "JPEG2000", "AVIF")


class UnreadableImageError(Exception):
    """The message is the reason that the user is given."""


class OversizedImageError(UnreadableImageError):
    def __init__(self) -> None:
        super().__init__(f"larger than the limit of {MAX_PIXELS // 10**6} megapixels")


def check_preprocessing(frame: Preprocessing) -> None:
    """For one that came as a message."""
    if not (
        MIN_SIDE <= min(frame.height, frame.width) <= max(frame.height, frame.width) <= MAX_SIDE
        and 0.01 <= frame.crop_fraction <= 1
        and frame.interpolation.upper() in Image.Resampling.__members__
        and len(frame.mean) == len(frame.std) in (1, 3)
    ):
        raise InputError(
            f"The preprocessing cannot be used. Give sides of {MIN_SIDE} to {MAX_SIDE} pixels, a "
            "crop_fraction up to 1, a Pillow filter, and a mean and a std for 1 or 3 channels."
        )


def upright_size(file: Path) -> tuple[int, int]:
    """Height and width, from the header alone."""
    with _opened(file) as image:
        # The base method spares PNG's search for EXIF data behind the pixels.
        turned = Image.Image.getexif(image).get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        # Pillow turns a TIFF's size itself.
        return image.size if turned and image.format != "TIFF" else image.size[::-1]


def read_frame(file: Path | BinaryIO, preprocessing: Preprocessing) -> np.ndarray:
    """What the model sees of a file, as uint8 [height, width, channels]."""
    with _opened(file) as image:
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        picture = _opaque(_eight_bit(image)).convert("L" if len(preprocessing.mean) == 1 else "RGB")
    return np.atleast_3d(np.asarray(_resized_and_cropped(picture, preprocessing)))


@contextmanager
def _opened(file: Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        if isinstance(file, Path) and not stat.S_ISREG(file.stat().st_mode):
            raise FileNotFoundError
        with Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise OversizedImageError
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise OversizedImageError from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not in an image format that can be read") from error
    except FileNotFoundError as error:
        raise UnreadableImageError("not a regular file, or a link to nothing") from error
    except PermissionError as error:
        raise UnreadableImageError("no permission to read it") from error
    except UnreadableImageError, MemoryError:
        raise
    except Exception as error:  # decoders raise many types on damaged files
        raise UnreadableImageError(f"damaged or cut off ({summary(error)})") from error


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey images, which `convert` would clip to white."""
    if image.mode != "F" and not image.mode.startswith("I"):
        return image
    white = 1 if image.mode == "F" else 65535
    values = np.asarray(image, np.float32)
    if not (values.min() >= 0 and values.max() <= white):
        raise UnreadableImageError(
            f"its values lie outside 0 to {white}, so white is unknown; save it with 8 or 16 bits"
        )
    return Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    """Lay the image on white, since the colours under transparent pixels are arbitrary."""
    if not image.has_transparency_data:
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))


def _resized_and_cropped(picture: Image.Image, preprocessing: Preprocessing) -> Image.Image:
    """Resize and centre crop with torchvision's rounding, computing only the pixels that stay."""
    frame = np.array([preprocessing.width, preprocessing.height])
    size = np.array(picture.size)
    resized = np.array([math.floor(side / preprocessing.crop_fraction) for side in frame])
    if not preprocessing.squash:
        tight = np.argmax(resized / size)
        resized = size * resized[tight] // size[tight]
    corner = np.round((resized - frame) / 2)
    left, top = corner * size / resized
    right, bottom = (corner + frame) * size / resized
    return picture.resize(
        (preprocessing.width, preprocessing.height),
        Image.Resampling[preprocessing.interpolation.upper()],
        box=(left, top, right, bottom),
    )
