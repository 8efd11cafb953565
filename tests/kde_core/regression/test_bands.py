"""Confidence bands: their formula, and by simulation how often they hold the true curve."""

import numpy as np
import pytest
from scipy import stats

from kde_core import regress
from tests.kde_core import formulas
from tests.kde_core.regression import plain

NOISES = {
    "even": lambda rng, x: 0.3 * rng.normal(size=len(x)),
    "growing": lambda rng, x: (0.1 + 0.1 * x) * rng.normal(size=len(x)),
    "wild": lambda rng, x: 0.2 * rng.standard_t(2, len(x)),
}


@pytest.mark.parametrize(
    ("rows", "noise", "confidence", "options"),
    [
        (60, "even", 0.95, {"bandwidth": 0.5}),
        (200, "even", 0.95, {}),
        (300, "growing", 0.95, {"span": 0.3}),
        (300, "even", 0.8, {"method": "nadaraya_watson", "bandwidth": 0.3}),
        (300, "even", 0.95, {"degree": 2, "kernel": "epanechnikov", "bandwidth": 1.0}),
        (300, "wild", 0.95, {"span": 0.3, "iterations": 2}),
        (300, "growing", 0.95, {"bandwidth": 0.3, "weights": np.tile([1, 5, 0.2], 100)}),
        (600, "even", 0.95, {"method": "knn", "k": 15}),
    ],
)
def test_the_band_holds_the_true_curve_as_often_as_it_says(rows, noise, confidence, options):
    rng, at, held = np.random.default_rng(0), np.linspace(0.1, 5.9, 30), []
    for _ in range(100):
        x = rng.uniform(0, 6, rows)
        y = np.sin(x) + NOISES[noise](rng, x)
        result = regress(x, y, at=at, include=["band"], confidence=confidence, y_bandwidth=0, **options)
        assert ((result.band.lower <= result.mean) & (result.mean <= result.band.upper)).all()
        held.append((result.band.lower <= np.sin(at)) & (np.sin(at) <= result.band.upper))
    assert np.mean(held) == pytest.approx(confidence, abs=0.03)
    assert np.mean(held, axis=0).min() > confidence - 0.12


@pytest.mark.parametrize("kernel", ["gaussian", "tricube", "cosine", "exponential"])
def test_the_band_is_the_sandwich_interval_of_the_local_quadratic(kernel):
    x = formulas.hard_data("rounded", 60) / 4
    y, weights, at = plain.response(x), np.tile([1, 0.3], 30), np.array([[0.0], [0.4], [-0.9]])
    options = {"degree": 2, "kernel": kernel, "bandwidth": 0.7 if kernel in formulas.COMPACT else 0.1}
    band = regress(x, y, weights=weights, at=at, include=["band"], **options).band
    held_out = [
        plain.fit(x, y, x[[i]], weights=weights * (np.arange(60) != i), **options)[0][0] for i in range(60)
    ]
    for query, lower, upper in zip(at, band.lower, band.upper, strict=True):
        shares = plain.smoothing_rows(
            x, query, weights * plain.window(x, query, kernel, options["bandwidth"]), 2
        )[0]
        half = stats.t.ppf(0.975, 2 + 2 / (shares @ shares)) * np.sqrt(shares**2 @ (y - held_out) ** 2)
        assert [lower, upper] == pytest.approx([shares @ y - half, shares @ y + half], abs=1e-4 * half)


@pytest.mark.parametrize("options", [{"method": "knn", "k": 1}, {"kernel": "boxcar", "bandwidth": 0.1}])
def test_without_a_second_row_to_compare_there_is_no_band(options):
    result = regress([0, 1, 2], [1, 5, 2], at="data", include=["band"], **options)
    assert np.isnan([result.band.lower, result.band.upper]).all()
    assert "no_band" in [warning.code for warning in result.warnings]
