"""Rows on a line, summed up as twelve power moments in each box that holds any.

Box k covers [k, k + 1) * width, and a row in it stands at an offset s in [-1/2, 1/2) from its middle. Widths
are powers of two, so k and s carry no rounding however far the data lie from zero; k is kept as a float,
since it may pass 2^63. Only boxes that hold a row exist, so an outlier costs one box.

The moments sum any polynomial of degree 11 over a box's rows exactly, and so any smooth function nearly.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from kde_core import work
from kde_core.arrays import Floats, Integers, or_empty
from kde_core.sums.compiler import compiled, compiled_as_written, inlined, inlined_as_written
from kde_core.sums.dozens import TERMS, Dozen, empty_dozens, load, plus, powers, store, zeros
from kde_core.sums.problem import NO_RESPONSE, Response

ROW_SECONDS = 3.5e-9
FARTHEST = 1e305  # Box widths from zero at which keys would overflow. Rows beyond are left out.

_ANGLES = np.pi * (np.arange(TERMS) + 0.5) / TERMS
NODES = np.cos(_ANGLES) / 2
# values at NODES @ TO_CHEBYSHEV @ TO_POWERS are the coefficients of the polynomial in s through them.
# The two are applied in turn: their product would round away three digits.
TO_CHEBYSHEV = np.cos(np.outer(_ANGLES, np.arange(TERMS))) * np.r_[1, [2] * (TERMS - 1)] / TERMS
TO_POWERS = np.array(
    [np.pad(chebyshev.cheb2poly([0] * k + [1]), (0, TERMS - 1 - k)) for k in range(TERMS)]
) * 2.0 ** np.arange(TERMS)

BINOMIALS = np.array([[math.comb(k, j) for k in range(TERMS)] for j in range(TERMS)], dtype=float)
# moments @ _HALVES[side] are those of (s - 1/2) / 2 or (s + 1/2) / 2: the offset in a box twice as wide.
_HALVES = np.array(
    [
        BINOMIALS * shift ** np.abs(np.arange(TERMS) - np.arange(TERMS)[:, None]) / 2.0 ** np.arange(TERMS)
        for shift in (-0.5, 0.5)
    ]
)

_FIRST_CAPACITY = 1024
_WINDOW = 2048
_BLOCK = 128  # Rows go through short loops a block at a time, which overlap better than one long one.
_GOLDEN = np.uint32(0x9E3779B9)  # Multiplying by it spreads consecutive integers evenly.
_WHOLE = 1.5 * 2.0**52 + 2.0**31  # Adding it moves a whole number into the low bits of its float.


@dataclass(frozen=True)
class Boxes:
    """`keys` (boxes,) ascend; `moments` (boxes, channels, 12) are the sums of weight * s^k."""

    width: float
    keys: Floats
    moments: Floats

    def doubled(self) -> "Boxes":
        """The same rows in boxes twice as wide."""
        return Boxes(2 * self.width, *_merge_halves(self.keys, self.moments, _HALVES))


class Pyramid:
    """Some rows' boxes of any width. Only a width below all that were asked for reads the rows again."""

    def __init__(self, collect_at: Callable[[float], Boxes]) -> None:
        self._collect_at = collect_at
        self._levels: dict[float, Boxes] = {}

    def at(self, width: float) -> Boxes:
        if width < min(self._levels, default=math.inf):
            with work.stage(0.1):
                self._levels[width] = self._collect_at(width)
        if width not in self._levels:
            boxes = self._levels[max(known for known in self._levels if known < width)]
            while boxes.width < width:
                boxes = boxes.doubled()
            self._levels[width] = boxes
        return self._levels[width]


def width_below(limit: float) -> float:
    """The largest power of two that does not pass `limit`."""
    return math.ldexp(0.5, math.frexp(limit)[1])


def collect(
    x: Floats,
    width: float,
    weights: Floats | None = None,
    response: Response = NO_RESPONSE,
    channels: int = 1,
    within: tuple[float, float] = (-math.inf, math.inf),
) -> Boxes:
    """Box the rows of `x` (n,) that lie `within` two ends. Channel c weighs a row by weight * z^c."""
    rows = x, or_empty(weights), response
    low, high = max(within[0], -FARTHEST * width), min(within[1], FARTHEST * width)

    def piece(start: int, stop: int) -> list[tuple[Floats, Floats]]:
        found, capacity = [], _FIRST_CAPACITY
        while start < stop:
            keys, moments = np.empty(capacity), empty_dozens(capacity, channels)
            start, count = _fill(*rows, start, stop, 1 / width, low, high, keys, moments)
            found.append((keys[:count], moments[:count]))
            capacity = min(8 * capacity, stop - start + _BLOCK)
        return found

    pieces = work.in_pieces(len(x), len(x) * ROW_SECONDS * (1 + channels) / 2, piece)
    parts = [part for parts in pieces for part in parts]
    keys = np.unique(np.concatenate([keys for keys, _ in parts]))
    moments = np.zeros((len(keys), channels, TERMS))
    for part_keys, part_moments in parts:
        moments[np.searchsorted(keys, part_keys)] += part_moments
    inside = slice(np.searchsorted(keys, math.inf))
    return Boxes(width, keys[inside], moments[inside])


def occupied(x: Floats, width: float, within: tuple[float, float] = (-math.inf, math.inf)) -> Floats:
    """The ascending keys of the boxes that hold a row of `x` `within` two ends."""
    return collect(x, width, channels=0, within=within).keys


@inlined_as_written
def locate(value: float, per_width: float) -> tuple[float, float]:
    """The key of a value's box, and its offset there."""
    position = value * per_width
    key = np.floor(position)
    return key, position - key - 0.5


@inlined
def empty_slots(capacity: int) -> Integers:
    """A hash table for up to `capacity` keys. A slot holds a box's number, or -1."""
    size = 8
    while size < 4 * capacity:
        size *= 2
    slots = np.empty(size, np.int64)
    for slot in range(size):
        slots[slot] = -1
    return slots


@inlined
def slot_of(key: float, keys: Floats, slots: Integers) -> np.uint64:
    """The slot that holds the number of `key` among `keys`, or else the free one where it belongs."""
    size, bits = np.uint64(len(slots)), np.float64(key + _WHOLE).view(np.uint64)
    slot = (np.uint64(np.uint32((bits + (bits >> np.uint64(32))) * _GOLDEN)) * size) >> np.uint64(32)
    while slots[slot] >= 0 and keys[np.uint64(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & (size - np.uint64(1))
    return slot


@inlined
def number_of(key: float, keys: Floats, slots: Integers) -> int:
    """Where `key` stands among the ascending, `hashed` keys, or -1. Keys with no gaps need no hashing."""
    guess = key - keys[0] if len(keys) else -1.0
    if 0 <= guess < len(keys) and keys[np.uint64(int(guess))] == key:
        return int(guess)
    return int(slots[slot_of(key, keys, slots)])


@compiled
def hashed(keys: Floats) -> Integers:
    """The slots in which `slot_of` finds these distinct keys."""
    slots = empty_slots(len(keys))
    for box in range(len(keys)):
        slots[slot_of(keys[box], keys, slots)] = box
    return slots


@compiled_as_written
def _fill(
    x: Floats,
    weights: Floats,
    response: Response,
    start: int,
    stop: int,
    per_width: float,
    low: float,
    high: float,
    keys: Floats,
    moments: Floats,
) -> tuple[int, int]:
    """Add rows until they or the room for boxes run out. Returns the next row and the count of boxes.

    Rows outside [low, high] share a box whose key is infinite.
    """
    slots, count, depth = empty_slots(len(keys)), 0, moments.shape[1]
    row_keys, offsets, factors, z = np.empty(_BLOCK), np.empty(_BLOCK), np.ones(_BLOCK), np.empty(_BLOCK)
    boxes, places = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.uint32)
    # Most rows lie near a typical one, in a window whose boxes are found without hashing. Its ends stay -1.
    a, b, c = x[start], x[(start + stop) // 2], x[stop - 1]
    origin = locate(min(max(max(min(a, b), min(max(a, b), c)), low), high), per_width)[0] - _WINDOW // 2
    window = empty_slots(_WINDOW // 4)
    while start < stop and count + _BLOCK <= len(keys):
        size, known = min(_BLOCK, stop - start), count
        for row in range(size):
            value = x[np.uint64(start + row)]
            inside = (low <= value) & (value <= high)
            key, offsets[row] = locate(value if inside else 0.0, per_width)
            row_keys[row] = key = key if inside else math.inf
            places[row] = np.int32(min(max(key - origin, 0.0), _WINDOW - 1.0))
        mixed = row_keys[size - 1] != row_keys[0]
        for row in range(0 if mixed else size):
            mixed |= row_keys[row] != row_keys[0]
        for row in range(size if mixed else 1):
            box = window[places[row]]
            if box < 0:
                slot = slot_of(row_keys[row], keys, slots)
                if slots[slot] < 0:
                    slots[slot], keys[count] = count, row_keys[row]
                    count += 1
                box = slots[slot]
                if 0 < places[row] < _WINDOW - 1:
                    window[places[row]] = box
            boxes[row] = box * depth
        for place in range(known * depth, count * depth):
            store(moments, place, zeros())
        for row in range(size if len(weights) or depth > 1 else 0):
            factors[row] = weights[np.uint64(start + row)] if len(weights) else 1.0
        for row in range(size if depth > 1 else 0):
            z[row] = (response.y[np.uint64(start + row)] - response.centre) / response.scale
        if not mixed:  # Sorted or tied rows would each wait for the last one's trip to memory.
            for channel in range(depth):
                for row in range(size if channel else 0):
                    factors[row] *= z[row]
                total = zeros()
                for row in range(size):
                    total = plus(total, factors[row], powers(offsets[row]))
                add(moments, boxes[0] + channel, 1.0, total)
        elif depth > 1:
            for row in range(size):
                terms, factor, step = powers(offsets[row]), factors[row], z[row]
                for place in range(boxes[row], boxes[row] + depth):
                    add(moments, place, factor, terms)
                    factor *= step
        elif len(weights):
            for row in range(size):
                add(moments, boxes[row], factors[row], powers(offsets[row]))
        elif depth:
            for row in range(size):
                add(moments, boxes[row], 1.0, powers(offsets[row]))
        start += size
    return start, count


@inlined
def add(array: Floats, place: int, factor: float, dozen: Dozen) -> None:
    """Add factor * dozen to the dozen at `place`."""
    store(array, place, plus(load(array, place), factor, dozen))


@inlined
def times(numbers: Floats, place: int, matrices: Floats, matrix: int) -> Dozen:
    """The dozen at `place` of the flat array `numbers`, times one of some 12 x 12 `matrices`."""
    product = zeros()
    for term in range(TERMS):
        product = plus(
            product, numbers[np.uint64(place * TERMS + term)], load(matrices, matrix * TERMS + term)
        )
    return product


@compiled
def _merge_halves(keys: Floats, moments: Floats, halves: Floats) -> tuple[Floats, Floats]:
    depth, flat = moments.shape[1], moments.reshape(-1)
    wide_keys, wide = np.empty(len(keys)), np.empty(moments.shape)
    last = -1
    for box in range(len(keys)):
        key = np.floor(keys[box] / 2)
        is_new = last < 0 or key != wide_keys[last]
        last += is_new
        wide_keys[last] = key
        for channel in range(depth):
            place = last * depth + channel
            half = times(flat, box * depth + channel, halves, int(keys[box] != 2 * key))
            store(wide, place, half if is_new else plus(load(wide, place), 1.0, half))
    return wide_keys[: last + 1], wide[: last + 1]
