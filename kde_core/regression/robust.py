"""Cleveland's robustness passes, which take the weight away from rows with large residuals."""

from dataclasses import replace

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.column import Column
from kde_core.regression.fits import fit_at_rows
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Smoother

CUTOFF = 6.0  # Median residuals at which a row's weight reaches 0.
ROUNDING = 1e-11  # A median residual under this share of the mean size of z counts as 0.


def robustness(rows: Rows, smoother: Smoother, iterations: int) -> Floats | None:
    """Each row's weight (1 - (r / (6 median|r|))^2)^2 after the passes; None if none was made."""
    weights, residuals = None, np.zeros(1)
    for done in range(iterations):
        with work.stage(1 / (iterations - done)):
            mean = fit_at_rows(reweighted(rows, weights), smoother).mean
        # A window that has lost all its weight keeps the fit that it had.
        residuals = np.where(np.isnan(mean), residuals, np.abs(rows.z - mean))
        median = Column.of(residuals, rows.weights).quantile(0.5)
        if median <= ROUNDING * np.average(np.abs(rows.z), weights=reweighted(rows, weights).weights):
            break
        weights = np.square(1 - np.square(np.minimum(residuals / (CUTOFF * median), 1.0)))
    return weights


def reweighted(rows: Rows, robustness: Floats | None) -> Rows:
    if robustness is None:
        return rows
    return replace(rows, weights=robustness if rows.weights is None else rows.weights * robustness)


def variance_inflation(rows: Rows, robustness: Floats | None) -> float:
    """How much more a robust fit varies than one whose weights were fixed: (mean weight / mean psi')^2."""
    if robustness is None:
        return 1.0
    steepness = np.average(5 * robustness - 4 * np.sqrt(robustness), weights=rows.weights)
    return float(np.average(robustness, weights=rows.weights) / steepness) ** 2
