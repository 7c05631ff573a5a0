"""Induction beside Aleph, on one core: python -m benchmarks.induction

It needs COREX_ALEPH.
"""

import os
import time

import numpy as np

from benchmarks.common import median_seconds, stock_task, timed
from corex.induction import outside
from corex.induction.examples import Examples
from corex.induction.learners import aleph
from corex.induction.problem import Problem
from corex.induction.stage import evaluate, induce
from corex.programs import run_program
from corex.relations.counting import length
from corex.relations.facts import Facts
from corex.v1.induction_pb2 import EvaluateRequest, InduceRequest
from corex.v1.theory_pb2 import Rule, Theory


def aleph_on(store, seen):
    """Its seconds with reading the facts and without, and its rules."""
    facts = (Facts.load(store, own) for own in seen.facts)
    problem = Problem.of(Examples.load(store, seen.examples), facts)
    # Every fact, as in the paper. `--learner aleph` leaves out those that cannot help.
    task = outside.Task(problem.facts, problem.decided, np.ones_like(problem.decided))
    tables = {name: task.rows(name, support=0) for name in problem.facts.relations}
    print(f"{sum(map(len, tables.values()))} facts of {len(problem.margin)} fit images")
    files = aleph.task_files(task, {name: rows for name, rows in tables.items() if rows}, {})
    deadline = time.monotonic() + 3600
    whole, ending = timed(run_program, aleph.command(), files, deadline, outside.MEMORY)
    rules = Theory(rules=[Rule(literals=own) for own in aleph.read_rules(ending.output, task)])
    return whole, float(aleph.FINISHED.search(ending.output)[1]), rules


def main():
    aleph.command()  # refuses now if there is none
    store, job, seen = stock_task("ants_bees").observe()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    def score(theory):
        request = EvaluateRequest(examples=seen.examples, facts=seen.facts, theory=theory)
        literals = length(theory.rules)
        held_out = evaluate(request, store).fidelity.held_out
        return f"held-out fidelity {held_out:.3f}, {literals} literals"

    request = InduceRequest(examples=seen.examples, facts=seen.facts, settings=job.settings.learner)
    ours = median_seconds(5, induce, request, store)
    whole, theirs, rules = aleph_on(store, seen)
    print(f"native: {ours:.2f} s with reading; {score(induce(request, store).theory)}")
    print(f"Aleph: {theirs:.1f} s, and {whole:.1f} s with reading; {score(rules)}")
    print(f"{theirs / ours:.0f}x, and {whole / ours:.0f}x with reading on both sides")


if __name__ == "__main__":
    main()
