"""The scales on which cytometry and dose data are analysed, and the way back to the instrument's units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats

Transform = Mapping[str, Any]

# Each kind with its parameters' defaults. Logicle's are those of Gating-ML 2.0 for an 18-bit instrument.
DEFAULTS: dict[str, dict[str, float]] = {
    "log10": {},
    "arcsinh": {"cofactor": 150.0},
    "logicle": {"t": 262144.0, "w": 0.5, "m": 4.5, "a": 0.0},
}
LOGICLE_ZERO = 1e-13  # Of the top. With w = 0, flowutils finds no root for values nearer to zero.
NO_ROOT = -1.0  # What flowutils gives for a value too far off the logicle scale to solve for.


@dataclass(frozen=True)
class Axis:
    """One column of `x`, as a plot needs to know it. A date axis counts days since 1970."""

    name: str
    transform: dict[str, Any] | None = None
    date: bool = False


def is_for_all(transform: Transform) -> bool:
    """Whether a request's `transform` is one for all of `x`, and not one for each named column."""
    return not all(isinstance(value, Mapping) for value in transform.values())


def with_defaults(transform: Transform) -> dict[str, Any]:
    return {"kind": transform["kind"], **DEFAULTS[transform["kind"]], **transform}


def forward(transform: Transform | None, values: ArrayLike) -> Floats:
    """Values on the transformed scale. Those that have no place on it come out NaN or infinite."""
    numbers = np.asarray(values, dtype=np.float64)
    with np.errstate(all="ignore"):
        match transform and with_defaults(transform):
            case {"kind": "log10"}:
                return np.log10(numbers)
            case {"kind": "arcsinh", "cofactor": float(cofactor) | int(cofactor)}:
                return np.arcsinh(numbers / cofactor)
            case {"kind": "logicle", "t": float(t) | int(t), "w": w, "m": m, "a": a}:
                snapped = np.where(np.abs(numbers) < LOGICLE_ZERO * t, 0, numbers)
                scale = _logicle("logicle", snapped, t=t, w=w, m=m, a=a)
                return np.where(scale == NO_ROOT, np.nan, scale)
    return numbers


def inverse(transform: Transform | None, values: ArrayLike) -> Floats:
    """Transformed values in the instrument's units."""
    numbers = np.asarray(values, dtype=np.float64)
    with np.errstate(all="ignore"):
        match transform and with_defaults(transform):
            case {"kind": "log10"}:
                return np.power(10.0, numbers)
            case {"kind": "arcsinh", "cofactor": float(cofactor) | int(cofactor)}:
                return np.sinh(numbers) * cofactor
            case {"kind": "logicle", "t": t, "w": w, "m": m, "a": a}:
                return _logicle("logicle_inverse", numbers, t=t, w=w, m=m, a=a)
    return numbers


def _logicle(function: str, numbers: Floats, **parameters: float) -> Floats:
    from flowutils import transforms

    finite = np.isfinite(numbers)
    result = np.full(numbers.shape, np.nan)
    result[finite] = getattr(transforms, function)(numbers[finite], None, **parameters)
    return result
