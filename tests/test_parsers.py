"""Each parser reads what an independent writer wrote, and refuses all else with our own error."""

import csv
import io
import itertools
import json
import re
import unicodedata
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import corex
from corex.concepts import find_concept, parse_concept
from corex.errors import CorexError, InputError, LimitError
from corex.induction import outside
from corex.induction.constraints import Constraint, parse_constraints
from corex.induction.learners import aleph, popper
from corex.induction.theories import tidy
from corex.prolog.terms import atom
from corex.relations.domain import MAX_PROGRAM_BYTES, derive
from corex.settings import Settings, arities, check_constraints, check_theory
from corex.suggesting.words import MAX_WORDS, read_words
from corex.v1.common_pb2 import Decision, Layer
from corex.v1.relations_pb2 import Domain
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule, Theory
from corex.v1.verbalization_pb2 import ReadRatingsRequest, SheetKey
from corex.verbalization.prolog import program
from corex.verbalization.ratings import score
from corex.verbalization.result import describe_literal, read_theory
from corex.verbalization.sentences import Wording
from tests.test_learner import World
from tests.test_prolog import ARITIES, read, swipl, theories

many = settings(max_examples=200)
DECISION = Decision(target={"name": "x"})
SIGNS = {"pos": SIGN_POS, "neg": SIGN_NEG, "": SIGN_ANY}
# Bytes of a command line that are no UTF-8 arrive as surrogates.
any_text = st.text(st.characters() | st.sampled_from("\udc80\0\n ,():.'\\c1"), max_size=12)
gaps = st.sampled_from(["", " ", "  ", "\n\t"])


@st.composite
def mutated(draw, texts, noise=any_text):
    """With a few stretches cut out, repeated or replaced."""
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        cuts = [match.start() for match in re.finditer(r"\b|\W|$", text)]
        start = draw(st.integers(0, len(cuts) - 1))
        low, high = cuts[start], cuts[min(start + draw(st.integers(0, 4)), len(cuts) - 1)]
        text = text[:low] + draw(st.sampled_from(["", 2 * text[low:high]]) | noise) + text[high:]
    return text


# Concepts and constraints

layers = st.sampled_from(["", "features.3", "a:b", "c1", "not", "größe"])
channels = st.integers(0, 9_999_999)
concepts = st.builds(lambda layer, n: f"{layer}:c{n}".lstrip(":"), layers, channels)


@given(layers, channels)
def test_a_concept_s_name_gives_its_layer_and_channel(layer, channel):
    assert parse_concept(f"{layer}:c{channel}".lstrip(":")) == (layer, channel)


@many
@given(any_text | mutated(concepts))
@example("\udc80:c1")
def test_any_other_concept_is_refused(text):
    with suppress(InputError):
        layer, channel = find_concept(text, [Layer(name="a:b", channel_count=5)])
        assert re.fullmatch(f"(a:b:)?c0*{channel}", text)
        assert channel < layer.channel_count
    with suppress(InputError):
        assert all(own.channels for own in Settings(mask=text).message().masks)


@st.composite
def written_constraints(draw):
    """A text, and what it means."""

    def argument(name, sign):
        term = f"concept({draw(gaps)}'{name}',{draw(gaps)}{sign or '_'})"
        return draw(st.sampled_from([f"{sign}({name}{draw(gaps)})" if sign else name, term]))

    relation = draw(st.sampled_from(["", "has_a", "above_of", "not_near", "position"]))
    if not relation:
        return (name := draw(concepts)), Constraint(arguments=((name, SIGN_ANY),))
    own = draw(st.lists(st.tuples(concepts, st.sampled_from(list(SIGNS))), max_size=2))
    denial = draw(st.sampled_from(["", "not ", "\\+", "\\+ "]))
    inner = ["A"] * draw(st.integers(0, 1)) + [argument(*pair) for pair in own]
    text = denial + relation + (f"({f',{draw(gaps)}'.join(inner)})" if inner else "")
    return text, Constraint(relation, tuple((name, SIGNS[s]) for name, s in own), bool(denial))


@many
@given(st.lists(written_constraints(), max_size=3), st.sampled_from([",", " , ", ",\n"]))
def test_constraints_are_read_as_written(written, comma):
    meant = [constraint for _, constraint in written]
    assert parse_constraints(comma.join(text for text, _ in written)) == meant
    assert parse_constraints(map(str, meant)) == meant


@many
@given(any_text | mutated(written_constraints().map(lambda written: written[0])))
@example("pos(a b:c1)")
@example("c1()")
@example("\udc80:c1")
def test_any_text_is_refused_or_kept_in_a_spelling_that_means_the_same(text):
    try:
        learner = Settings(require=text).message().learner
    except InputError:
        return
    assert set(parse_constraints(learner.require)) == set(parse_constraints(text))
    with suppress(InputError):
        check_constraints(learner, ARITIES)


def test_a_misspelt_sign_is_not_taken_for_either_sign():
    with pytest.raises(InputError, match="is no constraint"):
        parse_constraints("has_a(A, concept(c1, positive))")


@pytest.mark.parametrize(
    "piece", ["(", "a(", " ", "not ", "a:", "pos( ", "concept(c1, ", "\\+", "."]
)
def test_a_megabyte_of_a_near_constraint_is_refused(piece):
    for text in (f"p({piece * 200_000}", f"p({piece * 200_000}!)"):
        with pytest.raises(InputError, match="is no constraint"):
            parse_constraints(text)


# What Aleph and Popper print

TASK = outside.Task(World(images=9).facts(), np.ones(9, bool), np.ones(9, bool))
constants = st.tuples(st.integers(0, 2047), st.sampled_from(["pos", "neg"]))
goals = st.tuples(st.just("has_a"), st.tuples(constants)) | st.tuples(
    st.sampled_from(["above_of", "left_of"]), st.tuples(constants, constants)
)
bodies = st.lists(st.lists(goals, min_size=1, max_size=3), max_size=3)
log_noise = any_text | st.sampled_from(["is_has_a(A)", "is_x(A,c1_pos)", "f(V0)", ",c1_pos", ",V1"])


def aleph_log(rules):
    log = "[found clause]\ntarget(A) :-\n   is_has_a(A,c9_pos).\n[best clause]\ntarget(i3).\n"
    for body in rules:
        parts = (f"is_{name}(A,{','.join(f'c{n}_{s}' for n, s in own)})" for name, own in body)
        log += "[best clause]\ntarget(A) :-\n   " + ", \n   ".join(parts) + ".\n[pos cover = 5]\n"
    return log


def popper_log(rules):
    log = "1.0s New best hypothesis:\n1.0s tp:5 fn:0\n"
    for body in rules:
        places = {own: f"V{k}" for k, own in enumerate((c for _, cs in body for c in cs), 1)}
        parts = [f"c{n}_{sign}(V0,{place})" for (n, sign), place in places.items()]
        parts += [f"is_{r}(V0,{places[cs[0]]},{places[cs[1]]})" for r, cs in body if cs[1:]]
        log += f"1.0s target(V0):- {','.join(parts[::-1])}.\n"
    return f"{log}1.0s {'*' * 20}\n"


def meaning(literals):
    """A relation implies the presence of its concepts."""
    signed = [(x.relation, *zip(x.concepts, x.signs, strict=True)) for x in literals]
    return {*signed, *(("has_a", concept) for _, *own in signed for concept in own)}


@pytest.mark.parametrize(("reader", "writer"), [(aleph, aleph_log), (popper, popper_log)])
class TestLogs:
    @given(bodies, st.integers(0, 600))
    def test_rules_are_read_as_printed_and_never_in_part(self, reader, writer, rules, cut):
        meant = [
            meaning(
                Literal(
                    relation=r, concepts=[f"c{n}" for n, _ in cs], signs=[SIGNS[s] for _, s in cs]
                )
                for r, cs in body
            )
            for body in rules
        ]
        assert list(map(meaning, reader.read_rules(writer(rules), TASK))) == meant
        found = list(map(meaning, reader.read_rules(writer(rules)[:cut], TASK)))
        assert found == meant[: len(found)]

    @many
    @given(st.data())
    def test_any_log_is_refused_or_gives_sound_rules(self, reader, writer, data):
        try:
            rules = reader.read_rules(data.draw(mutated(bodies.map(writer), log_noise)), TASK)
        except CorexError:
            return
        theory = Theory(rules=[Rule(literals=tidy(own)) for own in rules if own])
        check_theory(theory, arities(["alignment"], Domain()))

    def test_a_long_log_without_an_end_has_no_rule(self, reader, writer):
        opening = writer([[("has_a", [(1, "pos")])]]).replace(".", "").replace("*", "")
        assert reader.read_rules(opening * 30_000, TASK) == []

    def test_a_number_that_is_no_channel_is_refused(self, reader, writer):
        with pytest.raises(CorexError, match="The learner gave"):
            reader.read_rules(writer([[("has_a", [("9" * 5000, "pos")])]]), TASK)


# Rules that were edited in result.json

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | any_text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(any_text, inner, max_size=1),
    max_leaves=3,
) | st.sampled_from(["at_least", "c1", ["c1"], ["pos"], [{}], [{"relation": "missing"}], 1])
FIELDS = [*Literal.DESCRIPTOR.fields_by_name, "weight", "literals", "rules", "leak", "partial"]


def result_of(theory):
    rules = [
        {"literals": list(map(describe_literal, rule.literals))}
        | ({"weight": rule.weight} if rule.HasField("weight") else {})
        for rule in theory.rules
    ]
    return {
        "rules": rules,
        "partial": False,
        "leak": theory.leak if theory.HasField("leak") else None,
    }


@given(st.booleans().flatmap(theories))
def test_a_theory_is_read_back_from_its_result(theory):
    assert read_theory(json.loads(json.dumps(result_of(theory)))) == theory


@many
@given(st.booleans().flatmap(theories), st.data())
def test_an_edited_result_is_refused_or_can_be_put_into_words(theory, data):
    result = result_of(theory)
    places = [result, *result["rules"], *(x for rule in result["rules"] for x in rule["literals"])]
    data.draw(st.sampled_from(places))[data.draw(st.sampled_from(FIELDS))] = data.draw(json_values)
    try:
        check_theory(edited := read_theory(result), ARITIES)
    except InputError:
        return
    assert 0 <= edited.leak <= 1
    text = program(edited, DECISION, Domain())
    for rule in edited.rules:
        for concept in (name for literal in rule.literals for name in literal.concepts):
            assert concept in Wording(DECISION).sentence(rule)
            assert concept in text


# Ratings

KINDS = ["combined", "verbal", "visual"]
ORDERS = list(itertools.permutations(KINDS))[:4]
KEY = SheetKey(format=1, items=[{"id": f"bcd-{k}", "kinds": own} for k, own in enumerate(ORDERS)])
raters = st.text(st.sampled_from("ab ,;\t\"'\nß="), max_size=5).map("<{}>".format)
rankings = st.dictionaries(
    st.tuples(raters, st.integers(0, 3)), st.permutations([1, 2, 3]), min_size=1, max_size=8
)


def form(ranked, delimiter=",", order=range(5), quoting=csv.QUOTE_MINIMAL):
    rows = [["Rater", "item", "A", "B", "C"]] + [
        [rater, f"bcd-{item}", *(ranks[KINDS.index(kind)] for kind in ORDERS[item])]
        for (rater, item), ranks in ranked.items()
    ]
    writer = csv.writer(stream := io.StringIO(), delimiter=delimiter, quoting=quoting)
    writer.writerows([row[column] for column in order] for row in rows)
    return stream.getvalue()


def rated(content):
    return score(ReadRatingsRequest(key=KEY, files=[{"name": "form.csv", "content": content}]))


@given(
    rankings,
    st.sampled_from(",;\t"),
    st.permutations(range(5)),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
)
def test_a_form_is_read_however_it_was_saved(ranked, delimiter, order, quoting, encoding):
    ratings = rated(form(ranked, delimiter, order, quoting).encode(encoding))
    means = dict(zip(KINDS, np.mean(list(ranked.values()), 0), strict=True))
    assert {own.kind: own.mean_rank for own in ratings.kinds} == pytest.approx(means)
    assert (ratings.raters, ratings.rankings) == (len({rater for rater, _ in ranked}), len(ranked))


@many
@given(st.binary() | mutated(rankings.map(form)).map(lambda x: x.encode(errors="surrogatepass")))
def test_any_form_is_refused_or_gives_possible_scores(content):
    with suppress(InputError):
        ratings = rated(content)
        assert sum(own.mean_rank for own in ratings.kinds) == pytest.approx(6)
        assert -1 <= ratings.alpha <= 1


# Word lists


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers") / "file"


words = st.lists(st.text("abé猫-'", min_size=1), min_size=1, max_size=3).map(" ".join)


@given(
    st.lists(words.filter(lambda word: len(word) <= 60), min_size=1, unique=True),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n\t"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_word_list_is_read_however_it_was_saved(file, listed, newline, encoding):
    text = newline.join([*listed, listed[0].upper()])
    file.write_bytes(unicodedata.normalize("NFD", text).encode(encoding))
    assert read_words(file) == listed


@many
@given(st.binary() | any_text.map(lambda text: text.encode(errors="surrogatepass")))
def test_any_word_list_is_refused_or_gives_names(file, content):
    file.write_bytes(content)
    with suppress(InputError):
        for word in read_words(file):
            assert 0 < len(word.strip()) == len(word) <= 60
            assert not re.search("[\0-\x1f]", word)


def test_the_longest_word_list_is_read_and_a_huge_file_is_not(file):
    file.write_text("\n".join(f"{k:04}" + "\U0001f41d" * 56 for k in range(MAX_WORDS)), "utf-8")
    assert len(read_words(file)) == MAX_WORDS
    with file.open("wb") as stream:
        stream.truncate(2**40)  # takes no space
    with pytest.raises(LimitError, match="word list has at most"):
        read_words(file)
    with pytest.raises(LimitError, match="domain theory has at most"):
        Settings.given({"domain": file}).message()
    file.unlink()


# Prolog. Each example starts a process, so there are few, and each holds many cases.


@settings(max_examples=4)
@given(st.lists(st.text(max_size=8), min_size=50, max_size=50))
def test_swi_prolog_reads_any_text_back(file, texts):
    file.write_text("".join(f"t({atom(text)}).\n" for text in texts), "ascii")
    found = swipl("forall(t(T), (atom_codes(T, C), writeln(C)))", file)
    assert ["".join(map(chr, json.loads(codes))) for codes in found] == texts


# A goal on the image I, and on which of a world's images it holds.
conditions = st.recursive(
    st.integers(0, 3).map(lambda c: (f"has_a(I, concept(c{c}, _))", lambda has: has[:, c]))
    | st.sampled_from(
        ["'%'", "'a.\\n'", "'/*'", "'é'", "'it''s'", "(:-)", "- 1", "0'.", '"> !"']
    ).map(lambda term: (f"ground([{term}])", lambda has: np.ones(len(has), bool))),
    lambda inner: st.one_of(
        st.builds(lambda a: (f"\\+ /* not. */ ({a[0]})", lambda has: ~a[1](has)), inner),
        st.builds(
            lambda a, b: (f"({a[0]}), % and\n({b[0]})", lambda h: a[1](h) & b[1](h)), inner, inner
        ),
        st.builds(lambda a, b: (f"{a[0]} ; {b[0]}", lambda h: a[1](h) | b[1](h)), inner, inner),
    ),
    max_leaves=5,
)


def domain_text(bodies):
    return "".join(f"p{k}(I) :- {body}.\n" for k, (body, _) in enumerate(bodies))


@settings(max_examples=4)
@given(st.lists(conditions, min_size=12, max_size=12))
def test_a_domain_theory_means_what_was_written(bodies):
    world = World(images=16, concepts=4)
    facts = derive(world.facts(), read(domain_text(bodies)))
    for k, (_, holds) in enumerate(bodies):
        assert facts.holds(Literal(relation=f"p{k}")).tolist() == holds(world.has).tolist()


@settings(max_examples=15)
@given(mutated(st.lists(conditions, min_size=1, max_size=2).map(domain_text), st.text(max_size=4)))
@example("p().")
@example("p(_) :- 1.")
@example("X.")
def test_any_domain_theory_is_refused_or_reads_as_itself_again(text):
    try:
        domain = read(text)
    except InputError:
        return
    assert read(domain.program) == domain


def test_the_longest_domain_theory_gives_a_run(vote_run, file):
    """SWI-Prolog writes it back with more spaces."""
    text = ":-module(domain,[p/1]).p(I):-has_a(I,concept(c0,_)).".replace(".p", ". p")
    file.write_text(
        text.ljust(MAX_PROGRAM_BYTES % 10 + 100) + "q(a,b,c). " * (MAX_PROGRAM_BYTES // 10 - 10)
    )
    assert file.stat().st_size == MAX_PROGRAM_BYTES
    corex.relearn(vote_run, domain=file, require="p", out=vote_run)
    assert corex.relearn(vote_run, forbid="c3").rules[0]["text"] == "yes, if p holds."
