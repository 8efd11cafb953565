"""The job store: the only code that knows Redis's keys. Its records are the truth about every job."""

from worker.problems import Document
from worker.settings import Settings
from worker.store.batches import Batches, Schedules
from worker.store.database import UNAVAILABLE, Database, key
from worker.store.datasets import Datasets
from worker.store.deliveries import Deliveries
from worker.store.jobs import Jobs
from worker.store.records import Queue
from worker.store.signals import Signals

__all__ = ["UNAVAILABLE", "Store", "queue_name"]


def queue_name(queue: Queue) -> str:
    """Celery's name for a queue, which is also the key of its list of messages."""
    return key("queue", queue)


class Store(Database):
    """What all records share comes from `Database`; the rest is sorted by subject."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.jobs = Jobs(self)
        self.datasets = Datasets(self)
        self.batches = Batches(self)
        self.schedules = Schedules(self)
        self.deliveries = Deliveries(self)
        self.signals = Signals(self)

    def now(self) -> int:
        return int(self.call("now"))

    def statistics(self) -> Document:
        """Queue depths, workers, space and the counts behind the metrics, across all processes."""
        statistics: Document = self.call("statistics", limit=self.settings.max_store_bytes)
        pairs = list(statistics["metrics"])
        counts = {
            tuple(name.split()): float(value) for name, value in zip(pairs[::2], pairs[1::2], strict=True)
        }
        return statistics | {"metrics": counts}
