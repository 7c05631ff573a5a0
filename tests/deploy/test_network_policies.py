"""The policies open the calls that the processes make, and no others.

Only a cluster's network plugin enforces them, so they are evaluated here by Kubernetes' rules.
"""

import asyncio
import io
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
import yaml

from corex_services import main
from corex_services.shell.process import Options, Process
from tests.deploy.compose import PARTS, make_secrets
from tests.deploy.kubernetes import NAME
from tests.services.cluster import ROOT, free_port


def selects(selector, labels):
    assert {own["operator"] for own in selector.get("matchExpressions", [])} <= {"In"}
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(own["key"]) in own["values"] for own in selector.get("matchExpressions", [])
    )


def openings(manifests, way):
    """Each pod, peer and port. A peer is a pod's name, a range, or a namespace's label."""
    pods = {name: pod["metadata"]["labels"] for name, pod in manifests.pods.items()}

    def names(peer):
        match list(peer.items()):
            case [("podSelector", selector)]:
                return [name for name, labels in pods.items() if selects(selector, labels)]
            case [("namespaceSelector", {"matchLabels": labels})]:
                return [f"{key}={value}" for key, value in labels.items()]
        return [peer["ipBlock"]["cidr"]]

    policies = [own["spec"] for own in manifests.of("NetworkPolicy").values()]
    assert any(not own["podSelector"] and way.title() in own["policyTypes"] for own in policies)
    return {
        (pod, name, port["port"])
        for policy in policies
        if way.title() in policy["policyTypes"]
        for pod in names({"podSelector": policy["podSelector"]})
        for rule in policy.get(way, [])
        for peer in rule["to" if way == "egress" else "from"]
        for name in names(peer)
        for port in rule["ports"]
    }


def addresses_read_by(part, environment, monkeypatch):
    """Starts the part up to where it would serve, with every address on a closed port."""
    read = set()

    async def nothing(*_):
        pass

    with monkeypatch.context() as patch:
        for name, value in environment.items():
            if name.endswith("_TOKEN"):
                patch.setenv(name, value)
            elif name.endswith("_ADDRESS"):
                patch.setenv(name, "unused")
        patch.setattr(main, "_required", lambda name: read.add(name) or f"127.0.0.1:{free_port()}")
        patch.setattr("corex_services.shell.process.threading", Mock())  # its timer would end us
        patch.setattr(Process, "run", nothing)
        patch.setattr(main.StageServices, "load", nothing)
        asyncio.run(main._run(part, Options(port=0), io.StringIO()))
    return {environment[name] for name in read} | {urlsplit(environment["AWS_ENDPOINT_URL"]).netloc}


@pytest.mark.parametrize(
    ("overlay", "outside", "visitors", "more"),
    [
        ("development", {}, set(), {("temporal", "postgres", 5432)}),
        (
            "production",
            {"s3.example.com": "192.0.2.0/24", "temporal.example.com": "198.51.100.0/24"},
            {("gateway", "corex/ingress=true", 8080)},
            set(),
        ),
    ],
    ids=["development", "production"],
)
def test_the_openings_are_the_calls(clone, overlay, outside, visitors, more, monkeypatch, tmp_path):
    manifests, secrets = clone.build(f"overlays/{overlay}"), make_secrets(tmp_path)

    def reached(address):
        host, _, port = address.partition(":")
        if host in outside:
            return outside[host], int(port or 443)
        service = manifests.of("Service")[host.removesuffix(".corex.svc")]["spec"]
        assert int(port) in [own["port"] for own in service["ports"]]
        return service["selector"][NAME], int(port)

    calls = more | {
        (part, *reached(address))
        for part in PARTS
        for address in addresses_read_by(part, manifests.environment(part, secrets), monkeypatch)
    }
    config = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    (scraped,) = config["scrape_configs"][0]["dns_sd_configs"]
    calls |= {("prometheus", *reached(f"{name}:{scraped['port']}")) for name in scraped["names"]}
    lookups = {(pod, "kubernetes.io/metadata.name=kube-system", 53) for pod in manifests.pods}
    assert openings(manifests, "egress") == calls | lookups

    inside = {(callee, caller, port) for caller, callee, port in calls if callee in manifests.pods}
    grafana = ("prometheus", "corex/monitoring=true", 9090)
    assert openings(manifests, "ingress") == inside | visitors | {grafana}
