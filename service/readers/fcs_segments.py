"""The layout of an FCS file: its HEADER, the keywords of TEXT, and where DATA really lies."""

import math
import re
from dataclasses import dataclass
from typing import BinaryIO, Self

from kde_core.problems import InputError, Notice
from service.readers.limits import MAX_HEADER_BYTES, check_limit

HEADER_BYTES = 58
VERSIONS = (b"FCS2.0", b"FCS3.0", b"FCS3.1", b"FCS3.2")

# All other keywords are dropped as they are read, since they can identify a patient.
NEEDED = re.compile(
    r"\$(PAR|TOT|MODE|DATATYPE|BYTEORD|NEXTDATA|(BEGIN|END)(DATA|STEXT)|P\d+([NSBREG]|DATATYPE))|\$?SPILL(OVER)?"
)


def damaged(cause: str) -> InputError:
    return InputError("file", f"This FCS file cannot be read: {cause}. Export it from the instrument again.")


@dataclass(frozen=True)
class Segments:
    """One data set of a file. Offsets count from `base`, and a span includes both its ends."""

    base: int
    size: int
    text: tuple[int, int]
    data: tuple[int, int]
    keywords: dict[str, str]

    @classmethod
    def read(cls, file: BinaryIO, base: int, file_size: int) -> Self:
        size = file_size - base
        if size < HEADER_BYTES:
            raise damaged("it ends before the HEADER of a data set does")
        file.seek(base)
        header = file.read(HEADER_BYTES)
        if header[:6] not in VERSIONS:
            raise damaged(f"a data set starts with {header[:6]!r}, and not with FCS2.0 to FCS3.2")
        first, last, *data = (_offset(header[at : at + 8].decode("latin-1")) for at in (10, 18, 26, 34))
        if not HEADER_BYTES <= first < last < size:
            raise damaged("its TEXT segment lies outside the file")
        check_limit(last - first + 1, MAX_HEADER_BYTES, "bytes of FCS keywords", "Export it with fewer.")
        file.seek(base + first)
        text = file.read(last - first + 1)
        keywords = _keywords(text)

        start, end = (_offset(keywords.get(key, "")) for key in ("$BEGINSTEXT", "$ENDSTEXT"))
        if HEADER_BYTES <= start < end < min(size, start + MAX_HEADER_BYTES):
            file.seek(base + start)
            supplement = file.read(end - start + 1)
            if supplement[0] == text[0]:  # Some instruments keep other things there.
                keywords = _keywords(supplement) | keywords
        return cls(base, size, (first, last), (data[0], data[1]), keywords)

    def number(self, key: str, default: float | None = None) -> float:
        text = self.keywords.get(key)
        if not text and default is not None:
            return default
        return parse_number(key, text)

    def count(self, key: str, default: int | None = None) -> int:
        number = self.number(key, default)
        if number != int(number):
            raise damaged(f"{key} is {number}, which is not a whole number")
        return int(number)

    def events(self, event_bytes: int) -> tuple[int, int, list[Notice]]:
        """Where in the file the events start, how many there are, and any remark on that.

        HEADER and TEXT both say where, and either may be wrong: the span that fits the count is taken.
        """
        in_text = (_offset(self.keywords.get("$BEGINDATA", "")), _offset(self.keywords.get("$ENDDATA", "")))
        spans = {span for span in (self.data, in_text) if all(span)}
        starts = {start for start, _ in spans}
        lengths = {(end - start + 2) // event_bytes for start, end in spans}
        events = self.count("$TOT", max(lengths.pop(), 0) if len(lengths) == 1 else None)  # Optional in 2.0.
        if not events:
            return self.base, 0, []
        needed = events * event_bytes
        padding = event_bytes - 1 if len(starts) == 1 else 0
        misfits = {
            (abs(surplus), start)
            for start, end in spans
            if -1 <= (surplus := end - start + 1 - needed) <= max(1, padding)
            and HEADER_BYTES <= start <= self.size - needed
            and (start >= self.text[1] or start + needed <= self.text[0])
        }
        best = {start for misfit, start in misfits if misfit == min(misfits)[0]}
        if len(best) != 1:
            raise damaged(
                f"{events:,} events need {needed:,} bytes, but DATA is at {self.data} by the HEADER and at "
                f"{in_text} by the TEXT, in {self.size:,} bytes, and {'both fit' if best else 'neither fits'}"
            )
        remark = Notice("fcs_offsets", "HEADER and TEXT disagree on where the events start; one fits.")
        return self.base + best.pop(), events, [remark] if len(starts) > 1 else []


def parse_number(key: str, text: str | None) -> float:
    """A keyword's value, which must be a finite number and not negative."""
    if not text:
        raise damaged(f"the keyword {key} is missing")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise damaged(f"{key} has {text[:40]!r} where a number from 0 up belongs")
    return number


def _offset(text: str) -> int:
    """An offset, or 0 where none is given."""
    return int(text) if re.fullmatch(r" *[0-9]{1,30} *", text) else 0


def _keywords(text: bytes) -> dict[str, str]:
    """A doubled delimiter stands for itself within a value, but right after a key it is an empty value."""
    mark = re.escape(text[:1])
    pair = re.compile(rb"([^%b]++)%b?((?:[^%b]|%b%b)*+)" % ((mark,) * 5))
    keywords = {}
    for match in pair.finditer(text):
        key = match[1].decode("latin-1").strip().upper()
        if NEEDED.fullmatch(key):
            keywords[key] = (
                match[2].replace(text[:1] * 2, text[:1]).decode(errors="replace").strip(" \t\r\n\0")
            )
    return keywords
