"""What `parzen run` does once its options are parsed."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from kde_core import InputError
from service.cli.request import Wish, checked, columns
from service.readers import read_dataset
from service.schemas.kinds import request_schema
from worker.allowance import Allowance
from worker.execution import Context, execute, quote
from worker.exports import to_csv, to_json, to_npz
from worker.kinds import load_kind
from worker.outcomes import Outcome
from worker.plots import render
from worker.problems import Document, ProblemError
from worker.settings import Settings
from worker.warmth import is_compiled, warm

QUIET_SECONDS = 1.0  # Work that ends sooner shows no progress.


def run_locally(kind: str, file: Path | None, output: Path | None, plot: Path | None, **options: Any) -> None:
    try:
        outcome = _run(kind, file, options)
        for warning in outcome.result["warnings"]:
            click.echo(f"Warning: {warning['message']}", err=True)
        _write(outcome, output, plot)
    except InputError as error:
        raise click.ClickException(ProblemError.from_input(error).detail) from None
    except (ProblemError, OSError) as problem:
        raise click.ClickException(str(problem)) from None


def _run(kind: str, file: Path | None, options: Document) -> Outcome:
    wish = Wish.of(kind, options)
    files = {name: path for name, path in (("file", file), ("other", wish.other_file)) if path}
    datasets = {name: read_dataset(path, path.name, **wish.reading) for name, path in files.items()}
    request: Document = wish.request | ({"at": {"dataset": "other"}} if wish.other_file else {})
    if file:
        request |= {"dataset": "file", "x": columns(request.get("x"), datasets["file"])}

    request = checked(request_schema(kind), request)
    with TerminalContext(datasets.__getitem__, Allowance.of(Settings.from_environment())) as context:
        quote(kind, request, context)
        if not is_compiled():
            click.echo("Compiling the numerical core, once. This takes under a minute.", err=True)
            warm()
        return execute(kind, request, context)


def _write(outcome: Outcome, output: Path | None, plot: Path | None) -> None:
    if output is None:
        click.echo(to_json(outcome.result))
    elif output.suffix.lower() == ".csv":
        output.write_bytes(to_csv(load_kind(outcome.kind).table(outcome)))
    else:
        output.write_bytes((to_npz if output.suffix.lower() == ".npz" else to_json)(outcome.result))
    if plot:
        plot.write_bytes(render(outcome, "svg" if plot.suffix.lower() == ".svg" else "png"))


class TerminalContext(Context):
    """Shows the progress of long work, on a terminal."""

    def __enter__(self) -> "TerminalContext":
        self._began = time.monotonic()
        self._shown = False
        return self

    def report(self, progress: float) -> None:
        if sys.stderr.isatty() and time.monotonic() - self._began > QUIET_SECONDS:
            self._shown = True
            click.echo(f"\r{progress:4.0%}", nl=False, err=True)

    def __exit__(self, *_: object) -> None:
        if self._shown:
            click.echo("\r    \r", nl=False, err=True)
