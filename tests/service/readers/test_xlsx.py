import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from kde_core import InputError
from service.readers import xlsx_size
from tests.service.readers.files import cells, codes, damaged_copies, outcomes, read

ROWS = [
    ["Plate 7"],
    [],
    [None, "day", "dose", "typed", "well"],
    [None, date(1970, 4, 11), 0.1 + 0.7, "1,5", "A1"],
    [None, datetime(1970, 4, 12, 6), "#N/A", 1.234, 7],
    [None, None, 3, "2,25", True],
]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_sheet_as_people_fill_it(tmp_path):
    dataset = read(tmp_path, workbook(plate=ROWS))
    assert cells(dataset) == {
        "day": [100, 101.25, None],
        "dose": [0.1 + 0.7, None, 3],
        "typed": [1.5, 1.234, 2.25],
        "well": ["A1", "7", "true"],
    }
    assert codes(dataset) == ["rows_above_table"]


def test_an_error_cell_is_named_by_its_row(tmp_path):
    dataset = read(tmp_path, workbook(plate=[[], ["v"], [1], [2], ["#DIV/0!"], [4]]))
    assert "Row 5 has '#DIV/0!'" in dataset.columns[0].problem


def test_markers_codes_and_a_bare_sum(tmp_path):
    rows = [["id", "v", "w"], ["001", 1, -999], ["01", 2, 5], ["1", 4, 6], [None, 7]]
    dataset = read(tmp_path, workbook(plate=rows), missing=["-999.0"])
    assert cells(dataset) == {"id": ["001", "01", "1"], "v": [1, 2, 4], "w": [None, 5, 6]}


def test_choice_of_sheet(tmp_path):
    content = workbook(notes=[["Read me"]], first=[["v"], [1], [2]], second=[["w"], [3]])
    dataset = read(tmp_path, content)
    assert (cells(dataset), codes(dataset)) == ({"v": [1, 2]}, ["more_sheets"])
    assert cells(read(tmp_path, content, sheet="Second")) == {"w": [3]}
    assert cells(read(tmp_path, content, sheet="3")) == {"w": [3]}
    with pytest.raises(InputError, match="It has 'notes', 'first', 'second'"):
        read(tmp_path, content, sheet="third")


def test_two_cells_far_apart_are_refused(tmp_path):
    members = unzipped(workbook(plate=[["v"], [1]]))
    members["xl/worksheets/sheet1.xml"] = members["xl/worksheets/sheet1.xml"].replace(b"A2", b"XFD1048576")
    with pytest.raises(InputError, match="cells in a sheet's area"):
        read(tmp_path, zipped(members))


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_size, "MAX_XLSX_BYTES", 5000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read(tmp_path, workbook(plate=ROWS))


def test_one_long_text_in_many_cells_is_refused(tmp_path):
    members = unzipped(workbook(plate=ROWS))
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{'a' * 10**6}</t></si></sst>"
    members["xl/worksheets/sheet1.xml"] = "<row>" + '<c t="s"><v>0</v></c>' * 5000 + "</row>"
    with pytest.raises(InputError, match="bytes of text"):
        read(tmp_path, zipped(members))


def test_other_zip_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="Unpack it"):
        read(tmp_path, zipped({"data.csv": "v\n1\n"}))


def test_damaged_files_are_read_or_refused(tmp_path):
    members = unzipped(workbook(plate=ROWS))
    name = "xl/worksheets/sheet1.xml"
    files = [zipped(members | {name: copy}) for copy in damaged_copies(members[name], 200, 0, b"0129AZ-.e")]
    assert outcomes(tmp_path, [*files, *damaged_copies(zipped(members), 100, 0)]) == {"read", "refused"}
