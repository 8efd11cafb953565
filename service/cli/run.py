"""`parzen run`: one job on one file, with no server."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from service.cli.options import SYNTAX, KindGroup

OUTPUTS = (".json", ".csv", ".npz")
PLOTS = (".png", ".svg")


def destination(
    suffixes: tuple[str, ...],
) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    """Check a file to write before the work is done, and not after."""

    def check(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"The name must end in {' or '.join(suffixes)}.")
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"There is no folder {path.parent}.")
        return path

    return check


def output_options() -> list[click.Option]:
    file = click.Path(dir_okay=False, writable=True, path_type=Path)
    return [
        click.Option(
            ["--output", "-o"],
            type=file,
            callback=destination(OUTPUTS),
            help="Write the result here, as .json, .csv or .npz.",
        ),
        click.Option(
            ["--plot"], type=file, callback=destination(PLOTS), help="Draw the result here, as .png or .svg."
        ),
    ]


def _command(kind: str) -> click.Command:
    from service.cli.local import run_locally
    from service.cli.request import Wish
    from service.schemas.kinds import load_schemas, request_schema

    file = click.Path(exists=True, dir_okay=False, path_type=Path)
    parameters: list[Any] = [
        click.Argument(["file"], type=file, required=request_schema(kind).fields["x"].required),
        *output_options(),
        *Wish.options(kind),
    ]
    summary = f"{load_schemas(kind).SUMMARY}."
    return click.Command(
        kind, callback=partial(run_locally, kind), params=parameters, help=summary, epilog=SYNTAX
    )


run = KindGroup(
    "run",
    build=_command,
    help="Run one job on a file, with no server.\n\nThe result goes to standard output, as JSON. "
    "`--at OTHER_FILE` evaluates at the rows of another file.",
)
