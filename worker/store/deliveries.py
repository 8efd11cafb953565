"""The webhooks that are owed."""

from worker.store.database import Database
from worker.store.records import Delivery


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, seconds: int) -> Delivery | None:
        """The next that is due. It falls due again in `seconds`, unless it is settled or postponed."""
        delivery = self._database.call("take_delivery", seconds=seconds)
        return Delivery.parse(delivery) if delivery else None

    def postpone(self, delivery: Delivery, seconds: int) -> None:
        self._database.call("postpone_delivery", id=delivery.id, seconds=seconds)

    def settle(self, delivery: Delivery) -> None:
        self._database.call("settle_delivery", id=delivery.id)
