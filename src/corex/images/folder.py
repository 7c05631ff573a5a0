"""Finding the pictures in a folder."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from corex.errors import InputError
from corex.images.decoding import UnreadableImageError, upright_size
from corex.paths import PathLike, printable
from corex.store import digest
from corex.v1.common_pb2 import SkippedImage

LITTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}
# A file that cannot be read is worth a mention if its name says that it is a picture.
PICTURE_SUFFIX = re.compile(
    r"\.(a?png|arw|avif|bmp|cr[23]|dcm|dng|eps|exr|gif|hei[cf]|jfif|jp2|jpe?g?|jxl|nef|p[bgnp]m|psd"
    r"|raw|svg|svs|tga|tiff?|webp)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ImageFile:
    location: Path
    path: str  # as shown to the user: relative to the folder
    digest: str
    size: tuple[int, int]  # height, width
    held_out: bool

    def read(self) -> bytes:
        """The very bytes that were listed, since results are kept under their digest."""
        with suppress(OSError):
            if digest(data := self.location.read_bytes()) == self.digest:
                return data
        raise InputError(
            f"The image {self.path} changed or went missing while the job ran. Run it again."
        )


@dataclass
class Listing:
    files: list[ImageFile] = field(default_factory=list)
    skipped: list[SkippedImage] = field(default_factory=list)

    def add(self, location: Path, path: str, held_out: bool = False) -> None:
        try:
            size = upright_size(location)
            with location.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
        except (UnreadableImageError, OSError) as error:
            if PICTURE_SUFFIX.fullmatch(PurePosixPath(path).suffix) or location.is_dir():
                self.skipped.append(SkippedImage(path=path, reason=str(error)))
        else:
            self.files.append(ImageFile(location, path, content, size, held_out))

    def parts(self) -> list[Listing]:
        """The main folder with all that was skipped, and then the held-out one, if there is one."""
        own, held_out = ([f for f in self.files if f.held_out is side] for side in (False, True))
        return [Listing(own, self.skipped), *([Listing(held_out)] if held_out else [])]


def list_images(folder: PathLike, held_out_folder: PathLike | None = None) -> Listing:
    """The held-out folder may lie inside the other, and is then left out of it."""
    listing = Listing()
    held_out = [] if held_out_folder is None else [_existing(held_out_folder)]
    if held_out and held_out[0].resolve() == _existing(folder).resolve():
        raise InputError(f"{folder} is also the held-out folder. Give that images of its own.")
    _add_folder(listing, _existing(folder), False, frozenset(path.resolve() for path in held_out))
    for root in held_out:
        _add_folder(listing, root, True, frozenset())
    return listing


def folder_label(path: str) -> str | None:
    """An image's true label: the subfolder that it lies in, at any depth."""
    return path.split("/")[0] if "/" in path else None


def is_litter(name: str) -> bool:
    """Of a file or a folder."""
    return name.startswith(".") or name.lower() in LITTER


def no_images_error(where: object, skipped: list[SkippedImage]) -> InputError:
    example = f" For example, {skipped[0].path}: {skipped[0].reason}." if skipped else ""
    return InputError(
        f"There is no readable image in {where}.{example} "
        "Name a folder that holds JPEG, PNG, TIFF, WebP, BMP or GIF files."
    )


def _existing(folder: PathLike) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"The images are a {type(folder).__name__}. Give the path of a folder.")
    if folder == "" or not Path(folder).exists():
        raise InputError(
            f"The image folder {os.fspath(folder)!r} does not exist, or lies in one that you may "
            "not enter. Check the path."
        )
    return Path(folder)


def _add_folder(listing: Listing, root: Path, held_out: bool, avoid: frozenset[Path]) -> None:
    before = len(listing.files)
    base = root if root.is_dir() else root.parent
    for location in _walk(root, avoid):
        listing.add(location, printable(location.relative_to(base).as_posix()), held_out)
    if len(listing.files) == before:
        raise no_images_error(root, listing.skipped)


def _walk(path: Path, avoid: frozenset[Path]) -> Iterator[Path]:
    """Every file below `path`, and every folder that cannot be listed. Follows links, not loops."""
    if not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        yield path
    elif (real := path.resolve()) not in avoid:
        for child in sorted(path.iterdir()):
            if not is_litter(child.name):
                yield from _walk(child, avoid | {real})
