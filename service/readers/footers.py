"""The notes and summaries that people write under a table."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from kde_core.problems import InputError
from service.readers.layout import Layout, shown
from service.readers.spelling import is_gap, is_value
from service.readers.table import Cells
from worker.datasets import NO_WORD

FOOTER_ROWS = 20
NOTE = re.compile(r"# |(sources?|notes?) ?:", re.IGNORECASE)
SUMMARY = re.compile(
    r"(grand|sub)?totals?|sum|(geo)?mean|average|avg|median|m(in|ax)imum|variance"
    r"|st(an)?d?(ard)?(dev(iation)?|err(or)?)"
)
SUMMARY_OR_NAME = re.compile(r"min|max|count|n|r?sd|std|sem?|cv|var|iqr|range|mode")
ROUNDING = 1e-3  # Of a total as it is displayed.


def footer_start(columns: Sequence[pl.Series], empty: pl.Series, layout: Layout) -> int:
    """The place at which the footer starts, or else the count of rows. A row in doubt is refused."""
    start = end = len(empty)
    if not layout.valued:
        return end
    first = max(0, end - FOOTER_ROWS)
    tail = zip(*(column.slice(first, end - first).to_list() for column in columns), strict=True)
    rows = {place: row for place, row in enumerate(tail, start=first) if not empty[place]}
    summaries = {place: word for place, row in rows.items() if (word := _summary(row, columns))}
    for place in reversed(rows):
        if not place or not (place in summaries or _is_note(rows[place], empty[place - 1])):
            break
        start = place
    for place, word in summaries.items():
        # Max and N can be names, unless other summaries keep them company.
        is_lone = place >= start and sum(other >= start for other in summaries) == 1
        if place < start if SUMMARY.fullmatch(word) else is_lone:
            raise InputError(
                "last_row",
                f"Row {layout.start + place + 1:,}, {shown(written(rows[place]))}, can be a summary or data. "
                "Say where the data ends with `last_row`.",
            )
    return start


def ends_in_total(columns: Sequence[Cells], is_apart: bool) -> bool:
    """Whether a last row that is set apart, or lacks its first cell, holds only sums of the rows above."""
    filled = [
        c for c in columns if (c.values[-1] != NO_WORD if c.words is not None else np.isfinite(c.values[-1]))
    ]
    if not filled or len(columns[0].values) <= 3 or not (is_apart or filled[0] is not columns[0]):
        return False
    with np.errstate(all="ignore"):
        return all(
            c.type == "number" and abs(c.values[-1] - np.nansum(c.values[:-1])) < ROUNDING * abs(c.values[-1])
            for c in filled
        )


def written(row: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]


def _summary(row: Sequence[object], columns: Sequence[pl.Series]) -> str | None:
    """The word that a row starts with, if it is one for a summary and no other row has it."""
    at, label = next(((at, cell) for at, cell in enumerate(written(row)) if cell), (0, ""))
    word = re.sub(r"\(.*\)|\W", "", label[:80].lower())
    is_listed = len(row) > 1 and (SUMMARY.fullmatch(word) or SUMMARY_OR_NAME.fullmatch(word))
    return word if is_listed and (columns[at] == row[at]).sum() == 1 else None


def _is_note(row: Sequence[object], is_apart: bool) -> bool:
    cells = written(row)
    first, *others = [*filter(None, cells)] or [""]
    if is_value(first) or is_gap(first):
        return False
    is_sentence = len(cells) > 1 and not others and bool(re.search("[ :]", cells[0]))
    return is_sentence or bool(NOTE.match(first)) or (is_apart and not any(map(is_value, others)))
