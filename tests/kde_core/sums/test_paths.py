"""Every path, with every kernel that it takes, against the plain formula."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kde_core.kernels import KERNELS
from kde_core.sums import direct, interpolation, paths
from kde_core.sums.problem import KernelSum, Queries, Response
from tests.kde_core import formulas

hard = {
    "kind": st.sampled_from(list(formulas.HARD_DATA)),
    "units": st.sampled_from(formulas.UNITS),
    "weighted": st.booleans(),
    "shape": st.sampled_from(["radial", "product"]),
    "seed": st.integers(0, 1000),
}
every_kernel = pytest.mark.parametrize("kernel", formulas.KERNEL_NAMES)


def small_problem(kernel, dims, on_grid):
    x = formulas.hard_data("normal", 50, dims)
    queries = Queries((np.linspace(-1, 1, 5),) * dims if on_grid else x)
    return KernelSum(x, queries, KERNELS[kernel], np.ones(dims))


def crossings():
    for path in paths.FAST_PATHS:
        for kernel in formulas.KERNEL_NAMES:
            for dims in (1, 2):
                layouts = [
                    grid for grid in (0, 1) if path.seconds(small_problem(kernel, dims, grid)) < math.inf
                ]
                if layouts:
                    name = f"{path.__name__.rpartition('.')[2]}-{kernel}-{dims}"
                    yield pytest.param(path, kernel, dims, layouts, id=name)


@pytest.mark.parametrize(("path", "kernel", "dims", "layouts"), list(crossings()))
@settings(formulas.seeded, max_examples=6)
@given(**hard, width=st.sampled_from([0.07, 0.33, 2.1]))
def test_fast_path_keeps_its_bound(path, kernel, dims, layouts, kind, units, weighted, shape, seed, width):
    (shift, scale), rows = units, 4000
    unit = formulas.hard_data(kind, rows, dims, seed)
    x, h = shift + scale * unit, scale * width * np.array([1.0, 1.3])[:dims]
    if layouts[seed % len(layouts)]:
        queries = Queries((shift + scale * np.linspace(-4, 6, 2000 if dims == 1 else 50),) * dims)
    else:
        queries = Queries(shift + scale * formulas.hard_queries(unit, 3000, seed))
    weights = formulas.hard_weights(rows, seed) if weighted else None
    problem = KernelSum(x, queries, KERNELS[kernel], h, shape, weights)
    assume(path.seconds(problem) < math.inf)
    values, errors = path.evaluate(problem)
    some = np.arange(0, len(queries), 50)
    exact = formulas.sums(x, queries.points[some], h, kernel, shape, weights)[:, 0, 0]
    assert (np.abs(values[some, 0, 0] - exact) <= errors[some, 0] + 1e-12 * exact.max()).all()
    assert errors.max() <= paths.TOLERANCE * values.max()


@every_kernel
@pytest.mark.parametrize("dims", [1, 2])
@settings(formulas.seeded, max_examples=4)
@given(**hard)
def test_interpolation_with_scaled_rows(kernel, dims, kind, units, weighted, shape, seed):
    (shift, scale), rows = units, 5000
    unit = formulas.hard_data(kind, rows, dims, seed)
    x, h, scales = shift + scale * unit, np.full(dims, 1.1 * scale), 0.8 + np.abs(unit[:, 0]).clip(max=30)
    weights = formulas.hard_weights(rows, seed) if weighted else None
    problem = KernelSum(x, Queries(x), KERNELS[kernel], h, shape, weights, row_scales=scales)
    values, errors = interpolation.evaluate(problem)
    exact = formulas.sums(x, x[::80], h, kernel, shape, weights, row_scales=scales)[:, 0, 0]
    assert (np.abs(values[::80, 0, 0] - exact) <= errors[::80, 0] + 1e-12 * exact.max()).all()


@every_kernel
@formulas.seeded
@given(**hard, dims=st.sampled_from([1, 2, 3, 9]), count=st.sampled_from([5, 90]), scaled=st.integers(0, 2))
def test_direct_sum_with_channels_and_monomials(
    kernel, kind, units, weighted, shape, seed, dims, count, scaled
):
    (shift, scale), rows = units, 700
    unit = formulas.hard_data(kind, rows, dims, seed)
    x, at = shift + scale * unit, shift + scale * formulas.hard_queries(unit, count, seed)
    h, rng = scale * np.linspace(0.33, 0.71, dims) * dims, np.random.default_rng(seed)
    weights = formulas.hard_weights(rows, seed) if weighted else None
    response, degrees = Response(rng.normal(size=rows)), (2, 2) if dims < 3 else (1, 1)
    scales = [{}, {"row_scales": rng.uniform(0.5, 3, rows)}, {"query_scales": rng.uniform(0.5, 3, count)}][
        scaled
    ]
    problem = KernelSum(x, Queries(at), KERNELS[kernel], h, shape, weights, response, degrees, **scales)
    values, log_scales = direct.evaluate(problem, 1e-10)
    exact = formulas.sums_of(problem, kernel)
    found = values * np.exp(log_scales)[:, None, None]
    assert (np.abs(found - exact) <= 1e-9 * exact[:, :1, :1] + 1e-13 * exact[:, 0, 0].max() + 1e-290).all()


@pytest.mark.usefixtures("ties_merged_or_not")
@every_kernel
@pytest.mark.parametrize("dims", [1, 2, 3])
@settings(formulas.seeded, max_examples=3)
@given(**hard)
def test_leaving_one_out(kernel, dims, kind, units, weighted, shape, seed):
    (shift, scale), rows = units, 6000 if dims < 3 else 1500
    x, h = shift + scale * formulas.hard_data(kind, rows, dims, seed), np.full(dims, 0.237 * scale)
    weights = formulas.hard_weights(rows, seed) if weighted else np.ones(rows)
    problem = KernelSum(x, Queries(x), KERNELS[kernel], h, shape, weights, leave_out=True)
    some = np.r_[np.argsort(x[:, 0])[[0, 1, -2, -1]], 0:rows:200]
    exact = [
        formulas.log_density(
            np.delete(x, row, 0), x[[row]], h, kernel, shape, others := np.delete(weights, row)
        )[0]
        + np.log(others.sum())
        for row in some
    ]
    normaliser = np.log(h).sum() + np.log(formulas.volume(kernel, dims, shape))
    np.testing.assert_allclose(paths.log_sums(problem)[some] - normaliser, exact, rtol=1e-13, atol=1e-6)


def test_rows_of_no_weight_are_absent():
    x = np.array([[0.0], [100.0]])
    problem = KernelSum(x, Queries(x), KERNELS["gaussian"], np.ones(1), weights=np.array([0.0, 2.0]))
    assert paths.log_sums(problem) == pytest.approx(np.log(2) - [5000, 0], abs=1e-9)
