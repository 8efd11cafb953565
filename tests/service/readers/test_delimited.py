import gzip
import hashlib
import subprocess
import sys

import numpy as np
import pytest

from kde_core import InputError
from service.readers import delimited, dialect, limits
from tests.service.readers.files import cells, codes, damaged_copies, outcomes, read

CLEAN = "dose,signal,well\n-1.5,1200.25,A1\n0.25,34,B2\n3,56000.5,A1\n"
TABLE = {"dose": [-1.5, 0.25, 3], "signal": [1200.25, 34, 56000.5], "well": ["A1", "B2", "A1"]}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FILLER = "1,2\n" * 1000  # Longer than the sample that settles a file's layout.
SAMPLES = "id,v\n" + "".join(f"s{row},{row}\n" for row in range(1, 9))

SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned by spaces": "  " + CLEAN.replace(",", "   "),
    "NumPy's header": "# " + CLEAN.replace(",", " "),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "decimal commas in quotes": '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands by points": SEMICOLONS.replace("1200", "1.200").replace("56000", "56.000"),
    "thousands by spaces": SEMICOLONS.replace("1200", "1\u202f200").replace("56000", "56 000"),
    "thousands by commas": CLEAN.replace("1200.25", '"1,200.25"').replace("56000.5", '"56,000.5"'),
    "typeset minus": CLEAN.replace("-", "\u2212"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "space before a quote": CLEAN.replace(",A1", ', "A1"'),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-32": CLEAN.encode("utf-32"),
    "separator stated": "sep=;\n" + SEMICOLONS,
    "separator at the end of each line": CLEAN.replace("\n", ",\n"),
    "separator at the end of one line": CLEAN.replace("B2", "B2,"),
    "empty lines at both ends": f"\n\n{CLEAN}\n,,\n",
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_dialects_give_the_same_table(tmp_path, content):
    dataset = read(tmp_path, content)
    assert (cells(dataset), codes(dataset)) == (TABLE, [])


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("Plate 7, second run\n\n" + CLEAN, "rows_above_table"),
        ("Plate 7,,\n,,\n" + CLEAN, "rows_above_table"),
        ("# exported\n# by, the reader\n" + CLEAN, "rows_above_table"),
        ("Operator,Ada\nPlate,7\n\n" + CLEAN, "rows_above_table"),
        (CLEAN.replace("well\n", "well\nuM,counts,\n"), "second_header"),
        (CLEAN.replace("B2\n", "B2\n\n,,\n  \n"), "empty_rows"),
        (CLEAN + "Total,57234.75,\n", "rows_below_table"),
        (CLEAN + "\nExported by the plate reader\n", "rows_below_table"),
        (CLEAN.replace(".25,A", ".25%,A").replace("34", "34 %").replace("0.5,", "0.5%,"), "unit_dropped"),
    ],
)
def test_what_is_skipped_is_reported(tmp_path, content, code):
    dataset = read(tmp_path, content)
    assert (cells(dataset), codes(dataset)) == (TABLE, [code])


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,5\nSD,2\nN,8",
        "Average,5\nStDev,2\nCV%,40",
        "Mean (n=8),5\nMinimum,1\nMaximum,8",
        "Total,36\nSource:lab",
        "\n,36",
        ",36",
        "\nSource: lab, 2024",
        "\nStatistic,Value\nMedian,4\nIQR,5",
    ],
)
def test_summaries_are_no_part_of_the_data(tmp_path, footer):
    dataset = read(tmp_path, f"{SAMPLES}{footer}\n")
    assert (cells(dataset)["v"], codes(dataset)[-1]) == ([*range(1, 9)], "rows_below_table")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("gfp\n1,5\n2,25\n3\n", {"gfp": [1.5, 2.25, 3]}),
        ("GFP, mean\n1.5\n2\n", {"GFP, mean": [1.5, 2]}),
        ("gfp\n12 500\n1 300\n", {"gfp": [12500, 1300]}),
        ("gfp\n1\nNA\n\n2\nNA\n\n", {"gfp": [1, None, 2, None]}),
        ("a,b\n1,+\n-,-\n3,None\n4,NA\n", {"a": [1, None, 3, 4], "b": ["+", "-", "None", None]}),
        ("1,2\n3,4\n", {"column_1": [1, 3], "column_2": [2, 4]}),
        (",2\n3,4\n5,6\n", {"column_1": [None, 3, 5], "column_2": [2, 4, 6]}),
        ("1,,\n3,4,5\n5,6,7\n", {"column_1": [1, 3, 5], "column_2": [None, 4, 6], "column_3": [None, 5, 7]}),
        (",gfp\n0,1.5\n1,2.5\n", {"column_1": [0, 1], "gfp": [1.5, 2.5]}),
        ('"a" "b"\n"r1" 1 2\n"r2" 3 4\n', {"column_1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("dose,1,2\n5,6,7\n8,9,10\n", {"dose": [5, 8], "1": [6, 9], "2": [7, 10]}),
        ("# v\n1 5\n2 6\n", {"#": [1, 2], "v": [5, 6]}),
        ("# made by the logger\n1 5\n2 6\n", {"column_1": [1, 2], "column_2": [5, 6]}),
        ("a,b\n001,01\n01,02\n1,10\n", {"a": ["001", "01", "1"], "b": [1, 2, 10]}),
        ("a,b\n0,1\n1,1\n2,1\n3,\n", {"a": [0, 1, 2, 3], "b": [1, 1, 1, None]}),
        ("a,b\nAda,1\nMax,2\nCy,3\n", {"a": ["Ada", "Max", "Cy"], "b": [1, 2, 3]}),
        ("Operator,Ada\nPlate,7\n\na,b\nx,1\ny,2\n", {"a": ["x", "y"], "b": [1, 2]}),
        ("x^2,y\n1,2\n", {"x^2": [1], "y": [2]}),
        ("PAR1,PAR2\n1,2\n", {"PAR1": [1], "PAR2": [2]}),
        ('a,b\n1,5" disk\n2,"two\nlines"\n', {"a": [1, 2], "b": ['5" disk', "two\nlines"]}),
        ('a,b\n1,5" disk\n2,c\n', {"a": [1, 2], "b": ['5" disk', "c"]}),
        ("stat,v\nMean,1\nSD,2\nMean,3\n", {"stat": ["Mean", "SD", "Mean"], "v": [1, 2, 3]}),
        ("a,b\n1,x\n2, x \n3,\n", {"a": [1, 2, 3], "b": ["x", "x", None]}),
    ],
)
def test_unusual_tables(tmp_path, content, expected):
    assert cells(read(tmp_path, content)) == expected


def test_statistics_are_of_the_finite_cells(tmp_path):
    values = np.random.default_rng(0).normal(size=1000)
    content = "v,w\n" + "".join(f"{value!r},1\n" for value in values.tolist()) + "NA,1\n-inf,1\n,1\n"
    dataset = read(tmp_path, content)
    column = dataset.columns[0]
    assert (column.min, column.median, column.max) == (values.min(), np.median(values), values.max())
    assert (dataset.rows, column.missing) == (1003, 3)
    assert dataset.sha256 == hashlib.sha256(content.encode()).hexdigest()


def test_a_label_first_seen_far_down_is_kept(tmp_path):
    assert cells(read(tmp_path, "a,b\n" + "1,x\n" * 30_000 + "2,y\n"))["b"][-2:] == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("Title\n\na,b\n1,2\n\n3,OVER\n5,6\n7,8\n", "Row 6 has 'OVER'"),
        (f"a,b\n{FILLER}3,#DIV/0!\n", "Row 1,002 has '#DIV/0!'"),
        ("a,b\nA1,OVER\nA2,2\nA3,3\n", "Row 2 has 'OVER'"),
        ("a;b\n1;1,5\n2;2,5\n3;3.5\n", "Row 4 has '3.5', though its column has a decimal comma"),
        ("a;b\n1;1.234\n2;950\n", "`decimal`"),
        ("a\tb\n1\t1,234\n2\t950\n", "`decimal`"),
        ("a;b\n" + FILLER.replace(",", ";") + "1;1.234\n", "Row 1,002 has '1.234'"),
        ("a,b\n1,5%\n2,0.06\n", "another unit"),
        ("a,b\n1,01/02/2024\n2,03/04/2024\n", "`date_order`"),
        ("a,b\n1,2024-02-28\n2,2024-02-30\n", "Row 3 has '2024-02-30'"),
        ("a,b\n1,25/03/2024\n2,26/03/24\n", "Row 3 has '26/03/24'"),
        ("a,b\n1,25/03/24\n2,26/03/2024\n", "Row 3 has '26/03/2024'"),
        ("a,b\n1,24-03-15\n2,24-03-16\n", "`date_order`"),
        ("a,b\n1,25/03/65\n2,26/03/72\n", "Row 2 has '25/03/65', whose century"),
        ("a,b\n1,2024-03-31 10:00 EST\n", "not a date"),
        (f"a,b\nmm,mm\n{FILLER}", "`header_row` or `first_row`"),
        (f"a,b\n{FILLER}Checked by,Ada\n", "`last_row`"),
    ],
)
def test_a_bad_cell_is_named_when_its_column_is_used(tmp_path, content, problem):
    with pytest.raises(InputError, match="Column 'b'") as refusal:
        read(tmp_path, content).numeric_column("b", "x")
    assert problem in str(refusal.value)


@pytest.mark.parametrize(
    ("row", "expected"), [("NA,3 ", [None, 3]), ("-,\u22124", [None, -4]), ("5,null", [5, None])]
)
def test_other_spellings_far_down_are_still_read(tmp_path, row, expected):
    assert [column[-1] for column in cells(read(tmp_path, f"a,b\n{FILLER}{row}\n")).values()] == expected


def test_a_late_point_among_decimal_commas_groups_thousands(tmp_path):
    assert cells(read(tmp_path, "a;b\n" + "1;2,5\n" * 1000 + "1;1.234\n"))["b"][-2:] == [2.5, 1234]


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("1970-02-13", 43),
        ("1970/2/13 06:00", 43.25),
        ("1970-02-13T12:00:00.000Z", 43.5),
        ("1970-02-13T12:00:00+06:00", 43.25),
        ("1970-02-13 06:00:00 UTC", 43.25),
        ("1970-02-13 12:00:00 +0600", 43.25),
        ("2/13/1970, 6:00:00 PM", 43.75),
        ("2/13/1970, 6:00\u202fpm", 43.75),
        ("13.02.1970, 06:00", 43.25),
        ("13.02.1970", 43),
        ("13-02-1970", 43),
        ("13/02/70", 43),
        ("2/13/1970 6:00 PM", 43.75),
        ("13-Feb-1970", 43),
        ("February 13, 1970", 43),
    ],
)
def test_dates_are_days_since_1970(tmp_path, written, days):
    dataset = read(tmp_path, f"day\tv\n{written}\t1\nNA\t2\n")
    assert (dataset.columns[0].type, cells(dataset)["day"]) == ("date", [days, None])


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a;b\n1.234;1\n", {"decimal": "comma"}, {"a": [1234], "b": [1]}),
        ("a;b\n1.234;1\n", {"decimal": "point"}, {"a": [1.234], "b": [1]}),
        ("a\n01/02/1970\n", {"date_order": "dmy"}, {"a": [31]}),
        ("a\n01/02/1970\n", {"date_order": "mdy"}, {"a": [1]}),
        ("\xb5M\n1\n".encode("cp1252"), {"encoding": "cp1252"}, {"\xb5M": [1]}),
        ("a,b\n1,NA\n-999,EU\n", {"missing": ["-999"]}, {"a": [1, None], "b": ["NA", "EU"]}),
        ("a\n01.02.1970\n", {"date_order": "mdy"}, {"a": [1]}),
        ("a\n71-01-02\n", {"date_order": "ymd"}, {"a": [366]}),
        ("a\n1970-01-02\n1970-01-02 06:00\n1970-01-02T12:00:00.0Z\n", {}, {"a": [1, 1.25, 1.5]}),
        ("a, b\n1, -999\n2, -999.0\n3, 4\n", {"missing": ["-999"]}, {"a": [1, 2, 3], "b": [None, None, 4]}),
        ("a;b\n1;-9,90\n2;2,5\n", {"missing": ["-9.9"]}, {"a": [1, 2], "b": [None, 2.5]}),
        ("a,notes\n1\n", {"header_row": 1, "separator": "comma"}, {"a": [1], "notes": [None]}),
        ("a,b\nAda,1\nMax,2\n", {"last_row": 3}, {"a": ["Ada", "Max"], "b": [1, 2]}),
        ("450,500\n1,2\n", {"header_row": 1}, {"450": [1], "500": [2]}),
        ("a\nb\n", {"header_row": 0}, {"column_1": ["a", "b"]}),
        ("a\nskip\n1\n2\nend,of,it\n", {"first_row": 3, "last_row": 4}, {"a": [1, 2]}),
        ("1,5\n2,5\n", {"separator": "none"}, {"column_1": [1.5, 2.5]}),
    ],
)
def test_options_settle_what_is_open(tmp_path, content, options, expected):
    assert cells(read(tmp_path, content, **options)) == expected


def test_a_name_is_found_with_or_without_the_mark_of_a_comment(tmp_path):
    dataset = read(tmp_path, "# cells,v\n1,2\n")
    assert dataset.column("cells", "x") == dataset.column("# cells", "x") == dataset.columns[0]


def test_repeated_names_are_not_guessed_between(tmp_path):
    dataset = read(tmp_path, "a,a\n1,2\n")
    assert cells(dataset) == {"a (column 1)": [1], "a (column 2)": [2]}
    with pytest.raises(InputError, match="could be any"):
        dataset.column("a", "x")


@pytest.mark.parametrize(
    ("content", "options", "field", "words"),
    [
        ("", {}, "file", "empty"),
        ("a,b\n", {}, "file", "no rows"),
        (f"a,b\n{FILLER}1,5,2,5\n", {}, "file", "Row 1,002 has 4 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "file", "Row 2 has 4 cells"),
        (f'a,b\n1,"open\n{FILLER}', {}, "file", "Row 2 cannot be split"),
        (f"a,b\n{FILLER * 9}1,\xb5\n".encode("cp1252"), {}, "encoding", "cp1252"),
        (CLEAN + '"', {}, "file", "Row 5 cannot be split"),
        ("a\n1\n", {"encoding": "zip"}, "encoding", "not a text encoding"),
        ("a\n1\n".encode("utf-16-le"), {}, "file", "utf-16-le"),
        ("Plate 7\ngfp\n1\n2\n3\n", {}, "header_row", "can be the header"),
        ("a\n1\n", {"header_row": 9}, "header_row", "ends at row 2"),
        ("a\n1\n", {"first_row": 9}, "first_row", "ends at row 2"),
        ("Time  Peak area  Height\n1  2  3\n4  5  6\n", {}, "header_row", "more names than"),
        ("Time,Area, total,Height\n1,2,3\n4,5,6\n", {}, "header_row", "more names than"),
        ("a  b  c\n1  2  3\n4     6\n7  8  9\n", {}, "file", "Row 3 has 2 of 3 cells"),
        (SAMPLES + "Max,3\n", {}, "last_row", "Row 10, 'Max, 3.0', can be a summary or data"),
        (SAMPLES + "Mean,4.5\nSkewness,0\n", {}, "last_row", "Row 10"),
        ("a\n1\n", {"sheet": "1"}, "sheet", "no meaning"),
        ("a\n1\n", {"name": "a.FCS"}, "file", "does not start as FCS"),
        (gzip.compress(CLEAN.encode(), mtime=0), {}, "file", "compressed"),
        ("a," * 5000 + "\n" + "1," * 5000, {}, "file", "limit is 4,096"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals_name_the_cause(tmp_path, content, options, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        read(tmp_path, content, **options)
    assert refusal.value.field == field


def test_too_much_above_the_table_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(dialect, "MAX_HEADER_BYTES", 1000)
    with pytest.raises(InputError, match="characters above its table"):
        read(tmp_path, f"a,b\n{FILLER}", first_row=900)


def test_too_many_cells_are_refused_before_parsing(tmp_path, monkeypatch):
    monkeypatch.delattr(delimited.pl, "scan_csv")
    header = ",".join(f"c{place}" for place in range(4000)) + "\n"
    with pytest.raises(InputError, match=f"limit is {limits.MAX_CELLS:,}"):
        read(tmp_path, header + "1\n" * 100_000, header_row=1, separator="comma")


@pytest.mark.parametrize("content", [CLEAN, "Title\n\nday;v\n01/02/2024 10:30;1,5%\n\nTotal;2%\n"])
def test_damaged_text_is_read_or_refused(tmp_path, content):
    copies = damaged_copies(content.encode(), 100, 0, b',;\t"\n\r .-e1a#\xff')
    assert outcomes(tmp_path, copies) == {"read", "refused"}


def test_no_reading_library_is_imported_before_it_is_needed():
    script = (
        "import sys, service.readers, service.schemas.preparation, worker.preparation;"
        "print(*{'polars', 'python_calamine', 'flowutils'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
