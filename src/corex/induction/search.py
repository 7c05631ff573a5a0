"""Searching for rules on bitsets: a literal's cover is a row of bits, and a rule's is an AND."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from corex.watcher import advance
lazy from corex.induction.overlaps import overlaps

Rule = tuple[int, ...]  # rows of the covers
BEAM = 6
MAX_RULE_LENGTH = 6  # of a new rule; polishing may lengthen it
SLACK = 1e-6


class Bits:
    """Packs values over the examples into words, those of the targets first."""

    def __init__(self, is_target: np.ndarray) -> None:
        self.is_target = is_target
        self.boundary = -(-int(is_target.sum()) // 64)

    def pack(self, values: np.ndarray) -> np.ndarray:
        sides = [
            np.packbits(values.compress(side, -1), -1) for side in (self.is_target, ~self.is_target)
        ]
        pads = [[(0, 0)] * (values.ndim - 1) + [(0, -side.shape[-1] % 8)] for side in sides]
        whole = np.concatenate([np.pad(s, pad) for s, pad in zip(sides, pads, strict=True)], -1)
        return np.ascontiguousarray(whole).view(np.uint64)


@dataclass
class Search:
    """Maximises the targets covered, minus the others covered, minus the literals' costs."""

    covers: np.ndarray  # [literal, word]
    boundary: int  # words before it hold targets
    examples: np.ndarray  # the bits that count
    costs: np.ndarray  # per literal; infinite for one that may not be used
    budget: int  # literals in all
    deadline: float
    required: np.ndarray  # [requirement, literal]: every rule has a literal that meets each
    cut_short: bool = False

    def best_theory(self) -> list[Rule]:
        """Cover greedily, then take out a literal or a rule and refill, while that helps."""
        theory: list[Rule] = []
        while rule := self._best_rule(theory)[1]:
            theory.append(rule)
            if self._is_late():
                break
        theory = self._filled(theory)
        score, tried = self._score(theory), set()
        while not self._is_late():
            untried = (t for t in _reductions(theory) if frozenset(t) not in tried)
            smaller = next((t for t in untried if not unmet(self.required, t).any()), None)
            if smaller is None:
                break
            tried.add(frozenset(smaller))
            rival = self._filled(smaller)
            if (rival_score := self._score(rival)) > score + SLACK:
                theory, score = rival, rival_score
        return theory

    def _is_late(self) -> bool:
        advance()
        self.cut_short |= time.monotonic() > self.deadline
        return self.cut_short

    def _cover(self, rule: Rule) -> np.ndarray:
        return np.bitwise_and.reduce(self.covers[list(rule)]) & self.examples

    def _uncovered(self, theory: list[Rule]) -> np.ndarray:
        left = self.examples
        for rule in theory:
            left = left & ~self._cover(rule)
        return left

    def _score(self, theory: list[Rule]) -> float:
        counts = np.bitwise_count(self.examples & ~self._uncovered(theory)).astype(int)
        cost = sum(self.costs[literal] for rule in theory for literal in rule)
        return counts[: self.boundary].sum() - counts[self.boundary :].sum() - cost

    def _counts(self, scopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[scope, literal]: the scope's targets, and its others, on which the literal holds."""
        return (
            overlaps(scopes, self.covers, 0, self.boundary),
            overlaps(scopes, self.covers, self.boundary, scopes.shape[1]),
        )

    def _filled(self, theory: list[Rule]) -> list[Rule]:
        """Spend the rest of the budget, each time where a literal gains most."""
        while sum(map(len, theory)) < self.budget and not self._is_late():
            gain, rule = self._best_rule(theory)
            narrowing_gain, narrowed = self._best_narrowing(theory)
            if rule and gain / len(rule) > narrowing_gain:
                theory = [*theory, rule]
            elif narrowing_gain > SLACK:
                theory = narrowed
            else:
                break
        return theory

    def _best_narrowing(self, theory: list[Rule]) -> tuple[float, list[Rule]]:
        """Add one literal to one rule. Only what no other rule covers is at stake."""
        if not theory:
            return 0, theory
        covers = np.array([self._cover(rule) for rule in theory])
        earlier = np.bitwise_or.accumulate(covers)
        shared = np.bitwise_or.reduce(covers[1:] & earlier[:-1])
        scopes = covers & ~shared
        targets, others = self._counts(scopes)
        sizes = np.bitwise_count(scopes).astype(int)
        now = sizes[:, : self.boundary].sum(1) - sizes[:, self.boundary :].sum(1)
        gains = targets - others - now[:, None] - self.costs
        index, literal = divmod(int(gains.argmax()), gains.shape[1])
        narrowed = tuple(sorted((*theory[index], literal)))
        return gains[index, literal], [*theory[:index], narrowed, *theory[index + 1 :]]

    def _best_rule(self, theory: list[Rule]) -> tuple[float, Rule]:
        """A beam search for the rule that adds most to the theory; empty if none adds anything."""
        best_gain = SLACK
        best: Rule = ()
        rules: list[Rule] = [()]
        scopes, spent = self._uncovered(theory)[None], np.zeros(1)
        cheapest = self.costs.min()
        longest = MAX_RULE_LENGTH + len(self.required)
        for _ in range(min(self.budget - sum(map(len, theory)), longest)):
            targets, others = self._counts(scopes)
            ceiling = targets - (spent[:, None] + self.costs)
            useful = others < np.bitwise_count(scopes[:, self.boundary :]).sum(1, np.int32)[:, None]
            gains = ceiling - others
            if len(self.required):
                allowed, complete = next_literals(self.required, rules)
                ceiling[~allowed], gains[~complete] = -np.inf, -np.inf
                useful |= unmet(self.required, rules).any(1, keepdims=True)
            parent, literal = divmod(int(gains.argmax()), gains.shape[1])
            if gains[parent, literal] > best_gain:
                best_gain, best = gains[parent, literal], (*rules[parent], literal)

            # A longer rule can at best shed all the others, and it pays for one more literal.
            hopeful = np.flatnonzero((ceiling - cheapest > best_gain) & useful)
            promise = (ceiling - others / 2).ravel()[hopeful]
            beam: dict[Rule, tuple[int, int]] = {}
            for index in hopeful[np.argsort(-promise, kind="stable")[: 2 * BEAM]].tolist():
                parent, literal = divmod(index, gains.shape[1])
                beam.setdefault(tuple(sorted((*rules[parent], literal))), (parent, literal))
            if not beam:
                break
            rules = list(beam)[:BEAM]
            parents, literals = np.array([beam[rule] for rule in rules]).T
            scopes, spent = (
                scopes[parents] & self.covers[literals],
                spent[parents] + self.costs[literals],
            )
        return best_gain, tuple(sorted(best))


def unmet(required: np.ndarray, rules: Sequence[Rule]) -> np.ndarray:
    """[rule, requirement]"""
    rows = [~required[:, list(rule)].any(1) for rule in rules]
    return np.array(rows, bool).reshape(len(rules), len(required))


def next_literals(required: np.ndarray, rules: Sequence[Rule]) -> tuple[np.ndarray, np.ndarray]:
    """[rule, literal]: it may come next, since requirements come first; and it leaves none open."""
    before = unmet(required, rules).astype(int)
    after = before @ ~required
    return (after < before.sum(1, keepdims=True)) | (after == 0), after == 0


def _reductions(theory: list[Rule]) -> Iterator[list[Rule]]:
    """The theory without one rule, or without one literal."""
    for index, rule in enumerate(theory):
        rest = theory[:index] + theory[index + 1 :]
        yield rest
        if len(rule) > 1:
            yield from ([*rest, rule[:k] + rule[k + 1 :]] for k in range(len(rule)))
