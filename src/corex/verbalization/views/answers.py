"""Why or why not, for one image: its contrastive explanation with pictures."""

from collections.abc import Iterator
from dataclasses import dataclass

from corex.v1.verbalization_pb2 import Explanation
from corex.verbalization.contrast import Case, Checker, explain
from corex.verbalization.views.illustrator import Exhibit, Illustrator
from corex.verbalization.views.palette import sought
from corex.verbalization.views.pictures import Picture

RULES = 3


@dataclass(frozen=True)
class Checked:
    """One rule on the image."""

    number: int
    holds: bool
    reasons: list[tuple[bool, str]]  # whether each one helps the rule


@dataclass(frozen=True)
class Answer:
    case: Case
    explanation: Explanation
    rules: list[Checked]
    picture: Picture
    neighbour: Picture | None
    by_absence: bool = False  # a rule holds, though none of the concepts that it looks for is there


def answer(illustrator: Illustrator, case: Case, exhibit: Exhibit) -> Answer:
    book, checker = illustrator.book, Checker(case, illustrator.wording)
    explanation = explain(book, case)
    checks = [*[explanation.nearest] * explanation.HasField("nearest"), *explanation.fired][:RULES]
    rules = [
        Checked(check.rule, check in explanation.fired, [*dict.fromkeys(_reasons(check, checker))])
        for check in checks
    ]
    if not checks:
        picture = illustrator.concepts_on(exhibit, list(exhibit.traces)[:1])
        return Answer(case, explanation, rules, picture, None)

    rule = book.theory.rules[checks[0].rule]
    holding = [own.literal for own in checks[0].conditions if own.holds]
    picture, neighbour = illustrator.rule_on(exhibit, rule, holding), None
    if explanation.HasField("neighbour"):
        near = explanation.neighbour
        # The rule that makes the difference is the one that holds there, if any does.
        if near.rules and checks[0].rule not in near.rules:
            rule = book.theory.rules[near.rules[0]]
        holding = list(rule.literals) if near.rules else []
        neighbour = illustrator.rule_on(illustrator.exhibit(near.number), rule, holding)
    wanted = {name for own in explanation.fired for name in sought(book.theory.rules[own.rule])}
    by_absence = bool(wanted) and wanted.isdisjoint(own.name for own in case.concepts)
    return Answer(case, explanation, rules, picture, neighbour, by_absence)


def _reasons(check: Explanation.RuleCheck, checker: Checker) -> Iterator[tuple[bool, str]]:
    for own in check.conditions:
        yield from checker.findings(own.literal, own.holds)
