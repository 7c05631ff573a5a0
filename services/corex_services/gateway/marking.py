"""What the gateway's models, data sets, tables and jobs use."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from google.protobuf.message import Message

from corex.errors import MissingArtifactError
from corex.store import OBJECTS, Store, references
from corex.v1.common_pb2 import Files
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import DatasetRecord
from corex_services.gateway.jobs import Jobs
from corex_services.jobs.outcomes import OUTCOMES

# By the name of its field, what an artifact is if it names further ones.
_NESTED: dict[str, type[Message]] = {"order": Order, "evidence": Evidence}


async def keys_in_use(jobs: Jobs) -> set[str]:
    """Of objects and outcomes. A damaged record raises, since nobody knows what it used."""
    keys: set[str] = set()
    opened: set[str] = set()
    uploads = jobs.uploads

    async def mark(message: Message) -> None:
        await asyncio.to_thread(keys.update, _keys(message, jobs.store, opened))

    for catalog in (uploads.models, uploads.datasets, uploads.tables):
        async for record in catalog.all():
            await mark(record)
    async for job in jobs.jobs.all():
        keys.add(f"{OUTCOMES}/{job.uid}")
        # Once it has ended, a job has its frames, and no more use for the uploaded files.
        await mark(await jobs.outcomes.read(job.uid) or job)
    return keys


def _keys(message: Message, store: Store, opened: set[str]) -> Iterator[str]:
    for field, artifact in references(message):
        yield f"{OBJECTS}/{artifact.digest}"
        kind = Files if isinstance(message, DatasetRecord) else _NESTED.get(field)
        if kind and artifact.digest not in opened:
            opened.add(artifact.digest)
            with suppress(MissingArtifactError):  # then nothing leads to what it named
                yield from _keys(store.get_message(artifact, kind), store, opened)
