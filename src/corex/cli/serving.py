"""The commands that start servers."""

import os
import sys
from typing import Any

import click

from corex.cli.common import combined, device_option, stated, working
lazy from corex_services.main import Options, start

_PORT, _COUNT = click.IntRange(0, 65535), click.IntRange(1, 1024)
_serving = combined(
    click.option("--host", metavar="ADDRESS", help="The address to listen on. [127.0.0.1]"),
    click.option("--port", type=_PORT, help="0 takes a free one. [8080, or the service's own]"),
    click.option("--grpc-port", type=_PORT, help="For the gateway's gRPC API. [--port + 1]"),
    click.option("--health-port", type=_PORT, help="For gRPC health alone, without TLS. [none]"),
    click.option("--metrics-port", type=_PORT, help="For /metrics and /healthz. [none]"),
    click.option("--concurrency", type=_COUNT, help="The limit on work at once. [by service]"),
    click.option("--models", type=_COUNT, help="How many models stay loaded. [2]"),
    click.option(
        "--drain", type=click.IntRange(0), metavar="SECONDS", help="To finish on SIGTERM. [25]"
    ),
    device_option,
)
_SERVICES = ["inference", "crp", "relations", "induction", "verbalization", "gateway", "worker"]


@click.command()
@_serving
def serve(**options: Any) -> None:
    """Start the whole system in this process, but for the parts that are configured elsewhere."""
    _start("serve", options)


@click.command()
@click.argument("name", type=click.Choice(_SERVICES))
@_serving
def service(name: str, **options: Any) -> None:
    """Start one part of a deployment."""
    _start(name, options)


def _start(name: str, options: dict[str, Any]) -> None:
    output = sys.stdout
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its core writes lines that are no JSON
    if name != "serve":
        # torch's idle threads would spin for milliseconds, on cores that other parts share.
        os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    with working():
        start(name, Options(**stated(options)), output)
