"""Bounded support: mass that would cross a bound is folded back, as often as it takes.

The folded density at a point is the plain density summed over that point's mirror images.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from kde_core.arrays import Flags, Floats, Integers
from kde_core.inputs import LARGEST, Sample, as_numbers
from kde_core.problems import InputError

Bounds = Sequence[float | None] | Sequence[Sequence[float | None] | None] | Floats

MAX_FOLDS = 1_000
MAX_IMAGE_VALUES = 100_000_000


def as_bounds(bounds: Bounds | None, dims: int) -> Floats | None:
    """Shape (d, 2), infinite where open, or None if all are. One pair stands for every axis."""
    if bounds is None:
        return None
    pairs = np.array(bounds, dtype=object)
    if pairs.shape == (dims,) and any(np.ndim(pair) for pair in pairs):
        pairs = np.array([(None, None) if pair is None else pair for pair in pairs], dtype=object)
    if pairs.shape not in ((2,), (dims, 2)):
        raise InputError(
            "bounds", f"bounds must be [low, high], or one such pair for each axis: x has {dims}."
        )
    ends = np.where(np.vectorize(lambda end: end is None)(pairs), [-np.inf, np.inf], pairs)
    checked = np.full((dims, 2), as_numbers("bounds", ends.tolist()), dtype=np.float64)
    if not (checked[:, 0] < checked[:, 1]).all():
        raise InputError("bounds", "Each low bound must be below its high bound. Leave an open end null.")
    checked = np.where(np.abs(checked) > LARGEST, np.copysign(np.inf, checked), checked)
    return checked if np.isfinite(checked).any() else None


def check_within(sample: Sample, bounds: Floats) -> None:
    if (sample.low < bounds[:, 0]).any() or (sample.high > bounds[:, 1]).any():
        outside = sample.x[~within(sample.x, bounds)]
        raise InputError(
            "bounds",
            f"{len(outside):,} of the rows lie outside the bounds, the first at {outside[0].tolist()}. "
            "Widen the bounds or leave those rows out.",
        )


def within(points: Floats, bounds: Floats) -> Flags:
    return np.asarray(((points >= bounds[:, 0]) & (points <= bounds[:, 1])).all(axis=1))


def mirrors(values: Floats, ends: Floats, reach: float) -> Iterator[tuple[int, Floats]]:
    """The images of values between two ends that can come within `reach` of them, each with its direction."""
    low, high = map(float, ends)
    if reach > MAX_FOLDS * (high - low):
        raise InputError(
            "bandwidth",
            f"The kernel is over {MAX_FOLDS:,} times as wide as the bounds. Give a smaller bandwidth.",
        )
    for near, far in ((low, high), (high, low)):
        if np.isfinite(near):
            yield -1, near - (values - near)
            for fold in range(2, int(reach / (high - low)) + 2):
                shift = fold // 2 * 2 * (near - far)
                yield (-1, near - (values - near) + shift) if fold % 2 else (1, values + shift)


def images(points: Floats, reaches: Floats, bounds: Floats, sample: Sample) -> tuple[Floats, Integers]:
    """The points' images that come within their `reaches`, (m, d), of the data, and whose image each is."""
    count, owners = len(points), np.arange(len(points))
    for axis in range(sample.dims):
        found, reach, size = [(points, owners)], reaches[owners, axis], points.size
        for _, values in mirrors(points[:, axis], bounds[axis], float(reach.max(initial=0.0))):
            near = np.maximum(sample.low[axis] - values, values - sample.high[axis]) <= reach
            mirrored = points[near]
            mirrored[:, axis] = values[near]
            found.append((mirrored, owners[near]))
            if (size := size + mirrored.size) > MAX_IMAGE_VALUES:
                raise InputError(
                    "bounds",
                    f"Reflection would take over {MAX_IMAGE_VALUES:,} numbers. "
                    "Bound fewer axes, or give a smaller bandwidth or fewer points.",
                )
        points, owners = (np.concatenate(column) for column in zip(*found, strict=True))
    return points[count:], owners[count:]
