"""Batches, and the schedules that start them."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from kde_core.work import Cost
from worker.allowance import Allowance
from worker.problems import Document, ProblemError
from worker.store.database import Database, key
from worker.store.jobs import reserve
from worker.store.records import Batch, Calls, Job, Order, Run, Schedule, new_id, seal


@dataclass(frozen=True)
class DraftItem:
    item: Document
    datasets: Sequence[str]  # Those that it reads.
    cost: Cost


@dataclass(frozen=True)
class Draft:
    """A batch that is ready to be accepted."""

    kind: str
    terms: Document  # What its items have in common.
    items: Sequence[DraftItem]
    allowance: Allowance


def _arguments(database: Database, draft: Draft, order: Order, schedule: str | None = None) -> Document:
    survey = new_id() if draft.terms["shared"] else None
    return {
        "parcel": draft.terms,
        "batch": database.new_record(order, kind=draft.kind, survey=survey, schedule=schedule),
        "job": {
            "owner": order.owner,
            "kind": draft.kind,
            "lane": "bulk",
            "allowance": draft.allowance,
            "request_id": order.request_id,
        },
        "items": [
            {"id": new_id(), "item": seal(one.item), "datasets": one.datasets, "reserved": reserve(one.cost)}
            for one in draft.items
        ],
        "datasets": sorted({dataset for one in draft.items for dataset in one.datasets}),
        "limits": database.limits,
    }


class Batches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(self, draft: Draft, order: Order) -> tuple[Batch, Calls]:
        answer = self._database.call("submit_batch", **_arguments(self._database, draft, order))
        return Batch.parse(answer["record"]), answer["calls"]

    def cancel(self, identifier: str, owner: str) -> Batch:
        return Batch.parse(self._database.call("cancel_batch", id=identifier, owner=owner))

    def terms(self, identifier: str) -> Document:
        return self._database.parcel("request", identifier)

    def items(self, identifier: str) -> list[Job]:
        ids = self._database.redis.lrange(key("items", identifier), 0, -1)
        return self._database.records(Job, [item.decode() for item in ids])


class Schedules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, order: Order, *, cron: str, timezone: str, plan: Document, only_new: bool, due_at: int
    ) -> Schedule:
        record = self._database.new_record(
            order, cron=cron, timezone=timezone, plan=seal(plan), only_new=only_new, due_at=due_at
        )
        return Schedule.parse(
            self._database.call("add_schedule", schedule=record, limits=self._database.limits)
        )

    def set_due(self, schedule: Schedule, due_at: int | None) -> Schedule:
        """Say when it fires next. None pauses it."""
        return Schedule.parse(
            self._database.call("set_due", id=schedule.id, owner=schedule.owner, due_at=due_at)
        )

    def due(self) -> tuple[list[Schedule], int]:
        """The schedules whose time has come, and the time now."""
        answer = self._database.call("due_schedules")
        schedules = self._database.records(Schedule, list(answer["ids"]))
        # Another process may have fired one since.
        return [one for one in schedules if one.due_at and one.due_at <= answer["now"]], answer["now"]

    def hold(self, schedule: Schedule, seconds: int) -> None:
        """Leave it due, but out of sight for a while."""
        self._database.call("hold_schedule", id=schedule.id, version=schedule.version, seconds=seconds)

    def analysed(self, schedule: Schedule) -> set[str]:
        return {dataset.decode() for dataset in self._database.redis.smembers(key("analysed", schedule.id))}

    def fire(
        self,
        schedule: Schedule,
        work: Draft | ProblemError | None,
        order: Order,
        *,
        offered: int,
        run: Document,
        due_at: int | None,
    ) -> tuple[Run, Calls] | None:
        """Record a run, start its batch and set the next time, unless the schedule has changed meanwhile.

        `offered` counts the datasets from which the work was drafted, and `run` says what set it off.
        """
        batch: Document = {}
        if isinstance(work, ProblemError):
            run["error"] = seal(work.document())
        elif work:
            taken = {one.item["dataset"] for one in work.items}
            run["left"] = offered - len(taken)
            batch = _arguments(self._database, work, order, schedule.id)
            batch["analysed"] = list(taken) if schedule.only_new else []
        answer = self._database.call(
            "fire", id=schedule.id, version=schedule.version, run=run, due_at=due_at, **batch
        )
        return (Run.parse(answer["record"]), answer["calls"]) if answer else None

    def runs(self, schedule: Schedule) -> list[Run]:
        """Newest first."""
        return [
            Run.parse(orjson.loads(run))
            for run in self._database.redis.lrange(key("runs", schedule.id), 0, -1)
        ]
