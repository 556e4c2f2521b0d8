"""What the room sees at once: the verdict, the timeline and the spending, in the user's own words."""

import output_worlds
import pytest
import worlds
from browser import chromium, tab  # noqa: F401
from playwright.sync_api import expect
from workshops import WorkshopClient, amounts_of, assert_shows, enter, open_workshop, text_of

from npvplan.result import RoadmapEvent
from npvplan.roadmap.events import EventKind
from npvplan.workshop.spending import owed_after_the_plan, spending_bars
from npvplan.workshop.timeline import step_marks

MINIMUM = "vendors.v.price.minimum"


@pytest.fixture(scope="module")
def growing():
    """A plan of two years whose vendor pays only once the volume has grown, so that the advice is the roadmap."""
    scenario = worlds.monthly_by_hand(horizon=24, volume=[100] * 8 + [1000] * 8 + [3000] * 8, budget=90_000)
    return worlds.plan(scenario, {"vendors.v.price": {"each": 1, "minimum": 4000, "term": 12}})


def test_both_cases_are_in_view_on_a_projector_with_the_steps_that_moved(growing, tab):  # noqa: F811
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    with open_workshop(growing, tab) as page:
        page.get_by_role("button", name="Pin this case").click()
        enter(page, MINIMUM, "9k")
        assert_shows(page, growing.what_if({MINIMUM: 9000}))
        expect(page.locator("#shown-case mark").first).to_have_text("6 months later")
        expect(page.locator("#pinned-case mark").first).to_have_text("moved")
        expect(page.locator("#shown-case .owed")).to_contain_text("owed after the plan")
        parts = page.locator("#stage :is(.verdict, .figures, .timeline, .spending)").all()
        assert len(parts) == 8
        for part in parts:
            box = part.bounding_box()
            assert box["y"] > 0 and box["y"] + box["height"] <= 720 and box["x"] + box["width"] <= 1280
        assert page.eval_on_selector(".step", "step => parseFloat(getComputedStyle(step).fontSize)") >= 18
        bars = page.locator("#stage .budget").all()
        assert len({round(bar.bounding_box()["width"]) for bar in bars}) == 1  # one budget, so one length
        assert [tab.overflow(width) for width in (1440, 1024, 900, 320)] == [0] * 4


def test_the_bars_are_the_spending_and_show_what_is_owed_after_the_horizon(growing):
    case = WorkshopClient(growing).evaluator.case({MINIMUM: 9000})
    # The second year's budget allows 10 months at 9,000 each, and the term of 12 leaves 2 more to pay.
    bars = spending_bars(case, scale=99_000)
    assert [(bar.spent, bar.width, bar.budget_at, bar.is_after_plan) for bar in bars] == [
        ("0", 0, 90, False),
        ("90,000", 90, 90, False),
        ("18,000", 18, 90, True),
    ]
    assert owed_after_the_plan(case) == "Of this, 18,000 is owed after the plan's 24 months."


def test_a_step_is_matched_with_the_nearest_that_does_the_same():
    def steps(*dated):
        return [RoadmapEvent(period, "", EventKind.SWITCH, subject, "") for period, subject in dated]

    before, after = steps((0, "a"), (4, "b"), (9, "a"), (11, "c")), steps((3, "b"), (9, "a"), (12, "d"))
    assert step_marks(before, after, "week") == (["dropped", "moved", "", "dropped"], ["1 week earlier", "", "new"])


def test_a_roadmap_that_is_not_the_advice_stands_apart():
    scenario = worlds.monthly_by_hand(horizon=12, volume=[990] + [1000] * 11)
    plan = worlds.plan(scenario, {"vendors.v.price": {"each": 1}, "volume.0": 1, MINIMUM: 20})
    assert plan.verdict.roadmap is None and plan.advisor.roadmap.events != plan.verdict.steps
    stage, _, details = WorkshopClient(plan).post_plan({})["html"].partition('class="details"')
    later = plan.advisor.setting.periods[1].lower()
    assert later in text_of(details.partition('id="roadmap"')[2]).lower() and later not in text_of(stage).lower()


def test_the_page_speaks_in_the_users_words_and_of_profit():
    changes = {
        "words": {"record": "application"},
        "vendors.good.label": "the credit bureau",
        "vendors.junk": None,
        "models.new.label": "the challenger",
        "assume": {
            "miss": {"value": 40, "label": "the cost of a write-off"},
            "share": {"value": 0.1, "label": "the part that is lost", "unit": "%"},
            "good_margin": {"value": 90, "label": "the margin", "unit": "money"},
        },
        "costs.true_negative": "-good_margin",
    }
    plan = worlds.plan(output_worlds.contracts(), changes)
    workshop = WorkshopClient(plan)
    controls = workshop.evaluator.panel.controls
    assert [(controls[key].label, controls[key].value, controls[key].unit) for key in controls if "assume" in key] == [
        ("The cost of a write-off", 40, "USD"),
        ("The part that is lost", 10, "%"),
        ("The margin", 90, "USD"),
    ]
    assert controls["volume"].unit == "applications a month"
    shown = text_of(workshop.post_plan({}, pinned={"assume.miss": "45", "models.new.build": "1"})["html"])
    assert "The cost of a write-off: $45.00 → $40.00" in shown and "The challenger, build" in shown
    assert "good" not in shown.lower() and "today+" not in shown and "The credit bureau" in shown
    best = plan.advisor.strategies[0]
    assert best.npv_cost < 0 and f" {amounts_of(plan).about(-best.npv_cost)} " in shown
    assert "NPV of profit" in shown and "NPV of costs" not in shown
