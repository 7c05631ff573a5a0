"""Holding images out, so that no copy and no relative of one is learned from."""

import json
import subprocess
import sys
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from corex.errors import InputError
from corex.images import group_names
from corex.v1.common_pb2 import Dataset
from corex.v1.induction_pb2 import SplitSettings

MATCHING_SECONDS = 5


def find_groups(images: Sequence[Dataset.Image], pattern: str) -> np.ndarray:
    """Number the sets of images that are tied by equal pixels or by equal matches of `pattern`.

    The numbers follow the pixels, so renaming files changes no split.
    """
    kinds, kind = np.unique([image.pixel_digest for image in images], return_inverse=True)
    if not pattern:
        return kind
    _, name = np.unique(_group_names(pattern, [i.path for i in images]), return_inverse=True)
    size = len(kinds) + len(images)
    ties = coo_array((np.ones(len(images)), (kind, len(kinds) + name)), (size, size))
    return np.unique(connected_components(ties, directed=False)[1][kind], return_inverse=True)[1]


def hold_out(
    images: Sequence[Dataset.Image],
    classes: np.ndarray,
    groups: np.ndarray,
    settings: SplitSettings,
) -> np.ndarray:
    """Per image, whether it is held out: about the same share of each class, in whole groups."""
    given = np.array([image.held_out for image in images])
    if given.any():
        # Where a group is in both folders, it is the learning that goes without.
        return np.isin(groups, groups[given])

    counts = np.zeros((groups.max() + 1, classes.max() + 1))
    np.add.at(counts, (groups, classes), 1)
    shares = counts / np.maximum(counts.sum(0), 1)
    missing = np.where(counts.any(0), settings.holdout, 0.0)
    left = counts.sum(0)
    chosen = np.zeros(len(counts), bool)
    order = np.random.default_rng(settings.seed).permutation(len(counts))
    for group in order:
        closer = np.square(missing - shares[group]).sum() < np.square(missing).sum()
        if closer and (left > counts[group])[counts[group] > 0].all():
            chosen[group] = True
            missing -= shares[group]
            left -= counts[group]
    if not chosen.any():
        raise InputError(
            f"No {settings.holdout:.0%} of these {len(images)} images can be held out: they form "
            f"only {len(counts)} groups of identical or related images. "
            "Add images, raise --holdout, or change --groups."
        )
    return chosen[groups]


def _group_names(pattern: str, paths: list[str]) -> list[str]:
    try:
        names = json.loads(
            subprocess.check_output(
                [sys.executable, "-I", "-S", group_names.__file__],
                input=json.dumps([pattern, paths]).encode(),
                timeout=MATCHING_SECONDS + len(paths) / 10_000,
            )
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"--groups {pattern!r} was still matching after {error.timeout:.0f} seconds. "
            "Give a pattern without one repetition inside another."
        ) from error
    if None in names:
        raise InputError(
            f"--groups {pattern!r} finds nothing in the path {paths[names.index(None)]!r}, so its "
            "group is unknown. Give a pattern that matches every image."
        )
    return names
