"""The stage that gives the verdicts, the final theory and the shortcuts."""

import copy

import numpy as np

from corex.errors import InputError
from corex.induction.constraints import Constraints
from corex.induction.dossier import Dossier
from corex.induction.theories import concepts_of
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.store import Store
from corex.v1.induction_pb2 import JudgeRequest, JudgeResponse, LearnerSettings
from corex.v1.theory_pb2 import Literal, Theory
from corex.v1.verification_pb2 import Probe, Verification
from corex.verification.claims import cast_of, is_among, problem_of, stated_relations
from corex.verification.revision import Reviser
from corex.verification.verdicts import CONFIRMED, INCIDENTAL, check, under_blind_head

GREAT_LOSS = 0.05  # of fit fidelity
_ELSE = (
    "the model goes by something else, such as how strong a concept is. Fewer --concepts or "
    "another --layer may show it."
)


def judge(request: JudgeRequest, store: Store) -> JudgeResponse:
    dossier, learned = Dossier(request.evidence, store), request.theory
    examples = dossier.examples
    scale = float(abs(examples.margin[examples.distinct(~examples.held_out)]).mean())
    probes = [store.get_message(own, Probe) for own in request.plan.probes]
    checked = list(zip(probes, _checks(probes, request, dossier, scale), strict=True))

    relations = [(probe, own) for probe, own in checked if own.relation != PRESENCE]
    for _, own in relations if request.blind else ():
        under_blind_head(own)
    incidental = [probe.claim for probe, own in relations if own.verdict == INCIDENTAL]
    confirmed = [probe for probe, own in relations if own.verdict == CONFIRMED]
    theory, verification, retry = learned, Verification(margin=scale), None
    if incidental or confirmed:
        problem = problem_of(dossier, cast_of(learned, dossier))
        reviser = Reviser(learned, problem, request.learner)
        theory = reviser.revised(incidental, confirmed)
        if (after := reviser.fit(theory)) < (before := reviser.fit(learned)) - GREAT_LOSS:
            retry = None if confirmed else _without_relations(request.learner)
            verification.notes.append(
                f"With presence for what only goes along, the rules' fit falls from {before:.3f} "
                f"to {after:.3f}: {_ELSE}"
            )
    if theory.rules != learned.rules:
        theory.ClearField("lengths")  # they were measured for the learner's rules

    for probe, own in checked:
        if not probe.HasField("suspect"):
            own.learned, own.stated = (_names(side, probe.claim) for side in (learned, theory))
            listing = verification.concepts if own.relation == PRESENCE else verification.relations
            listing.append(own)
        # The control for an artefact as wide as a border cannot miss all that else matters.
        elif own.verdict == CONFIRMED or own.flips > 0.5:
            verification.shortcuts.add(effect=own.effect, interval=own.interval).MergeFrom(
                probe.suspect
            )
    if request.plan.untested:
        verification.notes.append("Still more relations nearly always hold, and were not tested.")
    return JudgeResponse(verification=verification, theory=theory, retry=retry)


def superseded(first: JudgeResponse, second: JudgeResponse) -> JudgeResponse:
    """The second's rules, with the verdicts on the relations that the first one's rested on."""
    merged = copy.deepcopy(second)
    found = merged.verification
    for own in first.verification.relations:
        if own.learned and not any(is_among(_literal(own), [_literal(x)]) for x in found.relations):
            found.relations.append(own)
            found.relations[-1].stated = False
    if not found.shortcuts:
        found.shortcuts.extend(first.verification.shortcuts)
    found.notes.append(
        "Presence fitted badly in place of the incidental relations, so the rules were learned "
        f"again without any. If these fit badly too, {_ELSE}"
    )
    return merged


def _literal(check: Verification.Check) -> Literal:
    return Literal(relation=check.relation, concepts=check.concepts, negated=check.negated)


def _without_relations(settings: LearnerSettings) -> LearnerSettings | None:
    if any(own.relation in RELATIONS for own in Constraints.of(settings).required):
        return None
    retry = copy.deepcopy(settings)
    retry.forbid[:] = sorted({*settings.forbid, *RELATIONS})
    return retry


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
