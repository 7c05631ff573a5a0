"""The Dockerfile's two images, under the commands and probes that Kubernetes gives them."""

import socket
import subprocess
from contextlib import suppress

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.deploy.compose import PARTS, Project
from tests.services.cluster import ROOT


def python(image, script):
    command = image.command(["python", "-c", script], {}, read_only=True)
    return subprocess.check_output(command, text=True).split()


@pytest.mark.parametrize("target", ["slim", "torch"])
def test_an_image_has_locked_versions_and_no_root(images, target):
    script = (
        "import importlib.metadata as m\n"
        "for own in m.distributions(): print(f'{own.name}=={own.version}')"
    )
    found = {line.lower().replace("_", "-") for line in python(images[target], script)}
    locked = set((ROOT / "requirements.lock").read_text().split())
    assert [line.split("==")[0] for line in found - locked] == ["corex-xai"]
    names = {line.split("==")[0] for line in found}
    heavy = {"torch", "nvidia-cublas", "transformers"}
    assert names & {*heavy, "pytest", "uv"} == (heavy if target == "torch" else set())
    assert python(images[target], "import os; print(os.getuid())") == ["10001"]
    # Here that user is the files' owner under another number. In a container root owns them.
    closed = ["find", images[target].inside("/opt/corex"), "!", "-perm", "-o=r", "-print", "-quit"]
    assert subprocess.check_output(closed) == b""


def passes(probe, address):
    with grpc.insecure_channel(f"{address}:{probe['port']}") as channel, suppress(grpc.RpcError):
        request = health_pb2.HealthCheckRequest(service=probe.get("service"))
        answer = health_pb2_grpc.HealthStub(channel).Check(request, timeout=5)
        return answer.status == answer.SERVING


def test_each_pod_lives_without_its_store_and_is_ready_with_it(images, clone, tmp_path):
    manifests = clone.build("overlays/development")
    with Project(tmp_path, images, {"temporal": ["temporal.corex.svc"]}) as project:
        pods = {}
        for name in PARTS:
            container = manifests.container(name)
            command = project.command(
                name,
                images[container["image"].removeprefix("corex-").removesuffix(":dev")],
                [*container["command"], *container["args"]],
                manifests.environment(name, project.secrets),
                [(project.volume(name), own["mountPath"]) for own in container["volumeMounts"]],
                container["securityContext"]["readOnlyRootFilesystem"],
            )
            pods[name] = project.start(name, command)

        def probed(name, kind):
            return passes(
                manifests.container(name)[f"{kind}Probe"]["grpc"], project.addresses[name]
            )

        for name, pod in pods.items():
            pod.until(lambda pod=pod: "not ready" in pod.log.read_text())
            results = [probed(name, kind) for kind in ("startup", "liveness", "readiness")]
            assert [bool(result) for result in results] == [True, True, False]
        project.up("minio", "temporal-namespace")
        for name, pod in pods.items():
            pod.until(lambda name=name: probed(name, "readiness"))
            for port in manifests.container(name)["ports"]:
                socket.create_connection((project.addresses[name], port["containerPort"])).close()
