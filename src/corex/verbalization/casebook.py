"""A study with its artifacts at hand."""

import difflib

import numpy as np

from corex.errors import InputError
from corex.induction.dossier import Dossier
from corex.induction.examples import Outcomes
from corex.store import Store
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import Study
from corex.verbalization.sentences import Wording


class Casebook(Dossier):
    def __init__(self, study: Study, store: Store) -> None:
        super().__init__(store.get_message(study.evidence, Evidence), store)
        self.settings, self.theory = study.settings, study.theory
        self.verification = study.verification if study.HasField("verification") else None
        self.ablation = study.ablation if study.HasField("ablation") else None
        self.fidelity, self.wording = study.evaluation.fidelity, Wording.of(study.settings)
        self.outcomes = Outcomes.load(store, study.evaluation.outcomes)
        if self.outcomes.fired.shape != (len(self.examples.path), len(study.theory.rules)):
            raise InputError(
                "The evaluation is not that of this theory. Give the one from Evaluate."
            )

    @property
    def sides(self) -> np.ndarray:
        """The contrast's name and the target's."""
        return np.array([self.wording.side(False), self.wording.side(True)], object)

    @property
    def truth(self) -> np.ndarray | None:
        """Each image's side by its folder, or None."""
        if not (labels := self.examples.labels(self.settings.decision)):
            return None
        return np.where(labels[1], self.sides[labels[0].astype(int)], np.array(None))

    def example_at(self, path: str) -> int:
        paths = self.examples.path
        matching = np.flatnonzero(paths == path)
        if not len(matching):
            close = difflib.get_close_matches(path[:300], paths[:2000].tolist(), 1) or paths
            raise InputError(
                f"The run has no image {path!r}. Give an image file, or a path as result.json "
                f"has it, such as {close[0]!r}."
            )
        if len(set(self.examples.content[matching])) > 1:
            raise InputError(f"Both of the run's folders have a {path!r}. Give the file itself.")
        return int(matching[0])
