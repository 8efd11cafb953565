"""How a batch's plan becomes items, and an item a request."""

import inspect
import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from kde_core import InputError
from kde_core.work import Cost
from worker.datasets import NO_WORD, Dataset, days
from worker.execution import Context, datasets_of, quote
from worker.gates import Gate
from worker.intake import intake_context
from worker.kinds import load_kind
from worker.problems import Document, ProblemError
from worker.selection import Selection
from worker.store import Store
from worker.store.batches import Draft, DraftItem
from worker.store.records import Upload
from worker.tables import as_dates

Quote = Cost | ProblemError  # What an item will cost, or why it cannot run.


def chosen_datasets(store: Store, plan: Document, owner: str) -> list[Upload]:
    """Those of the plan's datasets that exist: in the order given or, by tag, in that of their names."""
    if "tag" in plan:
        return sorted(store.datasets.search(owner, tag=plan["tag"]), key=lambda one: (one.name, one.sequence))
    uploads = store.records(Upload, list(dict.fromkeys(_named_datasets(plan))))
    return [upload for upload in uploads if upload.owner == owner and not upload.deleted]


def check_plan(plan: Document, uploads: Sequence[Upload]) -> None:
    """Refuse a dataset that is not there, and the sharing of what the kind does not have."""
    found = {upload.id for upload in uploads}
    for place, identifier in enumerate(_named_datasets(plan)):
        if identifier not in found:
            pointer = f"/datasets/{place}" if "datasets" in plan else "/request/dataset"
            raise ProblemError.invalid([(pointer, ProblemError.not_found("dataset", identifier).detail)])
    keywords = inspect.signature(load_kind(plan["kind"]).estimate).parameters
    for name in plan.get("shared", ()):
        if name not in keywords:
            raise ProblemError.invalid([("/shared", f"A {plan['kind']} job has no {name} to share.")])
        if name == "grid" and "at" in plan["request"]:
            raise ProblemError.invalid([("/shared", "The request has `at`, so it has no grid to share.")])


def draft_batch(
    store: Store, plan: Document, uploads: Sequence[Upload], owner: str, *, as_many_as_fit: bool = False
) -> Draft:
    """A batch's items. It is refused only if none of them could run; one that cannot will fail alone."""
    if not uploads:
        raise ProblemError.invalid([("/tag", "No dataset has this tag. Tag them at upload, with ?tag=NAME.")])
    context, limit = intake_context(store, owner), store.settings.max_batch_items
    too_many = ProblemError.over_limit(
        422, "The number of items", "max_batch_items", limit, "Send several batches."
    )
    items: list[Document] = []
    for upload in uploads:
        room = limit - len(items)
        its_items = list(islice(_items(plan, upload, context, room + 1), room + 1))
        if len(its_items) <= room:
            items += its_items
        elif not as_many_as_fit:
            raise too_many
    if not items:
        raise too_many
    terms = {"request": plan["request"], "split_by": plan.get("split_by"), "shared": plan.get("shared", [])}
    quotes = list(_quotes(plan["kind"], terms, items, context))
    if isinstance(quotes[0], ProblemError) and not _any_can_run(quotes):
        raise quotes[0]
    if "bandwidth" in terms["shared"]:
        _check_takes_bandwidth(plan["kind"], terms, items, context)
    drafts = [
        DraftItem(
            item, datasets_of(item_request(terms, item)), cost if isinstance(cost, Cost) else Cost(0, 0)
        )
        for item, cost in zip(items, quotes, strict=True)
    ]
    seconds = sum(draft.cost.seconds for draft in drafts)
    return Draft(plan["kind"], terms | {"seconds": seconds}, drafts, context.allowance)


def item_request(terms: Document, item: Document) -> Document:
    request: Document = terms["request"] | {"dataset": item["dataset"], "x": item["column"]}
    if terms["split_by"] is not None:
        # An item has no group only if its dataset has no such column, which this gate then reports.
        gate = {"column": terms["split_by"], "values": [item.get("group", 0)]}
        request["where"] = [*request.get("where", ()), gate]
    return request


def _named_datasets(plan: Document) -> list[str]:
    return [] if "tag" in plan else plan.get("datasets") or [plan["request"]["dataset"]]


def _items(plan: Document, upload: Upload, context: Context, most: int) -> Iterator[Document]:
    columns, groups = plan.get("columns") or [plan["request"]["x"]], []
    if "split_by" in plan:
        dataset = context.find_dataset(upload.id)
        for column in columns:
            _check_split(dataset, plan["split_by"], plan["request"] | {"x": column})
        groups = _groups(dataset, plan, most)
    for column in columns:
        item = {"dataset": upload.id, "name": upload.name, "column": column}
        yield from [item | {"group": group} for group in groups] or [item]


def _check_split(dataset: Dataset, split_by: str, request: Document) -> None:
    """Groups are the file's values, but the gate that picks one sees the column after it is prepared."""
    try:
        column, selection = dataset.column(split_by, "split_by"), Selection.plan(request, dataset)
    except InputError:
        return  # Its items will say why.
    if column in selection.transforms or column in selection.unmixing:
        cause = f"Column {column.name!r} is transformed or compensated. Split by one that stays as it is."
        raise ProblemError.invalid([("/split_by", cause)])


def _groups(dataset: Dataset, plan: Document, most: int) -> list[str | float]:
    """Up to `most` distinct values of `split_by`, less those that the request's own gates leave out."""
    try:
        column = dataset.column(plan["split_by"], "split_by")
        gates = [Gate.of(condition, dataset, "where") for condition in plan["request"].get("where", ())]
    except InputError:
        return []  # Its one item will say why.
    values = np.unique(dataset.values(column))
    values = values[values != NO_WORD if column.type == "text" else np.isfinite(values)]
    for gate in gates:
        if gate.columns == (column,):
            values = values[gate.keeps(dataset, {column: values})]
    if column.type == "text":
        return sorted(map(dataset.words(column).__getitem__, values[:most]))
    return list(map(_as_date if column.type == "date" else _as_number, values[:most]))


def _as_number(value: np.number) -> float:
    """As short as the column's own precision allows: 0.1 and not 0.10000000149, 3 and not 3.0."""
    number = float(str(value))
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _as_date(value: np.number) -> str | float:
    """As text, if a gate would read that as the same moment."""
    text = str(np.datetime_as_string(as_dates(np.array([value]))[0], "auto"))
    return text if text != "NaT" and days(datetime.fromisoformat(text)) == value else float(value)


def _quotes(kind: str, terms: Document, items: Sequence[Document], context: Context) -> Iterator[Quote]:
    """One for each item. A cost follows from shapes, so it serves all of a dataset's items of one width."""
    known: dict[tuple[str, int], Quote] = {}
    for (dataset, column), alike in groupby(items, itemgetter("dataset", "column")):
        groups, shape = list(alike), (dataset, 1 if isinstance(column, str) else len(column))
        if not isinstance(known.get(shape), Cost):
            known[shape] = _quote_of_group(kind, terms, groups, context)
        yield from [known[shape]] * len(groups)


def _quote_of_group(kind: str, terms: Document, groups: Sequence[Document], context: Context) -> Quote:
    request = item_request(terms, groups[0])
    try:
        cost = quote(kind, request, context)
    except InputError as error:
        is_group_gate = error.field == f"where/{len(terms['request'].get('where', ()))}"
        return ProblemError.invalid(
            [("/split_by" if is_group_gate else f"/request/{error.field}", str(error))]
        )
    except ProblemError as problem:
        return problem
    if isinstance(request.get("at"), str):  # At the data, each row is answered in one group only.
        return Cost(cost.seconds, math.ceil(cost.values / len(groups)))
    return cost


def _any_can_run(quotes: Iterable[Quote]) -> bool:
    return any(isinstance(each, Cost) for each in quotes)


def _check_takes_bandwidth(kind: str, terms: Document, items: Sequence[Document], context: Context) -> None:
    """A span, a count of neighbours or a balloon leaves no place for one."""
    with_one = terms | {"request": terms["request"] | {"bandwidth": 1.0}}
    if not _any_can_run(_quotes(kind, with_one, items, context)):
        raise ProblemError.invalid([("/shared", "With these options there is no bandwidth to share.")])
