"""The chores that go on in the background of every process, beside its real work."""

import logging
import threading
import time
from collections.abc import Callable

from worker.broker import Broker
from worker.logs import facts
from worker.store import UNAVAILABLE, Store

ROUND_SECONDS = 0.5

log = logging.getLogger(__name__)


def in_background(task: Callable[[], object]) -> None:
    threading.Thread(target=task, daemon=True).start()


def repeat(chore: Callable[[], object]) -> None:
    """Do a chore twice a second, on a thread of its own, for as long as the process lives."""

    def rounds() -> None:
        while True:
            try:
                chore()
            except UNAVAILABLE:
                log.debug("Redis is away.")
            except Exception:
                log.exception("A chore failed, and will be tried again.")
            time.sleep(ROUND_SECONDS)

    in_background(rounds)


def reap(store: Store, broker: Broker) -> None:
    """Take back the jobs of dead workers, drop what has expired, and make up for lost messages."""
    lost, calls = store.jobs.reap()
    for job in lost:
        log.warning("A job lost its worker.", extra=facts(job_id=job))
    broker.call_workers(calls)
