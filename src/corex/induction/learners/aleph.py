"""The user's copy of Aleph 5 as a learner."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from corex.induction import outside
from corex.induction.outside import PREFIX, Task
from corex.induction.problem import MIN_COVER
from corex.programs import run_program
from corex.prolog.swi import swipl
from corex.prolog.terms import quoted
from corex.v1.theory_pb2 import Literal

NOISE_SHARE = 0.02  # of the fit images: the others that a rule may cover, and the fewest targets
FINISHED = re.compile(r"^finished in (\S+)$", re.M)
_CLAUSE = re.compile(r"\s*target\(\w+\)\s*:-([^.]*)\.")
_GOAL = (
    "set_stream(user_output, buffer(line)), consult({aleph}), read_all(task), "
    "get_time(A), induce, get_time(B), Seconds is B - A, format('~nfinished in ~w~n', [Seconds])"
)


def locate() -> tuple[str, Path]:
    what = "your copy of Aleph 5, such as prolog/aleph_orig.pl of github.com/friguzzi/aleph"
    file = outside.named_file("COREX_ALEPH", what)
    return swipl(), file


def induce(task: Task, deadline: float, noisy: bool) -> tuple[list[list[Literal]], bool]:
    """Unless `noisy` it has its defaults, as in the paper, and no rule covers any other image."""
    noise = max(1, int(NOISE_SHARE * task.images.sum()))
    settings = {"noise": noise, "minpos": max(noise, MIN_COVER)} if noisy else {}
    if not (tables := task.tables(settings.get("minpos", 1))):
        return [], False
    ending = run_program(command(), task_files(task, tables, settings), deadline, outside.MEMORY)
    rules = read_rules(ending.output, task)
    if (
        not FINISHED.search(ending.output)
        and ending.overran != "time"
        and not (ending.overran and rules)
    ):
        raise outside.failure("Aleph", ending)
    return rules, ending.overran is not None


def command() -> list[str]:
    prolog, aleph = locate()
    goal = _GOAL.format(aleph=quoted(str(aleph)))
    return [prolog, "--stack-limit=4g", "-g", goal, "-t", "halt"]


def task_files(
    task: Task, tables: Mapping[str, list[tuple[str, ...]]], settings: Mapping[str, int]
) -> dict[str, str]:
    lines = [f":- set({name}, {value})." for name, value in settings.items()]
    lines.append(":- modeh(1, target(+image)).")
    for name, rows in tables.items():
        arity = task.facts.arity(name)
        lines.append(f":- modeb(*, {PREFIX}{name}(+image{', #concept' * arity})).")
        lines.append(f":- determination(target/1, {PREFIX}{name}/{arity + 1}).")
        lines += [f"{PREFIX}{name}({', '.join(row)})." for row in rows]
    examples = {
        f"task.{suffix}": "".join(f"target({image}).\n" for image in task.examples(side))
        for suffix, side in (("f", True), ("n", False))
    }
    return {"task.b": "\n".join(lines) + "\n", **examples}


def read_rules(log: str, task: Task) -> list[list[Literal]]:
    """From the log, which has each rule as it is found. A memorised image has no body."""
    clauses = (_CLAUSE.match(text) for text in log.split("[best clause]")[1:])
    return [
        [
            task.literal(name, re.findall(r",\s*(\w+)", arguments))
            for name, arguments in re.findall(rf"\b{PREFIX}(\w+)\(([^()]*)\)", body)
        ]
        for body in (clause[1] for clause in clauses if clause)
    ]


LEARNERS = {
    "aleph": outside.learner(partial(induce, noisy=True), locate),
    "aleph-strict": outside.learner(partial(induce, noisy=False), locate),
}
