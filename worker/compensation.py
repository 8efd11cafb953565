"""Undoing spillover: each detector sees a known share of the other dyes, so observed = true @ matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.problems import InputError
from worker.datasets import Column, Dataset, Spillover

MAX_CHANNELS = 256
MAX_CONDITION = 1e12  # Past this, the inverse is mostly rounding error.

Unmixing = dict[Column, dict[Column, float]]  # For each true signal, the weight of each observed one.


def unmixing(compensate: Any, dataset: Dataset, x: Sequence[Column]) -> Unmixing:
    """What a request's `compensate` asks of this dataset. Channels with no weight need not be read."""
    if not compensate:
        return {}
    spillover = _spillover(compensate, dataset, [column.name for column in x])
    columns = [dataset.column(name, "compensate") for name in spillover.columns]
    if len(set(columns)) < len(columns):
        raise InputError("compensate", "The matrix names a column twice. Name each once.")
    for column in columns:
        if column.type != "number":
            raise InputError("compensate", f"Column {column.name!r} holds {column.type}, not a signal.")
    matrix = np.array(spillover.matrix, dtype=np.float64)
    if not np.linalg.cond(matrix) < MAX_CONDITION:
        raise InputError(
            "compensate", "The spillover matrix has no inverse. Look for a row of zeros or two equal rows."
        )
    weights = np.linalg.inv(matrix).T.tolist()
    return {
        column: {source: weight for source, weight in zip(columns, row, strict=True) if weight}
        for column, row in zip(columns, weights, strict=True)
    }


def compensated(dataset: Dataset, columns: Sequence[Column], weights: Unmixing) -> dict[Column, Floats]:
    """The true signal of each of `columns`. Each observed channel is read once, and then let go."""
    signals = {column: np.zeros(dataset.rows) for column in columns}
    share = np.empty(dataset.rows)
    for source in dict.fromkeys(source for column in columns for source in weights[column]):
        observed = dataset.values(source)
        for column, signal in signals.items():
            if source in weights[column]:
                with np.errstate(all="ignore"):  # What is not finite is counted as missing later.
                    signal += np.multiply(observed, weights[column][source], out=share, dtype=np.float64)
    return signals


def _spillover(compensate: Any, dataset: Dataset, x: list[str]) -> Spillover:
    if isinstance(compensate, dict):
        return Spillover(**compensate)
    if compensate is True:
        if dataset.spillover is None:
            raise InputError(
                "compensate",
                f"{dataset.name} has no usable spillover matrix. "
                "Give one as {columns, matrix}, or leave `compensate` out.",
            )
        return dataset.spillover
    own = dataset.spillover.columns if dataset.spillover else []
    fitting = {tuple(names) for names in (own, x) if len(names) == len(compensate)}
    if len(fitting) != 1:
        raise InputError(
            "compensate", "It is not clear which columns this matrix is for. Give it as {columns, matrix}."
        )
    return Spillover(list(fitting.pop()), compensate)
