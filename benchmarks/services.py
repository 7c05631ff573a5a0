"""Servers beside one process: python -m benchmarks.services

Whole jobs and single images, through a deployment (gateway, Temporal, five services and MinIO) and
through `corex serve`. Each side starts with an empty store.
"""

import os
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import grpc
import numpy as np

import corex
from benchmarks.common import Task, command_seconds, photos, stock_task, timed
from corex import stages
from corex.demo.faces import draw_faces
from corex.demo.job import save_faces
from corex.local import Here
from corex.progress import Progress
from corex.v1.crp_pb2 import ExamineRequest
from corex.v1.gateway_pb2 import ExplainImageRequest, ExplainImageResponse
from tests.services import cluster

FACES = 10_000
IMAGES, WARM_UP = 40, 2


def explain(task, out, *more):
    job = ["explain", "--model", task.model, "--images", task.images, "--out", out, "--verify=none"]
    seconds = command_seconds(*job, "--target", task.target, "--contrast", task.contrast, *more)
    run = corex.Run.load(out)
    print(f"{out.name}: {seconds:.1f} s, fidelity {run.fidelity['held_out']:.3f}")
    print(f"  stages {run.result.pop('seconds')}")
    return seconds, run


def compare_single_images(server, run, files):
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
        return here.call(stages.EXAMINE, request)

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
        for file in files[: IMAGES + WARM_UP]:
            answers = set()
            for name, way in ways.items():
                time.sleep(0.05)  # until the other side's threads have stopped spinning
                took, answer = timed(way, file.read_bytes())
                seconds[name].append(took)
                answers.add((answer.margin, *answer.rules))
            assert len(answers) == 1, answers
    means = {name: statistics.mean(times[WARM_UP:]) for name, times in seconds.items()}
    figures = (f"{name} {s * 1e3:.1f} ms, {s / means['bare']:.2f}x" for name, s in means.items())
    print(f"  one image: {'; '.join(figures)}")


def main(scratch):
    os.environ |= {"COREX_STORE": str(scratch / "store"), "COREX_TOKEN": cluster.TOKEN}
    command_seconds("demo", "--out", scratch / "demo")  # also compiles the kernels for every side
    random = np.random.default_rng(1)
    save_faces(draw_faces(FACES, random), scratch / "faces")
    save_faces(draw_faces(IMAGES + WARM_UP, random), scratch / "new")
    tasks = {
        "ants_bees": (stock_task("ants_bees"), sorted(photos("ewer_cup").glob("*/*"))[::3]),
        "faces": (
            Task(scratch / "demo", scratch / "faces", "face", "picasso"),
            sorted(scratch.glob("new/*/*")),
        ),
    }
    local = {name: explain(task, scratch / f"{name}, local") for name, (task, _) in tasks.items()}

    def compare(label, server):
        for name, (task, new_images) in tasks.items():
            seconds, run = explain(task, scratch / f"{name}, {label}", "--server", server.url)
            print(f"  {seconds / local[name][0]:.2f}x; the same run: {run == local[name][1]}")
            compare_single_images(server, run, new_images)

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
