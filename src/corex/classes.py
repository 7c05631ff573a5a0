"""Many classes in one call, each against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corex.decision import check_classes
from corex.errors import InputError
from corex.explainer import Explainer
from corex.images.folder import Listing, folder_label
from corex.output import CLASSES, RUN, as_json, check_folder, folder_names, write_folder
from corex.runs import Run
from corex.store import FORMAT
from corex.v1.common_pb2 import Decision


@dataclass(frozen=True, repr=False)
class Classes:
    """By the name of each class, its run or why it has none."""

    runs: dict[str, Run] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)  # below `out`

    @property
    def result(self) -> dict[str, Any]:
        """As in classes.json."""
        classes = [
            {
                "target": name,
                "folder": self.folders[name],
                "rules": [rule["text"] for rule in run.rules],
                "fidelity": run.fidelity,
            }
            for name, run in self.runs.items()
        ]
        failed = [{"target": name, "error": error} for name, error in self.errors.items()]
        return {"format": FORMAT, "classes": classes, "failed": failed}

    def __repr__(self) -> str:
        outcomes = self.runs | {name: f"No run. {error}" for name, error in self.errors.items()}
        return "\n\n".join(f"== {name}\n{outcome}" for name, outcome in outcomes.items())


def subfolders(listing: Listing) -> list[str]:
    labels = sorted({label for file in listing.files if (label := folder_label(file.path))})
    if not labels:
        raise InputError("The images lie in no subfolders to name the classes. Give each --target.")
    return labels


def explain_each(explainer: Explainer, decisions: Sequence[Decision], out: Path | None) -> Classes:
    """One class with too few images does not stop the others."""
    check_classes(decisions)
    classes = Classes(folders=folder_names(decision.target.name for decision in decisions))
    if out:
        for folder in classes.folders.values():
            check_folder(out / folder, RUN)
    errors = []
    for number, decision in enumerate(decisions, 1):
        name = decision.target.name
        explainer.bars.say(f"Class {number} of {len(decisions)}: {name}")
        try:
            classes.runs[name] = explainer.explain(decision)
        except InputError as error:
            errors.append(error)
            classes.errors[name] = str(error)
        if out and classes.runs:
            if name in classes.runs:
                classes.runs[name].save(out / classes.folders[name])
            write_folder(out, CLASSES, {CLASSES.index: as_json(classes.result)})
    if not classes.runs:
        raise errors[0]
    return classes
