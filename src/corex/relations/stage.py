"""The relations stage: the facts of each frame."""

import numpy as np
import shapely

from corex.concepts import Concepts
from corex.relations.definitions import PRESENCE, RELATIONS, relations_in
from corex.relations.domain import derive
from corex.relations.facts import Facts
from corex.relations.scene import Scene
from corex.store import Store
from corex.v1.relations_pb2 import Domain, RelateRequest, RelateResponse, RelationSettings
from corex.watcher import advance


def relate(request: RelateRequest, store: Store) -> RelateResponse:
    facts = state_facts(Concepts.load(store, request.concepts), request.settings, request.domain)
    advance(facts.frame_count)
    return RelateResponse(facts=facts.save(store))


def state_facts(concepts: Concepts, settings: RelationSettings, domain: Domain) -> Facts:
    facts = spatial_facts(concepts, settings)
    return derive(facts, domain) if domain.predicates else facts


def spatial_facts(concepts: Concepts, settings: RelationSettings) -> Facts:
    names = relations_in(settings.sets)
    side = max(concepts.frame_size)
    entries = np.arange(len(concepts.frame))
    firsts, seconds, bits = [entries], [entries], [np.ones(len(entries), np.uint64)]

    placed = entries[~shapely.is_empty(concepts.regions)]
    for own in np.split(placed, np.flatnonzero(np.diff(concepts.frame[placed])) + 1):
        advance()
        if len(own) < 2:
            continue
        scene = Scene(
            concepts.regions[own], settings.close_range * side, settings.center_radius * side
        )
        holding = np.zeros((len(own), len(own)), np.uint64)
        for bit, name in enumerate(names, 1):
            holding |= RELATIONS[name].test(scene).astype(np.uint64) << bit
        np.fill_diagonal(holding, 0)
        first, second = holding.nonzero()
        firsts.append(own[first])
        seconds.append(own[second])
        bits.append(holding[first, second])

    first, second = np.concatenate(firsts), np.concatenate(seconds)
    return Facts(
        frame=concepts.frame[first],
        first=concepts.channel[first],
        second=concepts.channel[second],
        first_positive=concepts.relevance[first] > 0,
        second_positive=concepts.relevance[second] > 0,
        bits=np.concatenate(bits),
        relations=[PRESENCE, *names],
        frame_count=concepts.frame_count,
        vocabulary=concepts.vocabulary,
    )
