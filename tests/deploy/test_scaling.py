"""What autoscaling rests on: a backlog shows, and a new replica gets calls."""

import asyncio
import socket
import struct
from collections import Counter
from contextlib import AsyncExitStack, aclosing

import psutil
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client

from corex.stages import RELATE, SERVICES
from corex_services.jobs.workflow import queue_of
from corex_services.main import ACTIVITIES_AT_ONCE
from corex_services.shell.grpc_server import GrpcServer
from corex_services.shell.health import Health
from corex_services.shell.tokens import Tokens
from corex_services.stages.caller import Caller, Endpoint
from corex_services.stages.servicer import ADMITTED
from tests.services.cluster import free_port, until


class NameServer(asyncio.DatagramProtocol):
    """Answers as for a headless Service: with the addresses of the replicas that are ready."""

    def __init__(self):
        self.addresses = []

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, query, sender):
        question = query[12 : query.index(0, 12) + 5]
        addresses = self.addresses if question[-4:-2] == b"\0\1" else []  # A records alone
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 5, 4)
        answers = b"".join(record + socket.inet_aton(address) for address in addresses)
        self.transport.sendto(header + question + answers, sender)


async def add_a_replica(stack):
    loop, port = asyncio.get_running_loop(), free_port()
    transport, names = await loop.create_datagram_endpoint(NameServer, ("127.0.0.1", 0))
    stack.callback(transport.close)
    calls, found = Counter(), asyncio.Event()

    async def start(address):
        async def serve(method, request, context):
            await context.send_initial_metadata([(ADMITTED, "1")])
            calls[address] += 1
            if calls.total() == 1:
                await found.wait()
            return RELATE.response()

        health = Health()
        await health.publish(True)
        server = GrpcServer({SERVICES["relations"]: serve}, Tokens([("service", "t")]), health)
        await stack.enter_async_context(server.listening(f"{address}:{port}", None))
        names.addresses.append(address)

    await start("127.0.0.2")
    target = f"dns://127.0.0.1:{transport.get_extra_info('sockname')[1]}/relations.test:{port}"
    caller = Caller({"relations": Endpoint(target, "t")})
    await stack.enter_async_context(aclosing(caller))
    long_call = asyncio.create_task(caller.call(RELATE, RELATE.request()))
    while not calls:
        await asyncio.sleep(0.1)
    await start("127.0.0.3")
    while not calls["127.0.0.3"]:
        await caller.call(RELATE, RELATE.request())
        await asyncio.sleep(0.1)
    found.set()
    return await long_call


def test_a_new_address_gets_calls_and_a_running_call_outlives_the_search():
    async def run():
        async with asyncio.timeout(300), AsyncExitStack() as stack:
            return await add_a_replica(stack)

    assert asyncio.run(run()) == RELATE.response()


def test_with_keda_the_workers_take_what_the_most_replicas_can_run(clone):
    manifests = clone.build("overlays/production", "keda")
    workers = manifests.of("Deployment")["corex-worker"]["spec"]["replicas"]
    each = int(manifests.container("worker")["args"][-1].removeprefix("--concurrency="))
    assert "corex-worker" not in manifests.of("HorizontalPodAutoscaler")
    for service in ("crp", "inference"):
        scaler = manifests.of("ScaledObject")[f"corex-{service}"]["spec"]
        assert scaler["scaleTargetRef"]["name"] == f"corex-{service}"
        assert scaler["triggers"][0]["metadata"]["taskQueue"] == queue_of(service)
        assert scaler["maxReplicaCount"] == workers * each


def test_what_a_worker_cannot_take_is_the_backlog_that_keda_reads(project, client, start_job):
    async def backlog():
        temporal = await Client.connect(f"127.0.0.1:{project.ports['7233']}")
        request = DescribeTaskQueueRequest(
            namespace=project.services["worker"]["environment"]["TEMPORAL_NAMESPACE"],
            task_queue=TaskQueue(name=queue_of("crp")),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
            report_stats=True,
        )
        queue = await temporal.workflow_service.describe_task_queue(request)
        return queue.stats.approximate_backlog_count

    # Each job then waits at its first call to crp.
    crp = psutil.Process(project.running["crp"].process.pid).children(recursive=True)[-1]
    crp.suspend()
    try:
        jobs = [start_job() for _ in range(ACTIVITIES_AT_ONCE + 3)]
        until(lambda: asyncio.run(backlog()) == 3)
        for job in jobs:
            client.cancel_job(job)
    finally:
        crp.resume()
    until(lambda: asyncio.run(backlog()) == 0)
