"""The stage that gives the verdicts, the final theory and the shortcuts."""

import numpy as np

from corex.errors import InputError
from corex.induction.dossier import Dossier
from corex.induction.theories import concepts_of
from corex.memory import remembered
from corex.relations.definitions import PRESENCE
from corex.store import Store
from corex.v1.induction_pb2 import JudgeRequest, JudgeResponse
from corex.v1.theory_pb2 import Literal, Theory
from corex.v1.verification_pb2 import Probe, Verification
from corex.verification.claims import cast_of, is_among, problem_of, stated_relations
from corex.verification.revision import Reviser
from corex.verification.verdicts import CONFIRMED, INCIDENTAL, check

GREAT_LOSS = 0.05  # of fit fidelity


@remembered(JudgeResponse, version=1)
def judge(request: JudgeRequest, store: Store) -> JudgeResponse:
    dossier, learned = Dossier(request.evidence, store), request.theory
    examples = dossier.examples
    scale = float(abs(examples.margin[examples.distinct(~examples.held_out)]).mean())
    probes = [store.get_message(own, Probe) for own in request.plan.probes]
    checked = list(zip(probes, _checks(probes, request, dossier, scale), strict=True))

    relations = [(probe, own) for probe, own in checked if own.relation != PRESENCE]
    incidental = [probe.claim for probe, own in relations if own.verdict == INCIDENTAL]
    confirmed = [probe for probe, own in relations if own.verdict == CONFIRMED]
    theory, verification = learned, Verification(margin=scale)
    if incidental or confirmed:
        problem = problem_of(dossier, cast_of(learned, dossier))
        reviser = Reviser(learned, problem, request.learner)
        theory = reviser.revised(incidental, confirmed)
        if (after := reviser.fit(theory)) < (before := reviser.fit(learned)) - GREAT_LOSS:
            verification.notes.append(
                f"Without what only goes along, the rules' fit falls from {before:.3f} to "
                f"{after:.3f}. The model goes by something else, such as a size or a shade. "
                "Learn again with those relations forbidden, or try another --layer."
            )
    if theory.rules != learned.rules:
        theory.ClearField("lengths")  # they were measured for the learner's rules

    for probe, own in checked:
        if not probe.HasField("suspect"):
            own.learned, own.stated = (_names(side, probe.claim) for side in (learned, theory))
            listing = verification.concepts if own.relation == PRESENCE else verification.relations
            listing.append(own)
        elif own.verdict == CONFIRMED:
            verification.shortcuts.add(effect=own.effect, interval=own.interval).MergeFrom(
                probe.suspect
            )
    if request.plan.untested:
        verification.notes.append("Still more relations nearly always hold, and were not tested.")
    return JudgeResponse(verification=verification, theory=theory)


def _checks(
    probes: list[Probe], request: JudgeRequest, dossier: Dossier, scale: float
) -> list[Verification.Check]:
    examples, shards = dossier.examples, dossier.evidence.shards
    frames = zip(examples.shard, examples.row.tolist(), examples.margin, strict=True)
    margin_of = {(shards[shard].digest, row): margin for shard, row, margin in frames}
    predictions, checks = list(reversed(request.predictions)), []
    for probe in probes:
        margins = []
        if probe.trials and predictions:
            table, _ = dossier.store.get_table(predictions.pop().margins, "margins")
            margins = table["margins"].to_pylist()
        before = [margin_of.get((own.frames.digest, own.row)) for own in probe.trials]
        if None in before or list(map(len, margins)) != [len(own.edits) for own in probe.trials]:
            raise InputError("The predictions do not fit the plan. Give them in its order.")
        checks.append(check(probe, np.array(margins), np.array(before), scale))
    return checks


def _names(theory: Theory, claim: Literal) -> bool:
    if claim.relation == PRESENCE:
        return claim.concepts[0] in concepts_of(theory)
    return is_among(claim, stated_relations(theory.rules))
