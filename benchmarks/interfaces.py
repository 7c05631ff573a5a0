"""Whole jobs through each interface: python -m benchmarks.interfaces [CASE...]

Each job has the defaults, with verification, and nothing is remembered. The server is warm.
"""

import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from playwright.sync_api import sync_playwright
from torch import nn

import corex
from benchmarks.common import RESNET, Task, command_seconds, photos, timed
from corex.demo.faces import draw_faces
from corex.demo.job import save_faces
from corex.models.given import ModelOptions
from corex.models.loading import load_network
from corex.store import NETWORK_FILE, RESULTS
from tests import tools
from tests.services import cluster
from tests.services.calls import Stub

PIECE = 2**20
SMALL = "timm:resnet18.tv_in1k"


@dataclass
class Case:
    model: str | None  # or a small CNN on faces
    images: int = 20
    size: int = 224
    options: dict = field(default_factory=dict)


CASES = {
    "resnet50": Case(RESNET),
    "10-concepts": Case(RESNET, options={"concepts": 10}),
    "200-concepts": Case(SMALL, options={"concepts": 200}),
    "resnet18": Case(SMALL),
    "512-px": Case(SMALL, size=512),
    "28-px": Case(None, size=28),
    "5000-images": Case(None, images=5000, size=28),
    "vgg16": Case("timm:vgg16.tv_in1k"),
    "densenet": Case("timm:densenet121.tv_in1k"),
    "efficientnet": Case("timm:efficientnet_b0.ra_in1k"),
    "mobilenet": Case("timm:mobilenetv3_large_100.ra_in1k"),
    "convnext": Case("timm:convnext_tiny.fb_in1k"),
}


def face_model(side):
    torch.manual_seed(0)
    faces = draw_faces(1000, np.random.default_rng(0))
    pixels = torch.tensor(np.array([face.pixels for face in faces])).permute(0, 3, 1, 2) / 255
    images = nn.functional.interpolate(pixels, side, mode="bilinear", antialias=True) - 0.5
    classes = torch.tensor([int(face.in_place) for face in faces])
    model = nn.Sequential(
        *(nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.Flatten()),
        nn.Linear(32 * (side // 2) ** 2, 2),
    )
    optimiser = torch.optim.Adam(model.parameters())
    for batch in torch.randint(len(faces), (400, 32)):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), classes[batch]).backward()
        optimiser.step()
    return load_network(model.eval(), ModelOptions(size=side, mean=0.5, std=1))


def task_for(case, folder):
    """Every interface gets the traced network, as a server needs it."""
    images, classes = folder / "images", ("ewer=725", "cup=968")
    if case.model:
        network = load_network(case.model, ModelOptions(size=case.size))
        for label in ("ewer", "cup"):
            (images / label).mkdir(parents=True)
            for file in sorted((photos("ewer_cup") / label).iterdir())[: case.images // 2]:
                shutil.copy(file, images / label)
    else:
        network, classes = face_model(case.size), ("face=1", "picasso=0")
        save_faces(draw_faces(case.images, np.random.default_rng(1)), images)
    (folder / NETWORK_FILE).write_bytes(network.to_bytes())
    shutil.make_archive(images, "zip", images)
    return Task(folder, images, *classes)


def pieces(name, file):
    data = file.read_bytes()
    return [{name: data[start : start + PIECE]} for start in range(0, len(data), PIECE)]


class Interfaces:
    """Each way goes from the files to the report."""

    def __init__(self, server, browser, task, options):
        self.server, self.task, self.options = server, task, options
        self.weights, self.zip = task.model / NETWORK_FILE, task.model / "images.zip"
        self.question = {"target": task.target, "contrast": task.contrast}
        self.tab = browser.new_page(base_url=server.url)
        self.tab.set_default_timeout(3_600_000)
        self.tab.goto("/")
        self.tab.get_by_label("Token").fill(cluster.TOKEN)
        self.tab.keyboard.press("Enter")
        self.tab.wait_for_selector("#jobs li")

    def library(self):
        self.task.explain(out=self.task.model / "library", **self.options)

    def command(self):
        task = self.task
        flags = {"model": task.model, "images": task.images, "out": task.model / "command"}
        flags |= self.question | self.options
        command_seconds("explain", *(f"--{name}={value}" for name, value in flags.items()))

    def rest(self):
        with corex.Client(self.server.url, cluster.TOKEN) as client:
            ids = client.upload_model(self.task.model).id, client.upload_dataset(self.zip).id
            job = client.create_job(*ids, **self.question, **self.options)
            client.artifact(client.finish(job.id).id, "report.html")

    def grpc(self):
        rpc = Stub(self.server)
        model = rpc("UploadModel", pieces("chunk", self.weights)).model.id
        dataset = rpc("UploadDataset", pieces("zip", self.zip)).dataset.id
        job = rpc("CreateJob", model=model, dataset=dataset, options=self.options, **self.question)
        list(rpc.start("WatchJob", id=job.job.id, timeout=3600))
        list(rpc.start("ReadArtifact", [{"id": job.job.id, "name": "report.html"}]))

    def page(self):
        tab = self.tab
        tab.evaluate("document.querySelectorAll('details').forEach((own) => (own.open = true))")
        tab.get_by_label("Weights").set_input_files(self.weights)
        tab.get_by_label("Name", exact=True).fill("new")
        tab.get_by_role("button", name="Upload", exact=True).click()
        tab.wait_for_selector("select[name=model] :checked:has-text('new')", state="attached")
        tab.get_by_label("zip").set_input_files(self.zip)
        tab.wait_for_selector("#dataset-about:has-text('images')")
        for name, value in (self.question | self.options).items():
            tab.locator(f"#new-job [name={name}]").fill(str(value))
        tab.get_by_role("button", name="Start").click()
        tab.wait_for_selector("#summary")
        tab.close()


def time_case(name, browser, scratch):
    case, store = CASES[name], scratch / "store"
    task, settings = task_for(case, scratch), cluster.settings_for(store)
    os.environ["COREX_STORE"] = str(store)
    with cluster.Corex("serve", settings, scratch / "log") as server:
        ways, seconds = Interfaces(server.ready(), browser, task, case.options), {}
        for way in (ways.library, ways.command, ways.rest, ways.grpc, ways.page):
            shutil.rmtree(store / RESULTS, ignore_errors=True)
            seconds[way.__name__] = timed(way)[0]
    print(name, *(f"{way} {own:.1f}" for way, own in seconds.items()), sep=", ")
    print(f"  {corex.Run.load(scratch / 'library').result['seconds']}", flush=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=tools.browser())
        for name in sys.argv[1:] or CASES:
            with tempfile.TemporaryDirectory() as folder:
                time_case(name, chromium, Path(folder))
