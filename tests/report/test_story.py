"""The story is in a director's words: the user's own, with no key or id, and rounded to what the interval supports."""

import re
from dataclasses import astuple, replace

import numpy as np
import pytest
from worlds import by_hand, command, monthly_by_hand, on_disk, plan, records, world

from npvplan import Result
from npvplan.errors import UserError
from npvplan.report.wording.advice import later_steps
from npvplan.report.wording.amounts import Amounts, rounding_step
from npvplan.report.wording.keys import key_name, key_value
from npvplan.report.wording.numbers import at_most, capital, money
from npvplan.report.wording.story import Story

LABELLED = {
    "words": {"record": "policy", "flag": "decline", "pass": "approve", "positive": "claim"},
    "models.today.label": "the old scorecard",
    "vendors.good.label": "the bureau",
    "vendors.good.buy": "all",
    "assume": {"miss": {"low": 5, "likely": 50, "high": 60, "label": "the cost of a claim"}},
    "costs.false_negative": "miss",
}


@pytest.fixture(scope="module")
def labelled():
    return plan(world(), LABELLED)


def story_of(found):
    return Story.of_result(found.result)


def test_the_story_is_in_the_users_words(labelled):
    story = story_of(labelled)
    assert story.decision == "Tune the old scorecard to what mistakes really cost and buy the bureau for every policy."
    assert "2,400 past policies" in story.scope and story.prices[0].startswith("The bureau: Buy it.")
    assert re.fullmatch(
        r"If the cost of a claim falls below \$[\d.]+, the best option changes to .*\.", story.would_change[0]
    )
    assert story.next_step == "Sign for the bureau. For the bureau, open the talks at $0.40 a look-up."
    assert not re.search(r"good|today-|assume\.|`|record", str(astuple(story)))
    assert labelled.result.strategy("always-flag").name == "no model (decline every policy)"


def test_the_next_step_names_a_free_change_but_not_the_use_of_what_is_signed():
    late = plan(world(), LABELLED | {"vendors.good.price.lead_time": 1})
    assert re.match(r"Sign for the bureau\. Also tune the old scorecard[^.]*cost\. For the", story_of(late).next_step)
    sign, free, paid = late.verdict.steps
    steps = [sign, replace(paid, period=0), replace(free, period=1)]
    paid_first = replace(late.result, verdict=replace(late.verdict, steps=steps))
    assert Story.of_result(paid_first).next_step.startswith("Sign for the bureau. For the bureau")


def test_labels_change_no_figure_and_no_id(labelled):
    plain = plan(world(), {"vendors.good.buy": "all"})
    assert plain.strategies.equals(labelled.strategies)
    assert labelled.what_if({"vendors.good.label": "another"}).fits_made == 0


@pytest.mark.parametrize("written", [{"value": 40}, {"likely": 40}, {"low": 30, "likely": 40, "high": 50}])
def test_an_assumption_keeps_its_label_when_its_number_changes(written):
    found = plan(world(), {"assume": {"miss": written | {"label": "a miss"}}, "costs.false_negative": "miss"})
    assert found.scenario.assume == {"miss": 40} and len(found.result.bounds) == 2 * ("low" in written)
    changed = found.what_if({"assume.miss": 70})
    assert changed.scenario.assume == {"miss": 70} and changed.result.setting.names.assumptions == {"miss": "a miss"}


def test_a_label_can_be_set_on_a_plain_number():
    found = plan(world() | {"assume": {"n": 3}}).what_if({"assume.n.label": "staff", "assume.n.unit": "people"})
    names = found.result.setting.names
    assert (key_name("assume.n", names), key_value("assume.n", 3, names, "USD")) == ("staff", "3 people")


@pytest.mark.parametrize(
    ("cost", "shown"), [("n + amount / 9", "$3.00"), ("max(n, 1)", "$3.00"), ("n * amount", "3"), ("amount / n", "3")]
)
def test_an_assumption_that_a_cost_adds_is_money(cost, shown):
    names = plan(world() | {"assume": {"n": 3}, "vendors": {}}, {"costs.false_negative": cost}).advisor.setting.names
    assert key_value("assume.n", 3, names, "USD") == shown


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vendors.good.label": "Junk"}, "two vendors would be called 'Junk'"),
        ({"words": {"flag": "pass"}}, "the same word"),
        ({"words": {"approve": "x"}}, "no key named 'approve'"),
        ({"assume": {"n": {"label": "x"}}}, "assume.n: this has no number"),
        ({"assume": {"n": {"value": 1, "label": "x" * 81}}}, "assume.n.label: .* at most 80"),
        ({"models.today.label": " "}, "models.today.label"),
    ],
)
def test_a_bad_label_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        plan(world(), changes)


def test_the_words_are_saved_with_the_result(labelled, tmp_path):
    (tmp_path / "plan.json").write_text(labelled.to_json())
    assert Story.of_result(Result.load(tmp_path)) == story_of(labelled)


def test_what_there_is_to_pay_is_given_by_year():
    story = story_of(plan(by_hand(), {"vendors.vendor.buy": "all", "data.known_in_time": "truth"}))
    assert story.to_pay == "You pay 14,000 for data and models: 8,000 in year 1, 3,000 in year 2 and 3,000 in year 3."


def test_profits_are_called_profits(tmp_path):
    scenario = world() | {
        "costs": {"true_negative": -10, "false_negative": 50, "false_positive": 0, "true_positive": 0}
    }
    scenario["data"]["file"] = records().assign(y=lambda frame: frame["y"] * (frame["amount"] < 60))
    found = plan(scenario, {"vendors.good.enabled": False, "models.today.cost_sensitive": "threshold"})
    assert found.result.setting.in_profit and story_of(found).gain.startswith("Carrying on earns $")
    said = command("run", on_disk(scenario, tmp_path), "--out", tmp_path, "--jobs", 1).output
    said = " ".join(said.split())
    assert "NPV of profit" in said and re.search(r"the plan earns \$[\d,.]+ more", said)
    assert "NPV of costs" not in said and "micro" not in said


def test_a_loss_names_the_floors_that_call_for_it():
    found = plan(monthly_by_hand(vendor={"price": {"each": 20}}), {"require": {"precision": 0.9}})
    story = story_of(found)
    assert "costs 36,000 more" in story.gain and story.to_pay == "You pay 60,000 for data and models."
    assert story.spending.endswith("it is needed to meet your precision floor of 90%.")


def test_a_binding_budget_is_named_with_the_vendor_that_it_delays():
    price = {"each": 2, "lead_time": 2}
    changes = {"horizon": 24, "volume": {"start": 1000, "growth": "50%"}, "budget": [5_000, 60_000]}
    found = plan(monthly_by_hand(vendor={"price": price, "label": "the bureau"}), changes)
    story = story_of(found)
    assert found.verdict.advice == "roadmap" and "sign for the bureau" in story.decision
    assert story.would_change[0].startswith("The budget is why the bureau has to wait. With no limit you would sign")
    assert "for when you reach" not in str(story.steps) and later_steps(found.verdict.roadmap).startswith("The bureau")
    assert "sign for the bureau" in story.next_step and all(y.total <= y.budget for y in found.verdict.years)


def test_a_vendor_that_fits_the_budget_only_later_has_the_roadmaps_figures():
    """Twelve months of look-ups cost 24,000 and nine fit the budget, so waiting a quarter loses nothing."""
    ranged = {"costs.false_positive": {"low": 1, "likely": 10, "high": 12}, "horizon": 12, "budget": 18_000}
    found = plan(monthly_by_hand(vendor={"price": {"each": 2}}), ranged)
    result, vendor = found.result, found.result.vendors["v"]
    assert result.verdict.advice == "roadmap" and result.waiting.cost == pytest.approx(0, abs=1e-6)
    assert (vendor.on_roadmap.bill, vendor.on_roadmap.worth) == pytest.approx((18_000, 72_000))
    assert vendor.safe_price > vendor.quoted and found.negotiate("v").worth == vendor.on_roadmap.worth
    assert story_of(found).would_change[-1] == "If the cost of a false alarm is 1.00, the free changes alone do better."


def test_a_name_keeps_its_own_capitals():
    assert [capital(text) for text in ("eBay scans", "the bureau")] == ["eBay scans", "The bureau"]


def test_a_free_rival_with_many_classes_is_named_in_plain_words():
    costs = {"actions": {"grade_A": {"0": 0, "1": 50}, "grade_F": {"0": 1, "1": 0}}}
    line = plan(world() | {"costs": costs, "vendors": {}}).result.strategy("always-grade_F")
    assert line.summary == "use no model: give every record the action grade_F"


def test_estimates_are_rounded_to_what_the_interval_supports():
    amounts = Amounts("USD", rounding_step([(41_861, 602_271), (66_974, 184_373)]))
    assert (amounts.about(322_066), amounts.interval((-60, 184_373))) == ("$322,000", "$0 to $184,000")
    assert amounts.about(260) == "$300" and Amounts("USD", rounding_step([(5, 5)])).about(322_066) == "$322,066"


@pytest.mark.parametrize("seed", range(5))
def test_rounded_parts_add_up_to_the_rounded_whole(seed):
    amounts, parts = Amounts("", 1000), np.random.default_rng(seed).normal(0, 50_000, 4).tolist()
    rounded = amounts.parts(parts)
    assert sum(rounded) == amounts.rounded(sum(parts)) and rounded == pytest.approx(parts, abs=1000)


def test_huge_sums_take_a_short_form():
    assert money(2_345_678_901_234, "IDR") == "2.3457tn IDR" and at_most(99_999_900_000, "IDR") == "99.999bn IDR"
