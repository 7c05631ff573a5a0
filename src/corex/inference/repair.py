"""The repair stage: a model without some concepts, compared with the model as it was."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from corex.concepts import Vocabulary, find_concept
from corex.decision import rival_name
from corex.errors import InputError
from corex.induction.dossier import Dossier
from corex.inference.stage import margins_on
from corex.models.cache import NetworkCache, plain_torch
from corex.models.graph import Network
from corex.models.head import pooling, train_classifier, with_head
from corex.models.layers import default_layer, is_blind, layer_node
from corex.models.masking import masked, masked_for_good
from corex.models.operations import Kind
from corex.models.parallel import side_by_side
from corex.store import Store
from corex.v1.common_pb2 import Decision, Mask, ModelClass
from corex.v1.induction_pb2 import Evidence
from corex.v1.inference_pb2 import RepairModelRequest, RepairModelResponse
from corex.v1.verification_pb2 import Repair
from corex.verification.artefact import Artefact

MAX_FIT, MAX_HELD_OUT = 500, 250  # images
POOR, CLEARLY_BETTER = 0.8, 0.03  # in accuracy


@plain_torch()
def repair_model(
    request: RepairModelRequest, store: Store, networks: NetworkCache
) -> RepairModelResponse:
    dossier = Dossier(store.get_message(request.evidence, Evidence), store)
    masks, decision = _masks(request, dossier), request.decision
    fit = ~dossier.examples.held_out
    if not any(dossier.relevance(name)[fit].any() for name in request.concepts):
        raise InputError(
            f"{', '.join(request.concepts)} is present in no fit image. Mask a concept that is."
        )
    artefact = Artefact(dossier, request.concepts)
    original, repair = networks.get(request.network), Repair(masked=request.concepts)
    network = masked_for_good(original, [*request.masks, *masks])
    if request.refit:
        network, repair.head, decision = _refitted(network, artefact, decision, request.seed)
    models = (masked(original, request.masks), request.decision), (network, decision)
    repair.comparisons.extend(_compared(models, artefact, request.decision))
    repair.notes.extend(_notes(repair))
    return RepairModelResponse(network=store.put(network.to_bytes()), repair=repair)


def _masks(request: RepairModelRequest, dossier: Dossier) -> list[Mask]:
    if not request.concepts or Vocabulary.of(request.layers) != dossier.profiles.vocabulary:
        raise InputError("Give the concepts to mask, and the layers that Prepare gave.")
    places = (find_concept(name, request.layers) for name in request.concepts)
    return [Mask(layer=layer.name, channels=[channel]) for layer, channel in places]


def _refitted(
    network: Network, artefact: Artefact, decision: Decision, seed: int
) -> tuple[Network, str, Decision]:
    """It sees each fit image with the artefact and without, so that this tells it nothing."""
    examples = artefact.dossier.examples
    truth, labelled = examples.labels(decision) or np.zeros((2, len(examples.path)), bool)
    fit = examples.some(labelled & ~examples.held_out, MAX_FIT)
    if len(set(truth[fit])) < 2:
        raise InputError(
            "A new head needs true labels. Explain images in subfolders that are named as the "
            "classes, or leave out --refit."
        )
    top = layer_node(network, default_layer(network))
    while [user.kind for user in network.users[top.name]] == [Kind.AFFINE]:  # the masks
        top = network.users[top.name][0]
    kind, trunk = "pooled" if is_blind(network, top) else "position", network.up_to(top.name)
    pool = pooling(kind, top.shape)

    def pooled(example: int) -> torch.Tensor:
        return torch.cat([pool(trunk(trunk.normalise(own))) for own in artefact.versions(example)])

    features = side_by_side(pooled, fit, trunk)

    # In the order that they had, so that a model of two classes keeps its indices.
    rival = decision.contrast.index if decision.HasField("contrast") else 1 - decision.target.index
    index = int(decision.target.index > rival)
    classes = np.repeat(np.where(truth[fit], index, 1 - index), 2)
    head = _best_head(kind, torch.cat(features).cpu().numpy(), classes, seed % 2**32)
    names = [rival_name(decision)]
    names.insert(index, decision.target.name)
    new = with_head(trunk, nn.Sequential(pool, head), names).to(network.device)
    return new, kind, Decision(target=ModelClass(name=decision.target.name, index=index))


def _best_head(kind: str, features: np.ndarray, classes: np.ndarray, seed: int) -> nn.Module:
    """Every other row lacks the artefact. Where no head suits both kinds, those rows come first."""
    rows, heads, scores = np.arange(len(classes)), [], []
    for own in (rows, rows[1::2]):
        # What a model learns beside its shortcut is faint, so each feature gets its own scale.
        spread = features[own].std(0)
        scale = spread + (spread.mean() / 10 or 1)
        heads.append(train_classifier(kind, features / scale, classes, own, seed))
        heads[-1].get_parameter("0.weight").div_(torch.from_numpy(scale))
        predicted = heads[-1](torch.from_numpy(features[1::2])).argmax(1).numpy()
        scores.append(np.mean(predicted == classes[1::2]))
    return heads[1] if scores[1] > scores[0] + CLEARLY_BETTER else heads[0]


def _compared(
    models: Sequence[tuple[Network, Decision]], artefact: Artefact, decision: Decision
) -> list[Repair.Comparison]:
    examples = artefact.dossier.examples
    labels = examples.labels(decision)
    among = examples.held_out & (labels[1] if labels else True)

    def tried(example: int) -> dict[str, list[bool]]:
        """By kind of frame: what each model says, and the truth."""
        having, lacking = artefact.versions(example)
        own, truth = artefact.dossier.frame(example), bool(labels and labels[0][example])
        frames = {"with": own, "erased": lacking}
        if not artefact.is_in(example):
            frames = {"without": own, "added": having}
        return {
            kind: [*(margins_on(frame[None], *model)[0] > 0 for model in models), truth]
            for kind, frame in frames.items()
        }

    trials = side_by_side(tried, examples.some(among, MAX_HELD_OUT), models[0][0])
    comparisons = []
    for kind in ("with", "without", "erased", "added"):
        if rows := [trial[kind] for trial in trials if kind in trial]:
            *sides, truth = np.transpose(rows)
            before, after = (
                Repair.Score(targets=x.mean(), accuracy=(x == truth).mean() if labels else None)
                for x in sides
            )
            comparisons.append(
                Repair.Comparison(artefact=kind, images=len(rows), before=before, after=after)
            )
    return comparisons


def _notes(repair: Repair) -> list[str]:
    notes, compared = [], repair.comparisons
    accuracies = [own.after.accuracy for own in compared if own.after.HasField("accuracy")]
    if not accuracies:
        notes.append("No subfolders are named as the two classes, so there is no accuracy.")
    if repair.head:
        notes.append("The new head knows only the two classes of this run.")
    if min(accuracies, default=1) < POOR:
        notes.append(
            "The new model is poor on some of these images. A new head cannot make up for this "
            "trunk, which needs training on images where the artefact tells nothing."
            if repair.head
            else "Masking alone leaves a head that expects the artefact. --refit fits a new one."
        )
    return notes
