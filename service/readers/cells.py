"""Written cells as numbers, as dates, or else as text, naming the cell that is neither of those."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from service.readers import spelling
from service.readers.options import Decimal, Options
from service.readers.table import Cells
from worker.datasets import NO_WORD, Array, Words

TRIAL_CELLS = 200  # Words show at once, which spares a long text column the parsing.
LABEL_CELLS = 20_000  # These mostly have all of a column's labels, which spares a search of the rest.
MICROSECONDS_A_DAY = 86_400e6
NOT_A_NUMBER = "which is not a number. Correct it or, if it marks a gap, read the file with it in `missing`."
TIMES = (
    "",
    *(f"{joint}%H:%M{rest}" for joint in " T" for rest in (":%S%.f", "", ":%S%.f%#z", "%#z")),
    " %I:%M:%S %p",
    " %I:%M %p",
)


@dataclass(frozen=True)
class Style:
    """How one file writes its cells, as far as its options and its first rows tell."""

    options: Options
    likely_decimal: Decimal | None = None
    points_may_group: bool = False  # Semicolons come from places where 1.234 can be a thousand and more.

    @property
    def doubts_points(self) -> bool:
        return self.likely_decimal == "comma" or (self.points_may_group and not self.likely_decimal)

    @property
    def gaps(self) -> list[str]:
        return ["", *(spelling.GAPS if self.options.missing is None else self.options.missing)]


class UnreadableError(Exception):
    """The cell at `place` keeps its column from being numbers or dates."""

    def __init__(self, place: int, reason: str) -> None:
        super().__init__(reason)
        self.place = place


def interpret(name: str, column: pl.Series, style: Style, row_of: Callable[[int], int]) -> Cells:
    """`row_of` gives the file's row for a place in the column."""
    if column.dtype.is_numeric():
        return Cells(name, (column.fill_null(np.nan) if column.has_nulls() else column).to_numpy())
    try:
        return _values(name, column, style)
    except UnreadableError as error:
        problem = f"Row {row_of(error.place):,} has {column[error.place].strip()[:80]!r}, {error}"
        return as_text(name, column, problem, lambda words: _stripped(words, style))


def as_text(
    name: str, text: pl.Series, problem: str, tidied: Callable[[pl.Series], pl.Series] = pl.Series.clone
) -> Cells:
    """A column as codes into its distinct cells. Only those, being few, go through `tidied`."""
    words, codes = _encoded(text)
    if not (tidy := tidied(words)).equals(words):
        words, merged = _encoded(tidy)
        codes = np.append(merged, np.int32(NO_WORD))[codes]
    utf8 = np.frombuffer(words.str.join("").cast(pl.Binary).item(), np.uint8)
    ends = words.str.len_bytes().cast(pl.Int64).cum_sum().to_numpy()
    return Cells(name, codes, "text", words=Words(utf8, ends), problem=problem)


def _encoded(text: pl.Series) -> tuple[pl.Series, Array]:
    for cells in (text.head(LABEL_CELLS), text):
        words = cells.unique(maintain_order=True).drop_nulls()
        codes = text.cast(pl.Enum(words), strict=False)
        if codes.count() == text.count():
            break
    return words, codes.to_physical().cast(pl.Int32).fill_null(NO_WORD).to_numpy()


def _stripped(column: pl.Series, style: Style) -> pl.Series:
    text = column.str.strip_chars()
    return text.set(text.is_in(style.gaps).fill_null(False), None)


def _values(name: str, column: pl.Series, style: Style) -> Cells:
    trial = _without_gaps(_stripped(column.head(TRIAL_CELLS), style), style)
    if trial.count() > len(trial) / 2 and not any(map(spelling.is_value, trial.drop_nulls())):
        raise UnreadableError(_first(trial.is_not_null()), "so it holds text. Choose another column.")
    text = _stripped(column, style)
    plain = _plain(text, style)
    odd = _failures(plain, text).arg_true().head(TRIAL_CELLS)
    if not len(odd):
        return Cells(name, plain.to_numpy())
    for place, cell in zip(odd, _without_gaps(text.gather(odd), style), strict=True):
        if cell is not None and not spelling.is_value(cell):
            raise UnreadableError(place, NOT_A_NUMBER)
    cells = _without_gaps(text, style)
    if text.count() and not cells.count():
        raise UnreadableError(_first(text.is_not_null()), NOT_A_NUMBER)
    if cells.count() and (formats := spelling.date_formats(cells[_first(cells.is_not_null())])):
        return Cells(name, _dates(cells, formats, style).to_numpy(), "date")
    bare, unit = _without_unit(cells)
    return Cells(name, _numbers(bare, style).to_numpy(), unit=unit)


def _first(flags: pl.Series) -> int:
    return int(flags.arg_true()[0])


def _failures(parsed: pl.Series, cells: pl.Series) -> pl.Series:
    return parsed.is_null() & cells.is_not_null()


def _without_gaps(text: pl.Series, style: Style) -> pl.Series:
    if style.options.missing is not None:
        return text
    gaps = [*spelling.GAPS_AMONG_NUMBERS, *map(str.lower, spelling.GAPS)]
    return text.set(text.str.to_lowercase().is_in(gaps).fill_null(False), None)


def _plain(cells: pl.Series, style: Style) -> pl.Series:
    """The cells that are written as a program would write a number, and null for the others."""
    if style.doubts_points:
        cells = cells.set(cells.str.contains(".", literal=True).fill_null(False), None)
    if style.likely_decimal == "comma":
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def _without_unit(cells: pl.Series) -> tuple[pl.Series, str | None]:
    """Take off a percent or currency sign, provided that every cell has the same."""
    units = cells.str.extract(spelling.UNIT, 0)
    if not units.count():
        return cells, None
    unit = units[_first(cells.is_not_null())]
    if (odd := units.ne_missing(unit) & cells.is_not_null()).any():
        raise UnreadableError(_first(odd), "in another unit than the rows above. Write them all alike.")
    at_an_end = rf"^([-+{spelling.MINUS}]?){spelling.AROUND_UNIT}|{spelling.AROUND_UNIT}$"
    return cells.str.replace(at_an_end, "${1}"), unit


def _numbers(cells: pl.Series, style: Style) -> pl.Series:
    if style.options.decimal:
        readings = {style.options.decimal: _read_with(style.options.decimal, cells)}
    else:
        readings = {decimal: _read_with(decimal, cells) for decimal in spelling.MARKS}
    best = max(readings, key=lambda decimal: (readings[decimal].count(), decimal == style.likely_decimal))
    numbers = readings.pop(best)
    if (failed := _failures(numbers, cells)).any():
        place = _first(failed)
        if spelling.decimals(cells[place]):
            raise UnreadableError(place, f"though its column has a decimal {best}. Write all cells alike.")
        raise UnreadableError(place, NOT_A_NUMBER)
    for other in readings.values():
        if other.count() == numbers.count() and not style.likely_decimal:
            doubtful = numbers != other
            if not style.points_may_group:
                doubtful &= cells.str.contains(",", literal=True)
            if doubtful.any():
                place = _first(doubtful)
                raise UnreadableError(
                    place,
                    f"which can be {numbers[place]:g} or {other[place]:g}. "
                    "Read the file with `decimal` set to point or comma.",
                )
    return numbers


def _read_with(decimal: Decimal, cells: pl.Series) -> pl.Series:
    """Each cell as a number, or null if it is none under this decimal mark."""
    valid = cells.str.contains(spelling.NUMBER[decimal]) | cells.str.contains(spelling.INFINITE)
    changes = (
        dict.fromkeys(f"{spelling.GROUPING},.", "")
        | dict.fromkeys(spelling.MINUS, "-")
        | {spelling.MARKS[decimal]: "."}
    )
    numbers = cells.str.replace_many(list(changes), list(changes.values())).cast(pl.Float64, strict=False)
    return numbers.set(~valid.fill_null(False), None)


def _dates(cells: pl.Series, formats: dict[str, str], style: Style) -> pl.Series:
    if style.options.date_order in formats:
        formats = {style.options.date_order: formats[style.options.date_order]}
    days, *others = sorted((_read_as(form, cells) for form in formats.values()), key=pl.Series.null_count)
    if (failed := _failures(days, cells)).any():
        raise UnreadableError(_first(failed), "which is not a date like the others. Write it as 2024-03-31.")
    for other in others:
        if other.count() == days.count() and (doubtful := days != other).any():
            raise UnreadableError(
                _first(doubtful),
                "where the day or the month can come first. Read the file with `date_order` dmy or mdy.",
            )
    return days


def _read_as(date: str, cells: pl.Series) -> pl.Series:
    """Each cell in days, or null if it is not a date in this format, with or without a time."""
    trial = cells.drop_nulls().head(1)
    days = cells.clear(len(cells)).cast(pl.Float64)
    # The first cell's form of time is nearly always that of all.
    for time in sorted(TIMES, key=lambda time: _parsed(trial, date + time).null_count()):
        left = _failures(days, cells).arg_true()
        if not len(left):
            break
        days = days.scatter(left, _parsed(cells.gather(left), date + time))
    return days


def _parsed(cells: pl.Series, form: str) -> pl.Series:
    return in_days(cells.str.to_datetime(form, time_unit="us", strict=False, cache=False))


def in_days(moments: pl.Series) -> pl.Series:
    return moments.dt.epoch("us") / MICROSECONDS_A_DAY
