"""Remembering an answer in the store, so that repeating the question is free."""

from google.protobuf.message import Message

from corex.store import RESULTS, Store, digest, references
from corex.watcher import looked_up


def result_key(name: str, version: int, question: bytes) -> str:
    return f"{RESULTS}/{name}-{version}-{digest(question)}"


def recall[Response: Message](store: Store, key: str, kind: type[Response]) -> Response | None:
    """None also if an artifact that the answer names is gone."""
    data = store.recall(key)
    answer = None if data is None else kind.FromString(data)
    whole = answer is not None and all(store.has(own) for _, own in references(answer))
    looked_up("results", whole)
    return answer if whole else None


def remember(store: Store, key: str, answer: Message) -> None:
    store.write_sealed(key, answer.SerializeToString())
