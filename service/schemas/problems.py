"""Errors, as the contract shows them."""

from marshmallow import Schema, fields

from service.schemas.fields import about
from worker.problems import ProblemError


class FaultSchema(Schema):
    pointer = fields.String(
        required=True, metadata=about("A JSON pointer into the body, or a query parameter.", "/x/3")
    )
    detail = fields.String(required=True, metadata=about("What is wrong there.", "null is not a number."))


class ProblemSchema(Schema):
    """An RFC 9457 problem."""

    type = fields.String(required=True, metadata=about("Always the same: go by `status`.", "about:blank"))
    title = fields.String(required=True, metadata=about("The status in words.", "Unprocessable Entity"))
    status = fields.Integer(required=True, metadata=about("The HTTP status.", 422))
    detail = fields.String(
        required=True, metadata=about("The cause and the cure.", "x/3: null is not a number.")
    )
    errors = fields.List(fields.Nested(FaultSchema), required=True)


# What each status means, and an example of it.
EXAMPLES = {
    problem.status: (meaning, problem)
    for meaning, problem in (
        ("The body is malformed or cut short.", ProblemError(400, "The body cannot be read as JSON.")),
        ("The API key is missing or wrong.", ProblemError(401, "This service needs a valid API key.")),
        (
            "With no API keys: a foreign Host, or another site's page.",
            ProblemError(403, "Requests from other sites' pages are refused."),
        ),
        (
            "There is no such thing, or it is another key's.",
            ProblemError.not_found("job", "5f0c8e4b1d7a42c39be60a17"),
        ),
        (
            "It is not in a state for that.",
            ProblemError(409, "The job's status is running. Wait for it with Prefer: wait."),
        ),
        (
            "The body is over its limit.",
            ProblemError.over_limit(
                413, "The body's size in bytes", "max_json_bytes", 2**28, "Upload a dataset."
            ),
        ),
        (
            "The body is not JSON.",
            ProblemError(415, "Send JSON, with the header Content-Type: application/json."),
        ),
        (
            "The request or its data has no answer, or is over a limit.",
            ProblemError.invalid([("/x/3", "null is not a number.")]),
        ),
        (
            "The queue is full. See `Retry-After`.",
            ProblemError.over_limit(429, "The number of unfinished jobs", "max_queue", 10**5, "Try again."),
        ),
        (
            "Redis or the workers are not there. See `Retry-After`.",
            ProblemError(503, "Redis is not answering. Try again shortly."),
        ),
        (
            "The store is full. Reads and deletes still work.",
            ProblemError(507, "The store is full. Free space with DELETE."),
        ),
    )
}
