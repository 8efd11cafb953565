"""Written cells as numbers, as dates, or else as text, naming the cell that is neither of those."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from service.readers import dates, spelling
from service.readers.options import Decimal, Options
from service.readers.table import Cells
from worker.datasets import NO_WORD, Array, Words, days

TRIAL_CELLS = 200  # Words show at once, which spares a long text column the parsing.
LABEL_CELLS = 20_000  # These mostly have all of a column's labels, which spares a search of the rest.
EDGE_ROWS = 5  # A word this near an end of the table may be no part of it.
YEARS_AHEAD = 10  # A year of two digits that lies further ahead may as well be of the last century.
NOT_A_NUMBER = "which is not a number. Correct it or, if it marks a gap, read the file with it in `missing`."
NOT_A_DATE = "which is not a date like the others. Write it as 2024-03-31, or set `date_order`."
ANY_GAP = f"(?i)^(?:{'|'.join(map(re.escape, (*spelling.GAPS, *spelling.GAPS_AMONG_NUMBERS)))})$"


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
        return ["", *map(str.strip, spelling.GAPS if self.options.missing is None else self.options.missing)]


class UnreadableError(Exception):
    """The cell at `place` keeps its column from being numbers or dates."""

    def __init__(self, place: int, reason: str) -> None:
        super().__init__(reason)
        self.place = place


def interpret(name: str, column: pl.Series, style: Style, row_of: Callable[[int], int]) -> Cells:
    """`row_of` gives the file's row for a place in the column."""
    if column.dtype.is_numeric():
        return Cells(name, _unmarked(column, style))
    try:
        return _values(name, column, style)
    except UnreadableError as error:
        place = error.place
        problem = f"Row {row_of(place):,} has {column[place].strip()[:80]!r}, {error}"
        if str(error) == NOT_A_NUMBER and place < EDGE_ROWS:
            problem += " If the data starts below it, set `header_row` or `first_row`."
        if str(error) == NOT_A_NUMBER and place >= len(column) - EDGE_ROWS:
            problem += " If the data ends above it, set `last_row`."
        return as_text(name, column, problem, style.gaps)


def as_text(name: str, text: pl.Series, problem: str, gaps: Sequence[str] = ("",)) -> Cells:
    """A column as codes into its distinct cells. Only those, being few, are stripped."""
    words, codes = _encoded(text)
    if not (tidy := _stripped(words, gaps)).equals(words):
        words, merged = _encoded(tidy)
        codes = np.append(merged, np.int32(NO_WORD))[codes]
    utf8 = np.frombuffer(words.str.join("").cast(pl.Binary).item(), np.uint8)
    ends = words.str.len_bytes().cast(pl.Int64).cum_sum().to_numpy()
    return Cells(name, codes, "text", words=Words(utf8, ends), problem=problem)


def _encoded(text: pl.Series) -> tuple[pl.Series, Array]:
    for cells in (text.head(LABEL_CELLS), text):
        words = cells.unique(maintain_order=True).drop_nulls()
        if len(words) == len(text):  # As with IDs, each cell is a word of its own.
            return words, np.arange(len(text), dtype=np.int32)
        codes = text.cast(pl.Enum(words), strict=False)
        if codes.count() == text.count():
            break
    return words, codes.to_physical().cast(pl.Int32).fill_null(NO_WORD).to_numpy()


def _stripped(column: pl.Series, gaps: Sequence[str]) -> pl.Series:
    text = column.str.strip_chars()
    return _without(text, text.is_in(gaps))


def _without(cells: pl.Series, unwanted: pl.Series) -> pl.Series:
    return cells.set(unwanted.fill_null(False), None) if unwanted.any() else cells


def _unmarked(numbers: pl.Series, style: Style) -> Array:
    """With NaN for the gaps, and for a marker such as -999 however a cell spells it."""
    if style.options.missing:
        marks = (style.likely_decimal or "point", *spelling.MARKS)
        markers = pl.select(pl.coalesce(_read_with(mark, pl.Series(style.gaps)) for mark in marks))
        numbers = _without(numbers, numbers.is_in(markers.to_series().to_list()))
    return (numbers.fill_null(np.nan) if numbers.has_nulls() else numbers).to_numpy()


def _values(name: str, column: pl.Series, style: Style) -> Cells:
    trial = _without_gaps(_stripped(column.head(TRIAL_CELLS), style.gaps), style)
    if trial.count() > len(trial) / 2 and not any(map(spelling.is_value, trial.drop_nulls())):
        raise UnreadableError(_first(trial.is_not_null()), "so it holds text. Choose another column.")
    text = _stripped(column, style.gaps)
    plain = _plain(text, style)
    if trial.str.contains(spelling.ZERO_PADDED).any():
        _check_codes(text, plain)
    odd = _failures(plain, text).arg_true().head(TRIAL_CELLS)
    if not len(odd):
        return Cells(name, _unmarked(plain, style))
    for place, cell in zip(odd, _without_gaps(text.gather(odd), style), strict=True):
        if cell is not None and not spelling.is_value(cell):
            raise UnreadableError(place, NOT_A_NUMBER)
    cells = _without_gaps(text, style)
    if text.count() and not cells.count():
        raise UnreadableError(_first(text.is_not_null()), NOT_A_NUMBER)
    if formats := spelling.date_formats(cells[_first(cells.is_not_null())], style.options.date_order):
        return Cells(name, _dates(cells, formats).to_numpy(), "date")
    bare, unit = _without_unit(cells)
    return Cells(name, _unmarked(_numbers(bare, style), style), unit=unit)


def _check_codes(text: pl.Series, numbers: pl.Series) -> None:
    """Codes such as 001 and 01 would be one number."""
    merged = text.is_first_distinct() & ~numbers.is_first_distinct() & numbers.is_not_null()
    if merged.any():
        twin = text[_first(numbers == numbers[_first(merged)])]
        raise UnreadableError(
            _first(merged), f"and another has {twin[:80]!r}, so these are codes. Write equal numbers alike."
        )


def _first(flags: pl.Series) -> int:
    return int(flags.arg_true()[0])


def _failures(parsed: pl.Series, cells: pl.Series) -> pl.Series:
    return parsed.is_null() & cells.is_not_null()


def _without_gaps(text: pl.Series, style: Style) -> pl.Series:
    return _without(text, text.str.contains(ANY_GAP)) if style.options.missing is None else text


def _plain(cells: pl.Series, style: Style) -> pl.Series:
    """The cells that are written as a program would write a number, and null for the others."""
    if style.doubts_points:
        cells = _without(cells, cells.str.contains(".", literal=True))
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
    return _without(numbers, ~valid)


def _dates(cells: pl.Series, formats: list[str]) -> pl.Series:
    readings = {form: dates.read_as(form, cells) for form in dates.likeliest(formats, cells)}
    form, *others = sorted(readings, key=lambda form: readings[form].null_count())
    found = readings[form]
    if (failed := _failures(found, cells)).any():
        place = _first(failed)
        raise UnreadableError(place, NOT_A_DATE if spelling.is_value(cells[place]) else NOT_A_NUMBER)
    for other in others:
        if readings[other].count() == found.count() and (doubtful := found != readings[other]).any():
            raise UnreadableError(
                _first(doubtful), "whose day, month and year can be in another order. Set `date_order`."
            )
    if "%y" in form and (far := found > days(datetime.now(UTC)) + 365 * YEARS_AHEAD).any():
        raise UnreadableError(_first(far), "whose century is in doubt. Write years with four digits.")
    return found
