"""The conditions of `where`: a range or values of one column, or a polygon on two."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Flags, Floats
from kde_core.problems import InputError
from worker.datasets import Array, Column, Dataset, days


def gated_names(condition: Mapping[str, Any]) -> list[str]:
    return list(condition["columns"]) if "polygon" in condition else [condition["column"]]


@dataclass(frozen=True)
class Gate:
    """One condition, with its columns found and its dates turned into numbers."""

    columns: tuple[Column, ...]
    invert: bool
    limits: tuple[float, float] | None = None
    values: list[Any] | None = None
    polygon: list[list[float]] | None = None

    @classmethod
    def of(cls, condition: Mapping[str, Any], dataset: Dataset, field: str) -> Self:
        """Check a condition against the dataset's description."""
        invert = condition.get("invert", False)
        if "values" in condition:
            column = dataset.column(condition["column"], field)
            values = condition["values"]
            if column.type != "text":
                values = [_number(value, column, f"{field}/values") for value in values]
            return cls((column,), invert, values=values)
        columns = tuple(dataset.numeric_column(name, field) for name in gated_names(condition))
        if "polygon" in condition:
            return cls(columns, invert, polygon=condition["polygon"])
        low = _number(condition.get("min", -math.inf), columns[0], f"{field}/min")
        high = _number(condition.get("max", math.inf), columns[0], f"{field}/max")
        if low > high:
            raise InputError(field, "`min` is above `max`, so no row is between them. Swap them.")
        return cls(columns, invert, limits=(low, high))

    @property
    def keeps_gaps(self) -> bool:
        """A missing cell is none of the values, but may lie on either side of a limit."""
        return self.invert and self.values is not None

    def keeps(self, dataset: Dataset, cells: Mapping[Column, Array]) -> Flags:
        """Which rows pass, given the compensated and transformed cells of each column."""
        values = cells[self.columns[0]]
        inside: Flags
        if self.limits:
            low, high = _as_held(self.limits, values)
            inside = (values >= low) & (values <= high)
        elif self.polygon:
            inside = _in_polygon(self.polygon, values, cells[self.columns[1]])
        else:
            inside = np.isin(values, np.concatenate(self._sought(dataset, values)))
        return ~inside if self.invert else inside

    def absent(self, dataset: Dataset, cells: Mapping[Column, Array]) -> str | None:
        """The first of `values` that no row has, as a message gives it."""
        column = self.columns[0]
        for value, sought in zip(self.values or (), self._sought(dataset, cells[column]), strict=True):
            if column.type == "text" and not len(sought):
                return repr(value) if isinstance(value, str) else _spellings(value)[0]
            if column.type != "text" and sought[0] not in cells[column]:
                return column.shown(value)
        return None

    def _sought(self, dataset: Dataset, cells: Array) -> list[Array]:
        """For each of `values`, what the cells that match it hold."""
        if self.columns[0].type != "text":
            return [_as_held([value], cells) for value in self.values or ()]
        words = dataset.words(self.columns[0])
        codes = (map(words.code, _spellings(value)) for value in self.values or ())
        return [np.array([code for code in each if code is not None], np.int32) for each in codes]

    def bounds(self) -> dict[Column, list[float]]:
        """The finite numbers of a range or polygon, by column."""
        if self.polygon:
            return dict(zip(self.columns, map(list, zip(*self.polygon, strict=True)), strict=True))
        return {self.columns[0]: list(filter(math.isfinite, self.limits))} if self.limits else {}


def _spellings(value: Any) -> list[str]:
    """The cells of a text column that a value from a request stands for."""
    if isinstance(value, bool):
        return [str(value).lower(), str(value), str(value).upper()]
    return list({value, value.strip()}) if isinstance(value, str) else [str(value).removesuffix(".0")]


def _as_held(numbers: ArrayLike, cells: Array) -> Floats:
    """In a float32 column, 0.1 means the cell that prints as 0.1, which is a little more."""
    given = np.asarray(numbers, np.float64)
    if cells.dtype != np.float32:
        return given
    with np.errstate(over="ignore"):
        nearest = given.astype(np.float32)
    return np.where(nearest.astype(str).astype(np.float64) == given, nearest, given)


def _number(value: Any, column: Column, field: str) -> Any:
    """A value from a request, on the axis of a column of numbers or dates."""
    if not isinstance(value, str):
        return value
    try:
        number = days(datetime.fromisoformat(value)) if column.type == "date" else float(value)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        form = "a date such as 2024-03-31" if column.type == "date" else "a number"
        raise InputError(field, f"{value!r} cannot be compared with column {column.name!r}. Give {form}.")
    return number


def _in_polygon(polygon: list[list[float]], x: Array, y: Array) -> Flags:
    """The even-odd rule: a ray to the right from a point inside crosses an odd number of edges.

    Points on an edge are inside, as in Gating-ML, which matters on channels of whole numbers.
    """
    across, up = np.transpose(polygon)
    corners = np.column_stack([_as_held(across, x), _as_held(up, y)])
    odd, on_edge = np.zeros(len(x), dtype=bool), np.zeros(len(x), dtype=bool)
    for edge in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        (x0, y0), (x1, y1) = sorted(edge, key=lambda corner: corner[1])
        rows = np.flatnonzero((y >= y0) & (y <= y1))
        beside, level = x[rows], y[rows]
        with np.errstate(all="ignore"):
            side = (x1 - x0) * (level - y0) - (y1 - y0) * (beside - x0)
        odd[rows] ^= (side > 0) & (level < y1)
        on_edge[rows] |= (side == 0) & (beside >= min(x0, x1)) & (beside <= max(x0, x1))
    return odd | on_edge
