"""The options that settle what a file leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Separator = Literal["comma", "semicolon", "tab", "pipe", "space", "none"]
Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Options:
    """None leaves the matter to the file. Rows count from 1, as in a spreadsheet."""

    encoding: str | None = None
    separator: Separator | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    missing: Sequence[str] | None = None
    header_row: int | None = None
    first_row: int | None = None
    last_row: int | None = None
    sheet: str | None = None
    data_set: int | None = None
