"""A command for each kind of job, whose options are the fields of that kind's request."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import click
import orjson

from service.cli.startup import importing

if TYPE_CHECKING:
    from marshmallow import Schema

    from service.schemas.fields import Field

COLUMN_FIELDS = ("x", "y", "labels", "weights")  # Their values are names, even where they look like numbers.
SYNTAX = """\b
An option takes what its field takes in a request, as JSON or more briefly:
  a list      --include peaks,band       (or the option repeated)
  an object   --grid min=0,max=5,points=256    --transform kind=log10
  objects     --where column=CD3,min=900 --where column=well,values=A1,A2
"""


class KindGroup(click.Group):
    """Builds a kind's subcommand only when it is asked for, since that takes the schemas and the core."""

    def __init__(
        self, name: str, build: Callable[[str], click.Command], files: str = "FILE", **options: Any
    ) -> None:
        super().__init__(name, subcommand_metavar=f"KIND {files} [OPTIONS]", **options)
        self._build = build

    def list_commands(self, ctx: click.Context) -> list[str]:
        from worker.kinds import KIND_NAMES

        return list(KIND_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        with importing():
            if cmd_name not in (kinds := self.list_commands(ctx)):
                ctx.fail(f"There is no kind {cmd_name!r}. The kinds are {', '.join(kinds)}.")
            return self._build(cmd_name)


class LazyCommand(click.Command):
    """Likewise builds its parameters only when it is used."""

    def __init__(self, parameters: Callable[[], list[click.Parameter]], **options: Any) -> None:
        super().__init__(**options)
        self._parameters = parameters

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        self.params = self.params or self._parameters()
        return super().get_params(ctx)


def schema_options(schema: Schema, *, without: Iterable[str] = ()) -> list[click.Option]:
    """An option for each field, the schema's own fields before those that it inherits."""
    declared = type(schema)._declared_fields
    inherited = {name for base in type(schema).__bases__ for name in getattr(base, "_declared_fields", ())}
    names = sorted(
        schema.fields.keys() - set(without), key=lambda name: (name in inherited, list(declared).index(name))
    )
    return [_option(name, schema.fields[name]) for name in names]


def given(schema: Schema, options: Mapping[str, Any]) -> dict[str, Any]:
    """The request that the options of `schema_options` spell."""
    return {
        name: _value(name, field, options[name]) for name, field in schema.fields.items() if options.get(name)
    }


def _option(name: str, field: Field) -> click.Option:
    from marshmallow import missing

    from service.schemas.fields import suits

    words = ", ".join(_words(field))
    default = "" if field.load_default in (missing, []) else f"  [default: {_spelled(field.load_default)}]"
    text = (
        "The column's name. Repeat it for several." if name == "x" else field.metadata.get("description", "")
    )
    alone = (
        {"is_flag": False, "flag_value": "true"} if suits(field, True) else {}
    )  # As in a bare --compensate.
    spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
    about = f"{text}{f' One of: {words}.' if words else ''}{default}"
    return click.Option([*spellings, name], multiple=True, metavar="VALUE", help=about, **alone)  # type: ignore[arg-type]


def _words(field: Field) -> list[str]:
    inner = [*getattr(field, "forms", ()), *filter(None, [getattr(field, "inner", None)])]
    own = [word for check in field.validators for word in getattr(check, "choices", ())]
    return own + [word for each in inner for word in _words(each)]


def _spelled(default: object) -> str:
    return default if isinstance(default, str) else orjson.dumps(default).decode()


def _value(name: str, field: Field, texts: tuple[str, ...]) -> Any:
    from marshmallow import fields

    from service.schemas.fields import suits

    if name in COLUMN_FIELDS or isinstance(field, fields.String):
        return list(texts) if len(texts) > 1 else texts[0]
    if isinstance(field, fields.List) and type(field.inner) is fields.String and not field.inner.validators:
        return list(texts)
    values = [_parsed(text) for text in texts]
    if len(values) > 1 or (isinstance(field, fields.List) and not suits(field, values[0])):
        return [item for value in values for item in (value if isinstance(value, list) else [value])]
    return values[0]


def _parsed(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if text.startswith(("{", "[")):
            raise click.BadParameter(f"{text} is not JSON: {error}.") from None
    if "=" in text:
        # A comma that no name follows goes on with a list, as in points=64,128.
        pairs = (pair.partition("=") for pair in re.split(r",(?=\s*\w+=)", text))
        named = {name.strip(): _parsed(value) for name, _, value in pairs}
        if not isinstance(named.get("values", []), list):  # A gate on one value has no comma to make a list.
            named["values"] = [named["values"]]
        return named
    if "," in text:
        return [_parsed(item.strip()) for item in text.split(",")]
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text) else text
