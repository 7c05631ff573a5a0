"""The stages that join images and decisions into examples, and hold some out."""

from collections.abc import Sequence

import numpy as np

from corex.concepts import margins_beside
from corex.decision import rival_name
from corex.errors import InputError
from corex.images.split import find_groups, hold_out
from corex.induction.examples import Examples, check_shards
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Dataset, Decision
from corex.v1.induction_pb2 import SplitRequest, SplitResponse, TrySplitRequest, TrySplitResponse

MIN_IMAGES_PER_SIDE = 3
UNDECIDED = 2  # beside the sides 0 and 1


def split(request: SplitRequest, store: Store) -> SplitResponse:
    images = store.get_message(request.dataset, Dataset).images
    check_shards(request.concepts or request.margins, [image.shard for image in images])
    found = [margins_beside(store, shard) for shard in request.concepts]
    margin = _per_image(images, found or _predicted(request.margins, store))
    groups = find_groups(images, request.settings.groups)
    held_out = np.ones(len(images), bool)
    if request.HasField("settings"):
        if request.masks and len({*(margin > 0)}) == 1:
            side = request.decision.target.name if margin[0] > 0 else rival_name(request.decision)
            raise InputError(
                f"With its mask, the model says {side!r} on all {len(margin)} images, so there is "
                "no rule to learn. Mask fewer concepts, or forbid them instead."
            )
        _check_both_sides(margin > 0, request.decision, "images")
        held_out = hold_out(images, (margin > 0).astype(int), groups, request.settings)
        _check_both_sides(margin[~held_out] > 0, request.decision, "images that are not held out")
    examples = Examples(
        path=np.array([image.path for image in images], object),
        shard=np.array([image.shard for image in images]),
        row=np.array([image.row for image in images]),
        content=find_groups(images, ""),
        margin=margin,
        group=groups,
        held_out=held_out,
    )
    return SplitResponse(examples=examples.save(store))


def try_split(request: TrySplitRequest, store: Store) -> TrySplitResponse:
    images = store.get_message(request.dataset, Dataset).images
    margin = _per_image(images, _predicted(request.margins, store))
    sides = np.where(np.isnan(margin), UNDECIDED, margin > 0)
    groups = find_groups(images, request.settings.groups)
    try:
        fit = sides[~hold_out(images, sides, groups, request.settings)]
    except InputError:  # with the other decisions, the groups may be more even
        return TrySplitResponse(enough=False)
    counts = np.bincount(fit, minlength=UNDECIDED)[:UNDECIDED]
    return TrySplitResponse(enough=bool(counts.min() >= MIN_IMAGES_PER_SIDE))


def _predicted(shards: Sequence[Artifact], store: Store) -> list[list[float]]:
    return [store.get_table(shard, "margin")[0]["margin"].to_pylist() for shard in shards]


def _per_image(images: Sequence[Dataset.Image], shards: list[list[float]]) -> np.ndarray:
    """NaN for the images of later shards."""
    return np.array([shards[x.shard][x.row] if x.shard < len(shards) else np.nan for x in images])


def _check_both_sides(decided: np.ndarray, decision: Decision, what: str) -> None:
    if len(decided) < 2 * MIN_IMAGES_PER_SIDE:
        raise InputError(
            f"There are too few images to learn from: {len(decided)} {what}. "
            f"Give at least {MIN_IMAGES_PER_SIDE} of each decision to learn from, and better 50."
        )
    for name, count in (
        (decision.target.name, decided.sum()),
        (rival_name(decision), (~decided).sum()),
    ):
        if count < MIN_IMAGES_PER_SIDE:
            how_often = (
                f"predicts {name!r} on only {count}" if count else f"never predicts {name!r} on any"
            )
            raise InputError(
                f"The model {how_often} of the {len(decided)} {what}, which is too few for rules "
                "to tell its decisions apart. Add images of that class, and check the class "
                "indices, --weights and the preprocessing (--size, --mean, --std)."
            )
