"""The compose file's services as processes, each on a loopback address of its own.

Temporal's development server stands in for its server, PostgreSQL and the schema step.
"""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from functools import cached_property

import yaml

from tests import tools
from tests.deploy.images import Image
from tests.services.cluster import ROOT, Program, free_port

PARTS = ["gateway", "worker", "inference", "crp", "relations", "induction", "verbalization"]
# The entry points of the images that are not ours.
_ENTRYPOINTS = {
    "minio": ["minio"],
    "prometheus": ["prometheus"],
    "temporal": [
        *["temporal", "server", "start-dev", "--headless", "--db-filename=/tmp/temporal.db"],
        *["--ip=0.0.0.0", "--port=7233", "--http-port=7243"],
    ],
}


def make_secrets(folder):
    subprocess.run(["sh", ROOT / "deploy/secrets.sh"], cwd=folder, check=True)
    return dict(line.split("=") for line in (folder / ".env").read_text().split())


def render(variables, *options):
    """`docker-compose config`, with no variables but these."""
    command = [tools.program("docker-compose"), f"--env-file={os.devnull}", *options]
    command += ["config", "--format=json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def rendered(variables, *options):
    done = render(variables, *options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


class Network(ExitStack):
    """`hosts` has each member's other names. Nothing answers for any further name."""

    def __init__(self, folder, hosts):
        super().__init__()
        self.folder, prefix = folder, f"127.{os.getpid() % 200 + 1}.{os.urandom(1)[0]}"
        self.addresses = {name: f"{prefix}.{number}" for number, name in enumerate(hosts, 2)}
        # The development server's own services find each other only there.
        self.addresses["temporal"] = "127.0.0.1"
        self.ports = {"7233": str(free_port()), "7243": str(free_port())}
        lines = [" ".join([self.addresses[name], name, *more]) for name, more in hosts.items()]
        files = {"hosts": "\n".join([*lines, ""]), "resolv.conf": f"nameserver {prefix}.1\n"}
        self.mounts = [(folder / name, os.path.realpath(f"/etc/{name}")) for name in files]
        for name, text in files.items():
            (folder / name).write_text(text)

    def volume(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        return self.folder / name

    def command(self, name, image, words, environment, mounts, read_only):
        """A container has its network to itself, so its own addresses become the member's."""

        def mapped(text):
            text = re.sub(r"0\.0\.0\.0|127\.0\.0\.1", self.addresses[name], text)
            return re.sub(r"(?<=[:=])\d+\b", lambda port: self.ports.get(port[0], port[0]), text)

        words, environment = map(mapped, words), {k: mapped(v) for k, v in environment.items()}
        return image.command(words, environment, [*self.mounts, *mounts], read_only)

    def start(self, name, command):
        return self.enter_context(Program(command, {}, self.folder / f"{name}.log"))


class Project(Network):
    def __init__(self, folder, images, more_hosts=None):
        self.secrets = make_secrets(folder)
        self.config = rendered(self.secrets | {"COREX_GRACE_SECONDS": "1"})
        self.services, self.images, self.running = self.config["services"], images, {}
        hosts = {
            name: (service["networks"]["default"] or {}).get("aliases", [])
            for name, service in self.services.items()
        }
        super().__init__(folder, hosts | (more_hosts or {}))

    def up(self, *names):
        """These and what they depend on, in its order."""
        for name in names:
            self._start(name)
        for name in names:
            self._await(name)

    def run(self, name, words=None):
        """The service's own command, or another beside it."""
        return subprocess.run(self._command(name, words), capture_output=True, text=True)

    def healthy(self, name):
        kind, *words = self.services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        return self.run(name, words).returncode == 0

    def _start(self, name):
        if name not in self.running:
            self.up(*set(self.services[name].get("depends_on", {})) - {"temporal-schema"})
            self.running[name] = self.start(name, self._command(name))

    def _await(self, name):
        program = self.running[name]
        if "healthcheck" in self.services[name]:
            program.until(lambda: self.healthy(name))
        else:
            assert program.process.wait() == 0, program.log.read_text()

    def _command(self, name, words=None):
        service = self.services[name]
        if "build" in service:
            image, mounts = self.images[service["build"]["target"]], {}
        else:
            image, mounts = self._outside_image, {"/tmp": self.volume(f"{name}-tmp")}
        entrypoint = service.get("entrypoint") or image.entrypoint or _ENTRYPOINTS[name]
        words = words or [*entrypoint, *(service.get("command") or [])]
        environment = {k: v for k, v in service.get("environment", {}).items() if v is not None}
        if name == "temporal":
            environment["TEMPORAL_VERSION_CHECK_DISABLED"] = "1"
        mounts = [(source, target) for target, source in (mounts | self._mounts(name)).items()]
        return self.command(
            name, image, words, environment, mounts, service.get("read_only", False)
        )

    def _mounts(self, name):
        service, mounts = self.services[name], {}
        for volume in service.get("volumes", []):
            source = volume.get("source", f"{name}-anonymous")
            mounts[volume["target"]] = source if volume["type"] == "bind" else self.volume(source)
        for secret in service.get("secrets", []):
            file = mounts[secret["target"]] = self.folder / secret["source"]
            file.write_text(self.secrets[self.config["secrets"][secret["source"]]["environment"]])
        if name == "prometheus":
            mounts["/config/prometheus.yml"] = self._with_fixed_targets()
        return mounts

    def _with_fixed_targets(self):
        """Prometheus does not read /etc/hosts to discover, and a name server would need root."""
        config = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
        for job in config["scrape_configs"]:
            job["static_configs"] = [
                {"targets": [f"{name}:{found['port']}"], "labels": {"__meta_dns_name": name}}
                for found in job.pop("dns_sd_configs")
                for name in found["names"]
            ]
        if not (file := self.folder / "prometheus.yml").exists():
            file.write_text(json.dumps(config))
        return file

    @cached_property
    def _outside_image(self):
        path = f"{tools.PREFIX}/bin:{tools.DEPLOY_PREFIX}/bin:/usr/bin:/bin"
        return Image(self.volume("root"), {"PATH": path, "HOME": "/tmp"})
