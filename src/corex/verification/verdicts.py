"""From the margins on a probe's edited images to a verdict."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from corex.relations.definitions import PRESENCE
from corex.v1.verification_pb2 import Probe, Verification
from corex.verification.claims import MIN_IMAGES

CONFIRMED, INCIDENTAL, UNCLEAR = "confirmed", "incidental", "unclear"
# The effects that count, as shares of the mean margin. One concept may be one of many.
CONCEPT_EFFECT, RELATION_EFFECT = 0.05, 0.2
MIN_MOVES = 3
NO_FLIPS = 0.05
MIN_FLIPS = 0.25  # of the decisions, beyond those that the controls change


def check(
    probe: Probe, margins: np.ndarray, before: np.ndarray, scale: float
) -> Verification.Check:
    """`margins` is [trial, edit], and `before` each trial's margin on the frame as it was."""
    claim, trials = probe.claim, probe.trials
    images = [f"{trial.frames.digest} {trial.row}" for trial in trials]
    result = Verification.Check(
        relation=claim.relation,
        concepts=claim.concepts,
        negated=claim.negated,
        verdict=UNCLEAR,
        images=len(set(images)),
    )
    if result.images < MIN_IMAGES:
        what = (
            "have a region" if claim.relation == PRESENCE else "let it break with both parts kept"
        )
        result.note = f"Too few images {what}."
        return result

    way = -1 if claim.relation == PRESENCE and claim.negated else 1
    effects = way * (margins[:, 1:].mean(1) - margins[:, 0]) / scale
    flipped = (margins > 0) != (before > 0)[:, None]
    result.flips, result.control_flips = flipped[:, 0].mean(), flipped[:, 1:].mean()
    result.effect, half = _mean(effects, images)
    result.interval[:] = result.effect - half, result.effect + half
    if claim.relation == PRESENCE:
        result.verdict, result.note = _of_concept(result)
    else:
        falls = (before - margins[:, 0]) / scale
        result.verdict, result.note = _of_relation(result, falls, [own.mover for own in trials])
    return result


def under_blind_head(result: Verification.Check) -> None:
    """A relation stays in doubt there only if breaking it has a sizeable effect."""
    if result.verdict == UNCLEAR and result.effect < RELATION_EFFECT:
        result.verdict = INCIDENTAL
        result.note = "No edit shows an effect, and the head cannot see where its concepts are."


def _by_effect(result: Verification.Check, counts: float) -> tuple[str, str]:
    low, high = result.interval
    if low > 0 and result.effect >= counts:
        return CONFIRMED, ""
    if high < counts:
        return INCIDENTAL, ""
    return UNCLEAR, "The interval is too wide."


def _of_concept(result: Verification.Check) -> tuple[str, str]:
    if result.interval[1] < 0 and result.effect <= -CONCEPT_EFFECT:
        return UNCLEAR, "The margin follows it, but not the way that the rules say."
    return _by_effect(result, CONCEPT_EFFECT)


def _of_relation(
    result: Verification.Check, falls: np.ndarray, movers: Sequence[str]
) -> tuple[str, str]:
    verdict, note = _by_effect(result, RELATION_EFFECT)
    if verdict != CONFIRMED and min(result.flips, result.control_flips) > MIN_FLIPS:
        return UNCLEAR, "The edits that keep it change the decision too."
    if result.flips <= NO_FLIPS and result.interval[0] <= 0 and result.effect < RELATION_EFFECT:
        return INCIDENTAL, ""
    if verdict != CONFIRMED:
        return verdict, note
    if result.flips - result.control_flips < MIN_FLIPS:
        return UNCLEAR, "It moves the margin, but seldom the decision."
    for name, other in (result.concepts, reversed(result.concepts)):
        own = falls[np.array(movers) == name]
        if len(own) >= MIN_MOVES and own.mean() < RELATION_EFFECT / 2:
            return UNCLEAR, f"Moving {name} does nothing, so only the place of {other} may count."
        if max(len(own), movers.count("")) < MIN_MOVES:
            return UNCLEAR, f"{name} has no room to move, so only the place of {other} may count."
    return CONFIRMED, ""


def _mean(values: np.ndarray, images: Sequence[str]) -> tuple[float, float]:
    """And half of Student's 95% interval. The trials on one image count as one."""
    image = np.unique(images, return_inverse=True)[1]
    means = np.bincount(image, values) / np.bincount(image)
    return means.mean(), stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / np.sqrt(len(means))
