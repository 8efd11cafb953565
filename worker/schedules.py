"""Schedules: a batch that is planned afresh, and started, each time its cron expression falls due."""

import logging

from worker.batches import chosen_datasets, draft_batch
from worker.broker import Broker
from worker.cron import next_due
from worker.logs import facts
from worker.problems import Document, ProblemError
from worker.store import UNAVAILABLE, Store
from worker.store.batches import Draft
from worker.store.records import Order, Run, Schedule, Upload

HOLD_SECONDS = 5  # Before a run that could not start is tried again.

log = logging.getLogger(__name__)


def fire_due(store: Store, broker: Broker) -> None:
    """Start what is due. The next time is counted from now, so downtime is made up by one run."""
    schedules, now = store.schedules.due()
    for schedule in schedules:
        try:
            due_at = next_due(schedule.cron, schedule.timezone, now)
            _fire(store, broker, schedule, due_at, {"due_at": schedule.due_at})
        except UNAVAILABLE:
            raise
        except Exception as error:
            # As a rule there is no room now, or a dataset was deleted while the batch was planned.
            about, is_fault = facts(schedule_id=schedule.id), not isinstance(error, ProblemError)
            log.warning("A schedule has to wait: %s", error, exc_info=is_fault, extra=about)
            store.schedules.hold(schedule, HOLD_SECONDS)


def run_now(
    store: Store, broker: Broker, identifier: str, owner: str, key: str | None, request_id: str
) -> Run:
    """A new run, or the one that this idempotency key has already started."""
    while True:
        schedule = store.get(Schedule, identifier, owner)
        for earlier in store.schedules.runs(schedule) if key else ():
            if earlier.key == key:
                return earlier
        if run := _fire(store, broker, schedule, schedule.due_at, {"key": key} if key else {}, request_id):
            return run


def _fire(
    store: Store,
    broker: Broker,
    schedule: Schedule,
    due_at: int | None,
    cause: Document,
    request_id: str | None = None,
) -> Run | None:
    """None if another process fired or changed the schedule first."""
    plan, uploads = schedule.plan, _datasets(store, schedule)
    order = Order(
        schedule.owner, expires_in=plan.get("expires_in"), webhook=plan.get("webhook"), request_id=request_id
    )
    work: Draft | ProblemError | None = None
    try:
        if uploads:
            work = draft_batch(store, plan, uploads, schedule.owner, as_many_as_fit=schedule.only_new)
    except ProblemError as problem:
        work = problem
    fired = store.schedules.fire(schedule, work, order, offered=len(uploads), run=cause, due_at=due_at)
    if fired is None:
        return None
    run, calls = fired
    broker.call_workers(calls)
    log.info("A schedule ran.", extra=facts(schedule_id=schedule.id, batch_id=run.batch))
    return run


def _datasets(store: Store, schedule: Schedule) -> list[Upload]:
    analysed = store.schedules.analysed(schedule) if schedule.only_new else set()
    return [one for one in chosen_datasets(store, schedule.plan, schedule.owner) if one.id not in analysed]
