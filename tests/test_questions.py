"""Contrast, clusters, reference images and names."""

import base64
import io
import json
from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image

import corex
from corex.relations.definitions import RELATIONS
from corex.v1.common_pb2 import Decision
from corex.v1.theory_pb2 import SIGN_NEG, SIGN_POS, Rule
from corex.verbalization.languages import LANGUAGES
from corex.verbalization.sentences import Wording
from tests import toys
from tests.test_cli import corex as cli
from tests.test_documents import Page
from tests.test_relations import literal


def squares_in(path):
    return path.removesuffix(".png").partition("_")[2]


def with_rules(run, *rules):
    """Edits result.json, as someone who tries a rule of their own would."""
    result = json.loads((run / "result.json").read_text())
    result["rules"] = [{"literals": literals} for literals in rules]
    (run / "result.json").write_text(json.dumps(result))


def stated(relation, *concepts, sign="any", negated=False):
    signs = [sign] * len(concepts)
    return {"relation": relation, "concepts": concepts, "signs": signs, "negated": negated}


def first(votes, squares):
    return min(votes.glob(f"*/*_{squares}.png")).relative_to(votes).as_posix()


def test_why_agrees_with_the_run_and_with_the_picture(vote_run):
    run = corex.Run.load(vote_run)
    for image in run.result["images"][::5]:
        answer, squares = corex.why(run, image["path"]), squares_in(image["path"])
        assert [check["rule"] for check in answer["fired"]] == image["rules"]
        assert (answer["model"], answer["explainer"]) == (image["model"], image["explainer"])
        assert ("nearest" in answer) is not image["explainer"]
        neighbour = answer["neighbour"]
        assert neighbour["model"] is not image["model"]
        if not image["model"]:
            assert sorted(squares_in(neighbour["path"])) == ["b", "g"]
        for condition in (c for own in answer["fired"] for c in own["conditions"]):
            assert "rgb"[int(condition["literal"]["concepts"][0][1:])] in squares


def test_why_names_exactly_what_the_nearest_rule_lacks(vote_run, votes):
    far = [stated("has_a", name, sign="neg") for name in ("c0", "c1", "c2", "c3")]
    near = [stated("above_of", "c1", "c2"), stated("has_a", "c0", negated=True)]
    with_rules(vote_run, far, near)
    for squares, lacks in {
        "g": "c2 is absent",
        "bg": "c1 is below c2",
        "rgb": "c0 is present",
        "br": "c1 is absent, and c0 is present",
    }.items():
        answer = corex.why(vote_run, first(votes, squares))
        assert answer["nearest"]["rule"] == 1
        assert f"It fails, because {lacks}." in answer["text"]
    assert [own["absent"] for own in answer["nearest"]["conditions"]] == [["c1"], []]
    text = cli("why", vote_run, first(votes, "gb")).stdout
    assert "Rule 2 holds, because c1 is above c2, and c0 is absent." in text


def test_a_rule_of_one_s_own_is_scored_and_counts_as_a_try(vote_run):
    with_rules(vote_run, [stated("has_a", "c0")])
    for _ in range(2):
        result = corex.name_concepts(vote_run).result
        assert (result["tries"], len(result["uncovered"])) == (2, 14)
        assert result["changes"]["removed"] == ["yes, if c1 and c2 are present."]


@pytest.mark.parametrize(
    ("literals", "message"),
    [
        ([stated("has_a", "c00")], "'c00' is no concept"),
        ([stated("has_a", "c99")], "has no concept c99"),
        ([stated("above", "c0", "c1")], "none of the relations has_a, above_of"),
        ([{"relation": "above_of", "concepts": ["c0"]}], "above_of takes 2 concepts"),
        ([], "it has no literal"),
    ],
)
def test_a_wrong_rule_of_one_s_own_is_refused(literals, message, vote_run):
    with_rules(vote_run, literals)
    with pytest.raises(corex.InputError, match=message):
        corex.name_concepts(vote_run)


def test_of_two_people_s_names_the_later_counts(vote_run, saved_vote_run, tmp_path):
    corex.name_concepts(corex.Run.load(saved_vote_run), {"c0": "mine", "c1": ""})
    corex.name_concepts(vote_run, {"c0": "theirs", "c1": "green"}, store=tmp_path / "theirs")
    assert corex.name_concepts(vote_run).result["names"] == {"c0": "theirs", "c1": "green"}
    assert corex.name_concepts(vote_run, {"c0": "mine"}).result["names"]["c0"] == "mine"


def test_reference_images_replace_only_earlier_ones(vote_run, tmp_path):
    out = tmp_path / "seen"
    corex.describe_concepts(vote_run, "c0", out=out)
    (out / "c5-1.jpg").write_text("mine")
    corex.describe_concepts(vote_run, "c1", references=1, out=out)
    assert {file.name for file in out.iterdir()} == {"concepts.json", "c1-1.jpg", "c5-1.jpg"}
    with pytest.raises(corex.InputError, match="would be overwritten"):
        corex.describe_concepts(vote_run, "c5", out=out)


def test_a_file_gets_the_same_answer_as_the_run_s_own_copy(vote_run, votes):
    for path in (first(votes, "g"), first(votes, "rb")):
        stored, new = corex.why(vote_run, path), corex.why(vote_run, votes / path)
        assert new.pop("margin") == pytest.approx(stored.pop("margin"), abs=1e-5)
        assert new == stored
    for image, message in (("yes/0_r.jpg", "such as 'yes/0_r.png'"), (__file__, "cannot be used")):
        with pytest.raises(corex.InputError, match=message):
            corex.why(vote_run, image)


def test_clusters_divide_the_images_by_their_rules(vote_run):
    found = json.loads(cli("clusters", vote_run, "--json").stdout)
    images = {image["path"]: image for image in corex.Run.load(vote_run).result["images"]}
    sizes = Counter(tuple(image["rules"]) for image in images.values())
    assert {tuple(own["rules"]): own["size"] for own in found["clusters"]} == sizes
    assert sorted(sizes.values()) == [14, 14, 28, 42]
    for cluster in found["clusters"]:
        assert len(cluster["prototypes"]) == 3
        assert all(images[path]["rules"] == cluster["rules"] for path in cluster["prototypes"])
    assert found["uncovered"] == []
    uncovered = corex.relearn(vote_run, max_literals=1).result["uncovered"]
    assert [sorted(squares_in(path)) for path in uncovered] == [["b", "g"]] * 14


def test_an_image_unlike_its_cluster_is_an_outlier(tmp_path):
    random = np.random.default_rng(0)
    for number, colours in enumerate([[0]] * 20 + [[1]] * 20 + [[0, 1, 2]]):
        toys.save(toys.square_image(random, colours), tmp_path / f"images/{number}.png")
    run = corex.explain(toys.Vote(), tmp_path / "images", target="yes", require="has_a(c0)")
    assert [cluster["outliers"] for cluster in run.clusters] == [["40.png"], []]
    assert "40.png" not in run.clusters[0]["prototypes"]


def test_reference_images_are_the_most_relevant_and_show_the_concept(vote_run, votes, tmp_path):
    done = cli("concepts", vote_run, "c0", "c02", "c8", "--out", tmp_path / "seen", "--json")
    red, blue, unused = json.loads(done.stdout)["concepts"]
    assert (red["ranks"], red["positive"], red["negative"]) == ([56], 56, 0)
    assert (sum(blue["ranks"]), len(blue["ranks"])) == (56, 3)
    assert (unused["references"], unused["ranks"]) == ([], [])

    files = sorted(votes.glob("*/*"))
    batch = torch.tensor(np.stack([Image.open(file) for file in files])).permute(0, 3, 1, 2)
    relevance = toys.Vote().features(batch / 255).mean((2, 3))[:, 2].detach()
    by_name = dict(zip((file.name for file in files), relevance.tolist(), strict=True))
    assert len({own["path"] for own in blue["references"]}) == 6
    shown = [by_name[own["path"].partition("/")[2]] for own in blue["references"]]
    assert shown == relevance.topk(6).values.tolist()  # two are tied, in either order
    for number, reference in enumerate(blue["references"], 1):
        jpeg = (tmp_path / f"seen/c2-{number}.jpg").read_bytes()
        assert jpeg == base64.b64decode(reference["jpeg"])
        pixels = np.asarray(Image.open(io.BytesIO(jpeg)))
        assert (pixels[..., 2] > 200).mean() > 0.2  # in the whole frame it is 0.035


def test_names_reach_every_sentence_and_later_runs_on_the_same_layer(vote_run, votes, tmp_path):
    done = cli("name", vote_run, "c0=red", "c1= green   square", "c2=x", "c2=a=b")
    assert "yes, if green square (c1) and a=b (c2) are present." in done.stdout
    run = corex.Run.load(vote_run)
    assert "yes, if red (c0) is present." in Page(run.report).text
    assert "red (c0)" in " ".join(corex.why(run, first(votes, "r"))["text"])
    assert (
        corex.relearn(run, forbid="c0").result["changes"]["removed"][0].endswith("(c0) is present.")
    )

    def names(model=None, **options):
        return corex.explain(
            model or toys.Vote(), votes, target="1", verify="none", **options
        ).result["names"]

    assert names(layer="later.1") == {"c0": "red", "c1": "green square", "c2": "a=b"}
    assert names(layer=["features", "later"])["later:c0"] == "red"
    assert names(layer="features") == names(toys.RedDetector()) == {}
    assert corex.name_concepts(run, {"c1": ""}).result["names"] == {"c0": "red", "c2": "a=b"}
    assert "c1" not in names()
    # The folder brings its names to someone else's store.
    assert "red (c0)" in repr(corex.relearn(vote_run, store=tmp_path / "other"))


def test_names_outlast_the_cache_by_default(vote_run, saved_vote_run, tmp_path, monkeypatch):
    monkeypatch.delenv("COREX_STORE")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    corex.name_concepts(vote_run, {"c0": "red"})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "emptied"))
    assert "red (c0)" in repr(corex.relearn(saved_vote_run))


def test_a_name_stays_text(vote_run, tmp_path):
    name = "<script>{a} {0}&amp; '). halt. % 猫"
    run = corex.name_concepts(vote_run, {"c0": name})
    corex.rating_sheet(run, tmp_path / "sheet", items=24, descriptions=name)
    for html in (run.report, (tmp_path / "sheet/sheet.html").read_text("utf-8")):
        assert f"yes, if {name} (c0) is present." in Page(html).text
        assert "script" not in [tag for tag, _ in Page(html).tags]
    assert "halt" not in run.prolog + (tmp_path / "sheet/ratings.csv").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["c0"],
        ["c9=x"],
        ["red=c0"],
        ["c0=" + "x" * 61],
        ["c0=a\x1bb"],
        ["c0=\u202ea"],
        ["--language=fr"],
    ],
)
def test_a_bad_name_changes_nothing(arguments, vote_run):
    assert cli("name", vote_run, "c1=green", *arguments).exit_code == 2
    assert corex.name_concepts(vote_run).result["names"] == {}


def test_german(vote_run, votes):
    run = corex.name_concepts(vote_run, {"c0": "Rot"}, language="de")
    assert repr(run).splitlines()[:3] == [
        "1. yes, wenn Rot (c0) vorhanden ist.",
        "2. yes, wenn c1 und c2 vorhanden sind.",
        "Sonst: no.",
    ]
    assert (
        "Sie greift nicht, weil Rot (c0) fehlt." in corex.why(vote_run, first(votes, "g"))["text"]
    )
    rule = Rule(literals=[literal("left_of", 1, 2, signs=[SIGN_POS, SIGN_NEG])])
    assert Wording(Decision(target={"name": "Kanne"}), "de").sentence(rule) == (
        "Kanne, wenn c1 links von c2 liegt, c1 für Kanne spricht und c2 gegen Kanne spricht."
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_relation_has_words_of_its_own(language):
    wording = Wording(Decision(target={"name": "x"}), language)
    sentences = {wording.sentence(Rule(literals=[literal(name, 1, 2)])) for name in RELATIONS}
    assert len(sentences) == len(RELATIONS)
    assert all(text.count("c1") == text.count("c2") == 1 for text in sentences)
