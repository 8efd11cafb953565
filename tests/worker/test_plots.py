import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

from kde_core import Grid, InputError
from tests.worker.outcomes import ARCSINH, LOG10, LOGICLE, SHAPES, example, outcome_of
from worker.datasets import Column
from worker.plots import render, render_batch, ticks
from worker.plots.curves import Curve
from worker.transforms import Axis, forward


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(("kind", "name"), SHAPES)
def test_every_result_has_a_small_labelled_picture(kind, name):
    outcome = example(kind, name)
    svg = render(outcome, "svg")
    words = " ".join(texts(svg))
    assert f"n = {outcome.result['n']:,}" in words
    assert ("Bandwidth" if kind == "mise" else outcome.axes[0].name) in words
    assert len(svg) < 1e6


def test_a_density_shows_its_answer():
    outcome = example("density", "populations")
    shown, positive = texts(render(outcome, "svg")), outcome.result["regions"][1]
    assert {f"{positive['share']:.1%}", f"{150 * np.sinh(positive['low']):.0f}"} <= set(shown)
    assert any("2 populations" in text for text in shown)


def test_names_stay_text():
    names = [r"$\frac{$", "<script>&", "_細胞 שלום 🧫", "nul\0"]
    axes = [Axis("$x^$"), Axis("long" * 500)]
    outcome = outcome_of("knn", axes, "<b>", x=np.eye(4)[:, :2], labels=[f"{name}." for name in names], k=1)
    shown = texts(render(outcome, "svg"))
    assert {"$x^$", "<b>", "nul .", *(f"{name}." for name in names[:3])} <= set(shown)
    assert imread(io.BytesIO(render(outcome, "png"))).shape[1] == 1280


def test_threads_draw_the_same_bytes():
    outcome = example("histogram", "default")
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: render(outcome, "svg"), range(3)))) == 1


@pytest.mark.parametrize(
    ("transform", "ends", "expected"),
    [
        (LOG10, (0.9, 2000), {"1": 1, "10": 10, "100": 100, "1,000": 1000}),
        (LOG10, (1.5, 30), {"2": 2, "5": 5, "10": 10, "20": 20}),
        (LOG10, (99, 131), {f"{value}": value for value in range(100, 131, 5)}),
        (ARCSINH, (-9000, 9e4), {"\N{MINUS SIGN}10³": -1e3, "0": 0, "10³": 1e3, "10⁴": 1e4}),
        (LOGICLE, (-20, 2e5), {"0": 0, "10²": 1e2, "10³": 1e3, "10⁴": 1e4, "10⁵": 1e5}),
    ],
)
def test_ticks_are_in_the_instruments_units(transform, ends, expected):
    ruler = Figure().subplots().xaxis
    ticks.label(ruler, Axis("x", transform), *forward(transform, ends))
    assert [label.get_text() for label in ruler.get_ticklabels()] == list(expected)
    np.testing.assert_allclose(ruler.get_ticklocs(), forward(transform, list(expected.values())))


def test_a_long_curve_keeps_its_spikes():
    x = np.random.default_rng(0).random(50_000)
    y = np.zeros_like(x)
    y[[7, 8]] = 1, -1
    shown = Curve(x, y, Axis("x"), "y").outline(300)
    assert len(shown) <= 301
    assert {7, 8} <= set(shown)
    assert np.all(np.diff(x[shown]) > 0)


@pytest.mark.parametrize(
    ("kind", "name", "count"),
    [
        ("density", "populations", 3),
        ("density", "populations", 96),
        ("bandwidth", "no scores", 9),
        ("knn", "line", 2),
        ("regression", "gaps", 9),
        ("histogram", "one bin", 9),
        ("mise", "sample", 1),
    ],
)
def test_a_batch_names_every_item(kind, name, count):
    names = [f"_${well}$" for well in range(count)]
    assert set(names) <= set(texts(render_batch([(well, example(kind, name)) for well in names], "svg")))


@pytest.mark.parametrize("count", [2, 9])
def test_long_names_keep_what_tells_them_apart(count):
    names = [f"plate_2024_03_31_well_A0{well}_stimulated_4h_repeat_1.fcs" for well in range(count)]
    shown = texts(render_batch([(name, example("density", "populations")) for name in names], "svg"))
    assert all(sum(f"_A0{well}_" in text for text in shown) == 1 for well in range(count))


def test_a_huge_batch_names_some_items():
    items = [(f"well {well}", example("bandwidth", "curve")) for well in range(300)]
    assert {"well 0", "well 297"} <= set(texts(render_batch(items, "svg")))


def test_a_long_tail_is_cut_unless_the_grid_was_given():
    x = np.random.default_rng(0).lognormal(0, 1.2, 5000)
    for grid in (None, Grid(0, 100)):
        words = " ".join(texts(render(outcome_of("density", x=x, grid=grid), "svg")))
        assert ("tails cut" in words) == (grid is None)


def test_a_grid_that_shows_a_part_gets_no_contours_of_its_own():
    x = np.random.default_rng(0).normal(size=(200, 2))
    for grid in (None, Grid(-0.2, 9)):
        assert ("50%" in texts(render(outcome_of("density", x=x, grid=grid), "svg"))) == (grid is None)


def test_a_channel_is_titled_with_its_label():
    assert [Column("FITC-A", label).title for label in ("CD3", "FITC-A", None)] == [
        "FITC-A (CD3)",
        *["FITC-A"] * 2,
    ]


def test_a_batch_refuses_what_cannot_share_axes():
    line, plane = example("density", "populations"), example("density", "contours")
    for outcomes, cause in [
        ([], "No item"),
        ([line, plane], "single curve"),
        ([line, replace(line, axes=(Axis("CD4", LOG10),))], "different scales"),
    ]:
        with pytest.raises(InputError, match=cause):
            render_batch([("item", outcome) for outcome in outcomes], "png")


def test_a_job_without_a_picture_imports_no_matplotlib():
    code = (
        "import sys, worker.exports, worker.plots, worker.kinds as k; [*map(k.load_kind, k.KIND_NAMES)];"
        "print({'matplotlib', 'polars', 'contourpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
