"""Tests of the workbook's sheets, some of which LibreOffice recalculates."""

import io
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import openpyxl
import output_worlds
import pandas as pd
import pytest
import worlds

import npvplan
from npvplan.report.wording.story import Story
from npvplan.report.workbook import cash, workbook

TIMINGS = ("start", "middle", "end")
PERIODS = {"day": "D", "week": "7D", "month": "MS", "quarter": "QS", "year": "YS"}


@cache
def planned(period="month", timing="start"):
    if timing != "start":
        return planned(period).what_if({"timing": timing})
    scenario = output_worlds.contracts()
    frame = scenario["data"]["file"]
    when = pd.date_range("2018-01-01", periods=6, freq=PERIODS[period]).repeat(len(frame) // 6)
    return worlds.plan(scenario, {"data.file": frame.assign(when=when), "data.period": period, "sweep.price": [1]})


@cache
def replayed():
    return worlds.plan(
        output_worlds.small(), {"timing": "middle", "vendors.good.price.term": 7, "vendors.good.price.minimum": 9}
    )


@cache
def profitable():
    """Returns a plan in the user's own words, whose right decisions earn more than its mistakes lose."""
    words = {"record": "application", "flag": "decline", "pass": "approve", "positive": "bad loan"}
    labels = {"vendors.good.label": "=1+1 bureau", "models.new.label": "the challenger", "words": words}
    return planned().what_if({"costs.true_negative": -60, "budget": 50_000, **labels})


@cache
def by_roadmap():
    return npvplan.plan(Path(__file__).parents[2] / "scenarios/roadmap/roadmap.yaml", jobs=1)


def opened(plan, **options):
    return openpyxl.load_workbook(io.BytesIO(workbook(plan.result, plan.provenance)), **options)


def table(sheet, first_heading):
    rows = list(sheet.values)
    top = next(index for index, row in enumerate(rows) if row[0] == first_heading)
    return [dict(zip(rows[top], row, strict=True)) for row in rows[top + 1 :]]


def table_until(sheet, first_heading, last_label):
    rows = table(sheet, first_heading)
    return rows[: [row[first_heading] for row in rows].index(last_label) + 1]


def labelled(sheet):
    return {row[0]: row[1] for row in sheet.values}


def texts(book):
    return [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str)]


def set_discount(book, rate):
    ((sheet, cell),) = book.defined_names["discount_rate"].destinations
    book[sheet][cell] = rate
    return book


CASES = [(period, timing) for period in PERIODS for timing in TIMINGS]


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """openpyxl drops every cached value, so each figure that comes back is LibreOffice's own."""
    if not (office := shutil.which("soffice")):
        pytest.skip("LibreOffice (soffice) is not on PATH; install it to recalculate the workbook")
    folder = tmp_path_factory.mktemp("office")
    books = {f"{period}-{timing}": set_discount(opened(planned(period, timing)), 0.37) for period, timing in CASES}
    books |= {
        "projected": opened(planned("month", "end")),
        "replayed": opened(replayed()),
        "edited": opened(replayed()),
        "profitable": opened(profitable()),
        "profitable-dearer": set_discount(opened(profitable()), 0.37),
        "by_roadmap": opened(by_roadmap()),
    }
    books["edited"]["Cash flows"]["F5"] = 1e6
    for name, book in books.items():
        book.save(folder / f"{name}.xlsx")
    convert = [office, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*convert, "--outdir", folder / "out", *folder.glob("*.xlsx")], check=True, capture_output=True)
    return lambda name: openpyxl.load_workbook(folder / "out" / f"{name}.xlsx", data_only=True)


def assert_compares_as(book, plan):
    sign, decisions, npv = 1, "PV of mistakes", "NPV of costs"
    if plan.advisor.setting.in_profit:
        sign, decisions, npv = -1, "PV of profit before spending", "NPV of profit"
    found = {row["Id"]: row for row in table(book["Comparison"], "No.")}
    assert set(found) == set(worlds.lines(plan))
    for name, line in worlds.lines(plan).items():
        figures = [found[name][c] for c in (decisions, "PV of data", "PV of model", npv, "Gain")]
        expected = [sign * line.cost.misprediction, line.cost.data, line.cost.model, sign * line.npv_cost, line.gain]
        assert figures == pytest.approx(expected, rel=1e-10, abs=1e-6)


@pytest.mark.parametrize(("period", "timing"), CASES)
def test_a_changed_discount_cell_gives_the_what_ifs_figures(recalculated, period, timing):
    plan, book = planned(period, timing), recalculated(f"{period}-{timing}")
    assert any(len(line.periods) > len(plan.result.setting.periods) for line in plan.result.strategies)
    dearer = plan.what_if({"discount": 0.37})
    assert_compares_as(book, dearer)
    assert dearer.advisor.roadmap.steps == plan.result.roadmap.steps
    summary = labelled(book["Summary"])
    assert summary["NPV of costs, the roadmap"] == pytest.approx(dearer.advisor.roadmap.npv_cost, rel=1e-10)
    assert summary["Gain of the roadmap"] == pytest.approx(dearer.advisor.roadmap.gain, rel=1e-9)
    assert "The discount cell has been changed. The verdict and grey figures are still at 10%." in summary


@pytest.mark.parametrize("name", ["projected", "replayed", "profitable", "by_roadmap"])
def test_every_stored_value_is_what_its_formula_gives(recalculated, name):
    plans = {"replayed": replayed, "profitable": profitable, "by_roadmap": by_roadmap}
    plan = plans[name]() if name in plans else planned("month", "end")
    stored, fresh = opened(plan, data_only=True), recalculated(name)
    assert_compares_as(fresh, plan)
    assert "Every live NPV equals npvplan's." in texts(fresh)
    for sheet in stored:
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            expected = cell.value if isinstance(cell.value, str) else pytest.approx(cell.value, rel=1e-10, abs=1e-6)
            assert fresh[sheet.title][cell.coordinate].value == expected


def test_an_edited_cash_flow_is_noticed(recalculated):
    assert "The NPVs differ from npvplan's: a cell has been edited." in texts(recalculated("edited"))


def test_the_roadmap_in_the_tests_builds_or_buys():
    assert any(cost.upfront for cost in planned().result.roadmap.periods)


def test_the_same_plan_gives_the_same_bytes():
    plan = replayed()
    content = workbook(plan.result, plan.provenance)
    assert content == workbook(plan.result, plan.provenance)
    assert openpyxl.load_workbook(io.BytesIO(content)).properties.modified.year == 2000


def test_vendors_prices_are_the_results():
    (good, *_), advice = table(opened(replayed())["Vendors"], "Vendor"), replayed().result.vendors["good"]
    terms, names = advice.negotiation, ("Quote", "Opening", "Target", "Safe price", "Walk-away price")
    expected = [terms.quote, terms.opening, terms.target, terms.safe, terms.walk_away]
    assert [good[name] for name in names] == pytest.approx(expected)
    assert (good["Unit"], good["Status"], good["Worth in all, PV"]) == ("a look-up", "buy", pytest.approx(advice.worth))


def test_the_summary_holds_the_spending_and_the_bridge():
    verdict, summary = planned().result.verdict, labelled(opened(planned(), data_only=True)["Summary"])
    figures = [summary[name] for name in ("Spending, PV", "Gain of the spending, net", "Chance that it pays")]
    assert figures == pytest.approx([verdict.spending.cost, verdict.spending.gain, verdict.p_gain])
    assert summary["Good"] == pytest.approx(verdict.bridge[-1].gain)
    assert summary["Its payback within, months"] == verdict.spending.payback + 1


def test_a_workbook_of_profit_and_its_bridge_follow_the_discount_cell(recalculated):
    plan, book = profitable(), recalculated("profitable-dearer")
    dearer, verdict = plan.what_if({"discount": 0.37}), plan.result.verdict
    assert plan.result.setting.in_profit and not any("NPV of costs" in text for text in texts(book))
    assert_compares_as(book, dearer)
    start, *steps, total = table_until(book["Summary"], "Step", "The advice, in all")
    lines = worlds.lines(dearer)
    assert start["NPV of profit after it"] == pytest.approx(-lines["today"].npv_cost)
    reached = accumulate(step["Gain, net"] for step in steps)
    assert list(reached) == pytest.approx([lines[step.strategy].gain for step in verdict.bridge], abs=1e-6)
    assert total["Gain, net"] == pytest.approx(lines[verdict.choice].gain) != verdict.gain


def test_the_bridge_and_the_years_end_at_the_roadmap_where_that_is_the_advice(recalculated):
    verdict, summary = by_roadmap().result.verdict, recalculated("by_roadmap")["Summary"]
    *_, later, total = table_until(summary, "Step", "The advice, in all")
    assert [later["Gain, net"], total["Gain, net"]] == pytest.approx(
        [verdict.roadmap.gain - verdict.gain, verdict.roadmap.gain]
    )
    *years, total = table_until(summary, "Plan year", "All years")
    assert [year["Spend"] for year in years] == pytest.approx(verdict.roadmap.spend_by_year)
    assert [year["Left over"] + year["Spend"] for year in years] == pytest.approx(by_roadmap().result.setting.budget)
    assert total["Spend"] == pytest.approx(sum(verdict.roadmap.spend_by_year))


def test_a_bridge_through_a_strategy_that_is_not_compared_is_fixed_throughout():
    plan = planned()
    verdict = plan.result.verdict
    bridge = [replace(verdict.bridge[0], strategy="elsewhere"), *verdict.bridge[1:]]
    content = workbook(replace(plan.result, verdict=replace(verdict, bridge=bridge)), plan.provenance)
    rows = table_until(openpyxl.load_workbook(io.BytesIO(content))["Summary"], "Step", "The advice, in all")
    npvs = [row["NPV of costs after it"] for row in rows[:-1]]
    assert [before - after for before, after in pairwise(npvs)] == pytest.approx([step.gain for step in bridge])


def test_the_first_sheet_tells_the_story_and_holds_no_strategys_id():
    result, book = profitable().result, opened(profitable())
    story, first = Story.of_result(result), texts([book["Summary"]])
    assert {*story.sentences, *story.refusals, *(f"{when}: {text}" for when, text in story.steps)} <= set(first)
    assert "+" in result.verdict.choice and not any(result.verdict.choice in text for text in first)
    cell = next(row[0] for row in book["Summary"].iter_rows() if row[0].value == "=1+1 bureau")
    assert cell.data_type == "s"
    assert {"Applications", result.strategy(result.verdict.choice).name} <= set(texts([book["Cash flows"]]))


def test_the_decisions_and_the_auc_are_the_results():
    result, book = profitable().result, opened(profitable())
    impact, rows = result.impact, {row[0]: row[1:4] for row in book["Decisions"].values}
    shares = impact.before.share_flagged, impact.after.share_flagged
    assert rows["Applications that you decline"][:2] == pytest.approx(shares)
    assert rows["AUC"][:2] == pytest.approx((result.accuracy["today"], result.accuracy[impact.strategy]))
    swap = next(swap for swap in impact.swaps if swap.after == "flag")
    expected = swap.records, swap.positives / swap.records, swap.saving
    assert rows["Decline in place of approve"] == pytest.approx(expected)
    compared = {row["Id"]: row["AUC"] for row in table(book["Comparison"], "No.") if row["AUC"]}
    assert compared == pytest.approx(result.accuracy)


def test_names_stay_text():
    book = opened(worlds.plan(output_worlds.hostile()))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if isinstance(cell.value, str)]
    for name in (*output_worlds.HOSTILE, "<r><t>rich</t></r>"):
        assert {cell.data_type for cell in cells if name in cell.value} == {"s"}


def test_a_plan_without_vendors_says_so():
    assert "No vendor is on offer in this scenario." in texts(opened(replayed().what_if({"vendors": None})))


def test_a_plan_too_large_lists_the_strategies_that_matter_and_says_so(monkeypatch):
    monkeypatch.setattr(cash, "MOST_ROWS", 1)
    plan = planned()
    book, result = opened(plan), plan.result
    listed = {row["Id"] for row in table(book["Cash flows"], "No.")}
    assert listed == {
        result.verdict.choice,
        result.verdict.lowest,
        "today",
        *(step.strategy for step in result.verdict.bridge),
    }
    assert any(f"Only {len(listed)} of the {len(result.strategies)} strategies" in text for text in texts(book))
    for row in table(book["Comparison"], "No."):
        is_formula = str(row["Gain"]).startswith("=")
        assert is_formula == (row["Id"] in listed) == ("not listed" not in (row["Note"] or ""))
    assert_compares_as(opened(plan, data_only=True), plan)


def test_an_endless_figure_is_spelt_out():
    plan = replayed()
    vendors = {"good": replace(plan.result.vendors["good"], worth=float("inf"))}
    content = workbook(replace(plan.result, vendors=vendors), plan.provenance)
    assert "unlimited" in texts(openpyxl.load_workbook(io.BytesIO(content)))
