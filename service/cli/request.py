"""From the options of `run` or `submit` to a request, in the same way for both."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import click
from marshmallow import Schema, ValidationError

from service.cli.options import given, schema_options
from service.schemas.common import TermsSchema
from service.schemas.fields import problem_of
from service.schemas.kinds import request_schema
from service.schemas.preparation import ReadOptionsSchema
from worker.datasets import Dataset, listed
from worker.problems import Document


@dataclass(frozen=True)
class Wish:
    """What the options ask for, before any file is read."""

    request: Document
    reading: Document
    other_file: Path | None  # The file that `--at` names.

    @staticmethod
    def options(kind: str) -> list[click.Option]:
        own = schema_options(request_schema(kind), without=["dataset", *TermsSchema().fields])
        return [*own, *schema_options(ReadOptionsSchema())]

    @classmethod
    def of(cls, kind: str, options: Document) -> Self:
        request, other_file = given(request_schema(kind), options), None
        if isinstance(request.get("at"), str) and request["at"] != "data" and Path(request["at"]).is_file():
            other_file = Path(request.pop("at"))
        elif isinstance(request.get("at"), int | float):
            request["at"] = [request["at"]]
        return cls(request, reading_options(options), other_file)


def reading_options(options: Document) -> Document:
    reader = ReadOptionsSchema()
    return checked(reader, given(reader, options))


def checked(schema: Schema, request: Document) -> Document:
    try:
        loaded: Document = schema.load(request)
    except ValidationError as error:
        raise click.ClickException(problem_of(error.messages).detail) from None
    return loaded


def columns(x: str | list[str] | None, dataset: Dataset) -> str | list[str]:
    """`--x a,b` is two columns unless one has that name, and a file's only column needs no naming."""
    if x is None and len(dataset.columns) == 1:
        return dataset.columns[0].name
    if x is None:
        names = listed(dataset.columns)
        raise click.UsageError(f"Say which column to use, with --x. {dataset.name} has {names}.")
    return x.split(",") if isinstance(x, str) and "," in x and not dataset.matches(x) else x
