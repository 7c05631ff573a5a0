"""Schemathesis on the gateway's OpenAPI document: no 500, no hang and no answer outside it.

A generated request is mostly refused at its first field. So each of its values is also put into a
valid request, alone, and a job that this starts is followed to its end.
COREX_FUZZ_EXAMPLES=100 makes a longer run, and `pytest -s` shows the counts by status.
"""

import base64
import io
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
import requests
import safetensors.torch
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

import corex
from corex.verbalization.result import document
from corex_services.gateway.routes import BYTES, FORM, JSON, ROUTES, ZIP
from tests import toys
from tests.planted_tables import lender, lending_mlp, people
from tests.services import cluster

EXAMPLES = int(os.environ.get("COREX_FUZZ_EXAMPLES", 8))
VALUES = 6  # of one generated request
SECONDS = 120  # more is a hang
CHECKS = [not_a_server_error, response_schema_conformance, content_type_conformance]
schemathesis.serializer.alias(ZIP, BYTES)


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, with_architecture):
    """The naming model is all that a server ever fetches, and this one's is an empty folder."""
    folder = tmp_path_factory.mktemp("fuzzed")
    offline = {"COREX_NAMING_MODEL": tmp_path_factory.mktemp("empty"), "HF_HUB_OFFLINE": 1}
    environment = cluster.settings_for(folder / "store", **with_architecture, **offline)
    with cluster.Corex("serve", environment, folder / "log") as server:
        yield server.ready()


@pytest.fixture(scope="module")
def client(gateway):
    with corex.Client(gateway.url, cluster.TOKEN) as client:
        yield client


class Api:
    """A request is a dict of the `path_parameters`, `query`, `body` and `media_type` of a case."""

    def __init__(self, url, session):
        self.url, self.session, self.counts = url, session, Counter()
        self.document = session.get(f"{url}/openapi.json").json()
        self.schema = schemathesis.openapi.from_dict(self.document)

    def send(self, route, request):
        case = self.schema[route.path][route.verb].Case(**request)
        answer = case.call(
            self.url, self.session, cluster.bearer(), timeout=SECONDS, allow_redirects=False
        )
        case.validate_response(answer, CHECKS)
        self.counts[route.rpc, answer.status_code] += 1
        if answer.status_code == 200 and route.rpc in ("CreateJob", "CreateClassJobs"):
            for job in answer.json().get("jobs", [answer.json()]):
                self._follow(job["id"], request)
        return answer.status_code

    def _follow(self, id, request):
        def ended():
            job = self.session.get(f"{self.url}/v1/jobs/{id}").json()
            return job.get("end_time") and job

        reason = cluster.until(ended, SECONDS).get("error", {}).get("reason", "OK")
        assert reason not in ("INTERNAL", "UNAVAILABLE", "DEADLINE_EXCEEDED"), request
        self.counts["its job", reason] += 1


@pytest.fixture(scope="module")
def api(gateway):
    with requests.Session() as session:
        session.trust_env = False
        session.headers.update(cluster.bearer())
        api = Api(gateway.url, session)
        yield api
    print(*(f"{what} {how}: {count}" for (what, how), count in api.counts.items()), sep="\n")


@pytest.fixture(scope="module")
def files(network, few_squares):
    images, table = few_squares, io.BytesIO()
    people(120).assign(said=lender).to_csv(table, index=False)
    return {
        "network": network(),
        "weights": safetensors.torch.save(toys.RedDetector().state_dict()),
        "images": images,
        "zip": Path(shutil.make_archive(images, "zip", images)).read_bytes(),
        "image": (images / "red/1.png").read_bytes(),
        "table": table.getvalue(),
    }


@pytest.fixture(scope="module")
def ids(client, files):
    """One of each kind. The jobs have ended."""
    model, dataset = client.upload_model(files["network"]), client.upload_dataset(files["images"])
    table, mlp = client.upload_table(files["table"]), client.upload_model(lending_mlp().to_bytes())
    job = client.finish(client.create_job(model.id, dataset.id, target="red", sample=5).id)
    matrix = {"models": [{"id": model.id}], "datasets": [{"id": dataset.id}]}
    made = {
        "ablation": client.ablate(job.id, controls=1),
        "repair": client.repair(job.id, mask="c1"),
        "rules": client.rules(table.id, predictions="said"),
        "batch": client.batch(**matrix, pairs=[{"target": "red"}], common={"sample": 5}),
        "failure": client.create_job(model.id, dataset.id, target="red", layer="fc"),
    }
    for own in made.values():
        list(client.watch(own.id))
    made |= {"model": model, "mlp": mlp, "dataset": dataset, "table": table, "job": job}
    return {name: own.id for name, own in made.items()} | {"run": f"{made['batch'].id}-1"}


def valid_jobs(ids):
    job, quick = {"job": ids["job"]}, {"verify": "none"}
    source = {"table": ids["table"], "model": ids["mlp"], "options": {"labels": "said"}}
    matrix = {
        "models": [{"id": ids["model"]}],
        "datasets": [{"id": ids["dataset"]}],
        "pairs": [{"target": "red"}],
        "settings": [{"name": "quick", "options": quick}],
        "thresholds": [{"column": "fidelity", "min": 0.5}],
        "earlier": ids["batch"],
    }
    return [
        {"model": ids["model"], "dataset": ids["dataset"], "target": "red", "options": quick},
        {"relearn": job},
        {"ablate": job | {"controls": 1}},
        {"verify": job | {"sample": 5}},
        {"repair": job | {"mask": ["c1"]}},
        {"suggest": job},
        {"rules": {"source": source}},
        {"compare": {"tables": [source], "jobs": [ids["job"]], "methods": ["native"]}},
        {"batch": matrix},
    ]


@pytest.fixture(scope="module")
def valid(client, files, ids):
    """By RPC, requests that succeed."""

    def on(id, name=None, **more):
        return {"path_parameters": {"id": id} | ({"name": name} if name else {}), **more}

    def sending(body, media_type=JSON, **query):
        return {"body": body, "media_type": media_type, "query": query}

    job, image = ids["job"], sending(files["image"], BYTES)
    sheet = client.rating_sheet(job, items=2)
    form = base64.b64encode(sheet.form.replace(",,,", ",1,2,3").encode()).decode()
    spare_batch = client.batch(**valid_jobs(ids)[-1]["batch"]).id
    classes = {"model": ids["model"], "dataset": ids["dataset"], "options": {"verify": "none"}}
    return {
        **{route.rpc: [on(job) if "{id}" in route.path else {}] for route in ROUTES},
        "UploadModel": [
            sending(files["network"], BYTES),
            sending(files["weights"], BYTES, architecture="red", size=[32]),
        ],
        "GetModel": [on(ids["model"])],
        "InspectModel": [on(ids["model"])],
        "DeleteModel": [on(client.upload_model(files["network"], name="spare").id)],
        "UploadDataset": [sending(files["zip"], ZIP), sending({"zip": files["zip"]}, FORM)],
        "GetDataset": [on(ids["dataset"])],
        "DeleteDataset": [on(client.upload_dataset(files["images"], "spare").id)],
        "UploadTable": [sending(files["table"], BYTES)],
        "GetTable": [on(ids["table"])],
        "DeleteTable": [on(client.upload_table(files["table"], "spare").id)],
        "CreateJob": [sending(body) for body in valid_jobs(ids)],
        "CreateClassJobs": [sending({"job": classes, "targets": ["red", "plain"]})],
        "DeleteJob": [on(client.relearn(job).id), on(f"{spare_batch}-1"), on(spare_batch)],
        "ReadArtifact": [on(job, "result.json"), on(ids["batch"], "table.csv")],
        "ExplainImage": [on(job, **image)],
        "ContrastImage": [on(job, **image), on(job, query={"path": "red/1.png"})],
        "GetView": [
            on(job, "images"),
            on(job, "concept", query={"concept": "c0"}),
            on(job, "image", query={"number": 1}),
        ],
        "ViewImage": [on(job, **image)],
        "NameConcepts": [on(job, **sending({"names": [{"concept": "c0", "name": "red"}]}))],
        "CreateSheet": [on(job, **sending({"options": {"items": 1}}))],
        "ScoreRatings": [
            sending({"key": document(sheet.key), "files": [{"name": "a", "content": form}]})
        ],
    }


def values_in(part, place=()):
    """Each with the keys that lead to it. A list of objects is entered at its first."""
    if isinstance(part, list) and part and isinstance(part[0], dict):
        yield from values_in(part[0], (*place, 0))
    elif isinstance(part, dict):
        for key, own in part.items():
            yield from values_in(own, (*place, key))
    else:
        yield place, part


def with_value(part, place, value):
    if not place:
        return value
    if place[0] == 0:
        first, *rest = part if isinstance(part, list) and part else [None]
        return [with_value(first, place[1:], value), *rest]
    part = part if isinstance(part, dict) else {}
    return part | {place[0]: with_value(part.get(place[0]), place[1:], value)}


def nearest(requests_, place):
    """The one that has the most of these keys, such as the request to relearn for its options."""

    def shared(request):
        ways = {own[:end] for own, _ in values_in(request) for end in range(len(own))}
        return sum(place[:end] in ways for end in range(len(place) + 1))

    return max(requests_, key=shared)


def test_no_field_names_a_place_to_fetch(api):
    schemas = api.document["components"]["schemas"].values()
    fields = {name for schema in schemas for name in schema["properties"]}
    fields |= {field.name for route in ROUTES for field in route.query}
    assert {"architecture", "prefix", "page_token"} < fields
    assert not [own for own in fields if re.search("ur[li]|host|address|endpoint|server|hook", own)]


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.rpc)
def test_any_request_gets_a_documented_answer(route, api, gateway, ids, valid):
    operation, good = api.schema[route.path][route.verb], valid[route.rpc]
    known = len(gateway.records(message="unexpected error"))
    for request in good:
        assert api.send(route, request) == 200
        for place, value in values_in(request):
            if value in ids.values():
                for other in ids.values():
                    api.send(route, with_value(request, place, other))

    @settings(
        max_examples=EXAMPLES * (4 if route.rpc == "CreateJob" else 1),
        phases=[Phase.generate],  # shrinking would repeat requests on a server that has changed
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.one_of(map(operation.as_strategy, schemathesis.GenerationMode)),
        st.randoms(use_true_random=True),
    )
    def generated(case, random):
        request = {name: getattr(case, name) for name in ("path_parameters", "query")}
        if case.media_type:
            request["body"] = case.body
        api.send(route, request | {"media_type": case.media_type})
        values = list(values_in(request))
        for place, value in random.sample(values, min(len(values), VALUES)):
            base = nearest(random.sample(good, len(good)), place)
            if place[0] != "body" or base.get("media_type") == case.media_type:
                api.send(route, with_value(base, place, value))

    generated()
    assert gateway.records(message="unexpected error")[known:] == []
