"""Rules in words. A rule's sentence is true of every image on which the rule fires."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from corex.induction.theories import opposite
from corex.names import names_in
from corex.relations.cells import cell_words
from corex.relations.counting import COUNTING, conditions
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.v1.common_pb2 import Decision, Preprocessing
from corex.v1.inference_pb2 import Suggestion
from corex.v1.job_pb2 import JobSettings
from corex.v1.theory_pb2 import SIGN_ANY, Literal, Rule, Sign
from corex.verbalization.languages import LANGUAGES, Language


@dataclass(frozen=True)
class Wording:
    """With `Markup` as `text`, whatever is filled in is escaped."""

    decision: Decision
    code: str = "en"
    names: Mapping[str, str] = field(default_factory=dict)
    suggestions: Mapping[str, Suggestion] = field(default_factory=dict)  # of the unnamed
    brief: bool = False  # a count goes without its conditions
    text: type[str] = str
    decorate: Callable[[str, str], str] = lambda concept, label: label

    @classmethod
    def of(cls, settings: JobSettings) -> Wording:
        names = names_in(settings)
        suggestions = {x.concept: x for x in settings.suggestions if x.concept not in names}
        return cls(settings.decision, settings.language or "en", names, suggestions)

    @property
    def language(self) -> Language:
        return LANGUAGES[self.code]

    def label(self, concept: str) -> str:
        """With its number, which constraints and masks go by. A suggested name ends in "?"."""
        name = self._name(concept)
        return f"{name} ({concept})" if name else concept

    def short(self, concept: str) -> str:
        return self._name(concept) or concept

    def side(self, target: bool) -> str:
        name = self.decision.target.name
        if target or self.decision.HasField("contrast"):
            return name if target else self.decision.contrast.name
        return self.language.rival.format(target=name)

    def number(self, value: float) -> str:
        return f"{value:.3g}".replace(".", self.language.decimal_point)

    def sentence(self, rule: Rule) -> str:
        if rule.label and not rule.literals:
            return self.text(self.language.otherwise).format(rule.label)
        weighted = rule.HasField("weight")
        return self.text(self.language.weighted_rule if weighted else self.language.rule).format(
            target=rule.label or self.side(True),
            weight=self.number(rule.weight),
            clauses=self.joined(self.clauses(rule.literals)),
        )

    def joined(self, clauses: Sequence[str]) -> str:
        """Denials come last, so that their "not" seems to reach no other clause."""
        denial = self.language.negation.format("")
        ordered = sorted(clauses, key=lambda clause: clause.startswith(denial))
        return self._listed(ordered, self.language.last_clause)

    def clauses(self, literals: Iterable[Literal]) -> list[str]:
        stated = []
        subjects: dict[tuple[Sign, bool], dict[str, str]] = {f: {} for f in self.language.presence}
        for literal in literals:
            if literal.column or literal.parts:
                stated.append(cell_words(literal))
                continue
            if literal.relation != PRESENCE and literal.negated:
                inner = self._listed(self.clauses([opposite(literal)]), self.language.last_item)
                stated.append(self.text(self.language.negation).format(inner))
                continue
            if literal.relation == COUNTING:
                counted = conditions(literal)
                stated.append(self.tally(self.language.counting, counted, literal.count, literal))
                continue
            if literal.relation != PRESENCE:
                stated.append(self._relation(literal))
            for concept, sign in zip(literal.concepts, literal.signs, strict=True):
                if literal.relation == PRESENCE or sign != SIGN_ANY:
                    subjects[sign, literal.negated][concept] = self._shown(concept)
        for form, concepts in subjects.items():
            if concepts:
                verb = self.text(self.language.presence[form][len(concepts) > 1])
                subject = self._listed([*concepts.values()], self.language.last_item)
                stated.append(self.text(" ").join([subject, verb.format(self.side(True))]))
        return stated

    def claim(self, relation: str, concepts: Sequence[str], negated: bool = False) -> str:
        """One literal, whatever its signs."""
        signs = [SIGN_ANY] * len(concepts)
        literal = Literal(relation=relation, concepts=concepts, signs=signs, negated=negated)
        return self.clauses([literal])[0]

    def tally(self, words: str, listed: Sequence[Literal], number: int, literal: Literal) -> str:
        """One of the language's clauses on a counting literal and some of its conditions."""
        each = (
            self.text(self.language.conditions[own.signs[0], own.negated]).format(
                concept=self._shown(own.concepts[0]), target=self.side(True)
            )
            for own in listed
        )
        return self.text(words.replace(" ({conditions})", "") if self.brief else words).format(
            number=number,
            verb=self.language.verbs[number != 1],
            size=len(literal.concepts),
            count=literal.count,
            conditions=self.text(", ").join(each),
        )

    def signed_concepts(self, literals: Iterable[Literal]) -> str:
        """The concepts of presence literals, each with its sign if it has one."""
        forms = {
            sign: words for (sign, absent), words in self.language.conditions.items() if not absent
        }
        return self.text(", ").join(
            self.text((forms | {SIGN_ANY: "{concept}"})[own.signs[0]]).format(
                concept=self._shown(own.concepts[0]), target=self.side(True)
            )
            for own in literals
        )

    def _name(self, concept: str) -> str:
        suggested = self.suggestions.get(concept, Suggestion()).name
        return self.names.get(concept) or (suggested and f"{suggested}?")

    def _relation(self, literal: Literal) -> str:
        words = self.language.predicate[len(literal.concepts)]
        if literal.relation in RELATIONS:
            words = getattr(RELATIONS[literal.relation].words, self.code)
        concepts = dict(zip("ab", map(self._shown, literal.concepts), strict=False))
        return self.text(words).format(name=literal.relation, **concepts)

    def _shown(self, concept: str) -> str:
        return self.decorate(concept, self.label(concept))

    def _listed(self, items: Sequence[str], last: str) -> str:
        return self.text(last).join(filter(None, [self.text(", ").join(items[:-1]), items[-1]]))


def input_words(frame: Preprocessing) -> str:
    resizing = "squashed" if frame.squash else "resized"
    if not frame.squash or frame.crop_fraction < 1:
        share = f" {frame.crop_fraction:.1%}" if frame.crop_fraction < 0.9995 else ""
        resizing += f" and cropped to the centre{share}"
    mean, std = (",".join(f"{value:g}" for value in values) for values in (frame.mean, frame.std))
    return f"{frame.height}x{frame.width} pixels, {resizing}; mean {mean}; std {std}"
