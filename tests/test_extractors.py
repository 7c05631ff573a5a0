"""Each extractor recovers a planted rule, and all of them behave as estimators."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import corex
from corex import table_settings
from corex.prolog.terms import quoted
from corex.tabular.columns import Columns
from corex.tabular.extractors import ranges
from corex.tabular.extractors.boxes import best_stretch
from corex.tabular.extractors.splits import Splitter
from corex.tabular.task import Task
from tests import tools
from tests.planted_tables import JOBS, lender, people

ESTIMATORS = corex.NativeRules, corex.C45Pane, corex.Refne, corex.Trepan, corex.RxREN, corex.RxNCM
METHODS = dict(zip(table_settings.METHODS, ESTIMATORS, strict=True))
each_method = pytest.mark.parametrize("method", METHODS)


def conditions(rule):
    return {own["column"]: (own.get("above"), own.get("up_to")) for own in rule["literals"]}


@each_method
def test_a_name_and_its_estimator_give_the_same_rules(method):
    rows = people(400)
    found = corex.rules(rows, model=lender, method=method)
    fitted = METHODS[method](lender).fit(rows.drop(found.result["held_out_rows"]))
    assert fitted.prolog_ == found.prolog


@each_method
def test_a_planted_box_is_recovered(method):
    fitted, new = METHODS[method](lender).fit(people(4000)), people(4000, seed=1)
    assert (fitted.predict(new) == lender(new)).mean() > 0.99
    named = {
        x["column"] for r in fitted.rules_ for own in r["literals"] for x in own.get("parts", [own])
    }
    assert named == {"age", "income"}
    if method in ("rxren", "rxncm"):
        box = next(conditions(own) for own in fitted.rules_ if own["label"] == "yes")
        assert box == {"age": (30, 60), "income": (pytest.approx(40, abs=0.5), None)}


def test_the_native_learner_states_a_box_in_two_conditions():
    rows = people(4000)
    fitted = corex.NativeRules().fit(rows, lender(rows))
    assert [own["label"] for own in fitted.rules_] == ["yes", "no"]
    assert conditions(fitted.rules_[0]) == {
        "age": (30, 60),
        "income": (pytest.approx(40, abs=0.3), None),
    }


def test_the_native_learner_does_not_learn_noise():
    rows, new = people(4000), people(4000, seed=1)
    said = (lender(rows) == "yes") ^ (np.random.default_rng(0).random(4000) < 0.1)
    fitted = corex.NativeRules().fit(rows, said)
    assert len(fitted.rules_) <= 4
    assert (fitted.predict(new) == (lender(new) == "yes")).mean() > 0.99


@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_trepan_recovers_two_of_three(kind):
    rows = pd.DataFrame(np.random.default_rng(0).random((2000, 5)), columns=list("abcde"))
    if kind == "categories":
        rows = (rows > 0.5).map({True: "on", False: "off"}.get)

    def vote(own):
        on = own[list("ace")] == "on" if kind == "categories" else own[list("ace")] > 0.5
        return on.sum(axis=1) >= 2

    fitted = corex.Trepan(vote).fit(rows)
    assert len(fitted.rules_) == 2
    for rule in fitted.rules_:
        (literal,) = rule["literals"]
        assert (literal["relation"], literal["count"]) == ("at_least", 2)
        assert sorted(own["column"] for own in literal["parts"]) == list("ace")
    assert (fitted.predict(rows) == vote(rows)).mean() > 0.995


def test_refne_needs_at_most_three_conditions_and_leaves_the_rest_uncovered():
    rows = pd.DataFrame(
        np.random.default_rng(0).choice(["x", "y"], (2000, 5)), columns=list("abcde")
    )
    three = corex.Refne(lambda own: (own[list("abc")] == "x").sum(axis=1) % 2).fit(rows)
    assert sorted(len(own["literals"]) for own in three.rules_) == [3] * 8
    assert (
        corex.Refne(lambda own: (own[list("abcd")] == "x").sum(axis=1) % 2).fit(rows).rules_ == []
    )


def test_rxren_prunes_a_column_that_changes_under_one_percent():
    def model(rows):
        return (rows.income > 50) | (rows.noise > 2.6)

    def named(**options):
        fitted = corex.RxREN(model, **options).fit(people(4000))
        return {name for own in fitted.rules_ for name in conditions(own)}

    assert (named(), "noise" in named(tolerance=0)) == ({"income"}, True)


@pytest.mark.parametrize("method", ["rxren", "rxncm"])
def test_more_columns_cost_no_more_queries(method, monkeypatch):
    monkeypatch.setattr(ranges, "COLUMNS", 5)
    rows, queries = np.random.default_rng(0).random((1000, 60)), []

    def model(own):
        queries.append(1)
        return (own[:, 7] > 0.3) & (own[:, 55] < 0.6)

    fitted = METHODS[method](model).fit(rows)
    assert len(queries) <= 4 * 5 + 3
    assert (fitted.predict(rows) == model(rows)).mean() > 0.99


@each_method
def test_categories_gaps_and_many_classes(method):
    def model(rows):
        return np.select([rows.income.isna(), rows.job == JOBS[1], rows.age > 50], [7, 3, 1], 0)

    rows, new = people(3000, gaps=True), people(3000, seed=1, gaps=True)
    fitted = METHODS[method](model).fit(rows)
    assert (fitted.predict(new) == model(new)).mean() > (0.99 if "rx" not in method else 0.85)
    assert fitted.predict(new.assign(job="unheard of")).dtype == model(new).dtype
    assert clone(fitted).fit(rows).rules_ == fitted.rules_


@each_method
def test_swi_prolog_gives_the_same_classes(method, tmp_path):
    def model(rows):
        score = (rows.age > 40) * 1 + ~(rows.income < 30) + rows.job.isin(JOBS[1:3])
        return np.array(["no", "it's \\ 猫"])[(score >= 2).astype(int)]

    fitted, rows = METHODS[method](model).fit(people(gaps=True)), people(120, seed=2, gaps=True)
    rows.loc[:9, "job"] = "new"
    facts = [f"row({number})." for number in rows.index] + [
        f"value({number}, {name}, {quoted(value) if isinstance(value, str) else value})."
        for name in rows
        for number, value in rows[name].dropna().items()
    ]
    (tmp_path / "t.pl").write_text(fitted.prolog_ + "\n".join(facts))
    goal = "forall(is_class(R, C), (C == no -> format('~w no~n', [R]) ; format('~w yes~n', [R])))"
    command = [tools.program("swipl"), "-g", goal, "-t", "halt", tmp_path / "t.pl"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    proved = {int(row): side == "no" for row, side in map(str.split, done.stdout.splitlines())}
    assert (done.stderr, len(proved) >= (90 if method == "refne" else 120)) == ("", True)
    assert list(proved.values()) == (fitted.predict(rows) == "no")[list(proved)].tolist()


@pytest.mark.filterwarnings("ignore")
def test_the_native_learner_passes_scikit_learns_checks():
    results = check_estimator(corex.NativeRules(), on_fail=None)
    assert [own["check_name"] for own in results if own["status"] == "failed"] == []


@each_method
def test_an_estimator_on_arrays_is_explained(method):
    rows = np.random.default_rng(0).random((800, 3))
    tree = DecisionTreeClassifier().fit(rows, np.where(rows[:, 1] > 0.3, "high", "low"))
    fitted = METHODS[method](tree).fit(rows, np.zeros(800))  # true labels steer nothing
    assert fitted.score(rows, tree.predict(rows)) > 0.99


@pytest.mark.parametrize("method", [own for own in METHODS if own != "native"])
def test_a_method_that_must_query_says_so(method):
    with pytest.raises(corex.InputError, match="the model, which it queries"):
        METHODS[method]().fit(people(), lender(people()))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from(list(METHODS)))
def test_any_small_table_gives_rules_within_their_limits(seed, limit, method):
    random = np.random.default_rng(seed)
    rows = people(int(random.integers(2, 150)), seed, gaps=True).assign(same=1, empty=np.nan)

    def model(own):
        return pd.util.hash_pandas_object(own.income // 20, index=False).to_numpy() % (1 + seed % 4)

    fitted = METHODS[method](
        model, **{"native": {"max_literals": limit}, "trepan": {"min_sample": 100}}.get(method, {})
    )
    assert set(fitted.fit(rows).predict(rows)) <= set(range(4))
    if method == "native":
        assert (
            sum(len(x.get("values", "1")) for own in fitted.rules_ for x in own["literals"])
            <= limit
        )


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=12))
def test_the_best_stretch_is_that_of_a_full_search(gains):
    best, low, high = best_stretch(np.array(gains, float), len(gains), 0.0)
    ends = range(len(gains) + 1)
    assert best == sum(gains[low : high + 1]) == max(sum(gains[a:b]) for a in ends for b in ends)


@given(st.integers(0, 10**6))
def test_the_gain_ratio_is_quinlans(seed):
    rows = people(60, seed)[["job"]]
    labels = np.random.default_rng(seed).choice(["a", "b", "c"], 60).astype(object)
    columns = Columns.of(rows)
    task = Task(columns, columns.encoded(rows), labels, None, 0)
    found = Splitter(task.grid, task.binned, task.labels)(np.arange(60))

    def bits(values):
        return entropy(np.unique(values, return_counts=True)[1], base=2)

    sides = [(rows.job == job).to_numpy() for job in JOBS]
    gains = [
        bits(labels) - x.mean() * bits(labels[x]) - (~x).mean() * bits(labels[~x]) for x in sides
    ]
    assert found.gain[0] == pytest.approx(max(gains))
    assert found.ratio[0] == pytest.approx(max(gains) / bits(found.test(0).on(task.binned)))
