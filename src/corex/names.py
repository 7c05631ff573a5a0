"""The names that users give to concepts. A store keeps them for each model, and only ever adds."""

import copy
import time
import unicodedata
import uuid
from collections.abc import Iterable

from corex.concepts import Vocabulary, find_concept
from corex.errors import InputError
from corex.store import FORMAT, Store, check_format, checked_digest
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


def naming_of(names: Iterable[tuple[str, str]], settings: JobSettings) -> Naming:
    """From pairs such as ("c30", "spout")."""
    naming = Naming(format=FORMAT)
    # Later than the names that it replaces, even if another machine's clock was ahead.
    now = max([time.time_ns(), *(own.create_time.ToNanoseconds() + 1 for own in settings.names)])
    for concept, given in names:
        layer, channel = find_concept(concept.strip(), settings.layers)
        name = checked_name(given, f"The name for {concept}")
        naming.names.add(node=layer.node, channel=channel, name=name).create_time.FromNanoseconds(
            now
        )
    return naming


def checked_name(given: str, what: str) -> str:
    """In its normal form. `what` starts the message that refuses it."""
    name = " ".join(unicodedata.normalize("NFC", given).split())
    if len(name) > MAX_LENGTH or any(map(_is_control, name)):
        raise InputError(
            f"{what} cannot be used. Give up to {MAX_LENGTH} characters, and no control character."
        )
    return name


def keep_names(naming: Naming, settings: JobSettings, store: Store) -> None:
    if naming.names:
        store.write_sealed(f"{_folder(settings)}/{uuid.uuid4().hex}", naming.SerializeToString())


def take_up_names(settings: JobSettings, store: Store) -> None:
    """Add the store's names to those that the settings have. The latest counts."""
    given = list(copy.deepcopy(settings).names)
    for entry in store.entries(_folder(settings)):
        naming = Naming.FromString(store.read_sealed(f"{_folder(settings)}/{entry.name}") or b"")
        check_format(naming.format, "A stored name")
        given += naming.names
    given.sort(key=lambda own: own.create_time.ToNanoseconds())
    latest = {(own.node, own.channel): own for own in given}
    set_names(settings, (own for _, own in sorted(latest.items()) if own.name))


def set_names(settings: JobSettings, names: Iterable[ChannelName]) -> None:
    """Once the settings have their layers, only the names in those."""
    nodes = {layer.node for layer in settings.layers}
    kept = [own for own in names if own.node in nodes or not nodes]
    del settings.names[:]
    settings.names.extend(kept)


def _folder(settings: JobSettings) -> str:
    return f"records/names/{checked_digest(settings.network)}"


def _is_control(character: str) -> bool:
    """Overriding the direction of writing would reorder the sentence around a name."""
    return unicodedata.category(character) in ("Cc", "Cs") or unicodedata.bidirectional(
        character
    ) in ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
