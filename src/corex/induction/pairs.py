"""The relations between two concepts that are worth searching over."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import xlogy

from corex.induction.problem import Problem
from corex.relations.definitions import equivalents
from corex.relations.facts import Facts
from corex.v1.theory_pb2 import SIGN_ANY, Literal

MAX_TELLING = 1000
MAX_PROMISING = 200  # of one relation
Found = Iterator[tuple[Literal, np.ndarray]]  # each with the fit images on which it holds
_ONE = np.int32(1)  # of the counts' type, or np.add.at is many times slower


class Pairs:
    """Counts over the ordered pairs of some concepts. Their size does not grow with the images."""

    def __init__(self, problem: Problem, concepts: np.ndarray) -> None:
        self.problem, self.concepts = problem, concepts
        # Every other concept shares the last place, and so does NO_CONCEPT.
        self.width = len(concepts) + 1
        self.place = np.full(problem.singles.first.max(initial=0) + 2, len(concepts))
        self.place[concepts] = np.arange(len(concepts))
        counts = np.zeros((self.width, self.width, 2), np.int32)
        for part in problem.parts(lambda facts: facts.first != facts.second):
            np.add.at(counts.ravel(), 2 * self._keys(part) + self._target(part), _ONE)
        counts[-1] = counts[:, -1] = 0
        self.keys = np.flatnonzero(counts[..., 0] | counts[..., 1])
        self.others, self.targets = counts.reshape(-1, 2)[self.keys].T.astype(int)

    def telling(self, names: Sequence[str]) -> Found:
        """Those that tell the decisions apart among the images that have both concepts.

        Any other is presence in disguise, or chance: there are so many that some always fit.
        """
        doubt = _entropy(self.targets, self.targets + self.others)
        # The log of the number of tests that could succeed: Bonferroni's correction in nats.
        threshold = math.log(max(int((doubt > 3).sum()) * len(names), 20))
        tested = np.flatnonzero(doubt > threshold)
        keys, doubt, targets = self.keys[tested], doubt[tested], self.targets[tested]
        total, scored = targets + self.others[tested], []
        for name, (misses, hits) in zip(names, self._counts(names, keys), strict=True):
            count = misses + hits
            gain = doubt - _entropy(hits, count) - _entropy(targets - hits, total - count)
            telling = (gain > threshold) & (hits * total > targets * count)
            own = np.flatnonzero(telling & self._one_way(name, keys))
            best = own[np.argsort(-gain[own], kind="stable")[:MAX_TELLING]]
            scored += [(-gain[index], name, keys[index]) for index in best]
        return self._literals([row[1:] for row in sorted(scored)[:MAX_TELLING]])

    def promising(self, name: str) -> Found:
        """Those of one relation that a rule does best to start from."""
        ((misses, hits),) = self._counts([name], self.keys)
        order = np.argsort(misses / 2 - hits, kind="stable")
        best = order[((hits > 0) & self._one_way(name, self.keys))[order]][:MAX_PROMISING]
        return self._literals([(name, key) for key in self.keys[best]])

    def _keys(self, facts: Facts) -> np.ndarray:
        # Only a held-out image can have a concept beyond the places, and its entries are dropped.
        first, second = (self.place.take(own, mode="wrap") for own in (facts.first, facts.second))
        return first * self.width + second

    def _target(self, facts: Facts) -> np.ndarray:
        return self.problem.decided.take(facts.frame)

    def _one_way(self, name: str, keys: np.ndarray) -> np.ndarray:
        return np.less(*np.divmod(keys, self.width)) | ((name, True) not in equivalents(name))

    def _entries(self, keys: np.ndarray) -> Iterator[tuple[Facts, np.ndarray]]:
        """The facts on these pairs, and the index of each entry's key."""
        index = np.full(self.width**2, -1, np.int32)
        index[keys] = np.arange(len(keys))
        wanted = index >= 0
        for part in self.problem.parts(lambda facts: wanted.take(self._keys(facts))):
            yield part, index.take(self._keys(part))

    def _counts(self, names: Sequence[str], keys: np.ndarray) -> np.ndarray:
        """[relation, others or targets, pair]: the images on which it holds."""
        counts = np.zeros((len(names), 2, len(keys)), np.int32)
        for part, pair in self._entries(keys) if counts.size else ():
            cells = self._target(part) * len(keys) + pair
            for name, own in zip(names, counts, strict=True):
                np.add.at(own.ravel(), cells.compress(part.stating(name)), _ONE)
        return counts

    def _literals(self, chosen: Sequence[tuple[str, int]]) -> Found:
        if not chosen:
            return
        keys, rows = np.unique([key for _, key in chosen], return_inverse=True)
        singles = self.problem.singles
        bits = np.zeros((len(keys), singles.frame_count), np.uint64)
        for part, pair in self._entries(keys):
            bits[pair, part.frame] = part.bits
        for (name, key), row in zip(chosen, rows, strict=True):
            concepts = [singles.vocabulary.name(self.concepts[x]) for x in divmod(key, self.width)]
            literal = Literal(relation=name, concepts=concepts, signs=[SIGN_ANY, SIGN_ANY])
            yield literal, bits[row] & singles.bit(name) != 0


def _entropy(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The nats needed to say which `part` of the `whole` it is."""
    return xlogy(whole, whole) - xlogy(part, part) - xlogy(whole - part, whole - part)
