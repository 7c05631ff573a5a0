"""A finished run, and its folder."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from corex.errors import InputError, summary
from corex.output import RUN, write_folder
from corex.paths import PathLike
from corex.settings import check_theory
from corex.store import NETWORK_FILE, Store, check_format, digest
from corex.v1.job_pb2 import JobSettings
from corex.v1.theory_pb2 import Theory
from corex.v1.verbalization_pb2 import VerbalizeResponse
from corex.verbalization.result import read_theory
from corex.verbalization.sentences import input_words


@dataclass(frozen=True, repr=False)
class Run:
    result: dict[str, Any]  # as in result.json
    prolog: str
    report: str
    network_bytes: Callable[[], bytes] = field(compare=False)

    @property
    def rules(self) -> list[dict[str, Any]]:
        return self.result["rules"]

    @property
    def fidelity(self) -> dict[str, Any]:
        return self.result["fidelity"]

    @property
    def theory(self) -> Theory:
        return read_theory(self.result)

    @property
    def settings(self) -> JobSettings:
        return json_format.ParseDict(self.result["settings"], JobSettings())

    def __repr__(self) -> str:
        fidelity = self.fidelity
        low, high = fidelity["interval"]
        lines = [f"{number}. {rule['text']}" for number, rule in enumerate(self.rules, 1)]
        lines += [
            f"{'Otherwise' if self.rules else 'No rules, so always'}: {self.result['contrast']}.",
            "",
            f"Held-out fidelity {fidelity['held_out']:.3f} (95% interval {low:.3f} to "
            f"{high:.3f}); majority {fidelity['majority']:.3f}; fit {fidelity['fit']:.3f}.",
            f"The model's input: {input_words(self.settings.preprocessing)}.",
        ]
        return "\n".join(lines + self.result["notes"])

    def file(self, name: str) -> bytes:
        """One of `RUN.files`."""
        if name == NETWORK_FILE:
            return self.network_bytes()
        if name == RUN.index:
            return json.dumps(self.result, indent=1).encode()
        return {"theory.pl": self.prolog, "report.html": self.report}[name].encode()

    def save(self, folder: PathLike) -> None:
        """The folder holds all that `apply` needs, the model included."""
        write_folder(Path(folder), RUN, {name: self.file(name) for name in RUN.files})

    @classmethod
    def of(cls, documents: VerbalizeResponse, store: Store, seconds: Mapping[str, float]) -> "Run":
        run: Run = cls(
            json.loads(store.get(documents.result)) | {"seconds": dict(sorted(seconds.items()))},
            store.get(documents.prolog).decode(),
            store.get(documents.report).decode(),
            lambda: store.get(run.settings.network),
        )
        return run

    @classmethod
    def load(cls, folder: PathLike) -> "Run":
        root = Path(folder).absolute()
        try:
            result = json.loads((root / RUN.index).read_bytes())
            check_format(result["format"], f"The run in {folder}")
            run: Run = cls(
                result,
                (root / "theory.pl").read_text("utf-8"),
                (root / "report.html").read_text("utf-8"),
                lambda: _saved_network(root / NETWORK_FILE, run.settings),
            )
            # People edit result.json to try a rule of their own.
            check_theory(run.theory, run.settings.relations.sets)
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, json_format.Error) as error:
            raise InputError(
                f"{folder} holds no complete run ({summary(error)}). "
                "Give a folder that `corex explain` wrote."
            ) from error
        return run


def _saved_network(file: Path, settings: JobSettings) -> bytes:
    data = file.read_bytes() if file.is_file() else b""
    if digest(data) != settings.network.digest:
        raise InputError(
            f"{file} is missing, or is not the model that this run explained. "
            "Copy the whole folder of the run."
        )
    return data
