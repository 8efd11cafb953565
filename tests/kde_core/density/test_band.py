import numpy as np
import pytest

from kde_core import Adaptive, estimate_density


@pytest.mark.parametrize(
    ("options", "weighted"),
    [
        ({"bandwidth": 0.3}, False),
        ({"bandwidth": 0.3}, True),
        ({"bandwidth": 0.5, "kernel": "epanechnikov"}, False),
        ({"bandwidth": 0.1, "bounds": [0, None]}, False),
        ({"bandwidth": 0.4, "bounds": [0, None], "kernel": "boxcar"}, True),
        ({"bandwidth": 0.3, "adaptive": Adaptive("abramson")}, False),
    ],
)
def test_the_band_covers_the_estimates_mean(options, weighted):
    rng, at = np.random.default_rng(0), [0.0, 0.3, 1.0, 2.2]
    results = [
        estimate_density(
            np.abs(rng.normal(size=200)),
            weights=rng.exponential(size=200) if weighted else None,
            at=at,
            include=["band"],
            confidence=0.9,
            **options,
        )
        for _ in range(300)
    ]
    mean = np.mean([result.density for result in results], axis=0)
    covered = np.mean(
        [(result.band.lower <= mean) & (mean <= result.band.upper) for result in results], axis=0
    )
    assert covered == pytest.approx([0.9] * len(at), abs=0.06)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_band_follows_the_units_and_stays_open_in_the_tails(scale):
    x, at = np.random.default_rng(0).normal(size=100), np.array([0.0, 50.0])
    plain = estimate_density(x, bandwidth=0.3, at=at, include=["band"]).band
    scaled = estimate_density(x * scale, bandwidth=0.3 * scale, at=at * scale, include=["band"]).band
    assert plain.lower[1] == 0 < plain.upper[1]
    np.testing.assert_allclose([scaled.lower * scale, scaled.upper * scale], [plain.lower, plain.upper])
