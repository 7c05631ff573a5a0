"""How jobs ended. That is kept in the store, since Temporal forgets a workflow after some days."""

import logging

from corex.errors import MissingArtifactError
from corex.store import Store
from corex.v1.gateway_pb2 import JobState
from corex.v1.records_pb2 import JobOutcome
from corex_services.jobs.fulfilment import failed
from corex_services.jobs.records import read_record, write_record

OUTCOMES = "records/outcomes"
log = logging.getLogger(__name__)


class Outcomes:
    def __init__(self, store: Store) -> None:
        self.store = store

    async def find(self, uid: str) -> JobOutcome | None:
        """A damaged one reads as a failure, so that its job can be listed and deleted."""
        try:
            return await self.read(uid)
        except MissingArtifactError as error:
            outcome = failed(error)
            outcome.end_time.GetCurrentTime()
            return outcome

    async def read(self, uid: str) -> JobOutcome | None:
        return await read_record(self.store, _key(uid), JobOutcome)

    async def settle(self, uid: str, outcome: JobOutcome) -> JobOutcome:
        """An earlier outcome stands. Of a cancellation and an end at one moment, either may."""
        if earlier := await self.find(uid):
            return earlier
        await self.overwrite(uid, outcome)
        fields = {"state": JobState.Name(outcome.state), "error": outcome.error.message}
        log.info("job ended", extra=fields)
        return outcome

    async def overwrite(self, uid: str, outcome: JobOutcome) -> None:
        if not outcome.HasField("end_time"):
            outcome.end_time.GetCurrentTime()
        await write_record(self.store, _key(uid), outcome)


def _key(uid: str) -> str:
    return f"{OUTCOMES}/{bytes.fromhex(uid).hex()}"
