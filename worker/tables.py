"""The columns and summary cells that kinds have in common.

Coordinates are called x (or x_1, x_2, ...) whatever the data calls them, so that tables of a batch stack.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from worker.outcomes import Outcome
from worker.transforms import Axis, inverse

Table = dict[str, NDArray[Any]]
Row = dict[str, Any]

FIRST_DAY, LAST_DAY = np.array(["0001-01-01", "9999-12-31"], "datetime64[D]").astype(float)


def points_of(result: dict[str, Any]) -> Floats:
    """Where a pointwise result was evaluated, as (m, d), in the order of its flattened values."""
    if "axes" in result:
        mesh = np.meshgrid(*result["axes"], indexing="ij", copy=False)
        return np.stack(mesh, axis=-1).reshape(-1, len(mesh))
    at: Floats = result["at"]
    return at[:, None] if at.ndim == 1 else at


def coordinates(outcome: Outcome) -> Table:
    """The leading columns of a pointwise result."""
    columns = per_axis("x", points_of(outcome.result).T)
    pairs = zip(columns.items(), outcome.axes, strict=True)
    return {k: v for (name, values), axis in pairs for k, v in positions(name, values, axis).items()}


def positions(name: str, values: Floats, axis: Axis) -> Table:
    """Places on an axis: as the estimate has them, and as the file did where that differs."""
    if axis.date:
        return {name: values, f"{name}_date": as_dates(values)}
    if axis.transform:
        return {name: values, f"{name}_untransformed": inverse(axis.transform, values)}
    return {name: values}


def as_dates(days: Floats) -> NDArray[np.datetime64]:
    """Days since 1970 as dates, to the millisecond. Those outside the years 1 to 9999 are missing."""
    milliseconds = np.round(np.where((days >= FIRST_DAY) & (days <= LAST_DAY), days, np.nan) * 86_400_000)
    return milliseconds.astype("datetime64[ms]")


def flattened(result: dict[str, Any], *names: str) -> Table:
    """Those of the fields `names` that a result has, a value for each point. A band is two columns."""
    columns: Table = {}
    for name in filter(result.__contains__, names):
        if isinstance(result[name], dict):
            columns |= {f"{name}_{part}": values.ravel() for part, values in result[name].items()}
        else:
            columns[name] = result[name].ravel()
    return columns


def per_axis(name: str, values: Any) -> dict[str, Any]:
    """`name` in one dimension, and name_1, name_2, ... in more."""
    return {name: values[0]} if len(values) == 1 else numbered(name, values)


def numbered(name: str, values: Iterable[Any]) -> dict[str, Any]:
    return {f"{name}_{number}": value for number, value in enumerate(values, start=1)}


def summary_row(result: dict[str, Any], cells: Row) -> Row:
    """A kind's own `cells`, those that are None aside, between the cells that every kind has."""
    bandwidth = per_axis("bandwidth", result["bandwidth"].tolist()) if "bandwidth" in result else {}
    known = {name: cell for name, cell in cells.items() if cell is not None}
    warnings = " ".join(warning["message"] for warning in result["warnings"])
    return {"n": result["n"], **bandwidth, **known, "warnings": warnings}
