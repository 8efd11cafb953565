"""Uploaded datasets, read a column at a time."""

from collections.abc import Iterator, Mapping, Sequence

from cachetools import LRUCache

from worker.datasets import Dataset
from worker.problems import Document
from worker.store.database import Database
from worker.store.parcels import Array, Slot
from worker.store.records import Order, Upload, seal

ArrayCache = LRUCache[tuple[str, str], Array]


def array_cache(size: int) -> ArrayCache:
    """Recently used arrays, up to `size` bytes. A dataset never changes, so none goes stale."""
    return LRUCache(size, getsizeof=lambda array: array.nbytes)


class Datasets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset: Dataset, options: Document, tags: Sequence[str], order: Order) -> Upload:
        self._database.need_space(sum(array.nbytes for array in dataset.arrays.values()))
        record = self._database.new_record(
            order,
            name=dataset.name,
            sha256=dataset.sha256,
            options=seal(options),
            tags=tags,
            facets=_facets(dataset.sha256, tags),
        )
        parcel = {"description": dataset.describe(), "arrays": dict(dataset.arrays)}
        return Upload.parse(
            self._database.call("add_dataset", parcel=parcel, dataset=record, limits=self._database.limits)
        )

    def tag(self, upload: Upload, tags: Sequence[str]) -> Upload:
        facets = _facets(upload.sha256, tags)
        return Upload.parse(
            self._database.call("tag_dataset", id=upload.id, owner=upload.owner, tags=tags, facets=facets)
        )

    def search(
        self, owner: str, *, tag: str | None = None, sha256: str | None = None, before: int | None = None
    ) -> Iterator[Upload]:
        facet = [f"sha256:{sha256}"] if sha256 else [f"tag:{tag}"] if tag else []
        uploads = self._database.newest_first(Upload, owner, *facet, before=before)
        return (upload for upload in uploads if not tag or tag in upload.tags)

    def describe(self, identifier: str) -> Document:
        description: Document = self._database.head("arrays", identifier).document["description"]
        return description

    def open(self, identifier: str, cache: ArrayCache | None = None) -> Dataset:
        """A dataset whose arrays are fetched when they are used."""
        head = self._database.head("arrays", identifier)
        arrays = _StoredArrays(
            self._database, identifier, head.slots, array_cache(0) if cache is None else cache
        )
        return Dataset.from_description(head.document["description"], arrays)


def _facets(sha256: str, tags: Sequence[str]) -> list[str]:
    return [f"sha256:{sha256}", *(f"tag:{tag}" for tag in tags)]


class _StoredArrays(Mapping[str, Array]):
    def __init__(self, database: Database, identifier: str, slots: list[Slot], cache: ArrayCache) -> None:
        self._read = database.reader("arrays", identifier)
        self._identifier = identifier
        self._slots = {str(slot.path[-1]): slot for slot in slots}
        self._cache = cache

    def __getitem__(self, name: str) -> Array:
        array = self._cache.get((self._identifier, name))
        if array is None:
            slot = self._slots[name]
            array = slot.view(self._read(slot.offset, slot.end), slot.offset)
            array.flags.writeable = False  # Later jobs share it.
            if array.nbytes <= self._cache.maxsize:
                self._cache[self._identifier, name] = array
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._slots

    def __iter__(self) -> Iterator[str]:
        return iter(self._slots)

    def __len__(self) -> int:
        return len(self._slots)
