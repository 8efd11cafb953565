"""The options of a regression, checked against each other."""

import math
from numbers import Real
from typing import Literal

from numpy.typing import ArrayLike

from kde_core.inputs import LARGEST, as_choice, as_list, as_whole, as_widths
from kde_core.kernels import KERNELS, KernelName
from kde_core.problems import InputError
from kde_core.regression.nearest import NearestPlan
from kde_core.regression.polynomial import LocalPlan

RegressionMethod = Literal["nadaraya_watson", "loess", "knn"]
RegressionSelector = Literal["loo"]
RegressionExtra = Literal["band", "slope"]

NO_SLOPE = "A local mean has no slope. Use method loess, with degree 1 or 2."
MAX_DEGREE = 2
MAX_ITERATIONS = 50
MAX_TERMS = 70  # Of a local polynomial: a quadratic in 10 predictors, or a plane in 69.


def as_local_plan(
    method: RegressionMethod,
    degree: int | None,
    bandwidth: ArrayLike | RegressionSelector | None,
    span: float | None,
    kernel: KernelName | None,
    iterations: int,
    extras: frozenset[RegressionExtra],
    dims: int,
) -> LocalPlan:
    usual = 1 if method == "loess" else 0
    degree = usual if degree is None else as_whole("degree", degree, 0, MAX_DEGREE)
    if method == "nadaraya_watson" and degree:
        raise InputError(
            "degree", f"nadaraya_watson is the local mean. For degree {degree}, use method loess."
        )
    if "slope" in extras and not degree:
        raise InputError("include", NO_SLOPE)
    if (terms := math.comb(dims + (2 if "band" in extras else degree), dims)) > MAX_TERMS:
        field, cure = (
            ("include", "leave out the band") if "band" in extras else ("degree", "lower the degree")
        )
        message = f"The local polynomial would have {terms:,} terms, and can have {MAX_TERMS}."
        raise InputError(field, f"{message} Use fewer predictors, or {cure}.")

    name = as_choice(
        "kernel", ("gaussian" if span is None else "tricube") if kernel is None else kernel, KernelName
    )
    if span is not None:
        if bandwidth is not None:
            raise InputError("span", "span and bandwidth both set the window. Give only one of them.")
        if isinstance(span, bool) or not isinstance(span, Real) or not 0 < span <= 1:
            raise InputError("span", f"span is a share of the rows: above 0 and at most 1, not {span!r}.")
        if not KERNELS[name].compact:
            raise InputError(
                "kernel",
                f"A span ends at a row, but the {name} kernel never ends. Use a bandwidth, or tricube.",
            )
    if isinstance(bandwidth, str):
        as_choice("bandwidth", bandwidth, RegressionSelector)
    widths = (
        None if bandwidth is None or isinstance(bandwidth, str) else as_widths("bandwidth", bandwidth, dims)
    )
    passes = as_whole("iterations", iterations, 0, MAX_ITERATIONS)
    return LocalPlan(degree, KERNELS[name], widths, None if span is None else float(span), passes)


def as_nearest_plan(
    k: ArrayLike | Literal["auto"] | None, extras: frozenset[RegressionExtra], rows: int, dims: int
) -> NearestPlan:
    if "slope" in extras:
        raise InputError("include", NO_SLOPE)
    if isinstance(k, str):
        as_choice("k", k, Literal["auto"])
    plan = NearestPlan(None if k is None or isinstance(k, str) else as_list("k", k))
    plan.counts(rows, dims)
    return plan


def refuse_unused(method: RegressionMethod, **options: object) -> None:
    """Refuse the first of `options` that was given, since it means nothing to `method`."""
    for name, value in options.items():
        if value is not None:
            raise InputError(
                name, f"{name} has no meaning for method {method}. Leave it out, or change the method."
            )


def as_y_bandwidth(value: float | None) -> float | None:
    if value is not None and (
        isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= LARGEST
    ):
        raise InputError("y_bandwidth", f"y_bandwidth must be a finite number of at least 0, not {value!r}.")
    return None if value is None else float(value)
