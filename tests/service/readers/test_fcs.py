import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kde_core import InputError
from service.readers.fcs_segments import Segments
from tests.service.readers.files import cells, codes, damaged_copies, outcomes, read
from worker.datasets import Spillover

START = 500
EVENTS = [[1, 200], [3, 400], [5, 1023]]
COLUMNS = {"FL1": [1, 3, 5], "FL2": [200, 400, 1023]}


def fcs(events=EVENTS, *, bits=(16, 16), kind="I", order="little", header=(0, 0), text=(0, 0), **keywords):
    """A file whose DATA offsets are wrong by `header` and `text`. A keyword set to None is left out."""
    if kind == "I":
        data = b"".join(v.to_bytes(b // 8, order) for row in events for v, b in zip(row, bits, strict=True))
    else:
        data = np.array(events, np.dtype(f"f{bits[0] // 8}").newbyteorder(order)).tobytes()
    end = START + len(data) - 1
    standard = {"PAR": len(bits), "TOT": len(events), "DATATYPE": kind, "MODE": "L", "NEXTDATA": 0}
    standard |= {"BYTEORD": "1,2,3,4" if order == "little" else "4,3,2,1"}
    standard |= {"BEGINDATA": START + text[0], "ENDDATA": end + text[1]}
    for number, width in enumerate(bits, start=1):
        standard |= {f"P{number}N": f"FL{number}", f"P{number}B": width, f"P{number}R": 2**width}
    pairs = ((key, str(value)) for key, value in (standard | keywords).items() if value is not None)
    segment = ("/" + "".join(f"${key}/{value.replace('/', '//')}/" for key, value in pairs)).encode()
    offsets = (58, 57 + len(segment), START + header[0], end + header[1], 0, 0)
    return (("FCS3.0    " + "".join(f"{at:8}" for at in offsets)).encode() + segment).ljust(START) + data


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([8, 16, 24, 32]), min_size=1, max_size=6), st.sampled_from(["little", "big"]))
def test_integers_of_any_widths_in_either_order(tmp_path_factory, bits, order):
    events = np.random.default_rng(bits).integers(0, 2 ** np.array(bits), (7, len(bits)))
    dataset = read(tmp_path_factory.getbasetemp(), fcs(events.tolist(), bits=bits, order=order))
    assert list(cells(dataset).values()) == events.T.tolist()


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize(("kind", "dtype"), [("F", np.float32), ("D", np.float64)])
def test_floats_keep_their_width_and_ignore_range_and_amplification(tmp_path, order, kind, dtype):
    events = np.random.default_rng(0).normal(0, 1e4, (100_001, 2)).astype(dtype)
    bits = [events.itemsize * 8] * 2
    dataset = read(tmp_path, fcs(events, bits=bits, kind=kind, order=order, P1E="4,1", P1R=16))
    for column, expected in zip(dataset.columns, events.T, strict=True):
        np.testing.assert_array_equal(dataset.values(column), expected, strict=True)
        assert column.median == np.median(expected)


@pytest.mark.parametrize("repeats", [1, 500])
@pytest.mark.parametrize(("amplification", "at_zero"), [("4,0", 1), ("4.0,0.1", 0.1)])
def test_logarithmic_channels_and_gain(tmp_path, repeats, amplification, at_zero):
    found = cells(read(tmp_path, fcs(EVENTS * repeats, P1G=8, P2E=amplification, P2R=1024, P2G=2)))
    assert found["FL1"][:3] == [1 / 8, 3 / 8, 5 / 8]
    assert found["FL2"][:3] == pytest.approx([at_zero * 10 ** (4 * raw / 1024) for raw in COLUMNS["FL2"]])


def test_bits_above_the_range_are_cleared_and_reported(tmp_path):
    dataset = read(tmp_path, fcs([[1, 0x8000 | 200], [3, 1023]], P2R=1000))
    assert (cells(dataset)["FL2"], codes(dataset)) == ([200, 1023], ["fcs_masked"])


@pytest.mark.parametrize(
    "faults",
    [
        {"header": (0, 1), "text": (0, 1)},
        {"header": (0, -1), "text": (0, -1)},
        {"header": (-200, 0)},
        {"header": (-1, 0)},
        {"text": (-4, 0)},
        {"text": (0, 4000)},
        {"header": (-400, -400)},
        {"header": (-START, -START - 11)},
        {"BEGINDATA": None, "ENDDATA": None, "TOT": None},
    ],
    ids=str,
)
def test_the_offsets_that_fit_are_taken(tmp_path, faults):
    assert cells(read(tmp_path, fcs(**faults))) == COLUMNS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (fcs(header=(-2, -2)), "both fit"),
        (fcs(TOT=2), "neither fits"),
        (fcs()[:-1], "neither fits"),
        (fcs(TOT=10**15), "neither fits"),
        (fcs(TOT=0), "no rows"),
        (fcs(PAR=10**9), "limit is 4,096"),
        (fcs(P1B=10), r"\$P1B is 10"),
        (fcs(P2B=None), r"\$P2B is missing"),
        (fcs(P1G="nan"), r"\$P1G"),
        (fcs(BYTEORD="3,4,1,2"), r"\$BYTEORD"),
        (fcs(DATATYPE="A"), r"\$DATATYPE"),
        (fcs(MODE="U"), "histograms"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


def test_several_data_sets(tmp_path):
    content = fcs(NEXTDATA=2000).ljust(2000) + fcs([[7, 8]])
    first = read(tmp_path, content)
    assert (cells(first), codes(first)) == (COLUMNS, ["more_data_sets"])
    assert cells(read(tmp_path, content, data_set=2)) == {"FL1": [7], "FL2": [8]}
    with pytest.raises(InputError, match="number 2"):
        read(tmp_path, content, data_set=3)


def test_labels_may_be_empty_or_hold_the_delimiter(tmp_path):
    dataset = read(tmp_path, fcs(P1S="", P2S=" CD4 / \xb5 "))
    assert [column.label for column in dataset.columns] == [None, "CD4 / \xb5"]


def test_other_keywords_are_not_kept(tmp_path):
    content = fcs(SRC="Patient 4711")
    dataset = read(tmp_path, content)
    with (tmp_path / "upload").open("rb") as file:
        assert "4711" not in f"{Segments.read(file, 0, len(content))} {dataset.describe() | {'sha256': ''}}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2,FL2,FL1,1,0.1,0.2,1", Spillover(["FL2", "FL1"], [[1, 0.1], [0.2, 1]])),
        ("2,1,2,1,0.1,0.2,1", Spillover(["FL1", "FL2"], [[1, 0.1], [0.2, 1]])),
        ("2,fl1,Fl2,1,0.1,0.2,1", Spillover(["FL1", "FL2"], [[1, 0.1], [0.2, 1]])),
        ("2,FL1,FL2", None),
        ("2,FL1,FL9,1,0,0,1", None),
    ],
)
def test_spillover_is_kept_only_if_whole(tmp_path, text, expected):
    dataset = read(tmp_path, fcs(SPILLOVER=text))
    assert (dataset.spillover, codes(dataset)) == (expected, [] if expected else ["fcs_spillover"])


SAMPLE = {"bits": (24, 16), "P1G": 2, "P2E": "4,1", "P2R": 1024, "SPILLOVER": "2,FL1,FL2,1,0,0,1"}


@pytest.mark.parametrize("alphabet", [bytes(range(256)), b"0123456789/,.-e "], ids=["bytes", "digits"])
def test_damaged_files_are_read_or_refused(tmp_path, alphabet):
    assert outcomes(tmp_path, damaged_copies(fcs(**SAMPLE), 600, 0, alphabet)) == {"read", "refused"}


def test_odd_keywords_are_read_or_refused(tmp_path):
    keys = [*list(SAMPLE)[1:], "PAR", "TOT", "NEXTDATA", "ENDDATA", "BEGINSTEXT", "P1B", "P1R", "P1N"]
    values = [None, "", 0, 1, -1, 0.5, 64, 10**25, "1e308", "1e-320", "inf", "x", "1e308,1e308", "-1,", "0,"]
    files = (fcs(**SAMPLE | {key: value}) for key in keys for value in values)
    assert outcomes(tmp_path, files) == {"read", "refused"}
