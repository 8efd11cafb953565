"""How people write numbers, dates and gaps. The patterns suit both Python's engine and Polars'."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from service.readers.options import DateOrder, Decimal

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
LONGEST_NUMBER = 100
VOTING_CELLS = 10_000
ZERO_PADDED = r"^0[0-9]+$"
_NUMBER = {decimal: re.compile(pattern) for decimal, pattern in NUMBER.items()}
_UNIT = re.compile(AROUND_UNIT)

_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})\b"
# Each shape of date, with the formats that it may stand for, by the order of its parts.
DATES = {
    r"[0-9]{4}(?P<mark>[-/.])[0-9]{1,2}[-/.][0-9]{1,2}": {"ymd": "%Y{mark}%m{mark}%d"},
    r"[0-9]{1,2}(?P<mark>[-/.])[0-9]{1,2}(?P=mark)" + _YEAR: {
        "dmy": "%d{mark}%m{mark}{year}",
        "mdy": "%m{mark}%d{mark}{year}",
        "ymd": "%y{mark}%m{mark}%d",
    },
    r"[0-9]{1,2}(?P<mark>[- ])[A-Za-z]{3,9}[- ]" + _YEAR: {"dmy": "%d{mark}%B{mark}{year}"},
    r"[A-Za-z]{3,9} [0-9]{1,2}(?P<mark>,?) [0-9]{4}": {"mdy": "%B %d{mark} %Y"},
}
# Few write the other orders with these marks, so those must be asked for.
USUAL_ORDERS = {".": ("dmy",), "/": ("dmy", "mdy")}
TIME = re.compile(
    r"(?P<joint>,? |[Tt])[0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2})?(?P<fraction>\.[0-9]+)?"
    r"(?:(?P<gap>\s?)[AaPp][Mm])?(?P<utc> ?(?:UTC|GMT|[Zz]))?(?:(?P<offset> ?)[-+][0-9:]+)?$"
)


def decimals(cell: str) -> list[Decimal]:
    """The decimal marks under which a cell is a number."""
    bare = _UNIT.sub("", cell, count=1) if len(cell) < LONGEST_NUMBER else ""
    return [decimal for decimal, pattern in _NUMBER.items() if pattern.match(bare)]


def likely_decimal(cells: Iterable[str]) -> Decimal | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    votes = Counter(fits[0] for fits in map(decimals, islice(cells, VOTING_CELLS)) if len(fits) == 1)
    return votes.most_common(1)[0][0] if votes else None


def date_formats(cell: str, order: DateOrder | None = None) -> list[str]:
    """The formats that the date at the start of a cell may have."""
    for shape, formats in DATES.items():
        if match := re.match(shape, cell):
            year = "%y" if len(match.groupdict().get("year", "")) == 2 else "%Y"
            wanted = (order,) if order else USUAL_ORDERS.get(match["mark"], formats)
            forms = [formats[each] for each in wanted if each in formats] or formats.values()
            return [form.format(mark=match["mark"], year=year) for form in forms]
    return []


def time_format(cell: str) -> str:
    """The format of the time at the end of a cell, if it has one."""
    if not (time := TIME.search(cell)):
        return ""
    # Polars is far quicker with a format of fixed width.
    seconds = (":%S%.f" if time["fraction"] else ":%S") if time["seconds"] else ""
    clock = f"%H:%M{seconds}" if time["gap"] is None else f"%I:%M{seconds}{time['gap']}%p"
    offset = "" if time["offset"] is None else f"{time['offset']}%#z"
    return f"{time['joint']}{clock}{time['utc'] or ''}{offset}"


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    is_plain = len(cell) < LONGEST_NUMBER and _NUMBER["point"].match(cell)
    return bool(is_plain or decimals(cell) or date_formats(cell) or re.match(INFINITE, cell))


def is_gap(cell: str) -> bool:
    return not cell or cell in GAPS or cell.lower() in GAPS_AMONG_NUMBERS
