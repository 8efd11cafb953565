"""What `regress` accepts, refuses and reports."""

import numpy as np
import pytest

from kde_core import Grid, InputError, regress, work
from tests.kde_core import formulas
from tests.kde_core.regression import plain

METHODS = [
    {},
    {"span": 0.4, "iterations": 1},
    {"method": "nadaraya_watson", "bandwidth": 0.5},
    {"method": "knn"},
]


def placeholder(*shape):
    return np.broadcast_to(np.nan, shape)


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"y": [1, 2]}, "y"),
        ({"method": "spline"}, "method"),
        ({"degree": 3}, "degree"),
        ({"method": "nadaraya_watson", "degree": 1}, "degree"),
        ({"degree": 0, "include": ["slope"]}, "include"),
        ({"bandwidth": "scott"}, "bandwidth"),
        ({"bandwidth": 0}, "bandwidth"),
        ({"bandwidth": [1, 2]}, "bandwidth"),
        ({"span": 0.5, "bandwidth": 1}, "span"),
        ({"span": 1.5}, "span"),
        ({"span": 0.5, "kernel": "gaussian"}, "kernel"),
        ({"k": 3}, "k"),
        ({"iterations": -1}, "iterations"),
        ({"y_bandwidth": -1}, "y_bandwidth"),
        ({"confidence": 1}, "confidence"),
        ({"method": "knn", "k": 11}, "k"),
        ({"method": "knn", "k": 2.5}, "k"),
        ({"method": "knn", "k": "loo"}, "k"),
        ({"method": "knn", "span": 0.5}, "span"),
        ({"method": "knn", "iterations": 2}, "iterations"),
        ({"method": "knn", "include": ["slope"]}, "include"),
        ({"x": placeholder(10, 11), "degree": 2, "at": "data"}, "degree"),
    ],
)
def test_bad_options_are_refused_by_name_before_any_value_is_read(options, field):
    with pytest.raises(InputError) as refusal:
        work.quote(lambda: regress(**{"x": placeholder(10), "y": placeholder(10)} | options))
    assert refusal.value.field == field


@pytest.mark.parametrize("options", METHODS)
def test_the_cost_is_quoted_from_shapes_alone(options):
    small, large = (
        work.quote(lambda n=n: regress(placeholder(n), placeholder(n), **options)) for n in (200, 10**7)
    )
    assert small.seconds < 0.05 < large.seconds


def test_a_missing_y_is_named_with_its_row():
    with pytest.raises(InputError) as refusal:
        regress([1, 2, 3], [1, np.nan, 3])
    assert refusal.value.field == "y/1"


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize("dims", [1, 2])
def test_a_row_of_weight_zero_is_absent(options, dims):
    x, weights = formulas.hard_data("normal", 60, dims), formulas.hard_weights(60)
    y, kept = np.where(weights > 0, plain.response(x), 1e200), weights > 0
    whole = regress(x, y, weights=weights, at="data", include=["band"], **options)
    part = regress(x[kept], y[kept], weights=7 * weights[kept], at="data", include=["band"], **options)
    assert (whole.n, len(whole.mean)) == (54, 60)
    np.testing.assert_allclose(whole.mean[kept], part.mean, atol=1e-6)
    np.testing.assert_allclose(whole.variance[kept], part.variance, atol=1e-6)
    np.testing.assert_allclose(whole.band.upper[kept], part.band.upper, rtol=1e-5)


def test_y_bandwidth_defaults_to_the_normal_rule_on_the_residuals():
    x = formulas.hard_data("normal", 100)
    y = plain.response(x)
    mean, _, spread = plain.fit(x, y, x, bandwidth=0.3)
    result = regress(x, y, bandwidth=0.3, at="data")
    assert result.y_bandwidth == pytest.approx((4 / 300) ** 0.2 * np.std(y - mean, ddof=1))
    np.testing.assert_allclose(result.variance, result.y_bandwidth**2 + spread)
    assert regress(x, y, bandwidth=0.3, grid=Grid(points=5)).y_bandwidth == pytest.approx(result.y_bandwidth)


@pytest.mark.parametrize("options", [{"bandwidth": 1}, {"span": 0.5, "iterations": 2}, {"method": "knn"}])
@pytest.mark.parametrize("x", [[4.0], [4.0, 4.0], [1.0, 4.0], [1.0, 2.0, 4.0, 8.0]])
def test_constant_y_is_returned_with_no_variance(x, options):
    result = regress(x, [0.1] * len(x), include=["band"], **options)
    assert set(result.mean) == {0.1}
    assert not result.variance.any()


@pytest.mark.parametrize("options", METHODS)
def test_progress_only_rises(options):
    heard = []

    class Listening(work.Host):
        report = staticmethod(heard.append)

    x = formulas.hard_data("normal", 300)
    with work.hosted(Listening()):
        regress(x, plain.response(x), include=["band"], **options)
    assert heard[-1] > 0.5
    assert np.diff(heard).min() >= -1e-12
