"""A batch's items as one table, one summary and one figure."""

from collections import Counter
from collections.abc import Iterator, Sequence

from worker.exports import to_csv
from worker.kinds import load_kind
from worker.outcomes import Outcome
from worker.plots import Format, render_batch
from worker.plots.batches import MOST_PANELS
from worker.problems import Document, ProblemError
from worker.store import Store
from worker.store.records import Job
from worker.tables import Table


def summary_csv(jobs: Sequence[Job]) -> bytes:
    return to_csv(*(cells | _summary_row(job) for cells, job in _named(jobs)))


def result_csv(store: Store, jobs: Sequence[Job]) -> bytes:
    return to_csv(*(cells | _without_clashes(table, cells) for cells, _, table in _results(store, jobs)))


def figure(store: Store, jobs: Sequence[Job], extension: Format) -> bytes:
    """Samples are compared column by column, so each column has a panel, unless there is only one sample."""
    cells, outcomes, _ = zip(*_results(store, jobs), strict=True)
    distinct = {name: len({each.get(name) for each in cells}) for name in cells[0]}
    in_panels = distinct["column"] <= MOST_PANELS and distinct["column"] < len(cells)
    telling = [name for name, count in distinct.items() if count > 1 and not (in_panels and name == "column")]
    names = [" · ".join(str(each[name]) for name in telling or ["dataset"]) for each in cells]
    panels = [each["column"] for each in cells] if in_panels else None
    return render_batch(list(zip(names, outcomes, strict=True)), extension, panels)


def _results(store: Store, jobs: Sequence[Job]) -> Iterator[tuple[Document, Outcome, Table]]:
    """Of the items that succeeded. They are held in memory together, so they count as one result."""
    succeeded = [(cells, job) for cells, job in _named(jobs) if job.status == "succeeded"]
    if not succeeded:
        raise ProblemError(409, "No item of the batch succeeded. Its summary.csv says why.")
    values, limit = 0, store.settings.max_result_values
    for cells, job in succeeded:
        outcome = Outcome.from_document(store.jobs.outcome(job.id))
        table = load_kind(outcome.kind).table(outcome)
        values += sum(map(len, table.values()))
        if values > limit:
            cure = "Fetch each job's own table or plot."
            raise ProblemError.over_limit(
                422, "The batch's count of numbers", "max_result_values", limit, cure
            )
        yield cells, outcome, table


def _named(jobs: Sequence[Job]) -> Iterator[tuple[Document, Job]]:
    """Each job with the cells that tell it from the others. Datasets that share a name get their ids too."""
    items = [(job.item, job) for job in jobs if job.item]
    namesakes = Counter({item["dataset"]: item["name"] for item, _ in items}.values())
    for item, job in items:
        cells = {
            "dataset": item["name"]
            if namesakes[item["name"]] == 1
            else f"{item['name']} ({item['dataset']})",
            "column": item["column"] if isinstance(item["column"], str) else " / ".join(item["column"]),
        }
        yield cells | ({"group": item["group"]} if "group" in item else {}), job


def _without_clashes(table: Document, cells: Document) -> Document:
    return {f"{name}_value" if name in cells else name: column for name, column in table.items()}


def _summary_row(job: Job) -> Document:
    error = job.error["detail"] if job.error else None
    return {"status": job.status, **(job.summary or {}), "error": error, "job": job.id}
