"""The Celery worker: a pool of warm processes, each of which drains the store's queues when it is called."""

import gc
import os
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from billiard.process import current_process
from billiard.util import get_logger
from celery import signals
from celery.exceptions import SecurityWarning
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from worker.broker import TASK, Broker
from worker.execution import parzen_version
from worker.housekeeping import in_background, reap, repeat
from worker.kinds import KIND_NAMES, load_kind
from worker.runner import Runner
from worker.settings import MIB, Settings
from worker.slots import Slots
from worker.store import Store, queue_name
from worker.store.datasets import array_cache
from worker.store.records import Queue
from worker.store.signals import THIS_HOST
from worker.warmth import warm


class PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, connection: Any) -> Any:
        """Celery would back off to half a minute between tries, and Redis is usually back in a second."""
        return connection.ensure_connection(interval_start=0.25, interval_step=0, callback=maybe_shutdown)

    def register_with_event_loop(self, hub: Any) -> None:
        """Celery would look for dead processes only every five seconds."""
        super().register_with_event_loop(hub)
        hub.call_repeatedly(0.25, self.pool.maintain_pool)


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones, which spares jobs page faults."""
    bytes(30 * MIB)


def run_worker(settings: Settings, queue: Queue, processes: int, cores: int) -> int:
    """Work until SIGTERM, which hands running jobs back. A general worker also takes quick jobs."""
    store, broker, slots = Store(settings), Broker(settings), Slots(processes, cores)
    runner = Runner(store, broker, slots, array_cache(settings.cache_bytes))
    queues: list[Queue] = ["quick"] if queue == "quick" else ["quick", "general"]
    store.check()
    keep_freed_memory()
    _load_everything()

    @broker.celery.task(name=TASK)  # type: ignore[untyped-decorator]
    def work() -> None:
        slots.mark(current_process().index, busy=True)
        try:
            runner.drain(queue)
        finally:
            slots.mark(current_process().index, busy=False)

    def start_process(**_: object) -> None:
        slots.mark(current_process().index, busy=False)
        if queue == "general":
            _give_way()
        in_background(partial(store.signals.attend, [*queues, THIS_HOST]))
        repeat(partial(reap, store, broker))

    warnings.simplefilter("ignore", SecurityWarning)  # About root, with advice on an option that we lack.
    signals.setup_logging.connect(_log_with_the_rest)
    signals.worker_process_init.connect(start_process, weak=False)
    signals.worker_shutting_down.connect(lambda **_: slots.stop(), weak=False)
    worker = broker.celery.Worker(
        pool="prefork",
        concurrency=processes,
        queues=[queue_name(name) for name in queues],
        consumer_cls=PromptConsumer,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _log_with_the_rest(**_: object) -> None:
    """Given this, Celery leaves logging as it is, but for its pool's logger."""
    get_logger().propagate = True


def _load_everything() -> None:
    """Before the fork, so that a process that replaces a dead one is warm at once."""
    warm()
    parzen_version()
    for kind in KIND_NAMES:
        load_kind(kind)
    gc.freeze()  # Else the collector would stop a job now and then, to walk through all of it.


def _give_way() -> None:
    """Long jobs yield to Redis, the API and quick jobs: the processor, and their lives if memory runs out."""
    os.nice(10)
    with suppress(OSError):  # Only Linux has it.
        Path("/proc/self/oom_score_adj").write_text("500")
