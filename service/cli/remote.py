"""What the commands that talk to a service do alike: connect, upload, wait, and write what came of it."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import click
import orjson

from service.cli.progress import progress
from service.client import Batch, Client, Dataset, Job, ParzenError, UnreachableError

UPLOADS_AT_ONCE = 4
FILE_FAULTS = (400, 413, 422)  # Refusals of one file, which leave the others a chance.
FAILURES_SHOWN = 20


class Unreachable(click.ClickException):
    exit_code = os.EX_TEMPFAIL


@contextmanager
def connected(url: str | None, patience: float | None) -> Iterator[Client]:
    try:
        with Client(url) if patience is None else Client(url, patience=patience) as client:
            yield client
    except UnreachableError as error:
        raise Unreachable(f"{error} Start `parzen serve`, or name a service with PARZEN_URL.") from None
    except BrokenPipeError:  # The reader of the output has left, which Click knows how to take.
        raise
    except (ParzenError, OSError) as error:
        raise click.ClickException(str(error)) from None


def matching_files(patterns: Sequence[str]) -> list[Path]:
    """A name stands for its file, and otherwise for all that it matches. Each file comes once."""
    files: dict[Path, Path] = {}
    for pattern in patterns:
        names = [pattern] if Path(pattern).is_file() else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        found = [path for path in map(Path, names) if path.is_file()]
        if not found:
            raise click.UsageError(f"No file matches {pattern!r}.")
        files |= {path.resolve(): path for path in found}
    return list(files.values())


def upload_all(client: Client, files: Sequence[Path], *, quiet: bool, **terms: Any) -> list[Dataset]:
    """The datasets of those files that can be read. It says what is wrong with the others."""
    namesakes = Counter(file.name for file in files)

    def upload(file: Path) -> Dataset | None:
        name = click.format_filename(file, shorten=namesakes[file.name] == 1)[-255:]
        try:
            return client.upload(file, name, **terms)
        except (ParzenError, FileNotFoundError, PermissionError) as error:
            if isinstance(error, ParzenError) and error.status not in FILE_FAULTS:
                raise
            click.echo(f"Failed: {name}: {error}", err=True)
            return None

    datasets = []
    title = f"Uploading {len(files):,} {'file' if len(files) == 1 else 'files'}"
    with progress(title, quiet=quiet) as report, ThreadPoolExecutor(UPLOADS_AT_ONCE) as pool:
        for dataset in pool.map(upload, files):
            datasets.append(dataset)
            report(len(datasets) / len(files))
    return [dataset for dataset in datasets if dataset]


def follow(client: Client, work: Job | Batch, *, quiet: bool) -> Job | Batch:
    """Wait for its end. An interruption stops only the waiting."""
    what = f"batch {work['id']} ({len(batch['jobs']):,} items)" if (batch := as_batch(work)) else None
    try:
        with progress(f"Running {what or 'job ' + work['id']}", quiet=quiet) as report:
            return client.wait(work, on_progress=lambda now: report(now["progress"]))
    except (KeyboardInterrupt, UnreachableError):
        cure = f"`parzen show {work['id']} --wait` follows it, and `parzen cancel {work['id']}` stops it"
        click.echo(f"\nThe work goes on: {cure}.", err=True)
        raise


def as_batch(work: Job | Batch) -> Batch | None:
    return cast(Batch, work) if "counts" in work else None


def tell_failures(work: Job | Batch, *, quiet: bool) -> bool:
    """Say what did not succeed, and return whether there is any such thing."""
    if batch := as_batch(work):
        failed = [(item, item["error"]) for item in batch["jobs"] if item["error"]]
        for item, error in failed[:FAILURES_SHOWN]:
            names = [item["name"], item["column"], *([item["group"]] if "group" in item else [])]
            click.echo(f"Failed: {', '.join(map(str, names))}: {error['detail']}", err=True)
        faulty = batch["counts"]["succeeded"] < len(batch["jobs"])
        if faulty or not quiet:
            click.echo(f"Items: {tally(batch)}.", err=True)
        return faulty
    if work["status"] != "succeeded":
        problem = cast(Job, work)["error"]
        click.echo(f"Failed: {problem['detail']}" if problem else "The job was canceled.", err=True)
    return work["status"] != "succeeded"


def tally(batch: Batch) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in batch["counts"].items() if count)


@dataclass(frozen=True)
class Destinations:
    output: Path | None
    plot: Path | None
    summary: Path | None

    def check(self, *, batch: bool) -> None:
        if batch and self.output and _link(self.output) == "npz":
            raise click.UsageError("A batch's --output is a .csv table, or its items as .json.")
        if self.summary and not batch:
            raise click.UsageError("Only a batch has a --summary.")

    def write(self, work: Job | Batch, download: Callable[[str], bytes]) -> None:
        """A batch's summary and its items explain failures, so they are written even if nothing succeeded."""
        batch = as_batch(work)
        if self.summary:
            self.summary.write_bytes(download("summary"))
        for path in filter(None, (self.output, self.plot)):
            if batch and _link(path) == "result":
                path.write_bytes(orjson.dumps(batch))
            elif batch["counts"]["succeeded"] if batch else work["status"] == "succeeded":
                path.write_bytes(download(_link(path)))
            elif path.exists():
                click.echo(f"Warning: There is no result, so {path} still holds an earlier one.", err=True)


def _link(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    return "result" if suffix == "json" else suffix
