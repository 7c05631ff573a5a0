"""The views in a notebook, and as figures."""

import gc
import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import corex
from corex.concepts import Concepts, Trace
from corex.relations.definitions import RELATIONS
from corex.relations.scene import Scene
from corex.v1.theory_pb2 import Rule
from corex.verbalization.views.arrows import arrows
from corex.verbalization.views.palette import COLOURS, palette
from corex.verbalization.views.pictures import Mark, picture
from corex.verbalization.views.stage import VIEWS
from tests import toys
from tests.browsing import CONCEPT_NAME, FILE_NAMES, check_layout, tab, with_awkward_names
from tests.test_cli import corex as cli
from tests.test_documents import Page
from tests.test_questions import first
from tests.test_relations import literal

# Where the arrow of each relation points, with y downwards.
WAYS = {
    "above_of": (0, -1),
    "below_of": (0, 1),
    "left_of": (-1, 0),
    "right_of": (1, 0),
    "middle_right": (1, 0),
    "bottom_left": (-1, 1),
    "top_middle": (0, -1),
}
boxes = st.tuples(*[st.integers(0, 200)] * 2, *[st.integers(4, 40)] * 2).map(
    lambda own: shapely.box(own[0], own[1], own[0] + own[2], own[1] + own[3])
)
shapes = st.lists(boxes, min_size=1, max_size=3).map(
    lambda own: shapely.multipolygons(shapely.get_parts(shapely.union_all(own)))
)


@pytest.fixture(scope="module")
def awkward_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    paths = with_awkward_names(toys.draw_votes(folder / "images", 98), "yes")
    run = corex.explain(toys.Vote(), folder / "images", target="yes", store=folder / "store")
    named = corex.name_concepts(run, {"c0": CONCEPT_NAME, "c1": "$x^$"}, store=folder / "store")
    named.save(folder / "run")
    return folder / "run", paths


@given(shapes, shapes)
def test_an_arrow_points_the_way_that_its_sentence_says(a, b):
    scene = Scene(np.array([a, b]), 10, 10)
    for name, way in WAYS.items():
        if RELATIONS[name].test(scene)[0, 1]:
            for arrow in arrows(RELATIONS[name], a, b, 1000):
                step = arrow.head[0] - arrow.shaft[0]
                cosine = step @ way / np.hypot(*step) / np.hypot(*way)
                assert cosine > (0.92 if RELATIONS[name].group == "compass" else 0)


@given(st.lists(shapes, min_size=1, max_size=4), st.integers(100, 240))
def test_labels_stay_in_the_picture(regions, height):
    marks = {
        f"c{number}": Mark("a long name " * number, COLOURS[0], Trace(own, np.zeros(0)))
        for number, own in enumerate(regions, 1)
    }
    for outline in picture("", None, np.zeros((height, 240, 1), np.uint8), marks).outlines:
        assert 0 <= outline.x <= 240
        assert 8 <= outline.y <= height - 8
        assert len(outline.label) <= 18


def test_a_concept_keeps_a_colour_that_no_other_in_its_rules_has():
    groups = [(0, 1, 2), (3, 4, 5), (6, 7, 0), (8, 1, 3, 9), (9, 10, 2)]
    colours = palette([Rule(literals=[literal("has_a", c) for c in own]) for own in groups])
    assert [len({colours[f"c{c}"] for c in own}) for own in groups] == list(map(len, groups))
    rules = [Rule(literals=[literal("has_a", c) for c in own]) for own in ((0, 1, 2), (9, 1, 2))]
    assert palette(rules[1:], rules[:1]).items() >= {
        (c, palette(rules[:1])[c]) for c in ("c1", "c2")
    }


def test_images_can_be_chosen(saved_vote_run):
    run = corex.relearn(saved_vote_run, max_literals=1)

    def listed(**options):
        pages = [Page(corex.view(run, "images", page=n, **options).html).text for n in range(5)]
        return list(dict.fromkeys(re.findall(r"\w+/\w+\.png", "".join(pages))))

    for options, wanted in [
        ({}, lambda own: True),
        ({"only": "contrast"}, lambda own: not own["model"]),
        ({"only": "disagreements"}, lambda own: own["model"] != own["explainer"]),
        ({"only": "rule-1", "search": "_RG"}, lambda own: "_rg" in own["path"]),
        ({"only": "cluster-2"}, lambda own: not own["rules"]),
    ]:
        assert listed(**options) == [own["path"] for own in run.result["images"] if wanted(own)]
    (references,) = corex.describe_concepts(run, "c1", references=3)["concepts"]
    assert len(listed(concept="c1")) == references["positive"] == 56


def test_a_new_image_gets_the_view_of_its_stored_twin(saved_vote_run, votes):
    path = first(votes, "g")
    stored, new = (corex.view(saved_vote_run, image=own).html for own in (path, votes / path))
    assert Page(new).text.count("The model says no, and so do the rules.") == 1
    for pattern in (' d="[^"]*"', ' src="[^"]*"'):
        assert re.findall(pattern, new) == re.findall(pattern, stored) != []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "report"}, "Give one of summary"),
        ({"name": "concept"}, "is no concept"),
        ({"concept": "c99"}, "has no concept c99"),
        ({"only": "rule-3"}, "picks no images"),
        ({"name": "images", "page": -1}, "whole number"),
        ({"image": "yes/nothing.png"}, "has no image"),
        ({"image": __file__}, "cannot be used"),
    ],
)
def test_a_wrong_view_is_refused(options, message, saved_vote_run):
    with pytest.raises(corex.InputError, match=message):
        corex.view(saved_vote_run, **options)


def test_every_view_stands_without_rules_or_tests(squares):
    run = corex.explain(toys.RedDetector(), squares, target="red", forbid="c0,c1,c2", verify="none")
    texts = {
        name: Page(corex.view(run, name, concept="c0", image="red/1.png").html).text
        for name in VIEWS
    }
    assert "No rule was found" in texts["summary"]
    assert "They were not searched for." in texts["summary"]
    assert "The model says red, but the rules say not red." in texts["image"]


def test_a_notebook_shows_the_views_and_keeps_its_own_styles(browser, awkward_run, tmp_path):
    folder, paths = awkward_run
    cells = [corex.view(folder, name, concept="c0", image=paths[1])._repr_html_() for name in VIEWS]
    outside = "<!doctype html><meta charset=utf-8><h1 id=own>Notes</h1><main>"
    (tmp_path / "notebook.html").write_text(outside + "".join(cells), "utf-8")
    with tab(browser) as page:
        page.goto((tmp_path / "notebook.html").as_uri())
        check_layout(page)
        assert page.locator("#own").evaluate("own => getComputedStyle(own).fontSize") == "32px"
        assert page.locator("a, button, input").count() == 0
        assert f"yes, if {CONCEPT_NAME} (c0) is present." in page.locator("#rules").inner_text()
        assert paths[1] in page.locator("#image").inner_text()


def test_a_run_shows_its_report_in_a_sandbox(browser, awkward_run, tmp_path):
    folder = shutil.copytree(awkward_run[0], tmp_path / "run")
    with (folder / "report.html").open("a") as report:
        report.write('"><script>parent.document.title = "taken"</script>')
    (tmp_path / "n.html").write_text(f"<meta charset=utf-8>{corex.Run.load(folder)._repr_html_()}")
    with tab(browser) as page:
        page.goto((tmp_path / "n.html").as_uri())
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="Settings").click()
        assert frame.locator("section:target").get_attribute("id") == "settings"
        assert page.title() == ""
        assert "sandboxed" in page.troubles.pop()


def test_figures_keep_users_text_as_text(awkward_run, tmp_path):
    folder, paths = awkward_run
    images = ["--image", paths[0], "--image", folder.parent / "images" / paths[1]]
    done = cli("figures", folder, "--out", tmp_path / "out", "--format", "svg", *images, "--json")
    texts = {}
    for name in json.loads(done.stdout)["figures"]:
        root = ElementTree.parse(tmp_path / "out" / name).getroot()
        assert not root.findall(".//{*}script")
        texts[name.removesuffix(".svg")] = [own.text for own in root.findall(".//{*}text")]
    assert [*texts] == [
        *("summary", "rule-1", "rule-1-heatmaps", "rule-2", "rule-2-heatmaps", "concepts"),
        *("clusters", "image-1", "image-2", "tests", "ablation"),
    ]
    assert {"yes, if", f"{CONCEPT_NAME} (c0)", "is present."} <= {*texts["rule-1"]}
    assert "$x^$ (c1)" in texts["rule-2"]
    assert (paths[0] in texts["image-1"], FILE_NAMES[1] in texts["image-2"]) == (True, True)


def test_figures_replace_only_their_own(red_run, tmp_path):
    (tmp_path / "summary.pdf").write_text("mine")
    names = corex.save_figures(red_run, tmp_path)["figures"]
    pixels = np.asarray(Image.open(tmp_path / "rule-1.png").convert("RGB")).reshape(-1, 3)
    assert (pixels == list(bytes.fromhex(COLOURS[0].fill[1:]))).all(1).sum() > 1000
    with pytest.raises(corex.InputError, match="would be overwritten"):
        corex.save_figures(red_run, tmp_path, format="pdf")
    (tmp_path / "summary.pdf").unlink()
    corex.save_figures(red_run, tmp_path, format="pdf")
    assert [file.read_bytes()[:4] for file in tmp_path.glob("*.p*")] == [b"%PDF"] * len(names)
    assert "Give one of png" in cli("figures", red_run, "--out", tmp_path, "--format", "gif").stderr


def test_a_view_leaves_no_frames_to_the_collector(saved_vote_run):
    gc.collect()
    gc.disable()
    try:
        before = sum(type(own) is Concepts for own in gc.get_objects())
        corex.view(saved_vote_run, "concepts")
        corex.relearn(saved_vote_run, forbid="c0")
        assert sum(type(own) is Concepts for own in gc.get_objects()) == before
    finally:
        gc.enable()


def test_a_count_is_explained_by_what_is_found_and_what_is_missing(vote_run):
    result = json.loads((vote_run / "result.json").read_text())
    count = {"relation": "at_least", "concepts": ["c0", "c1", "c2", "c6"], "count": 2}
    count |= {"signs": ["pos", "any", "any", "any"], "absent": [False, False, True, True]}
    result["rules"] = [{"literals": [count]}]
    (vote_run / "result.json").write_text(json.dumps(result))

    def text(path):
        return " ".join(Page(corex.view(vote_run, image=path).html).text.split())

    assert (
        "✗ 1 of its 4 conditions holds, and it needs 2 ✓ absent, as wanted: c6 "
        "✗ missing: c0 for yes, c1 ✗ found, but unwanted: c2"
    ) in text("no/3_b.png")
    assert "only because others are absent" not in text("yes/0_r.png")
    count.update(concepts=["c1", "c1", "c2", "c6"])
    (vote_run / "result.json").write_text(json.dumps(result))
    assert "only because others are absent" in text("yes/0_r.png")
