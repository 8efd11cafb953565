"""The view of the store from which requests are checked before they are accepted."""

from functools import cache

from worker.allowance import Allowance
from worker.datasets import Dataset
from worker.execution import Context
from worker.problems import ProblemError
from worker.store import Store
from worker.store.records import Upload


def intake_context(store: Store, owner: str) -> Context:
    """A context that sees only this owner's datasets."""

    @cache
    def find_dataset(identifier: str) -> Dataset:
        try:
            return store.datasets.open(store.get(Upload, identifier, owner).id)
        except ProblemError as missing:
            raise ProblemError.invalid([("/dataset", missing.detail)]) from None

    return Context(find_dataset, Allowance.of(store.settings))
