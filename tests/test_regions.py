import numpy as np
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st

from corex.crp.regions import find_regions, without_collapsed
from corex.crp.stage import Subject, concepts_in
from corex.decision import parse_decision
from corex.models.cache import NetworkCache
from corex.models.loading import ModelOptions, load_network
from corex.settings import Settings
from corex.store import open_store
from tests import toys
from tests.toys import noise

FRAME = (160, 224)


def blob(x, y, radius=8.0):
    rows, columns = torch.meshgrid(*(torch.arange(side) + 0.5 for side in FRAME), indexing="ij")
    return torch.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * radius**2))


def regions_of(heatmap, sign=1.0, spacing=8):
    maps = without_collapsed(heatmap[None])
    return find_regions(maps, torch.tensor([sign]), FRAME, spacing).regions[0]


def centres(regions):
    return sorted(shapely.get_coordinates(shapely.centroid(shapely.get_parts(regions))).tolist())


@given(st.floats(30, 194), st.floats(30, 130), st.sampled_from([1.0, -1.0]), st.floats(-12, 6))
def test_a_region_is_where_its_heatmap_is(x, y, sign, exponent):
    assert np.allclose(
        centres(regions_of(sign * blob(x, y) * 10**exponent, sign)), [(x, y)], atol=1
    )


def test_a_concept_may_have_several_regions_and_takes_only_those_of_its_sign():
    regions = regions_of(blob(60, 50) + 0.8 * blob(160, 50) - blob(110, 120) + 0.2 * blob(30, 130))
    assert np.allclose(centres(regions), [(60, 50), (160, 50)], atol=1)


def test_the_dot_grid_of_strided_shortcuts_is_one_region():
    dots = sum(blob(x, y, 3) for x in (64, 96, 128, 160) for y in (32, 64, 96))
    assert len(regions_of(dots, spacing=32).geoms) == 1


def test_relevance_in_a_corner_does_not_outweigh_more_in_the_middle():
    regions = regions_of(blob(112, 80, 6) + blob(0, 0, 10), spacing=32)
    assert regions.contains(shapely.Point(112, 80))


@pytest.mark.parametrize(
    "heatmap",
    [
        torch.zeros(FRAME),
        -blob(50, 50) + 0.1 * blob(150, 100),
        blob(50, 50) * torch.nan,
        blob(50, 50) * torch.inf,
        blob(50.5, 50.5, 0.1) + blob(150.5, 90.5, 0.1) + 1e-6,
    ],
    ids=["blank", "flipped", "nan", "infinite", "two dots"],
)
def test_a_degenerate_map_makes_no_region(heatmap):
    assert regions_of(heatmap).is_empty


@given(st.integers(0, 10**6), st.integers(4, 70), st.integers(4, 70), st.booleans())
def test_regions_are_valid_and_inside_the_frame(seed, height, width, plateaus):
    maps = noise(4, height, width, seed=seed).abs() ** 3
    found, heat = find_regions(
        maps.round() if plateaus else maps, torch.ones(4), (height, width), 1
    )
    assert shapely.is_valid(found).all()
    assert heat.max((1, 2)).tolist() == [255] * 4
    assert shapely.covers(shapely.box(0, 0, width, height).buffer(1e-6), found).all()
    assert all(region.geom_type == "MultiPolygon" and region.area > 0 for region in found)


def test_a_region_holds_the_whole_part_though_a_head_counts_its_halves_both_ways(store):
    model, frames = toys.RedAboveBlue(), np.zeros((1, toys.SIDE, toys.SIDE, 3), np.uint8)
    model.fc.weight.data.view(3, toys.SIDE, toys.SIDE)[0, :, toys.SIDE // 2 :] *= -0.8
    frames[0, 4:10, 8:24, 0] = 255
    networks = NetworkCache(open_store(), "cpu")
    network = networks.store.put(load_network(model, ModelOptions(size=toys.SIDE)).to_bytes())
    found = []
    for options in ({}, {"engine": "zennit-crp"}, {"regions": "fast"}):
        subject = Subject(network, [], Settings(**options).message().concepts)
        decision = parse_decision(1, None, [], 1)
        found.append(concepts_in(frames, subject, decision, networks)[0].regions[0])
    assert [own.centroid.x for own in found] == pytest.approx([16] * 3, abs=1)
    assert found[0].symmetric_difference(found[1]).area < 0.1
