"""A deployment under load: python -m benchmarks.scale [replicas] [growth] [crowd] [costs]

Every measurement starts its own processes on an empty store. It needs Linux.
"""

import asyncio
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import replace
from pathlib import Path

import httpx2
import numpy as np
import psutil

import corex
from benchmarks.common import RESNET, command_seconds, photos, stock_task, timed
from corex import stages
from corex.demo.faces import draw_faces
from corex.demo.job import save_faces
from corex.host import Host
from corex.induction.examples import Examples
from corex.models.loading import ModelOptions, load_network
from corex.settings import Settings
from corex.store import OBJECTS, RESULTS, open_store
from corex.v1.crp_pb2 import FindConceptsRequest
from corex.v1.gateway_pb2 import JOB_STATE_SUCCEEDED
from corex.v1.induction_pb2 import Evidence
from corex.v1.inference_pb2 import DecodeRequest
from corex_services.stages.caller import Caller, Endpoint
from tests.services import cluster
from tests.services.calls import Stub

SHARDS, SHARD_IMAGES, ROUNDS = 10, 6, 3
SIZES = (1_000, 10_000)
JOBS, JOB_IMAGES, POLLS_A_SECOND = 50, 100, 25
COPIES = (25, 100)
FACES = {"target": "face", "contrast": "picasso"}
_drawn = itertools.count(1)


def faces(scratch, count):
    seed = next(_drawn)
    save_faces(draw_faces(count, np.random.default_rng(seed)), scratch / f"faces{seed}")
    return scratch / f"faces{seed}"


def demo(scratch):
    if not (scratch / "demo").exists():
        command_seconds("demo", "--out", scratch / "demo")
    return scratch / "demo"


@contextmanager
def deployed(scratch):
    """A client, and the processes by name. They have done one small job, as in service."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    with ExitStack() as stack:
        minio = stack.enter_context(cluster.Minio(folder))
        temporal = stack.enter_context(cluster.Temporal(folder))
        slim = cluster.slim_environment(folder / "slim")
        system = cluster.Deployment(stack, folder, minio, temporal, slim)
        client = stack.enter_context(corex.Client(system.gateway.url, cluster.TOKEN))
        model, images = client.upload_model(demo(scratch)), faces(scratch, 100)
        client.finish(client.create_job(model.id, client.upload_dataset(images).id, **FACES).id)
        os.environ |= minio.variables
        yield client, system.parts | {"MinIO": minio, "Temporal": temporal}


def peak_megabytes(part):
    return part.peak_bytes() / 1e6


def explained(model, images, decision, out, *more):
    """The command's seconds, and its peak memory in MB."""
    # In a new process, since a child's figure starts at that of its parent.
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", measure, sys.executable, "-m", "corex", "explain"]
    command += ["--model", model, "--images", images, "--out", out, *more]
    command += [f"--{name}={value}" for name, value in decision.items()]
    seconds, done = timed(subprocess.run, command, capture_output=True, check=True)
    return seconds, int(done.stdout.split()[-1]) * 1024 / 1e6


def replicas(scratch):
    """One replica of crp on one core, beside two with a core each."""

    async def images_a_second(servers, requests):
        for entry in list(store.entries(RESULTS)):
            store.delete(f"{RESULTS}/{entry.name}")
        targets = "ipv4:" + ",".join(server.target for server in servers)
        async with aclosing(Caller({"crp": Endpoint(targets, cluster.SERVICE_TOKEN)})) as caller:
            start = time.perf_counter()
            await asyncio.gather(*(caller.call(stages.FIND_CONCEPTS, own) for own in requests))
            return len(requests) * SHARD_IMAGES / (time.perf_counter() - start)

    with ExitStack() as stack:
        minio = stack.enter_context(cluster.Minio(scratch)).ready()
        os.environ |= minio.variables
        store, network = open_store("s3://replicas"), load_network(RESNET, ModelOptions())
        common = {
            "network": store.put(network.to_bytes()),
            "decision": {"target": {"index": 309}, "contrast": {"index": 310}},
            "settings": Settings(layer="layer4").message().concepts,
        }
        files, requests = iter(sorted(photos("ants_bees").glob("*/*"))[::5]), []
        for _ in range(SHARDS):
            packs = [store.put(next(files).read_bytes()) for _ in range(SHARD_IMAGES)]
            decoding = DecodeRequest(packs=packs, preprocessing=network.preprocessing)
            frames = Host(store).run(stages.DECODE, decoding).frames
            requests.append(FindConceptsRequest(frames=frames, **common))
        settings = cluster.settings_for("s3://replicas", OMP_NUM_THREADS=1, **minio.variables)
        servers = [
            stack.enter_context(
                cluster.Corex("crp", settings, scratch / f"crp{n}", under=["taskset", "-c", n])
            ).ready()
            for n in sorted(os.sched_getaffinity(0))[:2]
        ]
        asyncio.run(images_a_second(servers, requests[:2]))  # loads the model
        for _ in range(ROUNDS):
            one, two = (asyncio.run(images_a_second(servers[:n], requests)) for n in (1, 2))
            print(f"images a second: one replica {one:.2f}, two {two:.2f}, {two / one:.2f}x")


def growth(scratch):
    """The default job with the demo's model."""
    figures = {}
    for size in SIZES:
        job, own = (demo(scratch), faces(scratch, size), FACES, scratch / "run"), {}
        own["one process, s"], own["one process, MB"] = explained(*job)
        with deployed(scratch) as (client, parts):
            own["deployment, s"], own["its client, MB"] = explained(*job, "--server", client.url)
            own |= {f"{name}, MB": peak_megabytes(part) for name, part in parts.items()}
        print(size, corex.Run.load(scratch / "run").result["seconds"])
        figures[size] = own
    small, large = figures.values()
    for name in small:
        print(f"{name}: {small[name]:.0f}, {large[name]:.0f}, {large[name] / small[name]:.2f}x")


def crowd(scratch):
    """Status calls go out at a steady rate, whether or not the earlier ones have come back."""

    async def watch(url, ids):
        async def look(id, due):
            job = (await http.get(f"/v1/jobs/{id}")).raise_for_status().json()
            latencies.append(time.perf_counter() - due)
            if job.get("end_time") and id in ids:
                ids.remove(id)

        latencies, start = [], time.perf_counter()
        async with (
            httpx2.AsyncClient(base_url=url, headers=cluster.bearer(), timeout=60) as http,
            asyncio.TaskGroup() as calls,
        ):
            for number in itertools.count():
                await asyncio.sleep((due := start + number / POLLS_A_SECOND) - time.perf_counter())
                if not ids:
                    break
                calls.create_task(look(ids[number % len(ids)], due))
        return latencies

    with deployed(scratch) as (client, _), ThreadPoolExecutor(JOBS) as pool:
        model = client.upload_model(demo(scratch)).id
        datasets = [client.upload_dataset(faces(scratch, JOB_IMAGES)).id for _ in range(JOBS)]
        start = time.perf_counter()
        ids = list(pool.map(lambda own: client.create_job(model, own, **FACES).id, datasets))
        latencies = asyncio.run(watch(client.url, list(ids)))
        seconds, states = time.perf_counter() - start, Counter(client.job(id).state for id in ids)
    median, p99, longest = np.percentile(latencies, [50, 99, 100]) * 1e3
    print(f"{states[JOB_STATE_SUCCEEDED]} of {JOBS} jobs succeeded, in {seconds:.0f} s")
    print(f"{len(latencies)} status calls: median {median:.0f}, p99 {p99:.0f}, {longest:.0f} ms")


def costs(scratch):
    """What a photograph costs each part, in the default job with ResNet50."""

    def spent():
        times = {name: psutil.Process(part.process.pid).cpu_times() for name, part in parts.items()}
        return Counter({name: own.user + own.system for name, own in times.items()})

    def stored():
        return sum(entry.size for entry in store.entries(OBJECTS))

    task = stock_task("ants_bees")
    with deployed(scratch) as (client, parts):
        store = open_store(parts["gateway"].environment["COREX_STORE"])
        model = client.upload_model(load_network(task.model, ModelOptions()).to_bytes()).id
        sizes, before = [stored()], spent()
        images = client.upload_dataset(task.images)
        sizes.append(stored())
        job = client.create_job(model, images.id, target=task.target, contrast=task.contrast)
        seconds, run = timed(client.wait, job.id)
        count, after = images.image_count, spent()
        uploaded, made = np.diff([*sizes, stored()]) / count / 1e3
        print(f"{count} images in {seconds:.0f} s; stages {run.result['seconds']}")
        print(f"KB an image: {uploaded:.0f} uploaded, {made:.0f} made by the job")
        for name, part in parts.items():
            milliseconds = (after[name] - before[name]) / count * 1e3
            print(f"{name}: {milliseconds:.1f} core-ms an image, {peak_megabytes(part):.0f} MB")
        evidence = store.get_message(run.archive().study.evidence, Evidence)
        for copies in COPIES:
            request = repeated(evidence, copies, store) | {"settings": run.settings.learner}
            seconds, answer = timed(Stub(parts["induction"]), "Induce", timeout=900, **request)
            print(
                f"learning from {copies * count} images: {seconds:.0f} s, "
                f"{peak_megabytes(parts['induction']):.0f} MB, cut short: {answer.theory.partial}"
            )


def repeated(evidence, copies, store):
    """A run's facts many times over, as those of other images."""
    once = Examples.load(store, evidence.examples)
    count = len(once.path)
    number, many = np.arange(copies * count), once.select(np.tile(np.arange(count), copies))
    shard = many.shard + number // count * len(evidence.facts)
    examples = replace(many, shard=shard, content=number, group=number).save(store)
    return {"examples": examples, "facts": list(evidence.facts) * copies}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"COREX_STORE": f"{folder}/store", "COREX_TOKEN": cluster.TOKEN}
        for measurement in (replicas, growth, crowd, costs):
            if measurement.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measurement(Path(folder))
