"""The manifests as a clean clone builds them, and an API server to show them to."""

import json
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import trustme
import yaml

from tests.services.cluster import ROOT, Program, free_port
from tests.tools import program

NAME = "app.kubernetes.io/name"
OVERLAYS, COMPONENTS = (
    sorted(folder.name for folder in (ROOT / "k8s" / kind).iterdir())
    for kind in ("overlays", "components")
)


class Clone:
    """The files that git tracks, and no others."""

    def __init__(self, folder):
        self.folder = folder / "k8s"
        self._rendered = cache(self._render)
        tracked = subprocess.check_output(["git", "ls-files", "deploy", "k8s"], cwd=ROOT, text=True)
        for name in tracked.split():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)

    def build(self, below, *components):
        """`below` is the base or an overlay."""
        return Manifests(yaml.safe_load_all(self._rendered(below, components)))

    def _render(self, below, components):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        layers = {"resources": [f"../{below}"], "namespace": "corex"}
        layers["components"] = [f"../components/{name}" for name in components]
        (folder / "kustomization.yaml").write_text(json.dumps(layers))
        command = [program("kubectl"), "kustomize", folder if components else self.folder / below]
        return subprocess.check_output(command)


class Manifests(list):
    def of(self, *kinds):
        return {item["metadata"]["name"]: item for item in self if item["kind"] in kinds}

    @property
    def pods(self):
        """The templates, by the names in their labels."""
        templates = (
            own["spec"]["template"] for own in self.of("Deployment", "StatefulSet").values()
        )
        return {template["metadata"]["labels"][NAME]: template for template in templates}

    def container(self, name):
        return self.pods[name]["spec"]["containers"][0]

    def environment(self, name, secret):
        """As a kubelet makes it, where the one Secret holds `secret`."""
        container, variables = self.container(name), {}
        for source in container["envFrom"]:
            variables |= self.of("ConfigMap")[source["configMapRef"]["name"]]["data"]
        for variable in container["env"]:
            match variable["valueFrom"]:
                case {"secretKeyRef": {"key": key, "optional": True}} if key not in secret:
                    continue
                case {"secretKeyRef": {"name": "corex", "key": key}}:
                    variables[variable["name"]] = secret[key]
                case {"resourceFieldRef": {"resource": "limits.cpu"}}:
                    variables[variable["name"]] = str(container["resources"]["limits"]["cpu"])
                case _:
                    raise NotImplementedError(variable)
        return variables


class ApiServer(ExitStack):
    """With no node and no controller, so it only admits and stores."""

    def __init__(self, folder):
        super().__init__()
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        etcd = [program("etcd"), f"--data-dir={folder}/etcd", f"--listen-peer-urls={peers}"]
        etcd += [f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"]
        self.enter_context(Program(etcd, {}, folder / "etcd.log"))

        token, port, authority = secrets.token_hex(), free_port(), trustme.CA()
        (folder / "tokens").write_text(f"{token},tester,1,system:masters\n")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        pem = folder / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        options = {
            "etcd-servers": clients,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "tls-cert-file": pem,
            "tls-private-key-file": pem,
            "token-auth-file": folder / "tokens",
            "service-account-issuer": "tests",
            "service-account-key-file": pem,
            "service-account-signing-key-file": pem,
            "service-cluster-ip-range": "10.0.0.0/24",
            "endpoint-reconciler-type": "none",
            "disable-admission-plugins": "ServiceAccount",
        }
        command = [program("kube-apiserver"), *(f"--{k}={v}" for k, v in options.items())]
        self.server = self.enter_context(Program(command, {}, folder / "apiserver.log"))
        self._kubectl = [program("kubectl"), f"--server=https://127.0.0.1:{port}"]
        self._kubectl += [f"--token={token}", f"--certificate-authority={folder}/ca.pem"]
        self._home = folder

    def ready(self):
        self.server.until(lambda: self.kubectl("get", "--raw=/readyz").returncode == 0)
        return self

    def kubectl(self, *arguments, objects=()):
        return subprocess.run(
            [*self._kubectl, *arguments],
            input=yaml.safe_dump_all(objects),
            env={"HOME": str(self._home)},
            capture_output=True,
            text=True,
        )

    def complaints(self, objects, dry=True):
        """Pod security only warns of a Deployment, and refuses its pods later."""
        options = ["--warnings-as-errors", "--validate=strict", *["--dry-run=server"] * dry]
        done = self.kubectl("apply", "--filename=-", *options, objects=objects)
        return (done.stderr or "kubectl failed") if done.returncode else ""
