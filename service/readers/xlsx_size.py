"""Refusing a workbook too large for memory: two cells far apart make a small file and a vast sheet."""

import re
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import IO
from xml.parsers import expat

from service.readers.limits import MAX_COLUMNS, MAX_XLSX_BYTES, MAX_XLSX_CELLS, MAX_XLSX_TEXT, check_limit

CURE = "Save the sheet as CSV."


def check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_limit(sum(member.file_size for member in members), MAX_XLSX_BYTES, "bytes unpacked", CURE)
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile("it has no workbook")
        survey = _Survey()
        for member in members:
            if member.filename.lower().endswith(".xml"):
                with archive.open(member) as file:
                    survey.take(file)
    check_limit(survey.shared_cells * survey.longest_shared, MAX_XLSX_TEXT, "bytes of text at worst", CURE)


class _Survey:
    """What calamine would allot: each sheet out to its farthest value, and shared text once for each use."""

    def __init__(self) -> None:
        self.shared_cells = self.longest_shared = 0

    def take(self, file: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        row = column = height = width = last_shared = 0

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal row, column, height, width, last_shared
            match tag.rpartition(":")[2]:
                case "c":
                    row, column = _place(attributes["r"]) if "r" in attributes else (row, column + 1)
                    self.shared_cells += attributes.get("t") == "s"
                case "v" | "is" if row > height or column > width:
                    height, width = max(height, row), max(width, column)
                    check_limit(height * width, MAX_XLSX_CELLS, "or more cells in a sheet's area", CURE)
                case "row":
                    row, column = int(attributes.get("r", row + 1)), 0
                case "sst":
                    check_limit(int(attributes.get("uniqueCount", 0)), MAX_XLSX_CELLS, "texts", CURE)
                case "si":
                    if last_shared:
                        self.longest_shared = max(self.longest_shared, parser.CurrentByteIndex - last_shared)
                    last_shared = parser.CurrentByteIndex

        parser.StartElementHandler = start
        parser.ParseFile(file)
        if last_shared:
            self.longest_shared = max(self.longest_shared, parser.CurrentByteIndex - last_shared)


def _place(reference: str) -> tuple[int, int]:
    """The row and column of a reference such as AB12."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]), _column_number(letters)


@lru_cache(maxsize=MAX_COLUMNS)
def _column_number(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(f"{letters[:20]!r} is not a column")
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1]))
