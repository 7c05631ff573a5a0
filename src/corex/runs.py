"""A finished run, and its folder."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from corex.archive import Archive
from corex.concepts import find_concept
from corex.errors import InputError, summary
from corex.induction.theories import concepts_of
from corex.metrics import as_numbers
from corex.notebook import framed
from corex.output import CLASSES, EVIDENCE_FILE, RUN, as_json, write_folder
from corex.paths import PathLike
from corex.settings import arities, check_choice, check_theory
from corex.store import NETWORK_FILE, Store, check_format, digest
from corex.v1.job_pb2 import JobSettings, Study
from corex.v1.theory_pb2 import Metrics, Theory
from corex.v1.verbalization_pb2 import VerbalizeResponse
from corex.verbalization.languages import LANGUAGES
from corex.verbalization.result import read_theory
from corex.verbalization.summary import summary_lines

DOCUMENTS = (RUN.index, "report.html", "theory.pl")


@dataclass(frozen=True, repr=False)
class Run:
    result: dict[str, Any]  # as in result.json
    prolog: str
    report: str
    network_bytes: Callable[[], bytes] = field(compare=False)
    archive: Callable[[], Archive] = field(compare=False)

    @property
    def rules(self) -> list[dict[str, Any]]:
        return self.result["rules"]

    @property
    def fidelity(self) -> dict[str, Any]:
        return self.result["fidelity"]

    @property
    def clusters(self) -> list[dict[str, Any]]:
        return self.result["clusters"]

    @property
    def verification(self) -> dict[str, Any]:
        """Empty if the rules were not verified."""
        return self.result["verification"] or {}

    @property
    def theory(self) -> Theory:
        return read_theory(self.result)

    @property
    def settings(self) -> JobSettings:
        return json_format.ParseDict(self.result["settings"], JobSettings())

    def __repr__(self) -> str:
        return "\n".join(summary_lines(self.result, self.settings))

    def _repr_html_(self) -> str:
        return framed(self.report)

    def measured(self, metrics: Metrics) -> Run:
        """With metrics that hold its robustness."""
        return replace(self, result=self.result | {"metrics": as_numbers(metrics)})

    def pieces(self, name: str) -> Iterator[bytes]:
        """Of one of `RUN.files`."""
        if name == EVIDENCE_FILE:
            yield from self.archive().pieces()
        elif name == NETWORK_FILE:
            yield self.network_bytes()
        elif name == RUN.index:
            yield as_json(self.result)
        else:
            yield {"theory.pl": self.prolog, "report.html": self.report}[name].encode()

    def save(self, folder: PathLike, files: Iterable[str] = RUN.files) -> None:
        """The folder holds all that later commands need, the model and the images included."""
        write_folder(Path(folder), RUN, {name: self.pieces(name) for name in files})

    @classmethod
    def of(
        cls, study: Study, documents: VerbalizeResponse, store: Store, seconds: Mapping[str, float]
    ) -> Run:
        return cls(
            json.loads(store.get(documents.result)) | {"seconds": dict(sorted(seconds.items()))},
            store.get(documents.prolog).decode(),
            store.get(documents.report).decode(),
            lambda: store.get(study.settings.network),
            lambda: Archive(study, store.get),
        )

    @classmethod
    def load(cls, folder: PathLike) -> Run:
        root = Path(folder).absolute()
        if (root / CLASSES.index).exists() and not (root / RUN.index).exists():
            raise InputError(f"{folder} holds one run for each class. Give one of its subfolders.")
        try:
            result = json.loads((root / RUN.index).read_bytes())
            check_format(result["format"], f"The run in {folder}")
            run: Run = cls(
                result,
                (root / "theory.pl").read_text("utf-8"),
                (root / "report.html").read_text("utf-8"),
                lambda: _saved_network(root / NETWORK_FILE, run.settings),
                lambda: _saved_archive(root / EVIDENCE_FILE, run.settings),
            )
            # People edit result.json to try a rule of their own.
            settings = run.settings
            check_theory(run.theory, arities(settings.relations.sets, settings.domain))
            for concept in concepts_of(run.theory):
                find_concept(concept, settings.layers)
            check_choice("language", settings.language, tuple(LANGUAGES))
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


def _saved_archive(file: Path, settings: JobSettings) -> Archive:
    archive = Archive.open(file)
    if _substance(archive.study.settings) != _substance(settings):
        raise InputError(
            f"{file} does not fit the settings in {RUN.index}. Copy the whole folder of the run, "
            "and change settings with `corex relearn` or `corex explain`."
        )
    return archive


def _substance(settings: JobSettings) -> JobSettings:
    """Without what only changes the wording."""
    wording = ("model_name", "language", "names", "suggestions")
    return JobSettings(**{f.name: own for f, own in settings.ListFields() if f.name not in wording})
