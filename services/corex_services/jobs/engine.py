"""What the gateway asks of whatever runs its jobs."""

from typing import Protocol

from corex.v1.gateway_pb2 import JobProgress
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobRecord


class Engine(Protocol):
    """An engine settles each job's outcome before it lets go of the job."""

    async def start(self, job: JobRecord, order: Order) -> JobRecord:
        """The job that now runs under this id, which may be an earlier one."""

    async def progress(self, job: JobRecord) -> JobProgress | None:
        """None if the engine does not know the job.

        For one that has ended it may raise why: StoppedError, or else MissingArtifactError.
        """

    async def stop(self, job: JobRecord) -> None:
        """From then on the job has an outcome, or `progress` raises StoppedError."""
