"""Real servers on loopback, each in a process of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import tomllib
import venv
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

import grpc
import httpx2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from packaging.requirements import Requirement
from prometheus_client.parser import text_string_to_metric_families

from corex.stages import SERVICES
from tests.tools import program

ROOT = Path(__file__).parents[2]
TOKEN, OTHER_TOKEN, SERVICE_TOKEN = "token-of-ci", "token-of-audit", "token-of-services"
SLIM = ("relations", "induction", "verbalization", "gateway", "worker")
_SCRAPER = httpx2.Client(verify=False, limits=httpx2.Limits(max_keepalive_connections=0))
_OURS = ("COREX_", "AWS_", "TEMPORAL_", "PYTHONPATH")
_SOURCES = f"{ROOT / 'src'}:{ROOT / 'services'}"  # these, whichever checkout is installed
_FORKERS = {}


def until(condition, seconds=120):
    """Its first true value. The limit only keeps a broken test from hanging."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "it never happened"
        time.sleep(min(0.01 + waited / 10, 0.5))  # asking takes time from those who work
    return value


def _claimed_ports():
    """In blocks. A UDP socket on a block's first port keeps other test processes out of it."""
    claims = []
    for first in range(20_000, 32_000, 100):
        claims.append(socket.socket(type=socket.SOCK_DGRAM))
        try:
            claims[-1].bind(("127.0.0.1", first))
        except OSError:
            claims.pop().close()
        else:
            yield from range(first, first + 100)


_PORTS = _claimed_ports()


def free_port():
    """Never the same twice, and below those that the system hands out before a server binds it."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is free.")


def bearer(token=TOKEN):
    return {"authorization": f"Bearer {token}"}


def _inherited():
    return {key: value for key, value in os.environ.items() if not key.startswith(_OURS)}


class _Forker:
    def __init__(self, python):
        self.python = python  # a command

    @cached_property
    def process(self):
        # What `corex service` sets before it imports anything.
        settings = {"GRPC_VERBOSITY": "NONE", "GOMP_SPINCOUNT": "2000", "PYTHONPATH": _SOURCES}
        return subprocess.Popen(
            [*self.python, "-P", Path(__file__).with_name("forking.py")],
            env=_inherited() | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


class _Forked:
    """As much of a `Popen` as the tests use."""

    def __init__(self, forker, *command):
        self.forker, self.pid, self.returncode = forker, forker.ask(command), None

    def poll(self):
        if self.returncode is None:
            self.returncode = self.forker.ask(self.pid)
        return self.returncode

    def wait(self, seconds=120):
        until(lambda: self.poll() is not None, seconds)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@contextmanager
def forking(*python):
    """Meanwhile, a `Program` that is `python -m corex` skips its imports. See forking.py."""
    start = (*map(str, python), "-m", "corex")
    forker = _FORKERS[start] = _Forker(python)
    try:
        yield
    finally:
        del _FORKERS[start]
        if "process" in vars(forker):
            forker.process.communicate()


class Program:
    def __init__(self, command, environment, log):
        self.command, self.log = list(map(str, command)), log
        self.environment = _inherited() | {key: str(value) for key, value in environment.items()}
        self.start()

    def start(self):
        with self.log.open("w") as output:
            for start, forker in _FORKERS.items():
                if tuple(self.command[: len(start)]) == start:
                    arguments = self.command[len(start) :]
                    self.process = _Forked(forker, arguments, self.environment, str(self.log))
                    return
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=output, stderr=output
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def peak_bytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    def until(self, condition):
        def while_alive():
            assert self.process.poll() is None, self.log.read_text()
            return condition()

        return until(while_alive)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Minio(Program):
    def __init__(self, folder, under=()):
        address = f"127.0.0.1:{free_port()}"
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ACCESS_KEY_ID": "tester",
            "AWS_SECRET_ACCESS_KEY": "secret-of-tester",
        }
        settings = {
            "MINIO_ROOT_USER": "tester",
            "MINIO_ROOT_PASSWORD": "secret-of-tester",
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
        }
        command = [*under, program("minio"), "server", folder / "minio", "--address", address]
        super().__init__(
            [*command, "--certs-dir", folder / "certs"], settings, folder / "minio.log"
        )

    def ready(self):
        def answers():
            with suppress(httpx2.TransportError):
                url = self.variables["AWS_ENDPOINT_URL"]
                return httpx2.get(f"{url}/minio/health/cluster", trust_env=False).is_success

        self.until(answers)
        return self


class Temporal(Program):
    def __init__(self, folder, namespaces=()):
        port = free_port()
        self.address = f"127.0.0.1:{port}"
        command = [program("temporal"), "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
        command += ["--port", port, "--db-filename", folder / "temporal.db"]
        command += [f"--namespace={name}" for name in namespaces]
        settings = {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
        super().__init__(command, settings, folder / "temporal.log")


class Corex(Program):
    """`corex serve` or `corex service NAME`. After a restart it has the same ports."""

    def __init__(self, name, environment, log, *options, python=sys.executable, under=()):
        command = [*under, python, "-m", "corex"]
        command += [name] if name == "serve" else ["service", name]
        ports = ["port", "health-port", "metrics-port"]
        ports += ["grpc-port"] * (name in ("serve", "gateway"))
        self.ports = {port: free_port() for port in ports}
        self.url = f"http://127.0.0.1:{self.ports['port']}"
        self.target = f"127.0.0.1:{self.ports.get('grpc-port', self.ports['port'])}"
        command += [f"--{port}={number}" for port, number in self.ports.items()]
        super().__init__([*command, *options], {"PYTHONPATH": _SOURCES} | environment, log)

    def health(self, service=""):
        with (
            grpc.insecure_channel(f"127.0.0.1:{self.ports['health-port']}") as channel,
            suppress(grpc.RpcError),
        ):
            request = health_pb2.HealthCheckRequest(service=service)
            status = health_pb2_grpc.HealthStub(channel).Check(request, timeout=5).status
            return health_pb2.HealthCheckResponse.ServingStatus.Name(status)

    def ready(self):
        self.until(lambda: self.records(message="ready"))
        self.until(lambda: self.health() == "SERVING")
        return self

    @contextmanager
    def holding(self, method):
        """Calls of this stage stand still, here and in the forked servers that log beside this.

        It gives a function that waits for the first of them. One of inference or crp holds up
        all others of that server, such as a model's upload.
        """
        hold, held = (self.log.with_name(f"{word}-{method}") for word in ("hold", "held"))
        held.unlink(missing_ok=True)
        hold.touch()
        try:
            yield lambda: until(held.exists)
        finally:
            hold.unlink()

    def records(self, **fields):
        lines = self.log.read_text().split("\n")[:-1]
        records = [json.loads(line) for line in lines if line.startswith("{")]
        return [record for record in records if fields.items() <= record.items()]

    def metric(self, name, **labels):
        token = self.environment.get("COREX_METRICS_TOKEN")
        url = f"http://127.0.0.1:{self.ports['metrics-port']}/metrics"
        text = _SCRAPER.get(url, headers=bearer(token)).raise_for_status().text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )


def settings_for(store, **more):
    return {
        "COREX_STORE": store,
        "COREX_TOKENS": f"ci:{TOKEN},audit:{OTHER_TOKEN}",
        "COREX_SERVICE_TOKEN": SERVICE_TOKEN,
        "COREX_METRICS_TOKEN": "token-of-prometheus",
        "COREX_GRACE_SECONDS": 86_400,  # or one test's deletion would sweep another's results
    } | more


class Deployment:
    """Gateway, worker and the five services, on a MinIO and a Temporal that are running."""

    def __init__(self, stack, folder, minio, temporal, slim_python=sys.executable, crp_replicas=1):
        self.settings = settings_for("s3://corex/deployment", **minio.variables)
        self.parts, addresses = {}, {"COREX_TEMPORAL_ADDRESS": temporal.address}

        def start(name, label):
            python = slim_python if name in SLIM else sys.executable
            part = Corex(name, self.settings | addresses, folder / f"{label}.log", python=python)
            return self.parts.setdefault(label, stack.enter_context(part))

        for name in SERVICES:
            count = crp_replicas if name == "crp" else 1
            replicas = [start(name, f"{name}{number or ''}") for number in range(count)]
            targets = ",".join(replica.target for replica in replicas)
            addresses[f"COREX_{name.upper()}_ADDRESS"] = f"ipv4:{targets}"
        self.settings = self.settings | addresses
        self.gateway, self.worker = start("gateway", "gateway"), start("worker", "worker")
        for part in self.parts.values():
            part.ready()

    def idle(self):
        until(lambda: not any(part.metric("corex_work_in_flight") for part in self.parts.values()))


def environment_with(folder, requirements):
    """A new virtual environment that has these installed distributions, and what they require."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    waiting, seen = [Requirement(text) for text in requirements], set()
    while waiting:
        found = distribution(waiting.pop().name)
        if found.name not in seen:
            seen.add(found.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                with suppress(FileExistsError):  # a namespace that several of them share
                    (site / top).symlink_to(found.locate_file(top))
            needs = map(Requirement, found.requires or [] if found.name != "corex-xai" else [])
            waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return folder / "bin/python"


def slim_environment(folder):
    """As `pip install --group slim` and `pip install --no-deps .` make it."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]
    return environment_with(folder, [*groups["slim"], "corex-xai"])
