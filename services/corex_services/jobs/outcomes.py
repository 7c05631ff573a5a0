"""How jobs ended. That is kept in the store, since Temporal forgets a workflow after some days."""

import asyncio
import logging

from corex.store import FORMAT, Store, check_format
from corex.v1.gateway_pb2 import JobState
from corex.v1.records_pb2 import JobOutcome

log = logging.getLogger(__name__)


class Outcomes:
    def __init__(self, store: Store) -> None:
        self.store = store

    async def find(self, uid: str) -> JobOutcome | None:
        if not (data := await asyncio.to_thread(self.store.read, _key(uid))):
            return None
        outcome = JobOutcome.FromString(data)
        check_format(outcome.format, "The job's outcome")
        return outcome

    async def settle(self, uid: str, outcome: JobOutcome) -> JobOutcome:
        """An earlier outcome stands. Of a cancellation and an end at one moment, either may."""
        if earlier := await self.find(uid):
            return earlier
        await self.overwrite(uid, outcome)
        fields = {"state": JobState.Name(outcome.state), "error": outcome.error.message}
        log.info("job ended", extra=fields)
        return outcome

    async def overwrite(self, uid: str, outcome: JobOutcome) -> None:
        outcome.format = FORMAT
        outcome.end_time.GetCurrentTime()
        await asyncio.to_thread(self.store.write, _key(uid), outcome.SerializeToString())


def _key(uid: str) -> str:
    return f"records/outcomes/{bytes.fromhex(uid).hex()}"
