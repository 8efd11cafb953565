"""The request and result of each kind of job. Each is a module of this folder, shaped as `KindSchemas`."""

import importlib
from functools import cache
from typing import Protocol, cast

from marshmallow import Schema

from worker.problems import Document


class KindSchemas(Protocol):
    SUMMARY: str
    Request: type[Schema]
    Result: type[Schema]  # Results are written straight from their arrays, so this one only documents.
    EXAMPLE: Document
    EXAMPLE_RESULT: Document  # What is particular to it, to four digits.


def load_schemas(kind: str) -> KindSchemas:
    return cast(KindSchemas, importlib.import_module(f"{__name__}.{kind}"))


@cache
def request_schema(kind: str) -> Schema:
    return load_schemas(kind).Request()
