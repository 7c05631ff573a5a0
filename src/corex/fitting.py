"""`corex.fit_head`: teach a frozen trunk the classes of a folder."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from corex.errors import InputError
from corex.images.folder import folder_label, list_images
from corex.images.frames import load_frames
from corex.images.split import find_groups, hold_out
from corex.local import Here
from corex.models.cache import plain_torch, resolve_device
from corex.models.given import Model, ModelOptions, Size, model_name
from corex.models.graph import Network
from corex.models.head import HEADS, batches, pooling, train_classifier, with_head
from corex.models.layers import default_layer, layer_node
from corex.models.loading import load_network
from corex.models.parallel import in_batches
from corex.output import HEAD, check_folder, write_folder
from corex.paths import PathLike
from corex.progress import Progress
from corex.settings import HOLDOUT, check_one_holdout, split_settings
from corex.store import FORMAT, NETWORK_FILE, Store
from corex.v1.common_pb2 import Dataset
from corex.watcher import Watcher, watching


@plain_torch()
def fit_head(
    model: Model,
    images: PathLike,
    *,
    out: PathLike,
    head: str = "pooled",
    weights: PathLike | None = None,
    size: Size | None = None,
    resize: str | None = None,
    mean: float | Sequence[float] | None = None,
    std: float | Sequence[float] | None = None,
    holdout: float | None = None,
    holdout_images: PathLike | None = None,
    groups: str | None = None,
    seed: int = 0,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Train a head on one subfolder per class, and save the whole model in `out`.

    Returns what is saved as head.json: the classes, and F1 on the train and the test images.
    """
    if head not in HEADS:
        raise InputError(f"--head {head!r} is unknown. Give one of {', '.join(HEADS)}.")
    check_one_holdout(holdout, holdout_images)
    split = split_settings(HOLDOUT if holdout is None else holdout, groups, seed)
    check_folder(Path(out), HEAD)
    here, target = Here(store, device, Progress(progress)), resolve_device(device)
    listing = list_images(images, holdout_images)
    sizes = {file.size for file in listing.files}
    network = load_network(
        model, ModelOptions(weights, size, mean, std, resize), sizes, headless=True
    )
    trunk = network.up_to(layer_node(network, default_layer(network, headless=True)).name)
    dataset = here.runner(listing).decode(network.preprocessing)

    labels, classes = _classes(dataset)
    test = hold_out(dataset.images, classes, find_groups(dataset.images, split.groups), split)
    if untrained := sorted(set(labels) - {labels[index] for index in classes[~test]}):
        raise InputError(f"Every image of {untrained[0]!r} is held out. Add some to train on.")
    pool = pooling(head, trunk.output.shape)
    with tempfile.TemporaryFile() as scratch:
        width = pool(torch.zeros(trunk.output.shape)).shape[1]
        features = np.memmap(scratch, np.float32, shape=(len(classes), width))
        _extract(trunk.to(target), pool, dataset, here.store, features, here.progress)
        classifier = train_classifier(head, features, classes, np.flatnonzero(~test), seed)
        everything = batches(features, np.arange(len(classes)))
        predicted = torch.cat([classifier(batch).argmax(1) for batch in everything]).numpy()

    summary = {
        "format": FORMAT,
        "trunk": model_name(model),
        "head": head,
        "classes": labels,
        "images": {"train": int((~test).sum()), "test": int(test.sum())},
        "f1": {
            "train": macro_f1(classes[~test], predicted[~test]),
            "test": macro_f1(classes[test], predicted[test]),
        },
        "skipped": [{"path": file.path, "reason": file.reason} for file in dataset.skipped],
    }
    fitted = with_head(trunk, nn.Sequential(pool, classifier), labels)
    files = {NETWORK_FILE: fitted.to_bytes(), HEAD.index: json.dumps(summary, indent=2).encode()}
    write_folder(Path(out), HEAD, files)
    return summary


def macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The mean over the classes that occur or are predicted."""
    scores = [
        2 * ((truth == c) & (predicted == c)).sum() / ((truth == c).sum() + (predicted == c).sum())
        for c in np.union1d(truth, predicted)
    ]
    return float(np.mean(scores))


def _classes(dataset: Dataset) -> tuple[list[str], np.ndarray]:
    names = []
    for image in dataset.images:
        if (label := folder_label(image.path)) is None:
            raise InputError(
                f"The image {image.path} lies in no subfolder, so it has no class. "
                "Put each class's images in a folder of its name."
            )
        names.append(label)
    labels, classes = np.unique(names, return_inverse=True)
    if len(labels) < 2:
        raise InputError(
            f"All images are of one class, {names[0]!r}. Give at least two subfolders."
        )
    if {label.lower() for label in labels} <= {"train", "val", "valid", "validation", "test"}:
        raise InputError(
            f"The subfolders {', '.join(labels)} are splits, not classes. "
            "Give one of them as --images, and another as --holdout-images."
        )
    return labels.tolist(), classes


def _extract(
    trunk: Network,
    pool: nn.Module,
    dataset: Dataset,
    store: Store,
    features: np.ndarray,
    progress: Progress,
) -> None:
    """Fill in one row of `features` per image."""
    shard_of = np.array([image.shard for image in dataset.images])

    def pooled(frames: np.ndarray) -> list[np.ndarray]:
        return list(pool(trunk(trunk.normalise(frames))).cpu().numpy())

    with progress.stage("features", len(features)) as bar, watching(Watcher(bar.update)):
        for shard, artifact in enumerate(dataset.shards):
            own = np.flatnonzero(shard_of == shard)
            frames = load_frames(store, artifact)[[dataset.images[index].row for index in own]]
            features[own] = in_batches(pooled, frames, trunk)
