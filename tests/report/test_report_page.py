"""The report in a real browser, on ordinary, hostile and awkward plans."""

# ruff: noqa: F811

import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from html import unescape
from io import BytesIO

import matplotlib
import numpy as np
import pytest
import worlds
from browser import chromium, tab  # noqa: F401
from matplotlib.text import Text

from npvplan.report.figures import catalogue, charts
from npvplan.report.figures.view import View
from npvplan.report.page import report_page, sections_page
from npvplan.report.shortlist import shortlist
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import at_most
from npvplan.report.wording.sections import Section
from npvplan.report.wording.strategies import shown_irr

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HOSTILE = ["<b>x</b>", "=1+1", "[bold]", "$a^$", "東京", 'a" id="b\x07', "long" * 40]
ALONE = {"vendors": None}
AWKWARD = {
    "no vendors": ALONE,
    "one strategy": ALONE | {"free_rivals": False},
    "zero costs": {"costs": {"false_positive": 0, "false_negative": 50}},
    "earnings": {"costs.true_positive": -200, "costs.true_negative": -5, "currency": "CHF"},
    "actions": {"costs": {"actions": {"approve": {"0": 0, "1": 50}, "review": {"0": 4, "1": 4}}}},
    "squared": {"costs": {"squared": 3}, "data.target": "size", "models.today": {"learner": "linear"}},
    "over and under": {"costs": {"over": 1, "under": 4}, "data.target": "size", "models.today": {"learner": "linear"}},
    "nothing eligible": {"require": {"precision": 0.99, "recall": 0.99}, "budget": 0},
    "capacity": {"capacity": 20, "sweep.discount": [0.1, 0.2]},
    "a build that takes time": {
        "horizon": 24,
        "budget": 5000,
        "vendors.good.price.lead_time": 3,
        "models.new": {"learner": "logistic", "features": ["x", "amount"], "build": 50, "lead_time": 2},
    },
}


def small_world():
    return worlds.world(worlds.records(months=6, each=150))


@cache
def full_plan():
    frame = worlds.records(months=6, each=300)
    frame["kind"] = np.resize(HOSTILE, len(frame))
    scenario = worlds.world(frame)
    scenario["vendors"]["more"] = {"sells": "rows", "amounts": [0.2, 0.5], "price": {"each": 0.1}}
    changes = {
        "title": "<b>x</b> $a^$",
        "notes": "<script>alert(1)</script>",
        "combine": 1,
        "data.report_by": ["kind"],
        "require": {"recall": 0.3},
        "costs.false_positive": {"low": 5, "likely": 10, "high": 20},
        "models.new": {"learner": "logistic", "build": 10},
        "perspectives": {"<i>them</i>": {"false_positive": 1, "false_negative": 0}},
        "sweep": {"cost_factor": [2, 5], "price": [0, 4]},
    }
    return worlds.plan(scenario, changes)


def opened(tab, folder, html):
    (path := folder / "report.html").write_text(html, encoding="utf-8")
    tab.page.goto(path.as_uri())
    assert tab.overflow(320) == 0
    tab.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert tab.overflow(1280) == tab.overflow(390) == tab.overflow(320) == 0
    assert tab.errors == []
    assert tab.requests == [path.as_uri()]
    assert tab.page.locator("script, b, i, img").count() == 0
    assert tab.page.evaluate(CUT_OFF) == []
    assert not re.search(r"\b(nan|inf)\b", tab.page.inner_text("main"))
    return tab.page


CUT_OFF = """() => [...document.querySelectorAll("svg text")].filter(text => {
    const own = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    return own.width && (own.left < frame.left - 1 || own.right > frame.right + 1 || own.bottom > frame.bottom + 1);
}).map(text => text.textContent)"""


def test_the_page_shows_the_figures_of_the_api(tab, tmp_path):
    plan = full_plan()
    result = plan.result
    page = opened(tab, tmp_path, report_page(result, plan.provenance))
    assert page.inner_text("h1") == plan.story.decision
    amounts = Amounts.of(result.setting, result.verdict)
    assert page.inner_text("header .value >> nth=0") == amounts.about(result.verdict.gain)
    assert at_most(result.vendors["good"].safe_price, "USD") in page.locator("#vendors .value").all_inner_texts()
    rows = page.locator("#options table:has(th:text('90% interval')) tbody tr").evaluate_all(
        "rows => rows.map(row => [row.querySelector('.name').textContent, row.cells[1].textContent])"
    )
    assert dict(rows) == {line.shown_as: amounts.npv(line.npv_cost) for line in result.strategies}
    titles = page.locator("figure svg[role=img]").evaluate_all("all => all.map(svg => svg.ariaLabel)")
    assert 10 < len(titles) == len(set(titles))
    assert set(titles) <= {chart.title.replace("\x07", " ") for chart in charts(View(result)).values()}
    ids = page.locator("[id]").evaluate_all("all => all.map(element => element.id)")
    assert len(ids) == len(set(ids))


def test_hostile_words_stay_text_and_no_record_is_shown(tab, tmp_path):
    plan = full_plan()
    page = opened(tab, tmp_path, html := report_page(plan.result, plan.provenance))
    assert page.title() == "<b>x</b> $a^$"
    assert set(HOSTILE[:5]) <= set(page.locator("#groups svg text").all_text_contents())
    assert set(HOSTILE[:5]) <= set(page.locator("#groups .name").all_text_contents())
    assert not re.search(r"r0-\d", html)
    assert report_page(plan.result, plan.provenance) == html


@pytest.mark.parametrize("name", ["<b>x</b>", "$a^$ 東京"])
def test_hostile_names_of_models_and_vendors_stay_text(name, tab, tmp_path):
    scenario = small_world()
    scenario["models"] = {name: scenario["models"]["today"]}
    scenario["vendors"] = {f"{name} data": scenario["vendors"]["good"]}
    plan = worlds.plan(scenario)
    page = opened(tab, tmp_path, report_page(plan.result, plan.provenance))
    assert f"the {name} model (today)" in page.locator("#figure-gains text").all_text_contents()
    assert f"{name} data" in page.inner_text("#vendors h3")


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_plans_fit_a_phone(case, tab, tmp_path):
    plan = worlds.plan(small_world(), AWKWARD[case])
    page = opened(tab, tmp_path, report_page(plan.result, plan.provenance))
    assert page.locator("#vendors").count() == bool(plan.result.vendors)


def test_two_hundred_strategies_with_long_names_stay_legible(tab, tmp_path):
    plan = full_plan()
    last = plan.result.strategies[-1]
    more = [replace(last, id=str(number), name=f"{'名前 long+' * 12}{number}") for number in range(200)]
    rows = [replace(row, strategy=s.id) for s in more for row in plan.result.by_price.rows if row.strategy == last.id]
    by_price = replace(plan.result.by_price, rows=plan.result.by_price.rows + rows)
    result = replace(plan.result, strategies=more + plan.result.strategies, by_price=by_price)
    page = opened(tab, tmp_path, report_page(result, plan.provenance))
    assert page.locator("#options table >> nth=0").locator("tbody tr").count() == 8
    assert "(choice)" in page.text_content("#figure-gains svg")


def test_the_heatmap_at_the_quote_equals_the_verdict_whatever_is_swept():
    result = full_plan().result
    quoted = {row.strategy: row.npv_cost for row in result.by_price.rows if row.price == 1}
    assert quoted == {line.id: line.npv_cost for line in result.strategies}


@pytest.mark.parametrize(
    ("gain", "rate", "shown"),
    [(5, 0.3, 0.3), (-5, 0.05, 0.05), (5, 2e4, "over 10,000%"), (5, -0.2, "not meaningful"), (5, None, None)],
)
def test_an_irr_is_neither_absurd_nor_at_odds_with_the_gain(gain, rate, shown):
    assert shown_irr(replace(full_plan().result.strategies[0], gain=gain, irr=rate), discount=0.1) == shown


def test_strategies_that_are_not_eligible_do_not_crowd_out_the_rest():
    line = full_plan().result.strategies[0]
    ranked = [replace(line, id=str(rank), eligible=rank > 6, feasible=True) for rank in range(12)]
    assert [line.id for line in shortlist(ranked, ["11"], 6)] == ["0", "1", "2", "7", "8", "11"]


def test_figures_can_be_saved_later_and_leave_matplotlib_as_it_was():
    result = full_plan().result
    result = replace(result, groups=[group for group in result.groups if group.value.isascii()])
    with matplotlib.rc_context({"font.size": 30, "figure.autolayout": True}):
        before = dict.copy(matplotlib.rcParams)
        figures = {name: draw() for name, draw in catalogue(result).items()}
        assert dict.copy(matplotlib.rcParams) == before
        for figure in figures.values():
            figure.savefig(BytesIO(), format="png", dpi=30)
    assert {"heatmap", "amounts:more", "factors:more", "targeting:good", "tornado", "winners"} <= set(figures)
    assert "$a^$" in [text.get_text() for text in figures["groups:kind"].findobj(Text)]
    assert not matplotlib._pylab_helpers.Gcf.figs


def test_a_brief_holds_only_its_sections(tab, tmp_path):
    sections = [Section("<b>x</b>", ["=1+1"], ["Price", "a row"], [["Quoted", "$1.00"]]), Section("Also", ["[bold]"])]
    page = opened(tab, tmp_path, sections_page(sections))
    assert page.title() == "<b>x</b>"
    assert " ".join(page.inner_text("body").split()) == "<b>x</b> =1+1 Price A row Quoted $1.00 Also [bold]"


def test_a_notebook_shows_the_verdict_and_the_table_without_matplotlib():
    html = full_plan()._repr_html_()
    result = full_plan().result
    assert full_plan().story.decision in unescape(html)
    assert Amounts.of(result.setting, result.verdict).npv(result.strategies[0].npv_cost) in html
    assert result.strategies[0].shown_as in unescape(html) and result.strategies[0].id not in html.replace("<wbr>", "")
    code = "import sys, npvplan.report.page; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
