"""`corex demo`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from corex.api import explain
from corex.concepts import concept_name
from corex.demo.faces import PARTS, Face, draw_faces
from corex.demo.model import CLASSES, train_model
from corex.output import RUN, check_folder
from corex.paths import PathLike
from corex.runs import Run
from corex.settings import Settings

TRAINING_FACES = 4000
EXPLAINED_FACES = 500
LEGEND = "The demo's model finds {}.".format(
    ", ".join(f"the {part} with {concept_name(index)}" for index, part in enumerate(PARTS))
)


def run_demo(out: PathLike, seed: int = 0, **options: Any) -> Run:
    Settings(seed=seed).message()
    check_folder(Path(out), RUN)
    random = np.random.default_rng(seed)
    model = train_model(draw_faces(TRAINING_FACES, random), seed)
    with tempfile.TemporaryDirectory() as folder:
        save_faces(draw_faces(EXPLAINED_FACES, random), Path(folder))
        return explain(
            model, folder, target="face", contrast="picasso", out=out, seed=seed, **options
        )


def save_faces(faces: Sequence[Face], folder: Path) -> None:
    for number, face in enumerate(faces):
        file = folder / CLASSES[face.in_place] / f"{number:03}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(face.pixels).save(file)
