"""What processes tell each other as it happens: that work has ended, and that a warm worker is there."""

import socket
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from redis import RedisError

from worker.store.database import Database
from worker.store.records import Work

W = TypeVar("W", bound=Work)

THIS_HOST = f"host:{socket.gethostname()}"  # Workers are also counted under this name.
RECHECK_SECONDS = 1.0  # A message can be lost while Redis restarts, so waiters also look for themselves.


class Signals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiters: dict[threading.Event, str] = {}

    def wait(self, work: W, seconds: float) -> W:
        """The job or batch once it has ended, or as it stands after `seconds`."""
        deadline = time.monotonic() + seconds
        with self._expecting(work.id) as ended:
            while True:
                work = self._database.get(type(work), work.id, work.owner)
                left = deadline - time.monotonic()
                if work.ended or left <= 0:
                    return work
                ended.wait(min(left, RECHECK_SECONDS))

    def listen(self) -> None:
        """Wake this process's waiters as their work ends. Runs for ever."""
        for message in self._messages(["ended"]):
            for event, identifier in self._waiters.copy().items():
                if identifier == message:
                    event.set()

    def attend(self, names: Iterable[str]) -> None:
        """Be counted as a worker under each name for as long as this process lives. Runs for ever."""
        for _ in self._messages([f"workers:{name}" for name in names]):
            pass

    def workers(self, name: str) -> int:
        """How many warm worker processes attend a queue, or run on a host."""
        [(_, count)] = self._database.redis.pubsub_numsub(self._database.channel(f"workers:{name}"))
        return int(count)

    @contextmanager
    def _expecting(self, identifier: str) -> Iterator[threading.Event]:
        event = threading.Event()
        self._waiters[event] = identifier
        try:
            yield event
        finally:
            del self._waiters[event]

    def _messages(self, channels: list[str]) -> Iterator[str]:
        while True:
            try:
                with self._database.redis.pubsub() as subscription:
                    subscription.subscribe(*map(self._database.channel, channels))
                    while True:
                        message = subscription.get_message(timeout=10)
                        if message is None:
                            subscription.ping()  # Finds a connection that died in silence.
                        elif message["type"] == "message":
                            yield message["data"].decode()
            except RedisError:  # Whatever the cause: without its subscription, the process is deaf for good.
                time.sleep(0.2)
