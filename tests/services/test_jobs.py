"""Jobs through the public API, on `corex serve` and on a deployment alike."""

import json
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

import corex
from corex import errors
from corex.v1 import gateway_pb2 as api
from corex_services.gateway.core import SERVICE
from corex_services.gateway.routes import ROUTES
from tests import toys
from tests.services.calls import Stub, refused
from tests.services.cluster import OTHER_TOKEN, SERVICE_TOKEN, TOKEN, bearer, free_port, until
from tests.test_cli import MODEL
from tests.test_cli import corex as command


def files_of(run):
    files = {file.name: file.read_bytes() for file in run.iterdir()}
    return files | {"result.json": json.loads(files["result.json"]) | {"seconds": None}}


@pytest.mark.parametrize(
    "options",
    [
        "--contrast plain",
        "--holdout-images {images}/red/held --relations none --quantile 0.4 --regions fast",
        r"--forbid c0 --holdout 0.5 --groups (\d)\.png --seed 7 --size 24x32 --layer features.0",
    ],
)
def test_a_server_brings_back_the_same_run(options, gateway, squares, tmp_path, monkeypatch):
    images = shutil.copytree(squares, tmp_path / "images")
    toys.draw_squares(images / "red/held", 12, seed=1)
    shutil.copy(images / "red/1.png", images / "red/held/1.png")
    shutil.copy(images / "red/3.png", images / 'red/it\'s "猫" a\\b %22 3.png')
    (images / "red/cut.png").write_bytes((images / "red/5.png").read_bytes()[:200])
    (images / "red/gone.jpg").symlink_to("nowhere")
    (images / "notes.txt").write_text("private")
    monkeypatch.setenv("COREX_TOKEN", TOKEN)
    job = ["explain", "--model", MODEL, "--images", images, "--target", "red"]
    job += options.format(images=images).split()
    here = command(*job, "--out", tmp_path / "here")
    there = command(*job, "--out", tmp_path / "there", "--server", gateway.url)
    assert (here.exit_code, there.exit_code) == (0, 0), there.stderr
    assert there.stdout == here.stdout.replace("/here/", "/there/")
    assert files_of(tmp_path / "there") == files_of(tmp_path / "here")
    assert len(files_of(tmp_path / "here")["result.json"]["skipped"]) == 2


def test_a_run_from_the_client_is_whole(client, start_job, squares, tmp_path):
    id = start_job(client)
    seen = list(client.watch(id))
    assert seen[0].state != api.JOB_STATE_SUCCEEDED or len(seen) == 1
    job = seen[-1]
    assert (job.state, job.creator) == (api.JOB_STATE_SUCCEEDED, "ci")
    assert job.end_time.ToNanoseconds() > job.create_time.ToNanoseconds()
    assert (job.findings.rules, job.findings.fidelity.held_out) == (["red, if c0 is present."], 1)
    client.delete_model(job.request.model), client.delete_dataset(job.request.dataset)
    client.wait(id).save(tmp_path / "run")
    assert {file.name for file in (tmp_path / "run").iterdir()} == set(job.artifacts)
    assert corex.apply(tmp_path / "run", squares)["fidelity"] == 1
    assert client.cancel_job(id) == job
    with pytest.raises(errors.NotFoundError, match=r"report\.html"):
        client.artifact(id, "secrets")


def test_one_image_is_explained_as_by_apply(client, tmp_path, monkeypatch, store_of, gateway):
    monkeypatch.setenv("COREX_TOKEN", TOKEN)
    stacks = toys.draw_stacks(tmp_path / "stacks", 72)
    fresh = shutil.move(stacks / "over", tmp_path / "fresh")
    toys.draw_stacks(stacks, 60)
    shutil.copy(stacks / "under/70.png", fresh)
    run = corex.explain(toys.RedAboveBlue(), stacks, target="over=1", server=gateway.url)
    assert run.rules[0]["literals"][0]["relation"] != "has_a"
    id, stored = next(client.jobs()).id, list(store_of(gateway).entries("objects"))
    for image in corex.apply(run, fresh)["images"][-12:]:
        found = client.explain_image(id, fresh / image["path"])
        assert (found.model, found.explainer) == (image["model"], image["explainer"])
        assert (found.margin, found.rules) == (pytest.approx(image["margin"]), image["rules"])
        assert found.sentences == [run.rules[number]["text"] for number in image["rules"]]
        assert {concept.name for concept in found.concepts} == {"c0", "c2"}
    assert list(store_of(gateway).entries("objects")) == stored
    with pytest.raises(errors.InputError, match="not in an image format"):
        client.explain_image(id, b"/etc/passwd")
    with pytest.raises(errors.LimitError, match="megapixels"):
        client.explain_image(id, b"P5 10000 10000 255 ")


def test_a_request_id_makes_one_job(client, http, gateway, network, squares):
    ids = client.upload_model(network()).id, client.upload_dataset(squares).id
    id = f"Job_1.{uuid.uuid4()}"

    def create(target="red"):
        return client.create_job(*ids, target=target, request_id=id)

    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(create, ["red"] * 4))
    client.wait(id)
    assert {job.create_time.ToNanoseconds() for job in [*jobs, create()]} == {
        client.job(id).create_time.ToNanoseconds()
    }
    plain = {"request_id": id, "model": ids[0], "dataset": ids[1], "target": "red"}
    assert http.post("/v1/jobs", json=plain).json()["state"] == "JOB_STATE_SUCCEEDED"
    assert len(gateway.records(message="job created", job_id=id, user="ci")) == 1
    with pytest.raises(errors.ConflictError, match="other settings"):
        create("plain")

    corex.Client(gateway.url, OTHER_TOKEN).delete_job(id)
    assert gateway.records(message="job deleted", job_id=id, user="audit")
    assert http.get(f"/v1/jobs/{id}").status_code == 404
    assert id not in [job.id for job in client.jobs()]
    assert client.wait(create("plain").id).result["target"] == "plain"


def test_pages_hold_every_job_once_and_the_newest_first(client, http, start_job):
    made = [start_job(client, layer="nothing") for _ in range(5)]
    page = http.get("/v1/jobs", params={"page_size": 2}).json()
    listed = [job["id"] for job in page["jobs"]]
    client.delete_job(listed[-1]), start_job(client, layer="nothing")
    while token := page["next_page_token"]:
        page = http.get("/v1/jobs", params={"page_size": 2, "page_token": token}).json()
        assert len(page["jobs"]) <= 2
        listed += [job["id"] for job in page["jobs"]]
    assert listed[:5] == made[::-1]
    assert len(set(listed)) == len(listed) == len(list(client.jobs()))


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"layer": "fc"}, "Name a module such as"),
        ({"forbid": "c3"}, "no concept c3"),
        ({"composite": "gamma"}, "no composite"),
        ({"holdout": 0.99}, "too few images"),
    ],
)
def test_a_job_with_bad_input_fails_with_its_cause(request_, message, client, start_job):
    id = start_job(client, **request_)
    with pytest.raises(errors.InputError, match=message):
        client.wait(id)
    assert client.job(id).error.reason == "INVALID_INPUT"
    with pytest.raises(errors.NoResultError, match="failed"):
        client.artifact(id, "theory.pl")


def test_bad_requests_make_no_job(client, http, gateway, network, squares):
    model, dataset = client.upload_model(network()).id, client.upload_dataset(squares).id
    good, before = {"model": model, "dataset": dataset, "target": "red"}, list(client.jobs())
    for body, status, message in [
        ({}, 400, "has no model"),
        (good | {"model": "/etc/passwd"}, 404, "There is no model"),
        (good | {"dataset": "../objects"}, 404, "There is no dataset"),
        (good | {"target": "blue"}, 400, "such as plain"),
        (good | {"target": "9" * 5000}, 400, "knows no class"),
        (good | {"target": "\ud800"}, 400, "malformed"),
        (good | {"request_id": "../x"}, 400, "request id"),
        (good | {"weights": "/etc/passwd"}, 400, 'no field named "weights"'),
        (good | {"options": {"concepts": 257}}, 400, "from 1 to 256"),
        (good | {"options": {"concepts": 0}}, 400, "from 1 to 256"),
        (good | {"options": {"concepts": 1e99}}, 400, "malformed"),
        (good | {"options": {"quantile": "NaN"}}, 400, "above 0"),
        (good | {"options": {"groups": "(" * 3000}}, 400, "no regular expression"),
        (good | {"options": {"groups": "a" * 33_000}}, 413, "32,768 bytes"),
        (good | {"options": {"holdout": 0.5}, "holdout_dataset": dataset}, 400, "Give one"),
        (good | {"options": 5}, 400, "malformed"),
        ([], 400, "no JSON object"),
    ]:
        answer = http.post("/v1/jobs", content=json.dumps(body))
        assert (answer.status_code, message in answer.json()["error"]["message"]) == (
            status,
            True,
        ), body
    for path, status in [
        ("jobs?page_token=../", 400),
        ("jobs?page_size=-1", 400),
        ("jobs?size=1", 400),
        ("x", 404),
        ("jobs/x/cancel", 405),
        ("jobs/x/events", 404),
    ]:
        assert http.get(f"/v1/{path}").status_code == status
    with refused("INVALID_ARGUMENT", "knows no class", "INVALID_INPUT"):
        Stub(gateway)("CreateJob", **good | {"target": "猫" * 2000})
    assert [job.id for job in client.jobs()] == [job.id for job in before]


@pytest.mark.parametrize("stop", ["cancel_job", "delete_job"])
def test_stopping_a_job_stops_its_work(stop, client, gateway, start_job, request):
    parts = [gateway]
    if "service" in gateway.command:
        parts = request.getfixturevalue("deployment").parts.values()

    with gateway.holding("FindConcepts") as reached:
        id = start_job(client)
        reached()
        progress = next(
            job for job in client.watch(id) if job.progress.stage == "concepts"
        ).progress
        assert progress.total == 4
        with pytest.raises(errors.NoResultError, match="not ended"):
            client.explain_image(id, b"")
        watched = Stub(gateway).start("WatchJob", id=id)
        assert next(watched).job.state == api.JOB_STATE_RUNNING
        getattr(client, stop)(id)
        assert list(watched)[-1].job.state == api.JOB_STATE_CANCELLED
        until(lambda: not any(part.metric("corex_work_in_flight") for part in parts))
    assert not any(part.records(method="Relate", job_id=id) for part in parts)


def test_every_operation_but_health_needs_a_users_token(gateway):
    assert sorted(route.rpc for route in ROUTES) == sorted(SERVICE.methods_by_name)
    calls = [(route.verb, route.path.format(id="x", name="x")) for route in ROUTES]
    for headers in (
        {},
        bearer(SERVICE_TOKEN),
        bearer("token-of-prometheus"),
        {"authorization": TOKEN},
    ):
        with httpx2.Client(base_url=gateway.url, headers=headers) as http:
            for verb, path in [*calls, ("GET", "/openapi.json"), ("GET", "/healthz/../x")]:
                answer = http.request(verb, path)
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
            assert http.get("/healthz").status_code == 200
    for method in SERVICE.methods_by_name:
        with refused("UNAUTHENTICATED"):
            Stub(gateway, SERVICE_TOKEN)(method)
    assert "token-of" not in gateway.log.read_text()


def test_the_openapi_document_has_each_route_and_the_protos_comments(http):
    document = http.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    assert (
        "makes a retry safe"
        in schemas["CreateJobRequest"]["properties"]["request_id"]["description"]
    )
    assert sum(map(len, document["paths"].values())) == len(ROUTES)


def test_the_cli_names_a_wrong_server_or_token(served, squares, tmp_path, monkeypatch):
    job = ["explain", "--model", MODEL, "--images", squares, "--target", "red", "--out", tmp_path]
    for token, options, code, message in [
        ("", [served.url], 2, "Set COREX_TOKEN"),
        ("wrong", [served.url], 2, "token is not valid"),
        (TOKEN, [served.target], 2, "is no URL"),
        (TOKEN, [served.url, "--device=cpu"], 2, "its own device"),
        (TOKEN, [served.url, "--layer=fc"], 2, "Name a module"),
        (TOKEN, [f"http://127.0.0.1:{free_port()}"], 1, "cannot be reached"),
    ]:
        monkeypatch.setenv("COREX_TOKEN", token)
        done = command(*job, "--server", *options)
        assert (done.exit_code, message in done.stderr.splitlines()[-1]) == (code, True)
