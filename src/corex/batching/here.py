"""A batch's runs, one after the other in this process."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from google.protobuf import json_format

from corex import pipeline
from corex.batches import sequence
from corex.batches.folder import BatchFolder
from corex.batches.matrix import settings_of, title
from corex.batching.inputs import Inputs, reason
from corex.decision import parse_decision
from corex.errors import InputError
from corex.local import Here, LocalRunner, finish
from corex.names import take_up_names
from corex.paths import PathLike
from corex.store import FORMAT, digest
from corex.v1.batch_pb2 import Ledger
from corex.v1.common_pb2 import Artifact
from corex.v1.job_pb2 import JobSettings


def batch_here(
    inputs: Inputs, folder: BatchFolder, store: PathLike | None, device: str
) -> dict[str, Any]:
    here = Here(store, device, inputs.bars)
    runs = _LocalRuns(inputs, folder, here)
    folder.begin()
    table = finish(sequence.conduct(runs, LocalRunner(here, ()))).documents
    return folder.end(dict(zip(table.names, map(here.store.get, table.files), strict=True)))


class _LocalRuns(sequence.Runs):
    def __init__(self, inputs: Inputs, folder: BatchFolder, here: Here) -> None:
        self.inputs, self.folder, self.here = inputs, folder, here
        self.runners = {name: here.runner(listing) for name, listing in inputs.listings.items()}
        self.entries = [Ledger.Entry(label=cell.label) for cell in inputs.cells]
        self.settings: dict[int, JobSettings] = {}

    async def perform(self) -> None:
        for number in self._missing():
            label = self.entries[number].label
            self.inputs.bars.say(f"Run {number + 1} of {len(self.entries)}: {title(label)}")
            self.folder.clear(number)
            try:
                await pipeline.mending(partial(self._perform, number))
            except Exception as error:
                self._fail([number], error)

    async def ledger(self) -> Artifact:
        thresholds = self.inputs.plan.matrix.thresholds
        return self.here.store.put_message(
            Ledger(format=FORMAT, entries=self.entries, thresholds=thresholds)
        )

    def _missing(self) -> list[int]:
        for model in self.inputs.models:
            self._prepare(model)
        missing = []
        for number in self.settings:
            if (receipt := self.folder.kept(number, self._key(number))) is None:
                missing.append(number)
            else:
                json_format.ParseDict(receipt["appraisal"], self.entries[number].appraisal)
        if done := len(self.settings) - len(missing):
            self.inputs.bars.say(f"{done} of {len(self.entries)} runs are done already.")
        return missing

    def _prepare(self, model: str) -> None:
        """Leaves the network in the store, so that one model at a time is in memory."""
        cells = {
            number: cell
            for number, cell in enumerate(self.inputs.cells)
            if cell.label.model == model
        }
        try:
            network = self.inputs.network(model)
            shared = JobSettings(model_name=model, network=self.here.take(network.to_bytes()))
            take_up_names(shared, self.here.names)
        except InputError as error:
            self._fail(list(cells), error)
            return
        for number, (label, request, _) in cells.items():
            settings = settings_of(request)
            settings.MergeFrom(shared)
            try:
                decision = parse_decision(
                    label.target, label.contrast or None, network.labels, network.logit_count
                )
            except InputError as error:
                self._fail([number], error)
            else:
                settings.decision.CopyFrom(decision)
                self.settings[number] = settings

    async def _perform(self, number: int) -> None:
        entry = self.entries[number]
        runner, self.here.progress.seconds = self.runners[entry.label.dataset], {}
        order = pipeline.order_of(self.settings[number], *runner.parts)
        conclusion, appraisal = await sequence.audit(order, runner)
        run = self.here.run_of(conclusion).measured(appraisal.metrics)
        figures = json_format.MessageToDict(appraisal, preserving_proto_field_name=True)
        self.folder.save(number, run, self._key(number), appraisal=figures)
        entry.appraisal.CopyFrom(appraisal)

    def _fail(self, numbers: Sequence[int], error: Exception) -> None:
        more = f", and {len(numbers) - 1} more" * (len(numbers) > 1)
        self.inputs.bars.say(f"Run {numbers[0] + 1} failed{more}. {reason(error)}")
        for number in numbers:
            self.entries[number].error = reason(error)
            self.folder.clear(number)

    def _key(self, number: int) -> str:
        """A manifest has the digest of each image, and the settings have the network's."""
        parts = self.runners[self.entries[number].label.dataset].parts
        settings = digest(self.settings[number].SerializeToString(deterministic=True))
        sources = [version("corex-xai"), settings, *(part.manifest.digest for part in parts)]
        return digest(" ".join(sources).encode())
