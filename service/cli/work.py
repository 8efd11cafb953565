"""The commands that list, show, cancel and delete a service's jobs and batches."""

from __future__ import annotations

import sys
from functools import partial
from heapq import merge
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import orjson

from service.cli.run import destination, output_options

if TYPE_CHECKING:
    from service.client import Batch, Client, Job

SERVICE_OPTIONS = [
    click.Option(["--url"], help="The service.  [default: PARZEN_URL, or else that of `parzen serve`]"),
    click.Option(
        ["--patience"],
        type=click.FloatRange(min=0),
        metavar="SECONDS",
        help="How long to go on trying a service that is away or busy.  [default: two minutes]",
    ),
]
QUIET = click.Option(["--quiet", "-q"], is_flag=True, help="Show no progress: only warnings and failures.")
STATUSES = click.Choice(["queued", "running", "succeeded", "failed", "canceled"])


def destination_options() -> list[click.Option]:
    summary = click.Option(
        ["--summary"],
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        callback=destination((".csv",)),
        help="Write a batch's summary here: one row for each item.",
    )
    return [*output_options(), summary]


@click.command(params=[*SERVICE_OPTIONS])
@click.option("--status", type=STATUSES, help="Only those with this status.")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
def jobs(status: Any, limit: int, **service: Any) -> None:
    """List a service's jobs and batches, newest first."""
    from service.cli.remote import connected

    with connected(**service) as client:
        batches = (batch for batch in client.batches() if status in (None, batch["status"]))
        both: list[Any] = [client.jobs(status=status), batches]
        for work in islice(merge(*both, key=lambda work: work["created_at"], reverse=True), limit):
            click.echo(_line(work))


@click.command(params=[*destination_options(), QUIET, *SERVICE_OPTIONS])
@click.argument("identifier", metavar="ID")
@click.option("--wait", is_flag=True, help="Wait for its end, as writing a file also does.")
def show(
    identifier: str,
    output: Path | None,
    plot: Path | None,
    summary: Path | None,
    wait: bool,
    quiet: bool,
    **service: Any,
) -> None:
    """Print a job or batch as JSON, or fetch its tables and plot.

    After a wait, the exit status is that of `parzen submit`.
    """
    from service.cli.remote import Destinations, as_batch, connected, follow, tell_failures

    destinations, failed = Destinations(output, plot, summary), False
    with connected(**service) as client:
        work = _find(client, identifier)
        destinations.check(batch=as_batch(work) is not None)
        if wait or output or plot or summary:
            work = follow(client, work, quiet=quiet)
            failed = tell_failures(work, quiet=quiet)
            destinations.write(work, partial(client.download, work))
    if not (output or plot or summary):
        click.echo(orjson.dumps(work, option=orjson.OPT_INDENT_2))
    sys.exit(int(failed))


@click.command(params=[*SERVICE_OPTIONS])
@click.argument("identifiers", metavar="ID...", nargs=-1, required=True)
def cancel(identifiers: tuple[str, ...], **service: Any) -> None:
    """Cancel jobs or batches. What has ended stays as it is."""
    from service.cli.remote import connected

    with connected(**service) as client:
        for identifier in identifiers:
            click.echo(_line(client.cancel(_find(client, identifier))))


@click.command(params=[*SERVICE_OPTIONS])
@click.argument("identifiers", metavar="ID...", nargs=-1, required=True)
def delete(identifiers: tuple[str, ...], **service: Any) -> None:
    """Delete jobs or batches, with their results."""
    from service.cli.remote import connected

    with connected(**service) as client:
        for identifier in identifiers:
            client.delete(_find(client, identifier))


def _find(client: Client, identifier: str) -> Job | Batch:
    from service.client import ParzenError

    for fetch in (client.job, client.batch):
        try:
            return fetch(identifier)
        except ParzenError as error:
            if error.status != 404:
                raise
    raise click.ClickException(f"There is no job or batch {identifier!r}. `parzen jobs` lists them.")


def _line(work: Job | Batch) -> str:
    from service.cli.remote import as_batch, tally

    batch = as_batch(work)
    state = f"{work['created_at'][:19]}Z  {work['kind']:<10}  {work['status']:<9}  {work['progress']:>4.0%}"
    return f"{work['id']}  {state}" + (f"  batch: {tally(batch)}" if batch else "")
