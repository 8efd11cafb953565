"""The `bandwidth` option: a number, one for each axis, a matrix, or the name of a selector."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats
from kde_core.bandwidth import Method
from kde_core.inputs import as_choice, as_numbers, as_widths, read_values
from kde_core.problems import InputError


@dataclass(frozen=True)
class Width:
    """A bandwidth for each axis and, if it came as a matrix, that and any correlation in it."""

    bandwidth: Floats
    matrix: Floats | None = None
    correlation: Floats | None = None


def as_method(name: str) -> Method:
    return cast(Method, as_choice("bandwidth", name, Method))


def as_width(bandwidth: ArrayLike, dims: int) -> Width:
    """A matrix is in squared units, like a covariance: its diagonal holds each axis's bandwidth squared."""
    numbers = as_numbers("bandwidth", bandwidth)
    if numbers.ndim != 2:
        return Width(as_widths("bandwidth", numbers, dims))
    if numbers.shape != (dims, dims):
        raise InputError(
            "bandwidth", f"A bandwidth matrix must be {dims} by {dims}, as x has {dims} columns."
        )
    matrix = read_values("bandwidth", numbers).copy()
    if (np.diag(matrix) > 0).all():
        widths = np.sqrt(np.diag(matrix))
        correlation = matrix / widths / widths[:, None]
        if np.abs(correlation - correlation.T).max() < 1e-9 and np.linalg.eigvalsh(correlation)[0] > 1e-14:
            return Width(widths, matrix, correlation if np.tril(matrix, -1).any() else None)
    raise InputError(
        "bandwidth",
        "A bandwidth matrix must be symmetric and positive definite, like a covariance of full rank. "
        "For collinear data, give one bandwidth for each axis.",
    )
