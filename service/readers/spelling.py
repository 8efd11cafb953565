"""How people write numbers, dates and gaps. The patterns suit both Python's engine and Polars'."""

import re
from collections import Counter
from collections.abc import Iterable

from service.readers.options import Decimal

GAPS = ("NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N")
# Gaps only among numbers or dates: as a label, each can mean something.
GAPS_AMONG_NUMBERS = ("na", "n.a.", "none", "missing", "nat", "-", "--", "\u2013", "\u2014", ".", "?")

MARKS: dict[Decimal, str] = {"point": ".", "comma": ","}
GROUPING = " '\u2019\u00a0\u2009\u202f"
MINUS = "\u2212\u2013"
UNIT = "[%$\u20ac\u00a3\u00a5]"
AROUND_UNIT = rf"\s*{UNIT}\s*"


def _number(mark: str, other: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{GROUPING}][0-9]{{3}})+"
    return rf"^[-+{MINUS}]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+{MINUS}]?[0-9]+)?$"


NUMBER: dict[Decimal, str] = {"point": _number(".", ","), "comma": _number(",", ".")}
INFINITE = r"(?i)^[-+]?inf(?:inity)?$"

_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})\b"
# Each shape of date, with the formats that it may stand for, by the order of day and month.
DATES = {
    r"[0-9]{4}(?P<mark>[-/.])[0-9]{1,2}[-/.][0-9]{1,2}": {"ymd": "%Y{mark}%m{mark}%d"},
    r"[0-9]{1,2}\.[0-9]{1,2}\." + _YEAR: {"dmy": "%d.%m.{year}"},
    r"[0-9]{1,2}(?P<mark>[-/])[0-9]{1,2}[-/]" + _YEAR: {
        "dmy": "%d{mark}%m{mark}{year}",
        "mdy": "%m{mark}%d{mark}{year}",
    },
    r"[0-9]{1,2}(?P<mark>[- ])[A-Za-z]{3,9}[- ]" + _YEAR: {"dmy": "%d{mark}%B{mark}{year}"},
    r"[A-Za-z]{3,9} [0-9]{1,2}(?P<mark>,?) [0-9]{4}": {"mdy": "%B %d{mark} %Y"},
}


def decimals(cell: str) -> list[Decimal]:
    """The decimal marks under which a cell is a number."""
    bare = re.sub(AROUND_UNIT, "", cell, count=1) if len(cell) < 100 else ""
    return [decimal for decimal, pattern in NUMBER.items() if re.match(pattern, bare)]


def likely_decimal(cells: Iterable[str]) -> Decimal | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    votes = Counter(fits[0] for fits in map(decimals, cells) if len(fits) == 1)
    return votes.most_common(1)[0][0] if votes else None


def date_formats(cell: str) -> dict[str, str]:
    """The formats, by order, of the date with which a cell starts."""
    for shape, formats in DATES.items():
        if match := re.match(shape, cell):
            parts = match.groupdict()
            year = "%y" if len(parts.get("year", "")) == 2 else "%Y"
            return {order: form.format(mark=parts.get("mark"), year=year) for order, form in formats.items()}
    return {}


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    return bool(decimals(cell) or date_formats(cell) or re.match(INFINITE, cell))


def is_gap(cell: str) -> bool:
    return not cell or cell in GAPS or cell.lower() in GAPS_AMONG_NUMBERS
