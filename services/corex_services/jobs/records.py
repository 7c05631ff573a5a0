"""Messages under keys of their own in the store, each with its format."""

import asyncio

from corex.store import FORMAT, Store, check_format
from corex.v1.records_pb2 import DatasetRecord, JobOutcome, JobRecord, ModelRecord, TableRecord


async def read_record[Kept: (ModelRecord, DatasetRecord, TableRecord, JobRecord, JobOutcome)](
    store: Store, key: str, kind: type[Kept]
) -> Kept | None:
    if (data := await asyncio.to_thread(store.read_sealed, key)) is None:
        return None
    record = kind.FromString(data)
    check_format(record.format, f"A stored {kind.DESCRIPTOR.name}")
    return record


async def write_record[Kept: (ModelRecord, DatasetRecord, TableRecord, JobRecord, JobOutcome)](
    store: Store, key: str, record: Kept
) -> None:
    record.format = FORMAT
    await asyncio.to_thread(store.write_sealed, key, record.SerializeToString())
