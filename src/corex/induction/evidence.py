"""What a run rests on, and how often its held-out images have been looked at."""

import copy
import re
from collections.abc import Iterator

from corex.concepts import Concepts
from corex.errors import InputError
from corex.induction.dossier import Dossier
from corex.induction.profiles import Profiles
from corex.store import FORMAT, Store, digest
from corex.v1.induction_pb2 import Evidence, GatherRequest, GatherResponse
from corex.watcher import advance


def gather(request: GatherRequest, store: Store) -> GatherResponse:
    """Never remembered, since other runs add tries."""
    evidence = copy.deepcopy(request.evidence)
    examples = Dossier(evidence, store).examples
    if not evidence.HasField("profiles"):
        profiles = Profiles.of(examples, _concepts(evidence, store))
        evidence.profiles.CopyFrom(profiles.save(store))
    evidence.format = FORMAT
    evidence.tries[:] = _all_tries(request, store)
    return GatherResponse(evidence=store.put_message(evidence), profiles=evidence.profiles)


def _concepts(evidence: Evidence, store: Store) -> Iterator[Concepts]:
    for shard in evidence.concepts:
        advance()
        yield Concepts.load(store, shard)


def _all_tries(request: GatherRequest, store: Store) -> list[str]:
    """Those that the evidence brings along, and those that this store has seen."""
    if not all(re.fullmatch("[0-9a-f]{16}", own) for own in request.evidence.tries):
        raise InputError("A try is malformed. Give 16 hexadecimal digits for each.")
    split = digest(f"{request.network.digest} {request.evidence.examples.digest}".encode())
    known = {entry.name for entry in store.entries(f"records/tries/{split}")}
    for own in set(request.evidence.tries) - known:
        store.write(f"records/tries/{split}/{own}", b"")
    return sorted(known.union(request.evidence.tries))
