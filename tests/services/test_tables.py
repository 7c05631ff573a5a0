"""Work on tables through the gateway, beside the library's results."""

import json
import pickle

import pytest

import corex
from corex.errors import NoResultError, NotFoundError
from corex.metrics import as_numbers
from tests.planted_tables import lender, lending_mlp, people
from tests.services.calls import Stub


@pytest.fixture
def file(tmp_path):
    table = people(600, gaps=True).assign(said=lambda own: lender(own))
    table.to_csv(tmp_path / "loans.csv.gz", index=False, sep=";", decimal=",")
    return tmp_path / "loans.csv.gz"


def test_rules_are_the_librarys_and_the_model_is_asked_through_inference(client, file, request):
    table, model = client.upload_table(file).id, client.upload_model(lending_mlp().to_bytes())
    assert (model.columns, model.classes) == (["income", "job"], ["no", "yes"])
    for ids, local, options in [
        ((table,), {}, {"predictions": "said", "max_literals": 4, "seed": 3}),
        ((table, model.id), {"model": lending_mlp()}, {"method": "trepan", "labels": "said"}),
    ]:
        job, expected = (
            client.finish(client.rules(*ids, **options).id),
            corex.rules(file, **local, **options),
        )
        assert {name: client.artifact(job.id, name) for name in job.artifacts} == expected.files
        assert as_numbers(job.metrics) == expected.metrics
    if request.node.callspec.params["gateway"] == "deployment":
        inference = request.getfixturevalue("deployment").parts["inference"]
        assert inference.records(method="PredictRows", job_id=job.id, outcome="OK")
    with pytest.raises(NoResultError, match="on a table"):
        client.view(job.id)


def test_a_comparison_of_a_table_and_a_job(client, file, start_job):
    ids = client.upload_table(file, "loans").id, client.upload_model(lending_mlp().to_bytes()).id
    run, methods = client.finish(start_job(client)).id, ["native", "rxncm", "refne"]
    job = client.finish(client.compare([ids], jobs=[run], methods=methods).id)
    local = corex.compare(file, models=lending_mlp(), runs=client.wait(run), methods=methods)
    scores = json.loads(client.artifact(job.id, "comparison.json").replace(run.encode(), b"run"))
    assert scores == local.result
    assert b"Which method" in client.artifact(job.id, "report.html")


def test_tables_over_grpc(gateway, client, file):
    rpc, data = Stub(gateway), file.read_bytes()
    table = rpc("UploadTable", [{"name": "mine", "chunk": data[:99]}, {"chunk": data[99:]}]).table
    assert (rpc("GetTable", id=table.id).table, table.bytes) == (next(client.tables()), len(data))
    job = rpc(
        "CreateJob", rules={"source": {"table": table.id, "options": {"predictions": "said"}}}
    )
    client.delete_table(table.id)
    assert client.finish(job.job.id).metrics.fidelity > 0.95
    with pytest.raises(NotFoundError):
        client.rules(table.id, predictions="said")


def test_what_cannot_be_done_is_refused(client, file, network, squares):
    table, cnn = client.upload_table(file).id, client.upload_model(network()).id
    mlp = client.upload_model(lending_mlp().to_bytes()).id
    for call, message in [
        (lambda: client.upload_model(pickle.dumps(lender)), "never unpickles"),
        (lambda: client.upload_model(lending_mlp().to_bytes()[:-9]), "damaged"),
        (lambda: client.rules(table), "either a model"),
        (lambda: client.rules(table, predictions="said", method="refne"), "must query"),
        (lambda: client.rules(table, cnn), "is a CNN"),
        (lambda: client.compare(), "nothing to compare"),
        (
            lambda: client.create_job(mlp, client.upload_dataset(squares).id, target="yes"),
            "for tables",
        ),
        (lambda: client.finish(client.rules(table, predictions="sad").id), "no column 'sad'"),
    ]:
        with pytest.raises(corex.InputError, match=message):
            call()
