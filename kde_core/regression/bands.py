"""Pointwise confidence bands for the regression function itself, not merely for its smoothed version."""

from dataclasses import replace

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.grid import Band
from kde_core.regression.fits import held_out_residuals
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Fit, Smoother

# The local quadratic in the same window is free of a lower degree's bias (Calonico and others, 2018).
DEGREE = 2
MOST_FREEDOM = 1e6


def with_noise(rows: Rows, smoother: Smoother, inflation: float) -> Rows:
    """The rows, each with its variance estimated by its squared held-out residual."""
    with work.stage(0.5):
        noise = inflation * np.square(held_out_residuals(rows, smoother))
    # A row with no other in its window is taken to be as noisy as the rest.
    known = np.isfinite(noise)
    return replace(rows, noise=np.where(known, noise, np.mean(noise[known]) if known.any() else np.nan))


def interval(centre: Floats, variance: Floats, freedom: Floats, mean: Floats, confidence: float) -> Band:
    """Student's interval about `centre`, stretched if need be to hold `mean`."""
    from scipy.special import stdtrit

    # The quantile is slow to compute, and smooth in 1 / freedom.
    shares = np.linspace(1 / MOST_FREEDOM, 1, 257)
    quantiles = np.exp(np.interp(1 / freedom, shares, np.log(stdtrit(1 / shares, (1 + confidence) / 2))))
    half = quantiles * np.sqrt(np.maximum(variance, 0.0))
    return Band(np.minimum(centre - half, mean), np.maximum(centre + half, mean))


def sandwich_band(quadratic: Fit, mean: Floats, confidence: float) -> Band:
    """The band from the variance sum(l^2 noise) of a fit sum(l z), which rests on about 1 / sum(l^2) rows."""
    unit_gain, variance = quadratic.gains
    return interval(
        quadratic.mean, variance, 2 + 2 / np.maximum(unit_gain, 1 / MOST_FREEDOM), mean, confidence
    )
