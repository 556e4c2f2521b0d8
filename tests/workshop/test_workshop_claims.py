"""A vendor with only a claim in the workshop, through the server."""

from html import unescape

import pytest
import spies
import worlds
from claim_worlds import only_a_claim, to_try
from workshops import WorkshopClient

from npvplan.report.wording.claims import ON_ITS_WORD
from npvplan.report.wording.numbers import count, roughly
from npvplan.scenario.values import Range

CLAIM = "vendors.v.claims.auc_gain"


@pytest.fixture(scope="module")
def workshop():
    return WorkshopClient(to_try())


def test_the_page_follows_the_claim_the_match_rate_the_quote_and_the_trials_price(workshop):
    same = {"vendors.v.price.each": 0.4, "vendors.v.trial_price.setup": 50, "vendors.v.trial_price.each": 0.1}
    changes = same | {f"{CLAIM}.likely": 0.06, "vendors.v.claims.match": "70%"}
    vendor = to_try().what_if(changes).result.vendors["v"]
    shown = unescape(workshop.post_plan(same | {CLAIM: 0.06, "vendors.v.claims.match": 70}, pinned={})["html"])
    assert vendor.in_brief in shown and vendor.in_brief != to_try().result.vendors["v"].in_brief
    claims = shown.partition('id="claims"')[2].partition("</section>")[0]
    assert all(
        text in claims for text in (roughly(vendor.worth, "USD"), count(vendor.trial.best, "record"), ON_ITS_WORD)
    )
    assert "Worth of v, on the vendor's word" in shown


def test_the_range_follows_a_claim_that_leaves_it(workshop):
    assert workshop.evaluator.case({CLAIM: 0.12}).vendors["v"].claim.claimed == Range(0, 0.12, 0.12)


@pytest.mark.parametrize("is_on", [True, False])
def test_the_slider_stops_short_of_an_auc_of_1(is_on):
    room = 1 - to_try().result.vendors["v"].claim.accuracy
    workshop = WorkshopClient(to_try().what_if({CLAIM: 0.9 * room, "vendors.v.enabled": is_on}))
    slider = workshop.evaluator.panel.controls[CLAIM].slider
    assert room - slider.step < slider.high <= room
    assert "html" in workshop.post_plan({CLAIM: slider.high, "vendors.v.enabled": True})
    [error] = workshop.post_plan({CLAIM: room + 0.01, "vendors.v.enabled": True})["errors"]
    assert error["key"] == CLAIM and "past 1" in error["message"]


def test_both_ends_of_each_of_its_sliders_give_a_plan(workshop):
    sliders = {
        key: c.slider for key, c in workshop.evaluator.panel.controls.items() if key.startswith("vendors") and c.slider
    }
    for key, slider in sliders.items():
        assert all("html" in workshop.post_plan({key: end}) for end in (slider.low, slider.high)), key


def test_a_cut_in_the_errors_is_typed_in_percent():
    scenario = only_a_claim({"error_cut": {"low": "5%", "likely": "10%", "high": "60%"}}, costs={"squared": 10})
    workshop = WorkshopClient(worlds.plan(scenario, {"data.target": "size", "models.today.learner": "linear"}))
    control = workshop.evaluator.panel.controls["vendors.v.claims.error_cut"]
    assert (control.value, control.slider.high) == (10, 99)
    assert workshop.evaluator.case({control.key: 2}).vendors["v"].claim.claimed == Range(0.02, 0.02, 0.6)
    assert "html" in workshop.post_plan({control.key: 99})


def test_moving_the_claim_makes_no_fit():
    spies.FITS.clear()
    workshop = WorkshopClient(worlds.plan(only_a_claim(), {"models.today.learner": spies.Counted()}))
    made = len(spies.FITS)
    assert workshop.evaluator.case({CLAIM: 0.07}).vendors["v"].worth > workshop.evaluator.case({}).vendors["v"].worth
    assert len(spies.FITS) == made > 0
