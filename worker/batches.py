"""How a batch's plan becomes items, and an item a request."""

import inspect
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np

from kde_core import InputError
from kde_core.work import Cost
from worker.datasets import NO_WORD, Dataset
from worker.execution import Context, datasets_of, quote
from worker.intake import intake_context
from worker.kinds import load_kind
from worker.problems import Document, ProblemError
from worker.store import Store
from worker.store.batches import Draft
from worker.store.records import Upload

Shared = Literal["grid", "bandwidth"]


def chosen_datasets(store: Store, plan: Document, owner: str) -> list[str]:
    if "tag" in plan:
        uploads = store.datasets.search(owner, tag=plan["tag"])
        return [upload.id for upload in sorted(uploads, key=lambda upload: (upload.name, upload.sequence))]
    return list(dict.fromkeys(plan.get("datasets") or [plan["request"]["dataset"]]))


def draft_batch(store: Store, plan: Document, datasets: Sequence[str], owner: str) -> Draft:
    """A batch's items. It is refused only if none of them could run; one that cannot will fail alone."""
    context, limit = intake_context(store, owner), store.settings.max_batch_items
    items = list(islice(_items(plan, _uploads(store, datasets, owner), context, limit + 1), limit + 1))
    if len(items) > limit:
        raise ProblemError.over_limit(
            422, "The number of items", "max_batch_items", limit, "Send several batches."
        )
    _check_sharing(plan)
    terms = {"request": plan["request"], "split_by": plan.get("split_by"), "shared": plan.get("shared", [])}
    cost = _cost_of_one(plan["kind"], terms, items, context)
    reads = [datasets_of(item_request(terms, item)) for item in items]
    return Draft(
        plan["kind"],
        terms | {"seconds": cost.seconds},
        list(zip(items, reads, strict=True)),
        context.allowance,
        cost,
    )


def item_request(terms: Document, item: Document) -> Document:
    request: Document = terms["request"] | {"dataset": item["dataset"], "x": item["column"]}
    if terms["split_by"] is not None:
        # An item has no group only if its dataset has no such column, which this gate then reports.
        gate = {"column": terms["split_by"], "values": [item.get("group", 0)]}
        request["where"] = [*request.get("where", ()), gate]
    return request


def _uploads(store: Store, datasets: Sequence[str], owner: str) -> list[Upload]:
    if not datasets:
        raise ProblemError.invalid([("/tag", "No dataset has this tag. Tag them at upload, with ?tag=NAME.")])
    uploads = [
        upload for upload in store.records(Upload, datasets) if upload.owner == owner and not upload.deleted
    ]
    for missing in set(datasets) - {upload.id for upload in uploads}:
        raise ProblemError.invalid(
            [(f"/datasets/{datasets.index(missing)}", ProblemError.not_found("dataset", missing).detail)]
        )
    return uploads


def _items(plan: Document, uploads: Sequence[Upload], context: Context, most: int) -> Iterator[Document]:
    for upload in uploads:
        groups = (
            _groups(context.find_dataset(upload.id), plan["split_by"], most) if "split_by" in plan else []
        )
        for column in plan.get("columns") or [plan["request"]["x"]]:
            item = {"dataset": upload.id, "name": upload.name, "column": column}
            yield from [item | {"group": group} for group in groups] or [item]


def _groups(dataset: Dataset, name: str, most: int) -> list[Any]:
    """Up to `most` distinct values of a column, as a gate would name them."""
    if len(dataset.matches(name)) != 1:
        return []
    column = dataset.column(name, "split_by")
    values = np.unique(dataset.values(column))
    if column.type == "text":
        words = dataset.words(column)
        return sorted(words[code] for code in values[values != NO_WORD][:most])
    return list(map(float, values[np.isfinite(values)][:most]))


def _check_sharing(plan: Document) -> None:
    keywords = inspect.signature(load_kind(plan["kind"]).estimate).parameters
    for name in plan.get("shared", ()):
        if name not in keywords:
            raise ProblemError.invalid([("/shared", f"A {plan['kind']} job has no {name} to share.")])
        if name == "grid" and "at" in plan["request"]:
            raise ProblemError.invalid([("/shared", "The request has `at`, so it has no grid to share.")])


def _cost_of_one(kind: str, terms: Document, items: Sequence[Document], context: Context) -> Cost:
    """The cost of the first item that can run, which stands for all."""
    refusals: list[ProblemError] = []
    for item in items:
        try:
            return quote(kind, item_request(terms, item), context)
        except InputError as error:
            refusals.append(ProblemError.invalid([(f"/request/{error.field}", str(error))]))
        except ProblemError as problem:
            refusals.append(problem)
    raise refusals[0]
