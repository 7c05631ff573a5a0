"""The files of a human study, as users keep them."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from google.protobuf import json_format

from corex.errors import InputError, LimitError, summary
from corex.output import SHEET, as_json, write_folder
from corex.paths import PathLike, printable, read_file
from corex.settings import whole
from corex.v1.verbalization_pb2 import (
    RatingsFile,
    ReadRatingsRequest,
    Sheet,
    SheetKey,
    SheetOptions,
)
from corex.verbalization.ratings import MAX_BYTES
from corex.verbalization.result import document
from corex.verbalization.sheet import MAX_ITEMS


def sheet_options(items: int | None, descriptions: str | Iterable[str], seed: int) -> SheetOptions:
    return SheetOptions(
        items=None if items is None else whole("items", items, 1, MAX_ITEMS),
        descriptions=map(
            printable, [descriptions] if isinstance(descriptions, str) else descriptions
        ),
        seed=whole("seed", seed, 0, 2**32 - 1),
    )


def save_sheet(sheet: Sheet, folder: PathLike) -> None:
    contents = as_json(document(sheet.key)), sheet.page.encode(), sheet.form.encode()
    write_folder(Path(folder), SHEET, dict(zip(SHEET.files, contents, strict=True)))


def read_forms(
    key: SheetKey | PathLike, forms: PathLike | Iterable[PathLike]
) -> ReadRatingsRequest:
    """A form goes by its file's name or, if two have the same, by its path."""
    given = [forms] if isinstance(forms, str | os.PathLike) else forms
    files = list({Path(form).resolve(): Path(form) for form in given}.values())
    names = Counter(file.name.casefold() for file in files)
    return ReadRatingsRequest(
        key=key if isinstance(key, SheetKey) else _read_key(Path(key)),
        files=[
            RatingsFile(
                name=printable(file.name if names[file.name.casefold()] == 1 else str(file)),
                content=_read_small(file),
            )
            for file in files
        ],
    )


def _read_key(path: Path) -> SheetKey:
    file = path / SHEET.index if path.is_dir() else path
    content = _read_small(file)
    try:
        return json_format.ParseDict(json.loads(content), SheetKey())
    except (ValueError, TypeError, RecursionError, json_format.Error) as error:
        raise InputError(
            f"{file} is no key of a sheet ({summary(error)}). Give the key.json that "
            "`corex sheet` wrote, or its folder, and then the raters' forms."
        ) from error


def _read_small(file: Path) -> bytes:
    if len(content := read_file(file, MAX_BYTES + 1)) > MAX_BYTES:
        raise LimitError(f"{file} has more than {MAX_BYTES:,} bytes, so it is no form and no key.")
    return content
