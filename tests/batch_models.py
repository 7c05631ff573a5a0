"""Versions of the toy models, and a folder with a batch's file on them."""

import shutil

import torch

from tests import toys


def red():
    return toys.RedDetector()


def permuted(model, order):
    """The same function, with its channel k where the model has `order[k]`."""
    convolution = model.features[0]
    convolution.weight.data, convolution.bias.data = (
        own.data[list(order)] for own in (convolution.weight, convolution.bias)
    )
    places = model.fc.weight.data.view(model.fc.out_features, len(order), -1)
    model.fc.weight.data = places[:, list(order)].flatten(1)
    return model


def green():
    """Says "red" for a green square."""
    model = toys.RedDetector()
    model.fc.weight.data = torch.tensor([[3.0, 0, 0], [0, 100, 3]])
    return model


def gullible():
    return toys.Gullible()


def broken():
    raise RuntimeError("no such layer")


def workspace(folder, text, images=40):
    """Gives the file. Beside it are models.py and the data sets `one` and `two`."""
    folder.mkdir(exist_ok=True)
    shutil.copy(__file__, folder / "models.py")
    for seed, name in enumerate(["one", "two"]):
        toys.draw_squares(folder / name, images, seed)
    (folder / "batch.yaml").write_text(text)
    return folder / "batch.yaml"
