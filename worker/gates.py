"""The conditions of `where`: a range or values of one column, or a polygon on two."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import numpy as np

from kde_core.arrays import Flags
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
            values = [_cell(value, column, f"{field}/values") for value in condition["values"]]
            return cls((column,), invert, values=values)
        columns = tuple(dataset.numeric_column(name, field) for name in gated_names(condition))
        if "polygon" in condition:
            return cls(columns, invert, polygon=condition["polygon"])
        low = _cell(condition.get("min", -math.inf), columns[0], f"{field}/min")
        high = _cell(condition.get("max", math.inf), columns[0], f"{field}/max")
        if low > high:
            raise InputError(field, "`min` is above `max`, so no row is between them. Swap them.")
        return cls(columns, invert, limits=(low, high))

    def keeps(self, dataset: Dataset, cells: Mapping[Column, Array]) -> Flags:
        """Which rows pass, given the compensated and transformed cells of each column."""
        values = cells[self.columns[0]]
        if self.limits:
            inside = (values >= np.float64(self.limits[0])) & (values <= np.float64(self.limits[1]))
        elif self.polygon:
            inside = _in_polygon(self.polygon, values, cells[self.columns[1]])
        elif self.columns[0].type == "text":
            words = dataset.words(self.columns[0])
            inside = np.isin(
                values, [code for code in map(words.code, self.values or ()) if code is not None]
            )
        elif values.dtype.kind == "f":
            with np.errstate(over="ignore"):  # 0.1 means the nearest number that the column can hold.
                inside = np.isin(values, np.array(self.values, dtype=values.dtype))
        else:
            inside = np.isin(values, self.values or ())
        return ~inside if self.invert else inside

    def absent_words(self, dataset: Dataset) -> list[str]:
        if self.columns[0].type != "text":
            return []
        words = dataset.words(self.columns[0])
        return [word for word in self.values or () if words.code(word) is None]

    def bounds(self) -> dict[Column, list[float]]:
        """The finite numbers of a range or polygon, by column."""
        if self.polygon:
            return dict(zip(self.columns, map(list, zip(*self.polygon, strict=True)), strict=True))
        return {self.columns[0]: list(filter(math.isfinite, self.limits))} if self.limits else {}


def _cell(value: Any, column: Column, field: str) -> Any:
    """A value from a request, in the form in which `column` holds it."""
    if column.type == "text":
        return value.strip() if isinstance(value, str) else str(value).lower().removesuffix(".0")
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
    corners = np.array(polygon, dtype=np.float64)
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
