"""The local polynomial against its definition, on every path."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kde_core import Grid, regress
from kde_core.regression import stable
from kde_core.sums import exponential_line, gaussian_line, gaussian_plane, paths, windows
from tests.kde_core import formulas
from tests.kde_core.formulas import seeded
from tests.kde_core.regression import plain

hard = {
    "kind": st.sampled_from(list(formulas.HARD_DATA)),
    "units": st.sampled_from(formulas.UNITS),
    "degree": st.integers(0, 2),
    "weighted": st.booleans(),
    "at_data": st.booleans(),
    "seed": st.integers(0, 999),
}


def check(kernel, kind, units, degree, weighted, at_data, seed, rows=2500, dims=1, bandwidth=None, span=None):
    shift, scale = units
    standard = formulas.hard_data(kind, rows, dims, seed)
    x, y = shift + scale * standard, plain.response(standard, seed) + 1e9 * (seed % 2)
    points = x if at_data else shift + scale * formulas.hard_queries(standard, 70 if seed % 3 else rows, seed)
    options = {"span": span} if span else {"bandwidth": scale * bandwidth}
    options["weights"] = formulas.hard_weights(rows, seed) + 1e-3 * bool(span) if weighted else None
    result = regress(
        x, y, kernel=kernel, degree=degree, y_bandwidth=0, at="data" if at_data else points, **options
    )
    some = (
        [points[:, 0].argmin(), 7, len(points) // 2, -2]
        if dims == 1
        else np.argsort(np.abs(points - np.median(x, axis=0)).sum(axis=1))[:12:4]
    )
    mean, _, spread = plain.fit(x, y, points[some], degree, kernel, **options)
    plain.assert_as_promised(result.mean[some], mean, y)
    np.testing.assert_allclose(result.variance[some], spread, rtol=0, atol=1e-7 * np.ptp(y) ** 2)


@pytest.mark.parametrize("kernel", formulas.KERNEL_NAMES)
@seeded
@given(bandwidth=st.sampled_from([0.3, 0.01, 20.0]), **hard)
def test_a_bandwidth_on_a_line(kernel, **case):
    check(kernel, **case)


@pytest.mark.parametrize("kernel", formulas.COMPACT)
@seeded
@given(span=st.sampled_from([0.1, 0.002, 0.4]), **hard)
def test_a_span_on_a_line(kernel, **case):
    check(kernel, **case)


@pytest.mark.parametrize("kernel", formulas.KERNEL_NAMES)
@pytest.mark.parametrize(("dims", "degree"), [(2, 2), (3, 1)])
def test_several_predictors(kernel, dims, degree):
    case = {"units": (1.7e12, 1e3), "degree": degree, "weighted": True, "at_data": False, "seed": 1}
    check(kernel, "skewed", rows=400, dims=dims, bandwidth=np.linspace(1, 2, dims), **case)
    if kernel in formulas.COMPACT:
        check(kernel, "rounded", rows=400, dims=dims, span=0.3, **case)


@pytest.mark.parametrize(
    ("kernel", "dims", "rows", "path"),
    [
        ("gaussian", 1, 2500, gaussian_line),
        ("tricube", 1, 2500, windows),
        ("exponential", 1, 2500, exponential_line),
        ("gaussian", 2, 20_000, gaussian_plane),
    ],
)
def test_these_sizes_take_the_fast_path_and_need_no_other(kernel, dims, rows, path, monkeypatch):
    taken, evaluate = [], path.evaluate
    monkeypatch.setattr(path, "evaluate", lambda problem: taken.append(path) or evaluate(problem))
    monkeypatch.delattr(paths.direct, "evaluate")
    check(
        kernel, "normal", (0, 1), 1, weighted=True, at_data=True, seed=0, rows=rows, dims=dims, bandwidth=1.0
    )
    assert taken


@pytest.mark.parametrize("bandwidth", [30.0, 1e7, [1e4, 0.9]])
def test_a_huge_bandwidth_in_the_plane_needs_no_direct_sum(bandwidth, monkeypatch):
    x = np.random.default_rng(0).uniform(-1, 1, (5000, 2))
    y = plain.response(x)
    monkeypatch.delattr(paths.direct, "evaluate")
    found = regress(x, y, degree=2, bandwidth=bandwidth, at="data").mean
    plain.assert_as_promised(found[::1000], plain.fit(x, y, x[::1000], 2, bandwidth=bandwidth)[0], y)


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize("window", [{"bandwidth": 3.0}, {"span": 0.9, "kernel": "tricube"}])
def test_a_far_clump_is_fitted_from_sums_about_its_nearest_row(dims, window, monkeypatch):
    rng = np.random.default_rng(0)
    x, at = 0.01 * rng.normal(size=(300, dims)), rng.uniform(3, 6, (400, dims))
    y = plain.response(100 * x)
    monkeypatch.setattr(stable, "FIRST_COUNT", len(x))  # Too dear to be tried before the sums.
    monkeypatch.delattr(stable, "solve_rows")
    result = regress(x, y, at=at, y_bandwidth=1, include=["slope"], **window)
    mean, slopes, _ = plain.fit(x, y, at[:3], **window)
    plain.assert_as_promised(result.mean[:3], mean, y)
    np.testing.assert_allclose(result.slope[:3].reshape(3, -1), slopes, rtol=1e-7)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize(
    "window", [{"bandwidth": 0.2}, {"bandwidth": 1e5}, {"span": 0.2, "kernel": "tricube"}]
)
def test_slopes_are_the_linear_coefficients(degree, window):
    x = formulas.hard_data("normal", 1500)
    y = plain.response(x)
    result = regress(x, y, degree=degree, at="data", include=["slope"], **window)
    some = [x.argmin(), 0, 1, 2]
    np.testing.assert_allclose(
        result.slope[some], plain.fit(x, y, x[some], degree, **window)[1][:, 0], atol=1e-6
    )


def test_a_quadratic_surface_and_its_gradient_are_reproduced_on_a_grid():
    x = np.random.default_rng(0).random((300, 2)) * [1, 1000]
    y = 1 + 2 * x[:, 0] ** 2 + x[:, 0] * x[:, 1] / 1000
    result = regress(
        x, y, degree=2, bandwidth=[0.1, 100], grid=Grid([-1, 0], [2, 1000], [7, 5]), include=["slope"]
    )
    a, b = np.meshgrid(*result.axes, indexing="ij")
    np.testing.assert_allclose(result.mean, 1 + 2 * a**2 + a * b / 1000, atol=1e-7)
    np.testing.assert_allclose(result.slope, np.stack([4 * a + b / 1000, a / 1000], axis=-1), atol=1e-6)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("bandwidth", [0.06, 0.5, 1e200])
def test_a_polynomial_is_continued_however_unequal_the_weights(degree, bandwidth):
    x, at = np.repeat([0.0, 0.1, 0.3, 0.4, 0.7], 3), np.array([-1.0, 0.2, 1.5])
    y = (1 + x) ** degree + np.tile([-1, 0, 1], 5)
    np.testing.assert_allclose(
        regress(x, y, degree=degree, bandwidth=bandwidth, at=at).mean, (1 + at) ** degree, atol=1e-8
    )


def test_far_from_the_data_the_nearest_rows_decide():
    result = regress(
        [0, 1, 2, 100], [1, 3, 2, 8], method="nadaraya_watson", bandwidth=1, at=[-1e15, 51, 1e200]
    )
    np.testing.assert_allclose(result.mean, [1, 5, 8])
    assert [warning.code for warning in result.warnings] == ["outside_data"]


def test_the_degree_falls_where_distinct_x_run_out():
    x, y = [0, 0, 1, 1, 10], [1, 3, 4, 6, 9]
    result = regress(x, y, degree=2, kernel="boxcar", bandwidth=2, at=[0.5, 5, 9], include=["slope"])
    np.testing.assert_allclose(result.mean, [3.5, np.nan, 9])
    np.testing.assert_allclose(result.slope, [3, np.nan, np.nan])
    assert [warning.code for warning in result.warnings] == ["empty_window", "degree_lowered"]


def test_a_span_with_no_row_inside_takes_those_on_its_edge():
    x, y = np.repeat([1.0, 2.0, 3.0], 4), np.arange(12.0)
    np.testing.assert_allclose(regress(x, y, span=0.25, at=[1, 1.2, 1.5, 3]).mean, [1.5, 1.5, 3.5, 9.5])


@pytest.mark.parametrize(
    "second", [lambda a: 2 * a + 1, np.ones_like, lambda a: np.arange(len(a)) % 2 * 50.0]
)
@pytest.mark.parametrize("kernel", ["gaussian", "biweight"])
def test_a_predictor_that_adds_nothing_in_a_window_takes_nothing_away(second, kernel):
    first = np.random.default_rng(0).random(200)
    result = regress(np.c_[first, second(first)], 3 * first, kernel=kernel, bandwidth=0.3, at="data")
    np.testing.assert_allclose(result.mean, 3 * first, atol=1e-7)
    assert not result.warnings


@pytest.mark.parametrize("window", [{"bandwidth": 0.5}, {"bandwidth": 0.5, "kernel": "tricube"}])
def test_tight_clumps_of_x_keep_their_own_slopes(window):
    rng = np.random.default_rng(0)
    x = 30.0 * rng.integers(3, size=3000) + 1e-7 * rng.normal(size=3000)
    y = 1e7 * (x - np.round(x)) + rng.normal(size=3000)
    plain.assert_as_promised(
        regress(x, y, at="data", **window).mean[:3], plain.fit(x, y, x[:3], **window)[0], y
    )


@pytest.mark.parametrize("window", [{"span": 0.2, "kernel": "tricube"}, {"bandwidth": 0.3}])
def test_robust_passes_follow_cleveland(window):
    x = formulas.hard_data("normal", 120)
    y = plain.response(x) + 30 * (np.arange(120) % 15 == 0)
    weights = np.ones(120)
    for _ in range(2):
        residuals = np.abs(y - plain.fit(x, y, x, weights=weights, **window)[0])
        weights = (1 - np.minimum(residuals / (6 * np.median(residuals)), 1) ** 2) ** 2
    at = np.linspace(-1, 1, 9)
    expected, _, _ = plain.fit(x, y, at, weights=weights, **window)
    plain.assert_as_promised(regress(x, y, iterations=2, at=at, **window).mean, expected, y)


def test_robust_passes_stop_at_an_exact_fit_and_survive_a_huge_outlier():
    x = np.arange(200.0)
    np.testing.assert_allclose(
        regress(x, 0.1 * x, span=0.1, iterations=3, at="data").mean, 0.1 * x, atol=1e-9
    )
    y = np.random.default_rng(0).normal(size=200) + 1e12 * (x == 100)
    mean = regress(x, y, span=0.5, iterations=6, at="data").mean
    assert np.isfinite(mean).all()
    assert np.abs(mean[:40]).max() < 1


def test_beside_a_far_outlier_in_a_plane_the_bulk_keeps_its_width():
    x = formulas.hard_data("outliers", 300, 2, seed=17)
    y, at, window = plain.response(x), [[1e9 + 0.3, 1e9 + 0.5]], {"span": 0.3, "kernel": "boxcar"}
    plain.assert_as_promised(regress(x, y, at=at, **window).mean, plain.fit(x, y, at, **window)[0], y)
