"""Labels: numbers, booleans or words, which keep their type."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Floats, Integers
from kde_core.problems import InputError

Labels = NDArray[Any]

MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Classes:
    """The sorted `names`, each row's place among them, and how many rows each has.

    `precedence` settles the ties that nothing else does, by what neither row order nor spelling can change:
    the larger class first, then the one whose rows reach lower.
    """

    names: Labels
    codes: Integers
    sizes: Integers
    precedence: Integers


def as_labels(labels: ArrayLike, rows: int) -> Labels:
    """One label for each row. An array of plain values is neither copied nor read."""
    if np.ma.is_masked(labels):
        raise InputError("labels", "labels has masked values. Leave those rows out.")
    array = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    if array.shape != (rows,):
        raise InputError(
            "labels", f"labels has shape {array.shape}. Give one for each of the {rows:,} rows of x."
        )
    if array.dtype.kind == "O":
        values = array.tolist()
        kinds = {np.dtype(kind).kind for kind in set(map(type, values))}
        if kinds in ({"U"}, {"b"}) or kinds <= set("fiu"):
            array = np.array(values)
    if array.dtype.kind not in "fiubUST":
        raise InputError(
            "labels", "labels must be all numbers, all booleans or all words, with none missing."
        )
    return array


def check_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise InputError(
            "labels",
            f"labels has {count:,} classes, over the limit of {MAX_CLASSES:,}. "
            "For a measured quantity, use regression.",
        )


def read_classes(labels: Labels, x: Floats) -> Classes:
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        row = int(np.argmin(np.isfinite(labels)))
        raise InputError(f"labels/{row}", f"labels holds {labels[row]} in row {row}. Leave that row out.")
    names = np.unique(labels)
    check_class_count(len(names))
    codes = np.searchsorted(names, labels)
    sizes = np.bincount(codes)
    lowest = np.full((x.shape[1], len(names)), np.inf)
    if len(np.unique(sizes)) < len(sizes):
        for axis in range(x.shape[1]):
            np.minimum.at(lowest[axis], codes, x[:, axis])
    return Classes(names, codes, sizes, np.argsort(np.lexsort([*lowest[::-1], -sizes])))
