"""`corex.diff`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from corex.desk import Desk
from corex.differences.images import Shared, shared_images
from corex.differences.matching import MIN_IMAGES, MIN_SCORE, Match, same_behaviour, same_channels
from corex.differences.reasons import (
    Reasons,
    changed_verdicts,
    named_concepts,
    paired,
    shortcuts,
)
from corex.differences.words import difference_lines
from corex.paths import PathLike
from corex.runs import Run
from corex.settings import options_in
from corex.store import FORMAT
from corex.verbalization.casebook import Casebook
from corex.verbalization.result import describe_fidelity
from corex.verbalization.sentences import input_words
from corex.verbalization.verdicts import Document


@dataclass(frozen=True, repr=False)
class Difference:
    result: Document  # as `corex diff --json` prints it

    def __repr__(self) -> str:
        return "\n".join(difference_lines(self.result))


def diff(a: Run | PathLike, b: Run | PathLike, *, store: PathLike | None = None) -> Difference:
    """How the reasons of two runs differ. No model is run. See docs/batches.md."""
    first, second = (Casebook(own.study(), own.store) for own in (Desk(a, store), Desk(b, store)))
    shared, comparable = shared_images(first, second), _same_decision(first, second)
    named = named_concepts(first), named_concepts(second)
    matched_by, matches = _matches(first, second, named, shared)
    names = {own.a: own.b for own in matches}
    reasons = Reasons(first, "a", names), Reasons(second, "b", {x: x for x in names.values()})
    # A rule for another decision is another rule, whatever its conditions.
    rules = [{(comparable or own.side, k): x for k, x in own.rules.items()} for own in reasons]
    options = _options(first), _options(second)
    verified = first.verification and second.verification
    result = {
        "format": FORMAT,
        "a": _about(first),
        "b": _about(second),
        "same_model": _same_model(first, second),
        "same_decision": comparable,
        "settings": {
            name: {"a": options[0].get(name), "b": options[1].get(name)}
            for name in options[0] | options[1]
            if options[0].get(name) != options[1].get(name)
        },
        "matched_by": matched_by,
        "matches": [own._asdict() for own in matches],
        "unmatched": {
            side: [name for name in concepts if name not in own.shared_names]
            for side, concepts, own in zip("ab", named, reasons, strict=True)
        },
        "rules": paired(*rules),
        "concepts": paired(*(own.concepts for own in reasons)),
        "relations": paired(*(own.relations for own in reasons)),
        "verdicts": changed_verdicts(*reasons) if comparable and verified else None,
        "shortcuts": shortcuts(*reasons) if verified else None,
        "images": _images(first, second, shared, comparable),
    }
    return Difference(result | {"notes": list(_notes(result))})


def _same_model(a: Casebook, b: Casebook) -> bool:
    return a.settings.network == b.settings.network


def _same_decision(a: Casebook, b: Casebook) -> bool:
    """Two models may number one class differently, and one model's class may get two names."""

    def classes(book: Casebook) -> list[object]:
        given = (own for _, own in book.settings.decision.ListFields())
        return [own.index if _same_model(a, b) else own.name.casefold() for own in given]

    return classes(a) == classes(b)


def _matches(
    a: Casebook, b: Casebook, named: tuple[list[str], list[str]], shared: Shared
) -> tuple[str | None, list[Match]]:
    nodes = [{layer.node for layer in own.settings.layers} for own in (a, b)]
    if _same_model(a, b) and nodes[0] & nodes[1]:
        return "number", same_channels(a, b, *named)
    if len(shared.a) < MIN_IMAGES:
        return None, []
    return "behaviour", same_behaviour(a, b, *named, shared)


def _about(book: Casebook) -> Document:
    return {
        "model": book.settings.model_name,
        "target": book.wording.side(True),
        "contrast": book.wording.side(False),
        "fidelity": describe_fidelity(book.fidelity),
        "images": len(book.examples.path),
    }


def _options(book: Casebook) -> Document:
    given: Document = options_in(book.settings) | {
        "seed": book.settings.split.seed,
        "input": input_words(book.settings.preprocessing),
    }
    return {k: own if isinstance(own, str | int | float) else list(own) for k, own in given.items()}


def _images(a: Casebook, b: Casebook, shared: Shared, comparable: bool) -> Document:
    def differing(first: np.ndarray, second: np.ndarray) -> list[Document] | None:
        if not (comparable and shared.by):
            return None
        return [
            {
                "a": {"path": a.examples.path[x], "says": a.wording.side(first[x])},
                "b": {"path": b.examples.path[y], "says": b.wording.side(second[y])},
            }
            for x, y in zip(shared.a, shared.b, strict=True)
            if first[x] != second[y]
        ]

    return {
        "shared": len(shared.a),
        "matched_by": shared.by,
        "models_differ": differing(a.examples.decided, b.examples.decided),
        "rules_differ": differing(a.outcomes.explained, b.outcomes.explained),
    }


def _notes(result: Document) -> Iterator[str]:
    if not result["same_decision"]:
        yield (
            "The runs explain different decisions, so no rule counts as in both, and verdicts and "
            "images are not compared."
        )
    if result["matched_by"] is None:
        yield (
            "The concepts cannot be matched: the models or layers differ, and the runs share "
            f"fewer than {MIN_IMAGES} images. What is listed for one run only may be in both. "
            "Explain both models on the same images."
        )
    elif result["matched_by"] == "behaviour":
        yield (
            "The models or layers differ, so concepts are matched by where they are relevant in "
            f"the shared images, and not by number. One with no partner that scores {MIN_SCORE} "
            "counts as its run's own."
        )
    if result["images"]["matched_by"] == "path":
        yield (
            "The models resize images differently, so these are matched by path. A sample of them "
            "looks alike."
        )
    if result["shortcuts"] is None:
        yield "A run was not verified, so shortcuts and verdicts are not compared."
