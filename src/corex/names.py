"""The names that users give to concepts. A store keeps them for each model, and only ever adds."""

import time
import unicodedata
import uuid
from collections.abc import Iterable, Sequence

from corex.concepts import Vocabulary, find_concept
from corex.errors import InputError
from corex.store import FORMAT, Store, check_format, checked_digest
from corex.v1.common_pb2 import Layer
from corex.v1.job_pb2 import ChannelName, JobSettings, Naming

MAX_LENGTH = 60


def names_in(settings: JobSettings) -> dict[str, str]:
    """By concept, as the run spells it."""
    vocabulary = Vocabulary.of(settings.layers)
    places = {layer.node: index for index, layer in enumerate(settings.layers)}
    return {
        vocabulary.name(vocabulary.number(places[own.node], own.channel)): own.name
        for own in settings.names
        if own.node in places
    }


def naming_of(names: Iterable[tuple[str, str]], layers: Sequence[Layer]) -> Naming:
    """From pairs such as ("c30", "spout")."""
    naming = Naming(format=FORMAT)
    for concept, given in names:
        layer, channel = find_concept(concept.strip(), layers)
        name = " ".join(unicodedata.normalize("NFC", given).split())
        if len(name) > MAX_LENGTH or any(map(_is_control, name)):
            raise InputError(
                f"The name for {concept} cannot be used. Give up to {MAX_LENGTH} characters, "
                "and no control character."
            )
        naming.names.add(node=layer.node, channel=channel, name=name)
    return naming


def keep_names(naming: Naming, settings: JobSettings, store: Store) -> None:
    if naming.names:
        key = f"{_folder(settings)}/{time.time_ns():020}-{uuid.uuid4().hex}"
        store.write(key, naming.SerializeToString())


def take_up_names(settings: JobSettings, store: Store) -> None:
    """Add the store's names to those that the settings have. The latest counts."""
    given = list(settings.names)
    for key, _ in store.entries(_folder(settings)):
        naming = Naming.FromString(store.read(f"{_folder(settings)}/{key}") or b"")
        check_format(naming.format, "A stored name")
        given += naming.names
    latest = {(own.node, own.channel): own.name for own in given}
    nodes = {layer.node for layer in settings.layers}
    del settings.names[:]
    settings.names.extend(
        ChannelName(node=node, channel=channel, name=name)
        for (node, channel), name in sorted(latest.items())
        if name and (node in nodes or not nodes)
    )


def _folder(settings: JobSettings) -> str:
    return f"records/names/{checked_digest(settings.network)}"


def _is_control(character: str) -> bool:
    """Overriding the direction of writing would reorder the sentence around a name."""
    return unicodedata.category(character) in ("Cc", "Cs") or unicodedata.bidirectional(
        character
    ) in ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
