"""SWI-Prolog and ProbLog beside our evaluator, and domain theories in the sandbox."""

import json
import subprocess
import time

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from problog import get_evaluatable
from problog.program import PrologString

import corex
from corex.errors import LimitError, MissingProgramError
from corex.induction.theories import probability, says_target
from corex.programs import run_program
from corex.prolog import swi
from corex.relations.domain import derive, read_domain
from corex.relations.prolog_facts import facts_text
from corex.store import open_store
from corex.v1.common_pb2 import Decision
from corex.v1.relations_pb2 import Domain, ReadDomainRequest
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule, Theory
from corex.verbalization.prolog import problog_rules, program
from tests import tools, toys
from tests.test_cli import corex as cli
from tests.test_learner import World
from tests.test_questions import first, squares_in

DECISION = Decision(target={"name": "it's"})
DOMAIN = """
    :- module(domain, [crowded/1, topmost/2, next_above/3]).
    :- table higher/3.
    higher(I, A, B) :- above_of(I, A, B).
    higher(I, A, C) :- higher(I, A, B), higher(I, B, C).  % would not end without its table
    crowded(I) :- aggregate_all(count, has_a(I, _), N), N > 2.
    topmost(I, A) :- A = concept(_, pos), \\+ higher(I, _, A).
    next_above(I, A, B) :- higher(I, A, B), \\+ (higher(I, A, C), higher(I, C, B)).
"""
ARITIES = {"has_a": 1, "above_of": 2, "right_of": 2, "crowded": 0, "topmost": 1, "next_above": 2}


@st.composite
def literals(draw):
    relation = draw(st.sampled_from(list(ARITIES)))
    concepts = draw(st.permutations(["c0", "c1", "c2", "c3"]))[: ARITIES[relation]]
    signs = [draw(st.sampled_from([SIGN_ANY, SIGN_ANY, SIGN_POS, SIGN_NEG])) for _ in concepts]
    return Literal(relation=relation, concepts=concepts, signs=signs, negated=draw(st.booleans()))


@st.composite
def counts(draw):
    concepts = draw(st.permutations(["c0", "c1", "c2", "c3"]))[: draw(st.integers(1, 4))]
    return Literal(
        relation="at_least",
        count=draw(st.integers(1, len(concepts))),
        concepts=concepts,
        signs=[draw(st.sampled_from([SIGN_ANY, SIGN_POS, SIGN_NEG])) for _ in concepts],
        absent=[draw(st.booleans()) for _ in concepts],
        negated=draw(st.booleans()),
    )


@st.composite
def theories(draw, weighted):
    chance = st.integers(0, 1000).map(lambda n: n / 1000) if weighted else st.none()
    body = st.lists(literals() | counts(), min_size=1, max_size=3)
    rule = st.builds(Rule, literals=body, weight=chance)
    return Theory(rules=draw(st.lists(rule, max_size=3)), leak=draw(chance))


def read(text):
    request = ReadDomainRequest(program=text, settings={"sets": ["alignment"]})
    return read_domain(request, open_store()).domain


def swipl(goal, *files):
    command = [tools.program("swipl"), "-g", goal, "-t", "halt", *files]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    world = World(images=40, concepts=4, rate=0.7)
    world.positive = world.random.random(world.has.shape) < 0.6
    request = ReadDomainRequest(program=DOMAIN, settings={"sets": ["alignment"]})
    world.domain = read_domain(request, open_store(tmp_path_factory.mktemp("store"))).domain
    world.derived = derive(world.facts(), world.domain)
    return world


def chances(world, theory):
    fired = np.array([world.derived.fires(rule) for rule in theory.rules], bool).reshape(-1, 40)
    return probability(theory, fired.T)


def test_a_domain_theory_s_facts_are_those_of_its_definitions(world):
    def holds(relation, *concepts):
        signs = [SIGN_ANY] * len(concepts)
        return world.derived.holds(Literal(relation=relation, concepts=concepts, signs=signs))

    y = np.where(world.has, world.y, np.inf)
    place = np.where(world.has, y.argsort(1).argsort(1), np.nan)
    assert (holds("crowded") == (world.has.sum(1) > 2)).all()
    assert (holds("topmost", "c1") == (place[:, 1] == 0) & world.positive[:, 1]).all()
    assert (holds("next_above", "c2", "c0") == (place[:, 2] + 1 == place[:, 0])).all()


@settings(max_examples=30)
@given(st.booleans().flatmap(theories))
def test_swi_prolog_and_our_evaluator_cover_the_same_images(world, tmp_path_factory, theory):
    folder, stated = tmp_path_factory.mktemp("prolog"), ["has_a", "above_of", "right_of"]
    facts = "".join(facts_text(world.facts(), k, f"i{k}", stated) for k in range(40))
    text = program(theory, DECISION, world.domain) + "".join(sorted(facts.splitlines(True)))
    (folder / "all.pl").write_text(text)
    covered = swipl("forall(is_class(I, 'it''s'), writeln(I))", folder / "all.pl")
    assert set(covered) == {f"i{k}" for k in np.flatnonzero(says_target(chances(world, theory)))}


@settings(max_examples=20)
@given(theories(weighted=True))
def test_problog_gives_the_same_probabilities(world, theory):
    facts = "".join(facts_text(world.derived, k, f"i{k}", ARITIES) for k in range(12))
    assert problog_chances(problog_rules(theory, DECISION) + facts) == pytest.approx(
        chances(world, theory)[:12].tolist()
    )


def problog_chances(text):
    found = get_evaluatable().create_from(PrologString(text)).evaluate()
    by_image = {int(str(query.args[0])[1:]): chance for query, chance in found.items()}
    return [by_image[index] for index in sorted(by_image)]


@pytest.mark.parametrize("learner", ["native", "probabilistic"])
def test_the_exported_files_give_the_run_s_decisions(learner, vote_run, tmp_path):
    run = corex.relearn(vote_run, learner=learner, require="above_of", out=vote_run)
    assert cli("export", vote_run, "--out", tmp_path / "out").exit_code == 0
    files = [tmp_path / "out" / name for name in ("theory.pl", "facts.pl", "examples.pl")]
    images = run.result["images"]
    for goal, wanted in {
        "is_class(I, yes)": lambda image: image["explainer"],
        "pos(is_class(I, yes))": lambda image: image["model"],
        "held_out(I)": lambda image: image["split"] == "held_out",
    }.items():
        found = swipl(f"forall(({goal}, image_path(I, P)), writeln(P))", *files)
        assert set(found) == {image["path"] for image in images if wanted(image)} != set()
    assert problog_chances((tmp_path / "out/theory.problog").read_text()) == pytest.approx(
        [image.get("probability", float(image["explainer"])) for image in images]
    )


def test_the_learner_uses_a_domain_theory_and_swi_prolog_proves_it(vote_run, votes, tmp_path):
    (tmp_path / "d.pl").write_text(
        "\ufeff% Grün und Blau\r\ncool(concept(c1, _)). cool(concept(c2, _)).\r\n"
        ":- module(domain, [enough/1]).\r\n"
        "enough(I) :- has_a(I, concept(c0, _)).\r\n"
        "enough(I) :- has_a(I, A), has_a(I, B), A \\== B, cool(A), cool(B).\r\n",
        "utf-8",
    )
    again = corex.relearn(vote_run, domain=tmp_path / "d.pl")
    direct = corex.explain(
        toys.Vote(), votes, target="yes", domain=tmp_path / "d.pl", verify="none"
    )
    for run in (again, direct):
        assert [rule["text"] for rule in run.rules] == ["yes, if enough holds."]
    (tmp_path / "d.pl").unlink()
    assert corex.apply(again, votes)["fidelity"] == 1
    again.save(tmp_path / "again")
    proof = corex.why(tmp_path / "again", votes / first(votes, "gb"), prove=True)["proof"]
    steps = [(step["depth"], step["goal"]) for step in proof["steps"] if step["holds"]]
    assert proof["proved"]
    assert {(0, "is_class(i, yes)"), (1, "enough(i)"), (2, "cool(concept(c2, pos))")} <= set(steps)
    assert not corex.relearn(again, forbid="enough").result["changes"]["kept"]


def test_a_predicate_that_never_holds_is_named_and_none_holds_for_an_absent_concept(
    vote_run, votes, tmp_path
):
    (tmp_path / "d.pl").write_text("hot(I) :- has_a(I, c0).\nany(_, _).")
    run = corex.relearn(vote_run, domain=tmp_path / "d.pl", require="any(c0)")
    assert "The domain theory's hot held on no fit image" in repr(run)
    steps = corex.why(run, first(votes, "g"), prove=True)["proof"]["steps"]
    assert {step["holds"] for step in steps if step["goal"].startswith("any(")} == {False}


def test_a_proof_shows_the_goals_that_fail(vote_run, votes):
    path = first(votes, "g")
    proof = json.loads(cli("why", vote_run, path, "--prove", "--json").stdout)["proof"]
    assert (squares_in(path), proof["proved"]) == ("g", False)
    assert [step["goal"] for step in proof["steps"] if step["depth"] and not step["holds"]] == [
        "has_a(i, concept(c0, _))",
        "has_a(i, concept(c2, _))",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(I) :- shell('touch {file}').", "shell/1, which is not allowed"),
        ("p(I) :- open('{file}', write, S), close(S).", "not allowed in the sandbox"),
        (":- shell('touch {file}').\np(_).", "directive"),
        (":- initialization(shell('touch {file}')).\np(_).", "directive"),
        ("p(I) :- G = shell('touch {file}'), call(G).", "a variable"),
        ("p(I) :- assertz((q :- shell('touch {file}'))), q.", "cannot be used"),
        ("user:goal_expansion(_, shell('touch {file}')).", "may not define"),
        ("p(_) :- print_message(error, format('~@', [shell('touch {file}')])).", "not allowed"),
        ("p(_) :- throw(error(format('~@', [shell('touch {file}')]), _)).", "not allowed"),
        ('p(_) :- format("> 0 -1 -1~n"), fail.', "format/1, which is not allowed"),
        ("p(_) :- maplist([X]>>shell, [a], ['touch {file}']).", "shell/1"),
        ("p(_) :- setof(X, Y^(system:shell('touch {file}')), _).", "cannot be used"),
        (":- module(d, [p/1]).\np(_).\nunused :- shell('touch {file}').", "shell/1"),
        ("p(_) :- call(shell, 'touch {file}', _, a, b, c).\ncall(_, _, _, _, _, _).", "not define"),
        ("has_a(_, _).", "CoReX states"),
        ("is_class(_, yes).", "may not define"),
        ("p(I) :- q(I).", "q/1, which neither"),
        ("p(I) :- close_to(I, _, _).", "close_to/3, which neither"),
        ("p(I).\n\nq(I :- x.", "Line 3 has a syntax error"),
        ("p(I) :- X is I + 1, X > 0.", "p/1 failed on an image"),
        ("p(_, _, _, _).", "offers 0 predicates"),
        ("% nothing", "no clause"),
        ("p(I) :- p(I), p(I).", "endless recursion"),
        ("p(_).\n" * 9000, "at most 16,384 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_domain_theory_is_refused_and_does_nothing(text, message, tmp_path):
    with pytest.raises(corex.InputError, match=message):
        read(text.replace("{file}", str(tmp_path / "touched")))
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("text", "limits", "message"),
    [
        ("p(_) :- repeat, fail.", {"SECONDS": 6}, "1 seconds"),
        ("p(_) :- numlist(1, 9000000, L), L = [_|_], repeat, fail.", {"MEMORY": 2**27}, "128 MiB"),
    ],
)
def test_the_child_is_stopped_at_its_limits(text, limits, message, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(swi, name, value)
    before = psutil.Process().children()
    with pytest.raises(LimitError, match=message):
        read(text)
    assert psutil.Process().children() == before


def test_a_program_that_was_never_read_is_vetted_too(world, tmp_path):
    text = f":- module(domain, [p/1]). p(_). q(_) :- shell('touch {tmp_path}/touched')."
    with pytest.raises(corex.InputError, match="not allowed"):
        derive(world.facts(), Domain(program=text, predicates=[{"name": "q"}]))


def test_reading_keeps_a_program_s_meaning(world, tmp_path):
    domain = read(
        "p(I) :- X = '$VAR'(0), X \\== I, atom_length('größe', 5), "
        "atom_length('a\\nb', 3), _ = (+) .\n"
        "q(I) :- findall(C, has_a(I, C), All), foldl([_, N, M]>>succ(N, M), All, 0, 4)."
    )
    facts = derive(world.facts(), domain)
    assert facts.holds(Literal(relation="p")).all()
    assert (facts.holds(Literal(relation="q")) == world.has.all(1)).all()
    (tmp_path / "t.pl").write_text(program(Theory(), DECISION, domain), "utf-8")
    assert swipl("p(i), writeln(yes)", tmp_path / "t.pl") == ["yes"]


def test_a_program_s_output_counts_against_its_memory():
    ending = run_program(["yes"], {}, time.monotonic() + 60, 2**26)
    assert (ending.overran, len(ending.output)) == ("memory", 2**23)


def test_a_short_output_takes_little_memory_whatever_the_limit():
    assert run_program(["echo", "a"], {}, time.monotonic() + 60, 2**60).output == "a\n"


def test_the_child_sees_no_secret(monkeypatch):
    monkeypatch.setenv("COREX_TOKEN", "secret")
    ending = run_program(["/usr/bin/env"], {}, time.monotonic() + 60, 2**30)
    assert "PATH=" in ending.output
    assert "secret" not in ending.output


def test_without_swi_prolog_only_its_features_refuse(vote_run, votes, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "d.pl").write_text("p(_).")
    run = corex.explain(toys.Vote(), votes, target="yes", verify="none")
    assert corex.why(run, "yes/0_r.png")["explainer"]
    assert "facts.pl" in corex.export(run, tmp_path / "out")["exported"]
    with pytest.raises(MissingProgramError, match="apt install swi-prolog"):
        corex.why(run, "yes/0_r.png", prove=True)
    done = cli("relearn", vote_run, "--domain", tmp_path / "d.pl")
    assert (done.exit_code, "apt install swi-prolog" in done.stderr) == (2, True)
