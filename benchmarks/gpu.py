"""A GPU beside zennit-crp on it, and beside the CPU: python -m benchmarks.gpu [PART...]"""

import sys
import tempfile
from functools import partial

import numpy as np
import torch

from benchmarks.common import RESNET, median_seconds, photos, stock_task, timed
from benchmarks.heatmaps import CONCEPTS, MODELS, Subject
from corex.crp import stage
from corex.images.decoding import read_frame
from corex.images.files import SHARD_SIZE
from corex.models.cache import NetworkCache, plain_torch
from corex.models.given import ModelOptions
from corex.models.loading import load_network
from corex.models.parallel import batch_size
from corex.models.sources import load_module
from corex.settings import Settings
from corex.store import open_store
from corex.v1.common_pb2 import Decision
from tests.oracle import worst_error

BEE, ANT, COMPARED = 309, 310, 4


def waited_for(work):
    def call(*arguments):
        result = work(*arguments)
        torch.cuda.synchronize()
        return result

    return call


def files():
    return sorted(photos("ants_bees").glob("*/*"))


@plain_torch()
def beside_zennit(name):
    subject = Subject(load_module(f"torchvision:{name}"), torch.device("cuda"))
    count = batch_size(subject.network)
    some = [subject.photo(file, BEE) for file in files()[:: len(files()) // count][:count]]

    @waited_for
    def zennit(size):
        return [subject.zennit(photo, size) for photo in some[:COMPARED]]

    @waited_for
    def ours(batch):
        width = subject.engine.layer.shape[1]
        concepts = torch.cat([own.channels + width * place for place, own in enumerate(batch)])
        images = torch.cat([own.image for own in batch])
        return subject.engine.attribute(images, batch[0].start).heatmaps(concepts).split(CONCEPTS)

    def report(label, work, images):
        error = max(map(worst_error, work(), references, strict=False))  # also warms up
        seconds = median_seconds(3, work) / images
        print(f"  {label}: {seconds * 1e3:.1f} ms an image, largest relative L1 {error:.1e}")
        return seconds

    print(name)
    references, theirs = zennit(CONCEPTS), {}
    for precision in ("ieee", "tf32"):  # the second is torch's default
        with plain_torch(), torch.backends.cudnn.flags(True, allow_tf32=precision == "tf32"):
            theirs[precision] = min(
                report(f"zennit-crp, {precision}, batch size {n}", partial(zennit, n), COMPARED)
                for n in (25, CONCEPTS)
            )
    for batch in (some, some[:1]):
        seconds = report(f"ours, {len(batch)} at once", partial(ours, batch), len(batch))
        print("   ", ", ".join(f"{own / seconds:.1f}x {key}" for key, own in theirs.items()))


def heatmaps():
    for name in MODELS:
        beside_zennit(name)


def concepts():
    """The crp stage with its polygons, shard by shard."""
    network, networks = load_network(RESNET, ModelOptions()), NetworkCache(open_store(None), "cuda")
    frames = np.stack([read_frame(file, network.preprocessing) for file in files()])
    shards = np.split(frames, range(SHARD_SIZE, len(frames), SHARD_SIZE))
    artifact = networks.store.put(network.to_bytes())
    decision = Decision(target={"index": BEE}, contrast={"index": ANT})

    def find(regions):
        subject = stage.Subject(artifact, [], Settings(regions=regions).message().concepts)
        return [stage.concepts_in(shard, subject, decision, networks) for shard in shards]

    for regions in ("exact", "fast"):
        torch.cuda.reset_peak_memory_stats()
        first, later = timed(find, regions)[0], median_seconds(3, find, regions)
        peak = torch.cuda.max_memory_allocated() / 1e9
        rates = f"{len(frames) / later:.0f} images a second, at first {len(frames) / first:.0f}"
        print(f"{regions} regions: {rates}; {peak:.1f} GB")


def job():
    runs = []
    for device in ("cuda", "cpu"):
        with tempfile.TemporaryDirectory() as store:
            seconds, run = timed(stock_task("ants_bees").explain, device=device, store=store)
            print(f"{device}: {seconds:.1f} s, {run.result['seconds']}, {run.fidelity}")
            runs.append(run)
    print("same rules:", len({tuple(rule["text"] for rule in run.rules) for run in runs}) == 1)
    gpu, cpu = ([image["margin"] for image in run.result["images"]] for run in runs)
    print(f"largest difference of a margin: {np.abs(np.subtract(gpu, cpu)).max():.1e}")


PARTS = {"heatmaps": heatmaps, "concepts": concepts, "job": job}

if __name__ == "__main__":
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
