"""A table as the service keeps it: a small description, and one array for each column."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from kde_core.problems import InputError, Notice

Array = NDArray[Any]
ColumnType = Literal["number", "date", "text"]

NO_WORD = -1  # The code of a missing cell in a text column.
NAMES_SHOWN = 40
FARTHEST_DAY = 1e9  # Past this, a number is no date.


@dataclass(frozen=True)
class Column:
    """What is known of a column without reading it.

    Dates are days since 1970. The statistics are of the finite cells, and `missing` counts the others.
    `problem` says why a text column was not read as numbers or dates, by naming a cell.
    """

    name: str
    label: str | None = None
    type: ColumnType = "number"
    missing: int = 0
    min: float | None = None
    median: float | None = None
    max: float | None = None
    problem: str | None = None

    @property
    def title(self) -> str:
        """What a figure calls it: "FITC-A (CD3)", or "dose (mg)"."""
        return f"{self.name} ({self.label})" if self.label and self.label != self.name else self.name

    def shown(self, value: float) -> str:
        """One of its numbers as a message gives it."""
        if self.type == "date" and abs(value) < FARTHEST_DAY:
            return str(np.datetime_as_string(np.datetime64(round(value * 86_400), "s"), unit="auto"))
        return f"{value:.6g}"


@dataclass(frozen=True)
class Spillover:
    """`matrix[i][j]` is the share of the signal of `columns[i]` that shows in `columns[j]`."""

    columns: list[str]
    matrix: list[list[float]]


@dataclass(frozen=True)
class Words:
    """The distinct cells of a text column, packed as UTF-8 so that a store of numbers can hold them."""

    utf8: NDArray[np.uint8]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        encoded = [word.encode() for word in words]
        ends = np.cumsum([len(word) for word in encoded], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), ends)

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, code: int) -> str:
        return self.utf8[self.ends[code - 1] if code else 0 : self.ends[code]].tobytes().decode()

    def listed(self) -> str:
        return _some([repr(self[code][:80]) for code in range(min(len(self), NAMES_SHOWN))], len(self))

    def code(self, word: str) -> int | None:
        """The place of `word`, found without unpacking the others."""
        wanted = word.encode(errors="replace")
        codes = np.flatnonzero(np.diff(self.ends, prepend=0) == len(wanted))
        for back, byte in enumerate(reversed(wanted), start=1):
            codes = codes[self.utf8[self.ends[codes] - back] == byte]
        return int(codes[0]) if len(codes) else None


@dataclass(frozen=True)
class Dataset:
    """A table whose `arrays` are all numeric, and may be fetched only when asked for."""

    name: str
    sha256: str
    rows: int
    columns: tuple[Column, ...]
    arrays: Mapping[str, Array] = field(repr=False, compare=False)
    spillover: Spillover | None = None
    warnings: tuple[Notice, ...] = ()

    def describe(self) -> dict[str, Any]:
        """All but the arrays, as JSON data."""
        return {
            "name": self.name,
            "sha256": self.sha256,
            "rows": self.rows,
            "columns": [vars(column).copy() for column in self.columns],
            "spillover": asdict(self.spillover) if self.spillover else None,
            "warnings": [asdict(warning) for warning in self.warnings],
        }

    @classmethod
    def from_description(cls, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        spillover = description["spillover"]
        return cls(
            description["name"],
            description["sha256"],
            description["rows"],
            tuple(Column(**column) for column in description["columns"]),
            arrays,
            Spillover(**spillover) if spillover else None,
            tuple(Notice(**warning) for warning in description["warnings"]),
        )

    def column(self, wanted: str, field: str) -> Column:
        """The one column that `wanted` means. `field` is the part of the request that asks for it."""
        found = self.matches(wanted)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(field, f"{wanted!r} could be any of {listed(found)}. Give one's exact name.")
        raise InputError(field, f"{self.name} has no column {wanted!r}. It has {listed(self.columns)}.")

    def numeric_column(self, wanted: str, field: str) -> Column:
        """The same, for a use that needs numbers or dates."""
        column = self.column(wanted, field)
        if column.type == "text":
            reason = column.problem or "It holds text. Choose another column."
            raise InputError(field, f"Column {column.name!r} cannot be used as numbers. {reason}")
        return column

    def matches(self, wanted: str) -> list[Column]:
        """The columns with this name or else label, exactly or else ignoring case and outer spaces."""
        loose = folded(wanted)
        return (
            [column for column in self.columns if column.name == wanted]
            or [column for column in self.columns if column.label == wanted]
            or [column for column in self.columns if folded(column.name) == loose]
            or [column for column in self.columns if column.label and folded(column.label) == loose]
            or [
                column for column in self.columns[:1] if folded(column.name) == f"# {loose}"
            ]  # NumPy's header.
        )

    def values(self, column: Column) -> Array:
        """A column's numbers as they are stored or, for text, each cell's place among its `words`."""
        return self.arrays[str(self.columns.index(column))]

    def words(self, column: Column) -> Words:
        place = self.columns.index(column)
        return Words(self.arrays[f"{place}.utf8"], self.arrays[f"{place}.ends"])


def column_arrays(place: int, values: Array, words: Words | None = None) -> dict[str, Array]:
    """The entries of `Dataset.arrays` for the column at `place`."""
    if words is None:
        return {str(place): values}
    return {str(place): values, f"{place}.utf8": words.utf8, f"{place}.ends": words.ends}


def coded(text: Array) -> tuple[Array, Words]:
    """An array of strings as codes into its distinct cells."""
    words, codes = np.unique(text, return_inverse=True)
    return codes.astype(np.int32), Words.of(words.tolist())


def inline_names(x: Array) -> list[str]:
    """Names for the columns of a bare array: x alone, or x1, x2 and so on."""
    width = x.shape[1] if x.ndim > 1 else 1
    return ["x"] if width == 1 else [f"x{axis + 1}" for axis in range(width)]


def folded(text: str) -> str:
    """Text without the differences that people do not see or mean."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def days(moment: datetime) -> float:
    """A moment on the axis of a date column. One with no time zone is taken as UTC."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (aware - datetime(1970, 1, 1, tzinfo=UTC)) / timedelta(days=1)


def listed(columns: Sequence[Column]) -> str:
    names = [f"{c.name!r} ({c.label})" if c.label else repr(c.name) for c in columns[:NAMES_SHOWN]]
    return _some(names, len(columns))


def _some(shown: list[str], total: int) -> str:
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
