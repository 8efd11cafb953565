"""Arrays on the wire: packed as bytes in a request, and read from result.npz."""

import base64
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from service.client.records import Document

PACKED = ("x", "y", "weights", "at")  # The fields that take the packed form.
RECORDS = ("warnings", "peaks", "valleys", "regions", "contours")  # Lists that result.npz holds as columns.


def to_json(body: Mapping[str, Any]) -> bytes:
    """A request without its fields that are None, and with its data as bytes."""
    fields = {
        name: _packed(value) if name in PACKED else value for name, value in body.items() if value is not None
    }
    return orjson.dumps(fields, default=lambda value: np.asarray(value).tolist())


def _packed(value: Any) -> Any:
    if not hasattr(value, "__array__") or np.asarray(value).dtype.kind not in "biuf":
        return value
    # A masked cell becomes NaN, which is refused, and not the number that lies under the mask.
    numbers = np.atleast_1d(np.ma.filled(np.asanyarray(value).astype("<f8", copy=False), np.nan))
    return {"float64": base64.b64encode(numbers.tobytes()).decode(), "shape": numbers.shape}


def from_npz(content: bytes) -> Document:
    """A result shaped as its JSON is, with arrays for lists of values."""
    tree: Document = {}
    with np.load(io.BytesIO(content)) as arrays:
        for path, array in arrays.items():
            *steps, name = path.split(".")
            branch = tree
            for step in steps:
                branch = branch.setdefault(step, {})
            branch[name] = array if array.ndim else array.item()
    result: Document = _with_lists(tree)
    records = {name: _records(result[name]) for name in RECORDS if name in result}
    return result | records | {"provenance": orjson.loads(result["provenance"])}


def _with_lists(branch: Any) -> Any:
    if not isinstance(branch, dict):
        return branch
    inner = {name: _with_lists(value) for name, value in branch.items()}
    return list(inner.values()) if all(map(str.isdecimal, inner)) else inner


def _records(table: Any) -> list[Document]:
    if not isinstance(table, dict):
        return list(table)
    columns = (column.tolist() if isinstance(column, np.ndarray) else column for column in table.values())
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
