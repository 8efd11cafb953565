import io
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from kde_core import InputError
from service.readers import limits, parquet
from tests.service.readers.files import cells, damaged_copies, outcomes, read

FRAME = pl.DataFrame(
    {
        "v": pl.Series([1.5, None], dtype=pl.Float32),
        "count": [3, None],
        "price": [Decimal("1.25"), Decimal("2.50")],
        "day": [date(1970, 1, 3), None],
        "time": [datetime(1970, 1, 1, 6, tzinfo=UTC), None],
        "code": ["007", "NA"],
        "*": [True, None],
        "nested": [[1], [2]],
    }
)


def saved(frame, **options):
    frame.write_parquet(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def test_declared_types_are_kept(tmp_path):
    dataset = read(tmp_path, saved(FRAME))
    assert cells(dataset) == {
        "v": [1.5, None],
        "count": [3, None],
        "price": [1.25, 2.5],
        "day": [2, None],
        "time": [0.25, None],
        "code": ["007", "NA"],
        "*": ["true", None],
        "nested": [None, None],
    }
    assert dataset.values(dataset.columns[0]).dtype == np.float32
    with pytest.raises(InputError, match="stores it as List"):
        dataset.numeric_column("nested", "x")


def test_text_is_stripped_as_in_other_files(tmp_path):
    assert cells(read(tmp_path, saved(pl.DataFrame({"w": ["A1 ", "A1", ""]})))) == {"w": ["A1", "A1", None]}


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [(parquet, "MAX_PARQUET_BYTES", "bytes unpacked"), (limits, "MAX_ROWS", "1,000 rows")],
)
def test_limits_are_checked_from_the_footer(tmp_path, monkeypatch, module, limit, words):
    content = saved(pl.DataFrame({"v": np.arange(1000.0)}), row_group_size=50)
    monkeypatch.setattr(module, limit, 999)
    monkeypatch.delattr(pl.LazyFrame, "collect")
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


def test_damaged_files_are_read_or_refused(tmp_path):
    copies = damaged_copies(saved(FRAME, compression="uncompressed"), 300, 0)
    assert outcomes(tmp_path, copies) == {"read", "refused"}
