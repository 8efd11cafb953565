"""The bandwidth that cross-validation prefers: which rows are scored, and where the search may go."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats
from kde_core.bandwidth import guards, rules
from kde_core.bandwidth.cross_validation import CrossValidation
from kde_core.bandwidth.search import THRIFTY, Curve, Scan, search
from kde_core.column import Column, axis_name, median
from kde_core.inputs import LARGEST, Sample
from kde_core.kernels import KERNELS, Kernel, Shape
from kde_core.problems import Notice
from kde_core.sums.neighbours import kth_distance
from kde_core.sums.sites import Sites

Criterion = Literal["loo", "lscv"]

DEEPEST = 2.0**-12  # The search goes down to this fraction of Scott's rule.


@dataclass(frozen=True)
class Choice:
    """A bandwidth for each axis, the method that decided, and its curve if it has one."""

    bandwidth: Floats
    method: str
    warnings: tuple[Notice, ...] = ()
    candidates: Floats | None = None
    scores: Floats | None = None


def scan_for(dims: int, together: bool = False) -> Scan:
    """The first scan around Scott's rule. Fine structure is easier to detect in one dimension."""
    if dims == 1:
        return Scan(5, 4)
    return Scan(3, 4, together) if together else THRIFTY


def cross_validate(
    sample: Sample,
    kernel: Kernel,
    shape: Shape,
    criterion: Criterion,
    candidates: Floats | None,
    robust: bool,
) -> Choice:
    """Candidates serve every axis alike. Without them, the axes keep the proportions of Scott's rule."""
    dims, ratio = sample.dims, kernel.canonical_ratio(sample.dims, shape)
    x, weights, columns, warnings = _rows(sample, robust)
    reference = np.array([rules.scott(axis) * rules.dimension_factor(axis.n, dims) for axis in columns])
    steps = np.array([guards.resolution(axis) if robust else 0.0 for axis in columns])
    floors = steps * max(ratio, 1.0)
    guess = np.maximum(reference * ratio, floors)
    aspect = guess / guess[0] if candidates is None else np.ones(dims)
    floor, coarsest = float((floors / aspect).max()), int((floors / aspect).argmax())

    validation = CrossValidation(x, weights, kernel, shape, aspect)
    if robust and criterion == "loo":
        with work.stage(0.02):
            isolated = _isolated(x, columns, np.maximum(reference, steps))
        if count := int(np.count_nonzero(isolated)):
            validation = replace(validation, scored=(~isolated).astype(np.float64))
            warnings += (guards.isolation_warning(count),)
    widening = 1.0
    if criterion == "lscv" and not kernel.gaussian:
        validation, widening = replace(validation, kernel=KERNELS["gaussian"]), ratio

    # Least squares are searched in units of the guess's volume, where they cannot overflow.
    log_unit = float(validation.log_cell(guess[:1])[0])

    def losses(trials: Floats) -> Floats:
        if criterion == "loo":
            return -validation.likelihoods(trials)
        errors = validation.squared_errors(trials / widening)
        with np.errstate(over="ignore"):
            return errors * np.exp(log_unit - validation.log_cell(trials / widening))

    if candidates is None:
        widest = max(axis.range / share for axis, share in zip(columns, aspect, strict=True))
        highest = min(max(4 * max(ratio, 1.0) * widest, floor), LARGEST / aspect.max())
        lowest = max(floor, DEEPEST * guess[0])
        curve = search(losses, guess[0], lowest, highest, scan_for(dims, validation.shares_work(6)))
    else:
        curve = Curve(candidates, losses(candidates))
    best = curve.bandwidth
    if best < floor or (best == floor and candidates is None):
        allowed = curve.candidates >= floor
        best = Curve(curve.candidates[allowed], curve.losses[allowed]).bandwidth if allowed.any() else floor
        warnings += (guards.resolution_warning(steps[coarsest], axis_name(coarsest, dims)),)
    else:
        warnings += curve.edge_warnings()
    with np.errstate(over="ignore", invalid="ignore"):
        scores = -curve.losses if criterion == "loo" else curve.losses * np.exp(-log_unit)
    if missing := int(np.count_nonzero(~np.isfinite(scores))):
        warnings += (_missing_warning(missing, kernel.compact and criterion == "loo"),)
    scores = np.where(np.isfinite(scores), scores, np.nan)
    return Choice(best * aspect, criterion, warnings, curve.candidates, scores)


def _rows(sample: Sample, robust: bool) -> tuple[Floats, Floats | None, list[Column], tuple[Notice, ...]]:
    """The rows that take part, their weights, their sorted columns, and what was set aside."""
    columns = sample.columns
    warnings: tuple[Notice, ...] = ()
    if robust:
        guarded = [guards.without_pile_ups(axis, axis_name(i, sample.dims)) for i, axis in enumerate(columns)]
        trimmed, warnings = [axis for axis, _ in guarded], sum((found for _, found in guarded), ())
    if sample.dims == 1:
        (column,) = trimmed if warnings else columns
        return column.values[:, None], column.weights, [column], warnings
    if warnings:
        kept = np.all([np.isin(axis, left.values) for axis, left in zip(sample.x.T, trimmed, strict=True)], 0)
        x, weights = sample.x[kept], None if sample.weights is None else sample.weights[kept]
        rest = Column.of_axes(x, weights) if len(x) else []
        if rest and all(axis.has_spread for axis in rest):
            return x, weights, rest, warnings
    return sample.x, sample.weights, columns, ()


def _isolated(x: Floats, columns: list[Column], units: Floats) -> Flags:
    """Whether each row's nearest distinct row is beyond twice the diagonal of a box of sides `units`.

    In many dimensions most rows are, so it must also be beyond twice the median such distance.
    """
    if len(columns) == 1:
        return columns[0].gaps() > guards.ISOLATION * float(units[0])
    sites = Sites.distinct(x)
    gaps = sites.for_each_row(kth_distance(sites.points, sites.points, 2, units))
    return gaps > guards.ISOLATION * max(math.sqrt(len(columns)), median(gaps.copy()))


def _missing_warning(count: int, is_window_empty: bool) -> Notice:
    cause = "some row has no neighbour in its window" if is_window_empty else "it is too large for a float"
    return Notice("no_score", f"The score of {count:,} of the candidates is left out, since {cause}.")
