"""Some of a run's held-out images with a little noise, for the robustness of its rules."""

import numpy as np

from corex.images.files import SHARD_SIZE
from corex.images.frames import save_frames
from corex.induction.dossier import Dossier
from corex.store import FORMAT, Store, digest
from corex.v1.common_pb2 import Dataset
from corex.v1.induction_pb2 import Evidence
from corex.v1.inference_pb2 import AddNoiseRequest, AddNoiseResponse

IMAGES = 4 * SHARD_SIZE
NOISE = 0.1  # of the standard deviation of an image's pixels


def add_noise(request: AddNoiseRequest, store: Store) -> AddNoiseResponse:
    """An image's path is its number among the run's."""
    dossier = Dossier(store.get_message(request.evidence, Evidence), store)
    examples = dossier.examples.some(dossier.examples.held_out, IMAGES).tolist()
    random, dataset = np.random.default_rng(request.seed), Dataset(format=FORMAT)
    for shard, start in enumerate(range(0, len(examples), SHARD_SIZE)):
        frames = []
        for row, example in enumerate(examples[start : start + SHARD_SIZE]):
            frame = dossier.frame(example)
            noisy = frame + random.normal(0, NOISE * frame.std(), frame.shape)
            frames.append(noisy.round().clip(0, 255).astype(np.uint8).tobytes())
            dataset.images.add(
                path=str(example), shard=shard, row=row, pixel_digest=digest(frames[-1])
            )
        dataset.shards.append(save_frames(store, frames, request.preprocessing))
    return AddNoiseResponse(dataset=store.put_message(dataset), shards=dataset.shards)
