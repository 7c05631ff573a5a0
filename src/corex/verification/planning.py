"""The stage that chooses, for each claim, some fit images and the edits to try on them."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import islice

import numpy as np
import shapely

from corex.induction.dossier import Dossier
from corex.induction.theories import concepts_of
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.store import FORMAT, Store
from corex.v1.induction_pb2 import PlanVerificationRequest, PlanVerificationResponse
from corex.v1.theory_pb2 import SIGN_ANY, Literal
from corex.v1.verification_pb2 import Edit, Probe
from corex.verification import claims
from corex.verification.editing import Part, mask_of, outline_of, widened
from corex.verification.layouts import Arrangement, is_moot
from corex.verification.shortcuts import Suspect, find_suspects
from corex.watcher import advance

MAX_USUAL = 24
PLACES = 32  # that the control of an erasure is chosen from
TRIES = 2  # images for each one in the sample, since some allow no edit


def plan_verification(request: PlanVerificationRequest, store: Store) -> PlanVerificationResponse:
    with closing(Dossier(request.evidence, store)) as dossier:
        return _plan(request, dossier)


def _plan(request: PlanVerificationRequest, dossier: Dossier) -> PlanVerificationResponse:
    planner, theory = _Planner(request, dossier), request.theory
    usual = claims.usual_relations(theory, planner.cast, planner.problem)
    usual = list(islice(filter(planner.says_something, usual), MAX_USUAL + 1))
    standing = claims.stated_relations(theory.rules) + usual[:MAX_USUAL]
    concepts = claims.concept_claims(theory) if request.settings.verify == "all" else []
    probes = [
        *map(planner.erasing, concepts),
        *(planner.breaking(index, standing) for index in range(len(standing))),
        *map(planner.accusing, find_suspects(dossier, concepts_of(theory))),
    ]
    return PlanVerificationResponse(
        probes=map(dossier.store.put_message, probes),
        runnable=[index for index, probe in enumerate(probes) if probe.trials],
        untested=len(usual) > MAX_USUAL,
    )


class _Planner:
    def __init__(self, request: PlanVerificationRequest, dossier: Dossier) -> None:
        self.request, self.dossier = request, dossier
        self.cast = claims.cast_of(request.theory, self.dossier)
        self.problem = claims.problem_of(self.dossier, self.cast)
        self.fit = self.dossier.examples.distinct(~self.dossier.examples.held_out)
        self.order = np.random.default_rng(request.seed).permutation(len(self.fit))
        self.size = self.dossier.concepts(0).frame_size
        self._arrangements: dict[int, Arrangement] = {}
        self._part, self._taken = cache(self._part_of), cache(self._taken_in)
        self._apart, self._placed = cache(self._are_apart), cache(self._placed_in_fit)

    def says_something(self, claim: Literal) -> bool:
        return self._apart(*sorted(claim.concepts), RELATIONS[claim.relation].sector is not None)

    def _are_apart(self, first: str, second: str, directed: bool) -> bool:
        advance()
        examples = self._drawn(self.problem.decided, (first, second))[: claims.MIN_IMAGES]
        parts = ([self._part(own, name).body for name in (first, second)] for own in examples)
        idle = (is_moot(a, b, directed) for a, b in parts)
        return 2 * sum(idle) < len(examples)

    def erasing(self, claim: Literal) -> Probe:
        """First the images on which the model decides as the concept would have it."""
        present = Literal(relation=claim.relation, concepts=claim.concepts, signs=claim.signs)
        holds, agreeing = self.problem.facts.holds(present), self.problem.decided != claim.negated
        sides = (self._drawn(holds & own, claim.concepts) for own in (agreeing, ~agreeing))
        sample = np.concatenate(list(sides))[: self.request.settings.sample]
        return self._erasing(claim, {own: self._part(own, claim.concepts[0]).cut for own in sample})

    def accusing(self, suspect: Suspect) -> Probe:
        claim = Literal(
            relation=PRESENCE,
            concepts=suspect.shortcut.concepts[:1],
            signs=[SIGN_ANY],
            negated=suspect.against,
        )
        probe = self._erasing(claim, {own: outline_of(m) for own, m in suspect.masks.items()})
        probe.suspect.CopyFrom(suspect.shortcut)
        return probe

    def breaking(self, index: int, standing: Sequence[Literal]) -> Probe:
        claim, problem, sample = standing[index], self.problem, self.request.settings.sample
        rules = self.request.theory.rules
        own = [rule for rule in rules if claims.is_among(claim, rule.literals)] or rules
        covered = np.any([claims.covered_by(rule, problem) for rule in own], axis=0)
        probe, random, images = Probe(format=FORMAT, claim=claim), self._random(claim), 0
        entangled: Counter[int] = Counter()
        drawn = self._drawn(covered & problem.facts.holds(claim), claim.concepts)
        for example in drawn[: TRIES * sample]:
            advance()
            moves = list(self._arrangement(example, standing).moves(index, random))
            for move in moves:
                self._add(probe, example, [move.breaking, move.control], move.mover)
                entangled.update(move.entangled)
            if (images := images + bool(moves)) == sample:
                break
        probe.entangled.extend(
            standing[other]
            for other in sorted(entangled)
            if 2 * entangled[other] > len(probe.trials)
        )
        return probe

    def _erasing(self, claim: Literal, places: Mapping[int, shapely.Geometry]) -> Probe:
        probe, random = Probe(format=FORMAT, claim=claim), self._random(claim)
        for example, regions in places.items():
            mask, taken = mask_of(regions, self.size), self._taken(example)
            shifts = [(0, 0), _elsewhere(mask, taken, random)]
            pieces = (
                Edit.Piece(regions=regions.wkb, down=y, right=x, erase=True) for y, x in shifts
            )
            self._add(probe, example, [Edit(pieces=[piece]) for piece in pieces])
        return probe

    def _arrangement(self, example: int, standing: Sequence[Literal]) -> Arrangement:
        if example not in self._arrangements:
            names = (name for literal in standing for name in literal.concepts)
            parts = {name: self._part(example, name) for name in dict.fromkeys(names)}
            self._arrangements[example] = Arrangement(
                parts, standing, self.size, self.request.relations
            )
        return self._arrangements[example]

    def _part_of(self, example: int, concept: str) -> Part:
        return Part.under(self.dossier.regions(example, concept), self.dossier.frame(example))

    def _taken_in(self, example: int) -> np.ndarray:
        named = shapely.make_valid([self.dossier.regions(example, name) for name in self.cast])
        return widened(mask_of(shapely.union_all(named), self.size))

    def _drawn(self, among: np.ndarray, concepts: Sequence[str]) -> np.ndarray:
        """The examples in which these concepts have regions, in the seeded order."""
        usable = np.all([among, *map(self._placed, concepts)], axis=0)
        return self.fit[self.order[usable[self.order]]]

    def _placed_in_fit(self, concept: str) -> np.ndarray:
        return self.dossier.profiles.per_example(concept, self.dossier.profiles.placed)[self.fit]

    def _random(self, claim: Literal) -> np.random.Generator:
        """A claim's edits stay the same when other claims come and go."""
        words = " ".join([claim.relation, *claim.concepts])
        return np.random.default_rng([self.request.seed, zlib.crc32(words.encode())])

    def _add(self, probe: Probe, example: int, edits: Sequence[Edit], mover: str = "") -> None:
        examples = self.dossier.examples
        frames = self.dossier.evidence.shards[examples.shard[example]]
        probe.trials.add(frames=frames, row=examples.row[example], edits=edits, mover=mover)


def _elsewhere(mask: np.ndarray, taken: np.ndarray, random: np.random.Generator) -> list[int]:
    """A shift, down and right, after which it covers least of itself and of the rules' concepts."""
    shifts, avoided = random.integers(mask.shape, size=(PLACES, 2)), mask | taken
    shared = [np.count_nonzero(np.roll(mask, own, (0, 1)) & avoided) for own in shifts]
    return shifts[np.argmin(shared)].tolist()
