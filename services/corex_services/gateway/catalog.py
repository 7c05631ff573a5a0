"""The records of one kind of resource, in the store, so that any number of gateways share them."""

import asyncio
import itertools
import logging
import re
from collections.abc import AsyncIterator

from corex.errors import InputError, MissingArtifactError, NotFoundError
from corex.store import Store, digest
from corex.v1.records_pb2 import DatasetRecord, JobRecord, ModelRecord, TableRecord
from corex_services.jobs.records import read_record, write_record

PAGE_SIZE, MAX_PAGE_SIZE = 50, 200
log = logging.getLogger(__name__)


class Catalog[Record: (ModelRecord, DatasetRecord, TableRecord, JobRecord)]:
    """A record lies under the hash of its id. An empty key in an index gives its place in time."""

    def __init__(self, store: Store, kind: type[Record]) -> None:
        self.store = store
        self.kind: type[Record] = kind
        self.noun = kind.DESCRIPTOR.name.removesuffix("Record").lower()
        self._folder, self._index = f"records/{self.noun}s", f"records/{self.noun}-index"

    async def add(self, record: Record) -> None:
        # In this order, so that a crash leaves no record that cannot be listed.
        await asyncio.to_thread(self.store.write, f"{self._index}/{self._place(record)}", b"")
        await write_record(self.store, self._key(_hash(record.info.id)), record)

    async def find(self, id: str) -> Record | None:
        return await self._read(_hash(id))

    async def get(self, id: str) -> Record:
        if not (record := await self.find(id)):
            raise NotFoundError(f"There is no {self.noun} {id[:128]!r}. List them to see the ids.")
        return record

    async def remove(self, record: Record) -> None:
        await asyncio.to_thread(self.store.delete, self._key(_hash(record.info.id)))
        await asyncio.to_thread(self.store.delete, f"{self._index}/{self._place(record)}")

    async def page(self, size: int, token: str) -> tuple[list[Record], str]:
        """The newest first, and the token of the next page."""
        if token and not re.fullmatch(r"[0-9]{20}-[0-9a-f]{64}", token):
            raise InputError("The page token is not valid. Give the one from the page before.")
        size = min(size or PAGE_SIZE, MAX_PAGE_SIZE)
        entries = itertools.islice(self.store.entries(self._index, token), size + 1)
        places = [entry.name for entry in await asyncio.to_thread(list, entries)]
        found = await asyncio.gather(*(self._listed(place[-64:]) for place in places[:size]))
        records = [
            record
            for record, place in zip(found, places, strict=False)
            if record and self._place(record) == place
        ]
        return records, places[size - 1] if len(places) > size else ""

    async def all(self) -> AsyncIterator[Record]:
        for entry in await asyncio.to_thread(list, self.store.entries(self._folder)):
            if re.fullmatch("[0-9a-f]{64}", entry.name) and (own := await self._read(entry.name)):
                yield own

    async def _listed(self, name: str) -> Record | None:
        try:
            return await self._read(name)
        except MissingArtifactError as error:
            log.warning("%s", error)  # the others still show
            return None

    async def _read(self, name: str) -> Record | None:
        return await read_record(self.store, self._key(name), self.kind)

    def _key(self, name: str) -> str:
        return f"{self._folder}/{name}"

    def _place(self, record: Record) -> str:
        age = 10**20 - record.info.create_time.ToNanoseconds()
        return f"{age:020}-{_hash(record.info.id)}"


def _hash(id: str) -> str:
    return digest(id.encode())
