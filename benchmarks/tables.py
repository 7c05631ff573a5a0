"""The six methods on twelve tables, and the native one beside CART and RIPPER.

python -m benchmarks.tables NETWORKS [methods | cart | ripper | speed | interfaces]... [--seed 0]

NETWORKS is a folder that keeps each table's network, which is trained if it is not there.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from wittgenstein import RIPPER

import corex
from benchmarks.common import median_seconds, timed
from corex.metrics import as_numbers
from corex.relations.counting import length
from corex.table_settings import METHODS, table_options
from corex.tabular.comparison import Comparison
from corex.tabular.extraction import learned, metrics_of
from corex.tabular.models import TableModel
from corex.tabular.subjects import subject_of, table_in
from corex.v1.tables_pb2 import Score
from tests.services import cluster

DATA = Path(os.environ.get("COREX_TEST_DATA", "."))
# Each with its name in the published results.
TABLES = {
    "adult": "adult",
    "bank": "bank",
    "chess": "chess",
    "connect4": "connect-4",
    "covertype": "cover_type",
    "credit_default": "credit_card_default",
    "eeg_eye": "eeg_eye_states",
    "htru": "htru",
    "letter": "letter_recognition",
    "person_activity": "person_activity",
    "shuttle": "shuttle",
    "skin": "skin_nonskin",
}
OPTIONS = {
    "adult": {"ignore": "fnlwgt"},
    "credit_default": {"categorical": ["SEX", "EDUCATION", "MARRIAGE"]},
}
ESTIMATORS = corex.NativeRules, corex.C45Pane, corex.Refne, corex.Trepan, corex.RxREN, corex.RxNCM
PUBLISHED = {"c45-pane": "C45 PANE", **{own: own.upper() for own in METHODS[2:]}}
SPEED_ROWS = 50_000


def load(name, networks, seed):
    file, options = DATA / "tables" / f"{name}.csv.gz", {"labels": "class"} | OPTIONS.get(name, {})
    if not (networks / name).exists():
        print(name, corex.fit_table(file, networks / name, **options), flush=True)
    model, wishes = TableModel.of(networks / name), table_options(**options, seed=seed)
    frame = table_in(file, wishes, model)
    return frame[list(model.columns)], model, subject_of(frame, wishes, model)


def theory_of(subject, method="native"):
    return learned(subject, method)


def methods(tables):
    published = pd.read_csv(DATA / "published_rule_metrics.csv").set_index(["dataset", "method"])
    scores = []
    print("| Table |", " | ".join(METHODS), "|")
    for name, (_, _, subject) in tables:
        cells = []
        for method in METHODS:
            metrics = metrics_of(subject, theory_of(subject, method))
            scores.append(Score(subject=name, method=method, metrics=metrics))
            cells.append(f"{metrics.fidelity:.2f}, {metrics.rules:,}")
            if method in PUBLISHED:
                theirs = published.loc[TABLES[name], PUBLISHED[method]]
                cells[-1] += f" ({theirs.fidelity:.2f}, {theirs.rule_n:,.0f})"
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    ours = pd.DataFrame([as_numbers(own.metrics) | {"method": own.method} for own in scores])
    print(ours.groupby("method", sort=False).median().round(3).to_string())
    print(published.loc[list(TABLES.values())].groupby("method").median().round(3).to_string())
    print(repr(Comparison.of(scores)).splitlines()[-2:])


def cart(tables):
    """The tree gets each category as a column of its own."""
    print("| Table | Native: fidelity | conditions | CART: fidelity | conditions | Met |")
    for name, (frame, _, subject) in tables:
        inputs, held_out = pd.get_dummies(frame.astype(_kinds(subject))), subject.held_out
        tree = DecisionTreeClassifier(max_leaf_nodes=64, random_state=0)
        tree.fit(inputs[~held_out], subject.decided[~held_out])
        theirs = (tree.predict(inputs[held_out]) == subject.decided[held_out]).mean()
        depths = (tree.tree_.compute_node_depths() - 1)[tree.tree_.children_left < 0].sum()
        theory = theory_of(subject)
        ours, conditions = metrics_of(subject, theory).fidelity, length(theory.rules)
        met = "yes" if ours >= theirs and 2 * conditions <= depths else "no"
        print(
            f"| {name} | {ours:.4f} | {conditions} | {theirs:.4f} | {depths} | {met} |", flush=True
        )


def ripper(tables):
    """Both get the fit rows as a DataFrame, and have their default settings."""
    print("| Table | Native | RIPPER | Ratio | RIPPER's fidelity |")
    for name, (frame, _, subject) in tables:
        classes, counts = np.unique(subject.decided, return_counts=True)
        if len(subject.classes) != 2:
            continue
        frame, held_out = frame.astype(_kinds(subject)), subject.held_out
        rows, rare = frame[~held_out], subject.decided == classes[counts.argmin()]
        ours, _ = timed(corex.NativeRules().fit, rows, rare[~held_out])
        with warnings.catch_warnings(action="ignore"):
            peer = RIPPER(random_state=0)
            theirs, _ = timed(peer.fit, rows, rare[~held_out], pos_class=True)
            fidelity = (np.array(peer.predict(frame[held_out])) == rare[held_out]).mean()
        print(
            f"| {name} | {ours:.2f} s | {theirs:.1f} s | {theirs / ours:.0f}x | {fidelity:.4f} |",
            flush=True,
        )


def speed(tables):
    """The estimators' `fit`, with the model's queries. A smaller table's rows are repeated."""
    print("| Table |", " | ".join(METHODS), "|")
    for name, (frame, model, _) in tables:
        rows = frame.sample(SPEED_ROWS, replace=len(frame) < SPEED_ROWS, random_state=0)
        wishes = {"model": model.function, "categorical": list(model.categories)}
        seconds = (timed(own(**wishes).fit, rows)[0] for own in ESTIMATORS)
        print(f"| {name} |", " | ".join(f"{own:.1f}" for own in seconds), "|", flush=True)


def interfaces(networks):
    """`corex rules` on 1,000 rows of skin and on all, from the file to the metrics."""
    model, whole = networks / "skin", DATA / "tables" / "skin.csv.gz"
    with (
        tempfile.TemporaryDirectory() as folder,
        cluster.Corex(
            "serve", cluster.settings_for(f"{folder}/store"), Path(folder, "log")
        ) as server,
        corex.Client(server.ready().url, cluster.TOKEN) as client,
    ):
        pd.read_csv(whole).sample(1000, random_state=0).to_csv(
            small := Path(folder, "s.csv"), index=False
        )
        seeds, uploaded = itertools.count(), client.upload_model(model).id

        def library(file, method):
            corex.rules(file, model=model, method=method)

        def command(file, method):
            options = ["--table", file, "--model", model, "--method", method]
            subprocess.run(
                [sys.executable, "-m", "corex", "rules", *options], capture_output=True, check=True
            )

        def rest(file, method):
            job = client.rules(
                client.upload_table(file).id, uploaded, method=method, seed=next(seeds)
            )
            client.finish(job.id)

        for file, method in itertools.product((small, whole), ("native", "trepan")):
            seconds = (median_seconds(3, way, file, method) for way in (library, command, rest))
            print(file.name, method, *(f"{own:.2f}" for own in seconds), flush=True)


def _kinds(subject):
    return {own.name: object for own in subject.columns if own.categories is not None}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("networks", type=Path)
    parser.add_argument(
        "parts", nargs="*", default=["methods", "cart", "ripper", "speed", "interfaces"]
    )
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warm = np.random.default_rng(0).random((200, 3))
    for estimator in ESTIMATORS:  # numba compiles on first use
        estimator(lambda x: x[:, 0] > x[:, 1]).fit(warm)
    for part in given.parts:
        tables = ((name, load(name, given.networks, given.seed)) for name in TABLES)
        globals()[part](given.networks if part == "interfaces" else tables)
