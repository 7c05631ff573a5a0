"""A saved or finished run, opened in this process to be questioned."""

import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from corex import pipeline
from corex.induction.examples import Examples
from corex.local import Here, LocalRunner, finish
from corex.names import take_up_names
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import Study


class Desk:
    def __init__(
        self,
        run: Run | PathLike,
        store: PathLike | None,
        device: str = "auto",
        progress: bool = False,
    ) -> None:
        self.run = run if isinstance(run, Run) else Run.load(run)
        self.here = Here(store, device, Progress(progress))
        self.store, archive = self.here.store, self.run.archive()
        archive.link(self.store)
        self.archived = archive.study  # as it was before any edit of the rules
        self.store.linked[self.run.settings.network.digest] = self.run.network_bytes
        self.evidence = self.store.get_message(self.archived.evidence, Evidence)

    @cached_property
    def runner(self) -> LocalRunner:
        examples = Examples.load(self.store, self.evidence.examples)
        frames = np.zeros(len(self.evidence.shards), int)
        np.maximum.at(frames, examples.shard, examples.row + 1)
        return LocalRunner(self.here, frames.tolist())

    @cached_property
    def _scored(self) -> Study:
        """With the rules of result.json, which may have been edited."""
        study, theory = self.archived, self.run.theory
        if (theory.rules, theory.leak) == (study.theory.rules, study.theory.leak):
            return study
        self.evidence.earlier.CopyFrom(
            Evidence.Earlier(theory=study.theory, evaluation=study.evaluation)
        )
        return finish(pipeline.score(study.settings, self.evidence, theory, self.runner))

    def study(self) -> Study:
        """With the run's language, and the latest names."""
        study = copy.deepcopy(self._scored)
        study.settings.CopyFrom(self.run.settings)
        take_up_names(study.settings, self.here.names)
        return study

    def rewritten(self, study: Study) -> Run:
        """The same run, with its documents written anew from `study`."""
        return self.run_of(finish(pipeline.verbalize(study, self.runner)))

    def run_of(self, conclusion: pipeline.Conclusion) -> Run:
        """With the timings of the run that was opened."""
        run = self.here.run_of(conclusion)
        return replace(run, result=run.result | {"seconds": self.run.result.get("seconds", {})})
