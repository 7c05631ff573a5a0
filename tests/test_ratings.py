"""The human study. The ranks here are made up to test the arithmetic, and rate nothing."""

import csv
import itertools
import json
import re

import numpy as np
import pytest

import corex
from tests.test_cli import corex as cli
from tests.test_documents import Page

KINDS = ["visual", "verbal", "combined", "description 1"]


@pytest.fixture
def sheet(vote_run, tmp_path):
    done = cli("sheet", vote_run, "--out", tmp_path / "sheet", "--description", "Reddish.")
    assert done.exit_code == 0
    return tmp_path / "sheet"


def rows_for(sheet, rater, ranks):
    """`ranks` is [item, kind]."""
    items = json.loads((sheet / "key.json").read_text())["items"]
    return [
        [rater, item["id"], *(str(own[KINDS.index(kind)]) for kind in item["kinds"])]
        for item, own in zip(items, ranks, strict=False)
    ]


def form(file, rows, delimiter=",", encoding="utf-8"):
    with file.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([["rater", "item", *"ABCD"], *rows])
    return file


def ordinal_alpha(units):
    """Krippendorff's definition, pair by pair."""
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]

    def distance(a, b):
        within = sum(min(a, b) <= value <= max(a, b) for value in values)
        return (within - (values.count(a) + values.count(b)) / 2) ** 2

    def disagreement(group):
        return sum(itertools.starmap(distance, itertools.permutations(group, 2))) / (len(group) - 1)

    return 1 - sum(map(disagreement, units)) / disagreement(values)


def test_the_sheet_shows_what_its_key_says_in_shuffled_order(sheet):
    items = json.loads((sheet / "key.json").read_text())["items"]
    html = (sheet / "sheet.html").read_text()
    assert len({item["path"] for item in items}) == 8
    assert len({tuple(item["kinds"]) for item in items}) > 3
    for item, section in zip(items, re.findall("<section>.*?</section>", html, re.S), strict=True):
        assert f"<h2>{item['id']}</h2>" in section
        for kind, option in zip(item["kinds"], section.split("<h3>")[1:], strict=True):
            shown = "<svg" in option, "yes, if" in Page(option).text, "Reddish." in option
            assert shown == (kind in KINDS[::2], kind in KINDS[1:3], kind == KINDS[3])
    assert not [
        word for word in ("visual", "verbal", "combined", ".png") if word in Page(html).text
    ]
    blank = list(csv.reader((sheet / "ratings.csv").read_text().splitlines()))
    assert blank[1:] == [["", item["id"], "", "", "", ""] for item in items]
    with pytest.raises(corex.InputError, match="holds no ranks"):
        corex.score_ratings(sheet, sheet / "ratings.csv")


def test_a_sheet_is_never_overwritten(sheet, vote_run):
    (sheet / "ratings.csv").write_text("filled in")
    done = cli("sheet", vote_run, "--out", sheet, "--seed", 1)
    assert (done.exit_code, (sheet / "ratings.csv").read_text()) == (2, "filled in")


@pytest.mark.parametrize("seed", range(3))
def test_mean_ranks_and_alpha(seed, sheet, tmp_path):
    random = np.random.default_rng(seed)
    ranks = (np.arange(4) + random.normal(size=(3, 8, 4))).argsort().argsort() + 1
    ranks = [ranks[0], ranks[1], ranks[2][:5]]  # the third rater gave up
    files = [form(tmp_path / f"{k}.csv", rows_for(sheet, "", own)) for k, own in enumerate(ranks)]
    scores = json.loads(cli("ratings", sheet / "key.json", *files, "--json").stdout)
    means = dict(zip(KINDS, np.concatenate(ranks).mean(0), strict=True))
    assert {own["kind"]: own["mean_rank"] for own in scores["kinds"]} == pytest.approx(means)
    units = [[own[i][k] for own in ranks if i < len(own)] for i in range(8) for k in range(4)]
    assert scores["alpha"] == pytest.approx(ordinal_alpha(units))
    assert (scores["raters"], scores["rankings"]) == (3, 21)
    assert "alpha" not in corex.score_ratings(sheet, files[0])


def test_forms_as_people_save_them_give_the_same_scores(sheet, tmp_path):
    one, two = (rows_for(sheet, n, [r] * 8) for n, r in (("Ä", (1, 2, 4, 3)), ("Ö", (2, 1, 4, 3))))
    clean = corex.score_ratings(sheet, form(tmp_path / "clean.csv", one + two))
    named_once = [[row[0] * (k % 8 == 0), *row[1:]] for k, row in enumerate(one + two)]
    untidy = [[f" {row[0]}", row[1].upper(), *(f"{n}.0" for n in row[2:]), "note"] for row in two]
    for rows, delimiter, encoding in [
        (one + two, ";", "utf-8-sig"),
        (one + two, "\t", "cp1252"),
        (named_once, ",", "utf-8"),
        ([*one, [], [""] * 6, ["rater", "item", *"ABCD"], *untidy[::-1]], ",", "utf-8"),
    ]:
        file = form(tmp_path / "saved.csv", rows, delimiter, encoding)
        assert corex.score_ratings(sheet, file) == clean
    for name, rows in (("a", one), ("b", two)):
        (tmp_path / name).mkdir()
        form(tmp_path / name / "ratings.csv", [["", *row[1:]] for row in rows])
    assert corex.score_ratings(sheet, tmp_path.glob("?/ratings.csv")) == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [[*rows[0][:2], "1", "1", "3", "4"]], "Line 2 of form.csv has the ranks"),
        (lambda rows: [rows[0], rows[1][:5]], "Line 3 of form.csv has the ranks"),
        (lambda rows: [rows[0], rows[0]], "a second ranking"),
        (lambda rows: [["x", "other-1", *rows[0][2:]]], "Give the key of the raters' sheet"),
    ],
)
def test_a_wrong_form_names_its_line(change, message, sheet, tmp_path):
    file = form(tmp_path / "form.csv", change(rows_for(sheet, "x", [(1, 2, 3, 4)] * 8)))
    with pytest.raises(corex.InputError, match=message):
        corex.score_ratings(sheet, file)


def test_other_files_are_no_form_and_no_key(sheet, vote_run):
    for key, file, message in [
        (sheet, sheet / "sheet.html", "no line with the columns"),
        (sheet / "ratings.csv", sheet / "ratings.csv", "no key of a sheet"),
        (vote_run, sheet / "ratings.csv", "cannot be read"),
    ]:
        done = cli("ratings", key, file)
        assert (done.exit_code, message in done.stderr) == (2, True)
