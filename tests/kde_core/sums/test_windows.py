"""The sliding windows and the exponential's recurrence, against the plain sum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kde_core.kernels import KERNELS
from kde_core.sums import exponential_line, windows
from kde_core.sums.cells import first_reaching
from kde_core.sums.problem import KernelSum, Queries, Response
from tests.kde_core import formulas
from tests.kde_core.formulas import seeded


def assert_within_bounds(path, problem, kernel, checked=slice(None)):
    sums, errors = (values[checked] for values in path.evaluate(problem))
    plain = formulas.sums_of(problem, kernel, checked)
    highest = plain[:, 0, 0].max()
    assert errors.max() <= 1e-9 * highest
    # The plain sum has roundings of its own, most of all at a window's edge.
    assert (np.abs(sums - plain) <= errors[:, None] + 1e-15 * highest).all()


@pytest.mark.parametrize("kernel", [*formulas.COMPACT, "exponential"])
@pytest.mark.parametrize("queries", [60, 3000], ids=["few queries", "many queries"])
@seeded
@given(
    kind=st.sampled_from(list(formulas.HARD_DATA)),
    units=st.sampled_from(formulas.UNITS),
    width=st.sampled_from([1e-3, 0.1, 0.5, 30.0]),
    degree=st.integers(0, 4),
    weighted=st.booleans(),
    varying=st.booleans(),
    seed=st.integers(0, 99),
)
def test_sums_lie_within_their_error_bounds(
    kernel, queries, kind, units, width, degree, weighted, varying, seed
):
    rng = np.random.default_rng(seed)
    shift, scale = units
    x = formulas.hard_data(kind, 3000, seed=seed)
    at = formulas.hard_queries(x, queries, seed)
    weights = formulas.hard_weights(len(x), seed)
    path = exponential_line if kernel == "exponential" else windows
    problem = KernelSum(
        shift + scale * x,
        Queries(shift + scale * at),
        KERNELS[kernel],
        np.array([scale * width]),
        weights=weights if weighted else None,
        response=Response(rng.uniform(-1, 1, len(x))),
        degrees=(degree,) * (1 + seed % 2),
        query_scales=1 + np.abs(np.sin(at[:, 0])) if varying and path is windows else None,
    )
    assert_within_bounds(path, problem, kernel, slice(None, None, queries // 30))


@pytest.mark.parametrize("copies", [1, 200], ids=["sorted rows", "cells"])
def test_a_row_on_the_edge_is_inside_exactly_when_the_formula_says_so(copies):
    at = np.arange(-30, 31)[:, None] / 10
    x = np.tile(np.concatenate([at, at + 1e-17, np.nextafter(at, 9), np.nextafter(at, -9)]), (copies, 1))
    for width in (0.1, 0.3, 1.0):
        sums, _ = windows.evaluate(KernelSum(x, Queries(at), KERNELS["boxcar"], np.array([width])))
        np.testing.assert_array_equal(sums, formulas.sums(x, at, width, "boxcar"))


def test_cell_edges_are_the_least_numbers_that_reach():
    rng = np.random.default_rng(0)
    queries = np.round(rng.normal(size=20_000), 1) * 10.0 ** rng.integers(-2, 3, 20_000)
    offsets = np.round(rng.normal(size=20_000), 1) * 10.0 ** rng.integers(-2, 3, 20_000)
    edges = first_reaching(queries, offsets)
    assert (edges - queries >= offsets).all()
    assert (np.nextafter(edges, -np.inf) - queries < offsets).all()


@pytest.mark.parametrize("rows", [10, 10_000])
def test_an_empty_window_is_exactly_zero_with_no_error(rows):
    x = np.random.default_rng(0).random((rows, 1)) + 10 * (np.arange(rows)[:, None] % 2)
    at = np.linspace(-3, 14, 171)[:, None]
    sums, errors = windows.evaluate(KernelSum(x, Queries(at), KERNELS["tricube"], np.array([0.7])))
    empty = np.abs(x - at.T).min(axis=0) > 0.7
    assert empty.sum() > 100
    assert not sums[empty].any()
    assert not errors[empty].any()
