"""Every failure leaves as application/problem+json, and none with a traceback."""

import errno
import logging
from functools import partial

from flask import Flask, Response, g, request
from gunicorn.http.errors import NoMoreData, ParseException
from redis import RedisError
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from kde_core import InputError
from service.bodies import discard_body
from worker.exports import to_json
from worker.logs import facts
from worker.problems import ProblemError
from worker.store import UNAVAILABLE

PROBLEM_JSON = "application/problem+json"
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "1"}}

log = logging.getLogger(__name__)


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(Exception, _respond)


def _respond(error: Exception) -> Response:
    problem = _problem(error)
    response = Response(
        to_json(problem.document()), problem.status, HEADERS.get(problem.status), PROBLEM_JSON
    )
    if not isinstance(error, BlockingIOError):
        response.call_on_close(partial(discard_body, request.input_stream))
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response


def _problem(error: Exception) -> ProblemError:
    match error:
        case ProblemError():
            return error
        case InputError():
            return ProblemError.from_input(error)
        case NotFound():
            return ProblemError(404, "There is nothing at this path. /docs lists what there is.")
        case HTTPException():
            return ProblemError(error.code or 400, error.description or error.name)
        case MemoryError():
            return ProblemError(
                413, "The service has not the memory for this. Send or ask for less at a time."
            )
        case NoMoreData() | ParseException() | ConnectionError() | BlockingIOError():
            return ProblemError(400, "The body broke off or stalled, or its chunks are malformed.")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            return ProblemError(507, "The service's disk has no room for the body. Free space in its TMPDIR.")
        case RedisError():
            if not isinstance(error, UNAVAILABLE):
                log.error("Redis refused a command.", exc_info=error)
            return ProblemError(
                503,
                "Redis is not answering. Try again shortly. An Idempotency-Key makes a repeat safe.",
            )
    log.error("A request failed.", exc_info=error, extra=facts(request_id=g.request_id, path=request.path))
    return ProblemError(
        500, f"Parzen met a fault of its own. Its log has it under the request id {g.request_id}."
    )
