"""`regress`: from options and data to a fitted curve or surface."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Flags, Floats, Integers
from kde_core.bandwidth.rules import normal_factor
from kde_core.grid import At, Band, Grid, Target, as_target, reported_points, shaped
from kde_core.inputs import (
    Sample,
    as_choice,
    as_choices,
    as_column,
    as_rows,
    as_share,
    as_weights,
    read_sample,
)
from kde_core.kernels import KernelName
from kde_core.problems import Notice
from kde_core.regression import nearest, polynomial
from kde_core.regression.options import (
    RegressionExtra,
    RegressionMethod,
    RegressionSelector,
    as_local_plan,
    as_nearest_plan,
    as_y_bandwidth,
    refuse_unused,
)
from kde_core.regression.request import Estimate, Request
from kde_core.regression.rows import Rows
from kde_core.sums.problem import Queries

GRID_STEPS_A_QUARTILE_RANGE = 16


@dataclass(frozen=True)
class Regression:
    """`mean` and the predictive `variance` at each point.

    With several predictors, `slope` has a last axis for them. One of `bandwidth`, `span` and `k` is the
    window. If it was chosen, `scores` is the leave-one-out mean squared error of each of the `candidates`.
    """

    n: int
    axes: tuple[Floats, ...] | None
    at: Floats | None
    mean: Floats
    variance: Floats
    bandwidth: Floats | None
    span: float | None
    k: int | None
    y_bandwidth: float
    band: Band | None
    slope: Floats | None
    candidates: Floats | Integers | None
    scores: Floats | None
    warnings: tuple[Notice, ...]


def regress(
    x: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    method: RegressionMethod = "loess",
    degree: int | None = None,
    bandwidth: ArrayLike | RegressionSelector | None = None,
    span: float | None = None,
    k: ArrayLike | Literal["auto"] | None = None,
    kernel: KernelName | None = None,
    iterations: int = 0,
    y_bandwidth: float | None = None,
    grid: Grid | None = None,
    at: At = None,
    include: Iterable[RegressionExtra] = (),
    confidence: float = 0.95,
) -> Regression:
    """Estimate the mean of y (n,) given x, of shape (n,) or (n, d), on a `grid` or `at` points.

    `loess` fits a polynomial of `degree` (1 by default) at each point by least squares, each row weighted by
    the kernel; `nadaraya_watson` is its degree 0. The window is a `bandwidth` (Gaussian by default, and
    chosen by leave-one-out if none is given) or a `span`, the share of the rows that a tri-cube reaches over.
    `iterations` are Cleveland's passes against outliers in y. `knn` is the mean of the `k` nearest rows.

    `variance` is y_bandwidth^2 plus the weighted variance of y in the window, `y_bandwidth` being by default
    the normal rule on the residuals. The mean is within 1e-7 of y's range of the formula's value, and with
    one predictor costs time linear in rows and points.
    """
    given_x = as_rows("x", x)
    count, dims = given_x.shape
    given_y, given_weights = as_column("y", y, count), as_weights(weights, count)
    target, y_bandwidth = as_target(grid, at, given_x), as_y_bandwidth(y_bandwidth)
    extras: frozenset[RegressionExtra] = as_choices("include", include, RegressionExtra)
    confidence = as_share("confidence", confidence)
    plan: nearest.NearestPlan | polynomial.LocalPlan
    if as_choice("method", method, RegressionMethod) == "knn":
        refuse_unused(
            method,
            degree=degree,
            bandwidth=bandwidth,
            span=span,
            kernel=kernel,
            iterations=iterations or None,
        )
        plan = as_nearest_plan(k, extras, count, dims)
    else:
        refuse_unused(method, k=k)
        plan = as_local_plan(method, degree, bandwidth, span, kernel, iterations, extras, dims)
    request = Request(confidence if "band" in extras else None, "slope" in extras, y_bandwidth is None)
    outputs = 2 + 2 * ("band" in extras) + dims * (("slope" in extras) + (not target.on_grid))
    work.declare(plan.seconds(count, dims, target.likely_count, request), target.count * outputs)

    sample = read_sample(given_x, given_weights)
    rows = Rows.of(sample, read_sample(given_y[:, None], field="y"))
    queries = target.queries(sample, step=_grid_step(sample, target))
    estimate = plan.run(rows, queries, request)

    if y_bandwidth is None:
        assert estimate.residuals is not None
        y_bandwidth = rows.scale * _normal_rule(estimate.residuals, rows.in_order.weights, sample.effective_n)
    notes = (*_coverage(sample, target, queries), *_missing_band(estimate))
    return _in_units_of_y(estimate, rows, queries, y_bandwidth, span, notes)


def _in_units_of_y(
    estimate: Estimate,
    rows: Rows,
    queries: Queries,
    y_bandwidth: float,
    span: float | None,
    notes: tuple[Notice, ...],
) -> Regression:
    def level(z: Floats) -> Floats:
        return shaped(queries, rows.centre + rows.scale * z)

    band, slopes, choice = estimate.band, estimate.slopes, estimate.choice
    with np.errstate(over="ignore"):
        variance = np.square(y_bandwidth) + rows.scale * (rows.scale * np.maximum(estimate.spread, 0.0))
        return Regression(
            n=len(rows.x),
            axes=queries.axes,
            at=reported_points(queries),
            mean=level(estimate.mean),
            variance=shaped(queries, variance),
            bandwidth=estimate.bandwidth,
            span=None if span is None else float(span),
            k=estimate.k,
            y_bandwidth=y_bandwidth,
            band=band and Band(level(band.lower), level(band.upper)),
            slope=None
            if slopes is None
            else shaped(queries, rows.scale * (slopes.T if rows.dims > 1 else slopes[0])),
            candidates=choice.candidates if choice else None,
            scores=rows.scale * (rows.scale * choice.scores) if choice else None,
            warnings=(*(choice.warnings if choice else ()), *notes, *estimate.warnings),
        )


def _grid_step(sample: Sample, target: Target) -> Floats | None:
    """How fine a default grid should be, so that a far x does not leave the rest in one cell."""
    if not target.on_grid or target.points is not None:
        return None
    return np.array(
        [(column.iqr or column.range or 1.0) / GRID_STEPS_A_QUARTILE_RANGE for column in sample.columns]
    )


def _normal_rule(residuals: Floats, weights: Floats | None, effective_n: float) -> float:
    variance = np.average(np.square(residuals - np.average(residuals, weights=weights)), weights=weights)
    return normal_factor(effective_n) * math.sqrt(variance * effective_n / max(effective_n - 1, 1e-9))


def _coverage(sample: Sample, target: Target, queries: Queries) -> tuple[Notice, ...]:
    """Warnings of points outside the data, and of data outside a grid whose ends were left to the default."""
    notes = []
    if target.at_data and sample.kept is None:
        return ()
    if outside := np.count_nonzero(~_inside(queries.points, sample.low, sample.high)):
        message = f"{outside:,} of the points lie outside the range of x, where the fit is an extrapolation."
        notes.append(Notice("outside_data", message))
    if queries.axes is not None and target.low is None and target.high is None:
        low, high = np.array([axis[[0, -1]] for axis in queries.axes]).T
        if (low > sample.low).any() or (high < sample.high).any():
            left_out = np.count_nonzero(~_inside(sample.x, low, high))
            message = f"{left_out:,} rows of x lie far out, beyond the grid. Set its ends to take them in."
            notes.append(Notice("rows_outside_grid", message))
    return tuple(notes)


def _missing_band(estimate: Estimate) -> tuple[Notice, ...]:
    if estimate.band is None or not (count := np.count_nonzero(np.isnan(estimate.band.lower))):
        return ()
    message = f"At {count:,} of the points the window holds too few rows for a band. Widen it to get one."
    return (Notice("no_band", message),)


def _inside(points: Floats, low: Floats, high: Floats) -> Flags:
    return np.asarray(((points >= low) & (points <= high)).all(axis=1))
