"""`select_bandwidth`, and the same choice as other estimators make it."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Floats
from kde_core.bandwidth import guards, plug_in
from kde_core.bandwidth.rules import RULES, dimension_factor
from kde_core.bandwidth.validated import Choice, Criterion, cross_validate, scan_for
from kde_core.column import Column, axis_name
from kde_core.inputs import LARGEST, Sample, as_choice, as_list, as_rows, as_weights, as_widths, read_sample
from kde_core.kernels import KERNELS, Kernel, KernelName, Shape
from kde_core.problems import InputError, Notice
from kde_core.sums import sweep
from kde_core.sums.paths import rough_seconds

Method = Literal["auto", "normal", "scott", "silverman", "sheather_jones", "isj", "loo", "lscv"]

NARROWEST = 1e-280  # A spread below this leaves no room for the search beneath it.


@dataclass(frozen=True)
class BandwidthSelection:
    """`bandwidth` has one number for each axis, as have the `rules` of thumb given for comparison.

    `method` is the one that decided. Cross-validation adds its curve: `scores` at `candidates`, which are
    bandwidths of the first axis.
    """

    n: int
    bandwidth: Floats
    method: str
    candidates: Floats | None
    scores: Floats | None
    rules: dict[str, Floats]
    warnings: tuple[Notice, ...]


def select_bandwidth(
    x: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    kernel: KernelName = "gaussian",
    shape: Shape = "radial",
    method: Method = "auto",
    candidates: ArrayLike | None = None,
    robust: bool = True,
) -> BandwidthSelection:
    """Choose the bandwidth of a density estimate of `x`, of shape (n,) or (n, d).

    `normal`, `scott` and `silverman` are rules of thumb; `sheather_jones` and `isj` estimate the density's
    curvature; `auto` combines those two, guarded against saturated and rounded values. `loo` maximises the
    leave-one-out likelihood and `lscv` minimises the estimated squared error, among the `candidates` or over
    all bandwidths, with guards unless `robust` is false. `auto` with candidates is `loo`.
    """
    rows = as_rows("x", x)
    shares = as_weights(weights, len(rows))
    profile = KERNELS[as_choice("kernel", kernel, KernelName)]
    shape, method = as_choice("shape", shape, Shape), as_choice("method", method, Method)
    if not isinstance(robust, bool | np.bool_):
        raise InputError("robust", f"robust must be true or false, not {robust!r}.")
    trials = None
    if candidates is not None:
        method = "loo" if method == "auto" else method
        if method not in get_args(Criterion):
            raise InputError(
                "candidates", f"{method} takes no candidates. Leave them out, or use loo or lscv."
            )
        trials = as_list("candidates", candidates)
        trials = as_widths("candidates", trials, len(trials))
    (n, dims), count = rows.shape, None if trials is None else len(trials)
    seconds = selection_seconds(n, dims, profile, method, weighted=shares is not None, candidates=count)
    work.declare(seconds, 4 * dims + 2 * (count or scan_for(dims).typical_count))

    sample = read_sample(rows, shares)
    choice = choose_bandwidth(sample, profile, shape, method, trials, robust)
    factor = profile.canonical_ratio(dims, shape) * dimension_factor(sample.effective_n, dims)
    rules = {name: factor * np.array([rule(axis) for axis in sample.columns]) for name, rule in RULES.items()}
    return BandwidthSelection(
        sample.n, choice.bandwidth, choice.method, choice.candidates, choice.scores, rules, choice.warnings
    )


def selection_seconds(
    rows: int,
    dims: int,
    kernel: Kernel,
    method: Method,
    weighted: bool = False,
    candidates: int | None = None,
) -> float:
    """What a selection costs on one core, for `work.declare`."""
    seconds = dims * ((1e-4 if method in RULES else 1e-3) + rows * (1.5e-7 if weighted else 3e-8))
    if method not in get_args(Criterion):
        return seconds
    count = candidates or scan_for(dims).typical_count
    if dims == 1 and kernel.gaussian:
        return seconds + count * 4e-4
    one_by_one = count * rough_seconds(rows, rows, dims, kernel)
    swept = sweep.rough_seconds(rows, dims, count) * (1 if candidates else 3)
    return seconds + (one_by_one if kernel.compact else min(one_by_one, swept))


def _check_spread(sample: Sample, method: Method) -> None:
    for axis, column in enumerate(sample.columns):
        name, cure = axis_name(axis, sample.dims), "Give the bandwidth as a number."
        if sample.n == 1:
            raise InputError("x", f"A single row has no spread from which to choose a bandwidth. {cure}")
        if column.range == 0 and method != "silverman":
            raise InputError(
                "x",
                f"All values of {name} are equal ({column.values[0]:g}): constant data has no spread from "
                f"which to choose a bandwidth. {cure}",
            )
        if column.range > 0 and not column.has_spread:
            raise InputError("weights", f"All but a trace of the weight is on a single row. {cure}")
        if 0 < (column.iqr or column.range) < NARROWEST:
            raise InputError("x", f"The spread of {name} is under {NARROWEST:g}. Rescale it.")


def choose_bandwidth(
    sample: Sample,
    kernel: Kernel,
    shape: Shape,
    method: Method,
    candidates: Floats | None = None,
    robust: bool = True,
) -> Choice:
    """The choice of `select_bandwidth`, for an estimator that has checked its input already."""
    _check_spread(sample, method)
    if method == "loo" or method == "lscv":
        return cross_validate(sample, kernel, shape, method, candidates, robust)
    ratio, choices = kernel.canonical_ratio(sample.dims, shape), []
    for axis, column in enumerate(sample.columns):
        with work.stage(1 / (sample.dims - axis)):
            choices.append(_choose_axis(column, axis_name(axis, sample.dims), sample.dims, ratio, method))
    bandwidths, methods, warnings = zip(*choices, strict=True)
    decided = methods[0] if len(set(methods)) == 1 else method
    return Choice(np.minimum(bandwidths, LARGEST), decided, sum(warnings, ()))


def _choose_axis(
    column: Column, name: str, dims: int, ratio: float, method: Method
) -> tuple[float, str, tuple[Notice, ...]]:
    """One axis's bandwidth for a kernel of this canonical `ratio`, the method that decided, and warnings."""
    warnings: tuple[Notice, ...] = ()
    if method == "auto":
        column, warnings = guards.without_pile_ups(column, name)
    factor = ratio * dimension_factor(column.n, dims)
    if method in RULES:
        if column.range == 0:
            message = f"All values of {name} are equal, so the bandwidth comes from their size, as in R."
            warnings += (Notice("constant_data", message),)
        return factor * RULES[method](column), method, warnings
    if method == "auto":
        step = guards.resolution(column)
        bandwidth, is_improved = plug_in.automatic(column, step)
        if factor * bandwidth < (floor := step * max(ratio, 1.0)):
            return floor, "resolution", (*warnings, guards.resolution_warning(step, name))
        return factor * bandwidth, "isj" if is_improved else "sheather_jones", warnings
    if method == "isj":
        if (improved := plug_in.improved_sheather_jones(column)) is not None:
            return factor * improved, method, warnings
        message = f"The equation of isj has no solution for {name}, so sheather_jones chose the bandwidth."
        warnings += (Notice("no_solution", message),)
    return factor * plug_in.sheather_jones(column), "sheather_jones", warnings
