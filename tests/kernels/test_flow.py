import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastsal
from fastsal import dense_flow
from fastsal.kernels.flow import Energy, best_flow


def data_term(a, b, y, x, u, v, energy):
    inside = 0 <= y + v < a.shape[0] and 0 <= x + u < a.shape[1]
    distance = np.abs(a[y, x] - b[y + v, x + u]).sum() if inside else np.inf
    return min(distance, energy.mismatch_limit)


def jump(first, second, energy):
    return np.minimum(energy.smoothness * np.abs(first - second), energy.jump_limit)


def total_energy(a, b, flow, energy):
    flow = flow.astype(int)
    data = sum(data_term(a, b, y, x, *flow[y, x], energy) for y, x in np.ndindex(a.shape[:2]))
    jumps = jump(flow[1:], flow[:-1], energy).sum() + jump(flow[:, 1:], flow[:, :-1], energy).sum()
    return data + energy.shift_cost * np.abs(flow).sum() + jumps


def chain_optimum(a, b, centres, radius, energy):
    """Viterbi's algorithm along one row."""
    best = previous = None
    for x in range(a.shape[1]):
        shifts = int(centres[0, x, 0]) + np.arange(-radius, radius + 1)
        own = [data_term(a, b, 0, x, u, 0, energy) + energy.shift_cost * abs(u) for u in shifts]
        best = np.array(own) + (
            0 if x == 0 else (best + jump(shifts[:, None], previous, energy)).min(1)
        )
        previous = shifts
    return best.min()


def naive_flow(a, b, centres, radius, energy, sweeps):
    """Reweighted two-layer belief propagation in raster order, a pixel and a message at a time."""
    pixels = list(np.ndindex(a.shape[:2]))
    shifts = centres.astype(int)[..., None] + np.arange(-radius, radius + 1)
    inbox = {pixel: {} for pixel in pixels}
    flow = np.zeros_like(centres)
    share = 1 if len(a) == 1 else 0.5
    for step in (1, -1) * sweeps:
        for y, x in pixels[::step]:
            us, vs = shifts[y, x]
            prior = energy.shift_cost * np.abs(shifts[y, x]) + sum(inbox[y, x].values())
            joint = np.array([[data_term(a, b, y, x, u, v, energy) for u in us] for v in vs])
            joint = joint + prior[0] + prior[1][:, None]
            v, u = np.unravel_index(joint.argmin(), joint.shape)
            flow[y, x] = us[u], vs[v]
            for other in {(y, x + step), (y + step, x)} & inbox.keys():
                own = share * np.stack([joint.min(0), joint.min(1)]) - inbox[y, x].get(other, 0)
                costs = own[:, None] + jump(shifts[other][..., None], shifts[y, x][:, None], energy)
                inbox[other][y, x] = costs.min(2) - own.min(1, keepdims=True)
    return flow


@pytest.mark.parametrize(
    ("height", "width", "radius", "scatter"),
    [(1, 1, 1, 0), (2, 3, 4, 0), (5, 4, 2, 1), (17, 19, 1, 0), (19, 17, 1, 3), (4, 6, 1, 30)],
)
def test_equals_the_naive_twin(rng, height, width, radius, scatter):
    a, b = 200 * rng.random((2, height, width, 3), np.float32)
    centres = rng.integers(-scatter, scatter + 1, (height, width, 2)).astype(np.float32)
    energy = Energy(250.0, 0.125, 21.0, 50.0)
    flow = best_flow(a, b, centres, radius, energy, 2)
    if height > width:  # it solves the transposed problem, which breaks ties the other way
        a, b, centres, flow = (
            m.swapaxes(0, 1) for m in (a, b, centres[..., ::-1], flow[..., ::-1])
        )
    np.testing.assert_array_equal(flow, naive_flow(a, b, centres, radius, energy, 2))


@given(
    seed=st.integers(0, 10**6),
    length=st.integers(1, 40),
    radius=st.integers(1, 6),
    scatter=st.integers(0, 4),
    smoothness=st.sampled_from([0.013, 0.11, 0.7]),
    upright=st.booleans(),
)
def test_is_exact_on_a_chain(seed, length, radius, scatter, smoothness, upright):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, 1, length, 4), np.float32)
    centres = np.zeros((1, length, 2), np.float32)
    centres[..., 0] = rng.integers(-scatter, scatter + 1, length)
    energy = Energy(3.0, 0.00731, smoothness, 2.6 * smoothness)
    optimum = chain_optimum(a, b, centres, radius, energy)
    if upright:
        a, b, centres = (m.swapaxes(0, 1) for m in (a, b, centres[..., ::-1]))
    flow = best_flow(a, b, centres, radius, energy, 1)
    assert total_energy(a, b, flow, energy) == pytest.approx(optimum, abs=1e-4)


def warped(image, flow):
    y, x = np.indices(image.shape[:2], np.float32)
    return cv2.remap(
        image, x + flow[..., 0], y + flow[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )


def test_recovers_a_smooth_warp(photo):
    y, x = np.indices(photo.shape[:2], np.float32)
    bulge = np.sin(x * np.pi / 400) * np.sin(y * np.pi / 300)
    truth = np.dstack([40 * bulge, -25 * bulge * np.cos(x * np.pi / 400)])
    error = np.linalg.norm(dense_flow(warped(photo, truth), photo) - truth, axis=2)
    assert np.median(error) < 0.7
    assert np.mean(error < 2) > 0.9


@pytest.mark.parametrize("shift", [(0, 0), (13, -7), (-40, 40)])
def test_recovers_a_translation(photo, shift):
    u, v = shift
    moved = photo[40 + v : 260 + v, 40 + u : 360 + u]
    flow = dense_flow(moved, photo[40:260, 40:360], smoothness=0.02, jump_limit=1)
    assert (flow[45:-45, 45:-45] == shift).all(axis=2).mean() > 0.85


def test_flow_breaks_at_the_edge_of_a_moving_object(rng):
    b = rng.random((60, 80, 3))
    a = b.copy()
    a[20:40, 20:50] = b[23:43, 28:58]
    truth = np.zeros((60, 80, 2), int)
    truth[20:40, 20:50] = 8, 3
    np.testing.assert_array_equal(dense_flow(a, b, max_shift=10), truth)


def test_units_and_layout_do_not_matter(photo):
    a, b = photo[:60, 5:85], photo[3:63, :80]
    frozen = np.asfortranarray(a / 256 - 3)
    frozen.flags.writeable = False
    np.testing.assert_array_equal(dense_flow(a, b), dense_flow(frozen, b / 256 - 3))


@given(
    st.integers(1, 35), st.integers(1, 35), st.sampled_from([(), (1,), (128,)]), st.integers(1, 60)
)
def test_any_shape_stays_within_max_shift(height, width, channels, max_shift):
    a, b = np.random.default_rng(0).random((2, height, width, *channels))
    flow = dense_flow(a, b, max_shift=max_shift)
    assert (flow.shape, flow.dtype) == ((height, width, 2), np.int32)
    assert np.abs(flow).max() <= max_shift
    assert not dense_flow(a, a, max_shift=max_shift).any()


def test_flat_images_do_not_move():
    assert not dense_flow(np.ones((30, 40)), np.ones((30, 40))).any()


@pytest.mark.parametrize(
    ("b", "cause"),
    [
        (np.zeros((4, 5)), "one shape"),
        (np.full((4, 4), np.nan), "finite"),
        (np.full((4, 4), np.inf), "finite"),
        (np.zeros(4), "shape"),
        (np.zeros((0, 4)), "shape"),
        ("photo.jpg", "numbers"),
        (np.zeros((10, 30, 400)), "come last"),
        (np.broadcast_to(0, (3000, 4000)), "limits"),
    ],
)
def test_bad_features_are_refused(b, cause):
    with pytest.raises(fastsal.ImageError, match=cause):
        dense_flow(np.zeros((4, 4)), b)


def test_an_overlong_side_is_refused():
    with pytest.raises(fastsal.ImageError, match="8192 a side"):
        dense_flow(np.zeros((1, 9000)), np.zeros((1, 9000)))


@pytest.mark.parametrize("option", [{"max_shift": 0}, {"sweeps": 1.5}, {"smoothness": np.nan}])
def test_bad_options_are_refused(option):
    with pytest.raises(fastsal.OptionError, match=next(iter(option))):
        dense_flow(np.zeros((4, 4)), np.zeros((4, 4)), **option)
