"""The repair stage: a model without some concepts, compared with the model as it was."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from corex.concepts import Vocabulary, find_concept
from corex.decision import rival_name
from corex.errors import InputError
from corex.induction.dossier import Dossier
from corex.induction.examples import Examples
from corex.inference.stage import margin_on
from corex.memory import remembered
from corex.models.cache import NetworkCache, plain_torch
from corex.models.graph import Network, Node
from corex.models.head import pooling, train_classifier, with_head
from corex.models.layers import default_layer, layer_node
from corex.models.masking import masked, masked_for_good
from corex.models.operations import Kind
from corex.store import Store
from corex.v1.common_pb2 import Decision, Mask, ModelClass
from corex.v1.induction_pb2 import Evidence
from corex.v1.inference_pb2 import RepairModelRequest, RepairModelResponse
from corex.v1.verification_pb2 import Repair
from corex.verification.artefact import Artefact
from corex.watcher import advance

MAX_FIT, MAX_HELD_OUT = 500, 250  # images
POOR = 0.8  # an accuracy


@remembered(RepairModelResponse, version=1)
@plain_torch()
def repair_model(
    request: RepairModelRequest, store: Store, networks: NetworkCache
) -> RepairModelResponse:
    dossier = Dossier(store.get_message(request.evidence, Evidence), store)
    masks, decision = _masks(request, dossier), request.decision
    artefact = Artefact(dossier, request.concepts)
    if not artefact.strong[~dossier.examples.held_out].any():
        raise InputError(
            f"{', '.join(request.concepts)} is present in no fit image. Mask a concept that is."
        )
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
    fit = _drawn(examples, labelled & ~examples.held_out, MAX_FIT)
    if len(set(truth[fit])) < 2:
        raise InputError(
            "A new head needs true labels. Explain images in subfolders that are named as the "
            "classes, or leave out --refit."
        )
    top = layer_node(network, default_layer(network))
    while [user.kind for user in network.users[top.name]] == [Kind.AFFINE]:  # the masks
        top = network.users[top.name][0]
    kind, trunk = "position" if _sees_places(network, top) else "pooled", network.up_to(top.name)
    pool, features = pooling(kind, top.shape), []
    for example in fit:
        advance(1)
        features += [pool(trunk(trunk.normalise(own))) for own in artefact.versions(example)]

    # In the order that they had, so that a model of two classes keeps its indices.
    rival = decision.contrast.index if decision.HasField("contrast") else 1 - decision.target.index
    index = int(decision.target.index > rival)
    classes = np.repeat(np.where(truth[fit], index, 1 - index), 2)
    table = torch.cat(features).cpu().numpy()
    # What the model learned beside its shortcut is often faint, so each feature gets its own scale.
    scale = table.std(0) + (table.std(0).mean() / 10 or 1)
    head = train_classifier(kind, table / scale, classes, np.arange(len(classes)), seed % 2**32)
    head.get_parameter("0.weight").div_(torch.from_numpy(scale))
    names = [rival_name(decision)]
    names.insert(index, decision.target.name)
    new = with_head(trunk, nn.Sequential(pool, head), names).to(network.device)
    return new, kind, Decision(target=ModelClass(name=decision.target.name, index=index))


def _sees_places(network: Network, top: Node) -> bool:
    """A dense layer reads more of the map than each channel's mean and maximum."""
    above = network.descendants(top.name)
    dense = (own for own in network.nodes.values() if own.name in above and own.kind is Kind.DENSE)
    widths = (math.prod(network.nodes[own.inputs[0]].shape) for own in dense)
    return next(widths, 0) > 2 * top.shape[1]


def _drawn(examples: Examples, among: np.ndarray, count: int) -> np.ndarray:
    """By shard, so that each is read once."""
    drawn = examples.distinct(among)[:count]
    return drawn[np.argsort(examples.shard[drawn], kind="stable")]


def _compared(
    models: Sequence[tuple[Network, Decision]], artefact: Artefact, decision: Decision
) -> list[Repair.Comparison]:
    examples = artefact.dossier.examples
    labels = examples.labels(decision)
    among = examples.held_out & (labels[1] if labels else True)
    kinds: dict[str, list[list[bool]]] = {"with": [], "without": [], "erased": [], "added": []}
    for example in _drawn(examples, among, MAX_HELD_OUT):
        advance(1)
        having, lacking = artefact.versions(example)
        own = artefact.dossier.frame(example)
        frames = {"with": own, "erased": lacking}
        if not artefact.is_in(example):
            frames = {"without": own, "added": having}
        for kind, frame in frames.items():
            says = [margin_on(frame, *model) > 0 for model in models]
            kinds[kind].append([*says, bool(labels and labels[0][example])])
    comparisons = []
    for kind, rows in kinds.items():
        if rows:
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
            "The new model is poor. Without these concepts the trunk knows too little, and needs "
            "training on images without the artefact."
            if repair.head
            else "Masking alone leaves a head that expects the artefact. --refit fits a new one."
        )
    return notes
