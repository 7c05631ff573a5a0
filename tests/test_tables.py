"""`corex rules` and `corex fit-table`, on tables as people save them."""

import csv
import gzip
import io
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import corex
from corex import protocol
from corex.tabular import reading, subjects
from corex.tabular.reading import read_table
from tests.planted_tables import lender, lending_mlp, people
from tests.test_cli import corex as cli

TABLE = people(300, gaps=True).assign(said=lambda own: lender(own))
CLEAN = TABLE.to_csv(index=False)
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",")
SAVED = {
    "semicolons and decimal commas": GERMAN,
    "decimal commas in quotes": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n", 40),
    "a title": "Loans, 2026\nExported by the bank\n\n" + GERMAN,
    "a padded title": "Loans,,,,\n,,,,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "question marks": TABLE.to_csv(index=False, na_rep="?"),
    "all quoted": TABLE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "pandas' index": TABLE.to_csv(),
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "two files joined": TABLE[:99].to_csv(index=False) + TABLE[99:].to_csv(index=False),
    "R's write.csv": TABLE.to_csv(na_rep="NA", quoting=csv.QUOTE_MINIMAL),
    "R's write.table": TABLE.to_csv(index_label=False),
    "an index that was read as a column": TABLE.to_csv(index_label="Unnamed: 0"),
    "a row of dashes": CLEAN.replace("\n", "\n-,-,,-,\n", 1),
    "gzip": gzip.compress(GERMAN.encode()),
    "Parquet": TABLE.to_parquet(),
}


def rules(*arguments):
    done = cli("rules", *arguments, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_is_the_clean_one(form):
    data = SAVED[form]
    read = read_table(data if isinstance(data, bytes) else data.encode())
    pd.testing.assert_frame_equal(read, TABLE, check_dtype=False)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("a;b\n1.234,5;x\n7;y", {}, [1234.5, 7]),
        ('a,b\n"1,234.5",x\n NA ,y\n-,z', {}, [1234.5, np.nan, np.nan]),
        ("a;b\n1\u00a0234;x\n\u22127;y", {}, [1234, -7]),
        ("a,b\n1.234,x\n2.500,y", {}, [1.234, 2.5]),
        ("a;b\n1.234;x\n2.500;y", {"decimal": ","}, [1234, 2500]),
        ("a;b\n1,234;0,5\n2,500;1", {}, [1.234, 2.5]),
        ("a,b\nNA,1\nDE,2\nFR,2\n?,3", {}, ["NA", "DE", "FR", np.nan]),
        ("a,b\n01,1\n1,2\n1.10,3", {"categorical": ["a"]}, ["01", "1", "1.10"]),
        ("a,b\n1.0,1\n2,2\nNA,3", {"categorical": ["a"]}, [1, 2, np.nan]),
        ("a,b\n1,1\nnone,2\n-,3", {"categorical": ["a"]}, ["1", "none", "-"]),
        ('b,a\n1,"x;y\nz;w"', {}, ["x;y\nz;w"]),
        ("a,b\nTRUE,1\n,2\nFALSE,3", {}, [True, np.nan, False]),
        ("a,b\n" + "1,x\n" * 11 + "3+,y", {"categorical": ["a"]}, ["1"] * 11 + ["3+"]),
    ],
)
def test_cells(text, options, values):
    pd.testing.assert_series_equal(
        read_table(text.encode(), **options)["a"], pd.Series(values, name="a"), check_dtype=False
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "holds no table"),
        (b"a\n1\n2", "holds no table"),
        (b"1,2\n3,4\n5,6", "no header"),
        (b"a,a\n1,2", "Two columns are called 'a'"),
        (b"a,b,c\n1,2,3\n4,5\n6,7,8", "Line 3 has 2 cells"),
        (b'a,b\n1,2\n3,4\n5,"6\n', "Check its quotes"),
        (b"a;b\n1,234;x\n2,500;y", "'1,234' in line 2 may have decimals or thousands"),
        (b"a,,c\n1,2,x\n3,4,y", "Column 2 has values, but no name"),
        (b"PK\x03\x04", "a zip or a workbook"),
        (b"a;b\n1.234;x\n2;y", "--decimal"),
        (b"a,b\n" + b"1,x\n" * 20 + b"Total,y", "'Total' in line 22"),
        (b"a,b\n" + b"".join(b"%d%%,x\n" % n for n in range(30)), "'0%' in line 2"),
        (b"a;b\n1,5;1\n2,5;2.5\n3,5;3", "'2.5' in line 3"),
        ("a,b\nü,1".encode("cp1252"), "UTF-8"),
        (gzip.compress(CLEAN.encode())[:200], "gzip is damaged"),
        (TABLE.to_parquet()[:200], "Parquet file cannot be read"),
        (pd.DataFrame({"a": [[1]], "b": [1]}).to_parquet(), "lists or records"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(data, message):
    with pytest.raises(corex.InputError, match=message):
        read_table(data)


def test_a_huge_file_is_refused_unread(tmp_path, monkeypatch):
    for module in (reading, subjects):
        monkeypatch.setattr(module, "MAX_BYTES", 10**6)
    with (tmp_path / "t.csv").open("wb") as sparse:
        sparse.truncate(2**40)
    with pytest.raises(corex.InputError, match="more than 1,000,000 bytes"):
        corex.rules(tmp_path / "t.csv", predictions="said")


def test_a_table_beyond_the_limits_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10**6)
    with pytest.raises(corex.InputError, match="more than 1,000,000 bytes"):
        read_table(gzip.compress(b"a,b\n" * 10**7))
    monkeypatch.setattr(reading, "MAX_CELLS", 1000)
    joined = b"a,b\n" * 800 + b"1,2\n" * 600
    for data in (CLEAN.encode(), TABLE.to_parquet(), joined, b"a,b\n1,2\n3" + b"," * 3000):
        with pytest.raises(corex.InputError, match="1,000 cells"):
            read_table(data)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(";\t,")
)
def test_numbers_are_read_exactly(numbers, delimiter):
    table = pd.DataFrame({"a": [0.5, *numbers], "b": "x"})
    text = table.to_csv(index=False, sep=delimiter, decimal="," if delimiter == ";" else ".")
    assert read_table(text.encode())["a"].tolist() == [0.5, *numbers]


@given(st.text('ab1.,;"\n\t\r ?-e\0', max_size=60))
def test_any_text_is_read_or_refused(text):
    with suppress(corex.InputError):
        assert len(read_table(text.encode())) > 0


WORDS = st.text('ab é猫,;|"\t\n', max_size=6).map("x{}x".format)


@given(
    st.lists(st.tuples(WORDS, st.integers(-(10**14), 10**14), WORDS), min_size=1, max_size=8),
    st.sampled_from(reading.DELIMITERS),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_texts_are_read_as_they_were_written(rows, delimiter, quoting, end):
    writer = csv.writer(
        text := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator=end
    )
    writer.writerows([("a", "b", "c"), *rows])
    assert list(read_table(text.getvalue().encode()).itertuples(index=False)) == rows


@given(st.integers(0, 10**12), st.sampled_from([".,", ",.", ". ", ", ", ".'"]))
def test_grouped_numbers_are_read_with_either_mark(cents, marks):
    cell = f"{cents / 100:,.2f}".translate(str.maketrans(".,", marks))
    assert read_table(f"a;b\n{cell};x".encode())["a"].tolist() == [cents / 100]


FILES = {
    "Parquet": (TABLE[:12].to_parquet(compression=None), read_table),
    "gzip": (gzip.compress(CLEAN[:300].encode(), mtime=0), read_table),
    "MLP": (lending_mlp().to_bytes(), corex.Mlp.from_bytes),
}


@pytest.mark.parametrize("kind", FILES)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused(kind, changes):
    whole, read = FILES[kind]
    data = bytearray(whole)
    for place, value in changes:
        data[place % len(data)] = value
    with suppress(corex.InputError):
        assert type(read(bytes(data))) is type(read(whole))


def test_the_figures_are_those_of_the_held_out_rows(tmp_path):
    table = people(2000)
    table["said"] = np.where(np.arange(2000) % 10, lender(table), "yes")
    table["truth"] = np.where(table.income > 50, "yes", "no")
    table.to_csv(file := tmp_path / "t.csv", index=False)
    found = rules(
        "--table", file, "--predictions", "said", "--labels", "truth", "--max-literals", "2"
    )
    held_out = table.iloc[found["held_out_rows"]]
    ranges = found["rules"][0]["literals"]
    fires = np.all(
        [
            (held_out[x["column"]] > x["above"]) & (held_out[x["column"]] <= x.get("up_to", np.inf))
            for x in ranges
        ],
        0,
    )
    said = np.where(fires, "yes", "no")
    assert abs(len(held_out) - 600) <= 2
    assert found["metrics"]["fidelity"] == (said == held_out.said).mean() < 0.97
    assert found["metrics"]["correctness"] == (said == held_out.truth).mean()
    assert found["rules"][0]["coverage"]["held_out"]["decides"] == fires.sum()
    assert found["metrics"]["robustness"] is None

    table.loc[held_out.index, "said"] = "other"
    table.loc[held_out.index, ["age", "income"]] += 1000
    again = corex.rules(table, predictions="said", labels="truth", max_literals=2)
    assert [own["text"] for own in again.rules] == [own["text"] for own in found["rules"]]


def test_equal_rows_stay_on_one_side_and_rows_keep_their_numbers():
    table = pd.concat([TABLE] * 3, ignore_index=True)
    table.loc[[0, 300, 600], "said"] = None
    found = corex.rules(table, predictions="said").result
    held_out = np.isin(range(900), found["held_out_rows"]).reshape(3, 300)
    assert (held_out == held_out[0]).all()
    assert (held_out[0, 0], found["notes"]) == (
        False,
        ["Rows without a prediction were left out: 3."],
    )


def test_every_form_of_model(tmp_path):
    table = people()
    table.to_csv(file := tmp_path / "t.csv", index=False)
    lending_mlp().save(tmp_path / "m.safetensors")
    (tmp_path / "m.py").write_text(
        "import torch\n"
        "def predict(rows: NotImported): return rows.income > 80\n"
        "def build():\n"
        "    layer = torch.nn.Linear(3, 1)\n"
        "    layer.weight.data = torch.tensor([[0, 1.0, 0]])\n"
        "    layer.bias.data = torch.tensor([-80.0])\n"
        "    return torch.nn.Sequential(torch.nn.Dropout(), layer, torch.nn.Sigmoid())\n"
    )
    for model, more in [
        ("m.safetensors", []),
        ("m.py:predict", []),
        ("m.py:build", ["--ignore", "job"]),
    ]:
        found = rules("--table", file, "--model", tmp_path / model, "--method", "c45-pane", *more)
        assert found["metrics"]["fidelity"] > 0.99
        assert found["metrics"]["robustness"] > 0.98
        assert found["fidelity"]["majority"] == pytest.approx(
            0.7 if "safe" in model else 0.8, abs=0.04
        )
    encoder = make_column_transformer((OneHotEncoder(), ["job"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, LogisticRegression(max_iter=999)).fit(
        table, table.job == "nurse"
    )
    found = corex.rules(table.assign(extra=1), model=pipeline, method="refne", out=tmp_path / "out")
    assert 'True, if job is "nurse".' in [own["text"] for own in found.rules]
    assert (tmp_path / "out/rules.pl").read_text() == found.prolog


def test_the_mlp_is_torchs():
    torch.manual_seed(0)
    first, last = torch.nn.Linear(3, 8), torch.nn.Linear(8, 4)
    layers = [(own.weight.detach().numpy(), own.bias.detach().numpy()) for own in (first, last)]
    inputs = [{"name": name, "mean": 0.5, "std": 0.1} for name in "abc"]
    model = corex.Mlp.from_bytes(corex.Mlp(inputs, list("wxyz"), layers, "tanh").to_bytes())
    rows = torch.rand(300, 3)
    expected = last(first((rows - 0.5) / 0.1).tanh()).argmax(1)
    assert (
        model.indices(pd.DataFrame(rows.numpy(), columns=list("abc"))).tolist() == expected.tolist()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give either the model"),
        ("--predictions sad", "The nearest names are 'said'"),
        ("--predictions said --method trepan", "must query the model"),
        ("--predictions said --method cart", "Give one of native"),
        ("--predictions noise", "not scores"),
        ("--predictions said --holdout 1", "--holdout is 1"),
        (
            "--predictions said --ignore age --ignore income --ignore job --ignore noise",
            "No column is left",
        ),
        ("--model m.safetensors --ignore job", "needs the column 'job'"),
        ("--model t.csv", "no MLP for tables"),
        ("--model cut.safetensors", "file is damaged"),
        ("--model none.py:f", "gives no model"),
        ("--model m.safetensors --method refne --max-literals 4", "Only the method native"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(CLEAN)
    lending_mlp().save("m.safetensors")
    (tmp_path / "cut.safetensors").write_bytes(lending_mlp().to_bytes()[:-9])
    done = cli("rules", "--table", "t.csv", *arguments.split())
    assert (done.exit_code, done.stdout, message in done.stderr) == (2, "", True), done.stderr


def test_the_protocol_drops_the_weaker_twin_and_trains_a_model_to_explain(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "PATIENCE", 1)
    table = people(1500, gaps=False).assign(
        truth=lambda own: np.where(own.income > 85, "rich", "not")
    )
    table.insert(
        0, "blurred", table.income + 10 * table.noise.sample(frac=1, random_state=0).to_numpy()
    )
    table.to_csv(file := tmp_path / "t.csv", index=False)
    done = cli("fit-table", "--table", file, "--labels", "truth", "--out", tmp_path / "m", "--json")
    result = json.loads(done.stdout)
    assert (result["dropped"], len(result["fold_accuracies"])) == (["blurred"], 5)
    found = rules("--table", file, "--labels", "truth", "--model", tmp_path / "m")
    held_out = table.iloc[found["held_out_rows"]]
    model = corex.Mlp.from_bytes((tmp_path / "m/mlp.safetensors").read_bytes())
    assert result["held_out_accuracy"] == (model.predict(held_out) == held_out.truth).mean() > 0.97
    compared = corex.compare(file, labels="truth", methods=["native", "rxren"]).result
    assert compared["scores"][0]["metrics"] == found["metrics"]


def test_only_the_training_folds_are_balanced():
    inputs, labels = np.random.default_rng(0).random((200, 2), np.float32), np.arange(200) // 180
    validated = []
    for x, y, validation, wanted in protocol._folds(inputs, labels, 0):
        assert (y.bincount().tolist(), wanted.bincount().tolist()) == ([144, 144], [36, 4])
        assert not (x[:, None] == validation).all(2).any()
        validated += validation.tolist()
    assert sorted(validated) == sorted(inputs.tolist())


def test_the_grid_search_takes_the_better_shape(monkeypatch, tmp_path):
    monkeypatch.setattr(protocol, "GRID", [protocol.Shape(width=1), protocol.Shape(width=16)])
    table = people(500).assign(truth=lambda own: (own.age > 49) != (own.income > 50))
    result = corex.fit_table(table, tmp_path, labels="truth", grid_search=True)
    assert (result["shape"]["width"], result["held_out_accuracy"] > 0.85) == (16, True)


def test_a_model_gets_the_types_that_pandas_gives_and_a_copy(tmp_path):
    table = people(600).assign(member=lambda own: own.noise > 0, zip=lambda own: own.age // 40)
    table.assign(zip="0" + table.zip.astype(str)).to_csv(file := tmp_path / "t.csv", index=False)

    def model(rows):
        assert (rows.member.dtype, rows.age.dtype) == (bool, np.int64)
        rows["age"] = rows.age * 100
        return rows.member & (rows.age > 3000) & (rows.zip == "00")

    rule = corex.rules(file, model=model, categorical="zip").rules[0]
    assert {"member", "age"} <= {own["column"] for own in rule["literals"]}
    assert all(own.get("above", 30) == 30 for own in rule["literals"])
    assert (
        corex.rules(file, model=model, categorical="zip", method="trepan").metrics["fidelity"] == 1
    )


def test_a_column_that_nothing_sees_does_not_part_equal_rows():
    table = pd.concat([people(60)] * 5, ignore_index=True).assign(id=range(300))
    held_out = np.isin(range(300), corex.rules(table, model=lending_mlp()).result["held_out_rows"])
    assert (held_out.reshape(5, 60) == held_out[:60]).all()


def test_a_repeated_text_in_parquet_takes_its_space_once():
    texts = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 10**5])
    pq.write_table(
        pa.table({"a": texts, "b": range(50_000)}), sink := io.BytesIO(), store_schema=False
    )
    cells = read_table(sink.getvalue())["a"].to_numpy()
    assert (len(cells[0]), cells[0] is cells[-1]) == (10**5, True)


def test_noise_reaches_small_whole_numbers():
    table = pd.DataFrame(
        np.random.default_rng(0).integers(3, size=(3000, 7)), columns=list("abcdefg")
    )
    found = corex.rules(table, model=lambda rows: rows.sum(axis=1) > 7, max_literals=2)
    assert 0.9 < found.metrics["robustness"] < 1


@pytest.mark.parametrize(
    ("change", "options", "note"),
    [
        ({"id": range(1500)}, {"model": lender}, "'id' only counts up"),
        (
            {"y": [1, 2] * 750},
            {"model": lambda x: (x.age > 40) * 1, "labels": "y"},
            "label '2' is no class",
        ),
        ({"y": ["yes", "Yes", "no"] * 500}, {"predictions": "y"}, "both 'Yes' and 'yes'"),
        (
            {"job": ["clerk", "nurse", "cook"] * 500},
            {"model": lending_mlp()},
            "500 rows, such as 'cook'",
        ),
    ],
)
def test_what_looks_like_a_mistake_is_noted(change, options, note):
    assert note in " ".join(corex.rules(people().assign(**change), **options).result["notes"])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda rows: rows.income / 100, "and not classes"),
        (lambda rows: np.full((len(rows), 2), np.nan), "must give a class"),
        (lambda rows: rows[:, 0], "The model failed on a table of 4 columns"),
        (lambda rows: np.full(len(rows), ""), "the empty text"),
        (lending_mlp(), "does not know the 'job'"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(model, message):
    with pytest.raises(corex.InputError, match=message):
        corex.rules(people().assign(job=lambda own: own.job.str.upper()), model=model)
