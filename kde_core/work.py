"""How an estimator spends time: what it will cost, how far it has come, and on which threads.

Estimators call `declare`, `stage`, `in_pieces` and `in_parts`. A caller who wants progress,
cancellation or other machines' help runs them inside `hosted(host)`; without one they just run.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from kde_core.arrays import Floats

T = TypeVar("T")
Part = Callable[[int, int], Floats]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PIECE_SECONDS = 0.03  # How often long work reports, and so how soon it can be stopped.
WORTH_A_THREAD = 3e-4  # Below this many seconds, waking a thread costs more than it saves.


@dataclass(frozen=True)
class Cost:
    """Roughly how many seconds of one core a call takes, and how many numbers it returns."""

    seconds: float
    values: int


class Host:
    """Whoever runs an estimator. Override what you need; raise from any method to stop the work."""

    def threads(self) -> int:
        """How many threads the work may use now."""
        return CORES

    def admit(self, cost: Cost) -> None:
        """Hear the cost of a call whose options have been checked, before any work is done."""

    def report(self, progress: float) -> None:
        """Hear what share of the work is done."""

    def gather(self, count: int, seconds: float, part: Part) -> Floats:
        """Return `part(0, count)`, or the same rows joined from parts computed elsewhere."""
        return part(0, count)


@dataclass
class _Span:
    """The stretch of the progress bar that the running stage has left to fill."""

    host: Host
    start: float
    end: float

    def at(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


_running: ContextVar[_Span] = ContextVar("running")


def _span() -> _Span:
    return _running.get(None) or _Span(Host(), 0.0, 1.0)


@contextmanager
def _filling(span: _Span) -> Iterator[None]:
    token = _running.set(span)
    try:
        yield
    finally:
        _running.reset(token)


@contextmanager
def hosted(host: Host) -> Iterator[None]:
    """Run the estimators called inside this block under `host`. If it hosts already, its progress goes on."""
    outer = _span()
    with _filling(outer if outer.host is host else _Span(host, 0.0, 1.0)):
        yield


def declare(seconds: float, values: int) -> None:
    """State an estimator's cost. It stands after the checks of options and shapes, before any of values."""
    _span().host.admit(Cost(seconds, values))


def quote(call: Callable[[], object]) -> Cost:
    """Run an estimator only as far as its `declare`: bad options are refused, and no data is read."""

    class QuotedError(Exception):
        pass

    class Quoting(Host):
        def admit(self, cost: Cost) -> None:
            raise QuotedError(cost)

    try:
        with hosted(Quoting()):
            call()
    except QuotedError as quoted:
        cost: Cost = quoted.args[0]
        return cost
    raise TypeError("An estimator must call work.declare(seconds, values) before it reads its data.")


@contextmanager
def stage(share: float) -> Iterator[None]:
    """Let the work inside this block fill `share` of the progress that is left."""
    outer = _span()
    end = outer.at(share)
    with _filling(_Span(outer.host, outer.start, end)):
        yield
    outer.start = end
    outer.host.report(end)


def threads() -> int:
    """How many threads `in_pieces` will use."""
    return _span().host.threads()


def in_pieces(count: int, seconds: float, piece: Callable[[int, int], T]) -> list[T]:
    """Return `piece(start, stop)` for consecutive ranges that cover `count` items, computed on all threads.

    `seconds` is the rough cost of the whole on one core. `piece` should release the GIL.
    """
    span = _span()
    lanes = span.host.threads() if seconds > WORTH_A_THREAD else 1
    pieces = max(1, min(count, lanes * math.ceil(seconds / PIECE_SECONDS / lanes)))
    waiting = deque(range(pieces))
    done: dict[int, T] = {}

    def drain(report: Callable[[float], None]) -> None:
        try:
            for index in _popped(waiting):
                done[index] = piece(count * index // pieces, count * (index + 1) // pieces)
                report(span.at(len(done) / pieces))
        finally:
            waiting.clear()  # After an error or a cancel, the other threads stop too.

    others = [
        _pool(os.getpid(), lanes - 1).submit(drain, lambda _: None) for _ in range(1, min(lanes, pieces))
    ]
    try:
        drain(span.host.report)
    finally:
        errors = [other.exception() for other in others if not other.cancel()]
    for error in filter(None, errors):
        raise error
    span.start = span.end  # So that what follows in the same stage cannot move the bar back.
    return [done[index] for index in range(pieces)]


def in_parts(count: int, seconds: float, part: Part) -> Floats:
    """Return `part(0, count)`, whose rows the host may have other machines compute, range by range.

    Those machines repeat the whole call up to here, so `count`, `seconds` and the meaning of a range must
    follow from the input alone, and the rows of adjacent ranges must join along the first axis.
    """
    return _span().host.gather(count, seconds, part)


def _popped(waiting: deque[int]) -> Iterator[int]:
    try:
        while True:
            yield waiting.popleft()
    except IndexError:
        return


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    """One pool for each process, since a pool inherited through a fork has no threads and hangs."""
    return ThreadPoolExecutor(size, thread_name_prefix="kde_core")
