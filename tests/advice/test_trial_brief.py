"""The brief and the counter-offer, where a trial is in question."""

import datetime
import re

import numpy as np
import pytest
import worlds
from claim_worlds import decide_now, longer, only_a_claim, to_try, too_dear

from npvplan.report.wording.brief import brief_sections
from npvplan.report.wording.claims import ON_ITS_WORD, break_even
from npvplan.report.wording.numbers import percent, roughly_at_most
from npvplan.report.wording.offer import offer_sections

DAY = datetime.date(2030, 3, 4)


def text(sections):
    return "\n".join(line for s in sections for line in (s.heading, *s.text, *map(" | ".join, s.rows)))


def papers(plan):
    return text(brief_sections(plan.negotiate("v"))), text(offer_sections(plan.counter_offer("v", DAY)))


def test_for_a_claim_the_thing_to_negotiate_is_the_trial():
    vendor, (said, sent) = to_try().result.vendors["v"], papers(to_try())
    records = vendor.trial.best
    assert f"Send {records:,} records" in said and f"a trial on {records:,} records" in sent
    assert f"Pay at most {roughly_at_most(vendor.trial.most_to_pay, 'USD')} for the trial" in said
    assert f"What the trial must show\n{break_even(vendor.claim)}" in said
    assert f"npvplan trial SCENARIO v --records {records} --out FOLDER" in said
    for ask in ("a free trial", "credited against the contract", "as they stood", "the quote held"):
        assert ask in said and ask in sent
    assert "Walk away" not in said and "90% interval" not in said


@pytest.mark.parametrize("plan", [to_try, too_dear])
def test_each_section_with_money_from_a_claim_says_what_it_rests_on(plan):
    sections = [text([section]) for section in brief_sections(plan().negotiate("v"))]
    with_money = [section for section in sections if "$" in section]
    assert len(with_money) >= 2 and all(ON_ITS_WORD in section for section in with_money)


def test_the_counter_offer_holds_no_number_but_the_quote_the_date_and_the_records():
    records = f"{to_try().result.vendors['v'].trial.best:,}"
    numbers = set(re.findall(r"\d(?:[\d,.]*\d)?", papers(to_try())[1]))
    assert numbers == {"4", "2030", records, "0.50", "300", "170", "0.03"}


def test_a_free_trial_is_not_asked_to_be_free():
    assert "free" not in papers(to_try().what_if({"vendors.v.trial_price": None}))[1]


def test_a_claim_that_is_not_worth_a_trial_gets_none_and_the_vendor_is_not_told_why():
    said, sent = papers(too_dear())
    assert "Run no trial on this quote" in said and "npvplan trial" not in said
    assert "We make no offer" in sent and "we propose a trial" not in sent and "larger" not in sent
    over_budget = too_dear().what_if({"budget": 10})
    assert "until the budget allows" in papers(over_budget)[0] and papers(over_budget)[1] == sent


def test_a_trial_that_is_too_dear_is_asked_for_free():
    said, sent = papers(to_try().what_if({"vendors.v.trial_price.setup": 1e6}))
    assert "Ask for a free trial or a lower quote" in said and "a free trial" in sent


def test_a_longer_trial_comes_first_and_the_claim_is_set_against_the_data():
    vendor, (said, sent) = longer().result.vendors["v"], papers(longer())
    assert brief_sections(longer().negotiate("v"))[1].heading == "A longer trial comes first"
    assert f"--records {vendor.trial.best} " in said and f"a trial on {vendor.trial.best:,} more records" in sent
    assert f"The gain in AUC | 0.04 | {vendor.claim.measured.gain:.2g} | " in said
    assert f"The match rate | 80% | {percent(vendor.match_rate)}" in said
    assert "comes first" not in papers(decide_now())[0] and "trial" not in papers(decide_now())[1]


def test_a_trial_that_is_too_small_is_extended_only_if_that_is_worth_its_cost():
    frame = worlds.records(2, 8, 400, signal=0.4)
    sent = np.random.default_rng(0).random(len(frame)) < 0.2
    free = worlds.plan(worlds.offered(frame, sent, trial={"share": 0.2}, price={"each": 0.05}) | {"horizon": 60})
    dear = free.what_if({"vendors.v.trial_price.setup": 1e6})
    assert [plan.result.vendors["v"].status for plan in (free, dear)] == ["untested"] * 2
    said, offered = papers(free)
    assert "until you have the result of the longer trial" in said and "we propose a trial on" in offered
    said, offered = papers(dear)
    assert "decide now" in dear.verdict.reason and "not worth its price and the wait" in said
    assert "Ask for" not in said and "trial" not in offered


def test_the_command_writes_both_papers_for_a_claim(tmp_path):
    path = worlds.on_disk(only_a_claim(name="a <b>"), tmp_path)
    shown = worlds.command("negotiate", path, "a <b>", "--jobs", 1, "--out", tmp_path / "out")
    assert "npvplan trial SCENARIO 'a <b>' --records" in shown.output
    assert "<b>" not in (tmp_path / "out" / "negotiate.html").read_text()
    assert "we propose a trial" in worlds.command("negotiate", path, "a <b>", "--jobs", 1, "--for-vendor").output
