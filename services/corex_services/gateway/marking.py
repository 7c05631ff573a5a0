"""What a record uses."""

from collections.abc import Iterator

from google.protobuf.message import Message

from corex.store import Store, references
from corex.v1.common_pb2 import Artifact, Files
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import DatasetRecord

# By the name of its field, what an artifact is if it names further ones.
_NESTED: dict[str, type[Message]] = {"order": Order, "evidence": Evidence}


def artifacts_in(message: Message, store: Store, opened: set[str]) -> Iterator[Artifact]:
    """And all that those name, unless their digests are among the `opened`, which this adds to."""
    for field, artifact in references(message):
        yield artifact
        kind = Files if isinstance(message, DatasetRecord) else _NESTED.get(field)
        if kind and artifact.digest not in opened:
            opened.add(artifact.digest)
            yield from artifacts_in(store.get_message(artifact, kind), store, opened)
