"""One heavy step of a job, shared among workers that have only Redis in common.

The worker that leads the job cuts the step into parts and takes them one by one. Idle workers join in: each
runs the same request, takes parts of each step too, and leaves when a whole job is waiting. A part is stored
as soon as it is done, so a death costs one part, and a new leader carries on from what is there.
"""

import math
import time
from functools import partial
from itertools import pairwise

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from worker.broker import Broker
from worker.lease import Lease, StoppedError
from worker.store import Store
from worker.store.jobs import Turn

JOB_SECONDS = 1.0  # For less, it is not worth another worker's while to load the job.
STEP_SECONDS = 0.1  # Of a job that is worth it.
PART_SECONDS = 0.2  # On average. Redis then costs about 1%.
FEWEST_PARTS, MOST_PARTS = 8, 256
HEAVY_SECONDS = 2.0  # A few items as heavy as this are shared better from within, one after the other.
POLL_SECONDS = 0.005


class Splitter:
    """Every worker of a job has one. They meet the same steps in the same order, and so cut them alike."""

    def __init__(self, store: Store, broker: Broker, lease: Lease) -> None:
        self._jobs, self._broker, self._lease = store.jobs, broker, lease
        self._steps = 0
        self._is_heavy = False
        self._is_in_part = False

    def expect(self, seconds: float) -> None:
        """Hear the cost of the job, or of a step. Once one is heavy, lesser steps are shared too."""
        self._is_heavy |= seconds >= JOB_SECONDS and not self._is_in_part

    def gather(self, count: int, seconds: float, part: work.Part) -> Floats:
        self.expect(seconds)
        is_light = count < 2 or seconds < STEP_SECONDS or not self._is_heavy
        if self._is_in_part or is_light or (count <= MOST_PARTS and seconds >= count * HEAVY_SECONDS):
            return part(0, count)
        ranges = cut(count, seconds)
        step = f"{self._steps}-{count}-{len(ranges)}"
        self._steps += 1
        self._is_in_part = True
        try:
            self._take_parts(step, ranges, part)
        finally:
            self._is_in_part = False
        fetch = partial(self._jobs.part, self._lease.claim, step)
        return np.concatenate([self._lease.persist(partial(fetch, index)) for index in range(len(ranges))])

    def _take_parts(self, step: str, ranges: list[tuple[int, int]], part: work.Part) -> None:
        """Returns when all are done, by whichever workers."""
        sizes, shown = [stop - start for start, stop in ranges], 0
        while (turn := self._next_turn(step, len(ranges))).done < len(ranges):
            if turn.index is None:
                time.sleep(POLL_SECONDS)
                continue
            with work.stage(sum(sizes[shown : turn.done + 1]) / sum(sizes[shown:])):
                rows = part(*ranges[turn.index])
            self._lease.persist(partial(self._jobs.put_part, self._lease.claim, step, turn.index, rows))
            shown = turn.done + 1

    def _next_turn(self, step: str, parts: int) -> Turn:
        self._lease.check()
        turn = self._lease.persist(partial(self._jobs.take_part, self._lease.claim, step, parts))
        if turn is None:
            raise StoppedError
        self._broker.call_workers(turn.calls)
        return turn


def cut(count: int, seconds: float) -> list[tuple[int, int]]:
    """Ranges that cover `count` items and grow shorter, so that the workers finish together."""
    parts = min(max(math.ceil(seconds / PART_SECONDS), FEWEST_PARTS), MOST_PARTS)
    return list(pairwise(sorted({count - count * left**2 // parts**2 for left in range(parts + 1)})))
