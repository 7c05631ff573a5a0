"""Reading a batch's YAML file."""

import itertools
import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from corex.batches.matrix import folders_of, settings_of
from corex.batches.reading import read_plan
from corex.errors import InputError
from corex.v1.gateway_pb2 import ExplainOptions

HEAD = "models: [timm:resnet18]\ndatasets: [photos]\npairs: [[bee, ant]]\n"
WHOLE = """
x-own: &own {model: "net.py:build", size: 32x48, mean: "0.1, 0.2, 0.3", std: [0.5]}
models:
  v1: head
  v2: {<<: *own, weights: v2.pt, size: 64, settings: {layer: features.3, seed: 3}}
datasets:
  insects: photos
  colon:
    images: slides
    holdout-images: later
    pairs: [{target: tumour, contrast: null}]
    settings: {groups: '^(\\d+)_', seed: 2}
pairs: [[bee=309, ant=310], [wasp]]
common: {concepts: 10, seed: 1, holdout: 0.4, forbid: [c1, c2]}
settings:
  plain:
  other: {quantile: 0.9, seed: 0, forbid: c3, domain: near.pl}
exclude: [{model: v1, dataset: insects}, {target: wasp, settings: other}]
thresholds: {fidelity: {min: 0.9}, rules: {min: 1, max: 4}}
keep: reports
"""
TRAPS = ["no", "on", "010", "1.10", "1e-3", "0x1F", "1:30", "2026-01-02", ".nan", "true", "none"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("batch")
    for name in ("photos", "slides", "later", "head"):
        (root / name).mkdir()
    for name in ("net.py", "v2.pt"):
        (root / name).touch()
    (root / "near.pl").write_text("both(A) :- has_a(A, concept(c1, _)).")
    return root


@pytest.fixture(scope="module")
def read(folder):
    def plan_of(text):
        (folder / "b.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_plan(folder / "b.yaml")

    return plan_of


def labels(plan):
    return [
        (own.model, own.dataset, own.target, own.contrast, own.settings) for own, _, _ in plan.cells
    ]


def test_a_whole_file(read, folder):
    plan = read(WHOLE)
    loading = {"weights": folder / "v2.pt", "size": [64], "mean": [0.1, 0.2, 0.3], "std": [0.5]}
    assert plan.models == {"v1": (f"{folder}/head", {}), "v2": (f"{folder}/net.py:build", loading)}
    assert plan.folders["colon"] == (folder / "slides", folder / "later")
    assert labels(plan) == [
        ("v1", "colon", "tumour", "", "plain"),
        ("v1", "colon", "tumour", "", "other"),
        ("v2", "insects", "bee=309", "ant=310", "plain"),
        ("v2", "insects", "bee=309", "ant=310", "other"),
        ("v2", "insects", "wasp", "", "plain"),
        ("v2", "colon", "tumour", "", "plain"),
        ("v2", "colon", "tumour", "", "other"),
    ]
    runs = [settings_of(cell.request) for cell in plan.cells]
    assert [own.split.seed for own in runs] == [2, 0, 3, 0, 3, 2, 0]
    plain, other = runs[2:4]
    assert (plain.concepts.count, plain.learner.forbid) == (10, ["c1", "c2"])
    assert (other.concepts.quantile, other.learner.forbid) == (0.9, ["c3"])
    assert (plain.split.holdout, runs[0].split.groups) == (0.4, r"^(\d+)_")
    assert other.domain.program.startswith("both(A)")


def test_plain_lists_name_themselves(read):
    plan = read("""
        models: [timm:resnet18, {model: "net.py:build", weights: v2.pt}]
        datasets: {images: photos/, name: insects}
        pairs: {target: bee}
        settings: [{}, {max-literals: 4, relations: [compass, distance]}]
    """)
    variants = ["default", "max_literals=4 relations=compass,distance"]
    assert labels(plan) == [
        (model, "insects", "bee", "", variant)
        for model, variant in itertools.product(["timm:resnet18", "v2.pt"], variants)
    ]
    (only,) = read(HEAD + "settings: {max_literals: 4}").matrix.settings
    assert (only.name, only.options.max_literals) == ("default", 4)


@pytest.mark.parametrize("trap", TRAPS)
def test_a_name_or_class_is_what_was_written(read, trap):
    text = f"models:\n  {trap}: timm:x\ndatasets: photos\npairs:\n- - {trap}\n  - x\n- [x, {trap}]"
    assert [own[:4] for own in labels(read(text))] == [
        (trap, "photos", trap, "x"),
        (trap, "photos", "x", trap),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_are_decimal_in_any_editor(read, encoding):
    text = HEAD + "common:\n  tolerance: 1e-3\n  seed: 010\n  close_range: .25\n  concepts: '8'\n"
    common = read(text.replace("\n", "\r\n").encode(encoding)).matrix.common
    assert (common.tolerance, common.seed, common.close_range, common.concepts) == (
        1e-3,
        10,
        0.25,
        8,
    )


BOMB = "x-0: &a0 [x]\n" + "".join(f"x-{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
MANY = ", ".join(f"{{seed: {n}}}" for n in range(1001))
STRICT = f"common: {{forbid: {'c1 ' * 2001}}}\nsettings: {[{'seed': n} for n in range(100)]}"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("treshold: {}", "line 4: The key 'treshold' is unknown here. Did you mean thresholds?"),
        ("pairs: [[a]]", "line 4: The key 'pairs' is given twice"),
        (
            "common:\n  max-literals: 1\n  max_literals: 2",
            "line 6: The key 'max_literals' is given",
        ),
        ("common:\n\tseed: 1", r"line 5: This is no valid YAML \(it has a tab"),
        ("common:\n\xa0\xa0keep: all", "line 5: .*no-break space"),
        ("common:\xa0a\nkeep: all", "no-break space"),
        ("common: {seed:1}", "line 4: .* Put a space after the colon"),
        ("common: {seed: yes}", "line 4: `seed` is 'yes'. Give a number"),
        ("common: {seed: 1.5}", "whole number"),
        ("common: {seed: 1e30}", "line 4: --seed is"),
        ("common: {seed: [1, 2]}", "`seed` is a list"),
        ("common: {holdout: 30%}", "is '30%'"),
        ("common: {verify: no}", "line 4: --verify 'no' is unknown"),
        ("common: {forbid: []}", "empty list"),
        ("common: {groups: ~}", "has no value"),
        ("common: {groups: [0-9]}", "put it in quotes"),
        ('common: {groups: "\\b"}', "control character"),
        ("common: {forbid: near}", "resnet18 on photos, bee vs ant, default: 'near' is neither"),
        ("common: {domain: gone.pl}", "gone.pl is no Prolog file"),
        ("common: {seed: !ENV SEED}", "The tag '!ENV' is not supported"),
        ("settings:\n  max_literals:", "has no value"),
        ("settings: [{seed: 1}, {seed: 1}]", "Two entries are called 'seed=1'"),
        ("exclude: [{model: v9}]", "exclusion of model 'v9' fits no run"),
        ("exclude: [{target: bee}]", "leave no run"),
        ("thresholds: {fidelity: 0.9}", "Say which way"),
        ("thresholds: {fidelity: {min: 90}}", "is 90. Give a number from 0 to 1"),
        ("thresholds: {fidelity: {min: 0,9}}", "The key '9' is unknown"),
        ("thresholds: {fidelity: {min: .nan}}", "Give a number"),
        ("thresholds: {rules: {min: 3, max: 2}}", "not above its max"),
        ("thresholds: {rules: {}}", "needs a min"),
        ("thresholds:", "names no column"),
        ("thresholds: {model: {max: 1}}", "'model' is unknown"),
        ("keep: none", "Give all or reports"),
        ("at_once: 0", "Give 1 to 32"),
        ("---\nkeep: all", "line 4: .*single document"),
        ("common: &a {<<: *a}", "aliases"),
        pytest.param(BOMB, "more than 50,000 values", id="bomb"),
        pytest.param("x-a: " + "[" * 20 + "]" * 20, "nested too deeply", id="deep"),
        pytest.param(f"settings: [{MANY}]", "more than 1,000 runs", id="many"),
        pytest.param(STRICT, "more than 200,000 things", id="strict"),
    ],
)
def test_a_mistake_gets_one_message_with_its_place(read, more, message):
    with pytest.raises(InputError, match=f"b.yaml.*{message}") as raised:
        read(HEAD + more)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (HEAD, "# nothing", "is empty"),
        (HEAD, "- a", "The file is a list"),
        ("datasets: [photos]", "", "`datasets` is missing"),
        ("photos", "fotos", "line 2: .*fotos is no folder of images"),
        ("photos", "photos, ./photos", "Two entries are called 'photos'"),
        ("timm:resnet18", "v2.pt", "line 1: .*FILE.py:FUNCTION, and `weights`"),
        ("timm:resnet18", "gone.py:build", "gone.py is no model file"),
        ("timm:resnet18", "{model: head, weights: gone.pt}", "gone.pt is no file of weights"),
        ("[[bee, ant]]", "[bee, ant]", "line 3: `pairs` is a list of pairs"),
        ("[[bee, ant]]", "[[a, b, c]]", "line 3: `pairs` is a list of pairs"),
        ("[[bee, ant]]", "[[a, b], [a, b]]", "'a vs b' is given twice"),
        ("pairs: [[bee, ant]]", "", "'photos' has no classes to explain"),
        ("bee", "b\xe9e", "no text in UTF-8"),
    ],
)
def test_a_wrong_matrix_is_refused(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(HEAD.replace(old, new).encode("latin-1"))


NAMES = st.lists(
    st.sampled_from(TRAPS) | st.text("aA/.\\:#=*&'\"<é猫-_", min_size=1, max_size=6),
    min_size=1,
    max_size=3,
    unique=True,
)


@given(NAMES, NAMES, NAMES, st.sampled_from([json.dumps, yaml.safe_dump]))
def test_any_names_give_their_product_in_folders_of_their_own(
    read, models, datasets, classes, dump
):
    document = {
        "models": [{"name": name, "model": "timm:x"} for name in models],
        "datasets": [{"name": name, "images": "photos"} for name in datasets],
        "pairs": [[name] for name in classes],
    }
    plan = read(dump(document))
    assert [own[:3] for own in labels(plan)] == list(itertools.product(models, datasets, classes))
    folders = folders_of([cell.label for cell in plan.cells])
    assert len({own.casefold() for own in folders}) == len(folders)
    assert all(own.count("/") == 4 and "." not in own and "\\" not in own for own in folders)


OPTIONS = list(ExplainOptions.DESCRIPTOR.fields_by_name)
WORDS = sorted({*re.findall(r"[\w.-]+", WHOLE), *TRAPS, "timm:x", "", "\0", "~x", "<<", "at_once"})
SCALARS = st.none() | st.floats() | st.integers() | st.sampled_from(WORDS) | st.text(max_size=4)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(WORDS + OPTIONS), inner, max_size=2)
    ),
    max_leaves=4,
)
SIGNS = [*":,-?#&*!|>'\"%@`[]{}\\\t\n \xa0\x85\ufeff", ": ", "- ", "*own", "<<: ", "---\n", '"\\U']


def runs_or_one_message(read, text):
    try:
        plan = read(text)
    except InputError as error:
        return str(error).count("b.yaml") == 1 and "\n" not in str(error)
    return [settings_of(cell.request) for cell in plan.cells]


def places_in(part):
    """Each list or mapping, with each of its keys."""
    if isinstance(part, dict | list):
        for key in part if isinstance(part, dict) else range(len(part)):
            yield part, key
            yield from places_in(part[key])


@settings(max_examples=200)
@given(st.data(), VALUES)
def test_any_value_in_any_place_gives_runs_or_one_message(read, data, value):
    document = yaml.load(WHOLE, yaml.CSafeLoader) | {"at_once": 2}
    part, key = data.draw(st.sampled_from(list(places_in(document))))
    part[key] = value
    assert runs_or_one_message(read, yaml.dump(document, Dumper=yaml.CSafeDumper))


@settings(max_examples=200)
@given(st.sampled_from(OPTIONS), VALUES)
def test_any_value_of_any_option_gives_runs_or_one_message(read, option, value):
    assert runs_or_one_message(read, HEAD + yaml.safe_dump({"common": {option: value}}))


@settings(max_examples=200)
@given(st.sampled_from(range(len(WHOLE))), st.integers(0, 3), st.sampled_from(["", *SIGNS]))
def test_any_slip_of_the_hand_gives_runs_or_one_message(read, start, length, typed):
    assert runs_or_one_message(read, WHOLE[:start] + typed + WHOLE[start + length :])
