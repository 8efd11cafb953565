import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from kde_core import Adaptive, Grid, InputError, estimate_density, select_bandwidth, work
from tests.kde_core import formulas

every_kernel = pytest.mark.parametrize("kernel", formulas.KERNEL_NAMES)
hard = {
    "kind": st.sampled_from(list(formulas.HARD_DATA)),
    "units": st.sampled_from(formulas.UNITS),
    "weighted": st.booleans(),
    "seed": st.integers(0, 1000),
}


def assert_keeps_the_promise(result, exact_logs, some=slice(None)):
    assert result.density.min() >= 0
    assert np.abs(result.density.ravel()[some] - np.exp(exact_logs)).max() <= 1e-8 * result.density.max()
    if result.log_density is not None:
        np.testing.assert_allclose(result.log_density.ravel()[some], exact_logs, rtol=1e-14, atol=1e-6)


def codes(result):
    return [notice.code for notice in result.warnings]


@every_kernel
@pytest.mark.parametrize("dims", [1, 2, 4])
@settings(formulas.seeded, max_examples=4)
@given(**hard, shape=st.sampled_from(["radial", "product"]), include=st.sampled_from([[], ["log_density"]]))
def test_matches_the_formula(kernel, dims, kind, units, weighted, seed, shape, include):
    (shift, scale), rows = units, 8000 if dims < 4 else 1000
    scale = scale if dims < 4 else np.clip(scale, 1e-60, 1e60)
    unit = formulas.hard_data(kind, rows, dims, seed)
    x, at = shift + scale * unit, shift + scale * formulas.hard_queries(unit, rows // 3, seed)
    h = scale * np.linspace(0.237, 0.411, dims) * dims
    options = {"kernel": kernel, "shape": shape, "weights": formulas.hard_weights(rows) if weighted else None}
    result = estimate_density(x, bandwidth=h, at=at, include=include, **options)
    some = np.r_[0:2, 2 : len(at) : 70]
    assert_keeps_the_promise(result, formulas.log_density(x, at[some], h, **options), some)


@pytest.mark.parametrize("kernel", ["gaussian", "exponential"])
@pytest.mark.parametrize("dims", [1, 2])
def test_a_grid_wholly_in_the_tail_is_exact_beside_its_own_highest_value(kernel, dims):
    x = formulas.hard_data("normal", 20_000, dims)
    result = estimate_density(x, bandwidth=0.2, kernel=kernel, grid=Grid(6, 9, 900 if dims == 1 else 30))
    points = np.stack(np.meshgrid(*result.axes, indexing="ij"), axis=-1).reshape(-1, dims)
    assert_keeps_the_promise(
        result, formulas.log_density(x, points[::31], 0.2, kernel), slice(None, None, 31)
    )


def test_small_cases_by_hand():
    assert estimate_density([3.0], bandwidth=0.5, at=[3.0]).density == pytest.approx([0.7978845608])
    cube = estimate_density(
        [[0, 0], [1, 1], [1, 3]], bandwidth=1, kernel="boxcar", shape="product", at=[[0, 0]]
    )
    assert cube.density == pytest.approx([2 / 3 / 4])


@pytest.mark.parametrize("h", [0.1, 0.3, 49.0, 1e-170])
def test_the_window_is_closed(h):
    x = [h, np.nextafter(h, np.inf), -h]
    assert estimate_density(x, bandwidth=h, kernel="boxcar", at=[0]).density * h == pytest.approx([1 / 3])


def test_a_tail_too_far_for_its_sum_but_not_for_its_density():
    result = estimate_density([0.0], bandwidth=1e-200, at=[40e-200])
    assert np.log(result.density) == pytest.approx(stats.norm.logpdf([40]) + 200 * np.log(10))


def test_values_that_no_float_holds_come_with_a_warning():
    huge = estimate_density([[0, 0]], bandwidth=1e-200, at="data", include=["log_density"])
    assert np.isnan(huge.density[0])
    assert huge.log_density == pytest.approx([400 * np.log(10) - np.log(2 * np.pi)])
    assert codes(huge) == ["overflow"]
    assert codes(estimate_density([0], bandwidth=1, at=[100])) == ["underflow"]
    empty = estimate_density([0], bandwidth=1, kernel="cosine", at=[2], include=["log_density"])
    assert (empty.log_density.tolist(), codes(empty)) == ([-np.inf], ["zero_density"])


def test_a_row_of_weight_zero_is_absent_but_is_still_evaluated():
    result = estimate_density([0, 1, 2, 4, 1e6], weights=[1, 1, 1, 1, 0], at="data")
    plain = estimate_density([0, 1, 2, 4], at=[0, 1, 2, 4, 1e6])
    assert result.n == 4
    np.testing.assert_array_equal(result.density, plain.density)


def test_a_selector_by_name_is_that_of_select_bandwidth():
    x, options = formulas.hard_data("skewed", 200), {"kernel": "biweight", "weights": np.arange(200) + 9}
    chosen = select_bandwidth(x, method="sheather_jones", **options).bandwidth
    assert estimate_density(x, bandwidth="sheather_jones", **options).bandwidth == chosen


@pytest.mark.parametrize("rows", [100, 10_000])
@pytest.mark.parametrize("shift", [0, 1.7e12])
def test_a_matrix_is_a_covariance_as_in_scipy(rows, shift):
    x = np.round(formulas.hard_data("normal", rows, 2) @ [[1, 0.8], [0, 0.5]] * 1024) / 1024
    peer = stats.gaussian_kde(x.T)
    result = estimate_density(x + shift, bandwidth=peer.covariance, at="data", include=["log_density"])
    assert_keeps_the_promise(result, peer.logpdf(x[:100].T), slice(100))
    assert result.bandwidth == pytest.approx(np.sqrt(np.diag(peer.covariance)))
    assert np.array_equal(result.bandwidth_matrix, peer.covariance)


@every_kernel
@pytest.mark.parametrize("bounds", [(0, None), (None, 1), (0, 1)])
@pytest.mark.parametrize("h", [0.037, 1.7])
def test_bounds_reflect_as_often_as_it_takes(kernel, bounds, h):
    x, at = np.random.default_rng(0).beta(0.7, 3, 80), np.linspace(0, 1, 21)
    if None in bounds:
        mirrored = np.r_[x, 2 * (bounds[0] if bounds[1] is None else bounds[1]) - x]
    else:
        mirrored = (np.r_[x, -x] + 2 * np.arange(-30, 31)[:, None]).ravel()
    result = estimate_density(x, bandwidth=h, kernel=kernel, bounds=bounds, at=at, include=["log_density"])
    assert_keeps_the_promise(
        result, formulas.log_density(mirrored, at, h, kernel) + np.log(len(mirrored) / 80)
    )


@pytest.mark.parametrize("kernel", ["gaussian", "biweight", "exponential"])
@pytest.mark.parametrize("bandwidth", [[0.2, 0.4], [[0.04, 0.05], [0.05, 0.16]]])
@pytest.mark.parametrize("adaptive", [None, Adaptive("abramson")])
def test_a_bounded_plane_holds_all_the_mass(kernel, bandwidth, adaptive):
    x = np.random.default_rng(0).random((40, 2))
    options = {"kernel": kernel, "bandwidth": bandwidth, "adaptive": adaptive}
    result = estimate_density(x, bounds=[[0, 1], [0, None]], grid=Grid(0, [1, 6], [31, 121]), **options)
    assert np.trapezoid(np.trapezoid(result.density, result.axes[1]), result.axes[0]) == pytest.approx(
        1, abs=3e-3
    )


def test_nothing_lies_outside_the_bounds():
    result = estimate_density([0.1], bandwidth=1, bounds=[0, 1], at=[-0.1, 1.1], include=["cdf", "band"])
    assert result.density.tolist() == result.band.upper.tolist() == [0, 0]
    assert result.cdf == pytest.approx([0, 1], abs=1e-9)


@every_kernel
@settings(formulas.seeded, max_examples=3)
@given(**hard, dims=st.sampled_from([1, 2]))
def test_abramson(kernel, kind, units, weighted, seed, dims):
    (shift, scale), rows = units, 500
    x, h = shift + scale * formulas.hard_data(kind, rows, dims, seed), 0.437 * scale
    weights = 1e-3 + formulas.hard_weights(rows) if weighted else None
    pilot = formulas.log_density(x, x, h, kernel, weights=weights)
    scales = np.exp((np.average(pilot, weights=weights) - pilot) / 2)
    options = {"kernel": kernel, "weights": weights}
    result = estimate_density(x, bandwidth=h, adaptive=Adaptive("abramson"), at="data", **options)
    assert_keeps_the_promise(result, formulas.log_density(x, x, h, row_scales=scales, **options))


def test_balloon():
    x, at = formulas.hard_data("skewed", 500, 2), formulas.hard_data("normal", 50, 2)
    radii = np.sort(np.linalg.norm(x - at[:, None], axis=2))[:, 9]
    result = estimate_density(x, adaptive=Adaptive("balloon", 10), at=at)
    np.testing.assert_allclose(result.density, 10 / (500 * np.pi * radii**2), rtol=1e-12)
    weighted = estimate_density([0, 1, 5], weights=[1, 2, 7], adaptive=Adaptive("balloon", 2), at=[-1])
    assert weighted.density == pytest.approx([0.3 / 4])


def test_a_balloon_of_no_volume_has_no_density():
    result = estimate_density([0, 0, 0, 2], adaptive=Adaptive("balloon", 2), at=[0, -1])
    np.testing.assert_allclose(result.density, [np.nan, 0.25])
    assert codes(result) == ["infinite_density"]


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@pytest.mark.parametrize("kernel", ["gaussian", "biweight"])
def test_the_default_grid_resolves_the_bulk_and_owns_up_to_the_rest(kind, kernel):
    x = formulas.hard_data(kind, 1000)
    result = estimate_density(x, kernel=kernel, bandwidth=0.1)
    assert np.trapezoid(result.density, result.axes[0]) + result.mass_outside == pytest.approx(1, abs=1e-3)
    assert result.mass_outside < 0.01
    assert codes(result) == ["mass_outside_grid"] * (result.mass_outside > 1e-3)
    np.testing.assert_array_equal(estimate_density(x[::-1], kernel=kernel, bandwidth=0.1).axes, result.axes)


def test_the_default_grid_in_the_plane_survives_outliers():
    result = estimate_density(formulas.hard_data("outliers", 500, 2))
    assert result.mass_outside == pytest.approx(2 / 500, abs=1e-4)
    mass = np.trapezoid(np.trapezoid(result.density, result.axes[1]), result.axes[0])
    assert mass == pytest.approx(1 - result.mass_outside, abs=1e-5)


LINE, PLANE, BALLOON = [0.0, 1.0, 3.0], [[0.0, 1.0], [1.0, 0.0], [2.0, 2.0]], Adaptive("balloon")


@pytest.mark.parametrize(
    ("x", "options", "field"),
    [
        ([], {}, "x"),
        ([[1, 2], [3]], {}, "x"),
        ([1, None], {}, "x"),
        (["1", "2"], {}, "x"),
        (np.ma.masked_equal(LINE, 1), {}, "x"),
        (LINE, {"weights": [1, 1]}, "weights"),
        (LINE, {"kernel": "parabola"}, "kernel"),
        (LINE, {"bandwidth": 0}, "bandwidth"),
        (LINE, {"bandwidth": np.nan}, "bandwidth"),
        (LINE, {"bandwidth": "best"}, "bandwidth"),
        (LINE, {"bandwidth": [1, 2]}, "bandwidth"),
        (PLANE, {"bandwidth": [[1, 1], [1, 1]]}, "bandwidth"),
        (PLANE, {"bandwidth": [[1, 0], [0.5, 1]]}, "bandwidth"),
        (PLANE, {"bandwidth": [[2, 1], [1, 2]], "kernel": "boxcar", "shape": "product"}, "shape"),
        (LINE, {"bounds": [1, 0]}, "bounds"),
        (LINE, {"bounds": [0, 1, 2]}, "bounds"),
        (LINE, {"bounds": [0, "9"]}, "bounds"),
        (LINE, {"grid": Grid(1, 0)}, "grid"),
        (LINE, {"grid": Grid(points=1)}, "grid/points"),
        (PLANE, {"grid": Grid(points=10**6)}, "grid/points"),
        (LINE, {"grid": Grid(), "at": [0]}, "at"),
        (PLANE, {"at": [0, 1]}, "at"),
        (np.eye(4), {}, "at"),
        (LINE, {"quantiles": [0.5, 1]}, "quantiles"),
        (PLANE, {"quantiles": [0.5]}, "quantiles"),
        (PLANE, {"include": ["cdf"]}, "include"),
        (LINE, {"include": ["mean"]}, "include"),
        (LINE, {"confidence": 95}, "confidence"),
        (LINE, {"adaptive": Adaptive("abramson", 2)}, "adaptive/k"),
        (LINE, {"adaptive": Adaptive("balloon", 4)}, "adaptive/k"),
        (LINE, {"adaptive": BALLOON, "bandwidth": 1}, "bandwidth"),
        (LINE, {"adaptive": BALLOON, "include": ["cdf"]}, "include"),
    ],
)
def test_bad_options_are_refused_before_any_value_is_read(x, options, field):
    with pytest.raises(InputError) as refusal:
        work.quote(lambda: estimate_density(x, **options))
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("x", "options", "field"),
    [
        ([0, np.nan], {}, "x/1"),
        ([[0, 1], [2, np.inf]], {}, "x/1/1"),
        (LINE, {"at": [np.nan]}, "at/0"),
        (LINE, {"weights": [1, 1, -1]}, "weights/2"),
        (LINE, {"weights": [0, 0, 0]}, "weights"),
        (LINE, {"bounds": [0, 2]}, "bounds"),
        (LINE, {"bounds": [0, 3], "bandwidth": 1e9}, "bandwidth"),
        ([2, 2, 2], {}, "x"),
    ],
)
def test_bad_values_are_named(x, options, field):
    with pytest.raises(InputError) as refusal:
        estimate_density(x, **options)
    assert refusal.value.field == field


def test_a_quote_reads_no_values():
    x = np.broadcast_to(np.nan, (10**12, 2))
    cost = work.quote(lambda: estimate_density(x, weights=x[:, 0], at="data", adaptive=Adaptive("abramson")))
    assert cost.values == 3 * 10**12


def test_progress_only_rises():
    class Listener(work.Host):
        def report(self, progress):
            heard.append(progress)

    heard, x = [], np.abs(formulas.hard_data("normal", 20_000))
    with work.hosted(Listener()):
        estimate_density(
            x, bounds=[0, None], adaptive=Adaptive("abramson"), include=["cdf", "band"], quantiles=0.5
        )
    assert len(heard) > 10
    assert (np.diff(heard) > -1e-12).all()
