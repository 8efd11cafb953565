"""`estimate_density`: its options, and the result put together from the parts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Floats
from kde_core.bandwidth import Method, choose_bandwidth, selection_seconds
from kde_core.contours import DEFAULT_SHARES, Contour
from kde_core.density import adaptive as adapting
from kde_core.density import answers, notices
from kde_core.density.adaptive import Adaptive
from kde_core.density.band import confidence_band
from kde_core.density.bounds import Bounds, as_bounds, check_within, within
from kde_core.density.distribution import Distribution, mass_outside
from kde_core.density.smoother import Smoother
from kde_core.density.width import Width, as_method, as_width
from kde_core.grid import At, Band, Grid, Target, as_target, reported_points, shaped
from kde_core.inputs import Sample, as_choice, as_choices, as_list, as_rows, as_share, as_weights, read_sample
from kde_core.kernels import KERNELS, Kernel, KernelName, Shape
from kde_core.peaks import Peak, Region, Valley
from kde_core.problems import InputError, Notice
from kde_core.sums import neighbours, paths
from kde_core.sums.problem import Queries

DensityExtra = Literal["log_density", "cdf", "band", "peaks", "contours"]


@dataclass(frozen=True)
class Density:
    """Values lie on the grid `axes` or at the points `at`. `mass_outside` is the share a grid leaves out.

    An adaptive estimate's `bandwidth` is that of Abramson's pilot, or the median radius of the balloons.
    """

    n: int
    bandwidth: Floats
    axes: tuple[Floats, ...] | None
    at: Floats | None
    density: Floats
    mass_outside: float | None = None
    bandwidth_matrix: Floats | None = None
    log_density: Floats | None = None
    cdf: Floats | None = None
    quantiles: Floats | None = None
    band: Band | None = None
    peaks: tuple[Peak, ...] | None = None
    valleys: tuple[Valley, ...] | None = None
    regions: tuple[Region, ...] | None = None
    contours: tuple[Contour, ...] | None = None
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class _Options:
    kernel: Kernel
    shape: Shape
    width: Width | Method
    bounds: Floats | None
    adaptive: Adaptive | None
    target: Target
    quantiles: Floats | None
    include: frozenset[DensityExtra]
    confidence: float
    questions: answers.Questions


def estimate_density(
    x: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    kernel: KernelName = "gaussian",
    shape: Shape = "radial",
    bandwidth: ArrayLike | Method = "auto",
    bounds: Bounds | None = None,
    adaptive: Adaptive | None = None,
    grid: Grid | None = None,
    at: At = None,
    quantiles: ArrayLike | None = None,
    include: Iterable[DensityExtra] = (),
    confidence: float = 0.95,
    prominence: float = 0.02,
    search: Sequence[float | None] | None = None,
    thresholds: ArrayLike | None = None,
    contour_shares: ArrayLike = DEFAULT_SHARES,
) -> Density:
    """Estimate the density of `x`, of shape (n,) or (n, d), on a `grid` or `at` some points or "data".

        f(q) = sum_i w_i K((q - x_i) / h) / (prod(h) sum(w))

    The `bandwidth` h is a Gaussian's standard deviation and a compact kernel's half-width: a number, one for
    each axis, a matrix in squared units, or a method of `select_bandwidth`. Mass is reflected at `bounds`.
    Densities are within 1e-8 of the highest returned, and their logarithms within 1e-6 everywhere.

    Peaks are sought within `search`, and must stand out by `prominence` of the tallest. Their valleys, or the
    given `thresholds`, part the rows into regions. Contours enclose `contour_shares` of the probability.
    """
    rows = as_rows("x", x)
    n, dims = rows.shape
    shares = as_weights(weights, n)
    if adaptive is not None:
        adapting.check_adaptive(adaptive, n)
    extras = as_choices("include", include, DensityExtra)
    options = _Options(
        KERNELS[as_choice("kernel", kernel, KernelName)],
        as_choice("shape", shape, Shape),
        as_method(bandwidth) if isinstance(bandwidth, str) else as_width(bandwidth, dims),
        as_bounds(bounds, dims),
        adaptive,
        as_target(grid, at, rows),
        None if quantiles is None else _as_quantiles(quantiles),
        extras,
        as_share("confidence", confidence),
        answers.as_questions(extras, dims, prominence, search, thresholds, contour_shares),
    )
    _refuse_combinations(options, dims)
    columns = (
        1 + len(extras - {"peaks", "contours"}) + ("band" in extras) + (0 if options.target.on_grid else dims)
    )
    work.declare(_seconds(options, n, dims, shares is not None), options.target.count * columns)

    sample = read_sample(rows, shares)
    if adaptive is not None and adaptive.kind == "balloon":
        return _balloon(sample, options, adapting.balloon_neighbours(adaptive, sample.n))
    smoother, warnings = _fit(sample, options)
    with work.stage(1 / (1 + options.questions.passes)):
        result = _evaluate(smoother, options, warnings)
    return _with_answers(result, smoother, options.questions)


def _as_quantiles(quantiles: ArrayLike) -> Floats:
    return np.array([as_share("quantiles", share) for share in as_list("quantiles", quantiles).tolist()])


def _refuse_combinations(options: _Options, dims: int) -> None:
    on_a_line: list[tuple[str, str]] = [
        ("include", name) for name in ("cdf", "band", "peaks") if name in options.include
    ]
    on_a_line += [("quantiles", "quantiles")] * (options.quantiles is not None)
    on_a_line += [("thresholds", "thresholds")] * (options.questions.thresholds is not None)
    if dims > 1 and on_a_line:
        field, name = on_a_line[0]
        raise InputError(field, f"{name} needs one dimension, but x has {dims}. Give a single column.")
    tilted = isinstance(options.width, Width) and options.width.correlation is not None
    if tilted and options.shape == "product" and not options.kernel.gaussian:
        raise InputError(
            "shape", "A product kernel follows the axes, so a matrix cannot tilt it. Use radial."
        )
    if options.adaptive is not None and options.adaptive.kind == "balloon":
        chosen = {
            "bandwidth": options.width != "auto",
            "kernel": options.kernel not in (KERNELS["gaussian"], KERNELS["boxcar"]),
            "shape": options.shape != "radial",
            "bounds": options.bounds is not None,
        }
        in_a_plane = [("include", "contours")] * ("contours" in options.include)
        for field, name in [(field, field) for field in chosen if chosen[field]] + on_a_line + in_a_plane:
            raise InputError(
                field,
                f"The balloon estimate counts the rows in a ball and has no finite integral, so it takes no "
                f"{name}. Leave that out, or choose abramson.",
            )


def _seconds(options: _Options, n: int, dims: int, weighted: bool) -> float:
    kernel, count = options.kernel, options.target.likely_count
    if options.adaptive is not None and options.adaptive.kind == "balloon":
        return neighbours.rough_seconds(n, count, dims, adapting.balloon_neighbours(options.adaptive, n))
    passes = 1 + (options.bounds is not None) + ("band" in options.include)
    seconds = passes * paths.rough_seconds(n, count, dims, kernel, scaled=options.adaptive is not None)
    seconds += options.questions.passes * paths.rough_seconds(
        n, answers.ROUGH_POINTS, dims, kernel, scaled=options.adaptive is not None
    )
    if options.adaptive is not None:
        seconds += paths.rough_seconds(n, n, dims, kernel)
    if "cdf" in options.include or options.quantiles is not None:
        seconds += paths.rough_seconds(n, count, dims, kernel, scaled=True)
    if isinstance(options.width, str):
        seconds += selection_seconds(n, dims, kernel, options.width, weighted)
    return seconds


def _fit(sample: Sample, options: _Options) -> tuple[Smoother, tuple[Notice, ...]]:
    if options.bounds is not None:
        check_within(sample, options.bounds)
    warnings: tuple[Notice, ...] = ()
    if isinstance(width := options.width, str):
        with work.stage(0.5):
            choice = choose_bandwidth(sample, options.kernel, options.shape, width)
        width, warnings = Width(choice.bandwidth), choice.warnings
    smoother = Smoother(
        sample, options.kernel, options.shape, width.bandwidth, width.correlation, options.bounds
    )
    if options.adaptive is not None:
        with work.stage(0.5):
            smoother = adapting.abramson(smoother)
    return smoother, warnings


def _evaluate(smoother: Smoother, options: _Options, warnings: tuple[Notice, ...]) -> Density:
    sample, target, include = smoother.sample, options.target, options.include
    queries = target.queries(sample, margin=smoother.margin, step=smoother.step, bounds=options.bounds)
    integrate = "cdf" in include or options.quantiles is not None
    with work.stage(1 / (1 + integrate + ("band" in include))):
        logs = smoother.log_density(queries, paths.LOG_TOLERANCE if "log_density" in include else math.inf)
    result = _from_logs(sample, smoother.bandwidth, queries, logs, include)
    warnings += result.warnings
    if queries.axes is not None:
        result = replace(result, mass_outside=(outside := mass_outside(smoother, queries.axes)))
        warnings += notices.about_grid(target, queries.axes, smoother.step, outside)
    if "band" in include:
        with work.stage(1 / (1 + integrate)):
            result = replace(
                result, band=confidence_band(smoother, queries, result.density, options.confidence)
            )
    if integrate:
        distribution = Distribution(smoother)
        if "cdf" in include:
            with work.stage(0.8):
                result = replace(result, cdf=distribution.cdf(queries.points[:, 0]))
        if options.quantiles is not None:
            result = replace(result, quantiles=distribution.quantiles(options.quantiles))
    matrix = options.width.matrix if isinstance(options.width, Width) else None
    return replace(result, bandwidth_matrix=matrix, warnings=warnings)


def _with_answers(result: Density, smoother: Smoother, questions: answers.Questions) -> Density:
    if questions.contour_shares is not None:
        contours, warnings = answers.contours(smoother, questions.contour_shares, result.axes, result.density)
        return replace(result, contours=contours, warnings=result.warnings + warnings)
    peaks, valleys, regions, warnings = answers.populations(smoother, questions)
    return replace(result, peaks=peaks, valleys=valleys, regions=regions, warnings=result.warnings + warnings)


def _balloon(sample: Sample, options: _Options, k: int) -> Density:
    queries = options.target.queries_without_bandwidth(sample)
    logs, radii = adapting.balloon(sample, queries, k)
    result = _from_logs(sample, np.full(sample.dims, np.median(radii)), queries, logs, options.include)
    if queries.axes is None:
        return result
    ends = np.array([(axis[0], axis[-1]) for axis in queries.axes])
    outside = float(np.average(~within(sample.x, ends), weights=sample.weights))
    warnings = notices.about_grid(options.target, queries.axes, None, outside)
    return replace(result, mass_outside=outside, warnings=result.warnings + warnings)


def _from_logs(
    sample: Sample, bandwidth: Floats, queries: Queries, logs: Floats, include: frozenset[DensityExtra]
) -> Density:
    with np.errstate(over="ignore"):
        density = np.exp(logs)
    wanted = "log_density" in include
    return Density(
        sample.n,
        bandwidth,
        queries.axes,
        reported_points(queries),
        shaped(queries, np.where(density < np.inf, density, np.nan)),
        log_density=shaped(queries, np.where(logs < np.inf, logs, np.nan)) if wanted else None,
        warnings=notices.about_values(logs, density, wanted),
    )
