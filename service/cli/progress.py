"""Progress on standard error: a bar on a terminal, and a plain line now and then in a log or a mail."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

Report = Callable[[float], None]

LINE_SECONDS = 10.0


@contextmanager
def progress(title: str, *, quiet: bool) -> Iterator[Report]:
    """Gives a function that hears what share is done."""
    if quiet:
        yield lambda _: None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
            task = bar.add_task(escape(title), total=1)
            yield lambda share: bar.update(task, completed=share)
    else:
        click.echo(title, err=True)
        yield _Lines(title).report


class _Lines:
    """At most a line for each tenth, however long the work takes."""

    def __init__(self, title: str) -> None:
        self._title, self._share, self._time = title, 0.0, time.monotonic()

    def report(self, share: float) -> None:
        if share >= self._share + 0.1 and time.monotonic() >= self._time + LINE_SECONDS:
            self._share, self._time = share, time.monotonic()
            click.echo(f"{self._title}: {share:.0%}", err=True)
