"""A finished job as plain data: all that its tables and pictures are made from."""

from dataclasses import dataclass, is_dataclass
from typing import Any, Self

from worker.transforms import Axis


@dataclass(frozen=True)
class Outcome:
    """`sketch` is the little that a picture needs of the data, which may have been deleted since.

    `axes` describes the columns of x, and `response` names y or the labels.
    """

    kind: str
    result: dict[str, Any]
    sketch: dict[str, Any]
    axes: tuple[Axis, ...]
    response: str

    def to_document(self) -> dict[str, Any]:
        return vars(self) | {"axes": [vars(axis) for axis in self.axes]}

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        axes = tuple(Axis(**axis) for axis in document["axes"])
        return cls(document["kind"], document["result"], document["sketch"], axes, document["response"])


def as_plain(value: Any) -> Any:
    """A result of the core as nested dicts and lists, with arrays as they are and without None fields."""
    if isinstance(value, dict):
        return {name: as_plain(field) for name, field in value.items() if field is not None}
    if isinstance(value, tuple | list):
        return [as_plain(item) for item in value]
    return as_plain(vars(value)) if is_dataclass(value) else value
