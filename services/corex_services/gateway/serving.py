"""The gateway's parts, put together and onto their ports."""

from contextlib import suppress

from corex.errors import CorexError
from corex.store import Store
from corex_services.gateway.core import SERVICE, Gateway
from corex_services.gateway.jobs import Jobs
from corex_services.gateway.limits import configured_limits
from corex_services.gateway.page import Page
from corex_services.gateway.rest import rest_app
from corex_services.gateway.sessions import Sessions
from corex_services.gateway.sweeping import Sweeper
from corex_services.gateway.uploads import Uploads
from corex_services.jobs.engine import Engine
from corex_services.jobs.in_process import InProcessEngine
from corex_services.shell.metrics import observed
from corex_services.shell.process import Process
from corex_services.stages.caller import Caller

PORT = 8080
UPLOADS_AT_ONCE = 4


async def serve_gateway(
    process: Process, store: Store, caller: Caller, engine: Engine, sessions: Sessions
) -> None:
    options = process.options
    uploads = Uploads(store, caller, configured_limits(), options.concurrency or UPLOADS_AT_ONCE)
    jobs = Jobs(uploads, engine, process.health.draining)
    sweeper = Sweeper(jobs)
    process.in_background(sweeper.keep_sweeping())
    gateway = Gateway(uploads, jobs, sweeper)
    port = PORT if options.port is None else options.port
    grpc_port = (port and port + 1) if options.grpc_port is None else options.grpc_port
    await process.serve_http("rest", Page(rest_app(gateway, process.guard), sessions), port)
    await process.serve_grpc("grpc", {SERVICE: gateway.call}, grpc_port)
    if isinstance(engine, InProcessEngine):

        async def resume() -> None:
            await process.health.ready.wait()
            # Any job that this misses goes on when someone looks at it.
            with suppress(CorexError), observed("gateway", "Resume"):
                await jobs.resume()

        process.in_background(resume())
