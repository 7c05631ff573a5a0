"""One image, proved by SWI-Prolog from the very program that theory.pl holds."""

from corex.induction.theories import is_weighted
from corex.prolog import swi
from corex.relations.facts import Facts
from corex.relations.prolog_facts import facts_text, indicators, mentioned
from corex.v1.job_pb2 import JobSettings
from corex.v1.theory_pb2 import Theory
from corex.v1.verbalization_pb2 import Proof
from corex.verbalization.prolog import program


def prove(facts: Facts, theory: Theory, settings: JobSettings) -> Proof:
    """The domain theory's predicates are proved anew, and not taken from the facts."""
    text = program(theory, settings.decision, settings.domain)
    stated = mentioned(text, [name for name in facts.relations if name not in facts.predicates])
    head = "weighted_rule(_, _, _)" if is_weighted(theory) else "is_class(_, _)"
    task = f"prove([{', '.join(indicators(facts, stated))}], {head})"
    verdict, *steps = swi.ask(task, text, [facts_text(facts, 0, "i", stated)], share=1 / 3)
    proof = Proof(proved=verdict == "proved")
    for depth, holds, goal in (step.split(" ", 2) for step in steps):
        proof.steps.add(depth=int(depth), holds=holds == "true", goal=goal)
    return proof
