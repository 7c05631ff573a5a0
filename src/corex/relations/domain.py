"""A user's domain theory: Prolog predicates whose solutions become facts like any other."""

from dataclasses import replace

import numpy as np

from corex.errors import InputError, LimitError
from corex.prolog import swi
from corex.prolog.terms import atom
from corex.relations.counting import COUNTING
from corex.relations.definitions import PRESENCE, RELATIONS, relations_in
from corex.relations.facts import NO_CONCEPT, Facts
from corex.relations.prolog_facts import facts_text, indicators, mentioned
from corex.store import Store
from corex.v1.relations_pb2 import Domain, ReadDomainRequest, ReadDomainResponse

MAX_PROGRAM_BYTES = 16_384
MAX_PREDICATES = min(32, 63 - len(RELATIONS))  # like those, each takes one of an entry's 64 bits
# What theory.pl and the exported files define, and the words of a constraint.
RESERVED = (PRESENCE, *RELATIONS, "image", "is_class", "weighted_rule", "target_probability")
RESERVED += ("image_path", "held_out", "pos", "neg", "not", "concept", "query", "evidence")
RESERVED += (COUNTING, "meets")
_TRIAL = "image(i).\nhas_a(i, concept(c0, pos)).\nhas_a(i, concept(c1, neg)).\n"


def check_program(program: str) -> None:
    if not program.strip():
        raise InputError("The domain theory is empty. Give it some predicates, or leave it out.")
    if len(program.encode()) > MAX_PROGRAM_BYTES:
        raise LimitError(f"A domain theory has at most {MAX_PROGRAM_BYTES:,} bytes. Shorten it.")


def read_domain(request: ReadDomainRequest, store: Store) -> ReadDomainResponse:
    """It also tries each predicate on a made-up image, so that most faults show at once."""
    check_program(request.program)
    spatial = mentioned(request.program, relations_in(request.settings.sets))
    stated = ["image/1", f"{PRESENCE}/2", *(f"{name}/3" for name in spatial)]
    task = f"read([{', '.join(stated)}], [{', '.join(RESERVED)}])"
    domain = Domain()
    for line in swi.ask(task, request.program, [_TRIAL], share=1 / 6):
        if line.endswith("."):
            domain.program += f"{line}\n"
        else:
            name, arity = line.split()
            domain.predicates.add(name=name, concepts=int(arity) - 1)
    if not domain.program:
        raise InputError(
            "The domain theory has no clause. Give it some predicates, or leave it out."
        )
    check_domain(domain)
    return ReadDomainResponse(domain=domain)


def check_domain(domain: Domain) -> None:
    """One that has been read, or none."""
    names = {own.name for own in domain.predicates if own.concepts <= 2} - {*RESERVED}
    if domain.ByteSize() and not 0 < len(names) == len(domain.predicates) <= MAX_PREDICATES:
        raise InputError(
            f"The domain theory offers {len(domain.predicates)} predicates under {len(names)} "
            f"names. Give 1 to {MAX_PREDICATES}, each with a name of its own, whose arguments are "
            "an image and up to two concepts."
        )


def derive(facts: Facts, domain: Domain) -> Facts:
    """With a bit for each predicate, which is tried on all concepts that a frame has."""
    stated = mentioned(domain.program, facts.relations)
    predicates = {predicate.name: predicate.concepts for predicate in domain.predicates}
    wanted = (f"{atom(name)}/{concepts + 1}" for name, concepts in predicates.items())
    task = f"derive([{', '.join(indicators(facts, stated))}], [{', '.join(wanted)}])"
    images = (facts_text(facts, frame, "i", stated) for frame in range(facts.frame_count))
    answers = " ".join(swi.ask(task, domain.program, images)).split("image")[1:]
    frames = [
        _with_solutions(facts, frame, np.array(answer.split(), int).reshape(-1, 3))
        for frame, answer in enumerate(answers)
    ]
    whole = Facts.join(frames, facts.frame_count)
    return replace(whole, relations=[*facts.relations, *predicates], predicates=predicates)


def _with_solutions(facts: Facts, frame: int, solutions: np.ndarray) -> Facts:
    """One frame's entries. A solution is a predicate, and two places among the frame's concepts."""
    own = facts.select(facts.frame == frame)
    present = own.presence()
    # The place -1 of a solution without concepts is the last.
    numbers = np.append(present.first, NO_CONCEPT)
    positive = np.append(present.first_positive, False)
    order = np.argsort(numbers)
    bits = np.zeros((len(numbers),) * 2, np.uint64)
    places = (order[np.searchsorted(numbers[order], side)] for side in (own.first, own.second))
    bits[tuple(places)] = own.bits
    shifts = (solutions[:, 0] + len(facts.relations)).astype(np.uint64)
    np.bitwise_or.at(bits, (solutions[:, 1], solutions[:, 2]), np.uint64(1) << shifts)
    whole = numbers == NO_CONCEPT
    first, second = np.nonzero(whole[:, None] == whole)
    return replace(
        facts,
        frame=np.full(len(first), frame),
        first=numbers[first],
        second=numbers[second],
        first_positive=positive[first],
        second_positive=positive[second],
        bits=bits[first, second],
    )
