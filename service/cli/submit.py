"""`parzen submit` and `parzen upload`: files to a running service."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from service.cli.options import SYNTAX, KindGroup, LazyCommand, schema_options
from service.cli.work import QUIET, SERVICE_OPTIONS, destination_options

UPLOAD_OPTIONS = [
    click.Option(["--tag"], multiple=True, help="Tag the datasets, for schedules. Repeat it for several."),
    click.Option(
        ["--dataset-expires-in"],
        type=click.IntRange(min=1),
        metavar="SECONDS",
        help="Delete the datasets after this long. Otherwise they stay, and need not be sent again.",
    ),
    QUIET,
    *SERVICE_OPTIONS,
]


def _command(kind: str) -> click.Command:
    from service.cli.request import Wish
    from service.cli.submission import plan_schema, submit_files
    from service.schemas.kinds import load_schemas, request_schema

    needs_data = request_schema(kind).fields["x"].required
    parameters: list[Any] = [
        click.Argument(["patterns"], metavar="FILE...", nargs=-1, required=needs_data),
        *destination_options(),
        click.Option(["--detach"], is_flag=True, help="Print the id, and do not wait."),
        click.Option(
            ["--columns"],
            multiple=True,
            metavar="NAMES",
            help="In place of --x, each of these in turn: CD3,CD4. CD4+CD8 is two together.",
        ),
        *schema_options(plan_schema()),
        *Wish.options(kind),
        *UPLOAD_OPTIONS,
    ]
    summary = f"{load_schemas(kind).SUMMARY}."
    return click.Command(
        kind, callback=partial(submit_files, kind), params=parameters, help=summary, epilog=SYNTAX
    )


submit = KindGroup(
    "submit",
    build=_command,
    files="FILE...",
    help="Send files to a service, wait, and fetch the result.\n\nOne file makes a job, as in `parzen run`. "
    "Several, a quoted pattern, --columns, --split-by, --shared or --summary make a batch. "
    "The exit status is 0 only if every file and item succeeded.",
)


def _upload_parameters() -> list[click.Parameter]:
    from service.schemas.preparation import ReadOptionsSchema

    files = click.Argument(["patterns"], metavar="FILE...", nargs=-1, required=True)
    return [files, *UPLOAD_OPTIONS, *schema_options(ReadOptionsSchema())]


@click.command(cls=LazyCommand, parameters=_upload_parameters)
def upload(patterns: Sequence[str], quiet: bool, **options: Any) -> None:
    """Send files to a service, for later jobs and schedules.

    Prints each dataset's id and name. A file that the service has is not sent again.
    """
    from service.cli.remote import connected, matching_files, upload_all
    from service.cli.request import reading_options

    files = matching_files(patterns)
    terms = {"tags": options["tag"], "expires_in": options["dataset_expires_in"], **reading_options(options)}
    with connected(options["url"], options["patience"]) as client:
        datasets = upload_all(client, files, quiet=quiet, **terms)
    for dataset in datasets:
        click.echo(f"{dataset['id']}  {dataset['name']}")
    sys.exit(int(len(datasets) < len(files)))
