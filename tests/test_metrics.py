"""The eight metrics on cases that are worked by hand, and the ranking of methods by them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import corex
from corex.metrics import NAMES, Shaken, as_numbers, measure
from corex.tabular.columns import Columns
from corex.tabular.firing import answers
from corex.v1.theory_pb2 import Theory
from tests import toys
from tests.browsing import LAPTOP, PHONE, check_layout, tab
from tests.planted_tables import lender, lending_mlp, people
from tests.test_cli import corex as cli

ROWS = pd.DataFrame({"x": [1, 2, 3, 4, np.nan], "c": ["p", "q", "p", "r", "q"]})
LOW = {"relation": "in_range", "column": "x", "above": 0, "up_to": 2}
RULES = [
    {"label": "a", "literals": [LOW]},
    {
        "label": "b",
        "literals": [
            {
                "relation": "at_least",
                "count": 1,
                "parts": [
                    {"relation": "one_of", "column": "c", "values": ["p"]},
                    {"relation": "missing", "column": "x"},
                ],
            }
        ],
    },
]


def measured(rules, **more):
    theory, columns = Theory(rules=rules), Columns.of(ROWS)
    said, _ = answers(theory, columns, columns.encoded(ROWS))
    return as_numbers(measure(theory.rules, "abc", said, np.array([*"abbca"], object), **more))


def test_the_metrics_by_hand():
    # The rules say a (both fire), a, b, nothing and b.
    truth = np.array(["a", "a", None, "c", "b"], object)
    noisy = Shaken(np.arange(5), np.array(["a", "b", "b", None, "a"]), np.array([*"abbcb"]))
    assert measured(RULES, truth=truth, shaken=noisy) == {
        "completeness": 4 / 5,
        "correctness": 3 / 4,
        "fidelity": 2 / 5,
        "robustness": 2 / 4,  # the model changes on the last, and the fourth has no rule
        "rules": 2,
        "rule_length": (1 + 2) / 2,
        "class_fraction": 2 / 3,
        "overlap": 1 / 5,
    }


def test_otherwise_is_a_rule_that_overlaps_no_other():
    found = measured([*RULES, {"label": "c"}])
    assert [found[name] for name in NAMES] == [1, None, 3 / 5, None, 3, 1, 1, 1 / 5]


def test_no_rules_score_nothing():
    noisy = Shaken(np.arange(5), np.array([None] * 5), np.array([*"abbca"]))
    assert {*measured([], shaken=noisy).values()} == {0, None}


def test_a_run_has_the_metrics_of_its_held_out_images(saved_vote_run):
    run = corex.Run.load(saved_vote_run)
    held_out = [own for own in run.result["images"] if own["split"] == "held_out"]
    both = np.mean([len(own["rules"]) > 1 for own in held_out])
    assert [run.result["metrics"][name] for name in NAMES] == [1, 1, 1, None, 3, 1, 1, both]


def test_the_published_results_give_the_corrected_statistic(shared_data, tmp_path):
    file = shared_data / "published_rule_metrics.csv"
    overall = json.loads(cli("compare", "--scores", file, "--out", tmp_path, "--json").stdout)[
        "overall"
    ]
    assert (round(overall["chi_square"], 3), f"{overall['p']:.1e}") == (35.483, "3.7e-07")


def scores(order):
    """The methods of each data set are in this order on every metric."""
    lower = ("rules", "rule_length", "overlap")
    return pd.DataFrame(
        {"dataset": f"set {number}", "method": method}
        | {name: 1 + place if name in lower else 1 / (1 + place) for name in NAMES}
        for number, methods in enumerate(order)
        for place, method in enumerate(methods)
    )


def test_the_ranking_by_hand():
    result = corex.compare(scores=scores(["abc", "abc", "acb", "abc"])).result
    first, overall = result["subjects"]["set 0"], result["overall"]
    assert (first["mean_ranks"], first["chi_square"]) == ({"a": 1, "b": 2, "c": 3}, 16)
    assert overall["mean_ranks"] == {"a": 1, "b": 2.25, "c": 2.75}
    # 12 / (4 * 3 * 4) * (4² + 9² + 11²) - 3 * 4 * 4, and Demšar's 2.343 * sqrt(3 * 4 / (6 * 4))
    assert (overall["chi_square"], overall["p"]) == pytest.approx((6.5, stats.chi2.sf(6.5, 2)))
    assert overall["critical_difference"] == pytest.approx(1.657, abs=1e-3)
    assert overall["nemenyi"]["a"]["c"] < 0.05 < overall["nemenyi"]["a"]["b"]
    assert result["spearman"]["fidelity"]["rules"] == pytest.approx(-1)
    assert result["entropy"]["rules"] == pytest.approx(
        sum(k / 6 * np.log(k / 2) for k in (1, 2, 3))
    )


def test_methods_that_do_not_differ_or_lack_a_metric():
    table = scores(["abc"]).assign(fidelity=[np.nan, 1, 1])
    assert corex.compare(scores=table).result["subjects"]["set 0"]["blocks"] == 7
    same = corex.compare(scores=table.assign(**dict.fromkeys(NAMES, 1)))
    assert (same.result["subjects"]["set 0"]["p"], same.result["overall"]) == (None, None)
    json.dumps(same.result, allow_nan=False)
    with pytest.raises(corex.InputError, match="scored twice"):
        corex.compare(scores=pd.concat([table, table]))
    with pytest.raises(corex.InputError, match="shares from 0 to 1"):
        corex.compare(scores=table.assign(fidelity=93))


def test_tables_and_a_run_are_compared_in_a_report(browser, saved_vote_run, tmp_path):
    people().to_csv(file := tmp_path / "<script>$x^$.csv", index=False)
    models, methods = [lender, lending_mlp()], ["native", "trepan", "rxren"]
    found = corex.compare(
        [file, people()], models=models, runs=saved_vote_run, methods=methods, out=tmp_path / "out"
    )
    by_name = {(own["subject"], own["method"]): own["metrics"] for own in found.result["scores"]}
    assert (
        by_name["<script>$x^$", "trepan"]
        == corex.rules(file, model=lender, method="trepan").metrics
    )
    own = by_name[saved_vote_run.name, "relational"]
    assert own | {"robustness": None} == corex.Run.load(saved_vote_run).result["metrics"]
    assert own["robustness"] == 1
    assert by_name[saved_vote_run.name, "native"]["fidelity"] > 0.85
    assert sorted(found.result["overall"]["mean_ranks"]) == sorted(methods)
    for viewport in (LAPTOP, PHONE):
        with tab(browser, viewport) as page:
            page.goto((tmp_path / "out/report.html").as_uri())
            check_layout(page)
            assert page.locator("article h3").first.inner_text() == "<script>$x^$"


def test_image_noise_shows_a_rule_that_rests_on_a_faint_concept(squares):
    """c0 fires on the faintest speck of red, which noise brings, and the model hardly cares."""
    model = toys.RedDetector()
    model.features[0].bias.data[0] = -0.012
    run = corex.explain(model, squares, target="red", verify="none")
    scores = corex.compare(runs=run, methods="native").result["scores"]
    assert (run.rules[0]["text"], scores[0]["metrics"]["fidelity"]) == ("red, if c0 is present.", 1)
    assert scores[0]["metrics"]["robustness"] < 1
