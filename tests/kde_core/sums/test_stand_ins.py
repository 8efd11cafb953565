"""Direct sums large enough to take stand-ins, against the plain formula."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kde_core import regress
from kde_core.kernels import KERNELS
from kde_core.sums import direct, paths
from kde_core.sums.problem import KernelSum, Queries, Response, monomials
from kde_core.sums.tree_walk import walk
from tests.kde_core import formulas
from tests.kde_core.regression import plain

GAUSSIAN, ROWS = KERNELS["gaussian"], 20_000


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@settings(formulas.seeded, max_examples=4)
@given(
    units=st.sampled_from(formulas.UNITS),
    width=st.sampled_from([1.0, 5.0, 30.0, 1e4]),
    degree=st.sampled_from([0, 2, 4]),
    weighted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_each_sum_is_as_good_as_its_rounding(dims, kind, units, width, degree, weighted, seed):
    (shift, scale), rng = units, np.random.default_rng(seed)
    unit = formulas.hard_data(kind, ROWS, dims, seed)
    at = formulas.hard_queries(unit, 300, seed) + width * rng.uniform(-8, 8, dims)
    problem = KernelSum(
        shift + scale * unit,
        Queries(shift + scale * at),
        GAUSSIAN,
        np.full(dims, scale * width),
        weights=formulas.hard_weights(ROWS, seed) if weighted else None,
        response=Response(rng.uniform(-1, 1, ROWS)),
        degrees=(degree, degree),
    )
    values, log_scales = direct.evaluate(problem, paths.FINEST)
    some, terms = slice(2, None, 30), monomials(dims, degree)
    exact = formulas.sums_of(problem, some=some)
    # Each monomial is measured by the squares that bound it.
    spreads = np.array([exact[:, 0, terms.index((axis,) * degree)] / exact[:, 0, 0] for axis in range(dims)])
    sizes = exact[:, 0, :1] * np.transpose([spreads[list(axes)].prod(axis=0) for axes in terms]) ** (
        1 / (degree or 1)
    )
    errors = np.abs((values * np.exp(log_scales)[:, None, None])[some] - exact).max(axis=1)
    assert (errors <= 2e-12 * sizes)[exact[:, 0, 0] > 1e-200].all()


@pytest.mark.parametrize("dims", [1, 2])
def test_a_far_cluster_is_summed_by_its_stand_ins(dims):
    x, at = formulas.hard_data("normal", ROWS, dims) / 1000, np.full((1, dims), 5.0)
    rows = direct.Rows.of(KernelSum(x, Queries(at), GAUSSIAN, np.ones(dims)), ordered=True).with_stand_ins(
        1e-9
    )
    rows.terms.weights[:] /= 2  # Whatever is still summed row by row now counts half.
    ((shift, total),) = walk(rows.terms, rows.tiles.tree, at, at, np.ones(1), np.array([-1]), 50.0)
    assert 0.97 < total * np.exp(-shift) / formulas.sums(x, at, 1.0).item() < 1


def test_a_skipped_place_is_in_no_stand_in():
    x, at = formulas.hard_data("normal", ROWS) / 1000, np.full((1, 1), 5.0)
    rows = direct.Rows.of(KernelSum(x, Queries(at), GAUSSIAN, np.ones(1)), ordered=True).with_stand_ins(1e-9)
    ((shift, total),) = walk(rows.terms, rows.tiles.tree, at, at, np.ones(1), rows.tiles.places[:1], 50.0)
    assert total * np.exp(-shift) == pytest.approx(formulas.sums(x[1:], at, 1.0).item(), rel=1e-9)


@pytest.mark.parametrize("dims", [1, 2])
def test_a_row_left_out_is_in_no_stand_in(dims):
    x = formulas.hard_data("normal", 5000, dims) / 1000
    problem = KernelSum(x, Queries(x), GAUSSIAN, np.ones(dims), leave_out=True)
    values, log_scales = direct.evaluate(problem, 1e-12)
    exact = formulas.sums(x, x[:200], 1.0, own=np.arange(200))
    np.testing.assert_allclose((values.ravel() * np.exp(log_scales))[:200], exact.ravel(), rtol=1e-12)


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("bandwidth", [0.1, 1000.0], ids=["across a gap", "under a huge bandwidth"])
def test_fits_far_from_a_cluster(dims, degree, bandwidth):
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(0, 0.02, (ROWS, dims)), np.full((1, dims), 1e7)]
    y, at = np.sin(20 * x[:, 0]) + rng.normal(size=len(x)), rng.uniform(0.5, 1.2, (300, dims))
    mean = regress(x, y, bandwidth=bandwidth, degree=degree, y_bandwidth=1, at=at).mean
    for found, query in zip(mean[:4], at, strict=False):
        exact = plain.smoothing_rows(x, query, plain.window(x, query, "gaussian", bandwidth), degree)[0] @ y
        assert abs(found - exact) <= 1e-7 * max(np.ptp(y), abs(exact))
