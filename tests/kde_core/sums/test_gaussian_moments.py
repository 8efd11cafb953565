"""The Gaussian paths, each called by name, against the plain sum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.hermite_e import hermeval

from kde_core.kernels import KERNELS
from kde_core.sums import gaussian_grid, gaussian_line, gaussian_plane
from kde_core.sums.boxes import collect
from kde_core.sums.gaussian_pairs import PairSums
from kde_core.sums.problem import KernelSum, Queries, Response
from tests.kde_core import formulas

GAUSSIAN = KERNELS["gaussian"]
UNITS = [*formulas.UNITS, (0.0, 1e-170), (0.0, 1e160), (1.7e18, 1e3)]
units, bandwidths, seeds = st.sampled_from(UNITS), st.floats(-2.5, 1).map(lambda e: 10**e), st.integers(0, 99)
kinds = pytest.mark.parametrize("kind", formulas.HARD_DATA)


def check(path, problem, accuracy):
    """Every sum is within its own bound, and the bounds are as small as promised."""
    sums, errors = path.evaluate(problem)
    exact = formulas.sums_of(problem)
    assert (np.abs(sums - exact).max(axis=1) <= errors + 1e-13 * exact[:, 0, :1]).all()
    assert errors.max() <= accuracy * exact.max()


@kinds
@pytest.mark.parametrize(("path", "dims"), [(gaussian_line, 1), (gaussian_plane, 2)])
@formulas.seeded
@given(unit=units, h=bandwidths, seed=seeds, degree=st.integers(0, 4), weighted=st.booleans())
def test_sums_at_points(path, dims, kind, unit, h, seed, degree, weighted):
    shift, scale = unit
    x = formulas.hard_data(kind, 1200, dims, seed)
    crowd = x[5] + h * np.random.default_rng(seed).random((30, dims))
    queries = Queries(shift + scale * np.r_[formulas.hard_queries(x, 45, seed), crowd])
    weights = formulas.hard_weights(len(x), seed) if weighted else None
    bandwidth = scale * h * np.array([1.0, 1.7])[:dims]
    problem = KernelSum(
        shift + scale * x,
        queries,
        GAUSSIAN,
        bandwidth,
        "radial",
        weights,
        Response(7 + 3 * np.sin(x[:, 0]), 7.0, 3.0),
        (degree,) * (1 + seed % 3),
    )
    check(path, problem, accuracy=2e-9 if weighted else 2e-10)


@kinds
@formulas.seeded
@given(unit=st.sampled_from(UNITS[:-1]), h=bandwidths, seed=seeds, weighted=st.booleans())
def test_sums_on_a_grid(kind, unit, h, seed, weighted):
    shift, scale = unit
    x = formulas.hard_data(kind, 1200, 2, seed)
    x[1:40] = 0.0
    axes = shift + scale * np.linspace(-3, 3, 13), shift + scale * np.linspace(-1, 2, 10)
    weights = np.linspace(0.1, 1, len(x)) if weighted else None
    bandwidth = scale * h * np.array([1.0, 0.6])
    check(
        gaussian_grid, KernelSum(shift + scale * x, Queries(axes), GAUSSIAN, bandwidth, weights=weights), 5e-9
    )


@pytest.mark.parametrize(("path", "dims"), [(gaussian_line, 1), (gaussian_plane, 2), (gaussian_grid, 2)])
@pytest.mark.parametrize("kind", ["heavy tails", "massive ties"])
@pytest.mark.parametrize("order", ["random", "sorted"])
def test_enough_rows_for_threads_and_growing_tables(path, dims, kind, order):
    x = formulas.hard_data(kind, 300_000, dims) + 0.0123
    x = x[np.argsort(x[:, 0])] if order == "sorted" else x
    axes = (np.linspace(-600, 600, 3),) * dims
    problem = KernelSum(x, Queries(axes), GAUSSIAN, np.full(dims, 0.1))
    exact = formulas.sums(x, problem.queries.points, 0.1)
    np.testing.assert_allclose(path.evaluate(problem)[0], exact, rtol=0, atol=1e-10 * exact.max())


@pytest.mark.parametrize(("path", "dims"), [(gaussian_line, 1), (gaussian_plane, 2), (gaussian_grid, 2)])
def test_no_row_within_reach(path, dims):
    problem = KernelSum(
        np.full((5, dims), 1e300), Queries((np.arange(3.0),) * dims), GAUSSIAN, np.full(dims, 1e-9)
    )
    assert not path.evaluate(problem)[0].any()


def test_an_outlier_costs_one_box():
    x = np.random.default_rng(0).random(1000)
    assert len(collect(np.r_[x, 1e250], 1 / 8).keys) == 9


def test_doubled_boxes_equal_wide_ones():
    x = formulas.hard_data("outliers", 2000)[:, 0]
    doubled, wide = collect(x, 1 / 8).doubled(), collect(x, 1 / 4)
    np.testing.assert_array_equal(doubled.keys, wide.keys)
    np.testing.assert_allclose(doubled.moments, wide.moments, atol=1e-12)


@kinds
@pytest.mark.parametrize(("order", "tolerance"), [(0, 1e-11), (4, 1e-9), (6, 1e-8), (14, 1e-6)])
def test_pair_sums(kind, order, tolerance):
    x, weights = formulas.hard_data(kind, 300)[:, 0], np.linspace(0.1, 1, 300)
    pairs = PairSums(x, weights, smallest=0.05)
    for h in (0.4, 0.125, 0.01):
        u = np.clip((x - x[:, None]) / h, -50, 50)
        exact = weights @ (hermeval(u, [0] * order + [1]) * np.exp(-u * u / 2)) @ weights
        assert pairs(h, order) == pytest.approx(exact, rel=tolerance)
