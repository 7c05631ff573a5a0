"""Packed weights against torch's own convolution."""

import torch
from hypothesis import given
from hypothesis import strategies as st

from corex.models.packing import MIN_WEIGHTS, convolver
from tests.toys import noise


def pairs(low, high):
    return st.lists(st.integers(low, high), min_size=2, max_size=2)


@given(pairs(1, 3), pairs(1, 2), pairs(0, 2), pairs(1, 2), st.sampled_from([1, 2, 4]), st.data())
def test_any_layout_gives_what_conv2d_gives(kernel, stride, padding, dilation, groups, data):
    weight, layout = noise(132, 128 // groups, *kernel), (stride, padding, dilation, groups)
    assert weight.numel() >= MIN_WEIGHTS
    bias = noise(264)[::2] if data.draw(st.booleans()) else None
    order = data.draw(st.sampled_from([torch.contiguous_format, torch.channels_last]))
    images = noise(data.draw(st.integers(1, 3)), 128, 6, 9).contiguous(memory_format=order)
    ours = convolver(weight, bias, [1, 128, 6, 9], *layout)(images)
    assert torch.allclose(ours, torch.conv2d(images, weight, bias, *layout), atol=1e-3)


def test_a_window_that_lies_wholly_in_the_padding():
    weight, image = noise(128, 17, 2, 1), noise(1, 17, 7, 1)
    layout = [1, 3], [3, 8], [1, 2], 1
    ours = convolver(weight, None, list(image.shape), *layout)(image)
    assert torch.allclose(ours, torch.conv2d(image, weight, None, *layout), atol=1e-4)
