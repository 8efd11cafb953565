"""What `parzen submit` does once its options are parsed."""

import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
import orjson
from marshmallow import Schema

from service.cli.options import given
from service.cli.remote import (
    Destinations,
    as_batch,
    connected,
    follow,
    matching_files,
    tell_failures,
    upload_all,
)
from service.cli.request import Wish, checked, columns
from service.client import Batch, Client, Job
from service.client import Dataset as Upload
from service.client.arrays import from_npz
from service.schemas.common import TermsSchema
from service.schemas.kinds import request_schema
from service.schemas.plans import BatchRequestSchema
from worker.datasets import Dataset
from worker.problems import Document

BATCH_FIELDS = ("split_by", "shared")


def plan_schema() -> Schema:
    """The options that `submit` has and `run` has not, as far as they are fields of a request."""
    return BatchRequestSchema(only=[*BATCH_FIELDS, *TermsSchema().fields])


def submit_files(
    kind: str,
    patterns: Sequence[str],
    output: Path | None,
    plot: Path | None,
    summary: Path | None,
    *,
    detach: bool,
    quiet: bool,
    **options: Any,
) -> None:
    files, destinations = matching_files(patterns), Destinations(output, plot, summary)
    # A pattern makes a batch even on a day when it matches one file, so that its tables keep their shape.
    as_one = len(patterns) <= 1 and all(Path(pattern).is_file() for pattern in patterns)
    is_batch = not as_one or summary is not None or any(options[name] for name in ("columns", *BATCH_FIELDS))
    destinations.check(batch=is_batch)
    if detach and (output or plot or summary):
        raise click.UsageError("With --detach nothing is written. `parzen show ID` does that later.")
    plan = given(plan_schema(), options) | ({"columns": options["columns"]} if options["columns"] else {})
    wish = Wish.of(kind, {name: value for name, value in options.items() if name not in plan})
    _check(kind, wish, plan, has_files=bool(files), is_batch=is_batch)

    with connected(options["url"], options["patience"]) as client:
        terms = {"expires_in": options["dataset_expires_in"], **wish.reading}
        uploads = upload_all(client, files, quiet=quiet, tags=options["tag"], **terms) if files else []
        if files and not uploads:
            sys.exit(1)
        request = wish.request
        if wish.other_file:
            request = request | {"at": {"dataset": client.upload(wish.other_file, **terms)["id"]}}
        work = _start(client, kind, request, plan, uploads, is_batch=is_batch)
        failed = len(uploads) < len(files)
        if detach:
            click.echo(work["id"])
        else:
            work = follow(client, work, quiet=quiet)
            failed |= tell_failures(work, quiet=quiet)
            _deliver(client, work, destinations)
    sys.exit(int(failed))


def _check(kind: str, wish: Wish, plan: Document, *, has_files: bool, is_batch: bool) -> None:
    """Refuse a mistake in the options before any file is sent."""
    if is_batch and not has_files:
        raise click.UsageError("A batch needs at least one FILE.")
    request = ({"dataset": "any"} if has_files else {}) | wish.request
    if has_files and "columns" not in plan:
        request.setdefault("x", "any")
    if is_batch:
        checked(BatchRequestSchema(), {"kind": kind, "request": request, **plan})
    else:
        checked(request_schema(kind), request | plan)


def _start(
    client: Client, kind: str, request: Document, plan: Document, uploads: Sequence[Upload], *, is_batch: bool
) -> Job | Batch:
    if not uploads:
        return client.submit(kind, **request, **plan)
    first = Dataset.from_description(uploads[0], {})
    if "columns" in plan:
        plan = plan | {"columns": [each for text in plan["columns"] for each in _each_column(text, first)]}
    else:
        request = request | {"x": columns(request.get("x"), first)}
    if is_batch:
        return client.submit_batch(kind, request, datasets=[upload["id"] for upload in uploads], **plan)
    return client.submit(kind, dataset=uploads[0]["id"], **request, **plan)


def _each_column(text: str, dataset: Dataset) -> list[str | list[str]]:
    """`a,b` is two columns in turn, and `a+b` is two together, unless a column has that name."""
    named = columns(text, dataset)
    names = [named] if isinstance(named, str) else named
    pairs = ((name, name.split("+")) for name in names)
    return [
        parts if len(parts) > 1 and all(map(dataset.matches, parts)) and not dataset.matches(name) else name
        for name, parts in pairs
    ]


def _deliver(client: Client, work: Job | Batch, destinations: Destinations) -> None:
    """With no file to write to, a job's result or a batch's summary goes to standard output."""
    download, output = cache(partial(client.download, work)), destinations.output
    if as_batch(work):
        if not (output or destinations.summary):
            click.echo(download("summary"), nl=False)
    elif work["status"] == "succeeded":
        # A table has no warnings, so they come from the smallest form that does.
        is_json = output is None or output.suffix.lower() == ".json"
        result = orjson.loads(download("result")) if is_json else from_npz(download("npz"))
        for warning in result["warnings"]:
            click.echo(f"Warning: {warning['message']}", err=True)
        if not output:
            click.echo(download("result"))
    destinations.write(work, download)
