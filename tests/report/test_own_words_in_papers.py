"""The brief, the audit and the commands use the user's labels, and the counter-offer gives none of them away."""

import datetime
import io
from dataclasses import replace
from functools import cache

import openpyxl
import output_worlds
import pytest
import worlds
from claim_worlds import longer, to_try

from npvplan.advice.claims import Obstacle
from npvplan.audit import findings
from npvplan.policy.export import export_of
from npvplan.report.wording import export as export_words
from npvplan.report.wording.brief import brief_sections
from npvplan.report.wording.findings import audit_entry
from npvplan.report.wording.numbers import money, roughly
from npvplan.report.wording.offer import offer_sections
from npvplan.report.wording.story import Story
from npvplan.report.workbook import workbook

DAY = datetime.date(2030, 3, 4)
WORDS = {"words": {"record": "person", "records": "people", "positive": "secret bad"}}


@cache
def labelled():
    labels = {"vendors.good.label": "the secret feed", "models.today.label": "the secret model", "vendors.junk": None}
    return worlds.plan(output_worlds.small(), {**WORDS, **labels, "costs.true_negative": -60, "volume": 90_000})


@cache
def claimed():
    return to_try().what_if({**WORDS, "vendors.v.label": "the secret feed"})


def text(sections):
    return "\n".join(line for s in sections for line in (s.heading, *s.text, *s.headers, *map(" | ".join, s.rows)))


def trials_sheet(plan, claim):
    vendors = {"v": replace(plan.result.vendors["v"], claim=claim)}
    book = openpyxl.load_workbook(io.BytesIO(workbook(replace(plan.result, vendors=vendors), plan.provenance)))
    return list(book["Trials"].values)


def test_the_briefs_gain_is_rounded_as_the_reports_is_and_it_speaks_of_profit():
    result, brief = labelled().result, labelled().negotiate("good")
    said, story, step = text(brief_sections(brief)), Story.of_result(result), result.verdict.rounded_to
    gain, profit = (money(round(sum_ / step) * step, brief.currency) for sum_ in (brief.gain, -brief.alternative_cost))
    assert step >= 100 and f"The gain over the alternative is {gain} " in said and gain in story.gain + story.spending
    assert f"Its NPV of profit is {profit}." in said and "cost of mistakes" not in said
    assert said.startswith("Negotiating over the secret feed") and "Without the secret feed: " in said
    assert "+good" not in said


@pytest.mark.parametrize(("plan", "vendor"), [(labelled, "good"), (claimed, "v")])
def test_no_label_reaches_the_vendor(plan, vendor):
    offer = plan().counter_offer(vendor, DAY)
    assert text(offer_sections(offer)).startswith(f"Counter-offer to {vendor}\n")
    assert "secret" not in repr(offer)


def test_a_trial_is_of_the_users_records_and_its_command_takes_the_plain_name():
    size, said = claimed().result.vendors["v"].trial.best, text(brief_sections(claimed().negotiate("v")))
    assert f"Send {size:,} people" in said and "npvplan trial SCENARIO v --records" in said
    assert f"a trial on {size:,} people" in text(offer_sections(claimed().counter_offer("v", DAY)))
    picked = claimed().what_if({"vendors.v.match": "id"}).trial("v", 200)
    assert repr(picked) == "Picked 200 people for a trial of the secret feed."


def test_the_trials_sheet_has_what_limits_a_claim():
    claim = replace(claimed().result.vendors["v"].claim, worth_by_shape=(1.0, 9e6), obstacle=Obstacle.HELD_BY_BUDGET)
    rows = trials_sheet(claimed(), claim)
    assert [row[2] for row in rows if str(row[0]).startswith("claim, where")] == [1.0, 9e6]
    assert any("The budget allows only" in str(row[0]) and "$1.00 and $9,000,000" in row[0] for row in rows)


@pytest.mark.parametrize("is_alike", [True, False])
def test_a_measured_gain_that_is_not_like_for_like_says_so(is_alike):
    brief = longer().negotiate("v")
    claim = brief.vendor.claim
    claim = replace(claim, measured=replace(claim.measured, is_like_for_like=is_alike), worth_by_shape=(1.0, 9e6))
    said = text(brief_sections(replace(brief, vendor=replace(brief.vendor, claim=claim))))
    assert f"it is worth {roughly(claim.worth.likely, 'USD')}" in said and "$1.00 and $9,000,000" in said
    for shown in (said, str(trials_sheet(longer(), claim))):
        assert ("not like for like" not in shown) == is_alike


def test_the_audit_uses_labels_and_keeps_the_plain_subject_for_code():
    names, grid, choice = labelled().result.setting.names, labelled().advisor.backtest.grid, labelled().verdict.choice
    entry = audit_entry(findings.TooFewMatches(vendors=("good",), records=7), names, grid)
    assert entry.subject == "good" and entry.message.startswith("The secret feed has a row for only 7 people.")
    near = audit_entry(findings.NearFloor(subject=choice), names, grid).message
    assert labelled().result.strategy(choice).name in near and choice not in near
    fading = audit_entry(findings.FadingGain(model="today", share_left=0.1), names, grid).message
    assert fading.startswith("The gain from the secret model fades")


def test_an_exported_rule_is_told_by_label_and_its_sql_keeps_the_name():
    plan = labelled()
    export = export_of(plan.scenario, plan.advisor.backtest, plan.policy("today+good"))
    written = export_words.sql_file(export, plan.scenario)
    assert "Use the secret feed for every person." in written and "`good` for the secret feed" in written
    assert "secret" not in export.query
