"""Claims, trials and the ranking of the unknowns, in the story, the page, the figures and the workbook."""

import io
from dataclasses import replace
from html import unescape

import openpyxl
import pytest
import worlds
from claim_worlds import CLAIM, decide_now, longer, only_a_claim, to_try, too_dear

from npvplan.report.figures import catalogue
from npvplan.report.page import report_page
from npvplan.report.terminal import show_plan
from npvplan.report.wording.claims import ON_ITS_WORD
from npvplan.report.wording.finding_out import ranked_unknowns
from npvplan.report.wording.numbers import count, roughly
from npvplan.report.workbook import workbook


def page(plan):
    return report_page(plan.result, plan.provenance)


def marks(figure):
    return {artist.get_gid(): artist for artist in figure.axes[0].get_children() if artist.get_gid()}


def words(figure):
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    return " ".join(" ".join(text.get_text().split()) for text in texts)


def rows(plan, sheet):
    book = openpyxl.load_workbook(io.BytesIO(workbook(plan.result, plan.provenance)), data_only=True)
    return list(book[sheet].values)


def table(found, heading, length):
    start = next(place for place, row in enumerate(found) if row[0] == heading) + 1
    return found[start : start + length]


def test_a_clear_call_to_buy_nothing_does_not_hide_a_vendor_to_try(capsys):
    plan = to_try()
    vendor = plan.result.vendors["v"]
    assert (plan.verdict.call, vendor.status) == ("clear", "try")
    assert plan.story.decision == "Keep today's model, and buy nothing. Next, run a trial of v."
    [step] = plan.story.trials
    assert step.startswith(f"Try v on {count(vendor.trial.best, 'record')}")
    assert roughly(vendor.worth, "USD") in step and step.endswith(ON_ITS_WORD)
    show_plan(plan.result)
    first_screen = unescape(page(plan).partition("</header>")[0])
    summary = [row[0] for row in rows(plan, "Summary")]
    for shown in (repr(plan), unescape(plan._repr_html_()), capsys.readouterr().out, first_screen, summary):
        assert step in shown
    assert "Not buying" not in first_screen


def test_a_claim_that_is_too_dear_is_no_next_step():
    plan = too_dear()
    assert plan.story.trials == [] and "trial" not in plan.story.decision
    assert "Not buying" in page(plan).partition("</header>")[0]


def test_nothing_of_a_claimed_vendor_is_shown_as_measured():
    plan = to_try()
    assert not any(text in page(plan) for text in ("first invoice", "best use on paper", "Worth in all", "It found"))
    assert "heatmap" not in plan.figures
    found = rows(plan, "Vendors")
    assert table(found, "Vendor", 1)[0][7:12] == ("try", None, "see Trials", None, None)
    assert not any(row[0] == "Item" for row in found)


def test_the_figure_of_a_claim_plots_the_result():
    claim, figure = to_try().result.vendors["v"].claim, to_try().figure("claim:v")
    drawn = marks(figure)
    assert drawn["worth"].get_xydata().tolist() == [[point.claim, point.worth] for point in claim.curve]
    assert drawn["gain"].get_xydata().tolist() == [[point.claim, point.gain] for point in claim.curve]
    assert drawn["claim"].get_offsets().tolist() == [[0.04, claim.worth.likely]]
    assert (drawn["range"].get_x(), drawn["range"].get_width()) == (0, 0.08)
    assert drawn["break-even"].get_xdata()[0] == claim.break_even > 0
    assert "measured" not in drawn and ON_ITS_WORD in words(figure)


def test_beside_a_file_the_figure_has_the_measured_gain_and_its_interval():
    found, figure = longer().result.vendors["v"].claim.measured, longer().figure("claim:v")
    assert marks(figure)["measured"].get_offsets()[0, 0] == found.gain
    assert tuple(marks(figure)["interval"].get_xdata()) == tuple(found.interval)
    low, high = figure.axes[0].get_xlim()
    assert low <= found.interval[0] and found.interval[1] <= high


@pytest.mark.parametrize(("plan", "is_advised"), [(to_try, True), (longer, True), (decide_now, False)])
def test_the_figure_of_a_trial_plots_each_size_and_marks_the_advice(plan, is_advised):
    vendor, figure = plan().result.vendors["v"], plan().figure("trial:v")
    trial, drawn = vendor.trial, marks(figure)
    assert drawn["value"].get_xydata().tolist() == [[size.records, size.value] for size in trial.sizes]
    assert drawn["cost"].get_xydata().tolist() == [[size.records, size.cost] for size in trial.sizes]
    assert drawn["best"].get_offsets().tolist() == [[trial.best, trial.best_option.value] if is_advised else [0, 0]]
    assert ("decide now" in words(figure)) != is_advised
    if is_advised:
        assert f"is worth {roughly(trial.best_option.value, 'USD')} and" in words(figure)
    assert (ON_ITS_WORD in words(figure)) == vendor.is_claimed
    html = page(plan())
    assert 'id="figure-claim-' in html and ('id="figure-trial-' in html) == is_advised


def test_the_unknowns_are_ranked_under_plain_names():
    result, figure = longer().result, longer().figure("to_find_out")
    assert [bar.get_width() for bar in figure.axes[0].patches] == [unknown.value for unknown in result.to_find_out]
    assert [name for name, _ in ranked_unknowns(result)] == ["v's gain, by a longer trial", "the cost of a miss"]
    assert "the cost of a miss" in words(figure) and ON_ITS_WORD not in words(figure)
    assert ON_ITS_WORD in words(to_try().figure("to_find_out"))


def test_the_ranking_is_left_out_when_there_is_nothing_to_rank():
    result = longer().result
    for unknowns in (result.to_find_out[:1], [replace(unknown, value=0.0) for unknown in result.to_find_out]):
        assert "to_find_out" not in catalogue(replace(result, to_find_out=unknowns))


@pytest.mark.parametrize("plan", [to_try, longer])
def test_the_workbook_has_the_figures_as_rows(plan):
    result, found = plan().result, rows(plan(), "Trials")
    claim, trial = result.vendors["v"].claim, result.vendors["v"].trial
    curve, sizes = table(found, "Point", len(claim.curve)), table(found, "Size", len(trial.sizes))
    assert [row[1:4] for row in curve] == [pytest.approx((p.claim, p.worth, p.gain)) for p in claim.curve]
    assert {row[0]: row[1] for row in curve if row[0]} == pytest.approx(
        {"low": 0, "claim": 0.04, "high": 0.08, "break-even": claim.break_even}
    )
    assert [row[1:5] for row in sizes] == [pytest.approx((s.records, s.value, s.cost, s.net)) for s in trial.sizes]
    assert [row[1] for row in sizes if row[0] == "best"] == [trial.best]
    assert [row[1] for row in table(found, "To find out", 2)] == pytest.approx([u.value for u in result.to_find_out])
    measured = [row[1] for row in found if row[0] == "measured"]
    assert measured == pytest.approx([claim.measured.gain] if claim.measured else [])


def test_the_workbook_marks_deciding_now():
    assert table(rows(decide_now(), "Trials"), "Size", 1)[0][:2] == ("decide now", 0)


def test_a_claim_on_a_quantity_under_a_hostile_name_stays_text_in_every_output():
    name = "=<b>v</b>"
    scenario = only_a_claim({"error_cut": "10%"}, name, costs={"squared": 10})
    plan = worlds.plan(scenario, {"data.target": "size", "models.today.learner": "linear"})
    assert "<b>" not in page(plan) + plan._repr_html_() and "cut in the errors of 10%" in page(plan)
    assert table(rows(plan, "Vendors"), "Vendor", 1)[0][0] == name


def test_a_claimed_vendor_is_shown_beside_tested_ones():
    plan = worlds.plan(worlds.world(), {"vendors": worlds.world()["vendors"] | only_a_claim(CLAIM)["vendors"]})
    assert {"heatmap", "demand:good", "claim:v"} <= set(plan.figures)
    assert page(plan).count("The first invoice") == 1
