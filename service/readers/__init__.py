"""One reader for uploads and the command line. Each format's library is imported only when it is needed."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from kde_core.problems import InputError
from service.readers.options import Options
from service.readers.table import Table
from worker.datasets import Dataset


@dataclass(frozen=True)
class Format:
    """`module` has `read(path, options) -> Table`. `start` matches the first bytes of such a file."""

    title: str
    module: str
    start: bytes
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


_SHEET_OPTIONS = ("decimal", "date_order", "missing", "header_row", "first_row", "last_row")
FORMATS = (
    Format("FCS", "fcs", rb"FCS\d\.\d ", (".fcs", ".lmd"), ("data_set",)),
    Format("NumPy", "npy", rb"\x93NUMPY", (".npy",)),
    Format("Parquet", "parquet", rb"PAR1.{0,3}[\x00-\x08\x15]", (".parquet",)),
    Format("xlsx", "xlsx", rb"PK\x03\x04", (".xlsx",), (*_SHEET_OPTIONS, "sheet")),
    Format("text", "delimited", rb"", (), (*_SHEET_OPTIONS, "encoding", "separator")),
)
REFUSED = {
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ": "The file is compressed. Unpack it first.",
    rb"\xd0\xcf\x11\xe0": "This is an old or password-protected Excel file. Save it as plain xlsx or CSV.",
}


def read_dataset(path: Path, name: str, **options: Any) -> Dataset:
    """Read the file at `path`, which its owner calls `name`. `options` are the fields of `Options`."""
    with ThreadPoolExecutor(1) as pool:
        sha256 = pool.submit(_sha256, path)
        return replace(read_table(path, name, **options).dataset(name), sha256=sha256.result())


def read_table(path: Path, name: str, **options: Any) -> Table:
    form = _format(path, name)
    for option, value in options.items():
        if value is not None and option not in form.options:
            raise InputError(option, f"`{option}` has no meaning for {form.title} files. Leave it out.")
    table: Table = import_module(f"{__name__}.{form.module}").read(path, Options(**options))
    return table


def _format(path: Path, name: str) -> Format:
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise InputError("file", "The file is empty. Check that it was saved and sent in full.")
    for pattern, message in REFUSED.items():
        if re.match(pattern, start):
            raise InputError("file", message)
    found = next(form for form in FORMATS if re.match(form.start, start, re.DOTALL))
    for named in FORMATS:
        if not found.start and name.lower().endswith(named.suffixes):
            raise InputError(
                "file",
                f"{name} does not start as {named.title} files do. "
                "Export it again or, if it is a text table, name it .csv.",
            )
    return found


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
