import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from fastsal.kernels.levelsets import Terms
from fastsal.stages.cuts import best_levels


def random_problem(rng, shape, top, *, bounded=False):
    height, width = shape
    limits = np.sort(rng.integers(0, top + 1, (2, *shape)), axis=0).astype(np.uint8)
    if not bounded:
        limits[0], limits[1] = 0, top
    initial = (rng.integers(0, top + 1, shape) / top).astype(np.float32)
    terms = Terms(initial, 0.3, rng.random(shape, np.float32), 0.5, *limits, 10.0, top)
    edges = (height, width - 1), (height - 1, width)
    return terms, *(rng.random(edge, np.float32) ** 3 for edge in edges)


def equation_6(saliency, terms, right, down):
    f = terms.foreground
    return (
        terms.initial_weight * abs(saliency - terms.initial).sum()
        + terms.colour_weight * (f * abs(saliency - 1) + (1 - f) * abs(saliency)).sum()
        + (right * abs(np.diff(saliency, axis=1))).sum()
        + (down * abs(np.diff(saliency, axis=0))).sum()
    )


def linear_programme(terms, right, down):
    """The best real-valued S, with a slack variable above each absolute value."""
    shape, count = terms.initial.shape, terms.initial.size
    unit = np.eye(count).reshape(*shape, count)
    differences = (np.diff(unit, axis=axis).reshape(-1, count) for axis in (1, 0))
    inside = np.vstack([np.eye(count), *differences])
    offsets = np.pad(terms.initial.ravel(), (0, len(inside) - count))
    slack = np.eye(len(inside))
    costs = [terms.colour_weight * (1 - 2 * terms.foreground), [terms.initial_weight] * count]
    bounds = zip(terms.floor.ravel() / terms.top, terms.ceiling.ravel() / terms.top, strict=True)
    solution = linprog(
        np.concatenate([*costs, right, down], axis=None),
        A_ub=np.block([[inside, -slack], [-inside, -slack]]),
        b_ub=np.concatenate([offsets, -offsets]),
        bounds=[*bounds, *[(0, None)] * len(inside)],
    )
    return solution.x[:count].reshape(shape)


@pytest.mark.parametrize("bounded", [False, True])
@given(st.integers(1, 7), st.integers(1, 7), st.sampled_from([1, 2, 3, 4, 10, 255]), st.integers(0))
def test_energy_equals_the_linear_programmes(bounded, height, width, top, seed):
    problem = random_problem(np.random.default_rng(seed), (height, width), top, bounded=bounded)
    levels = best_levels(*problem)
    assert ((problem[0].floor <= levels) & (levels <= problem[0].ceiling)).all()
    optimum = equation_6(linear_programme(*problem), *problem)
    assert equation_6(levels / top, *problem) == pytest.approx(optimum, abs=1e-4)


@given(st.integers(0, 5), st.integers(0, 5), st.integers(0, 4), st.integers(0))
def test_a_few_free_nodes_among_fixed_ones_get_the_optimum(y, x, side, seed):
    terms, *_ = problem = random_problem(np.random.default_rng(seed), (6, 7), 3, bounded=True)
    terms.ceiling[:] = terms.floor
    terms.floor[y : y + side, x : x + side], terms.ceiling[y : y + side, x : x + side] = 0, 3
    optimum = equation_6(linear_programme(*problem), *problem)
    assert equation_6(best_levels(*problem) / 3, *problem) == pytest.approx(optimum, abs=1e-4)


@given(st.integers(0))
def test_an_initial_map_between_levels_gets_the_best_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    terms, *weights = random_problem(rng, (2, 2), 3)
    problem = terms._replace(initial=rng.random((2, 2), np.float32), colour_weight=0.1), *weights
    best = min(equation_6(np.reshape(s, (2, 2)) / 3, *problem) for s in np.ndindex(4, 4, 4, 4))
    assert equation_6(best_levels(*problem) / 3, *problem) == pytest.approx(best, abs=1e-5)
