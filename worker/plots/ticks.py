"""Axes labelled in the instrument's units, whatever scale the estimate was made on."""

from __future__ import annotations

import math
from datetime import UTC
from typing import TYPE_CHECKING

import numpy as np

from kde_core.arrays import Floats
from worker.plots.style import legible
from worker.tables import FIRST_DAY, LAST_DAY, as_dates
from worker.transforms import Axis, forward, inverse

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis as Ruler

LABEL_GAP = 0.06  # The least distance between labelled ticks, as a share of the axis.
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MINUS = str.maketrans("-", "\N{MINUS SIGN}")


def label(ruler: Ruler, axis: Axis, low: float, high: float) -> None:
    """Fix an axis of a panel to the range from `low` to `high`, and give it its name and ticks."""
    if not low < high:
        low, high = low - (abs(low) / 20 or 1), high + (abs(high) / 20 or 1)
    name = legible(axis.name)
    if axis.transform:
        name += f", {axis.transform['kind']} scale"
        major, minor = _round_values(axis, low, high)
        ruler.set_ticks(forward(axis.transform, major), _number_texts(major))
        ruler.set_ticks(forward(axis.transform, minor), minor=True)
    elif axis.date and low >= FIRST_DAY + 366 and high <= LAST_DAY - 366:
        _tick_dates(ruler)
    ruler.set_label_text(name)
    ruler.axes.set(**{f"{ruler.axis_name}lim": (low, high)})  # type: ignore[attr-defined]


def label_logarithmic(panel: Axes, low: float, high: float) -> None:
    """Make a panel's x axis logarithmic, with ticks that need no mathematical type."""
    low, high = (low, high) if low < high else (low / 2, high * 2)
    major, minor = _round_values(Axis("", {"kind": "log10"}), math.log10(low), math.log10(high))
    panel.set_xlim(low, high)
    panel.set_xscale("log")
    panel.set_xticks(major, _number_texts(major))
    panel.set_xticks(minor, [""] * len(minor), minor=True)


def position_text(position: float, axis: Axis, extent: float) -> str:
    """A place on an axis in the instrument's units, as exact as an axis that spans `extent` can show."""
    if axis.date:
        return str(np.datetime_as_string(as_dates(np.array(position)), "D" if extent > 30 else "s"))
    value, near = inverse(axis.transform, [position, position + extent / 300]).tolist()
    digits = math.ceil(math.log10(abs(value / (near - value)))) if 0 < abs(near - value) < abs(value) else 0
    return _number_text(value, max(3, digits))


def units_text(axis: Axis) -> str:
    """The scale on which a bandwidth is measured."""
    name = legible(axis.name)
    return f"{axis.transform['kind']}({name})" if axis.transform else f"{name} (days)" if axis.date else name


def _tick_dates(ruler: Ruler) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    # Matplotlib too counts days since 1970.
    locator = AutoDateLocator(UTC, minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
    ruler.set_major_locator(locator)
    ruler.set_major_formatter(ConciseDateFormatter(locator, UTC))  # type: ignore[no-untyped-call]


def _round_values(axis: Axis, low: float, high: float) -> tuple[Floats, Floats]:
    """Values for labelled and for minor ticks: decades, or finer steps where the range has few of them."""
    from matplotlib.ticker import MaxNLocator

    ends = np.clip(np.nan_to_num(inverse(axis.transform, [low, high])), -1e300, 1e300)
    top = math.floor(math.log10(max(*np.abs(ends), 1e-300)))
    bottom = math.floor(math.log10(ends[0])) if ends[0] > 0 else top - 12
    decades = 10.0 ** np.arange(top, max(bottom, -300) - 1, -1)

    def spaced(values: Floats, gap: float) -> Floats:
        """Those within the range that keep their distance from all before them."""
        places = (forward(axis.transform, values) - low) / (high - low)
        kept: list[int] = []
        for index in np.flatnonzero((places >= 0) & (places <= 1)):
            if np.all(np.abs(places[kept] - places[index]) >= gap):
                kept.append(int(index))
        return np.sort(values[kept])

    def multiples(*steps: int) -> Floats:
        return np.append(0.0, np.multiply.outer(np.outer(steps, decades), (1, -1)))

    for steps in ((1,), (1, 2, 5)):
        if len(major := spaced(multiples(*steps), LABEL_GAP)) >= 3:
            finer = multiples(*range(1, 10)) if len(decades) <= 13 else np.empty(0)
            return major, spaced(finer[np.abs(finer) >= np.abs(major[major != 0]).min() / 10], 0.0)
    return spaced(np.asarray(MaxNLocator(7, steps=(1, 2, 5, 10)).tick_values(*ends)), LABEL_GAP), np.empty(0)


def _number_texts(values: Floats) -> list[str]:
    """All as powers of ten if all are such and some are long, so that an axis reads one way."""
    exponents = np.log10(np.abs(values[values != 0]))
    if not (np.allclose(exponents, exponents.round(), 0, 1e-12) and np.any(np.abs(exponents) > 3.5)):
        return [_number_text(value, 12) for value in values]
    powers = (f"10{str(round(exponent)).translate(SUPERSCRIPTS)}" for exponent in exponents)
    return ["0" if not value else ("-" * int(value < 0) + next(powers)).translate(MINUS) for value in values]


def _number_text(value: float, digits: int) -> str:
    rounded = float(f"{value:.{digits}g}")
    return (f"{rounded:,.15g}" if abs(rounded) < 1e7 else f"{rounded:.{digits}g}").translate(MINUS)
