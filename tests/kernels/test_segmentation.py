import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from skimage.measure import label

from fastsal.kernels.geodesic import shortest_paths
from fastsal.kernels.lab import rgb_to_lab
from fastsal.kernels.segmentation import STEPS_PER_UNIT, segment
from fastsal.stages.segments import coarser_levels, frame_share, graph_segments

sides, seeds = st.integers(1, 14), st.integers(0, 1000)


def in_order_of_appearance(labels):
    numbers = {}
    return np.reshape([numbers.setdefault(v, len(numbers)) for v in labels.flat], labels.shape)


def slow_segment(lab, scale, min_area):
    labels = np.arange(lab[0].size).reshape(lab[0].shape)
    edges = [
        (round(STEPS_PER_UNIT * np.linalg.norm(lab[:, y, x] - lab[:, v, u])), (y, x), (v, u))
        for y, x in np.ndindex(labels.shape)
        for v, u in ((y, x + 1), (y + 1, x))
        if v < labels.shape[0] and u < labels.shape[1]
    ]
    edges.sort(key=lambda edge: edge[0])
    longest = np.zeros(labels.size)

    def area(pixel):
        return np.sum(labels == labels[pixel])

    for length, *ends in edges:
        limit = min(longest[labels[p]] + STEPS_PER_UNIT * scale / area(p) for p in ends)
        if labels[ends[0]] != labels[ends[1]] and length <= limit:
            labels[labels == labels[ends[1]]] = labels[ends[0]]
            longest[labels[ends[0]]] = length
    for _, a, b in edges:
        if min(area(a), area(b)) < min_area:
            labels[labels == labels[b]] = labels[a]
    return in_order_of_appearance(labels)


@given(sides, sides, st.sampled_from([0.0, 5.0, 20.0]), st.integers(0, 9), seeds)
def test_segment_equals_the_plain_algorithm(height, width, scale, min_area, seed):
    lab = np.random.default_rng(seed).integers(0, 12, (3, height, width)).astype(np.float32)
    labels, count = segment(lab, scale, min_area)
    np.testing.assert_array_equal(labels, slow_segment(lab, scale, min_area))
    assert count == labels.max() + 1


def test_segments_are_connected_large_enough_and_follow_the_subject(scene):
    rgb, mask = scene
    regions = graph_segments(rgb_to_lab(rgb), 40, 50)
    assert label(regions.labels + 1, connectivity=1).max() == regions.count
    assert regions.area.min() >= 50
    assert np.isin(regions.mean(mask[None]), (0, 1)).all()


def test_the_widest_colour_step_stays_inside_the_sort():
    rgb = np.array([[[0, 0, 255], [0, 255, 0]]], np.uint8)
    assert segment(rgb_to_lab(rgb), 1.0, 0)[1] == 2
    assert segment(rgb_to_lab(rgb), 1.0, 2)[1] == 1


def slow_merge(regions, count):
    groups = np.arange(regions.count)

    def cost(pair):
        members = [groups == groups[piece] for piece in pair]
        a, b = (np.average(regions.colour[m], 0, regions.area[m]) for m in members)
        first, second = (regions.area[m].sum() for m in members)
        return np.sum((a - b) ** 2) * np.sqrt(first * second / (first + second))

    while len(set(groups)) > count:
        a, b = min(np.argwhere(regions.adjacency & (groups != groups[:, None])), key=cost)
        groups[groups == groups[b]] = groups[a]
    return in_order_of_appearance(groups)


@given(st.integers(1, 5), st.integers(1, 5), seeds)
def test_merging_equals_the_plain_greedy_algorithm(height, width, seed):
    lab = np.random.default_rng(seed).uniform(0, 100, (3, height, width)).astype(np.float32)
    regions = graph_segments(lab, 30, 0)
    counts = (100, 9, 4, 1)
    expected = [slow_merge(regions, count) for count in counts]
    np.testing.assert_array_equal(coarser_levels(regions, counts), expected)


def test_frame_share_of_a_left_strip_a_field_and_an_island():
    lab = np.zeros((3, 10, 10), np.float32)
    lab[:, :, 0], lab[:, 4:6, 4:6] = 50, 100
    assert frame_share(graph_segments(lab, 1, 0), 0.1) == pytest.approx([12 / 40, 28 / 40, 0])


@given(st.integers(1, 40), seeds)
def test_shortest_paths_equal_scipy(count, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.uniform(1, 9, (count, count)).astype(np.float32)
    adjacent = rng.random((count, count)) < 0.1
    expected = shortest_path(lengths * adjacent)
    np.testing.assert_allclose(shortest_paths(lengths, adjacent), expected, rtol=1e-5)
