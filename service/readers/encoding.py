"""Text files as UTF-8, the only encoding that Polars reads."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj

from kde_core.problems import InputError

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


def as_utf8(path: Path, encoding: str | None, folder: Path) -> Path:
    """The file itself, or a copy in `folder`. A byte-order mark overrules `encoding`."""
    with path.open("rb") as file:
        start = file.read(4)
    marked = (name for mark, name in BYTE_ORDER_MARKS.items() if start.startswith(mark))
    encoding = next(marked, encoding or "utf-8")
    if encoding == "utf-8":
        return path
    copy = folder / "utf8.txt"
    with (
        decoding(encoding),
        path.open(encoding=encoding, newline="") as source,
        copy.open("w", encoding="utf-8", newline="") as target,
    ):
        copyfileobj(source, target)
    return copy


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise InputError("encoding", f"{encoding!r} is not a text encoding. Try cp1252 or utf-8.") from error
    except UnicodeError as error:
        raise InputError(
            "encoding",
            f"The file is not {encoding} text{_near(error)}. Save it as UTF-8, or set `encoding`: "
            "Excel on Windows writes cp1252 in western countries.",
        ) from error


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" near {bytes(error.object[max(0, error.start - 12) : error.end + 12])!r}"
