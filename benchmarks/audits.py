"""The commands on a finished run, through each interface: python -m benchmarks.audits"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import corex
from benchmarks.common import median_seconds, stock_task, timed
from corex import stages
from corex.images.folder import list_images
from corex.induction.theories import concepts_of
from corex.local import Here
from corex.progress import Progress
from corex.v1.inference_pb2 import PredictRequest
from tests.services import cluster


def plain_pass(run, images):
    """Seconds of predicting all images, with nothing remembered."""
    with tempfile.TemporaryDirectory() as store:
        here = Here(store, "cpu", Progress(False))
        here.take(run.network_bytes())
        job = here.runner(list_images(images)).prepare(run.settings)
        network, decision = job.settings.network, job.settings.decision
        requests = (
            PredictRequest(network=network, frames=x, decision=decision) for x in job.shards
        )
        return sum(timed(here.call, stages.PREDICT, own)[0] for own in requests)


def main(scratch):
    task, folder = stock_task("ants_bees"), scratch / "run"
    run = task.explain(out=folder)
    path = next(image["path"] for image in run.result["images"] if not image["explainer"])
    concepts, fresh = iter(concepts_of(run.theory)), (scratch / str(n) for n in itertools.count())
    store = scratch / "store"  # in which nothing is remembered

    def command(name, *arguments):
        line = [sys.executable, "-m", "corex", name, folder, *arguments]
        subprocess.run(
            line, env=server.environment | {"COREX_STORE": store}, capture_output=True, check=True
        )

    settings = cluster.settings_for(scratch / "served")
    with (
        cluster.Corex("serve", settings, scratch / "log") as server,
        corex.Client(server.ready().url, cluster.TOKEN) as client,
    ):
        ids = client.upload_model(folder).id, client.upload_dataset(task.images).id
        job = client.finish(
            client.create_job(*ids, target=task.target, contrast=task.contrast).id
        ).id
        own = {"run": folder, "store": store}
        calls = {
            "relearn --forbid": (
                lambda: corex.relearn(**own, forbid=next(concepts)),
                lambda: command("relearn", "--forbid", next(concepts)),
                lambda: client.finish(client.relearn(job, forbid=next(concepts)).id),
            ),
            "verify, on a verified run": (
                lambda: corex.verify(**own),
                lambda: command("verify"),
                lambda: client.job(job).findings.verification,
            ),
            "inspect": (
                lambda: corex.inspect(folder),
                lambda: command("inspect"),
                lambda: client.inspect(ids[0]),
            ),
            "suggest, again": (
                lambda: corex.suggest_names(**own),
                lambda: command("suggest"),
                lambda: client.finish(client.suggest_names(job).id),
            ),
            "why": (
                lambda: corex.why(**own, image=path),
                lambda: command("why", path),
                lambda: client.why(job, path),
            ),
            "why --prove": (
                lambda: corex.why(**own, image=path, prove=True),
                lambda: command("why", path, "--prove"),
                lambda: client.why(job, path, prove=True),
            ),
            "concepts": (
                lambda: corex.describe_concepts(**own),
                lambda: command("concepts"),
                lambda: client.describe_concepts(job),
            ),
            "name": (
                lambda: corex.name_concepts(**own, names={"c1": next(fresh).name}),
                lambda: command("name", f"c1={next(fresh).name}"),
                lambda: client.name_concepts(job, {"c1": next(fresh).name}),
            ),
            "export": (
                lambda: corex.export(**own, out=next(fresh)),
                lambda: command("export", "--out", next(fresh)),
                lambda: client.download(job, "facts.pl", next(fresh)),
            ),
        }
        print("seconds, the median of three: library, command, REST")
        for name, ways in calls.items():
            print(name, *(f"{median_seconds(3, way):.2f}" for way in ways), flush=True)
        seconds = client.wait(job).result["seconds"]
        plain = plain_pass(run, task.images)
        repair = timed(client.finish, client.repair(job, mask=next(concepts), refit=True).id)[0]
        for name, own_seconds in (("verification", seconds["verification"]), ("refit", repair)):
            print(f"{name}: {own_seconds:.1f} s, {own_seconds / plain:.2f} of one plain pass")
        masked = timed(client.finish, client.ablate(job).id)[0]
    print(f"ablate: {masked:.1f} s for 22 masked models, {masked / plain:.2f} of one plain pass")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
