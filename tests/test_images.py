"""Folders and files as people really have them."""

import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision import transforms

from corex import InputError
from corex.images.decoding import read_frame, upright_size
from corex.images.folder import list_images
from corex.images.frames import load_frames
from corex.local import Here
from corex.progress import Progress
from corex.store import open_store
from corex.v1.common_pb2 import Preprocessing
from tests import toys

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20, 3), dtype=np.uint8)
GREY = np.repeat(PIXELS[..., :1], 3, axis=2)


def frame_of(height, width, crop_fraction=1.0, **more):
    return Preprocessing(
        height=height,
        width=width,
        crop_fraction=crop_fraction,
        interpolation="bilinear",
        mean=[0] * 3,
        **more,
    )


def dataset_of(folder):
    return decoded(list_images(folder))


def decoded(listing):
    return Here(None, "cpu", Progress(False)).runner(listing).decode(frame_of(8, 8))


def with_alpha():
    alpha = np.full((12, 20, 1), 255, np.uint8)
    alpha[:4] = 0
    return Image.fromarray(np.concatenate([PIXELS, alpha], 2))


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("16.png", Image.fromarray(GREY[..., 0].astype(np.uint16) * 257), GREY),
        ("16.tif", Image.fromarray((GREY[..., 0].astype(np.uint16) * 257).astype(">u2")), GREY),
        ("16.pgm", Image.fromarray(GREY[..., 0].astype(np.int32) * 257), GREY),
        ("float.tif", Image.fromarray(GREY[..., 0].astype(np.float32) / 255), GREY),
        ("cmyk.tif", Image.fromarray(PIXELS).convert("CMYK"), PIXELS),
        ("palette.gif", Image.fromarray(GREY[..., 0]).convert("P"), GREY),
        ("alpha.png", with_alpha(), np.concatenate([PIXELS[:4] * 0 + 255, PIXELS[4:]])),
    ],
)
def test_every_pixel_format_gives_the_picture(name, image, expected, tmp_path):
    image.save(tmp_path / name)
    assert np.array_equal(read_frame(tmp_path / name, frame_of(12, 20)), expected)


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_exif_orientation_is_honoured(suffix, tmp_path):
    exif, file = Image.Exif(), tmp_path / f"turned.{suffix}"
    exif[274] = 6
    Image.fromarray(np.rot90(PIXELS)).save(file, exif=exif, lossless=True)
    assert upright_size(file) == (12, 20)
    assert np.array_equal(read_frame(file, frame_of(12, 20)), PIXELS)


@given(st.integers(1, 90), st.integers(1, 90), st.integers(4, 40), st.integers(0, 9))
def test_resizing_and_cropping_equal_torchvisions(tmp_path_factory, height, width, side, margin):
    file = tmp_path_factory.getbasetemp() / "resized.png"
    image = Image.fromarray(PIXELS).resize((width, height))
    image.save(file)
    expected = transforms.CenterCrop(side)(transforms.Resize(side + margin)(image))
    frame = read_frame(file, frame_of(side, side, side / (side + margin + 1e-6)))
    assert np.abs(frame.astype(int) - np.asarray(expected)).max() <= 2


def test_a_sliver_is_not_blown_up_before_it_is_cropped(tmp_path):
    Image.new("RGB", (2_000_000, 1), "red").save(tmp_path / "sliver.png")
    assert (read_frame(tmp_path / "sliver.png", frame_of(224, 224)) == (255, 0, 0)).all()


def test_litter_is_ignored_and_each_unreadable_image_is_listed(tmp_path):
    folder = tmp_path / "images"
    for name in ("a/X.JPG", "a/deep/y.Png", "a/._x.jpg", ".cache/z.png", "__MACOSX/z.png"):
        toys.save(PIXELS, folder / name)
    for name in (".DS_Store", "Thumbs.db", "labels.csv", "empty.png", "phone.HEIC"):
        (folder / name).write_bytes(b"")
    whole = (folder / "a/X.JPG").read_bytes()
    (folder / "cut.jpg").write_bytes(whole[:-60])
    (folder / "no suffix").write_bytes(whole)
    (folder / "gone.jpg").symlink_to("nowhere")
    (folder / "a/loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.png")
    Image.new("1", (9000, 9000)).save(folder / "huge.png")
    Image.fromarray(PIXELS[..., 0].astype(np.float32) - 9).save(folder / "signed.tif")

    dataset = dataset_of(folder)
    assert [image.path for image in dataset.images] == ["a/X.JPG", "a/deep/y.Png", "no suffix"]
    reasons = {file.path: file.reason for file in dataset.skipped}
    expected = {"cut.jpg": "cut off", "empty.png": "format", "gone.jpg": "link", "huge.png": "80"}
    expected |= {"phone.HEIC": "format", "pipe.png": "regular file", "signed.tif": "white"}
    assert reasons.keys() == expected.keys()
    assert all(expected[path] in reason for path, reason in reasons.items())


def test_a_name_that_is_no_utf8_is_shown_escaped(tmp_path):
    toys.save(PIXELS, tmp_path / "images" / os.fsdecode(b"caf\xe9.png"))
    assert dataset_of(tmp_path / "images").images[0].path == "caf\\xe9.png"


@pytest.mark.parametrize(("name", "message"), [("absent", "does not exist"), ("", "bad.png")])
def test_a_folder_without_images_is_refused(name, message, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"text")
    with pytest.raises(InputError, match=message):
        list_images(tmp_path / name)


@pytest.mark.parametrize("disturb", [Path.unlink, lambda file: toys.save(GREY, file)])
def test_a_file_that_changes_during_a_job_does_not_poison_the_store(disturb, tmp_path):
    file = tmp_path / "images/a.png"
    toys.save(PIXELS, file)
    listing = list_images(file.parent)
    disturb(file)
    with pytest.raises(InputError, match=r"a\.png changed"):
        decoded(listing)
    toys.save(PIXELS, file)
    (frame,) = load_frames(open_store(), dataset_of(file.parent).shards[0])
    assert np.array_equal(frame, read_frame(file, frame_of(8, 8)))


def test_a_held_out_folder_inside_the_other_is_listed_once(tmp_path):
    for name in ("train/a.png", "val/b.png"):
        toys.save(PIXELS, tmp_path / name)
    files = list_images(tmp_path, tmp_path / "val").files
    assert [(file.path, file.held_out) for file in files] == [
        ("train/a.png", False),
        ("b.png", True),
    ]


def test_one_more_image_disturbs_one_shard(tmp_path):
    folder = toys.draw_squares(tmp_path / "images", 150)
    before = {shard.digest for shard in dataset_of(folder).shards}
    toys.save(PIXELS, folder / "plain/0 new.png")
    after = dataset_of(folder)
    assert len(before) > 4
    assert len(before - {shard.digest for shard in after.shards}) == 1
    for image in after.images[::15]:
        frame = load_frames(open_store(), after.shards[image.shard])[image.row]
        assert np.array_equal(frame, read_frame(folder / image.path, frame_of(8, 8)))


def test_all_the_odd_images_are_read(shared_data):
    dataset = dataset_of(shared_data / "odd_images")
    assert (len(dataset.images), len(dataset.skipped)) == (25, 0)
    deep = read_frame(shared_data / "odd_images/grey16_basn0g16.png", frame_of(32, 32))
    assert 100 < deep.mean() < 180
    assert len(np.unique(deep)) > 100


def test_the_eight_orientations_show_one_scene(shared_data):
    files = sorted((shared_data / "odd_images").glob("exif_*"))
    frames = np.array([read_frame(file, frame_of(32, 48)) for file in files], float)
    assert len(frames) == 8
    assert np.abs(frames - frames[0]).mean((1, 2, 3)).max() < 2
