"""Tests of the workshop's page in a real browser."""

import claim_worlds
import output_worlds
import pytest
import worlds
from browser import chromium, tab  # noqa: F401
from playwright.sync_api import expect
from workshops import PRICE, assert_shows, control_element, enter, gain_of, open_workshop, save_as, settle, type_in

import npvplan
from npvplan.report.wording.numbers import money, roughly


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return npvplan.plan(worlds.on_disk(output_worlds.contracts(), tmp_path_factory.mktemp("scenario")), jobs=1)


@pytest.fixture
def page(plan, tab):  # noqa: F811
    with open_workshop(plan, tab) as page:
        yield page


def test_the_page_follows_the_controls_and_resets(page, plan):
    assert_shows(page, plan)
    enter(page, PRICE, 9)
    control_element(page, "discount", "[type=range]").fill("25")
    page.get_by_role("switch", name="Consider junk").uncheck()
    dear = plan.what_if({PRICE: 9, "discount": 0.25, "vendors.junk.enabled": False})
    assert dear.verdict.choice != plan.verdict.choice
    assert_shows(page, dear)
    page.reload()
    assert_shows(page, dear)
    page.get_by_role("button", name="Reset").click()
    assert_shows(page, plan)
    expect(control_element(page, "discount")).to_have_value("10")


def test_controls_are_labelled_and_work_by_keyboard(page, plan):
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    names = [line.strip() for line in page.locator("#controls").aria_snapshot().splitlines()]
    inputs = [
        name.partition('": ')[0] for name in names if name.strip("-' ").startswith(("slider", "textbox", "switch"))
    ]
    assert len(set(inputs)) == page.locator("#controls input").count()
    assert all('"' in name for name in inputs)
    page.get_by_role("textbox", name="Horizon").select_text()
    page.keyboard.type("6")
    expect(control_element(page, "horizon", "[type=range]")).to_have_value("6")
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    assert_shows(page, plan.what_if({"horizon": 7}))
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert_shows(page, plan)
    page.get_by_role("switch", name="Consider the new model").press("Space")
    assert_shows(page, plan.what_if({"models.new.enabled": False}))


def test_rapid_moves_end_on_the_last_one(page, plan):
    drag = """async (slider) => {
      for (let value = 1; value <= 28; value++) {
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await new Promise((resume) => setTimeout(resume, 7));
      }
    }"""
    control_element(page, "discount", "[type=range]").evaluate(drag)
    assert_shows(page, plan.what_if({"discount": 0.28}))


def test_a_bad_value_is_explained_beside_its_field_and_the_last_good_plan_stays(page, plan):
    enter(page, PRICE, 0.7)
    assert_shows(page, good := plan.what_if({PRICE: 0.7}))
    for typed, message in ((-2, "-2 is negative"), ("", "Type a number"), ("forty", "not a number")):
        enter(page, PRICE, typed)
        expect(control_element(page, PRICE, ".error")).to_contain_text(message)
        expect(page.locator("#notice")).to_contain_text("last good plan")
        assert_shows(page, good)
    enter(page, PRICE, 0.3)
    assert_shows(page, plan)
    expect(control_element(page, PRICE, ".error")).to_be_empty()
    expect(page.locator("#notice")).to_be_hidden()


def test_a_mistake_between_fields_is_laid_at_the_one_that_brings_it_on(plan, tab):  # noqa: F811
    with open_workshop(plan.what_if({"capacity": 500}), tab) as page:
        enter(page, "volume.growth", 10)
        expect(control_element(page, "volume.growth", ".error")).to_contain_text("capacity")
        enter(page, "discount", 3)
        page.wait_for_selector("#plan[aria-busy=false]")
        expect(control_element(page, "volume.growth", ".error")).to_contain_text("capacity")
        expect(control_element(page, "discount", ".error")).to_be_empty()


def test_a_number_is_read_as_it_is_typed(page, plan):
    typed = {PRICE: ("2,5", "$2.50"), "discount": ("7,5", "7.5%"), "budget": ("40k", "$40,000")}
    for key, (text, reading) in typed.items():
        type_in(page, key, text)
        expect(control_element(page, key, ".reading")).to_have_text(f"= {reading}")
    assert_shows(page, plan.what_if({PRICE: 2.5, "discount": 0.075, "budget": 40_000}))
    expect(control_element(page, "discount", "[type=range]")).to_have_value("7.5")


def test_an_ambiguous_number_is_neither_planned_nor_pinned(page):
    enter(page, "budget", "1,500")
    expect(control_element(page, "budget", ".error")).to_contain_text("Type 1500 or 1.5.")
    expect(control_element(page, "budget", ".reading")).to_be_empty()
    expect(page.locator("#plan")).to_have_class("behind")
    page.get_by_role("button", name="Pin this case").click()
    expect(page.locator("#receipt")).to_contain_text("fields in red")
    expect(page.get_by_role("button", name="Unpin")).to_be_hidden()


def test_a_sliders_three_decimals_are_not_taken_for_thousands(page, plan):
    slider = control_element(page, PRICE, "[type=range]")
    slider.evaluate("slider => Object.assign(slider, {step: 0.001, max: 2})")
    slider.fill("1.125")
    assert_shows(page, plan.what_if({PRICE: 1.125}))


def test_bad_fields_are_all_named_until_mended_or_switched_off(page, plan):
    enter(page, "vendors.junk.price.each", -1)
    enter(page, "budget", "forty")
    named = page.locator("#bad-fields button")
    expect(named).to_have_text(["Budget", "Junk, unit price"])
    expect(control_element(page, "vendors.junk.price.each")).not_to_be_in_viewport()
    named.last.click()
    expect(control_element(page, "vendors.junk.price.each")).to_be_in_viewport()
    page.get_by_role("switch", name="Consider junk").uncheck()
    expect(named).to_have_text(["Budget"])
    enter(page, "budget", "")
    assert_shows(page, plan.what_if({"vendors.junk.enabled": False}))
    page.get_by_role("switch", name="Consider junk").check()
    expect(named).to_have_text(["Junk, unit price"])


@pytest.mark.parametrize("retry", ["Enter", "the button"])
def test_a_failed_request_can_be_tried_again(page, plan, tab, retry):  # noqa: F811
    page.route("**/plan", lambda route: route.abort())
    enter(page, "discount", 25)
    expect(page.locator("#notice")).to_contain_text("does not answer")
    settle(page)
    page.unroute("**/plan")
    if retry == "Enter":
        page.keyboard.press("Enter")
    else:
        page.get_by_role("button", name="Try again").click()
    assert_shows(page, plan.what_if({"discount": 0.25}))
    expect(page.locator("#notice")).to_be_hidden()
    tab.errors[:] = [error for error in tab.errors if "ERR_FAILED" not in error]


def test_cases_are_named_compared_switched_and_removed(page, plan):
    plans = {"As written": plan, "Busy": plan.what_if({"volume": 3000}), "Quiet": plan.what_if({"volume": 100})}
    for name, volume in (("Busy", "3k"), ("Quiet", "100")):
        enter(page, "volume", volume)
        save_as(page, name)
    save_as(page, "Busy")
    expect(page.locator("#receipt")).to_contain_text("already a case named “Busy”")
    page.reload()

    def column(selector):
        return page.locator(f"#cases tbody {selector}")

    expect(column("th b")).to_have_text(list(plans))
    expect(column(".decision")).to_have_text([one.story.decision for one in plans.values()])
    expect(column(".gain")).to_have_text([gain_of(one) for one in plans.values()])
    spent = [money(sum(year.total for year in one.verdict.years), "USD") for one in plans.values()]
    expect(column(".to-pay")).to_have_text(spent)
    expect(column(".call")).to_have_text([str(one.verdict.call) for one in plans.values()])
    expect(column(".inputs")).to_have_text(["Nothing is changed.", "Volume: 2,000 → 3,000", "Volume: 2,000 → 100"])

    page.get_by_label("Case on show").select_option("Busy")
    assert_shows(page, plans["Busy"])
    expect(control_element(page, "volume")).to_have_value("3k")
    page.get_by_role("button", name="Pin Quiet").click()
    expect(page.locator("#pinned-case .gain")).to_have_text(gain_of(plans["Quiet"]))
    page.get_by_role("button", name="Remove Quiet").click()
    expect(column("th b")).to_have_text(["As written", "Busy"])
    expect(page.locator("#pinned-case")).to_have_count(0)
    page.get_by_role("button", name="Show As written").click()
    assert_shows(page, plan)


def test_a_pinned_case_keeps_its_pin_when_it_is_renamed(page):
    enter(page, "volume", 3000)
    page.get_by_role("button", name="Pin this case").click()
    expect(page.locator("#pinned-case .case-name b")).to_have_text("Case 1")
    save_as(page, "Busy")
    expect(page.locator("#pinned-case .case-name b")).to_have_text("Busy")
    page.get_by_role("button", name="Unpin").click()
    expect(page.locator("#pinned-case")).to_have_count(0)
    expect(page.locator("#cases tbody th b")).to_have_text(["As written", "Busy"])


def test_the_downloads_are_those_of_the_case_on_show(page, plan, tmp_path):
    def download(what):
        with page.expect_download(timeout=120_000) as started:
            page.get_by_role("button", name=f"Download {what}").click()
        started.value.save_as(saved := tmp_path / started.value.suggested_filename)
        return saved

    type_in(page, "volume", "4k")
    scenario = download("scenario")
    assert scenario.name == "scenario-workshop.yaml"
    assert_shows(page, npvplan.plan(scenario, jobs=1))
    save_as(page, '../<b>Grüße</b> "x"')
    report = download("report")
    assert report.name == "scenario-b-Grüße-b-x-report.html"
    plan.what_if({"volume": 4000}).save(tmp_path / "expected")
    assert report.read_bytes() == (tmp_path / "expected" / "report.html").read_bytes()


def test_names_stay_text_and_the_page_fits_a_phone(tab):  # noqa: F811
    plan = worlds.plan(output_worlds.hostile())
    with open_workshop(plan, tab) as page:
        page.get_by_role("button", name="Pin this case").click()
        changes = {"vendors.<b>x</b>.price.each": 0.2, "vendors.acme.co.uk.price.each": 3, "assume.[bold]": 70}
        for key, value in changes.items():
            enter(page, key, value)
        assert_shows(page, plan.what_if(changes))
        save_as(page, "<i>a</i> & <script>")
        expect(page.locator("#shown-case .case-name b")).to_have_text("<i>a</i> & <script>")
        assert all(name.lower() in page.inner_text("body").lower() for name in output_worlds.HOSTILE)
        assert page.locator("body :is(i, script), body b:text-is('x')").count() == 0
        assert [tab.overflow(width) for width in (1280, 900, 320)] == [0, 0, 0]


def test_a_waterfall_follows_its_prices_its_vendors_and_the_ways_to_buy(tab):  # noqa: F811
    plan = worlds.plan(worlds.waterfall_by_hand(with_files=True))
    with open_workshop(plan, tab) as page:
        steps = page.locator("#waterfall tbody tr")
        expect(steps.nth(1).locator("th, td")).to_have_text(
            ["2. dear", "1,000", "500", "0", "500", "2,500", "4,000", "1,500"]
        )
        assert page.get_attribute("tr.chosen[data-strategy]", "data-strategy") == "today+cheap>dear"
        assert tab.overflow(320) == 0

        enter(page, "vendors.dear.price.each", 6)
        expect(steps.nth(1).locator("[data-label=Costs]")).to_have_text("3,000")
        assert_shows(page, plan.what_if({"vendors.dear.price.each": 6}))

        control_element(page, "vendors.dear.buy.targeted", "input").uncheck()
        expect(steps).to_have_count(0)
        assert_shows(page, plan.what_if({"vendors.dear.price.each": 6, "vendors.dear.buy": "all"}))

        control_element(page, "vendors.dear.buy.all", "input").uncheck()
        expect(control_element(page, "vendors.dear.buy.targeted", ".error")).to_contain_text("one way to buy on")
        page.click("#reset")
        expect(steps).to_have_count(3)

        control_element(page, "vendors.cheap.enabled", "input").uncheck()
        expect(steps).to_have_count(0)
        assert_shows(page, plan.what_if({"vendors.cheap.enabled": False}))


def test_the_slider_of_a_claim_moves_its_status_and_worth(tab):  # noqa: F811
    key, plan = "vendors.v.claims.auc_gain", claim_worlds.to_try().what_if({"vendors.v.claims.auc_gain": 0.04})
    with open_workshop(plan, tab) as page:
        status, slider = page.locator("[data-vendor=v] .status"), control_element(page, key, "[type=range]")
        expect(status).to_have_text("try")
        expect(page.locator(".to-try")).to_have_text(plan.story.trials)
        slider.fill("0.07")
        moved = plan.what_if({key: 0.07}).result
        expect(page.locator("#claims")).to_contain_text(roughly(moved.vendors["v"].worth, "USD"))
        assert tab.overflow(320) == 0
        slider.fill("0")
        expect(status).to_have_text("too dear")
        expect(page.locator(".to-try")).to_have_count(0)
