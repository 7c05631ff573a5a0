"""A study with its artifacts at hand."""

from collections.abc import Sequence

from corex.errors import InputError
from corex.induction.dossier import Dossier
from corex.induction.examples import Outcomes
from corex.store import Store
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import Study
from corex.v1.theory_pb2 import Literal
from corex.verbalization.pictures import Picture, picture
from corex.verbalization.sentences import Wording


class Casebook(Dossier):
    def __init__(self, study: Study, store: Store) -> None:
        super().__init__(store.get_message(study.evidence, Evidence), store)
        self.settings, self.theory = study.settings, study.theory
        self.verification = study.verification if study.HasField("verification") else None
        self.fidelity, self.wording = study.evaluation.fidelity, Wording.of(study.settings)
        self.outcomes = Outcomes.load(store, study.evaluation.outcomes)
        if self.outcomes.fired.shape != (len(self.examples.path), len(study.theory.rules)):
            raise InputError(
                "The evaluation is not that of this theory. Give the one from Evaluate."
            )

    def picture(
        self, example: int, concepts: Sequence[str] = (), literals: Sequence[Literal] = ()
    ) -> Picture:
        regions = {name: self.regions(example, name) for name in concepts}
        return picture(self.examples.path[example], self.frame(example), regions, literals)
