"""A deployment beside one process: python -m benchmarks.services

The ants_bees job through gateway, Temporal, five services and MinIO, and then single images.
"""

import json
import os
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import grpc
import torch

import corex
from benchmarks.common import RESNET, photos, stock_task, timed
from benchmarks.job import command_seconds
from corex.crp.examination import examine
from corex.local import Here
from corex.progress import Progress
from corex.v1.crp_pb2 import ExamineRequest
from corex.v1.gateway_pb2 import ExplainImageRequest, ExplainImageResponse
from tests.services import cluster

IMAGES = 40


def explain(task, out, *more):
    job = ["explain", "--model", RESNET, "--images", task.images, "--out", out]
    seconds = command_seconds(*job, "--target", task.target, "--contrast", task.contrast, *more)
    result = json.loads((out / "result.json").read_text())
    print(f"{out.name}: {seconds:.1f} s, stages {result.pop('seconds')}")
    return seconds, result


def compare_single_images(label, server, run):
    """Bare: the same computation as a direct call, with its model and its engine loaded."""
    here, settings = Here(None, "cpu", Progress(False)), run.settings
    request = ExamineRequest(
        network=settings.network,
        decision=settings.decision,
        concepts=settings.concepts,
        relations=settings.relations,
        theory=run.theory,
    )

    def bare(image):
        request.image = image
        return examine(request, here.store, here.networks)

    with corex.Client(server.url) as client, grpc.insecure_channel(server.target) as channel:
        job = next(client.jobs()).id
        rpc = channel.unary_unary(
            "/corex.v1.GatewayService/ExplainImage",
            ExplainImageRequest.SerializeToString,
            ExplainImageResponse.FromString,
        )
        metadata = [*cluster.bearer().items()]
        ways = {
            "bare": bare,
            "REST": lambda image: client.explain_image(job, image),
            "gRPC": lambda image: rpc(ExplainImageRequest(id=job, image=image), metadata=metadata),
        }
        seconds = {name: [] for name in ways}
        for file in sorted(photos("ewer_cup").glob("*/*"))[::3][: IMAGES + 2]:
            answers = set()
            for name, way in ways.items():
                time.sleep(0.05)  # until the other side's threads have stopped spinning
                took, answer = timed(way, file.read_bytes())
                seconds[name].append(took)
                answers.add((answer.margin, *answer.rules))
            assert len(answers) == 1, answers
    means = {name: statistics.mean(times[2:]) for name, times in seconds.items()}
    figures = (f"{name} {s * 1e3:.0f} ms, {s / means['bare']:.2f}x" for name, s in means.items())
    print(f"one image, {label}: {'; '.join(figures)}")


def main(scratch):
    task = stock_task("ants_bees")
    os.environ |= {"COREX_STORE": str(scratch / "store"), "COREX_TOKEN": cluster.TOKEN}
    command_seconds("demo", "--out", scratch / "demo")  # compiles the kernels for both sides
    local_seconds, local = explain(task, scratch / "local")
    run = corex.Run.load(scratch / "local")
    print(f"held-out fidelity {run.fidelity['held_out']:.3f}, {torch.get_num_threads()} threads")

    def compare(label, server):
        seconds, result = explain(task, scratch / label, "--server", server.url)
        print(f"{label}: {seconds / local_seconds:.2f}x; the same result.json: {result == local}")
        compare_single_images(label, server, run)

    with ExitStack() as stack:
        minio = stack.enter_context(cluster.Minio(scratch))
        temporal = stack.enter_context(cluster.Temporal(scratch))
        slim = cluster.slim_environment(scratch / "slim")
        compare("deployment", cluster.Deployment(stack, scratch, minio, temporal, slim).gateway)
    settings = cluster.settings_for(scratch / "served")
    with cluster.Corex("serve", settings, scratch / "serve.log") as server:
        compare("serve", server.ready())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
