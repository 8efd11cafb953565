"""Fields and answers that several resources share."""

from typing import Any

from marshmallow import Schema, fields, validate

from service.schemas.fields import Items, Whole, about, choice
from worker.kinds import KIND_NAMES
from worker.status import Status

LONGEST_LIFE = 10**9  # Seconds: thirty years.
MOST_TAGS = 32


def identifier(description: str, **options: Any) -> fields.String:
    return fields.String(
        validate=validate.Length(1, 64), metadata=about(description, "5f0c8e4b1d7a42c39be60a17"), **options
    )


def kind(**options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(KIND_NAMES), metadata=about("The kind of job."), **options)


def moment(description: str) -> fields.DateTime:
    return fields.DateTime(
        required=True, allow_none=True, metadata=about(description, "2027-01-04T06:00:00.125000+00:00")
    )


def status() -> fields.String:
    return choice(Status, required=True, metadata=about("`queued`, `running`, then one of the other three."))


def links(**examples: str) -> fields.Dict:
    return fields.Dict(
        fields.String(), fields.String(), required=True, metadata=about("Paths that belong to it.", examples)
    )


def tag(**options: Any) -> fields.String:
    return fields.String(validate=validate.Length(1, 100), **options)


def tags(**options: Any) -> Items:
    return Items(
        tag(),
        MOST_TAGS,
        least=0,
        metadata=about("Names by which batches and schedules choose datasets.", ["plate-7"]),
        **options,
    )


class TermsSchema(Schema):
    """The fields of a request that concern the service and not the estimate."""

    expires_in = Whole(
        validate=validate.Range(1, LONGEST_LIFE),
        metadata=about(
            "Delete it this many seconds after it ends. Otherwise it stays until it is deleted.", 86400
        ),
    )
    webhook = fields.String(
        validate=validate.Length(max=2000),
        metadata=about(
            "A URL to tell when it ends. The operator must have allowed its host.",
            "https://lims.example/hook",
        ),
    )


class RecordSchema(Schema):
    id = identifier("Its name in paths.", required=True)
    created_at = moment("When it was accepted.")


class NoticeSchema(Schema):
    code = fields.String(required=True, metadata=about("For programs.", "missing_rows"))
    message = fields.String(
        required=True, metadata=about("For people.", "2 rows with a missing cell were left out.")
    )


class PageQuerySchema(Schema):
    limit = fields.Integer(
        load_default=100, validate=validate.Range(1, 1000), metadata=about("The most to list.")
    )
    cursor = fields.Integer(
        validate=validate.Range(0, 2**53), metadata=about("The `next_cursor` of the page before.")
    )


class PageSchema(Schema):
    next_cursor = fields.Integer(required=True, allow_none=True, metadata=about("Null on the last page."))
