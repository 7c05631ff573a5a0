"""Induction beside Aleph, on one core: python -m benchmarks.induction PATH/TO/aleph_orig.pl"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import median_seconds, stock_task, timed
from corex.induction.examples import Examples
from corex.induction.problem import Problem
from corex.induction.stage import evaluate, induce
from corex.relations.definitions import PRESENCE
from corex.relations.facts import Facts
from corex.v1.induction_pb2 import EvaluateRequest, InduceRequest
from corex.v1.theory_pb2 import Theory
from corex.verbalization.prolog import atom

GOAL = (
    "consult({aleph}), read_all(task), get_time(A), induce, get_time(B), S is B - A, "
    "write_rules('rules.pl'), format('~nseconds ~w~n', [S])"
)


def write_task(problem, folder):
    """Signed concepts are constants, as in the paper."""
    facts = problem.facts
    first, second = (
        np.array([f"c{c}_{'pos' if p else 'neg'}" for c, p in zip(*side, strict=True)])
        for side in ((facts.first, facts.first_positive), (facts.second, facts.second_positive))
    )
    modes, lines = [":- modeh(1, is_class(+image))."], []
    for bit, name in enumerate(facts.relations):
        sides = [first] if name == PRESENCE else [first, second]
        modes.append(f":- modeb(*, {name}(+image{', #concept' * len(sides)})).")
        modes.append(f":- determination(is_class/1, {name}/{len(sides) + 1}).")
        modes.append(f":- dynamic {name}/{len(sides) + 1}.")
        true = facts.bits >> bit & 1 == 1
        rows = zip(facts.frame[true], *(side[true] for side in sides), strict=True)
        lines += [f"{name}(i{frame}, {', '.join(concepts)})." for frame, *concepts in rows]
    (folder / "task.b").write_text("\n".join(modes + lines))
    for suffix, side in (("f", problem.decided), ("n", ~problem.decided)):
        examples = (f"is_class(i{frame})." for frame in np.flatnonzero(side))
        (folder / f"task.{suffix}").write_text("\n".join(examples))
    return len(lines)


def read_rules(text):
    """Without the images that Aleph memorised, which fire on no other."""
    theory = Theory()
    for body in re.findall(r":-(.*?)\.", text, re.S):
        rule = theory.rules.add()
        for relation, arguments in re.findall(r"(\w+)\((.*?)\)", body):
            concepts, signs = zip(*re.findall(r"(c\d+)_(pos|neg)", arguments), strict=True)
            signs = [f"SIGN_{sign.upper()}" for sign in signs]
            rule.literals.add(relation=relation, concepts=concepts, signs=signs)
    return theory


def main(aleph):
    store, job, seen = stock_task("ants_bees").observe()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    def score(theory):
        request = EvaluateRequest(examples=seen.examples, facts=seen.facts, theory=theory)
        literals = sum(len(rule.literals) for rule in theory.rules)
        held_out = evaluate(request, store).fidelity.held_out
        return f"held-out fidelity {held_out:.3f}, {literals} literals"

    request = InduceRequest(examples=seen.examples, facts=seen.facts, settings=job.settings.learner)
    uncached = induce.__wrapped__
    ours = median_seconds(5, uncached, request, store)
    problem = Problem.of(
        Examples.load(store, seen.examples), (Facts.load(store, f) for f in seen.facts)
    )
    with tempfile.TemporaryDirectory() as scratch:
        count = write_task(problem, Path(scratch))
        command = ["swipl", "-g", GOAL.format(aleph=atom(str(aleph))), "-t", "halt"]
        whole, done = timed(subprocess.run, command, cwd=scratch, capture_output=True, check=True)
        theirs = float(re.search(rb"\nseconds (\S+)", done.stdout)[1])
        rules = read_rules(Path(scratch, "rules.pl").read_text())
    print(f"{count} facts of {len(problem.margin)} fit images")
    print(f"native: {ours:.2f} s with reading; {score(uncached(request, store).theory)}")
    print(f"Aleph: {theirs:.1f} s, and {whole:.1f} s with reading; {score(rules)}")
    print(f"{theirs / ours:.0f}x, and {whole / ours:.0f}x with reading on both sides")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
