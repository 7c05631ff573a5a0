"""The content of result.json."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from google.protobuf import json_format

from corex.decision import rival_name
from corex.images.folder import folder_label
from corex.induction.examples import Examples, Outcomes
from corex.store import FORMAT
from corex.v1.common_pb2 import Dataset, Decision
from corex.v1.theory_pb2 import Literal, Rule, Sign, Theory
from corex.v1.verbalization_pb2 import VerbalizeRequest
from corex.verbalization.prolog import clause
from corex.verbalization.sentences import sentence

Document = dict[str, Any]
SUSPECT_ACCURACY = 0.7


def describe_run(
    request: VerbalizeRequest, outcomes: Outcomes, dataset: Dataset, concepts: Mapping[str, int]
) -> Document:
    settings, fidelity, examples = (
        request.job.settings,
        request.evaluation.fidelity,
        outcomes.examples,
    )
    accuracy = _model_accuracy(examples, settings.decision)
    wrong = outcomes.explained != examples.decided
    return {
        "format": FORMAT,
        "target": settings.decision.target.name,
        "contrast": rival_name(settings.decision),
        "fidelity": {
            "held_out": fidelity.held_out,
            "interval": [fidelity.low, fidelity.high],
            "fit": fidelity.fit,
            "majority": fidelity.majority,
        },
        "rules": [
            _describe_rule(rule, settings.decision, fired, examples)
            for rule, fired in zip(request.theory.rules, outcomes.fired.T, strict=True)
        ],
        "partial": request.theory.partial,
        "notes": _notes(request, accuracy),
        "model_accuracy": accuracy,
        "concepts": dict(concepts),
        "exceptions": examples.path[wrong & ~examples.held_out].tolist(),
        **describe_images(outcomes, dataset),
        "settings": json_format.MessageToDict(settings, preserving_proto_field_name=True),
    }


def describe_images(outcomes: Outcomes, dataset: Dataset) -> Document:
    examples = outcomes.examples
    rows = zip(examples.path, examples.held_out, examples.margin, outcomes.fired, strict=True)
    return {
        "images": [
            {
                "path": path,
                "split": "held_out" if held_out else "fit",
                "model": bool(margin > 0),
                "explainer": bool(fired.any()),
                "margin": float(margin),
                "rules": np.flatnonzero(fired).tolist(),
            }
            for path, held_out, margin, fired in rows
        ],
        "skipped": [{"path": file.path, "reason": file.reason} for file in dataset.skipped],
    }


def read_theory(document: Document) -> Theory:
    theory = Theory(partial=document["partial"])
    for rule in document["rules"]:
        theory.rules.add().literals.extend(
            Literal(**literal | {"signs": [f"SIGN_{sign.upper()}" for sign in literal["signs"]]})
            for literal in rule["literals"]
        )
    return theory


def _describe_rule(
    rule: Rule, decision: Decision, fired: np.ndarray, examples: Examples
) -> Document:
    return {
        "text": sentence(rule, decision),
        "prolog": clause(rule, decision),
        "literals": [
            {
                "relation": literal.relation,
                "concepts": list(literal.concepts),
                "signs": [Sign.Name(sign).removeprefix("SIGN_").lower() for sign in literal.signs],
                "negated": literal.negated,
            }
            for literal in rule.literals
        ],
        "coverage": {
            split: {"fires": int(own.sum()), "agrees": int((own & examples.decided).sum())}
            for split, own in (
                ("fit", fired & ~examples.held_out),
                ("held_out", fired & examples.held_out),
            )
        },
    }


def _model_accuracy(examples: Examples, decision: Decision) -> float | None:
    """Against the subfolders that are named as the classes, if any is."""
    labels = np.array([(folder_label(path) or "").casefold() for path in examples.path])
    is_target = labels == decision.target.name.casefold()
    is_rival = ~is_target & (labels != "")
    if decision.HasField("contrast"):
        is_rival = labels == decision.contrast.name.casefold()
    if not (is_target.any() and is_rival.any()):
        return None
    return float((examples.decided == is_target)[is_target | is_rival].mean())


def _notes(request: VerbalizeRequest, accuracy: float | None) -> list[str]:
    theory, fidelity = request.theory, request.evaluation.fidelity
    notes = [theory.empty_reason] if theory.empty_reason else []
    if theory.partial:
        notes.append(
            "The time limit ended the search, and these are the best rules found by then. "
            "A higher --time-limit may find better ones."
        )
    if theory.rules and fidelity.low <= fidelity.majority:
        notes.append(
            "The held-out images do not show these rules to be better than always giving the "
            "commoner decision. More images, of both classes, would tell."
        )
    if accuracy is not None and accuracy < SUSPECT_ACCURACY:
        notes.append(
            f"The model agrees with the folder names on only {accuracy:.0%} of the images. The "
            "rules explain its decisions, right or wrong; check the class indices, the weights "
            "and the preprocessing."
        )
    return notes
