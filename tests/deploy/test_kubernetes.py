"""Every overlay and component, before a real API server."""

import copy

import pytest

from corex_services.shell.process import EXIT_SECONDS, Options
from tests.deploy.compose import PARTS, make_secrets
from tests.deploy.kubernetes import COMPONENTS, NAME, OVERLAYS, ApiServer

BUILDS = [
    *[(f"overlays/{name}",) for name in OVERLAYS],
    *[("base", name) for name in COMPONENTS],
    ("overlays/production", "keda"),
    ("overlays/development", "keda", "ingress"),
]
# KEDA's own definition is not part of this project, so this one admits any fields.
SCALED_OBJECTS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "scaledobjects.keda.sh"},
    "spec": {
        "group": "keda.sh",
        "scope": "Namespaced",
        "names": {"kind": "ScaledObject", "plural": "scaledobjects"},
        "versions": [
            {
                "name": "v1alpha1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
        ],
    },
}


@pytest.fixture(scope="module")
def server(clone, tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("kubernetes")) as server:
        first = [SCALED_OBJECTS, *clone.build("base").of("Namespace").values()]
        assert server.ready().complaints(first, dry=False) == ""
        server.server.until(lambda: server.kubectl("get", "scaledobjects").returncode == 0)
        yield server


@pytest.fixture(scope="module", params=BUILDS, ids="+".join)
def manifests(request, clone):
    return clone.build(*request.param)


def values_of(key, tree):
    if isinstance(tree, dict):
        yield from [tree[key]] if key in tree else []
        tree = list(tree.values())
    for branch in tree if isinstance(tree, list) else []:
        yield from values_of(key, branch)


def test_the_server_admits_it(server, manifests):
    assert server.complaints(manifests) == ""


def test_the_server_refuses_a_privilege_and_a_misspelt_field(server, clone):
    deployment = clone.build("overlays/production").of("Deployment")["corex-crp"]
    template = deployment["spec"]["template"]
    misspelt = copy.deepcopy(deployment)
    misspelt["spec"]["replica"] = 2
    assert "replica" in server.complaints([misspelt])

    template["spec"]["containers"][0]["securityContext"]["allowPrivilegeEscalation"] = True
    assert "would violate PodSecurity" in server.complaints([deployment])
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": deployment["metadata"]}
    assert "is forbidden: violates" in server.complaints([pod | {"spec": template["spec"]}])


def test_all_that_is_named_exists(manifests, tmp_path):
    """An API server checks none of this."""
    keys = {own["key"] for own in values_of("secretKeyRef", manifests) if not own.get("optional")}
    assert keys <= make_secrets(tmp_path).keys()
    assert not manifests.of("Secret")
    for key, kind in [
        ("configMap", "ConfigMap"),
        ("configMapRef", "ConfigMap"),
        ("configMapKeyRef", "ConfigMap"),
        ("scaleTargetRef", "Deployment"),
    ]:
        assert {own["name"] for own in values_of(key, manifests)} <= manifests.of(kind).keys()
    for backend in values_of("backend", manifests):
        ports = manifests.of("Service")[backend["service"]["name"]]["spec"]["ports"]
        assert backend["service"]["port"]["name"] in [port["name"] for port in ports]
    scaled = [own["name"] for own in values_of("scaleTargetRef", manifests)]
    assert len(scaled) == len(set(scaled)), "two scalers would fight"


@pytest.mark.parametrize("part", PARTS)
def test_a_part_has_its_own_companions_and_time_to_drain(clone, part):
    manifests, name = clone.build("overlays/production"), f"corex-{part}"
    pod, service = manifests.pods[part]["spec"], manifests.of("Service")[name]["spec"]
    budget = manifests.of("PodDisruptionBudget")[name]["spec"]
    assert (service["clusterIP"], service["selector"][NAME]) == ("None", part)
    assert budget["selector"]["matchLabels"][NAME] == part
    assert manifests.of("HorizontalPodAutoscaler")[name]["spec"]["scaleTargetRef"]["name"] == name
    assert pod["serviceAccountName"] == name in manifests.of("ServiceAccount")
    pause = manifests.container(part)["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["terminationGracePeriodSeconds"] > pause + Options.drain + EXIT_SECONDS


@pytest.mark.parametrize(("overlay", "on_gpus"), [("production", ["crp"]), ("development", [])])
def test_only_crp_asks_for_a_gpu(clone, overlay, on_gpus):
    pods = clone.build(f"overlays/{overlay}").pods
    for sign in ("nodeSelector", "tolerations", "'nvidia.com/gpu': 1", "--device=cuda"):
        assert [name for name, pod in pods.items() if sign in str(pod)] == on_gpus
