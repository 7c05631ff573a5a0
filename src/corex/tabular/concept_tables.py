"""A run's concepts as a table, on which the extractors are baselines for its own rules."""

import numpy as np
from sklearn.linear_model import RidgeCV

from corex.induction.examples import Outcomes
from corex.induction.profiles import Profiles
from corex.store import Store
from corex.tabular.columns import Column, Columns
from corex.tabular.subjects import Noisy, Subject
from corex.v1.induction_pb2 import ShakenRun
from corex.v1.job_pb2 import JobSettings, Study
from corex.v1.theory_pb2 import Metrics
from corex.verbalization.casebook import Casebook
from corex.verbalization.result import run_metrics, under_noise

MAX_CONCEPTS = 100


def run_subject(shaken: ShakenRun, store: Store) -> tuple[Subject, Metrics]:
    """Also the metrics of the run's own rules, under the same noise."""
    study = Study(evidence=shaken.evidence, theory=shaken.theory, evaluation=shaken.evaluation)
    study.settings.CopyFrom(JobSettings(decision=shaken.decision))
    book = Casebook(study, store)
    examples, sides = book.examples, book.sides
    fit = examples.distinct(~examples.held_out)
    chosen = book.profiles.strongest(np.isin(book.profiles.example, fit))[:MAX_CONCEPTS]
    names = list(map(book.profiles.vocabulary.name, chosen))
    matrix = _relevances(book.profiles, names)

    # No model takes relevances, so a linear one that is fitted to the margins answers the queries.
    stand_in = RidgeCV(np.logspace(-4, 2, 7) * matrix[fit].var(0).sum()).fit(
        matrix[fit], examples.margin[fit]
    )

    def oracle(rows: np.ndarray) -> np.ndarray:
        return sides[(stand_in.predict(rows) > 0).astype(int)]

    decided, held_out = sides[examples.decided.astype(int)], examples.held_out
    noisy = under_noise(book, Outcomes.load(store, shaken.noisy_evaluation.outcomes))
    profiles = Profiles.load(store, shaken.noisy_profiles)
    agreement = (oracle(matrix[held_out]) == decided[held_out]).mean()
    subject = Subject(
        Columns(map(Column, names)),
        matrix,
        decided,
        book.truth,
        examples.group,
        held_out,
        np.arange(len(decided)),
        shaken.seed,
        oracle,
        Noisy(noisy.examples, _relevances(profiles, names), noisy.decided),
        list(sides),
        [
            f"The extractors see the relevances of its {len(names)} strongest concepts. Their "
            f"queries go to a linear stand-in, which gives the CNN's decision on {agreement:.1%} "
            f"of the held-out images. Robustness is on {len(noisy.examples)} of those."
        ],
    )
    return subject, run_metrics(book, noisy)


def _relevances(profiles: Profiles, names: list[str]) -> np.ndarray:
    return np.array([profiles.per_example(name, profiles.relevance) for name in names], float).T
