"""What `corex serve` and `corex service NAME` put together.

The gateway and Temporal are imported where they are used, since that takes most of a start.
"""

import asyncio
import os
import re
import secrets
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import TextIO

from corex.errors import InputError
from corex.stages import SERVICES
from corex.store import Store, lasting_store
from corex_services.gateway.sessions import LINK_SECONDS, Sessions
from corex_services.shell import logs
from corex_services.shell.credentials import channel_credentials
from corex_services.shell.grpc_server import GrpcServer
from corex_services.shell.health import Health
from corex_services.shell.process import Options, Process
from corex_services.shell.tokens import Tokens, service_token, user_tokens
from corex_services.stages.caller import Caller, Endpoint
from corex_services.stages.servicer import WITH_TORCH, StageServices
lazy from corex_services.gateway.serving import serve_gateway
lazy from corex_services.jobs.in_process import InProcessEngine
lazy from corex_services.jobs.temporal import TemporalEngine
lazy from corex_services.jobs.worker import work

PORTS = {name: 50051 + number for number, name in enumerate([*SERVICES, "worker"])}
ACTIVITIES_AT_ONCE = 16
TEMPORAL = "COREX_TEMPORAL_ADDRESS"


def start(name: str, options: Options, output: TextIO) -> None:
    """Returns once the process has been told to stop, and has drained."""
    logs.configure(name)
    asyncio.run(_run(name, options, output))


async def _run(name: str, options: Options, output: TextIO) -> None:
    # These threads mostly wait for the store.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
    store = lasting_store()
    public = name in ("serve", "gateway")
    tokens = user_tokens() if public else [("service", service_token())]
    made = secrets.token_urlsafe(32) if name == "serve" and not tokens else ""
    if not (tokens or made):
        raise InputError("The gateway needs a user. Set COREX_TOKEN or COREX_TOKENS.")

    tokens = tokens or [("default", made)]
    # A link may end up in a log, so one for a lasting token must not last.
    sessions = Sessions(tokens, link_seconds=None if made else LINK_SECONDS)
    async with Process("gateway" if public else name, options, tokens) as process:
        process.probes["the store"] = lambda: asyncio.to_thread(store.check)
        await process.serve_monitoring()
        if name == "serve":
            await _everything(process, store, sessions)
            process.in_background(_announce(process, made, sessions.link_key(), output))
        elif name == "gateway":
            caller = await _caller(process, _remote(process, [*WITH_TORCH, "verbalization"]))
            await serve_gateway(process, store, caller, _temporal(process), sessions)
        elif name == "worker":
            caller = await _caller(process, _remote(process, SERVICES))
            await process.serve_grpc("grpc", {}, _port(name, options))
            _worker(process, store, caller, _temporal(process), options.concurrency)
        else:
            services = StageServices([name], store, options)
            await services.load()
            if name == "induction" and _variable("inference") in _settings():
                services.ask_through((await _caller(process, _remote(process, ["inference"]))).call)
            await process.serve_grpc("grpc", services.servicers, _port(name, options))
        await process.run()


async def _everything(process: Process, store: Store, sessions: Sessions) -> None:
    """The services that have no address run here, on a private port with a private token."""
    endpoints = _remote(process, [name for name in SERVICES if _variable(name) in _settings()])
    if own := [name for name in SERVICES if name not in endpoints]:
        services, token = StageServices(own, store, process.options), secrets.token_urlsafe(32)
        await services.load()
        health = Health()  # its own, since calls that are draining still need these services
        await health.publish(True)
        server = GrpcServer(services.servicers, Tokens([("service", token)]), health)
        port = await process.enter_async_context(server.listening("127.0.0.1:0", None))
        endpoints |= dict.fromkeys(own, Endpoint(f"127.0.0.1:{port}", token))
    caller = await _caller(process, endpoints)
    if own:
        services.ask_through(caller.call)
    if TEMPORAL in _settings():
        temporal = _temporal(process)
        _worker(process, store, caller, temporal, None)
        await serve_gateway(process, store, caller, temporal, sessions)
    else:
        engine = InProcessEngine(caller, store)
        process.push_async_callback(engine.aclose)
        await serve_gateway(process, store, caller, engine, sessions)


def _worker(
    process: Process, store: Store, caller: Caller, temporal: TemporalEngine, at_once: int | None
) -> None:
    working = work(temporal, caller, store, at_once or ACTIVITIES_AT_ONCE, process)
    process.in_background(working, drains=True)


def _temporal(process: Process) -> TemporalEngine:
    engine = TemporalEngine(_required(TEMPORAL))
    process.probes["Temporal"] = engine.check
    return engine


def _remote(process: Process, services: Collection[str]) -> dict[str, Endpoint]:
    return {
        name: Endpoint(
            _required(_variable(name)), service_token(), channel_credentials(process.tls)
        )
        for name in services
    }


async def _caller(process: Process, endpoints: dict[str, Endpoint]) -> Caller:
    return await process.enter_async_context(aclosing(Caller(endpoints)))


async def _announce(process: Process, token: str, key: str, output: TextIO) -> None:
    await process.health.ready.wait()
    lines = [
        f"CoReX serves REST at {process.addresses['rest']} and gRPC at {process.addresses['grpc']}."
    ]
    if token:
        lines += ["Its token holds until it stops:", f"export COREX_TOKEN={token}"]
    local = re.sub(r"//(0\.0\.0\.0|\[::\]):", "//localhost:", process.addresses["rest"])
    when = "" if token else " within an hour"
    lines += [f"To sign in to its web page, open this link{when}:", f"{local}/#key={key}"]
    print(*lines, sep="\n", file=output, flush=True)


def _variable(service: str) -> str:
    return f"COREX_{service.upper()}_ADDRESS"


def _settings() -> dict[str, str]:
    return {name: value.strip() for name, value in os.environ.items() if value.strip()}


def _required(variable: str) -> str:
    if variable not in _settings():
        raise InputError(f"{variable} is not set. Set it to HOST:PORT, or use `corex serve`.")
    return _settings()[variable]


def _port(name: str, options: Options) -> int:
    return PORTS[name] if options.port is None else options.port
