"""The photo sets, and timing."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import corex
from corex import pipeline
from corex.images.folder import list_images
from corex.local import Here, finish
from corex.progress import Progress

RESNET = "timm:resnet50.tv_in1k"
STOCK = {"ants_bees": ("bee=309", "ant=310"), "ewer_cup": ("ewer=725", "cup=968")}
FITTED = {
    "colon_tumor_mucosa": ("tumor", "mucosa"),
    "cub_bunting_blackbird": ("bunting", "blackbird"),
}


def photos(name):
    if "COREX_TEST_DATA" not in os.environ:
        sys.exit("Set COREX_TEST_DATA to a folder that holds photos/SET/CLASS/*.jpg.")
    return Path(os.environ["COREX_TEST_DATA"], "photos", name).resolve()


@dataclass
class Task:
    model: str | Path
    images: Path
    target: str
    contrast: str

    def explain(self, **settings):
        return corex.explain(
            self.model, self.images, target=self.target, contrast=self.contrast, **settings
        )

    def observe(self, **settings):
        """The default job's store, the job, and what its stages found."""
        here = Here(None, "cpu", Progress(False))
        runner = here.runner(list_images(self.images))
        job = runner.prepare(self.explain(**settings).settings)
        return here.store, job, finish(pipeline.observe(job, job.settings.split, runner))


def stock_task(name):
    return Task(RESNET, photos(name), *STOCK[name])


def fitted_task(name, scratch):
    """A pooled head that is trained on every third image, and explained on the others."""
    folder = scratch / name
    for number, file in enumerate(sorted(photos(name).glob("*/*.jpg"))):
        link = folder / ("rest" if number % 3 else "train") / file.parent.name / file.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    corex.fit_head(RESNET, folder / "train", holdout_images=folder / "rest", out=folder / "model")
    return Task(folder / "model", folder / "rest", *FITTED[name])


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def command_seconds(*arguments):
    command = [sys.executable, "-m", "corex", *map(str, arguments)]
    return timed(subprocess.run, command, capture_output=True, check=True)[0]


def median_seconds(repeats, function, *arguments, **options):
    return sorted(timed(function, *arguments, **options)[0] for _ in range(repeats))[repeats // 2]
