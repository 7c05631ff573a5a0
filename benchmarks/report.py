"""The report's size and time, from 400 to 40,000 images: python -m benchmarks.report

It explains the demo's model under a limit of one literal, so that many images disagree.
"""

import tempfile
from pathlib import Path

import numpy as np

import corex
from benchmarks.common import median_seconds
from corex.demo.faces import draw_faces
from corex.demo.job import TRAINING_FACES, save_faces
from corex.demo.model import train_model


def main(scratch):
    random = np.random.default_rng(0)
    model = train_model(draw_faces(TRAINING_FACES, random), 0)
    for count in (400, 4_000, 40_000):
        save_faces(draw_faces(count, random), folder := scratch / str(count))
        options = {"store": scratch / "store"}
        run = corex.explain(model, folder, target="face", max_literals=1, **options)
        seconds = run.result["seconds"]
        print(
            f"{count} images: {len(run.report.encode()) / 1e6:.2f} MB in {seconds['report']:.1f} s",
            f"of {sum(seconds.values()):.0f} s. A page of images takes",
            f"{median_seconds(3, corex.view, run, 'images', **options):.2f} s",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
