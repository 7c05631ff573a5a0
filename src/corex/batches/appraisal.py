"""The stage that gives what a batch's table says of one run."""

from contextlib import closing

from corex.induction.examples import Outcomes
from corex.store import Store
from corex.v1.batch_pb2 import Appraisal
from corex.v1.verbalization_pb2 import AppraiseRequest, AppraiseResponse
from corex.verbalization.casebook import Casebook
from corex.verbalization.result import document, model_accuracy, run_metrics, under_noise
from corex.verbalization.verdicts import suspects
from corex.verification.verdicts import CONFIRMED


def appraise(request: AppraiseRequest, store: Store) -> AppraiseResponse:
    with closing(Casebook(request.study, store)) as book:
        noisy = Outcomes.load(store, request.noisy_evaluation.outcomes)
        appraisal = Appraisal(
            images=len(book.examples.path),
            held_out_images=book.examples.held_out.sum(),
            skipped=len(book.dataset.skipped),
            model_accuracy=model_accuracy(book),
            fidelity=book.fidelity,
            metrics=run_metrics(book, under_noise(book, noisy)),
            f1=book.ablation.f1 if book.ablation else None,
            rule_sentences=map(book.wording.sentence, book.theory.rules),
        )
        if found := book.verification:
            appraisal.shortcuts = len(found.shortcuts)
            appraisal.shortcut_sentences.extend(
                f"{suspects(document(own))}: {own.reason}" for own in found.shortcuts
            )
        if found and book.settings.verification.verify == "all":
            checks = (*found.concepts, *found.relations)
            appraisal.unconfirmed = sum(own.stated and own.verdict != CONFIRMED for own in checks)
    return AppraiseResponse(appraisal=appraisal)
