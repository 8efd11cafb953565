"""openapi.yaml, generated from the routes and their schemas. `python -m service.contract` prints it."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any, Protocol, TypeVar

import flask_smorest
import yaml
from flask import Flask
from marshmallow import Schema, fields, validate
from werkzeug.routing import BaseConverter

from kde_core.classification.labels import MAX_CLASSES
from kde_core.grid import MAX_GRID_POINTS
from kde_core.inputs import MAX_CANDIDATES
from service.bodies import Parser
from service.errors import PROBLEM_JSON
from service.readers.limits import MAX_COLUMNS
from service.schemas.fields import Described
from service.schemas.problems import EXAMPLES, ProblemSchema
from worker.execution import parzen_version
from worker.problems import Document
from worker.settings import Settings

View = TypeVar("View", bound=Callable[..., Any])

INTRODUCTION = """\
Exact kernel smoothing as a job service: density estimation, bandwidth selection, KNN and regression.

Submit a job, then wait for it with `Prefer: wait=N`, or poll it. An accepted job ends in exactly one result,
which stays until it is deleted. Errors are RFC 9457 problems. Unknown fields are errors.

| Limit | Default | Setting |
|---|---|---|
| Bytes in a JSON body, nested 1,024 deep at most | {0.max_json_bytes:,} | `PARZEN_MAX_JSON_BYTES` |
| Bytes in an upload | {0.max_upload_bytes:,} | `PARZEN_MAX_UPLOAD_BYTES` |
| Numbers in a result | {0.max_result_values:,} | `PARZEN_MAX_RESULT_VALUES` |
| Estimated seconds of one core for a job | {0.max_work_seconds:,} | `PARZEN_MAX_WORK_SECONDS` |
| Seconds that a job may run | {0.max_run_seconds:,} | `PARZEN_MAX_RUN_SECONDS` |
| Unfinished jobs | {0.max_queue:,} | `PARZEN_MAX_QUEUE` |
| Items in a batch | {0.max_batch_items:,} | `PARZEN_MAX_BATCH_ITEMS` |
| Bytes in the store | Half of memory | `PARZEN_MAX_STORE_BYTES` |
| Columns | {columns:,} | |
| Grid points in all | {points:,} | |
| Candidates | {candidates:,} | |
| Classes | {classes:,} | |
"""


class Decorator(Protocol):
    def __call__(self, *args: Any, **options: Any) -> Callable[[View], View]: ...


class IdConverter(BaseConverter):
    """Only what could be an id, so that /v1/jobs/density is never taken for a job."""

    regex = "[0-9a-f]{24}"


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = Parser()

    # flask-smorest has no type annotations.
    doc: Decorator
    response: Decorator
    alt_response: Decorator

    def arguments(self, schema: type[Schema], **options: Any) -> Callable[[View], View]:
        """Given a class, the parser would make a schema for each request, which is slower than using it."""
        decorator: Callable[[View], View] = super().arguments(schema(), **options)
        return decorator

    def operation(
        self,
        method: str,
        rule: str,
        *,
        refuses: tuple[int, ...] = (),
        name: str | None = None,
        headers: tuple[Document, ...] = (),
    ) -> Callable[[View], View]:
        """Route a view, under its own name in the contract, with the errors that it can give."""

        def register(view: View) -> View:
            guarded = (401, 403, 503) if self.url_prefix else (403,)
            statuses = sorted({*refuses, *guarded, *((404,) if "<" in rule else ())})
            documented = self.doc(
                operationId=name or view.__name__,
                responses={status: HTTPStatus(status).name for status in statuses},
            )(view)
            if headers:  # Given to `doc`, they would take the place of the query's parameters.
                arguments = vars(documented)["_apidoc"].setdefault("arguments", {})
                arguments.setdefault("parameters", []).extend(headers)
            self.add_url_rule(rule, name or view.__name__, documented, methods=[method])
            return view

        return register


class Contract(flask_smorest.Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def __init__(self, app: Flask) -> None:
        description = INTRODUCTION.format(
            Settings(),
            columns=MAX_COLUMNS,
            points=MAX_GRID_POINTS,
            candidates=MAX_CANDIDATES,
            classes=MAX_CLASSES,
        )
        super().__init__(
            app,
            spec_kwargs={
                "title": "Parzen",
                "version": parzen_version(),
                "openapi_version": "3.1.0",
                "info": {"description": description, "license": {"name": "MIT", "identifier": "MIT"}},
                "security": [{"apiKey": []}, {}],
            },
        )
        self.register_converter(
            IdConverter, lambda _: {"type": "string", "pattern": f"^{IdConverter.regex}$"}
        )
        self.ma_plugin.converter.add_attribute_function(_exact_properties)
        key = {
            "type": "http",
            "scheme": "bearer",
            "description": "Needed when the operator has set PARZEN_API_KEYS.",
        }
        self.spec.components.security_scheme("apiKey", key)

    def to_yaml(self) -> str:
        # Through JSON, so that shared objects are written out and not as anchors.
        plain = self._app.json.loads(self._app.json.dumps(self.spec.to_dict()))
        return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=120)

    def _register_error_handlers(self) -> None:
        """Those of service.errors take their place."""

    def _register_responses(self) -> None:
        for status, (meaning, example) in EXAMPLES.items():
            content = {PROBLEM_JSON: {"schema": ProblemSchema, "example": example.document()}}
            self.spec.components.response(
                HTTPStatus(status).name, {"description": meaning, "content": content}, lazy=True
            )


def _exact_properties(converter: Any, field: fields.Field[Any], ret: Document) -> Document:
    """What apispec cannot know of our own fields, and the exclusive bounds that it writes as inclusive."""
    for check in field.validators:
        if isinstance(check, validate.Range) and not check.min_inclusive:
            ret["exclusiveMinimum"] = ret.pop("minimum")
        if isinstance(check, validate.Range) and not check.max_inclusive:
            ret["exclusiveMaximum"] = ret.pop("maximum")
    return field.json_schema(converter.field2property) if isinstance(field, Described) else {}


if __name__ == "__main__":
    from service.app import create_app

    print(create_app(Settings(redis_url="redis://unused")).test_client().get("/openapi.yaml").text, end="")
