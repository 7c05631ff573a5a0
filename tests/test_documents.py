"""Sentences, Prolog and the report. Users' text stays text in each."""

import subprocess
from html.parser import HTMLParser

import pytest

from corex.v1.common_pb2 import Decision
from corex.v1.relations_pb2 import Domain
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Rule, Theory
from corex.verbalization.prolog import program
from corex.verbalization.sentences import Wording
from tests import tools
from tests.test_relations import literal

NAMES = ["arg", "it's", "猫", "a\\", "'). :- halt(3). %", "{a} {0}", "<script>&amp;", "c0"]
THEORY = Theory(
    rules=[
        Rule(literals=[literal("above_of", 1, 2, signs=[SIGN_POS, SIGN_ANY])]),
        Rule(
            literals=[
                literal("has_a", 3, negated=True),
                literal("has_a", 1, signs=[SIGN_NEG]),
                literal("has_a", 4, negated=True),
            ]
        ),
    ]
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", NAMES)
def test_sentences(name):
    assert [Wording(Decision(target={"name": name})).sentence(rule) for rule in THEORY.rules] == [
        f"{name}, if c1 is above c2, and c1 speaks for {name}.",
        f"{name}, if c1 speaks against {name}, and c3 and c4 are absent.",
    ]


@pytest.mark.parametrize("name", NAMES)
def test_swi_prolog_proves_the_theory_and_reads_the_name_back(name, tmp_path):
    facts = """
        image(i1). image(i2). image(i3). image(i4).
        above_of(i1, concept(c1, pos), concept(c2, neg)).
        above_of(i2, concept(c1, neg), concept(c2, neg)).
        has_a(i3, concept(c1, neg)). has_a(i4, concept(c1, neg)). has_a(i4, concept(c3, pos)).
    """
    (tmp_path / "t.pl").write_text(
        program(THEORY, Decision(target={"name": name}), Domain()) + facts
    )
    goal = "forall(is_class(I, N), (atom_codes(N, C), format('~w ~w~n', [I, C])))"
    command = [tools.program("swipl"), "-g", goal, "-t", "halt", tmp_path / "t.pl"]
    done = subprocess.run(command, capture_output=True, text=True, env={"LC_ALL": "C"}, timeout=60)
    codes = ",".join(str(ord(character)) for character in name)
    assert (done.stdout, done.stderr) == (f"i1 [{codes}]\ni3 [{codes}]\n", "")


def test_the_program_is_ascii_whatever_the_name():
    text = program(THEORY, Decision(target={"name": "猫's\\"}), Domain())
    assert "is_class(A, '\\u732b\\u0027s\\u005c') :-" in text
    assert "    \\+ has_a(A, concept(c3, _)),\n    has_a(A, concept(c1, neg))," in text
