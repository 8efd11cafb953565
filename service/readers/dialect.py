"""How a UTF-8 file is split, as its first lines show."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from kde_core.problems import InputError
from service.readers.encoding import decoding
from service.readers.layout import TYPICAL_ROWS, rows_passed, sample_size
from service.readers.limits import MAX_HEADER_BYTES, check_limit
from service.readers.options import Options, Separator
from service.readers.spelling import decimals, is_value

SAMPLE_BYTES = 2**17

# In order of preference: where the others split a file as evenly, its commas are decimal marks.
SEPARATORS: dict[Separator, str] = {
    "tab": "\t",
    "semicolon": ";",
    "pipe": "|",
    "comma": ",",
    "space": " ",
    "none": "\x1f",
}
STATED = {
    f"sep={mark}": separator for separator, mark in SEPARATORS.items()
}  # A first line that Excel heeds.


@dataclass(frozen=True)
class Dialect:
    """`head` is the first lines, with their endings."""

    separator: Separator
    head: list[str]

    @classmethod
    def of(cls, path: Path, options: Options) -> Self:
        head, size, passed = [], 0, rows_passed(options)
        for line in islice(lines(path), sample_size(options)):
            head.append(line)
            size += len(line)
            if len(head) < passed:
                check_limit(
                    size, MAX_HEADER_BYTES, "or more characters above its table", "Delete those rows."
                )
            # Of a wide table, fewer lines tell enough.
            elif size > MAX_HEADER_BYTES or (size > SAMPLE_BYTES and len(head) > passed + 2 * TYPICAL_ROWS):
                break
        if any("\0" in line for line in head):
            raise InputError(
                "file",
                "This is not a text table, nor xlsx, Parquet, .npy or FCS. "
                "If it is UTF-16 text, set `encoding` to utf-16-le.",
            )
        stated = STATED.get(head[0].rstrip("\r\n")) if head else None
        return cls(options.separator or stated or _separator(head), head)

    def rows(self, text: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return _rows(text, self.separator, strict)


def lines(path: Path) -> Iterator[str]:
    with decoding("utf-8"), path.open(encoding="utf-8", newline="") as file:
        while line := file.readline(MAX_HEADER_BYTES + 1):
            check_limit(len(line), MAX_HEADER_BYTES, "or more characters in a line", "Is it a table?")
            yield line.removeprefix("\ufeff")


def _rows(text: Iterable[str], separator: Separator, strict: bool = False) -> Iterator[list[str]]:
    if separator == "space":
        text = (line.replace("\t", " ").strip() + "\n" for line in text)
    count = 0
    try:
        for row in csv.reader(text, delimiter=SEPARATORS[separator], skipinitialspace=True, strict=strict):
            count += 1
            yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(
            "file", f"Row {count + 1:,} cannot be split into cells ({error}). Look for a stray quote there."
        ) from error


def _separator(head: list[str]) -> Separator:
    """The separator that splits the most lines into the same number of cells."""
    written = [line for line in head if line.strip()]
    scores = {separator: _evenness(written, separator) for separator in SEPARATORS}
    scores["space"] *= not any(score for separator, score in scores.items() if separator != "space")
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else "none"


def _evenness(written: list[str], separator: Separator) -> int:
    try:
        rows = list(_rows(written, separator))
    except InputError:
        return 0
    split = [row for row in rows if len(row) > 1]
    if not split or 2 * len(split) < len(rows) - _count_titles(rows):
        return 0
    if separator in ("comma", "space"):
        # Under a name that it does not split, it is part of the numbers: 1,5 or 12 500.
        is_named = len(rows[0]) == 1 and not is_value(rows[0][0])
        if is_named and all(decimals(SEPARATORS[separator].join(row)) for row in split):
            return 0
        if len(split) == 1 < len(rows) and len(rows[-1]) == 1:
            return 0
    if separator == "space" and 2 * sum(any(map(decimals, row)) for row in split) < len(split):
        return 0
    return Counter(map(len, split)).most_common(1)[0][1]


def _count_titles(rows: list[list[str]]) -> int:
    """How many rows of words in one cell come first."""
    return next((place for place, row in enumerate(rows) if len(row) > 1 or is_value(row[0])), len(rows))
