"""What is held out, and how sure the fidelity on it is."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from corex import InputError
from corex.images.split import find_groups, hold_out
from corex.induction.fidelity import effective_size, wilson
from corex.v1.common_pb2 import Dataset
from corex.v1.induction_pb2 import SplitSettings


def images_of(pixels, paths=None):
    paths = paths or [f"{number}.png" for number in range(len(pixels))]
    return [Dataset.Image(path=p, pixel_digest=str(d)) for p, d in zip(paths, pixels, strict=True)]


def split(images, classes, pattern="", seed=0):
    settings = SplitSettings(holdout=0.3, seed=seed)
    return hold_out(images, np.array(classes), find_groups(images, pattern), settings)


@given(st.integers(4, 200), st.integers(4, 200), st.integers(0, 99))
def test_each_class_gives_its_share(first, second, seed):
    classes = np.array([0] * first + [1] * second)
    held_out = split(images_of(range(len(classes))), classes, seed=seed)
    for label, size in enumerate((first, second)):
        assert abs(held_out[classes == label].sum() - 0.3 * size) <= 0.5 + 1e-9


@given(
    st.lists(
        st.tuples(st.integers(0, 300), st.integers(0, 300)), min_size=30, max_size=60, unique=True
    )
)
def test_copies_and_groups_fall_on_one_side(pairs):
    pixels, slides = np.array(pairs + [(k, k) for k in range(400, 430)]).T
    images = images_of(pixels, [f"HE-{slide}_tile{k}.png" for k, slide in enumerate(slides)])
    held_out = split(images, pixels % 2, r"HE-(\d+)")
    for tie in (pixels, slides):
        assert not set(tie[held_out]) & set(tie[~held_out])


def test_the_split_follows_the_seed_and_the_pixels_but_not_the_names():
    pixels = np.arange(40)
    first = split(images_of(pixels), pixels % 2)
    assert (split(images_of(pixels[::-1]), pixels[::-1] % 2)[::-1] == first).all()
    assert (split(images_of(pixels), pixels % 2, seed=1) != first).any()


def test_a_copy_of_a_held_out_image_is_not_learned_from():
    images = images_of([0, 1, 2, 1])
    images[3].held_out = True
    assert split(images, [0, 1, 0, 1]).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("pattern", "message"), [("slide", "finds nothing"), ("png", "only 1 group")]
)
def test_groups_that_allow_no_split_are_refused(pattern, message):
    with pytest.raises(InputError, match=message):
        split(images_of(range(10)), [0, 1] * 5, pattern)


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_interval_of_independent_images_is_wilsons(size, share):
    agrees = np.arange(size) < round(share * size)
    expected = binomtest(int(agrees.sum()), size).proportion_ci(method="wilson")
    actual = wilson(agrees.mean(), effective_size(agrees, np.arange(size)))
    assert actual == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("wrong", [0, 3])
def test_copies_do_not_narrow_the_interval(wrong):
    agrees, groups = np.repeat(np.arange(20) >= wrong, 5), np.repeat(np.arange(20), 5)
    assert effective_size(agrees, groups) == pytest.approx(20)
