"""Flow Cytometry Standard files in list mode, versions 2.0 to 3.2, scaled as the standard says."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kde_core.problems import InputError, Notice
from service.readers.fcs_segments import Segments, damaged, parse_number
from service.readers.limits import check_shape
from service.readers.options import Options
from service.readers.records import split_columns
from service.readers.table import Cells, Table
from worker.compensation import MAX_CHANNELS
from worker.datasets import Array, Spillover, folded

WIDTHS = {"I": (8, 16, 24, 32, 64), "F": (32,), "D": (64,)}


@dataclass(frozen=True)
class Channel:
    name: str
    label: str | None
    is_integer: bool
    size: int
    range: float
    decades: float
    at_zero: float
    gain: float

    @classmethod
    def of(cls, segments: Segments, number: int) -> Self:
        keywords, p = segments.keywords, f"$P{number}"
        kind = (keywords.get(f"{p}DATATYPE") or keywords.get("$DATATYPE", "")).upper()
        if kind not in WIDTHS:
            raise damaged(f"$DATATYPE is {kind[:40]!r}, and only I, F and D are read")
        bits = segments.count(f"{p}B")
        if bits not in WIDTHS[kind]:
            raise damaged(f"{p}B is {bits}, but values of type {kind} have {WIDTHS[kind]} bits")
        top = decades = at_zero = 0.0
        if kind == "I":  # Floats are linear whatever $PnE says, and may pass $PnR.
            first, _, second = keywords.get(f"{p}E", "").partition(",")
            decades, at_zero = (parse_number(f"{p}E", part or "0") for part in (first, second))
            top = segments.number(f"{p}R")
            if decades and top < 1:
                raise damaged(f"{p}R is {top:g} on a logarithmic channel")
        name, label = keywords.get(f"{p}N") or f"P{number}", keywords.get(f"{p}S") or None
        gain = segments.number(f"{p}G", 1) or 1
        return cls(name, label, kind == "I", bits // 8, top, decades, at_zero or 1, gain)

    def views(self, cells: Array, order: str) -> list[Array]:
        """The channel's bytes as numbers. NumPy has no 24-bit type, so that is a low and a high part."""
        if self.size == 3:
            low, high = (cells[:, :2], cells[:, 2]) if order == "<" else (cells[:, 1:], cells[:, 0])
            return [low.view(f"{order}u2")[:, 0], high]
        return [cells.view(f"{order}{'u' if self.is_integer else 'f'}{self.size}")[:, 0]]

    def mask(self, raw: Array) -> int:
        """Clear the bits above the range, which instruments may use as flags; count the events changed."""
        largest = (1 << (math.ceil(self.range) - 1).bit_length()) - 1
        if self.range <= 1 or int(raw.max()) <= largest:
            return 0
        changed = int(np.count_nonzero(raw > largest))
        raw &= largest
        return changed

    def scaled(self, raw: Array) -> Array:
        with np.errstate(all="ignore"):  # What overflows is counted as missing.
            if self.decades:
                levels = int(raw.max()) + 1
                return self._antilog(np.arange(levels))[raw] if levels < len(raw) else self._antilog(raw)
            return raw if self.gain == 1 else np.divide(raw, self.gain, dtype=np.float64)

    def _antilog(self, raw: Array) -> Array:
        return self.at_zero * np.power(10.0, self.decades * raw / self.range)


def read(path: Path, options: Options) -> Table:
    segments, warnings = _data_set(path, options.data_set)
    if segments.keywords.get("$MODE", "L").upper() != "L":
        raise damaged("it holds histograms, and not a list of events")
    count = segments.count("$PAR")
    check_shape(1, count)
    channels = [Channel.of(segments, number) for number in range(1, count + 1)]
    event_bytes = sum(channel.size for channel in channels)
    start, events, remarks = segments.events(event_bytes)
    check_shape(events, count)

    data = np.asarray(np.memmap(path, np.uint8, "r", start, (events, event_bytes)))
    raws = _unpacked(data, channels, _byte_order(segments))
    columns, masked = [], []
    for channel in channels:
        raw = raws.pop(0)
        if changed := channel.mask(raw):
            masked.append(f"{channel.name} ({changed:,} events)")
        columns.append(Cells(channel.name, channel.scaled(raw), label=channel.label))
    if masked:
        message = (
            f"Bits above the channel's range were cleared, as the standard asks, in {', '.join(masked)}."
        )
        remarks.append(Notice("fcs_masked", message))
    try:
        spillover = _spillover(segments, [channel.name for channel in channels])
    except ValueError as error:
        spillover = None
        message = f"The file's spillover matrix cannot be used: {error}. To compensate, give your own."
        remarks.append(Notice("fcs_spillover", message))
    return Table(columns, warnings + remarks, spillover)


def _data_set(path: Path, wanted: int | None) -> tuple[Segments, list[Notice]]:
    size = path.stat().st_size
    with path.open("rb") as file:
        segments = Segments.read(file, 0, size)
        for found in range(1, wanted or 1):
            if not (step := segments.count("$NEXTDATA", 0)):
                raise InputError(
                    "data_set", f"The file's last data set is number {found}. Ask for no later one."
                )
            segments = Segments.read(file, segments.base + step, size)
    if wanted is None and segments.count("$NEXTDATA", 0):
        message = "The file holds several data sets, and the first was read. `data_set` chooses another."
        return segments, [Notice("more_data_sets", message)]
    return segments, []


def _byte_order(segments: Segments) -> str:
    text = segments.keywords.get("$BYTEORD", "")
    places = "".join(text.replace(",", " ").split())
    if places and "12345678".startswith(places):
        return "<"
    if places and "87654321".endswith(places):
        return ">"
    raise damaged(f"$BYTEORD is {text[:40]!r}, and only 1,2,3,4 and 4,3,2,1 are read")


def _unpacked(data: Array, channels: list[Channel], order: str) -> list[Array]:
    views, start = [], 0
    for channel in channels:
        views += channel.views(data[:, start : start + channel.size], order)
        start += channel.size
    parts = split_columns(views)
    return [
        parts.pop(0) | parts.pop(0).astype(np.uint32) << 16 if channel.size == 3 else parts.pop(0)
        for channel in channels
    ]


def _spillover(segments: Segments, names: list[str]) -> Spillover | None:
    """The matrix, if there is one: its size n, then n channels by name or number, then n * n shares."""
    keys = ("$SPILLOVER", "SPILLOVER", "$SPILL", "SPILL")
    text = next(filter(None, map(segments.keywords.get, keys)), "0")
    first, *parts = (part.strip() for part in text.rstrip(",").split(","))
    try:
        size = int(first)
        matrix = np.array(parts[size:], dtype=np.float64).reshape(size, size)
    except ValueError as error:
        raise ValueError("it is not a size n, n channels and n * n numbers") from error
    if size > MAX_CHANNELS or not np.isfinite(matrix).all():
        raise ValueError(f"it has over {MAX_CHANNELS} channels, or a share that is not finite")
    return Spillover([_channel(name, names) for name in parts[:size]], matrix.tolist()) if size else None


def _channel(wanted: str, names: list[str]) -> str:
    found = (
        [name for name in names if name == wanted]
        or [name for name in names if folded(name) == folded(wanted)]
        or [name for number, name in enumerate(names, start=1) if str(number) == wanted]
    )
    if len(found) != 1 or names.count(found[0]) > 1:
        raise ValueError(f"{wanted[:40]!r} is not the name of one channel")
    return found[0]
