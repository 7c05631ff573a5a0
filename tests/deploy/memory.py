"""Each process's peak memory over three jobs in a row: python -m tests.deploy.memory

The memory bounds in k8s/ follow from this. It needs Linux, and COREX_TEST_DATA.
"""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import corex
from benchmarks.common import RESNET, photos
from corex.demo.faces import draw_faces
from corex.demo.job import TRAINING_FACES, save_faces
from corex.demo.model import train_model
from corex.models.loading import ModelOptions, load_network
from tests.services import cluster

PHOTOS_PER_CLASS, FACES = 32, 5000


def jobs(folder):
    random = np.random.default_rng(0)
    save_faces(draw_faces(FACES, random), folder / "faces")
    demo = train_model(draw_faces(TRAINING_FACES, random), 0)
    yield "demo", load_network(demo, ModelOptions(size=64)), folder / "faces", "face", "picasso"
    for side in photos("ants_bees").glob("*/"):
        (folder / "photos" / side.name).mkdir(parents=True)
        for file in sorted(side.glob("*.jpg"))[:PHOTOS_PER_CLASS]:
            shutil.copy(file, folder / "photos" / side.name)
    for model in (RESNET, "timm:vgg16.tv_in1k"):
        yield model, load_network(model, ModelOptions()), folder / "photos", "bee=309", "ant=310"


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        minio = stack.enter_context(cluster.Minio(folder)).ready()
        temporal = stack.enter_context(cluster.Temporal(folder))
        system = cluster.Deployment(stack, folder, minio, temporal)
        client = stack.enter_context(corex.Client(system.gateway.url, cluster.TOKEN))

        def report(after):
            parts = system.parts | {"minio": minio, "temporal": temporal}
            peaks = {name: part.peak_bytes() // 2**20 for name, part in parts.items()}
            print(after, peaks, flush=True)

        report("idle")
        for name, network, images, target, contrast in jobs(folder):
            model = client.upload_model(network.to_bytes())
            dataset = client.upload_dataset(images)
            job = client.create_job(model.id, dataset.id, target=target, contrast=contrast)
            client.wait(job.id).save(folder / job.id)
            client.explain_image(job.id, next(images.glob("*/*")))
            report(name)


if __name__ == "__main__":
    main()
