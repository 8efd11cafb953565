"""Fields that take JSON at its word: "1.5" is no number, and 1 is not true."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, get_args

from marshmallow import ValidationError, fields, validate
from marshmallow.exceptions import SCHEMA

from worker.problems import Document, ProblemError

Field = fields.Field[Any]
Describe = Callable[[Field], Document]

MOST_ERRORS = 20
POSITIVE = validate.Range(min=0, min_inclusive=False)
SHARE = validate.Range(0, 1, min_inclusive=False, max_inclusive=False)


def about(description: str, *examples: object) -> Document:
    """A field's `metadata`."""
    return {"description": description, **({"examples": list(examples)} if examples else {})}


class Number(fields.Float):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if isinstance(value, str):
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


class Whole(fields.Integer):
    """An integer, also when written as 7.0."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> int:
        if type(value) not in (int, float) or value % 1 or abs(value) > 2**53:
            raise self.make_error("invalid")
        return int(value)


class Flag(fields.Boolean):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("Give true or false.")
        return value


class Items(fields.List[Any]):
    """A list of `least` to `most` items, whose length is checked before they are."""

    def __init__(self, item: Field, most: int, *, least: int = 1, **options: Any) -> None:
        self.length = validate.Length(least, most, error="Give from {min:,} to {max:,} items.")
        super().__init__(item, validate=self.length, **options)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        if isinstance(value, list):
            self.length(value)
        return super()._deserialize(value, *args, **kwargs)


def choice(literal: object, **options: Any) -> fields.String:
    """One of the strings of a `Literal`."""
    return fields.String(validate=validate.OneOf(get_args(literal)), **options)


class Described(Field, ABC):
    """A field that states its own JSON Schema, and knows a value that is meant for it."""

    @abstractmethod
    def json_schema(self, describe: Describe) -> Document:
        """`describe` gives the schema of any field inside this one."""

    @abstractmethod
    def suits(self, value: object) -> bool:
        """Whether the value has a JSON type that this field takes."""


class Either(Described):
    """The first of several `forms` that has the value's JSON type. `cure` lists them, for a value of none."""

    def __init__(self, *forms: Field, cure: str, **options: Any) -> None:
        super().__init__(**options)
        self.forms, self.cure = forms, cure

    def json_schema(self, describe: Describe) -> Document:
        return {"anyOf": [describe(form) for form in self.forms]}

    def suits(self, value: object) -> bool:
        return any(suits(form, value) for form in self.forms)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        for form in self.forms:
            if suits(form, value):
                return form.deserialize(value)
        raise ValidationError(self.cure)


def suits(field: Field, value: object) -> bool:
    """Whether a value has the JSON type of a field, going by a list's first item and an object's names."""
    if value is None:
        return field.allow_none
    match field:
        case Described():
            return field.suits(value)
        case fields.List():
            return isinstance(value, list) and (not value or suits(field.inner, value[0]))
        case fields.Number():
            return type(value) in (int, float)
        case fields.Boolean():
            return isinstance(value, bool)
        case fields.String():
            return isinstance(value, str)
        case fields.Nested():
            return isinstance(value, dict) and (not value or not value.keys().isdisjoint(field.schema.fields))
    return isinstance(value, dict)


def problem_of(messages: object) -> ProblemError:
    """Marshmallow's tree of messages as a problem, each with its JSON pointer."""
    return ProblemError.invalid(islice(_pointed(messages, ""), MOST_ERRORS))


def _pointed(messages: object, pointer: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            step = str(name)[:100].replace("~", "~0").replace("/", "~1")
            yield from _pointed(inner, pointer if name == SCHEMA else f"{pointer}/{step}")
    elif isinstance(messages, list):
        for message in messages:
            yield from _pointed(message, pointer)
    else:
        yield pointer, str(messages)
