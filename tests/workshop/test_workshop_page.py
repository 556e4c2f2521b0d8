"""Tests of the workshop's page in a real browser."""

import threading
from contextlib import closing, contextmanager

import claim_worlds
import output_worlds
import pytest
import worlds
from browser import chromium, tab  # noqa: F401
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression

import npvplan
from npvplan.report.wording.numbers import money
from npvplan.report.wording.prices import basis, price
from npvplan.report.wording.story import dated_steps
from npvplan.workshop import Server

PRICE = "vendors.good.price.tiers.steps.1.each"
MAY_FIT = threading.Event()


class BlockingClassifier(LogisticRegression):
    """A classifier whose fits wait until the test sets MAY_FIT."""

    def fit(self, inputs, labels, sample_weight=None):
        assert MAY_FIT.wait(30)
        return super().fit(inputs, labels, sample_weight)


@contextmanager
def open_workshop(plan, tab):  # noqa: F811
    with closing(Server(plan, 0)) as server:
        threading.Thread(target=server.http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            tab.page.goto(server.url)
            yield tab.page
            assert not tab.errors
            assert all(url.removeprefix("blob:").startswith(server.url) for url in tab.requests)
        finally:
            server.http.shutdown()


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return npvplan.plan(worlds.on_disk(output_worlds.contracts(), tmp_path_factory.mktemp("scenario")), jobs=1)


@pytest.fixture
def page(plan, tab):  # noqa: F811
    with open_workshop(plan, tab) as page:
        yield page


def control_element(page, key, selector="[type=number]"):
    return page.locator(f'[data-key="{key}"] {selector}')


def enter(page, key, value):
    control_element(page, key).fill(str(value))
    control_element(page, key).press("Enter")


def assert_shows(page, plan):
    page.wait_for_selector("#plan[aria-busy=false]")
    advisor, currency = plan.advisor, plan.scenario.currency

    def rows(kind, *cells):
        read = (
            "(rows, [kind, cells]) => rows.map(r => [r.dataset[kind], cells.map(c => r.querySelector(c).textContent)])"
        )
        return dict(page.eval_on_selector_all(f"[data-{kind}]", read, [kind, cells]))

    assert page.locator("#decision, #gain").all_text_contents() == [plan.story.decision, plan.story.gain]
    assert page.text_content("#sureness").startswith(plan.story.confidence)
    assert rows("strategy", ".npv", ".gain") == {
        line.id: [money(line.npv_cost, currency), money(line.gain, currency)] for line in advisor.strategies
    }

    def spelt(vendor):
        terms = vendor.negotiation
        offers = [(value, False) for value in (terms.quote, terms.opening, terms.target)]
        figures = [*offers, (terms.safe, True), (terms.walk_away, True)]
        missing = "n/a" if vendor.chosen else "none"
        shown = [missing if value is None else price(value, terms, currency, is_limit) for value, is_limit in figures]
        return [vendor.status.replace("_", " "), basis(terms), *shown]

    assert rows("vendor", ".status", ".basis", ".quoted", ".opening", ".target", ".safe", ".walk-away") == {
        name: spelt(vendor) for name, vendor in advisor.vendors.items()
    }
    assert page.locator("#roadmap li").all_text_contents() == dated_steps(advisor.roadmap)
    assert money(advisor.roadmap.gain, currency) in page.text_content("#roadmap-gain")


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
    inputs = [name.partition('": ')[0] for name in names if name.strip("-' ").startswith(("slider", "spinb", "switch"))]
    assert len(set(inputs)) == page.locator("input").count()
    assert all('"' in name for name in inputs)
    page.get_by_role("spinbutton", name="Horizon").focus()
    for key in ("ArrowUp", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    assert_shows(page, plan.what_if({"horizon": 7}))
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert_shows(page, plan)
    page.get_by_role("switch", name="Consider new").press("Space")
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
    for typed, message in ((-2, "-2 is negative"), ("", "Type a number")):
        enter(page, PRICE, typed)
        expect(control_element(page, PRICE, ".error")).to_contain_text(message)
        expect(page.locator("#notice")).to_contain_text("last good plan")
        assert_shows(page, good)
    enter(page, PRICE, 0.3)
    assert_shows(page, plan)
    expect(control_element(page, PRICE, ".error")).to_be_empty()
    expect(page.locator("#notice")).to_be_hidden()


def test_a_mistake_between_fields_is_laid_at_the_one_that_brought_it_on(plan, tab):  # noqa: F811
    with open_workshop(plan.what_if({"capacity": 500}), tab) as page:
        enter(page, "volume.growth", 10)
        expect(control_element(page, "volume.growth", ".error")).to_contain_text("capacity")
        enter(page, "discount", 3)
        page.wait_for_selector("#plan[aria-busy=false]")
        expect(control_element(page, "volume.growth", ".error")).to_contain_text("capacity")
        expect(control_element(page, "discount", ".error")).to_be_empty()


def test_a_case_is_pinned_compared_and_downloaded(page, plan, tmp_path):
    enter(page, "volume", 3000)
    page.get_by_role("button", name="Pin this case").click()
    expect(page.locator("#pinned")).to_be_visible()
    control_element(page, "volume").fill("4000")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download scenario").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert saved.name == "scenario-workshop.yaml"
    assert_shows(page, npvplan.plan(saved, jobs=1))
    gains = [money(plan.what_if({"volume": volume}).verdict.gain, "USD") for volume in (3000, 4000)]
    assert page.locator("#pinned tr", has_text="Its gain").locator("td").all_text_contents()[:2] == gains
    page.get_by_role("button", name="Unpin").click()
    expect(page.locator("#pinned")).to_have_count(0)


def test_a_refit_shows_progress_and_gives_way_to_a_newer_change(tab):  # noqa: F811
    MAY_FIT.set()
    plan = worlds.plan(
        output_worlds.small(),
        {"models.today": {"learner": BlockingClassifier(), "cost_sensitive": "weights"}, "vendors": {}},
    )
    with open_workshop(plan, tab) as page:
        MAY_FIT.clear()
        try:
            enter(page, "costs.false_positive", 20)
            expect(page.locator("#notice")).to_contain_text("needs new fits: 0 of 4 made")
            expect(page.get_by_role("progressbar")).to_be_visible()
            with page.expect_response("**/stop"):
                enter(page, "costs.false_positive", 30)
        finally:
            MAY_FIT.set()
        assert_shows(page, plan.what_if({"costs.false_positive": 30}))
        expect(page.locator("#notice")).to_be_hidden()


def test_names_stay_text_and_the_page_fits_a_phone(tab):  # noqa: F811
    plan = worlds.plan(output_worlds.hostile())
    with open_workshop(plan, tab) as page:
        page.get_by_role("button", name="Pin this case").click()
        changes = {"vendors.<b>x</b>.price.each": 0.2, "vendors.acme.co.uk.price.each": 3, "assume.[bold]": 70}
        for key, value in changes.items():
            enter(page, key, value)
        assert_shows(page, plan.what_if(changes))
        assert all(name in page.inner_text("body") for name in output_worlds.HOSTILE)
        assert page.locator("body :is(b, i, script)").count() == 0
        assert [tab.overflow(width) for width in (1280, 900, 390)] == [0, 0, 0]


def test_a_waterfall_follows_its_prices_its_vendors_and_the_ways_to_buy(tab):  # noqa: F811
    plan = worlds.plan(worlds.waterfall_by_hand(with_files=True))
    with open_workshop(plan, tab) as page:
        steps = page.locator("#waterfall tbody tr")
        expect(steps.nth(1).locator("th, td")).to_have_text(
            ["2. dear", "1,000", "500", "0", "500", "2,500", "4,000", "1,500"]
        )
        assert page.locator("tr.chosen[data-strategy] th").inner_text().split()[0] == "1today+cheap>dear"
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
        expect(page.locator("#claims")).to_contain_text(
            money(plan.what_if({key: 0.07}).result.vendors["v"].worth, "USD")
        )
        assert tab.overflow(390) == 0
        slider.fill("0")
        expect(status).to_have_text("too dear")
        expect(page.locator(".to-try")).to_have_count(0)
