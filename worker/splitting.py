"""One heavy step of a job, shared among workers that have only Redis in common.

The worker that leads the job cuts the step into parts and takes them one by one. Idle workers join in: each
runs the same request up to the same step, takes parts too, and leaves when none is free. A part is stored as
soon as it is done, so a death costs one part, and a new leader carries on from what is there.
"""

import math
import time

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from worker.broker import Broker
from worker.lease import Lease, StoppedError
from worker.store import Store
from worker.store.jobs import Turn

SPLIT_SECONDS = 1.0  # A step estimated at less is not worth sharing.
PART_SECONDS = 0.1  # Small enough that workers finish together, large enough that Redis costs 1%.
MOST_PARTS = 256
POLL_SECONDS = 0.005


class SplitStep:
    def __init__(
        self, store: Store, broker: Broker, lease: Lease, ordinal: int, count: int, seconds: float
    ) -> None:
        self._jobs, self._broker, self._lease = store.jobs, broker, lease
        self._count = count
        self._parts = min(count, MOST_PARTS, math.ceil(seconds / PART_SECONDS))
        self._name = f"{ordinal}-{count}-{self._parts}"

    def gather(self, part: work.Part) -> Floats:
        shown = 0
        while (turn := self._next_turn()).done < self._parts:
            if turn.index is not None:
                with work.stage((turn.done + 1 - shown) / max(self._parts - shown, 1)):
                    self._compute(part, turn.index)
                shown = turn.done + 1
            elif self._lease.claim.leading:
                time.sleep(POLL_SECONDS)
            else:
                raise StoppedError
        return np.concatenate([self._stored(index) for index in range(self._parts)])

    def _next_turn(self) -> Turn:
        self._lease.check()
        turn = self._lease.persist(lambda: self._jobs.take_part(self._lease.claim, self._name, self._parts))
        if turn is None:
            raise StoppedError
        self._broker.call_workers(turn.calls)
        return turn

    def _compute(self, part: work.Part, index: int) -> None:
        rows = part(self._count * index // self._parts, self._count * (index + 1) // self._parts)
        self._lease.persist(lambda: self._jobs.put_part(self._lease.claim, self._name, index, rows))

    def _stored(self, index: int) -> Floats:
        return self._lease.persist(lambda: self._jobs.part(self._lease.claim, self._name, index))
