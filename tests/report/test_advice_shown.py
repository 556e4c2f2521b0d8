"""Every output shows the advice, the spending, the prices and the flips that the result holds."""

import io
import json
import re
from dataclasses import replace
from functools import cache
from html import unescape

import numpy as np
import openpyxl
import output_worlds
import pytest
import worlds

from npvplan.advice.ranges import Bound, Flip
from npvplan.report.figures import View, charts
from npvplan.report.page import report_page
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import CardRow
from npvplan.report.page.options import models_chapter
from npvplan.report.page.sensitivity import ranges_chapter
from npvplan.report.page.vendors import vendors_chapter
from npvplan.report.terminal import show_plan
from npvplan.report.wording.numbers import at_most
from npvplan.report.workbook import workbook
from npvplan.result import Result, as_json_values
from npvplan.workshop.cases import CaseEvaluator
from npvplan.workshop.view import CaseView

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@cache
def buying():
    """A plan with a free gain, and a vendor that is bought from the start."""
    changes = {"models.today.cost_sensitive": "none", "costs.false_positive": {"low": 8, "likely": 10, "high": 12}}
    return worlds.plan(worlds.world(worlds.records(months=6, each=300)), changes)


@cache
def growing():
    """A plan whose vendor pays only once the volume has grown, so that the advice is the roadmap."""
    scenario = worlds.monthly_by_hand(horizon=12, volume=[100] * 8 + [1000] * 4)
    (name,) = scenario["vendors"]
    return worlds.plan(scenario, {f"vendors.{name}.price": {"each": 1, "minimum": 4000}})


def priced(price):
    return buying().what_if({"vendors.good.price": price}).result


def vendor_cards(result, name):
    (part,) = (part for part in vendors_chapter(ReportContext(result))[1:] if part.heading.lower() == name)
    (row,) = (each for each in [part.children[0], *part.children[1].children] if isinstance(each, CardRow))
    return {card.label: card for card in row.cards}


def drawn(result, name):
    return charts(View(result))[name].figure().axes


def words(html):
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def test_the_bridge_draws_each_step_from_the_end_of_the_last():
    verdict, [axes] = buying().result.verdict, drawn(buying().result, "bridge")
    gains = [step.gain for step in verdict.bridge]
    starts = [0, *np.cumsum(gains)[:-1]]
    assert [bar.get_x() for bar in axes.patches] == pytest.approx([*starts, 0])
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([*gains, verdict.gain])
    intervals = [np.add(start, step.interval) for start, step in zip(starts, verdict.bridge, strict=True)]
    np.testing.assert_allclose([line.get_xdata() for line in axes.lines], [*intervals, verdict.interval])


def test_the_distribution_draws_the_quantiles_and_marks_zero_and_the_chance():
    verdict = replace(buying().result.verdict, p_gain=0.8)
    [axes] = drawn(replace(buying().result, verdict=verdict), "gain_distribution")
    zero, curve = axes.lines
    assert list(zero.get_xdata()) == [0, 0]
    assert list(curve.get_xdata()[2:-2]) == pytest.approx(verdict.spending.quantiles)
    assert list(curve.get_ydata()[2:-2]) == pytest.approx(np.linspace(0.995, 0.005, 100))
    assert axes.collections[-1].get_offsets().tolist() == [[0, 0.8]]


@pytest.mark.parametrize("point", [-500.0, 0.0, 500.0])
def test_a_distribution_of_one_point_is_a_step(point):
    result = buying().result
    spending = replace(result.verdict.spending, quantiles=[point] * 100)
    result = replace(result, verdict=replace(result.verdict, spending=spending, p_gain=float(point > 0)))
    [axes] = drawn(result, "gain_distribution")
    assert set(axes.lines[1].get_xdata()[1:-1]) == {point}
    assert axes.get_xlim()[0] <= min(point, 0) <= max(point, 0) <= axes.get_xlim()[1]
    assert "in every case" in charts(View(result))["gain_distribution"].title


def test_no_output_marks_the_fixed_choice_as_the_advice_in_place_of_the_roadmap(capsys):
    plan = growing()
    result = plan.result
    rows = ReportContext(result).tables.gains(result.strategies).rows
    assert [(row.name, row.cells[0]) for row in rows if row.highlighted] == [
        ("the roadmap", View(result).amounts.npv(result.roadmap.npv_cost))
    ]
    assert "the roadmap advice" in words(plan._repr_html_())
    show_plan(result)
    assert re.findall(r"^> (\w+ \w+)", capsys.readouterr().out, re.MULTILINE) == ["the roadmap"]
    evaluator = CaseEvaluator(plan)
    view = CaseView(evaluator.panel, evaluator.case({}), None)
    assert not any(row.is_advice for row in view.ranking.leaders)
    assert View(result).amounts.about(result.roadmap.gain) in view.headline


def test_the_first_invoice_of_a_later_vendor_is_dated_by_the_roadmap():
    plan = growing()
    when = plan.result.setting.periods[8]
    assert f"The first invoice, {when}" in words(report_page(plan.result, plan.provenance))
    sheet = openpyxl.load_workbook(io.BytesIO(workbook(plan.result, plan.provenance)))["Vendors"]
    assert any(f"The first bill, in {when}" in str(row[0]) for row in sheet.values)


@pytest.mark.parametrize(
    ("price", "quote", "basis"),
    [
        ({"licence": 1500}, "$1,500", "a licence year"),
        ({"each": 1.255}, "$1.255", "a look-up"),
        ({"each": 149.5, "per": "thousand"}, "$149.50", "a thousand look-ups"),
        ({"each": 2, "per": "true_positive"}, "$2.00", "a true positive"),
        ({"tiers": {"kind": "graduated", "steps": [{"up_to": 100, "each": 0.3}, {"each": 0.2}]}}, "100%", "of the"),
    ],
)
def test_prices_are_in_the_unit_of_the_quote(price, quote, basis):
    result = priced(price)
    cards, terms = vendor_cards(result, "good"), result.vendors["good"].negotiation
    assert cards["Quote"].value == quote
    assert all(cards[label].note.startswith(basis) for label in ("Quote", "Open at", "Aim for", "Walk away above"))
    if quote != "100%":
        assert cards["Walk away above"].value == at_most(terms.walk_away, "USD")


def test_demand_counts_single_records_under_a_price_for_a_thousand():
    _, units = drawn(priced({"each": 149.5, "per": "thousand"}), "demand:good")
    assert units.get_title("left") == "Look-ups bought over the plan"


def test_a_vendor_with_no_signal_has_no_walk_away_whatever_luck_gives():
    result = buying().result
    lucky = replace(result.vendors["junk"], walk_away=0.77, demand=result.vendors["good"].demand)
    result = replace(result, vendors=result.vendors | {"junk": lucky})
    assert set(vendor_cards(result, "junk")) == {"Quote", "Worth in all"}
    assert "0.77" not in charts(View(result))["demand:junk"].svg()


def test_every_flip_is_shown():
    a, b, c, d = buying().result.strategies[:4]
    flips = [Flip(6, a.id, b.id), Flip(7.5, b.id, c.id), Flip(15, c.id, d.id)]
    bound = Bound("costs.false_positive", 1, 2, 7.5, b.id, (5, 10, 20), flips, a.id, d.id)
    result = replace(buying().result, bounds=[bound])
    [row] = ranges_chapter(ReportContext(result))[0].rows
    assert row.cells[-1] == f"below $6.00: {a.shown_as}; below $7.50: {b.shown_as}; above $15.00: {d.shown_as}"
    assert "3 flips" in charts(View(result))["tornado"].svg()


def test_a_free_rival_counts_as_its_model_and_a_model_with_no_signal_is_worth_nothing():
    result = buying().result
    assert {line.build for line in result.strategies if line.model == result.setting.retuned} == {"today"}
    choice = replace(result.strategy(result.verdict.choice), model="new-history", build="new")
    strategies = [choice if line.id == choice.id else line for line in result.strategies]
    models = {"new": result.models["today"], "dull": replace(result.models["today"], has_signal=False)}
    new, dull = models_chapter(ReportContext(replace(result, strategies=strategies, models=models)))[0].rows
    assert (new.highlighted, dull.highlighted, dull.cells[1]) == (True, False, "nothing: no signal")


def test_a_plan_from_an_old_file_still_renders(tmp_path):
    plan = worlds.plan(output_worlds.contracts())
    values = as_json_values(plan.result)
    for parts, keys in (
        ([values["verdict"]], ("advice", "roadmap", "material", "p_gain", "spending", "bridge")),
        (values["vendors"].values(), ("status", "negotiation")),
        (values["bounds"], ("flips", "choice_at_low", "choice_at_high")),
        (values["strategies"], ("build",)),
        (values["models"].values(), ("has_signal",)),
    ):
        for part in parts:
            for key in keys:
                del part[key]
    (tmp_path / "plan.json").write_text(json.dumps(values))
    old = Result.load(tmp_path)
    assert at_most(old.vendors["good"].safe_price, "USD") in words(report_page(old, plan.provenance))
    assert workbook(old, plan.provenance)
    show_plan(old)
