"""Writing a folder of results without harming what else is there."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from corex.errors import InputError
from corex.store import NETWORK_FILE, replacing

EVIDENCE_FILE = "evidence.zip"


@dataclass(frozen=True)
class FolderKind:
    index: str  # the JSON file that shows the folder to be ours
    marker: str | None  # a key in it; without one, nothing is ever replaced
    others: tuple[str, ...] = ()
    listing: str = ""  # a key in the index that names further files

    @property
    def files(self) -> tuple[str, ...]:
        return self.index, *self.others


RUN = FolderKind(
    "result.json", "fidelity", ("report.html", "theory.pl", EVIDENCE_FILE, NETWORK_FILE)
)
HEAD = FolderKind("head.json", "trunk", (NETWORK_FILE,))
REPAIRED = FolderKind("repair.json", "masked", (NETWORK_FILE,))
CLASSES = FolderKind("classes.json", "classes")
REFERENCES = FolderKind("concepts.json", "concepts", listing="pictures")
TABLE_RULES = FolderKind("rules.json", "held_out_rows", ("rules.pl",))
TABLE_MODEL = FolderKind("mlp.json", "fold_accuracies", ("mlp.safetensors",))
COMPARISON = FolderKind("comparison.json", "spearman", ("report.html",))
BATCH = FolderKind("batch.json", "runs", ("table.csv", "table.parquet", "report.html"))
BATCH_RUN = FolderKind("receipt.json", "key", RUN.files)
FIGURES = FolderKind("figures.json", "figures", listing="figures")
EXPORT = FolderKind("export.json", "exported", listing="exported")
# Raters may have filled in the form, and their answers need this very key.
SHEET = FolderKind("key.json", None, ("sheet.html", "ratings.csv"))


def check_folder(folder: Path, kind: FolderKind, more: Iterable[str] = ()) -> None:
    """An earlier result of the same kind may be replaced, and nothing else."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest} is not a folder that you can write to. Use another.")
    ours = _earlier_files(folder, kind)
    taken = [name for name in (*kind.files, *more) if name not in ours and (folder / name).exists()]
    if taken:
        what = "is not from an earlier result of this command" if kind.marker else "exists"
        raise InputError(
            f"{folder / taken[0]} {what}, and would be overwritten. Move it, or give another --out."
        )


def write_folder(
    folder: Path, kind: FolderKind, files: Mapping[str, bytes | Iterable[bytes] | Path]
) -> None:
    """A file that is given as a path shares its space with that one, where the disk allows it."""
    check_folder(folder, kind, files)
    outdated = _earlier_files(folder, kind) - {*kind.files, *files}
    folder.mkdir(parents=True, exist_ok=True)
    # Every file is complete before the first takes its place.
    with ExitStack() as renames:
        for name, data in files.items():
            _write(renames.enter_context(replacing(folder / name)), data)
    for file in folder.iterdir():
        if file.name in outdated:
            file.unlink()


def restart_folder(folder: Path, kind: FolderKind, index: object) -> None:
    """Leave only this index, which marks the files that are yet to come as ours."""
    write_folder(folder, kind, {kind.index: as_json(index)})
    for name in kind.others:
        (folder / name).unlink(missing_ok=True)


def folder_names(names: Iterable[str]) -> dict[str, str]:
    """Plain names that differ even where case does not count."""
    folders: dict[str, str] = {}
    taken = set()
    for name in names:
        folder = re.sub(r"[^\w-]+", "_", name).strip("_-")[:50] or "class"
        while folder.casefold() in taken:
            folder += "_"
        folders[name] = folder
        taken.add(folder.casefold())
    return folders


def as_json(document: object) -> bytes:
    return json.dumps(document, indent=1).encode()


def _write(file: Path, data: bytes | Iterable[bytes] | Path) -> None:
    if isinstance(data, Path):
        try:
            file.hardlink_to(data)
        except OSError:
            shutil.copyfile(data, file)
    else:
        with file.open("wb") as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)


def _earlier_files(folder: Path, kind: FolderKind) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        content = json.loads((folder / kind.index).read_bytes())
        if isinstance(content, dict) and {"format", kind.marker} <= content.keys():
            return {*kind.files, *content.get(kind.listing, ())}
    return set()
