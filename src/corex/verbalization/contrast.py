"""Why the rules decide as they do on one image, and what it lacks for the other decision."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corex.induction.theories import is_weighted, opposite, probability, says_target
from corex.relations.counting import COUNTING, conditions
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.relations.facts import Facts
from corex.store import Store
from corex.v1.crp_pb2 import ConceptRelevance, ExamineResponse
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule, Sign
from corex.v1.verbalization_pb2 import ContrastRequest, ContrastResponse, Explanation
from corex.verbalization.casebook import Casebook
from corex.verbalization.proof import prove
from corex.verbalization.sentences import Wording


@dataclass(frozen=True)
class Case:
    """One image, as the model and the rules see it."""

    margin: float
    facts: Facts
    concepts: Sequence[ConceptRelevance]

    @classmethod
    def of_example(cls, book: Casebook, example: int) -> Case:
        concepts = book.concepts(example).of_frame(book.examples.row[example])
        return cls(book.examples.margin[example], book.facts(example), concepts)

    @classmethod
    def examined(cls, seen: ExamineResponse) -> Case:
        return cls(seen.margin, Facts.from_message(seen.facts), seen.concepts)


def contrast(request: ContrastRequest, store: Store) -> ContrastResponse:
    book = Casebook(request.study, store)
    if request.HasField("examined"):
        case = Case.examined(request.examined)
    else:
        case = Case.of_example(book, book.example_at(request.path))
    explanation = explain(book, case)
    if request.prove:
        explanation.proof.CopyFrom(prove(case.facts, book.theory, book.settings))
    return ContrastResponse(explanation=explanation)


def explain(book: Casebook, case: Case) -> Explanation:
    checker = Checker(case, book.wording)
    checks = [checker.check(number, rule) for number, rule in enumerate(book.theory.rules)]
    fired = np.array([not _lacks(check) for check in checks], bool)
    chance = float(probability(book.theory, fired))
    explainer = bool(says_target(chance))
    failing = [check for check in checks if _lacks(check) and not explainer]
    explanation = Explanation(
        model=case.margin > 0,
        explainer=explainer,
        margin=case.margin,
        probability=chance if is_weighted(book.theory) else None,
        fired=[check for check in checks if not _lacks(check)],
        nearest=min(failing, key=lambda check: len(_lacks(check)), default=None),
        neighbour=_neighbour(book, case.concepts, not explainer),
    )
    explanation.text.extend(_text(explanation, book.wording))
    return explanation


class Checker:
    """Says which literals hold on one image, and why."""

    def __init__(self, case: Case, wording: Wording) -> None:
        self.facts, self.wording = case.facts, wording
        self.concepts = {concept.name: concept for concept in case.concepts}

    def check(self, number: int, rule: Rule) -> Explanation.RuleCheck:
        check = Explanation.RuleCheck(rule=number, text=self.wording.sentence(rule))
        for literal in rule.literals:
            holds = self._holds(literal)
            check.conditions.add(
                literal=literal,
                holds=holds,
                absent=[name for name in literal.concepts if name not in self.concepts],
                reasons=self.reasons(literal, holds),
            )
        return check

    def _holds(self, literal: Literal) -> bool:
        return bool(self.facts.holds(literal)[0])

    def reasons(self, literal: Literal, holds: bool) -> Iterable[str]:
        if literal.relation != COUNTING:
            return self.wording.clauses([literal]) if holds else self._obstacles(literal)
        if literal.negated:
            return self.wording.clauses([literal if holds else opposite(literal)])
        met = [own for own in conditions(literal) if self._holds(own)]
        unmet = [own for own in conditions(literal) if own not in met]
        language = self.wording.language
        if holds:
            return [self.wording.tally(language.enough, met, len(met), literal)]
        return [self.wording.tally(language.too_few, unmet, literal.count - len(met), literal)]

    def findings(self, literal: Literal, holds: bool) -> Iterator[tuple[bool, str]]:
        """As `reasons`, each with whether it helps, and with a count's conditions in groups."""
        if literal.relation != COUNTING or literal.negated:
            yield from ((holds, reason) for reason in self.reasons(literal, holds))
            return
        wording, kinds = self.wording, [(x.negated, self._holds(x)) for x in conditions(literal)]
        met = sum(helps for _, helps in kinds)
        yield holds, replace(wording, brief=True).tally(wording.language.enough, [], met, literal)
        for kind, words in wording.language.findings.items():
            if own := [x for x, its in zip(conditions(literal), kinds, strict=True) if its == kind]:
                yield kind[1], wording.text(words).format(wording.signed_concepts(own))

    def _obstacles(self, literal: Literal) -> Iterator[str]:
        """One clause for each thing that would have to change."""
        clauses = self.wording.clauses
        if literal.negated:
            yield from clauses([opposite(literal)])
            return
        spatial, blocked = literal.relation in RELATIONS, False
        for name, sign in zip(literal.concepts, literal.signs, strict=True):
            if not (concept := self.concepts.get(name)):
                blocked = True
                yield from clauses([_form(PRESENCE, [name], negated=True)])
                continue
            if sign not in (SIGN_ANY, own := SIGN_POS if concept.relevance > 0 else SIGN_NEG):
                yield from clauses([_form(PRESENCE, [name], [own])])
            if spatial and concept.without_region:
                blocked = True
                yield self.wording.language.no_region.format(self.wording.label(name))
        if not blocked and not self._holds(_form(literal.relation, literal.concepts)):
            yield from clauses([self._instead(literal)])

    def _instead(self, literal: Literal) -> Literal:
        """The opposite relation where it holds, and else the denial of this one."""
        if (relation := RELATIONS.get(literal.relation)) and relation.group == "alignment":
            opposite = _form(relation.mirror or "", literal.concepts)
            if self._holds(opposite):
                return opposite
        return _form(literal.relation, literal.concepts, negated=True)


def _form(
    relation: str, concepts: Sequence[str], signs: Sequence[Sign] = (), negated: bool = False
) -> Literal:
    signs = signs or [SIGN_ANY] * len(concepts)
    return Literal(relation=relation, concepts=concepts, signs=signs, negated=negated)


def _lacks(check: Explanation.RuleCheck) -> list[str]:
    """A concept that two literals miss is lacking once."""
    return list(dict.fromkeys(r for own in check.conditions if not own.holds for r in own.reasons))


def _neighbour(
    book: Casebook, concepts: Sequence[ConceptRelevance], side: bool
) -> Explanation.Neighbour | None:
    """If possible one on which the model agrees with the rules."""
    similarity, decided = book.profiles.similarities(concepts).round(6), book.examples.decided
    for example in book.best(book.outcomes.explained == side, 1, (), similarity, decided == side):
        return Explanation.Neighbour(
            path=book.examples.path[example],
            similarity=similarity[example],
            model=bool(decided[example]),
            rules=np.flatnonzero(book.outcomes.fired[example]).tolist(),
            number=example,
        )
    return None


def _text(explanation: Explanation, wording: Wording) -> Iterator[str]:
    language, explainer = wording.language, explanation.explainer
    verdict = language.agreement if explanation.model == explainer else language.disagreement
    yield verdict.format(model=wording.side(explanation.model), rules=wording.side(explainer))
    if explanation.HasField("probability"):
        chance = wording.number(explanation.probability)
        yield language.chance.format(target=wording.side(True), chance=chance)
    for check in explanation.fired:
        counted = [own for own in check.conditions if own.literal.relation == COUNTING]
        clauses = wording.clauses(own.literal for own in check.conditions if own not in counted)
        clauses += [reason for own in counted for reason in own.reasons]
        yield language.holds.format(number=check.rule + 1, clauses=wording.joined(clauses))
    if explanation.HasField("nearest"):
        nearest = explanation.nearest
        yield language.nearest.format(number=nearest.rule + 1, rule=nearest.text)
        yield language.fails.format(clauses=wording.joined(_lacks(nearest)))
    if explanation.HasField("neighbour"):
        path = explanation.neighbour.path
        yield language.neighbour.format(side=wording.side(not explainer), path=path)
