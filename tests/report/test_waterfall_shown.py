"""Every output tells of a waterfall, with the figures of the result."""

import io
import json
from dataclasses import replace

import openpyxl
import pytest
import worlds
from browser import chromium, tab  # noqa: F401

from npvplan.report import terminal
from npvplan.report.page import report_page
from npvplan.report.workbook import workbook
from npvplan.result import Result, as_json_values


@pytest.fixture(scope="module")
def by_hand():
    return worlds.plan(worlds.waterfall_by_hand(with_files=True), {"currency": "USD", "sweep.price": [1]})


@pytest.fixture(scope="module")
def mixed():
    """Under this capacity some records skip the first vendor, and no two counts of a step are equal."""
    return worlds.plan(worlds.two_vendors(worlds.with_two_signals(each=200), capacity=50), {"sweep.price": [1]})


def bars(plan, name):
    return [bar.get_width() for bar in plan.figure(name).axes[0].patches]


def test_the_figures_plot_the_results_values(mixed):
    steps = mixed.result.waterfall.steps
    assert bars(mixed, "flow") == [size for step in steps for size in (step.reached, step.asked, step.hits)]
    assert bars(mixed, "flow_money") == [amount for step in steps for amount in (step.cost, step.saved)]
    assert steps[0].reached > steps[0].asked > steps[0].hits > 0


def test_the_page_has_the_table_and_fits_a_phone(by_hand, tab):  # noqa: F811
    html = report_page(by_hand.result, by_hand.provenance)
    tab.page.set_content(html)
    rows = tab.page.locator("#waterfall tbody tr")
    assert [row.locator("th, td").all_text_contents() for row in rows.all()] == [
        ["1. cheap", "1,000", "1,000", "", "500", "$500", "$4,000", "$3,500"],
        ["2. dear", "1,000", "500", "0", "500", "$2,500", "$4,000", "$1,500"],
        ["All steps", "", "", "", "", "$3,000", "$8,000", "$5,000"],
    ]
    assert "the steps of the choice" in tab.page.inner_text("section#waterfall")
    assert "cheap>dear" not in html and "cheap<wbr>&gt;dear" in html
    assert tab.overflow(320) == 0


def test_the_workbook_has_the_steps(by_hand):
    book = openpyxl.load_workbook(io.BytesIO(workbook(by_hand.result, by_hand.provenance)), data_only=True)
    rows = {row[0]: row[1:8] for row in book["Waterfall"].values}
    assert rows["1. cheap"] == (1000, 1000, None, 500, 500, 4000, 3500)
    assert rows["2. dear"] == (1000, 500, 0, 500, 2500, 4000, 1500)
    assert (rows["If no step were taken"][0], rows["After all the steps"][0]) == (8000, 0)


def test_the_terminal_shows_the_steps_only_of_the_choice(by_hand, capsys):
    terminal.show_plan(by_hand.result)
    assert "2. dear 1,000 500 0 500 $2,500 $4,000 $1,500" in " ".join(capsys.readouterr().out.split())
    passed_over = by_hand.what_if({"vendors.cheap.price.setup": 2500})
    terminal.show_plan(passed_over.result)
    assert "2. dear" not in capsys.readouterr().out
    html = report_page(passed_over.result, passed_over.provenance)
    assert "but not the choice" in html and '<details class="chapter" id="waterfall">' in html


def test_the_roadmap_says_when_the_vendors_begin_to_be_asked_in_turn(by_hand):
    late = by_hand.what_if({"horizon": 6, "vendors.dear.price.lead_time": 2})
    (last,) = (event for event in late.advisor.roadmap.events if event.period == 2)
    assert last.text == "ask cheap, then dear, each only where it pays"
    assert f"The step to dear begins {last.when}." in report_page(late.result, late.provenance)


def test_the_steps_say_how_they_differ_from_the_gain_over_an_incumbent(by_hand, capsys):
    terminal.show_plan(by_hand.result)
    assert "The net is against" not in capsys.readouterr().out
    terminal.show_plan(by_hand.what_if({"horizon": 3, "vendors.dear.current": {"ends_in": 1}}).result)
    printed = capsys.readouterr().out
    assert "Until then it is bought for every record, for $5,000" in printed and "The net is against" in printed


def test_a_plan_is_saved_with_its_flow_and_loads_without_one(by_hand, tmp_path):
    values = as_json_values(by_hand.result)
    (tmp_path / "plan.json").write_text(json.dumps(values))
    assert Result.load(tmp_path) == by_hand.result
    del values["waterfall"], values["setting"]["waterfalls_cut_to"]
    (tmp_path / "plan.json").write_text(json.dumps(values))
    assert Result.load(tmp_path) == replace(by_hand.result, waterfall=None)


def test_the_report_and_check_say_when_waterfalls_were_left_out(by_hand, monkeypatch, tmp_path):
    assert by_hand.result.setting.waterfalls_cut_to is None
    monkeypatch.setattr("npvplan.scenario.limits.WATERFALLS", 1)
    scenario = worlds.waterfall_by_hand(with_files=True)
    cut = worlds.plan(scenario)
    assert cut.result.waterfall is None
    assert "Waterfalls are left out" in report_page(cut.result, cut.provenance)
    assert "Waterfalls are left out" in worlds.command("check", worlds.on_disk(scenario, tmp_path)).stdout
