"""The questions about a finished job, through REST and gRPC, beside the library's answers."""

import copy
import uuid

import pytest

import corex
from corex.errors import MissingProgramError, NoResultError
from corex.models.loading import ModelOptions, load_network
from corex.verbalization.result import document
from tests import toys
from tests.services import cluster
from tests.services.calls import Stub, refused
from tests.test_questions import first
from tests.test_ratings import form, rows_for

JOB = {"target": "yes", "sample": 5}


@pytest.fixture
def model():
    """One that no server has names or tries for."""
    model = toys.Vote()
    model.pretrained_cfg["label_names"][0] = ["no", uuid.uuid4().hex]
    return model


@pytest.fixture
def start(client, model, votes):
    network = client.upload_model(
        load_network(model, ModelOptions(size=32)).to_bytes(), name="Vote"
    )
    ids = network.id, client.upload_dataset(votes).id
    return lambda **options: client.finish(client.create_job(*ids, **JOB, **options).id)


def same_run(one, other):
    without_timings = [run.result | {"seconds": None} for run in (one, other)]
    assert without_timings[0] == without_timings[1]
    assert (one.prolog, one.report) == (other.prolog, other.report)


def test_a_server_answers_as_the_library_does(client, start, model, votes, tmp_path):
    (tmp_path / "d.pl").write_text("highest(I, A) :- has_a(I, A), \\+ above_of(I, _, A).")
    options = {"layer": ["features", "later"], "mask": "later:c3", "language": "de"}
    job, local = start(**options).id, corex.explain(model, votes, **JOB, **options)
    same_run(client.wait(job), local)

    wishes = {"require": "highest", "domain": tmp_path / "d.pl", "learner": "probabilistic"}
    job, local = client.relearn(job, **wishes).id, corex.relearn(local, **wishes)
    same_run(client.wait(job), local)
    assert (client.job(job).findings.tries, len(client.job(job).findings.changes.removed)) == (2, 2)

    study = client.finish(client.ablate(job, controls=5).id)
    assert {"format": 1} | document(study.ablation) == corex.ablate(local, controls=5)
    for image in (first(votes, "g"), votes / first(votes, "rb")):
        assert document(client.why(job, image, prove=True)) == corex.why(local, image, prove=True)
    seen, expected = client.explain_image(job, image), corex.why(local, image)
    assert (seen.probability, seen.explainer) == (expected["probability"], True)
    for wish in [{}, {"concept": "later:c1"}, {"only": "rule-1", "page": 1}, {"image": image}]:
        assert client.view(job, **wish) == corex.view(local, **wish)
    assert document(client.clusters(job))["clusters"] == local.clusters
    portraits = [document(own) for own in client.describe_concepts(job)]
    assert portraits == corex.describe_concepts(local)["concepts"] != []
    for name in corex.export(local, tmp_path / "export")["exported"]:
        assert client.artifact(job, name) == (tmp_path / "export" / name).read_bytes()

    # A downloaded run needs the server no more.
    client.wait(job).save(tmp_path / "run")
    client.delete_job(job)
    assert corex.ablate(tmp_path / "run", store=tmp_path / "empty") == corex.ablate(local)


def test_names_rewrite_a_job_and_reach_later_ones(client, start, votes):
    before = start()
    after = client.name_concepts(before.id, {"c0": "Rot"}, language="de")
    assert after.findings.rules[0] == "yes, wenn Rot (c0) vorhanden ist."
    assert (after.end_time, after) == (before.end_time, client.job(before.id))
    assert client.wait(before.id).rules[0]["text"] == after.findings.rules[0]
    assert (
        client.explain_image(before.id, votes / "yes/0_r.png").sentences == after.findings.rules[:1]
    )
    assert start(seed=1).findings.rules[0] == "yes, if Rot (c0) is present."


def test_a_run_from_a_server_has_the_names_of_this_machine(gateway, model, votes, monkeypatch):
    monkeypatch.setenv("COREX_TOKEN", cluster.TOKEN)
    corex.name_concepts(corex.explain(model, votes, **JOB), {"c0": "red"})
    classes = corex.explain_classes(
        model, votes, targets=["yes", "no"], server=gateway.url, sample=5
    )
    assert classes.runs["yes"].rules[0]["text"] == "yes, if red (c0) is present."
    assert classes.runs["no"].result["contrast"] == "not no"


def test_a_human_study(client, start, tmp_path):
    job, folder = start().id, tmp_path / "sheet"
    sheet = client.rating_sheet(job, folder, items=3, descriptions="Reddish.")
    assert document(sheet.key) == corex.rating_sheet(
        client.wait(job), tmp_path / "local", items=3, descriptions="Reddish."
    )
    rows = rows_for(folder, "a", [(1, 2, 4, 3)] * 3) + rows_for(folder, "b", [(2, 1, 4, 3)] * 3)
    scores = client.score_ratings(sheet.key, form(tmp_path / "form.csv", rows))
    assert document(scores) == corex.score_ratings(folder, tmp_path / "form.csv")
    assert (scores.kinds[0].kind, scores.kinds[0].mean_rank) == ("combined", 4)


def test_the_same_over_grpc(gateway, client, start, votes):
    rpc, job = Stub(gateway), start()
    again = rpc("CreateJob", relearn={"job": job.id, "forbid": ["c0"]}).job
    assert client.finish(again.id).findings.changes.added == ["yes, if c3 is present."]
    study = client.finish(rpc("CreateJob", ablate={"job": job.id}).job.id)
    assert rpc("GetJob", id=study.id).job.ablation.f1.rule_and_irrelevant == 0
    image = (votes / first(votes, "g")).read_bytes()
    assert (
        rpc("GetView", id=job.id, view={"name": "rules"}).html == client.view(job.id, "rules").html
    )
    assert "A new image" in rpc("ViewImage", id=job.id, image=image).html
    assert rpc("ContrastImage", id=job.id, image=image).explanation == client.why(job.id, image)
    assert rpc("GetClusters", id=job.id) == client.clusters(job.id)
    named = rpc("NameConcepts", id=job.id, names=[{"concept": "c1", "name": "green"}])
    assert "green (c1)" in named.job.findings.rules[1]
    (green,) = rpc("GetConcepts", id=job.id, concepts=["c1"], references=2).concepts
    assert (green.name, len(green.references)) == ("green", 2)
    sheet = rpc("CreateSheet", id=job.id).sheet
    filled = {"name": "a", "content": sheet.form.replace(",,,", ",1,2,3").encode()}
    assert rpc("ScoreRatings", key=sheet.key, files=[filled]).ratings.rankings == 8

    request = copy.deepcopy(job.request)
    request.request_id, request.target = uuid.uuid4().hex, ""
    with refused("INVALID_ARGUMENT", "knows no class 'maybe'"):
        rpc("CreateClassJobs", job=request, targets=["yes", "maybe"])
    with refused("NOT_FOUND"):
        rpc("GetJob", id=f"{request.request_id}-1")
    jobs = rpc("CreateClassJobs", job=request, targets=["yes", "no"]).jobs
    repeated = client.create_class_jobs(
        request.model,
        request.dataset,
        targets=["yes", "no"],
        request_id=request.request_id,
        sample=5,
    )
    assert [own.create_time for own in jobs] == [own.create_time for own in repeated]
    assert [client.wait(own.id).result["contrast"] for own in jobs] == ["not yes", "not no"]


def test_bad_questions_name_their_cause(client, http, start):
    job = start()
    study = client.finish(client.ablate(job.id, controls=1).id).id
    for method, path, body, status, message in [
        ("POST", "jobs", {"relearn": {"job": job.id, "forbid": ["c99"]}}, 400, "no concept c99"),
        ("POST", "jobs", {"relearn": {"job": job.id, "require": ["near"]}}, 400, "relations"),
        ("POST", "jobs", {"relearn": {"job": job.id}, "target": "no"}, 400, "Leave out target"),
        ("POST", "jobs", {"relearn": {}}, 400, "names no job"),
        ("POST", "jobs", {"ablate": {"job": "nobody"}}, 404, "no job 'nobody'"),
        ("POST", "jobs", {"ablate": {"job": job.id, "controls": 0}}, 400, "from 1 to 200"),
        ("POST", "jobs", {"ablate": {"job": study}}, 409, "is a masking study"),
        ("POST", "class-jobs", {"job": {"model": job.request.model}}, 400, "0 classes"),
        ("POST", f"jobs/{job.id}/why", None, 400, "either an image"),
        ("POST", f"jobs/{job.id}/why?path=/etc/passwd", None, 400, "has no image"),
        ("POST", f"jobs/{job.id}/why?path=a&prove=maybe", None, 400, "malformed"),
        ("GET", f"jobs/{job.id}/concepts?references=33", None, 400, "from 0 to 32"),
        ("GET", f"jobs/{job.id}/concepts?concepts=c0,red", None, 400, "'red' is no concept"),
        ("POST", f"jobs/{job.id}/names", {"language": "fr"}, 400, "en, de"),
        ("POST", f"jobs/{job.id}/sheet", {"options": {"items": 0}}, 400, "from 1 to 24"),
        ("POST", "ratings", {}, 400, "not that of a sheet"),
    ]:
        response = http.request(method, f"/v1/{path}", json=body)
        assert response.status_code == status, response.text
        assert message in response.json()["error"]["message"]
    with pytest.raises(NoResultError, match=f"use the job {job.id}"):
        client.wait(study)
    with pytest.raises(MissingProgramError, match="COREX_ALEPH"):
        client.finish(client.relearn(job.id, learner="aleph").id)


def test_a_domain_theory_in_a_request_is_text_and_never_a_file(http, client, start, tmp_path):
    (tmp_path / "d.pl").write_text("p(_).")
    earlier = start()
    for body in (
        {"relearn": {"job": earlier.id, "domain": str(tmp_path / "d.pl")}},
        document(earlier.request)
        | {"request_id": "", "options": {"domain": str(tmp_path / "d.pl")}},
    ):
        with pytest.raises(corex.InputError, match="syntax error"):
            client.finish(http.post("/v1/jobs", json=body).json()["id"])
