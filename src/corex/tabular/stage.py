"""The induction service's stages on tables."""

from corex.store import Store
from corex.table_settings import methods_of
from corex.tabular.comparison import Comparison
from corex.tabular.concept_tables import run_subject
from corex.tabular.extraction import extract, scores_of
from corex.tabular.queries import Inference, remote_model
from corex.tabular.subjects import Subject, subject_of, table_in
from corex.v1 import tables_pb2 as messages
from corex.v1.induction_pb2 import ScoreMethodsRequest, ScoreMethodsResponse
from corex.v1.tables_pb2 import Score
from corex.v1.theory_pb2 import Metrics

RELATIONAL = "relational"  # a run's own rules, among the methods


def extract_rules(
    request: messages.ExtractRequest, store: Store, inference: Inference | None
) -> messages.ExtractResponse:
    limit = request.max_literals if request.HasField("max_literals") else None
    found = extract(_subject(request.source, store, inference), request.method or "native", limit)
    return messages.ExtractResponse(
        documents=stored(found.files, store), metrics=Metrics(**found.metrics)
    )


def score_methods(
    request: ScoreMethodsRequest, store: Store, inference: Inference | None
) -> ScoreMethodsResponse:
    if not request.HasField("run"):
        subject = _subject(request.table, store, inference)
        return ScoreMethodsResponse(
            scores=scores_of(request.name, subject, methods_of(request.methods))
        )
    subject, metrics = run_subject(request.run, store)
    own = Score(subject=request.name, method=RELATIONAL, metrics=metrics)
    return ScoreMethodsResponse(
        scores=[own, *scores_of(request.name, subject, methods_of(request.methods))]
    )


def rank(request: messages.RankRequest, store: Store) -> messages.RankResponse:
    return messages.RankResponse(documents=stored(Comparison.of(request.scores).files, store))


def _subject(source: messages.TableSource, store: Store, inference: Inference | None) -> Subject:
    model = remote_model(source.model, store, inference) if source.HasField("model") else None
    return subject_of(
        table_in(store.get(source.file), source.options, model), source.options, model
    )


def stored(files: dict[str, bytes], store: Store) -> messages.Documents:
    return messages.Documents(names=list(files), files=map(store.put, files.values()))
