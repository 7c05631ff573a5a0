"""The verbalization stage: the documents of a run."""

import json

from corex.induction.examples import Outcomes
from corex.memory import remembered
from corex.store import Store
from corex.v1.common_pb2 import Dataset
from corex.v1.verbalization_pb2 import Findings, VerbalizeRequest, VerbalizeResponse
from corex.verbalization.prolog import program
from corex.verbalization.report import Sightings, render_report
from corex.verbalization.result import describe_run


@remembered(VerbalizeResponse, version=2)
def verbalize(request: VerbalizeRequest, store: Store) -> VerbalizeResponse:
    outcomes = Outcomes.load(store, request.evaluation.outcomes)
    sightings = Sightings(request, outcomes, store)
    dataset = store.get_message(request.job.dataset, Dataset)
    result = describe_run(request, outcomes, dataset, sightings.counts)
    return VerbalizeResponse(
        result=store.put(json.dumps(result).encode()),
        prolog=store.put(program(request.theory, request.job.settings.decision).encode()),
        report=store.put(render_report(request, result, outcomes, sightings).encode()),
        findings=Findings(
            rules=[rule["text"] for rule in result["rules"]],
            theory=request.theory,
            fidelity=request.evaluation.fidelity,
            notes=result["notes"],
        ),
    )
