"""What a reader finds in the report: a first page to sign, their own words, and figures that agree."""

# ruff: noqa: F811

import re
from dataclasses import replace

import pytest
import worlds
from browser import chromium, sheets, tab  # noqa: F401
from report_worlds import buying, earning, growing, labelled

from npvplan.advice.positions import VendorStatus
from npvplan.advice.ranges import Bound, Flip
from npvplan.ledger.returns import IrrStatus
from npvplan.report.figures import View, charts
from npvplan.report.page import report_page
from npvplan.report.page.comparison import StrategyTables
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import money
from npvplan.report.wording.story import Story
from npvplan.result import YearSpend

# The numbers that the browser has broken across two lines.
BROKEN = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) {
        if (walker.currentNode.parentElement.closest("pre, svg, #analyst")) continue;
        for (const found of walker.currentNode.data.matchAll(/\\d[\\d,.]*\\d(tn|bn)?/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, found.index);
            range.setEnd(walker.currentNode, found.index + found[0].length);
            if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) broken.push(found[0]);
        }
    }
    const spilt = [...document.querySelectorAll(".value")].filter(value => value.scrollWidth > value.clientWidth);
    return [...broken, ...spilt.map(value => value.textContent)];
}"""


def shown(tab, plan, result=None):
    tab.page.set_content(report_page(result or plan.result, plan.provenance))
    return tab.page


def unfolded(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    return page


def cards(page, within="header"):
    return dict(
        zip(*(page.locator(f"{within} .{part}").all_text_contents() for part in ("label", "value")), strict=True)
    )


def table(page, selector):
    return page.locator(f"{selector} >> nth=0").evaluate(
        "table => [...table.rows].map(row => [...row.cells].map(c => (c.querySelector('.name') ?? c).textContent))"
    )


def amounts_of(result):
    return Amounts.of(result.setting, result.verdict)


def test_the_first_page_sets_what_the_spending_buys_apart_from_what_is_free(tab):
    result, page = buying().result, shown(tab, buying())
    spending, amounts, story = result.verdict.spending, amounts_of(result), Story.of_result(result)
    free, bought = amounts.parts([spending.free_gain, spending.gain])
    assert free > 0
    assert list(cards(page).values())[:3] == [
        amounts.about(result.verdict.gain),
        amounts.exact(sum(year.total for year in result.verdict.years)),
        amounts.exact(bought),
    ]
    text = page.inner_text("header")
    assert story.would_change
    for sentence in (story.to_pay, story.gain, story.spending, *story.prices, *story.would_change, story.next_step):
        assert text.count(sentence) == 1


def test_the_first_page_of_a_roadmap_has_its_dates_and_its_spending_against_the_budget(tab):
    result, page = growing().result, unfolded(shown(tab, growing()))
    signs = result.setting.periods[16]
    assert cards(page)["To pay"] == "£32,000"  # eight months at the minimum of 4,000
    assert table(page, "header table")[1:] == [["Year 1", "£0", "£50,000"], ["Year 2", "£32,000", "£60,000"]]
    assert f"In {signs}, sign for the bureau" in page.inner_text("header .next")
    assert f"The first invoice, {signs}" in page.inner_text("#vendors")
    assert table(page, "#options table")[1][:3:2] == ["the roadmap", cards(page)["Gain over 24 months"]]


@pytest.mark.parametrize("plan", [buying, earning, growing])
def test_the_first_page_holds_no_key_and_no_id_and_prints_on_one_sheet(plan, tab):
    page = shown(tab, plan())
    assert not re.search(r"zz|assume\.|vendors\.|costs\.|retuned|targeted", page.inner_html("header"))
    assert not page.is_visible(".signature")
    first, *rest = sheets(page.pdf(format="A4"))
    assert plan().story.decision in first and "Approved by (name) Signature Date" in first
    assert rest[0].startswith("The options compared") and len(rest) <= 4
    assert "For the analyst" not in " ".join(rest)


def test_long_lists_leave_the_first_page_on_one_sheet_and_go_on_below_it(tab):
    result = buying().result
    rival, (event, *_) = result.setting.baseline, result.verdict.steps
    bounds = [Bound(f"assume.range{n}", 1, 2, 7, rival, (5, 10, 20), [Flip(7, rival, rival)]) for n in range(9)]
    periods = [f"Month {n}" for n in range(12)]
    steps = [replace(event, period=n, text=f"take step {n}, {'which is long, ' * 4}and wait") for n in range(12)]
    years = [YearSpend(n, 1001.0 + n, 0, 5000) for n in range(12)]
    vendors = {f"vendor {n}": replace(result.vendors["zzgood"], demand=[]) for n in range(6)}
    result = replace(
        result,
        setting=replace(result.setting, periods=periods, budget=[5000] * 12),
        verdict=replace(result.verdict, steps=steps, years=years),
        bounds=bounds,
        vendors=result.vendors | vendors,
    )
    page, story = shown(tab, buying(), result), Story.of_result(result)
    assert "Signature" in sheets(page.pdf(format="A4"))[0]
    first, below = page.inner_text("header"), page.inner_text("#continued")
    assert first.count("See below for") == 4
    expected = [*story.would_change, *story.prices, *(text for _, text in story.steps)]
    assert all((text in first) != (text in below) for text in [*expected, *(f"${y.total:,.0f}" for y in years)])


def test_only_the_parts_for_the_analyst_hold_an_id(tab):
    result, page = buying().result, unfolded(shown(tab, buying()))
    assert not [name for name, chart in charts(View(result)).items() if "zz" in chart.title + chart.note]
    ids = table(page, "#analyst table")[1:]
    assert [row[:2] for row in ids] == [[line.shown_as, line.id] for line in result.strategies]
    page.evaluate("document.querySelectorAll('#analyst, code').forEach(part => part.remove())")
    assert re.findall(r".{0,40}zz.{0,40}", page.text_content("main")) == []


def test_auc_stands_beside_the_money_and_the_decisions_before_beside_those_after(tab):
    result, page = buying().result, shown(tab, buying())
    headers, *rows = table(page, "#options table")
    choice, impact = result.strategy(result.verdict.choice), result.impact
    assert headers[-1] == "AUC"
    assert {row[0]: row[-1] for row in rows}[choice.shown_as] == f"{result.accuracy[choice.id]:.3f}"
    flagged = [f"{100 * rates.share_flagged:.1f}%" for rates in (impact.before, impact.after)]
    assert table(page, "#decisions table")[1] == ["Applications that you decline", *flagged]
    swap = table(page, "#decisions table:has(caption:text('whose decision changes'))")[1]
    assert tab.overflow(320) == 0
    assert page.locator("#decisions .table").evaluate_all("all => all.every(t => t.scrollWidth <= t.clientWidth)")
    assert swap[:2] == ["Decline in place of approve", f"{impact.swaps[0].records:,.0f}"]


def test_profits_are_shown_as_profits(tab):
    result, page = earning().result, unfolded(shown(tab, earning()))
    headers, best, *_ = table(page, "#options table")
    assert result.strategies[0].npv_cost < 0
    assert (headers[1], best[1]) == ("NPV of profit", amounts_of(result).about(-result.strategies[0].npv_cost))
    assert not re.search("NPV of costs|Cost of mistakes|Cost factor|micro|macro", page.text_content("main"))


def test_a_rejected_vendor_gets_a_few_lines_and_one_with_no_signal_gets_no_curve(tab):
    result = buying().what_if({"vendors.zzgood.price": {"each": 50}}).result
    assert result.vendors["zzgood"].status is VendorStatus.TOO_DEAR
    lucky = replace(result.vendors["zzjunk"], demand=result.vendors["zzgood"].demand)
    result = replace(result, vendors=result.vendors | {"zzjunk": lucky})
    page = shown(tab, buying(), result)
    assert page.locator("#vendors :is(figure, .card, table):visible").count() == 0
    dear, junk = (page.locator(f"#vendors .part:has(h3:text('{name}'))") for name in ("The bureau", "The horoscope"))
    assert lucky.in_brief in junk.inner_text()
    assert (dear.locator("figure").count(), junk.locator("figure").count()) == (1, 0)
    assert "demand:zzjunk" in charts(View(result))


def test_a_loss_that_a_floor_forces_is_called_a_loss_and_its_bill_is_shown(tab):
    scenario = worlds.monthly_by_hand(vendor={"price": {"each": 20}}, require={"precision": 0.9, "recall": 0.9})
    plan = worlds.plan(scenario)
    page = unfolded(shown(tab, plan))
    # Three months of 1,000 look-ups at 20 save 8,000 a month.
    assert list(cards(page).items())[:2] == [("Loss over 3 months", "36,000"), ("To pay", "60,000")]
    assert "needed to meet your precision floor" in page.inner_text("header")
    assert page.locator("header .card.good").count() == 0
    assert "Budget needed" not in page.inner_text("main")


@pytest.mark.parametrize(
    ("gain", "payback", "status", "cells"),
    [
        (5, 1, IrrStatus.ALWAYS_GAINS, ["pays from the start", "2 months"]),
        (-5, 23, IrrStatus.ALWAYS_LOSES, ["never pays", "never"]),
        (5, None, IrrStatus.SEVERAL, ["several", "ahead and behind by turns"]),
    ],
)
def test_payback_and_irr_are_one_figure_or_plain_words(gain, payback, status, cells):
    result = buying().result
    line = replace(result.strategies[0], gain=gain, payback=payback, irr=None, irr_status=status)
    found = StrategyTables(result.setting, result.verdict).returns([line])
    assert found.rows[0].cells[-2:] == cells
    assert ("change sign" in found.note) == (status is IrrStatus.SEVERAL) and "%" not in found.note


def test_the_figure_of_targeting_gives_the_gains_that_the_table_does():
    result = buying().result
    found, about = result.targeting["zzgood"], amounts_of(result).about
    assert (found.strategy, found.for_all) == ("zznew+zzgood:targeted", "zznew+zzgood")
    gains = [about(result.strategy(name).gain) for name in (found.strategy, found.for_all)]
    assert re.findall(r"\$[\d,]*\d", charts(View(result))["targeting:zzgood"].title) == gains
    only_targeted = worlds.plan(labelled(), {"vendors.zzgood.buy": ["targeted"]}).result
    assert "for all" not in charts(View(only_targeted))["targeting:zzgood"].title


def test_the_counts_say_what_they_are_of_where_records_were_set_aside(tab):
    result, page = buying().result, unfolded(shown(tab, buying()))
    assert result.setting.records < 1600  # four months of 400, of which some play the partner's rows
    lead = page.inner_text("#options p")
    assert f"replayed {result.setting.records:,} past applications" in lead and "plan's 1,600 applications" in lead
    groups = [int(row[1]) for row in table(page, "#groups table")[1:]]
    assert sum(groups) == pytest.approx(1600, abs=1) and "plan's 1,600 applications" in page.inner_text("#groups")


@pytest.mark.parametrize("unit", [1e5, 1e9])
def test_sums_in_billions_and_trillions_stay_whole_on_a_phone(unit, tab):
    costs = {"false_positive": 10 * unit, "false_negative": {"low": 40 * unit, "likely": 50 * unit, "high": 60 * unit}}
    changes = {"currency": "IDR", "costs": costs, "vendors.good.price": {"each": unit / 2}, "budget": 5000 * unit}
    plan = worlds.plan(worlds.world(worlds.records(months=6, each=300)), changes)
    page = unfolded(shown(tab, plan))
    assert money(plan.result.verdict.years[0].budget, "IDR") in page.inner_text("header")
    for width in (320, 800, 1280):
        assert tab.overflow(width) == 0
        assert page.evaluate(BROKEN) == []
