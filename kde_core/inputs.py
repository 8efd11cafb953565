"""Checks that the estimators share.

The `as_*` functions look at options and shapes alone, and stand before `work.declare`. The `read_*` functions
look at every value, and stand after it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Flags, Floats
from kde_core.column import Column
from kde_core.problems import InputError
from kde_core.sums.ends import extent

T = TypeVar("T")
Numbers = NDArray[Any]  # Of any real type, and not yet read.

MAX_CANDIDATES = 1_000
LARGEST = 1e300  # Beyond this, differences and reciprocals overflow.


def as_choice(field: str, value: T, choices: Any) -> T:
    """`value`, if it is one of the `Literal` type `choices`."""
    if not isinstance(value, str) or value not in get_args(choices):
        raise InputError(field, f"{field} cannot be {value!r}. Choose from {', '.join(get_args(choices))}.")
    return value


def as_choices(field: str, values: Iterable[T], choices: Any) -> frozenset[T]:
    """Several of the `Literal` type `choices`. A lone name counts as a list of one."""
    names: Iterable[Any] = [values] if isinstance(values, str) else values
    return frozenset(as_choice(field, name, choices) for name in names)


def as_whole(field: str, value: object, least: int = 1, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        allowed = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(field, f"{field} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def as_share(field: str, value: object) -> float:
    """A number strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(field, f"{field} must be a number between 0 and 1, not {value!r}.")
    return float(value)


def as_numbers(field: str, values: ArrayLike) -> Numbers:
    """`values` as an array of real numbers. An array is neither copied nor read."""
    if np.ma.is_masked(values):
        raise InputError(field, f"{field} has masked values. Leave those rows out.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(field, f"The rows of {field} differ in length. Give each the same.") from None
    if array.dtype.kind not in "fiub":
        raise InputError(field, f"{field} must hold only numbers. Convert or leave out the other values.")
    return array


def as_rows(field: str, values: ArrayLike) -> Numbers:
    """A list of numbers or of rows, as shape (n, d)."""
    array = as_numbers(field, values)
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(field, f"{field} must be a list of numbers or of rows, with at least one number.")
    return array[:, None] if array.ndim == 1 else array


def as_column(field: str, values: ArrayLike, rows: int) -> Numbers:
    """One number for each row of x."""
    array = as_numbers(field, values)
    if array.shape != (rows,):
        raise InputError(
            field, f"{field} has shape {array.shape}. Give one number for each of the {rows:,} rows of x."
        )
    return array


def as_weights(weights: ArrayLike | None, rows: int) -> Numbers | None:
    return None if weights is None else as_column("weights", weights, rows)


def as_list(field: str, values: ArrayLike, most: int = MAX_CANDIDATES) -> Floats:
    """A short list of finite numbers. A lone number counts as a list of one."""
    array = np.atleast_1d(as_numbers(field, values))
    if array.ndim != 1 or not 1 <= len(array) <= most:
        raise InputError(field, f"{field} must be a flat list of 1 to {most:,} numbers.")
    return read_values(field, array.astype(np.float64))


def as_per_axis(field: str, value: ArrayLike, dims: int) -> Floats:
    """One finite number for all axes or one for each, as shape (d,)."""
    array = as_numbers(field, value)
    if array.shape not in ((), (1,), (dims,)):
        raise InputError(field, f"{field} must be one number, or one for each axis: x has {dims}.")
    if not (np.abs(array := np.full(dims, array, dtype=np.float64)) <= LARGEST).all():
        raise InputError(field, f"{field} must be finite, and at most {LARGEST:g} in size.")
    return array


def as_widths(field: str, value: ArrayLike, dims: int) -> Floats:
    """One positive number for all axes or one for each, as shape (d,)."""
    widths = as_per_axis(field, value, dims)
    if widths.min() < 1 / LARGEST:
        raise InputError(field, f"{field} must be above 0 (at least {1 / LARGEST:g}), not {widths.min():g}.")
    return widths


@dataclass(frozen=True)
class Sample:
    """The rows that count: x of shape (n, d), and weights in (0, 1] or None for equal ones.

    `low` and `high` are the ends of each axis. `kept` marks these rows among those given, if any had weight
    0.
    """

    x: Floats
    weights: Floats | None
    low: Floats
    high: Floats
    kept: Flags | None = None

    @property
    def n(self) -> int:
        return len(self.x)

    @property
    def dims(self) -> int:
        return int(self.x.shape[1])

    @cached_property
    def columns(self) -> list[Column]:
        """Each axis in ascending order."""
        return Column.of_axes(self.x, self.weights)

    @cached_property
    def total(self) -> float:
        """The sum of the weights."""
        return float(self.n if self.weights is None else self.weights.sum())

    @cached_property
    def effective_n(self) -> float:
        """Kish's effective number of rows."""
        return self.total if self.weights is None else self.total**2 / float(np.square(self.weights).sum())


def read_sample(x: Numbers, weights: Numbers | None = None, field: str = "x") -> Sample:
    """Check the values of `as_rows` and `as_weights`, and leave out the rows of weight 0."""
    rows = _plain(x)
    low, high = _finite_extent(field, rows)
    if weights is None:
        return Sample(rows, None, low, high)
    shares = _plain(weights)
    (least,), (most,) = _finite_extent("weights", shares)
    if least < 0:
        row = int(np.argmax(shares < 0))
        raise InputError(f"weights/{row}", f"weights cannot be negative, but row {row} has {shares[row]:g}.")
    if most == 0:
        raise InputError("weights", "All weights are 0. Give at least one row a positive weight.")
    if least / most > 0:
        return Sample(rows, None if least == most else shares / most, low, high)
    kept = shares / most > 0
    return Sample(rows[kept], shares[kept] / most, *extent(rows[kept]), kept)


def read_values(field: str, values: Numbers) -> Floats:
    """An array of one or two dimensions as compiled loops take it, if all its values are finite."""
    array = _plain(values)
    _finite_extent(field, array)
    return array


def _finite_extent(field: str, array: Floats) -> tuple[Floats, Floats]:
    low, high = extent(array.reshape(len(array), -1))
    if not (low.min() >= -LARGEST and high.max() <= LARGEST):
        place = np.argwhere(~(np.abs(array) <= LARGEST))[0]
        path = place[:1] if array.size == len(array) else place
        raise InputError(
            "/".join([field, *map(str, path)]),
            f"{field} holds {array[tuple(place)]:g} in row {place[0]}. Values must be finite and at most "
            f"{LARGEST:g} in size: correct that row or leave it out.",
        )
    return low, high


def _plain(values: Numbers) -> Floats:
    """Contiguous float64, without a copy where it is so already.

    Numba would compile each loop again for read-only arrays. No loop writes to its input, so these are
    viewed as writable instead.
    """
    array: Floats = np.require(values, np.float64, ["C", "A"])
    if array.flags.writeable:
        return array
    interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
