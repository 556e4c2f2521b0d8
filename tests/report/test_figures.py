"""The figures: their scales, and their layout under long names, hostile names and huge sums."""

# ruff: noqa: F811

import pickle
from dataclasses import replace
from functools import cache
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
import worlds
from browser import chromium, tab  # noqa: F401
from matplotlib.backends.backend_agg import RendererAgg

from npvplan.advice.flow import WaterfallFlow, WaterfallStep
from npvplan.report.figures import Chart, View, charts, scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.heatmap import shading
from npvplan.report.figures.marks import Cells, draw_grid
from npvplan.report.figures.palette import HEAT
from npvplan.report.figures.text import shortened, told_apart, width, wrapped

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

# Two models, two vendors, the currency, and the unit of all the costs and prices.
PLANS = {
    "plain": ("today", "new", "good", "more", "USD", 1),
    "long": ("_old $a^$", "long name " * 9 + "x", "W" * 70, "_<b>rows</b>", "CHF", 1e10),
    "cjk": ("_a", "東京の新しいモデル" * 5, "天気" * 20, "行", "円", 1.2345e9),
}

BOXES = """svg => [svg, ...svg.querySelectorAll("text")].map(element => {
    const box = element.getBoundingClientRect();
    return [element.textContent, box.left, box.top, box.right, box.bottom];
})"""


@cache
def charts_of(case):
    old, new, features, rows, currency, unit = PLANS[case]
    frame = worlds.records(months=6, each=150)
    frame["kind"] = np.resize([old, new, features, rows], len(frame))
    scenario = worlds.world(frame)
    scenario["data"]["report_by"] = ["kind"]
    claims = {"claims": {"auc_gain": {"low": 0, "likely": 0.05, "high": 0.1}}}
    scenario |= {
        "currency": currency,
        "horizon": 24,
        "free_rivals": False,
        "budget": 5000 * unit,
        "costs": {
            "false_positive": {"low": 9.99 * unit, "likely": 10 * unit, "high": 10.01 * unit},
            "false_negative": 50 * unit,
        },
        "models": {old: scenario["models"]["today"], new: {"learner": "logistic", "build": 50 * unit, "lead_time": 2}},
        "vendors": {
            features: scenario["vendors"]["good"] | {"price": {"each": 0.5 * unit, "lead_time": 3}} | claims,
            f"{features}2": {"sells": "features", "price": {"each": 0.1 * unit}} | claims,
            rows: {"sells": "rows", "amounts": [0.2, 0.5], "price": {"each": 0.1 * unit}},
        },
        "sweep": {"cost_factor": [2, 5, 10], "discount": [0.1, 0.2]},
    }
    result = worlds.plan(scenario).result
    # These make the charts of a build, of match rates, of a waterfall and of a longer history apply.
    steps = [WaterfallStep(name, 9e8, 8e8, 7e8, 6e8, 123 * unit, -45 * unit, 0, 0) for name in (features, rows, new)]
    result = replace(result, waterfall=WaterfallFlow(result.verdict.choice, 9e8, 0, steps))
    model = replace(result.models[new], max_budget=100 * unit, against=old)
    vendor = replace(result.vendors[features], match_by_batch={f"Week {n} of 2024": n / 60 for n in range(53)})
    result = replace(result, verdict=replace(result.verdict, longer_history=result.vendors[f"{features}2"].trial))
    result = replace(result, models=result.models | {new: model}, vendors=result.vendors | {features: vendor})
    return charts(View(result))


def misplaced(frame, boxes, slack):
    """Return the texts that leave the frame, and the pairs that overlap. A box is (text, x0, y0, x1, y1)."""
    left, low, right, high = frame
    faults = [text for text, x0, y0, x1, y1 in boxes if min(x0 - left, y0 - low, right - x1, high - y1) < -1]
    for one, other in combinations(boxes, 2):
        across = min(one[3], other[3]) - max(one[1], other[1])
        down = min(one[4], other[4]) - max(one[2], other[2])
        if across > 0.5 and down > slack:
            faults.append((one[0], other[0]))
    return faults


def drawn_texts(figure):
    """Return the box of each line of text that matplotlib draws."""
    boxes = []

    class Spy(RendererAgg):
        def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
            assert not ismath
            wide, tall, descent = self.get_text_width_height_descent(s, prop, ismath)
            boxes.append((s, x, y + descent - tall, x + wide, y + descent))

    figure.draw(Spy(*figure.bbox.size, figure.dpi))
    return boxes


def test_the_plans_have_every_kind_of_figure():
    assert len({name.partition(":")[0] for case in PLANS for name in charts_of(case)}) == 26


@pytest.mark.parametrize("case", PLANS)
def test_no_text_is_cut_off_or_overlaps_in_a_browser(case, tab):
    for name, chart in charts_of(case).items():
        svg = chart.svg()
        assert "<image" not in svg
        tab.page.set_content(f"<div style='width: 366px'>{svg}</div>")
        (_, *frame), *boxes = tab.page.locator("svg").evaluate(BOXES)
        assert boxes
        assert misplaced(frame, boxes, slack=3) == [], name  # a browser's box has room above and below the letters


@pytest.mark.parametrize("case", ["plain", "long"])
def test_no_text_is_cut_off_or_overlaps_in_a_figure_that_stands_alone(case):
    for name, chart in charts_of(case).items():
        figure = chart.figure()
        assert misplaced(figure.bbox.extents, drawn_texts(figure), slack=1) == [], name


def test_making_a_figure_with_letters_that_no_font_has_gives_no_warning():
    charts_of("cjk")["heatmap"].figure()


def test_a_figure_is_laid_out_once_and_can_be_pickled():
    figure = pickle.loads(pickle.dumps(charts_of("plain")["demand:more"].figure()))
    assert figure.get_layout_engine() is None
    figure.savefig(BytesIO(), format="pdf")


def test_the_layout_gives_the_same_bytes_every_time():
    assert len({charts_of("plain")["factors:more"].svg() for _ in range(6)}) == 1


def test_a_legend_keeps_a_name_that_starts_with_an_underscore():
    def draw(canvas):
        canvas.legend([Key("_old", "red"), Key("$a^$", "blue")])
        canvas.plot(scales.shares(""), scales.shares(""))

    assert {"_old", "$a^$"} <= {text for text, *_ in drawn_texts(Chart("any", "Title", "Note", draw).figure())}


def test_no_tick_is_rounded_into_its_neighbour():
    axes = Canvas(margin=0).plot(scales.shares(""), scales.cash([29_500_000, 29_510_000], "USD"))
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert "$29,500,000" in labels
    assert len(set(labels)) == len(labels)


def test_a_long_id_breaks_before_a_plus_sign_and_is_shortened_in_the_middle():
    assert wrapped("boosted+weather+aircraft", width("boosted+weather", 10), 10, 2) == "boosted+weather\n+aircraft"
    assert wrapped("boosted+weather>aircraft", width("boosted+weather", 10), 10, 2) == "boosted+weather\n>aircraft"
    assert shortened("1234567890", width("12…90", 10) + 0.1, 10) == "12…90"


@pytest.mark.parametrize("middles", [("north", "south"), ("a" * 60 + "1" + "a" * 60, "b", "a" * 60 + "2" + "a" * 60)])
def test_long_names_that_differ_in_the_middle_get_labels_that_differ(middles):
    names = [f"{'the national register ' * 9}{middle}{' of companies' * 9}" for middle in middles]
    assert len({shortened(name, 200, 10) for name in names}) == 1
    labels = told_apart([*names, names[0]], lambda name: shortened(name, 200, 10))
    assert len(set(labels)) == len(names) and labels[0] == labels[-1]
    assert all(width(label, 10) <= 200 for label in labels)


def test_rows_legends_and_grids_show_the_part_in_which_two_long_names_differ():
    names = [f"{'the national register ' * 19}{middle}{' of companies' * 19}" for middle in ("north", "south")]
    for draw in (
        lambda canvas: canvas.rows(scales.shares(""), [(name, "$1") for name in names]),
        lambda canvas: (canvas.legend([Key(name, "red") for name in names]), canvas.axes([50])),
        lambda canvas: draw_grid(canvas, names, [], Cells([["1"], ["2"]], [[1], [2]], HEAT, shading(1, 2))),
    ):
        svg = Chart("any", "Title", "Note", draw).svg()
        assert "north" in svg and "south" in svg


@pytest.mark.parametrize("costs", [[1, 10, 100], [-100, 0, 100], [0, 3, 100]])
def test_the_heatmaps_shades_keep_their_order_through_zero(costs):
    lightness = [sum(HEAT(shading(costs[0], costs[-1])(cost))) for cost in costs]
    assert lightness[0] > lightness[1] > lightness[2]
