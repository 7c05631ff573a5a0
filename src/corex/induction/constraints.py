"""Constraints: concepts, relations and literals that rules must name, or must not."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from corex.concepts import concept_name, own_name, parse_concept
from corex.errors import InputError
from corex.prolog.terms import PLAIN_ATOM
from corex.relations.counting import COUNTING, leanings
from corex.relations.definitions import PRESENCE, equivalents
from corex.v1.common_pb2 import Layer
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Sign

Argument = tuple[str, Sign]
_SIGNS = {"pos": SIGN_POS, "neg": SIGN_NEG}
_ITEM = re.compile(r"(not\s+|\\\+\s*)?([^\s,()]++)(?:\s*\(((?:[^()]|\([^()]*\))*+)\))?[\s,.]*")
# As users write it, and as theory.pl does.
_ARGUMENT = re.compile(
    r"\s*(?:(?P<sign>pos|neg)\(\s*(?P<signed>[^\s,()]+)\s*\)"
    r"|concept\(\s*'?(?P<term>[^\s,()']+)'?\s*,\s*(?P<term_sign>pos|neg|any|[A-Z_]\w*)\s*\)"
    r"|(?P<plain>[^\s,()]+))\s*(?:,|$)"
)


@dataclass(frozen=True)
class Constraint:
    """A concept has no relation, a relation has no arguments, and a literal has both."""

    relation: str = ""
    arguments: tuple[Argument, ...] = ()
    negated: bool = False

    @property
    def literal(self) -> Literal | None:
        if not (self.relation and (self.arguments or self.negated)):
            return None
        return Literal(
            relation=self.relation,
            concepts=[name for name, _ in self.arguments],
            signs=[sign for _, sign in self.arguments],
            negated=self.negated,
        )

    def __str__(self) -> str:
        words = {sign: word for word, sign in _SIGNS.items()}
        inner = ", ".join(f"{words[s]}({c})" if s in words else c for c, s in self.arguments)
        text = f"{self.relation}({inner})" if self.relation and inner else self.relation or inner
        return f"not {text}" if self.negated else text

    def renamed(self, rename: Callable[[str], str]) -> Constraint:
        return replace(self, arguments=tuple((rename(name), s) for name, s in self.arguments))

    def rules_out(self, literal: Literal) -> bool:
        """In any wording, and also where the literal leaves open a sign that this one gives."""
        return self._matches(literal, lambda own, other: own == other or SIGN_ANY in (own, other))

    def is_met_by(self, literal: Literal) -> bool:
        def agree(own: Sign, other: Sign) -> bool:
            return own == other or (own == SIGN_ANY and not self.negated)

        # A relation holds only where its concepts are present.
        implied = (
            Literal(relation=PRESENCE, concepts=[name], signs=[sign])
            for name, sign in zip(literal.concepts, literal.signs, strict=True)
            if self.relation == PRESENCE and not literal.negated
        )
        return any(self._matches(one, agree) for one in (literal, *implied))

    def _matches(self, literal: Literal, agree: Callable[[Sign, Sign], bool]) -> bool:
        if not self.relation:
            return self.arguments[0][0] in literal.concepts
        swaps = [
            swapped for name, swapped in equivalents(self.relation) if name == literal.relation
        ]
        if not (self.arguments or self.negated):
            return bool(swaps)
        return literal.negated == self.negated and any(
            [name for name, _ in own] == list(literal.concepts)
            and all(map(agree, (sign for _, sign in own), literal.signs, strict=False))
            for own in (self.arguments[:: -1 if swapped else 1] for swapped in swaps)
        )


@dataclass(frozen=True)
class Constraints:
    forbidden: Sequence[Constraint]
    required: Sequence[Constraint]

    @classmethod
    def of(cls, settings: LearnerSettings) -> Constraints:
        return cls(parse_constraints(settings.forbid), parse_constraints(settings.require))

    def allow(self, literal: Literal) -> bool:
        parts = [literal, *leanings([literal])] if literal.relation == COUNTING else [literal]
        return not any(own.rules_out(part) for own in self.forbidden for part in parts)

    def accept(self, literals: Sequence[Literal]) -> bool:
        """Whether a rule keeps to all of them."""
        return all(map(self.allow, literals)) and all(
            any(map(constraint.is_met_by, literals)) for constraint in self.required
        )

    @property
    def only_counting(self) -> bool:
        return Constraint(COUNTING) in self.required

    def check_consistent(self) -> None:
        if self.only_counting and len(self.required) > 1:
            raise InputError(f"With {COUNTING}, nothing else can be required. Drop one of them.")
        for own in self.required:
            vague = Literal(relation=own.relation, concepts=[name for name, _ in own.arguments])
            forms = filter(own.is_met_by, signings(own.literal)) if own.literal else [vague]
            if not any(map(self.allow, forms)):
                raise InputError(f"{own} is both required and forbidden. Drop one constraint.")

    def words(self) -> str:
        """Such as "without c1 and with above_of"."""
        parts = (("without", self.forbidden), ("with", self.required))
        return " and ".join(f"{word} {', '.join(map(str, own))}" for word, own in parts if own)


def signings(literal: Literal) -> Iterator[Literal]:
    """The literal itself, and each way to fill in signs that it leaves open."""
    choices = [(own, *_SIGNS.values()) if own == SIGN_ANY else (own,) for own in literal.signs]
    for signs in itertools.product(*choices):
        yield Literal(
            relation=literal.relation,
            concepts=literal.concepts,
            signs=signs,
            negated=literal.negated,
        )


def parse_constraints(texts: str | Iterable[str]) -> list[Constraint]:
    """Each text may hold several, between commas."""
    given = [texts] if isinstance(texts, str) else map(str, texts)
    return [
        _constraint(item)
        for text in given
        for item in _tiling(_ITEM, text.strip(" \t\r\n,"), whole=text)
    ]


def spelled(texts: str | Iterable[str], layers: Sequence[Layer]) -> set[str]:
    """With each concept checked, and named as a run on these layers names it."""
    return {
        str(own.renamed(lambda name: own_name(name, layers))) for own in parse_constraints(texts)
    }


def _constraint(item: re.Match[str]) -> Constraint:
    text, negated, name, inner = item[0], bool(item[1]), item[2].rstrip("."), item[3]
    if inner is None and parse_concept(name):
        return Constraint(PRESENCE * negated, (_argument(name, "", text),), negated)
    if name in _SIGNS:
        name, inner = PRESENCE, f"{name}({inner})"
    if not PLAIN_ATOM.fullmatch(name):
        raise _malformed(text)
    found = _tiling(_ARGUMENT, re.sub(r"^\s*A\s*(,|$)", "", inner or ""), whole=text)
    arguments = (
        _argument(a["signed"] or a["term"] or a["plain"], a["sign"] or a["term_sign"], text)
        for a in found
    )
    constraint = Constraint(name, tuple(arguments), negated)
    if parse_concept(name) and not constraint.arguments:  # such as c1()
        raise _malformed(text)
    return constraint


def _argument(name: str, sign: str | None, text: str) -> Argument:
    if not (parsed := parse_concept(name)):
        raise _malformed(text)
    return concept_name(parsed[1], parsed[0]), _SIGNS.get(sign or "", SIGN_ANY)


def _tiling(pattern: re.Pattern[str], text: str, whole: str) -> Iterator[re.Match[str]]:
    """Matches that leave nothing of the text between them."""
    position = 0
    while position < len(text):
        if not (match := pattern.match(text, position)):
            raise _malformed(whole)
        position = match.end()
        yield match


def _malformed(text: str) -> InputError:
    return InputError(
        f"{text.strip()[:200]!r} is no constraint. Give a concept (c30), a relation (above_of) or "
        "a literal, such as above_of(c30, c9), has_a(c30), pos(c30) or not c30."
    )
