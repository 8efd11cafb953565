"""NumPy's .npy files: a vector, a matrix with one observation a row, or records. Nothing is unpickled."""

import warnings
from pathlib import Path
from tokenize import TokenError

import numpy as np

from kde_core.problems import InputError
from service.readers.limits import check_shape
from service.readers.options import Options
from service.readers.records import split_columns
from service.readers.table import Cells, Table
from worker.datasets import NO_WORD, Array, Words, coded, inline_names


def read(path: Path, options: Options) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy remarks on headers in old styles.
            array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError, RecursionError) as error:
        raise InputError(
            "file", f"This .npy file is damaged or holds Python objects ({error}). Save an array of numbers."
        ) from error
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)):
        raise InputError(
            "file",
            f"The array has shape {array.shape}. Save a vector, or a matrix with one observation a row.",
        )
    if fields := array.dtype.names:
        check_shape(len(array), len(fields))
        names, views = list(fields), [array[name] for name in fields]
    else:
        check_shape(len(array), array.shape[1] if array.ndim == 2 else 1)
        names, views = inline_names(array), list(array.reshape(len(array), -1).T)
    for name, view in zip(names, views, strict=True):
        if view.ndim > 1 or view.dtype.kind not in "biufUM" or not view.itemsize:
            raise InputError("file", f"{name!r} holds {view.dtype}. Save real numbers, dates or text.")
    return Table([_cells(name, values) for name, values in zip(names, split_columns(views), strict=True)])


def _cells(name: str, values: Array) -> Cells:
    match values.dtype.kind:
        case "M":
            return Cells(name, _days(name, values), "date")
        case "b":
            return Cells(
                name, values.astype(bool).view(np.int8).clip(0, 1), "text", words=Words.of(["false", "true"])
            )
        case "U":
            points = values.view(np.uint32)
            if np.any((points > 0x10FFFF) | ((points >= 0xD800) & (points < 0xE000))):
                raise InputError("file", f"The text in {name!r} is not valid Unicode. Save the array again.")
            text = np.strings.strip(values)
            codes, words = coded(text)
            codes[text == ""] = NO_WORD
            return Cells(name, codes, "text", words=words)
        case "f" if values.itemsize not in (4, 8):
            with np.errstate(all="ignore"):
                return Cells(name, values.astype(np.float64))
    return Cells(name, values)


def _days(name: str, moments: Array) -> Array:
    try:
        days: Array = (moments - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    except OverflowError as error:
        raise InputError(
            "file", f"The dates in {name!r} are too fine. Save them as datetime64[ns]."
        ) from error
    return days
