"""The order of a batch's steps. Like the pipeline, this is workflow code."""

from abc import ABC, abstractmethod

from corex import stages
from corex.pipeline import Conclusion, Runner, explain, mending, prepare, shake
from corex.v1.batch_pb2 import Appraisal
from corex.v1.common_pb2 import Artifact
from corex.v1.job_pb2 import Order
from corex.v1.verbalization_pb2 import AppraiseRequest, TabulateRequest, TabulateResponse


class Runs(ABC):
    """A way to make the runs of a batch."""

    @abstractmethod
    async def perform(self) -> None:
        """Those that have not ended. Each ends as `audit` does, or in an error of its own."""

    @abstractmethod
    async def ledger(self) -> Artifact:
        """How all of them ended, as a Ledger message."""


async def conduct(runs: Runs, run: Runner) -> TabulateResponse:
    """A batch, from wherever it stands to its table."""
    await runs.perform()

    async def tabulate() -> TabulateResponse:
        return await run.one(stages.TABULATE, TabulateRequest(ledger=await runs.ledger()))

    return await mending(tabulate)


async def audit(order: Order, run: Runner) -> tuple[Conclusion, Appraisal]:
    """One run of a batch."""
    conclusion = await explain(await prepare(order, run), run)
    shaken = await shake(conclusion.study, run)
    request = AppraiseRequest(study=conclusion.study, noisy_evaluation=shaken.noisy_evaluation)
    return conclusion, (await run.one(stages.APPRAISE, request)).appraisal
