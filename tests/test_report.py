"""report.html, as a browser shows and prints it."""

import io
import itertools
import json
import re
import shlex

import numpy as np
import pytest
from PIL import Image

import corex
from corex.verbalization.views.palette import COLOURS, NEUTRAL
from tests import toys
from tests.browsing import CONCEPT_NAME, FILE_NAMES, LAPTOP, PHONE, check_layout, tab
from tests.test_cli import corex as cli
from tests.test_documents import Page

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
DEFICIENCIES = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


@pytest.fixture(scope="module")
def stack_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stacks")
    images = toys.draw_stacks(folder / "images", 60)
    corex.explain(toys.RedAboveBlue(), images, target="over=1", out=folder, store=folder / "store")
    return folder


def linear(code):
    digits = code[1:] if len(code) == 7 else "".join(2 * digit for digit in code[1:])
    values = np.array(list(bytes.fromhex(digits))) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def lab(rgb):
    x, y, z = np.cbrt(np.maximum(TO_XYZ @ rgb.clip(0, 1) / TO_XYZ.sum(1), 0.009))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_the_colours_stay_apart_under_colour_blindness(deficiency):
    seen = [lab(DEFICIENCIES[deficiency] @ linear(own.fill)) for own in (*COLOURS, NEUTRAL)]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 15


def test_text_on_each_colour_has_the_contrast_of_wcag_aa():
    for colour in (*COLOURS, NEUTRAL):
        dark, light = sorted(TO_XYZ[1] @ linear(code) for code in colour)
        assert (light + 0.05) / (dark + 0.05) >= 4.5


def test_the_first_screen_has_the_findings(browser, tmp_path):
    images = toys.draw_stamped(tmp_path / "images", 80)
    run = corex.explain(toys.Gullible(), images, target="red", size=48, out=tmp_path / "run")
    low, high = run.fidelity["interval"]
    with tab(browser) as page:
        page.goto((tmp_path / "run/report.html").as_uri())
        for text in (
            run.rules[0]["text"],
            f"{run.fidelity['held_out']:.1%} of 24 held-out images",
            f"95% interval: {low:.1%} to {high:.1%}",
            f"the commoner decision scores {run.fidelity['majority']:.1%}",
            "1 of 1 concept confirmed",
            "1 found. The model seems to decide by an artefact",
        ):
            box = page.locator("#summary p", has_text=text).bounding_box()
            assert box["y"] + box["height"] < LAPTOP["height"], text
        assert page.locator(".shortcut .picture").count() == 3


def test_outlines_arrows_and_heatmaps_lie_on_what_the_sentence_names(browser, stack_run):
    def centre(pixels):
        return np.argwhere(pixels).mean(0)[::-1] / pixels.shape[::-1]

    def place(shape, picture):
        own, whole = shape.bounding_box(), picture.bounding_box()
        sides = (("x", "width"), ("y", "height"))
        return np.array([(own[a] + own[size] / 2 - whole[a]) / whole[size] for a, size in sides])

    with tab(browser) as page:
        page.goto((stack_run / "report.html").as_uri())
        rule = page.locator("#rule-1")
        assert rule.locator("h3").inner_text() == "1. over, if c0 is above c2."
        assert rule.locator(".picture").count() == 3
        for figure in rule.locator(".picture").all():
            file = stack_run / "images" / figure.locator("figcaption").inner_text()
            pixels, drawing = np.asarray(Image.open(file)), figure.locator(".drawing")
            assert not figure.locator(".heatmaps img").first.is_visible()
            figure.get_by_text("Heatmaps").click()
            for channel in (0, 2):
                square = centre(pixels[..., channel] == 255)
                chip = rule.locator("h3 .chip", has_text=f"c{channel}")
                colour = re.search("background:(#\\w+)", chip.get_attribute("style"))[1]
                outline = figure.locator(f'.outline[stroke="{colour}"]')
                assert place(outline, drawing) == pytest.approx(square, abs=0.05)
                shot = figure.get_by_alt_text(f"The heatmap of c{channel}").screenshot()
                pixel = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"))
                glow = (pixel[..., 0] > 235) & (pixel[..., 1] > 190) & (pixel[..., 2] < 190)
                assert centre(glow) == pytest.approx(square, abs=0.05)
            head = place(figure.locator(".head"), drawing)
            assert head == pytest.approx(centre(pixels[..., 0] == 255), abs=0.06)
            assert "c0 is above c2" in drawing.locator("img").get_attribute("alt")


def test_users_text_stays_text(browser, tmp_path):
    name = "\"><img src=x onerror=alert(1)> it's 猫 {0}"
    images = toys.draw_votes(tmp_path / "images", 98)
    for number, file in enumerate(images.glob("yes/*_[gb][gb].png")):
        file.rename(file.with_name(f"{number}{FILE_NAMES[number % 2]}"))
    (images / '<script>"cut".png').write_bytes(b"")
    run = corex.explain(toys.Vote(), images, target=f"{name}=1", verify="relations")
    # One literal cannot say it all, and so some images are listed as disagreements.
    run = corex.relearn(
        corex.name_concepts(run, {"c0": CONCEPT_NAME}), max_literals=1, verify="all"
    )
    run.save(tmp_path / "run")
    for viewport in (LAPTOP, PHONE):
        with tab(browser, viewport) as page:
            page.goto((tmp_path / "run/report.html").as_uri())
            check_layout(page)
            text = page.locator("main").inner_text()
            assert f"{name}, if {CONCEPT_NAME} (c0) is present." in text
            assert '<script>"cut".png' in text
            assert all(name in text for name in FILE_NAMES)
            targets = page.eval_on_selector_all(
                "a", "all => all.map((a) => a.getAttribute('href'))"
            )
            assert all(page.locator(f'[id="{target[1:]}"]').count() == 1 for target in set(targets))
    assert str(tmp_path) not in run.report


def test_it_prints_within_the_paper_and_without_its_controls(browser, saved_vote_run):
    with tab(browser, {"width": 688, "height": 1000}) as page:  # A4, within its margins
        page.goto((saved_vote_run / "report.html").as_uri())
        page.emulate_media(media="print")
        check_layout(page)
        assert page.locator("nav:visible, summary:visible").count() == 0
        assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 5


def test_disagreements_come_with_their_explanations(vote_run):
    run = corex.relearn(vote_run, max_literals=1)
    wrong = [own["path"] for own in run.result["images"] if own["model"] != own["explainer"]]
    section = re.search('<section id="disagreements">.*?</section>', run.report, re.S)[0]
    answers = [Page(own) for own in re.findall("<article.*?</article>", section, re.S)]
    assert (len(wrong), len(answers)) == (14, 6)
    assert all(path in Page(section).text for path in wrong)
    for answer in answers:
        own, neighbour = re.findall(r"\w+/\w+\.png", answer.text)
        assert own in wrong
        assert "The model says yes, but the rules say no." in answer.text
        assert "✗ c0 is absent" in answer.text
        assert neighbour == corex.why(run, own)["neighbour"]["path"]


def test_the_ablation_chart_has_the_figures_of_the_masking_study(saved_vote_run):
    run = corex.Run.load(saved_vote_run)
    study, text = corex.ablate(run), Page(run.report).text
    assert {"format": 1} | run.result["ablation"] == study
    assert "all 98 images" in text
    lost = -study["margin_shift"]["rule_and_irrelevant"] / study["margin"]
    assert re.search(rf"the 3 of the rules\s+margin lost: {lost:.0%}\s+F1: 0.00", text)
    assert "corex verify RUN --out RUN" in corex.relearn(run, forbid="c5").report


def test_it_does_not_grow_with_the_images(tmp_path):
    runs = []
    for count in (140, 980):
        images = toys.draw_votes(tmp_path / str(count), count)
        for number in range(count // 2):
            (images / f"{number}.png").write_bytes(b"")
        runs.append(corex.explain(toys.Vote(), images, target="yes", max_literals=1, sample=5))
    assert len(runs[1].report) < 1.1 * len(runs[0].report)
    assert 40 < runs[1].result["ablation"]["images"] <= 128
    assert runs[1].result["ablation"]["f1"]["unmasked"] == 1


def test_its_command_learns_the_same_rules(votes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = """:- module(domain, [highest/2]).
        highest(I, A) :- has_a(I, A), \\+ lower(I, A).
        lower(I, A) :- above_of(I, _, A). % </pre>"""
    (tmp_path / "mine.pl").write_text(program)
    for options in (
        {"layer": ["features", "later"], "forbid": "not later:c1", "mask": "later:c3", "seed": 7},
        {"quantile": 0.5, "domain": "mine.pl", "groups": r"(\d+)_", "relations": "alignment"},
        {"holdout_images": toys.draw_squares(tmp_path / "HELD_OUT_DIR", 20), "verify": "none"},
    ):
        first = corex.explain(
            toys.Vote(), votes, target="-it's $HOME=1", out="RUN", sample=5, **options
        )
        command, *files = (
            Page(own).text for own in re.findall("<pre.*?</pre>", first.report, re.S)
        )
        (tmp_path / "domain.pl").write_text("".join(files))
        words = shlex.split(command.replace("\\\n", ""))
        done = cli(*[votes if word == "DIR" else word for word in words[1:]], "--json")
        again = json.loads(done.stdout)
        assert again["settings"] == first.result["settings"] | {"model_name": "RUN"}
        assert (again["rules"], again["images"]) == (first.rules, first.result["images"])


def test_the_ablation_chart_draws_on_both_folders_and_spares_an_early_layer(tmp_path):
    fit, held_out = toys.draw_votes(tmp_path / "a", 210), toys.draw_squares(tmp_path / "b", 40)
    held_out.joinpath("red").rename(held_out / "no")  # so that no decision there is right
    held_out.joinpath("plain").rename(held_out / "other")
    options = {"target": "yes", "contrast": "no", "holdout_images": held_out, "sample": 5}
    last, early = (
        corex.explain(toys.Vote(), fit, layer=own, **options) for own in ("later", "features")
    )
    assert last.result["ablation"]["held_out_f1"]["unmasked"] == 0
    assert corex.ablate(last)["held_out_f1"]["unmasked"] == 0
    assert [own.result["ablation"]["control"]["draws"] for own in (last, early)] == [20, 5]


def test_a_concept_is_dashed_where_the_rule_at_hand_wants_it_absent(vote_run, votes):
    result = json.loads((vote_run / "result.json").read_text())
    absent = {"relation": "has_a", "concepts": ["c0"], "signs": ["any"], "negated": True}
    present = absent | {"negated": False}
    for rule, literals in zip(
        result["rules"], ([absent], [present, present | {"concepts": ["c8"]}]), strict=True
    ):
        rule["literals"] = literals
    (vote_run / "result.json").write_text(json.dumps(result))
    assert 'class="outline dashed"' in corex.view(vote_run, image="yes/0_r.png").html
