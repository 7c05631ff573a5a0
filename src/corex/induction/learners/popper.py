"""The user's copy of Popper 5 as a learner, in its noisy mode.

Popper has no constants, so a signed concept is a predicate that binds a variable. In the paper's
setting A concepts bind the variables for relations to test. In setting B it is the other way round.
"""

import os
import re
import time
from functools import partial
from pathlib import Path

from corex.induction import outside
from corex.induction.outside import PREFIX, Task
from corex.induction.problem import MIN_COVER
from corex.programs import run_program
from corex.relations.definitions import PRESENCE
from corex.v1.theory_pb2 import Literal

SUPPORT_SHARE = 0.02  # of the fit images: a literal that holds on fewer targets is left out
SEARCH_SHARE = 0.8  # of the time; its own limit does not bound its last stage
_END = "*" * 20  # of a hypothesis in its log
_BIAS = """\
head_pred(target,1).
type(target,(image,)).
direction(target,(in,)).
max_vars(4).
max_body(4).
named(C,V):- body_literal(C,P,2,(_,V)), concept(P).
related(C,V):- body_literal(C,P,2,(_,V)), not concept(P).
related(C,V):- body_literal(C,_,3,(_,V,_)).
related(C,V):- body_literal(C,_,3,(_,_,V)).
:- related(C,V), not named(C,V).
:- body_literal(C,P,2,(_,V)), only_related(P), not related(C,V).
"""


def locate() -> tuple[Path, Path]:
    """Its Python, and its script."""
    script = outside.named_file("COREX_POPPER", "popper.py in your copy of Popper 5")
    own = script.parent / ".venv/bin/python"
    if own.is_file() and not os.environ.get("COREX_POPPER_PYTHON"):
        return own, script
    what = "a Python with Popper's dependencies, or run `uv sync` in Popper's folder"
    return outside.named_file("COREX_POPPER_PYTHON", what), script


def induce(task: Task, deadline: float, concepts_first: bool) -> tuple[list[list[Literal]], bool]:
    if not (files := task_files(task, concepts_first)):
        return [], False
    seconds = max(SEARCH_SHARE * (deadline - time.monotonic()), 1)
    command = [*map(str, locate()), ".", "--noisy", "--timeout", f"{seconds:.0f}"]
    ending = run_program(command, files, deadline, outside.MEMORY)
    rules = read_rules(ending.output, task)
    if "SOLUTION" not in ending.output and ending.overran != "time" and not rules:
        raise outside.failure("Popper", ending)
    return rules, "SOLUTION" not in ending.output or "TIMEOUT" in ending.output


def task_files(task: Task, concepts_first: bool) -> dict[str, str]:
    """Empty if there is nothing to learn from."""
    support = max(MIN_COVER, int(SUPPORT_SHARE * task.images.sum()))
    tables = task.tables(support)
    alone = {constant for _, constant in tables.pop(PRESENCE, [])}
    related = {constant for rows in tables.values() for row in rows for constant in row[1:]}
    concepts = sorted(related | alone if concepts_first else related)
    if not (tables or concepts):
        return {}
    concept_way, relation_way = ("out", "in") if concepts_first else ("in", "out")
    bias, facts = [_BIAS], []
    for concept in concepts:
        bias += [f"concept({concept}).", _declaration(concept, 1, concept_way)]
        bias += [f"only_related({concept})."] * (concept not in alone)
    present = sorted(task.rows(PRESENCE, support, constrained=False), key=lambda row: row[1])
    facts += [f"{name}({image},{name})." for image, name in present if name in concepts]
    for name, rows in tables.items():
        bias.append(_declaration(PREFIX + name, task.facts.arity(name), relation_way))
        facts += [f"{PREFIX}{name}({','.join(row)})." for row in rows]
    examples = [
        f"{word}(target({image}))."
        for word, side in (("pos", True), ("neg", False))
        for image in task.examples(side)
    ]
    parts = {"bias.pl": bias, "bk.pl": facts, "exs.pl": examples}
    return {name: "\n".join(lines) + "\n" for name, lines in parts.items()}


def read_rules(log: str, task: Task) -> list[list[Literal]]:
    """The last hypothesis that it printed in full."""
    texts = re.split(r"(?:New best hypothesis:|\* SOLUTION \*+)\n", log)[1:]
    blocks = [text.partition(_END)[0] for text in texts if _END in text]
    bodies = re.findall(r"target\(V0\):-(.*)\.", blocks[-1] if blocks else "")
    return [rule for body in bodies if (rule := _rule(body, task))]


def _declaration(name: str, concepts: int, way: str) -> str:
    types, ways = ",".join(["concept"] * concepts), ",".join([way] * concepts)
    return (
        f"body_pred({name},{concepts + 1}).\n"
        f"type({name},(image,{types})).\n"
        f"direction({name},(in,{ways}))."
    )


def _rule(body: str, task: Task) -> list[Literal]:
    """Empty if it leaves a concept open, which our rules cannot say."""
    goals = [(name, own.split(",")[1:]) for name, own in re.findall(r"\b(\w+)\(([^()]*)\)", body)]
    bound = {v: name for name, variables in goals if not name.startswith(PREFIX) for v in variables}
    if any(variable not in bound for _, variables in goals for variable in variables):
        return []
    return [
        task.literal(
            name.removeprefix(PREFIX) if name.startswith(PREFIX) else PRESENCE,
            [bound[variable] for variable in variables],
        )
        for name, variables in goals
    ]


LEARNERS = {
    "popper": outside.learner(partial(induce, concepts_first=True), locate),
    "popper-b": outside.learner(partial(induce, concepts_first=False), locate),
}
