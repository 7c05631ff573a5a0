"""The decision to explain: which classes it is between, and what the logits say about it."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from corex.errors import InputError
from corex.v1.common_pb2 import Decision, ModelClass

MAX_CLASSES = 100  # in one call
Labels = Sequence[Sequence[str]]  # for each class, the names that it goes by


def parse_decision(
    target: str | int, contrast: str | int | None, labels: Labels, outputs: int
) -> Decision:
    decision = Decision(target=_parse_class(str(target), labels, outputs))
    if contrast is not None:
        decision.contrast.CopyFrom(_parse_class(str(contrast), labels, outputs))
        if decision.contrast.index == decision.target.index:
            raise InputError(
                f"The target and the contrast are both class {decision.target.index}. "
                "Name two different classes, or leave the contrast out."
            )
    return decision


def check_classes(decisions: Sequence[Decision]) -> None:
    if not 0 < len(decisions) <= MAX_CLASSES:
        raise InputError(f"There are {len(decisions)} classes to explain. Give 1 to {MAX_CLASSES}.")
    for first, second in itertools.combinations((own.target for own in decisions), 2):
        if first.index == second.index or first.name == second.name:
            raise InputError(f"The class {second.name!r} is given twice. Give each class once.")


def rival_name(decision: Decision) -> str:
    if decision.HasField("contrast"):
        return decision.contrast.name
    return f"not {decision.target.name}"


def direction(decision: Decision, outputs: int) -> np.ndarray:
    """The factor on each logit in the quantity that relevance starts from."""
    _check_indices(decision, outputs)
    factors = np.zeros(outputs, np.float32)
    if outputs == 1:
        factors[0] = 1 if decision.target.index == 1 else -1
        return factors
    factors[decision.target.index] = 1
    if decision.HasField("contrast"):
        factors[decision.contrast.index] = -1
    return factors


def margin(decision: Decision, logits: np.ndarray) -> float:
    """Above zero where the model decides for the target."""
    _check_indices(decision, len(logits))
    if not np.isfinite(logits).all():
        raise InputError(
            "The model's logits are not finite on some images. Check its weights, --mean and --std."
        )
    if len(logits) == 1 or decision.HasField("contrast"):
        return float(direction(decision, len(logits)) @ logits)
    target = decision.target.index
    return float(logits[target] - np.delete(logits, target).max())


def _check_indices(decision: Decision, outputs: int) -> None:
    if (index := max(decision.target.index, decision.contrast.index)) >= max(outputs, 2):
        raise InputError(f"The model has no class {index}. Give one below {max(outputs, 2)}.")


def _parse_class(text: str, labels: Labels, outputs: int) -> ModelClass:
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InputError(f"The class {text!r} holds a control character. Give it a plain name.")
    wanted = _folded(text)
    # A class's own name wins over another's synonym, and an exact match over a loose one.
    matches = (
        [index for index, names in enumerate(labels) if text == names[0]]
        or [index for index, names in enumerate(labels) if wanted == _folded(names[0])]
        or [index for index, names in enumerate(labels) if wanted in map(_folded, names)]
    )
    if len(matches) == 1:
        return ModelClass(name=text, index=matches[0])
    if matches:
        choices = " or ".join(f"{text}={index}" for index in matches)
        raise InputError(f"The model has several classes called {text!r}. Write {choices}.")

    name, _, number = (part.strip() for part in text.rpartition("="))
    classes = max(outputs, 2)
    if not re.fullmatch(r"-?\d{1,20}", number):
        known = [name for names in labels for name in names]
        close = difflib.get_close_matches(text, known) or (known if len(known) <= 10 else [])
        hint = f"one of its labels, such as {', '.join(close)}, or " if close else ""
        raise InputError(
            f"The model knows no class {text!r}. "
            f"Give {hint}NAME=INDEX with an index from 0 to {classes - 1}."
        )
    index = int(number)
    if not 0 <= index < classes:
        raise InputError(
            f"The model has no class {index}. Give an index from 0 to {classes - 1} in {text!r}."
        )
    return ModelClass(name=name or (labels[index][0] if labels else f"class {index}"), index=index)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("_", " ")
