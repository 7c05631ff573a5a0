"""Vilone and Longo's way to train a network on a table, so that there is a model to explain."""

import copy
import itertools
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import networkx
import numpy as np
import pandas as pd
import torch
from imblearn.over_sampling import SMOTE
from sklearn.model_selection import StratifiedKFold
from torch import nn

from corex.errors import InputError, LimitError
from corex.store import FORMAT
from corex.tabular.columns import Column, Columns, as_text, texts_of
from corex.tabular.doubts import column_notes
from corex.tabular.grid import OTHER
from corex.tabular.mlp import Mlp
from corex.tabular.subjects import candidate_columns, split
from corex.tabular.task import MAX_CLASSES
from corex.v1.tables_pb2 import TableOptions
from corex.watcher import advance

STRONG = 0.66  # a correlation
MAX_SUBSETS = 2000
FOLDS, PATIENCE, MAX_EPOCHS = 5, 5, 1000
MIN_STEPS = 50  # in an epoch, or patience would end on a small table before anything is learned
NEIGHBOURS = 5
_ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid}
Fold = tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]  # to train, and to validate


class Shape(NamedTuple):
    width: int = 64
    dropout: float = 0.1
    activation: str = "relu"
    batch: int = 256


GRID = [
    Shape(*own)
    for own in itertools.product((16, 64, 128), (0, 0.1, 0.3), ("relu", "tanh"), (64, 256))
]


def train(
    frame: pd.DataFrame, options: TableOptions, grid_search: bool
) -> tuple[Mlp, dict[str, Any]]:
    """It holds out the rows that `corex rules` does with the same options."""
    candidates, truth = candidate_columns(frame, options), texts_of(frame[options.labels])
    _, held_out = split(frame[candidates], truth, options)
    known = pd.notna(truth)
    fit, (classes, labels) = (
        frame[~held_out & known],
        np.unique(truth[~held_out & known], return_inverse=True),
    )
    if not 2 <= len(classes) <= MAX_CLASSES or np.bincount(labels).max() < FOLDS:
        raise InputError(
            f"The labels have {len(classes):,} classes in {len(labels):,} rows to train on. Give 2 "
            f"to {MAX_CLASSES} classes, with {2 * FOLDS} rows or more of each."
        )
    columns = Columns.of(fit[candidates], options.categorical)
    kept = uncorrelated(fit, columns, labels)
    dropped = [name for name in candidates if name not in kept]
    described = [_input(own, fit[own.name]) for own in columns if own.name in kept]
    model = Mlp(described, list(classes), dropped=dropped)
    inputs = model.encoded(fit)

    def folds() -> Iterator[Fold]:
        return _folds(inputs, labels, options.seed)

    shape = Shape()
    if grid_search:
        first = next(folds())
        shape = max(GRID, key=lambda own: _trained(first, own, len(classes), options.seed)[0])
    accuracies, networks = zip(
        *(_trained(own, shape, len(classes), options.seed) for own in folds()), strict=True
    )
    linear = [own for own in networks[np.argmax(accuracies)] if isinstance(own, nn.Linear)]
    layers = [(own.weight.detach().numpy(), own.bias.detach().numpy()) for own in linear]
    model, scored = replace(model, layers=layers, activation=shape.activation), held_out & known
    return model, {
        "format": FORMAT,
        "dropped": dropped,
        "notes": list(column_notes(fit, columns)),
        "shape": shape._asdict(),
        "fold_accuracies": list(accuracies),
        "held_out_accuracy": float((model.predict(frame[scored]) == truth[scored]).mean()),
    }


def uncorrelated(frame: pd.DataFrame, columns: Columns, labels: np.ndarray) -> set[str]:
    """Of the strongly correlated columns, the subset without such a pair that has the best R²."""
    numeric = frame[[own.name for own in columns if own.categories is None]].astype(float)
    strong = numeric.rank().corr().abs().to_numpy() > STRONG
    np.fill_diagonal(strong, False)
    involved = np.flatnonzero(strong.any(0))
    values = numeric.iloc[:, involved]
    values = ((values - values.mean()) / values.std()).fillna(0).to_numpy()
    gram, moments = values.T @ values, values.T @ np.eye(labels.max() + 1)[labels]

    def explained(subset: list[int]) -> float:
        weights = np.linalg.lstsq(gram[np.ix_(subset, subset)], moments[subset])[0]
        return float((weights * moments[subset]).sum())

    compatible = networkx.complement(networkx.from_numpy_array(strong[np.ix_(involved, involved)]))
    subsets = itertools.islice(networkx.find_cliques(compatible), MAX_SUBSETS)
    dropped = np.delete(involved, max(subsets, key=explained, default=[]))
    return {own.name for own in columns} - {*numeric.columns[dropped]}


def _input(column: Column, values: pd.Series) -> dict[str, Any]:
    if column.categories is None:
        mean, std = np.nan_to_num([values.astype(float).mean(), values.astype(float).std()])
        return {"name": column.name, "mean": float(mean), "std": float(std or 1)}
    if len(column.categories) > OTHER:
        raise LimitError(
            f"The column {column.name!r} has {len(column.categories):,} different texts, and a "
            f"network takes {OTHER}. If it holds ids or dates, give --ignore for it."
        )
    return {"name": column.name, "categories": list(map(as_text, column.categories))}


def _folds(inputs: np.ndarray, labels: np.ndarray, seed: int) -> Iterator[Fold]:
    """Only the rows to train on are balanced."""
    with warnings.catch_warnings(action="ignore"):  # of a class with fewer rows than folds
        folds: Iterable = list(
            StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(inputs, labels)
        )
    for training, validation in folds:
        x, y, counts = inputs[training], labels[training], np.bincount(labels[training])
        if rare := {
            own: counts.max() for own in np.flatnonzero((counts > 1) & (counts < counts.max()))
        }:
            neighbours = min(NEIGHBOURS, int(counts[list(rare)].min()) - 1)
            x, y = SMOTE(
                sampling_strategy=rare, k_neighbors=neighbours, random_state=seed
            ).fit_resample(x, y)
        yield (
            torch.tensor(x),
            torch.tensor(y),
            torch.tensor(inputs[validation]),
            torch.tensor(labels[validation]),
        )


def _trained(fold: Fold, shape: Shape, classes: int, seed: int) -> tuple[float, nn.Sequential]:
    """With its accuracy on the validation rows, as it was in its best epoch."""
    x, y, validation, wanted = fold
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        network = nn.Sequential()
        for width in (x.shape[1], shape.width):
            network.extend(
                [
                    nn.Linear(width, shape.width),
                    _ACTIVATIONS[shape.activation](),
                    nn.Dropout(shape.dropout),
                ]
            )
        network.append(nn.Linear(shape.width, classes))
        optimiser = torch.optim.Adam(network.parameters(), 3e-3, fused=True)
        best, waited = (-1.0, network), 0
        for _ in range(MAX_EPOCHS):
            passes = -(-MIN_STEPS * shape.batch // len(x))
            for rows in torch.cat([torch.randperm(len(x)) for _ in range(passes)]).split(
                shape.batch
            ):
                optimiser.zero_grad()
                nn.functional.cross_entropy(network(x[rows]), y[rows]).backward()
                optimiser.step()
            advance()
            accuracy = float((network.eval()(validation).argmax(1) == wanted).float().mean())
            best, waited = (
                ((accuracy, copy.deepcopy(network)), 0)
                if accuracy > best[0]
                else (best, waited + 1)
            )
            network.train()
            if waited == PATIENCE:
                break
    return best
