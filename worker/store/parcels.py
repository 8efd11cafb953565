"""Documents with arrays in them, as JSON and raw bytes. Nothing is ever pickled.

A parcel is a Redis hash. Its field "head" holds the document without the arrays, and says where each
belongs. The arrays' bytes run on from one another through the fields "0", "1" and so on.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from worker.problems import Document

Array = NDArray[Any]
Path = tuple[str | int, ...]

# One huge value would stall every client of Redis. The 64 bytes keep a chunk in its allocator's size class.
# Small chunks spare a job that reads one column the bytes of its neighbours.
CHUNK = 256 * 1024 - 64
ALIGNMENT = 8


@dataclass(frozen=True)
class Slot:
    """Where an array belongs in its document, and where its bytes are."""

    path: Path
    dtype: str
    shape: tuple[int, ...]
    offset: int

    @property
    def end(self) -> int:
        return self.offset + np.dtype(self.dtype).itemsize * math.prod(self.shape)

    def view(self, content: NDArray[np.uint8], start: int) -> Array:
        """The array within `content`, which holds the parcel's bytes from `start` on."""
        return content[self.offset - start : self.end - start].view(self.dtype).reshape(self.shape)


@dataclass(frozen=True)
class Head:
    document: Document
    slots: list[Slot]

    @classmethod
    def parse(cls, text: bytes) -> Self:
        head = orjson.loads(text)
        return cls(head["document"], [Slot(**slot) for slot in head["slots"]])

    def filled(self, read: Callable[[int, int], NDArray[np.uint8]]) -> Document:
        """The document with its arrays put back. `read(start, end)` fetches their bytes."""
        content = read(0, self.slots[-1].end if self.slots else 0)
        for slot in self.slots:
            parent: Any = self.document
            for step in slot.path[:-1]:
                parent = parent[step]
            parent[slot.path[-1]] = slot.view(content, 0)
        return self.document


def pack(document: Document) -> Iterator[tuple[str, bytes]]:
    """The fields of a document's parcel, made one at a time."""
    slots: list[Slot] = []
    arrays: list[Array] = []

    def without_arrays(value: object, path: Path) -> object:
        if isinstance(value, dict):
            return {name: without_arrays(item, (*path, name)) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [without_arrays(item, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, np.ndarray):
            return value
        offset = slots[-1].end + -slots[-1].end % ALIGNMENT if slots else 0
        slots.append(Slot(path, value.dtype.str, value.shape, offset))
        arrays.append(value)
        return None

    head = {"document": without_arrays(document, ()), "slots": slots}
    yield "head", orjson.dumps(head, option=orjson.OPT_SERIALIZE_NUMPY)
    yield from ((str(index), chunk) for index, chunk in enumerate(_chunks(arrays)))


def _chunks(arrays: list[Array]) -> Iterator[bytes]:
    chunk = bytearray()
    for array in arrays:
        rest = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        while rest:
            room = CHUNK - len(chunk)
            chunk += rest[:room]
            rest = rest[room:]
            if len(chunk) == CHUNK:
                yield bytes(chunk)
                chunk.clear()
        chunk += bytes(-len(chunk) % ALIGNMENT)
    if chunk:
        yield bytes(chunk)
