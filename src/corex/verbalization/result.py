"""The content of result.json."""

import numpy as np
from google.protobuf import json_format
from google.protobuf.message import Message

from corex.concepts import masking_notes
from corex.errors import InputError, summary
from corex.induction.constraints import Constraints
from corex.induction.examples import Examples, Outcomes
from corex.induction.theories import concepts_of, is_weighted, sign_word
from corex.metrics import Answers, Shaken, as_numbers, measure
from corex.relations.counting import COUNTING, conditions
from corex.store import FORMAT
from corex.v1.common_pb2 import Dataset, Decision
from corex.v1.induction_pb2 import Fidelity
from corex.v1.theory_pb2 import Literal, Metrics, Rule, Theory
from corex.v1.verbalization_pb2 import Changes
from corex.verbalization.casebook import Casebook
from corex.verbalization.clusters import clusters, uncovered
from corex.verbalization.prolog import clause
from corex.verbalization.verdicts import Document, shortcut_notes, verification_notes

SUSPECT_ACCURACY = 0.7
_USUAL_CAUSES = "check the class indices, the weights and the preprocessing"


def document(message: Message) -> Document:
    """As the gateway's REST API gives it."""
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def describe_run(book: Casebook, changes: Changes | None) -> Document:
    theory, examples, profiles = book.theory, book.examples, book.profiles
    verification = book.verification and document(book.verification)
    wrong = book.outcomes.explained != examples.decided
    return {
        "format": FORMAT,
        "target": book.wording.side(True),
        "contrast": book.wording.side(False),
        "fidelity": describe_fidelity(book.fidelity),
        "rules": [_describe_rule(book, index) for index in range(len(theory.rules))],
        "metrics": as_numbers(run_metrics(book)),
        "leak": theory.leak if is_weighted(theory) else None,
        "partial": theory.partial,
        "lengths": [document(own) for own in theory.lengths],
        "verification": verification,
        "ablation": book.ablation and document(book.ablation),
        "tries": len(book.evidence.tries),
        "changes": changes and document(changes),
        "notes": [*(shortcut_notes(verification) if verification else ()), *run_notes(book)],
        "model_accuracy": model_accuracy(book),
        "concepts": {
            "found": len(profiles.placed),
            "without_region": int((~profiles.placed).sum()),
        },
        "names": book.wording.names,
        "suggestions": [document(own) for own in book.wording.suggestions.values()],
        "ranks": {name: profiles.rank_histogram(name) for name in concepts_of(theory)},
        "clusters": [document(group.message()) for group in clusters(book)],
        "uncovered": uncovered(book),
        "exceptions": examples.path[wrong & ~examples.held_out].tolist(),
        **describe_images(book.outcomes, theory, book.dataset),
        "settings": json_format.MessageToDict(book.settings, preserving_proto_field_name=True),
    }


def describe_fidelity(fidelity: Fidelity) -> Document:
    return {
        "held_out": fidelity.held_out,
        "interval": [fidelity.low, fidelity.high],
        "fit": fidelity.fit,
        "majority": fidelity.majority,
    }


def describe_images(outcomes: Outcomes, theory: Theory, dataset: Dataset) -> Document:
    examples, explained = outcomes.examples, outcomes.explained
    images = [
        {
            "path": path,
            "split": "held_out" if examples.held_out[index] else "fit",
            "model": bool(examples.margin[index] > 0),
            "explainer": bool(explained[index]),
            "margin": float(examples.margin[index]),
            "rules": np.flatnonzero(outcomes.fired[index]).tolist(),
        }
        | ({"probability": float(outcomes.probability[index])} if is_weighted(theory) else {})
        for index, path in enumerate(examples.path)
    ]
    return {"images": images, "skipped": [document(file) for file in dataset.skipped]}


def read_theory(result: Document) -> Theory:
    """People edit it, so it may hold anything."""
    try:
        theory = Theory(partial=result["partial"], leak=result["leak"])
        for rule in result["rules"]:
            literals = theory.rules.add(weight=rule.get("weight")).literals
            for literal in rule["literals"]:
                signs = literal.get("signs", ["any"] * len(literal["concepts"]))
                literals.add(**literal | {"signs": [f"SIGN_{sign.upper()}" for sign in signs]})
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise InputError(
            f"The rules in result.json cannot be read ({summary(error)}). Give each one literals "
            'such as {"relation": "above_of", "concepts": ["c30", "c7"], "signs": ["pos", "any"]}.'
        ) from error
    return theory


def _describe_rule(book: Casebook, index: int) -> Document:
    rule = book.theory.rules[index]
    return ({"weight": rule.weight} if rule.HasField("weight") else {}) | {
        "text": book.wording.sentence(rule),
        "prolog": clause(rule, index + 1, book.settings.decision),
        "literals": [describe_literal(literal) for literal in rule.literals],
        "coverage": coverage(book, index),
    }


def coverage(book: Casebook, rule: int) -> Document:
    fired, examples = book.outcomes.fired[:, rule], book.examples
    splits = {"fit": fired & ~examples.held_out, "held_out": fired & examples.held_out}
    return {
        split: {"fires": int(own.sum()), "agrees": int((own & examples.decided).sum())}
        for split, own in splits.items()
    }


def describe_literal(literal: Literal) -> Document:
    if literal.column or literal.parts:
        own = {field.name: value for field, value in literal.ListFields()}
        lists = {
            "values": list(literal.values),
            "parts": list(map(describe_literal, literal.parts)),
        }
        return {"negated": False} | own | {key: value for key, value in lists.items() if value}
    counting = {"count": literal.count, "absent": [own.negated for own in conditions(literal)]}
    return {
        "relation": literal.relation,
        "concepts": list(literal.concepts),
        "signs": list(map(sign_word, literal.signs)),
        "negated": literal.negated,
    } | (counting if literal.relation == COUNTING else {})


def run_metrics(book: Casebook, shaken: Shaken | None = None) -> Metrics:
    """On the held-out images. To say the contrast otherwise is one more rule."""
    own, outcomes, sides = book.examples.held_out, book.outcomes, book.sides
    rules = [Rule(literals=rule.literals, label=sides[1]) for rule in book.theory.rules]
    said = Answers(sides[outcomes.explained[own].astype(int)], outcomes.fired[own].sum(1))
    decided, truth = sides[book.examples.decided[own].astype(int)], book.truth
    truth = None if truth is None else truth[own]
    return measure([*rules, Rule(label=sides[0])], list(sides), said, decided, truth, shaken)


def under_noise(book: Casebook, noisy: Outcomes) -> Shaken:
    """The path of a noisy image is its number among the run's."""
    among = np.searchsorted(np.flatnonzero(book.examples.held_out), noisy.examples.path.astype(int))
    explained, decided = noisy.explained.astype(int), noisy.examples.decided.astype(int)
    return Shaken(among, book.sides[explained], book.sides[decided])


def model_accuracy(book: Casebook) -> float | None:
    return accuracy_of(book.examples, book.settings.decision)


def accuracy_of(examples: Examples, decision: Decision) -> float | None:
    if not (labels := examples.labels(decision)):
        return None
    truth, labelled = labels
    return float((examples.decided == truth)[labelled].mean())


def run_notes(book: Casebook) -> list[str]:
    """What to know before trusting it, besides its shortcuts."""
    theory, fidelity, accuracy = book.theory, book.fidelity, model_accuracy(book)
    notes = list(verification_notes(document(book.verification))) if book.verification else []
    if theory.empty_reason:
        notes.append(theory.empty_reason)
    if theory.partial:
        notes.append(
            "The time limit ended the search, and these are the best rules found by then. "
            "A higher --time-limit may find better ones."
        )
    if theory.dropped_rules:
        notes.append(
            f"The learner gave {theory.dropped_rules} more rules, which were left out. "
            "A higher --max-literals keeps them."
        )
    if theory.idle_predicates:
        notes.append(
            f"The domain theory's {', '.join(theory.idle_predicates)} held on no fit image. "
            "Check the clauses: a concept is written as concept(c30, _)."
        )
    if not all(Constraints.of(book.settings.learner).accept(r.literals) for r in theory.rules):
        notes.append("These rules were edited, and do not keep to the run's constraints.")
    notes += masking_notes(book.settings.masks)
    if (tries := len(book.evidence.tries)) > 1:
        notes.append(
            f"{tries} choices of settings have been tried on these held-out images, so the best of "
            "them looks a little better than it is. New images would give a clean figure."
        )
    if theory.rules and fidelity.low <= fidelity.majority:
        notes.append(
            "The held-out images do not show these rules to be better than always giving the "
            "commoner decision. More images, of both classes, would tell."
        )
    if accuracy is not None and accuracy < SUSPECT_ACCURACY:
        cause = "the mask may be the cause" if book.settings.masks else _USUAL_CAUSES
        notes.append(
            f"The model agrees with the folder names on only {accuracy:.0%} of the images. The "
            f"rules explain its decisions, right or wrong; {cause}."
        )
    return notes
