"""Putting values on a line in order, and results back, at no cost where they are in order already."""

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled_as_written
from kde_core.sums.problem import KernelSum
from kde_core.sums.tiles import put_in_kd_order

Order = Integers | slice

SECONDS_TO_SORT = 3e-8  # For each row.
_SORTED_AT_ONCE = 1 << 18


def is_ascending(values: Floats) -> bool:
    """The first few are looked at first, which nearly always tells unsorted values."""
    return all((part[:-1] <= part[1:]).all() for part in (values[:32], values))


def ascending(values: Floats) -> Order:
    """An index that sorts `values`."""
    if is_ascending(values):
        return slice(None)
    if len(values) <= 4 * _SORTED_AT_ONCE:
        return np.argsort(values)
    # A long sort could not be stopped, so the values are parted into runs that are sorted on their own.
    order = np.arange(len(values))
    put_in_kd_order(np.require(values, requirements=["C", "W"])[:, None], np.ones(1), order, _SORTED_AT_ONCE)
    runs = np.split(order, range(_SORTED_AT_ONCE, len(order), _SORTED_AT_ONCE))

    def sort(first: int, last: int) -> None:
        for run in runs[first:last]:
            run[:] = run[np.argsort(values[run])]

    with work.stage(0):
        work.in_pieces(len(runs), SECONDS_TO_SORT * len(order), sort)
    return order


def restored(results: Floats, order: Order) -> Floats:
    """`results`, whose rows follow `order`, in the order that the values had before."""
    if isinstance(order, slice):
        return results
    unsorted = np.empty_like(results)
    unsorted[order] = results
    return unsorted


def run_starts(values: Floats) -> Integers:
    """Where each run of equal values, or of equal rows, begins."""
    differs = values[1:] != values[:-1]
    return np.flatnonzero(np.append(True, differs if values.size == len(values) else differs.any(axis=1)))


def sorted_rows(problem: KernelSum) -> tuple[Floats, Floats]:
    """The ascending x of a one-dimensional problem, and its channels in the same order."""
    x = problem.x[:, 0]
    if problem.unweighted:
        return np.sort(x), np.ones((1, len(x)))
    order = ascending(x)
    return x[order], problem.channel_weights(order)


def just_above(values: Floats) -> Floats:
    """The next larger numbers, by stepping their bits, which is many times as fast as `np.nextafter`."""
    bits = (values + 0.0).view(np.int64)  # Adding 0 turns -0 into 0.
    return (bits + ((bits >> 63) | 1)).view(np.float64)


@compiled_as_written
def positions(starts: Floats, queries: Floats, offsets: Floats) -> Integers:
    """For each query, how many of the ascending `starts` have start - query < offset."""
    found = np.empty(len(queries), np.int64)
    low = 0
    for j in range(len(queries)):
        query, offset = queries[j], offsets[j]
        if low > 0 and starts[low - 1] - query >= offset:
            low = 0
        high, stride = low, 1
        while high < len(starts) and starts[high] - query < offset:
            low, high, stride = high + 1, min(high + stride, len(starts)), 2 * stride
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if starts[middle] - query < offset else (low, middle)
        found[j] = low
    return found
