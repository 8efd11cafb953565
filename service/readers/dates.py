"""Written dates as days since 1970."""

import polars as pl

from service.readers.spelling import time_format

MICROSECONDS_A_DAY = 86_400e6
SAMPLE_CELLS = 200
YEAR_100 = -683_003  # In days. Earlier ones come of %Y, which takes 24 for 24 AD.


def likeliest(formats: list[str], cells: pl.Series) -> list[str]:
    """Those that fit the most of a sample, which mostly spares reading the column in several orders."""
    sample = cells.gather_every(1 + len(cells) // SAMPLE_CELLS)
    counts = {form: read_as(form, sample).count() for form in formats}
    return [form for form in formats if counts[form] == max(counts.values())]


def read_as(date: str, cells: pl.Series) -> pl.Series:
    """Cells of this format, each with any time or none. The first null is the first that does not fit."""
    days = cells.clear(len(cells)).cast(pl.Float64)
    while len(left := (days.is_null() & cells.is_not_null()).arg_true()):
        form = date + time_format(cells[left[0]])
        found = in_days(cells.gather(left).str.to_datetime(form, time_unit="us", strict=False, cache=False))
        days = days.scatter(left, found.set((found < YEAR_100).fill_null(False), None))
        if days[left[0]] is None:
            break
    return days


def in_days(moments: pl.Series) -> pl.Series:
    return moments.dt.epoch("us") / MICROSECONDS_A_DAY
