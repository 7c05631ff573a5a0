"""The verbalization stage: the documents of a run."""

import json
from contextlib import closing

from corex.store import Store
from corex.v1.verbalization_pb2 import Findings, VerbalizeRequest, VerbalizeResponse
from corex.verbalization.casebook import Casebook
from corex.verbalization.changes import changes
from corex.verbalization.prolog import program
from corex.verbalization.result import describe_run
from corex.verbalization.views.stage import render_report

PATHS_IN_FINDINGS = 20


def verbalize(request: VerbalizeRequest, store: Store) -> VerbalizeResponse:
    with closing(Casebook(request.study, store)) as book:
        return _documents(book, store)


def _documents(book: Casebook, store: Store) -> VerbalizeResponse:
    changed = changes(book)
    result = describe_run(book, changed)
    if changed:
        del changed.gained[PATHS_IN_FINDINGS:], changed.lost[PATHS_IN_FINDINGS:]
    prolog = program(book.theory, book.settings.decision, book.settings.domain)
    return VerbalizeResponse(
        result=store.put(json.dumps(result).encode()),
        prolog=store.put(prolog.encode()),
        report=store.put(render_report(book).encode()),
        findings=Findings(
            rules=[rule["text"] for rule in result["rules"]],
            theory=book.theory,
            fidelity=book.fidelity,
            notes=result["notes"],
            tries=result["tries"],
            changes=changed,
            verification=book.verification,
            suggestions=book.wording.suggestions.values(),
        ),
    )
