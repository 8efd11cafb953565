"""A batch's items as one table, one summary and one figure."""

from collections.abc import Iterator, Sequence

from worker.exports import to_csv
from worker.kinds import load_kind
from worker.outcomes import Outcome
from worker.plots import Format, render_batch
from worker.problems import Document, ProblemError
from worker.store import Store
from worker.store.records import Job


def summary_csv(jobs: Sequence[Job]) -> bytes:
    return to_csv(*map(_summary_row, jobs))


def result_csv(store: Store, jobs: Sequence[Job]) -> bytes:
    tables = ((cells, load_kind(outcome.kind).table(outcome)) for cells, outcome in _outcomes(store, jobs))
    return to_csv(*(cells | _without_clashes(table, cells) for cells, table in tables))


def figure(store: Store, jobs: Sequence[Job], extension: Format) -> bytes:
    items = list(_outcomes(store, jobs))
    varying = [name for name in items[0][0] if len({cells.get(name) for cells, _ in items}) > 1] or [
        "dataset"
    ]
    return render_batch(
        [(" · ".join(str(cells[name]) for name in varying), outcome) for cells, outcome in items], extension
    )


def _outcomes(store: Store, jobs: Sequence[Job]) -> Iterator[tuple[Document, Outcome]]:
    succeeded = [job for job in jobs if job.status == "succeeded"]
    if not succeeded:
        raise ProblemError(409, "No item of the batch succeeded. Its summary.csv says why.")
    for job in succeeded:
        yield _naming_cells(job), Outcome.from_document(store.jobs.outcome(job.id))


def _naming_cells(job: Job) -> Document:
    item = job.item or {}
    column = item["column"] if isinstance(item["column"], str) else " / ".join(item["column"])
    return {"dataset": item["name"], "column": column} | ({"group": item["group"]} if "group" in item else {})


def _without_clashes(table: Document, cells: Document) -> Document:
    return {f"{name}_value" if name in cells else name: column for name, column in table.items()}


def _summary_row(job: Job) -> Document:
    error = job.error["detail"] if job.error else None
    return _naming_cells(job) | {"status": job.status, **(job.summary or {}), "error": error, "job": job.id}
