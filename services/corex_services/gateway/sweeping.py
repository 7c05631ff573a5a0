"""Freeing the space of what has been deleted.

What a running job has made, or has recalled from earlier results, is in no record yet. So a sweep
takes only what it saw at its start, and twice outwaits the jobs that run: first to find out which
results are unused, and then, once no new job can recall those, which objects are.
"""

import asyncio
import logging
import re
import uuid
from contextlib import suppress

from google.protobuf.message import Message

from corex.errors import CorexError, MissingArtifactError, StoreError
from corex.store import OBJECTS, RESULTS, Entry
from corex.v1.records_pb2 import JobRecord
from corex_services.gateway.jobs import Jobs
from corex_services.gateway.limits import setting
from corex_services.gateway.marking import artifacts_in
from corex_services.jobs.outcomes import OUTCOMES
from corex_services.shell.metrics import CALLS, FREED, observed

ORDERS = "records/sweeps"
GRACE_SECONDS = 600  # for work that has no record, such as an upload
STOPPING_SECONDS = 30  # a deleted job's calls may write for this long
LOOK_SECONDS, IDLE_SECONDS = 10, 3600
# A store's folder may hold files that are not ours.
_OURS = {
    OBJECTS: "[0-9a-f]{64}",
    RESULTS: "[a-z_]+-[0-9]+-[0-9a-f]{64}",
    OUTCOMES: "[0-9a-f]{32}",
    ORDERS: "[0-9a-f]{32}",
}
log = logging.getLogger(__name__)


class Sweeper:
    """Any number of gateways may sweep one store at once."""

    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.store = jobs, jobs.store
        self.grace = setting("COREX_GRACE_SECONDS", GRACE_SECONDS, 30 * 24 * 3600)
        self._ordered = asyncio.Event()
        CALLS.labels("gateway", "Sweep", "OK")  # or Prometheus would miss its step from 0 to 1

    async def order(self) -> None:
        self._ordered.set()
        # For whichever gateway lives to sweep. A full store takes no note, and needs it the most.
        with suppress(StoreError):
            await asyncio.to_thread(self.store.write, f"{ORDERS}/{uuid.uuid4().hex}", b"")

    async def keep_sweeping(self) -> None:
        while True:
            try:
                if self._ordered.is_set() or await self._list(ORDERS):
                    await asyncio.sleep(min(self.grace, STOPPING_SECONDS))
                    await self._fulfil_orders()
            except CorexError:
                await asyncio.sleep(min(self.grace, LOOK_SECONDS))
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ordered.wait(), IDLE_SECONDS)

    async def sweep(self) -> int:
        """Gives the bytes that it has freed."""
        old_results, unused = await self._list(RESULTS), await self._list(OBJECTS, OUTCOMES)
        await self._outwait()
        used, freed = await self._in_use(), 0
        recallable: set[str] = set()
        for key in await self._list(RESULTS):
            named = await self._named_by(key)
            if key in old_results and not (named and named <= used):
                freed += await self._free(key, old_results[key])
            else:
                recallable |= named
        await self._outwait()
        for key in unused.keys() - used - recallable - await self._in_use():
            freed += await self._free(key, unused[key])
        return freed

    async def _fulfil_orders(self) -> None:
        self._ordered.clear()
        try:
            with observed("gateway", "Sweep"):
                orders, freed = await self._list(ORDERS), await self.sweep()
                for key in orders:
                    await asyncio.to_thread(self.store.delete, key)
                log.info("store swept", extra={"freed_bytes": freed})
        except CorexError:
            self._ordered.set()
            raise

    async def _in_use(self) -> set[str]:
        """The keys of objects and outcomes. Damage raises, since nobody knows what it named."""
        keys: set[str] = set()
        opened: set[str] = set()
        uploads = self.jobs.uploads

        async def mark(message: Message, owner: str) -> None:
            try:
                found = await asyncio.to_thread(list, artifacts_in(message, self.store, opened))
            except MissingArtifactError as error:
                raise MissingArtifactError(
                    f"Nothing is freed until the {owner} is restored or deleted. {error}"
                ) from error
            keys.update(f"{OBJECTS}/{artifact.digest}" for artifact in found)

        for catalog in (uploads.models, uploads.datasets, uploads.tables):
            async for record in catalog.all():
                await mark(record, f"{catalog.noun} {record.info.id}")
        async for job in self.jobs.jobs.all():
            keys.add(f"{OUTCOMES}/{job.uid}")
            # Once it has ended, a job has its frames, and no more use for the uploaded files.
            await mark(await self.jobs.outcomes.read(job.uid) or job, f"job {job.info.id}")
        return keys

    async def _outwait(self) -> None:
        await asyncio.sleep(self.grace)
        for job in [job async for job in self.jobs.jobs.all()]:
            while await self._runs(job):
                await asyncio.sleep(min(self.grace, LOOK_SECONDS))

    async def _runs(self, job: JobRecord) -> bool:
        return await self.jobs.exists(job) and not (await self.jobs.info(job)).HasField("end_time")

    async def _named_by(self, result: str) -> set[str]:
        """A message has its digests as plain text, so any kind of response can be read."""
        data = await asyncio.to_thread(self.store.recall, result) or b""
        return {f"{OBJECTS}/{own.decode()}" for own in re.findall(b"\n@([0-9a-f]{64})", data)}

    async def _list(self, *folders: str) -> dict[str, Entry]:
        return {
            f"{folder}/{entry.name}": entry
            for folder in folders
            for entry in await asyncio.to_thread(list, self.store.entries(folder))
            if re.fullmatch(_OURS[folder], entry.name)
        }

    async def _free(self, key: str, seen: Entry) -> int:
        def unless_renewed() -> int:
            if self.store.written(key) != seen.written:
                return 0
            self.store.delete(key)
            return seen.size

        FREED.inc(size := await asyncio.to_thread(unless_renewed))
        return size
