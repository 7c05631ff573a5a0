"""The masking study: which concepts to mask, and what that does to the model's decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from corex.concepts import Vocabulary
from corex.errors import InputError
from corex.induction.examples import Examples, check_shards
from corex.induction.profiles import Profiles
from corex.induction.theories import concepts_of
from corex.store import FORMAT, Store
from corex.v1.common_pb2 import Layer, Mask
from corex.v1.induction_pb2 import (
    Ablation,
    Evidence,
    PlanAblationRequest,
    PlanAblationResponse,
    ScoreAblationRequest,
    ScoreAblationResponse,
)
from corex.v1.inference_pb2 import ConceptCounts, MaskingPlan

CONTROLS, MAX_CONTROLS = 20, 200
MAX_CHANNELS = 2**17


def small_study(layers: Sequence[Layer], shards: int) -> tuple[list[int], int]:
    """The shards and the number of controls for a report's chart.

    Shards go by their files' hashes, and a held-out folder's come last. Each control repeats all
    that lies above the layer, so an early layer gets fewer.
    """
    count, controls = (4, CONTROLS) if all(layer.last for layer in layers) else (2, 5)
    return np.unique(np.linspace(0, shards - 1, count).round().astype(int)).tolist(), controls


def plan_ablation(request: PlanAblationRequest, store: Store) -> PlanAblationResponse:
    evidence = store.get_message(request.evidence, Evidence)
    examples = Examples.load(store, evidence.examples)
    profiles = Profiles.load(store, evidence.profiles)
    vocabulary, layers = profiles.vocabulary, request.layers
    if (
        Vocabulary.of(layers) != vocabulary
        or not 0 < sum(x.channel_count for x in layers) <= MAX_CHANNELS
    ):
        raise InputError("The layers are not those of the evidence. Give those that Prepare gave.")
    if not 1 <= request.controls <= MAX_CONTROLS:
        raise InputError(f"Give 1 to {MAX_CONTROLS} controls.")

    everything = {
        vocabulary.number(index, channel)
        for index, layer in enumerate(layers)
        for channel in range(layer.channel_count)
    }
    rule = set(map(vocabulary.find, concepts_of(request.theory)))
    # The background knowledge is what the learner saw.
    background = set(profiles.concept[~examples.held_out[profiles.example]].tolist()) - rule
    irrelevant = everything - rule - background
    random = np.random.default_rng(request.seed)
    controls = [_control(rule, background, vocabulary, random) for _ in range(request.controls)]
    plan = MaskingPlan(
        format=FORMAT,
        variants=[
            MaskingPlan.Variant(masks=_masks(irrelevant | more, layers, vocabulary))
            for more in (set(), rule, *controls)
        ],
        concepts=ConceptCounts(
            rule=len(rule), background=len(background), irrelevant=len(irrelevant)
        ),
    )
    return PlanAblationResponse(plan=store.put_message(plan))


def score_ablation(request: ScoreAblationRequest, store: Store) -> ScoreAblationResponse:
    examples = Examples.load(store, store.get_message(request.evidence, Evidence).examples)
    plan = store.get_message(request.plan, MaskingPlan)
    labels = examples.labels(request.decision)
    if request.sample:
        among = np.isin(examples.shard, request.sample)
        if not among.any() or list(request.sample) != sorted({*request.sample}):
            raise InputError("The sample is malformed. Give some shards' indices in rising order.")
        examples, labels = examples.select(among), labels and (labels[0][among], labels[1][among])
        examples = replace(examples, shard=np.searchsorted(request.sample, examples.shard))
    check_shards(request.margins, examples.shard.tolist())
    shards = [store.get_table(own, "margins")[0]["margins"].to_numpy() for own in request.margins]
    rows = np.array([len(shard) for shard in shards])[examples.shard]
    if (examples.row >= rows).any() or {len(own[0]) for own in shards} != {len(plan.variants)}:
        raise InputError("The margins do not fit the plan and the shards. Give them in order.")
    masked = np.stack([shards[s][row] for s, row in zip(examples.shard, examples.row, strict=True)])
    margins = np.vstack([examples.margin, masked.T])  # [variant, example], the unmasked first

    decided = examples.decided
    truth, labelled = labels or (decided, np.ones_like(decided))
    f1, held_out = _f1(margins > 0, truth, labelled), labelled & examples.held_out
    shift = ((margins - examples.margin) * np.where(decided, 1, -1)).mean(1)
    sizes = [sum(len(mask.channels) for mask in variant.masks) for variant in plan.variants]
    ablation = Ablation(
        labels="folders" if labels else "model",
        confusion=Ablation.Confusion(
            true_positives=(labelled & truth & decided).sum(),
            true_negatives=(labelled & ~truth & ~decided).sum(),
            false_positives=(labelled & ~truth & decided).sum(),
            false_negatives=(labelled & truth & ~decided).sum(),
        ),
        concepts=plan.concepts,
        images=len(decided),
        f1=_scores(f1),
        held_out_f1=_scores(_f1(margins > 0, truth, held_out)) if held_out.any() else None,
        margin_shift=_scores(shift),
        margin=abs(examples.margin).mean(),
        control=Ablation.Control(
            draws=len(f1[3:]),
            concepts=sizes[-1] - sizes[0],
            f1=_spread(f1[3:]),
            margin_shift=_spread(shift[3:]),
            as_harmful=(shift[3:] <= shift[2]).sum(),
        ),
    )
    ablation.notes.extend(_notes(ablation))
    return ScoreAblationResponse(ablation=ablation)


def _control(
    rule: set[int], background: set[int], vocabulary: Vocabulary, random: np.random.Generator
) -> set[int]:
    """From each layer, as many background concepts as the rules name there."""
    named, others = (np.array(sorted(own), int) for own in (rule, background))
    drawn: set[int] = set()
    for index, count in enumerate(np.bincount(vocabulary.layer_index(named))):
        own = others[vocabulary.layer_index(others) == index]
        drawn.update(random.permutation(own)[:count].tolist())
    return drawn


def _masks(numbers: Iterable[int], layers: Sequence[Layer], vocabulary: Vocabulary) -> list[Mask]:
    masks = [Mask(layer=layer.name) for layer in layers]
    for number in sorted(numbers):
        index, channel = vocabulary.place(number)
        masks[index].channels.append(channel)
    return masks


def _f1(decided: np.ndarray, truth: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Per variant. With no target to find and none claimed, it is 1."""
    claimed, wanted = decided[:, among], truth[among]
    total = claimed.sum(1) + wanted.sum()
    return np.where(total > 0, 2 * (claimed & wanted).sum(1) / np.maximum(total, 1), 1)


def _scores(values: np.ndarray) -> Ablation.Scores:
    return Ablation.Scores(
        unmasked=values[0],
        irrelevant=values[1],
        rule_and_irrelevant=values[2],
        random_control=values[3:].mean(),
    )


def _spread(values: np.ndarray) -> Ablation.Spread:
    deviation = values.std(ddof=1) if len(values) > 1 else 0
    return Ablation.Spread(deviation=deviation, low=values.min(), high=values.max())


def _notes(ablation: Ablation) -> list[str]:
    notes = []
    if ablation.labels == "model":
        notes.append(
            "No subfolders are named as the two classes, so F1 is against the unmasked model."
        )
    if not ablation.concepts.rule:
        notes.append("The rules name no concept, so only the irrelevant ones were masked.")
    if ablation.control.concepts < ablation.concepts.rule:
        notes.append(
            f"The rules name {ablation.concepts.rule} concepts, and only "
            f"{ablation.control.concepts} others are there to draw. The control masks fewer, and "
            "is no fair comparison."
        )
    elif ablation.concepts.rule == ablation.concepts.background > 0:
        notes.append("Each draw takes all background concepts, so the control has no spread.")
    return notes
