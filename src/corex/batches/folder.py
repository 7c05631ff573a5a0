"""The folder of a batch: its table, and a run's folder with a receipt for each of its runs."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from corex.batches.matrix import folders_of
from corex.output import BATCH, BATCH_RUN, RUN, as_json, check_folder, restart_folder, write_folder
from corex.runs import DOCUMENTS, Run
from corex.store import FORMAT, NETWORK_FILE
from corex.v1.batch_pb2 import RunLabel


class BatchFolder:
    """Runs are counted from 0. A receipt says from what a run's files were made."""

    def __init__(self, root: Path, labels: Sequence[RunLabel], keep: str) -> None:
        self.root, self.files = root, RUN.files if keep == "all" else DOCUMENTS
        self.runs = [root / folder for folder in folders_of(labels)]
        self._networks: dict[str, Path] = {}  # by digest, a file that held it
        check_folder(root, BATCH)
        for folder in self.runs:
            check_folder(folder, BATCH_RUN)
        self.job = str(_read(root / BATCH.index).get("job") or "")

    def begin(self, job: str = "") -> None:
        """From now on an earlier table cannot be taken for this batch's."""
        self.job = job or self.job
        index = {"format": FORMAT, "passed": False, "runs": [], "job": self.job or None}
        restart_folder(self.root, BATCH, index)

    def end(self, files: Mapping[str, bytes], job: str | None = None) -> dict[str, Any]:
        result = json.loads(files[BATCH.index]) | {"job": job}
        write_folder(self.root, BATCH, {**files, BATCH.index: as_json(result)})
        return result

    def kept(self, number: int, key: str) -> dict[str, Any] | None:
        """The receipt, if the folder holds the whole run with this key, and unedited."""
        folder = self.runs[number]
        receipt = _read(folder / BATCH_RUN.index)
        with suppress(OSError, KeyError):
            if receipt["key"] == key and receipt["files"] == self._state(folder):
                self._networks.setdefault(receipt["network"], folder / NETWORK_FILE)
                return receipt
        return None

    def clear(self, number: int) -> None:
        """Or what an earlier model left there would pass for this run."""
        if (self.runs[number] / BATCH_RUN.index).exists():
            self._restart(number)

    def save(self, number: int, run: Run, key: str, **more: object) -> None:
        folder, network = self.runs[number], run.settings.network.digest
        self._restart(number)
        files: dict[str, Iterable[bytes] | Path] = {name: run.pieces(name) for name in self.files}
        with suppress(OSError, KeyError):
            if NETWORK_FILE in files and _digest(self._networks[network]) == network:
                files[NETWORK_FILE] = self._networks[network]
        write_folder(folder, BATCH_RUN, files)
        self._networks[network] = folder / NETWORK_FILE
        receipt = {"format": FORMAT, "key": key, "network": network, "files": self._state(folder)}
        write_folder(folder, BATCH_RUN, {BATCH_RUN.index: as_json(receipt | more)})

    def _restart(self, number: int) -> None:
        restart_folder(self.runs[number], BATCH_RUN, {"format": FORMAT, "key": None})

    def _state(self, folder: Path) -> dict[str, str | int]:
        """The large files go by their size. Whoever opens them checks their content."""
        return {
            name: _digest(folder / name) if name in DOCUMENTS else (folder / name).stat().st_size
            for name in self.files
        }


def _read(file: Path) -> dict[str, Any]:
    """`check_folder` has found it to be ours, if it is there."""
    return json.loads(file.read_bytes()) if file.exists() else {}


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
