"""JSON in and out, and request bodies read within their limits."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, ClassVar

import orjson
from flask import Request, Response, g, request
from flask.json.provider import JSONProvider
from gunicorn.http.errors import ParseException
from marshmallow import RAISE, Schema, ValidationError
from webargs.flaskparser import FlaskParser

from service.backend import backend
from service.schemas.fields import problem_of
from worker.exports import to_json
from worker.problems import ProblemError

BLOCK_BYTES = 1024**2
LARGE_BYTES = 32 * 1024**2
LINGER_SECONDS = 30

_large_body = threading.Lock()


class FastJson(JSONProvider):
    def dumps(self, obj: object, **_: object) -> str:
        return to_json(obj).decode()

    def loads(self, s: str | bytes, **_: object) -> Any:
        return orjson.loads(s)

    def response(self, *args: object, **_: object) -> Response:
        return Response(to_json(*args), mimetype="application/json")


def too_large(setting: str) -> ProblemError:
    cure = "Upload large data as a dataset, in a binary format such as Parquet or .npy."
    limit = getattr(backend().settings, setting)
    return ProblemError.over_limit(413, "The body's size in bytes", setting, limit, cure)


def body_blocks(setting: str) -> Iterator[bytes]:
    """The body, within the limit that `setting` names. A chunked one states no length, so it is counted."""
    room = getattr(backend().settings, setting)
    if (request.content_length or 0) > room:
        raise too_large(setting)
    received = 0
    while block := request.stream.read(BLOCK_BYTES):
        received += len(block)
        if received > room:
            raise too_large(setting)
        yield block
    if received < (request.content_length or 0):
        raise ProblemError(400, f"The body ended after {received:,} of its {request.content_length:,} bytes.")


def turn_of(body: IO[bytes]) -> AbstractContextManager[object]:
    """Large bodies, once received, are read one at a time: in memory they take several times their size."""
    return _large_body if body.tell() > LARGE_BYTES else nullcontext()


def discard_body(stream: IO[bytes]) -> None:
    """Read on after a refusal. Many clients look for an answer only once they have sent everything."""
    deadline = time.monotonic() + LINGER_SECONDS
    with suppress(OSError, ParseException):
        while stream.read(BLOCK_BYTES) and time.monotonic() < deadline:
            pass


class Parser(FlaskParser):
    DEFAULT_UNKNOWN_BY_LOCATION: ClassVar[dict[str, str | None]] = {"json": RAISE, "query": RAISE}  # type: ignore[misc]

    def parse(self, *args: Any, **options: Any) -> Any:
        if options["location"] != "json":
            return super().parse(*args, **options)
        if not request.is_json:
            raise ProblemError(415, "Send JSON, with the header Content-Type: application/json.")
        with SpooledTemporaryFile(LARGE_BYTES) as g.body:
            for block in body_blocks("max_json_bytes"):
                g.body.write(block)
            with turn_of(g.body):
                g.body.seek(0)
                return super().parse(*args, **options)

    def load_json(self, req: Request, schema: Schema) -> Any:
        content = g.body.read()
        if "Idempotency-Key" in req.headers:
            g.body_hash = hashlib.sha256(content).hexdigest()
        try:
            body = orjson.loads(content)
        except orjson.JSONDecodeError as error:
            if "memory" in str(error):  # orjson has no other way of saying so.
                raise MemoryError from None
            raise ProblemError(400, f"The body cannot be read as JSON: {error}.") from None
        if not isinstance(body, dict):
            raise ProblemError.invalid([("", "The body must be a JSON object.")])
        return body

    def handle_error(self, error: ValidationError, *_: object, **__: object) -> Any:
        [messages] = error.messages_dict.values()  # They come under the name of their location.
        raise problem_of(messages)
