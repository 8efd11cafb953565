"""A schedule: how it is asked for, and how clients see it and its runs."""

import re
from functools import cache
from zoneinfo import available_timezones

from croniter import CroniterError
from marshmallow import Schema, ValidationError, fields

from service.schemas import common, plans
from service.schemas.common import PageSchema, RecordSchema
from service.schemas.fields import Flag, about
from service.schemas.problems import ProblemSchema
from worker.cron import next_due
from worker.problems import Document
from worker.store.records import Run, Schedule, timestamp

EXAMPLE = {"cron": "0 6 * * mon-fri", "timezone": "Europe/Berlin", "batch": plans.EXAMPLE}

_time_zones = cache(available_timezones)


def _check_cron(cron: str) -> None:
    cure = 'Give minute, hour, day, month and weekday, as in "0 6 * * mon-fri".'
    if not 0 < len(cron) <= 200 or len(cron.split()) > 6:  # A seventh field, the year, would come to an end.
        raise ValidationError(cure)
    if re.search(r"(?<![a-z])r(?![a-z])", cron, re.IGNORECASE):
        raise ValidationError(f"A random field would be drawn anew after each run, and so fire again. {cure}")
    try:
        next_due(cron, "UTC", 0)
    except (CroniterError, ValueError):
        raise ValidationError(f"This is no cron expression, or it never falls due. {cure}") from None


def _check_timezone(name: str) -> None:
    if name not in _time_zones():
        raise ValidationError('There is no such time zone. Give an IANA name, such as "Europe/Berlin".')


class ScheduleRequestSchema(Schema):
    cron = fields.String(
        required=True,
        validate=_check_cron,
        metadata=about("Minute, hour, day, month and weekday; then, if wanted, second.", "0 6 * * mon-fri"),
    )
    timezone = fields.String(
        load_default="UTC", validate=_check_timezone, metadata=about("An IANA name.", "Europe/Berlin")
    )
    batch = fields.Nested(plans.BatchRequestSchema, required=True)
    only_new = Flag(
        load_default=True, metadata=about("Leave out the datasets that an earlier run has analysed.")
    )


class ScheduleSchema(RecordSchema, ScheduleRequestSchema):
    paused = fields.Boolean(required=True)
    next_run_at = common.moment("When it next falls due. Null while it is paused.")
    links = common.links(self="/v1/schedules/5f0c8e4b1d7a42c39be60a17")


class ScheduleListSchema(PageSchema):
    schedules = fields.List(fields.Nested(ScheduleSchema), required=True)


class RunSchema(Schema):
    due_at = common.moment("The time that it stands for. Null if it was run by hand.")
    started_at = common.moment("When it ran.")
    batch = common.identifier(
        "Null if there was nothing to analyse, or an error.", required=True, allow_none=True
    )
    left = fields.Integer(
        required=True,
        metadata=about("New datasets for which the batch had no room. The next run takes them.", 0),
    )
    error = fields.Nested(
        ProblemSchema, required=True, allow_none=True, metadata=about("Why no batch could start.")
    )


class RunListSchema(Schema):
    runs = fields.List(fields.Nested(RunSchema), required=True)


def schedule_view(schedule: Schedule) -> Document:
    path = f"/v1/schedules/{schedule.id}"
    return {
        "id": schedule.id,
        "cron": schedule.cron,
        "timezone": schedule.timezone,
        "batch": schedule.plan,
        "only_new": schedule.only_new,
        "paused": schedule.due_at is None,
        "created_at": timestamp(schedule.created_at),
        "next_run_at": timestamp(schedule.due_at),
        "links": {"self": path}
        | {action: f"{path}/{action}" for action in ("pause", "resume", "run", "runs")},
    }


def run_view(run: Run) -> Document:
    return {
        "due_at": timestamp(run.due_at),
        "started_at": timestamp(run.started_at),
        "batch": run.batch,
        "left": run.left,
        "error": run.error,
    }
