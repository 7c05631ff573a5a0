"""docker-compose.yml, as docker-compose reads it and as processes."""

import subprocess

import pytest
import safetensors.torch
import timm

from tests.deploy.compose import PARTS, make_secrets, render, rendered
from tests.services.cluster import ROOT, until


@pytest.fixture
def secrets(tmp_path):
    return make_secrets(tmp_path)


def test_it_refuses_each_missing_or_empty_secret_by_name(secrets):
    for name in secrets:
        others = {key: value for key, value in secrets.items() if key != name}
        for done in (render(others), render(others | {name: ""})):
            assert done.returncode != 0
            assert name in done.stderr
            assert "deploy/secrets.sh" in done.stderr


def test_secrets_are_new_private_ignored_and_never_overwritten(secrets, tmp_path, tmp_path_factory):
    others = make_secrets(tmp_path_factory.mktemp("others"))
    assert len({*secrets.values(), *others.values()}) == 2 * len(secrets)
    file = tmp_path / ".env"
    assert file.stat().st_mode & 0o777 == 0o600
    subprocess.run(["git", "check-ignore", "--quiet", ".env"], cwd=ROOT, check=True)
    with pytest.raises(subprocess.CalledProcessError):
        make_secrets(tmp_path)
    assert secrets["COREX_TOKEN"] in file.read_text()


def test_only_the_gateway_is_published_and_has_the_users_token(secrets):
    services = rendered(secrets, "--profile=gpu")["services"]
    ports = {(name, p["host_ip"]) for name, own in services.items() for p in own.get("ports", [])}
    assert ports == {("gateway", "127.0.0.1")}
    assert [n for n, own in services.items() if secrets["COREX_TOKEN"] in str(own)] == ["gateway"]


def test_the_gpu_profile_adds_a_crp_under_the_same_name(secrets):
    plain, services = (rendered(secrets, *more)["services"] for more in ([], ["--profile=gpu"]))
    assert services.keys() - plain.keys() == {"crp-gpu"}
    gpu, cpu = services["crp-gpu"], services["crp"]
    assert {key for key in gpu if gpu[key] != cpu.get(key)} == {"command", "deploy", "profiles"}
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_its_processes_run_a_job_with_prolog(client, start_job, squares, tmp_path):
    (domain := tmp_path / "domain.pl").write_text("never(I) :- has_a(I, nothing).")
    job = start_job(domain=domain)
    run = client.wait(job)
    run.save(tmp_path / "run")
    assert [rule["text"] for rule in run.result["rules"]] == ["red, if c0 is present."]
    assert "never" in (tmp_path / "run/theory.pl").read_text()
    explanation = client.why(job, next(squares.glob("red/*")), prove=True)
    assert "has_a(i, concept(c0, pos))" in str(explanation)


def test_inference_builds_a_named_architecture(client):
    """Only this imports timm and torchvision, which must do without a writable root."""
    weights = safetensors.torch.save(timm.create_model("resnet10t").state_dict())
    model = client.upload_model(weights, "timm:resnet10t")
    assert client.inspect(model.id).layers


def test_the_namespace_step_can_be_repeated(project):
    assert project.run("temporal-namespace").returncode == 0


@pytest.mark.parametrize(
    ("name", "dependents"),
    [("minio", PARTS), ("temporal", ["gateway", "worker"]), ("prometheus", [])],
)
def test_health_checks_fail_while_a_server_is_down(project, name, dependents):
    project.running[name].kill()
    try:
        for ill in (name, *dependents):
            until(lambda ill=ill: not project.healthy(ill))
    finally:
        project.running[name].start()
    project.up(name, *PARTS)
