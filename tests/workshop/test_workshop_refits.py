"""What the room can do in a real browser while the workshop makes new fits."""

import threading

import output_worlds
import pytest
import worlds
from browser import chromium, tab  # noqa: F401
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression
from workshops import assert_shows, control_element, enter, gain_of, open_workshop, type_in

COST, PRICE = "costs.false_positive", "vendors.good.price.each"
MAY_FIT = threading.Event()


class BlockingClassifier(LogisticRegression):
    """A classifier whose fits wait until the test sets MAY_FIT."""

    def fit(self, inputs, labels, sample_weight=None):
        assert MAY_FIT.wait(30)
        return super().fit(inputs, labels, sample_weight)


@pytest.fixture(scope="module")
def plan():
    MAY_FIT.set()
    model = {"learner": BlockingClassifier(), "cost_sensitive": "weights"}
    return worlds.plan(output_worlds.small(), {"models.today": model, "vendors.junk": None, "vendors.good.buy": "all"})


@pytest.fixture
def page(plan, tab):  # noqa: F811
    """A page on which a cost of 20 has been typed, and whose first fit waits for MAY_FIT."""
    with open_workshop(plan, tab) as page:
        MAY_FIT.clear()
        try:
            enter(page, COST, 20)
            expect(page.locator("#notice")).to_contain_text("needs new fits: 0 of")
            yield page
        finally:
            MAY_FIT.set()


def test_a_refit_shows_progress_and_gives_way_to_a_newer_change(page, plan):
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_response("**/stop"):
        enter(page, COST, 30)
    MAY_FIT.set()
    assert_shows(page, plan.what_if({COST: 30}))
    expect(page.locator("#notice")).to_be_hidden()


@pytest.mark.parametrize("later", [{PRICE: 0.8}, {COST: 35}])
def test_a_pin_keeps_the_case_as_it_was_at_the_click(page, plan, later):
    page.get_by_role("button", name="Pin this case").click()
    expect(page.locator("#receipt")).to_have_text("Pinned “Case 1”.")
    enter(page, *next(iter(later.items())))
    MAY_FIT.set()
    pinned, shown = plan.what_if({COST: 20}), plan.what_if({COST: 20} | later)
    assert gain_of(pinned) != gain_of(shown)
    assert_shows(page, shown)
    expect(page.locator("#pinned-case .gain")).to_have_text(gain_of(pinned))


def test_a_download_is_of_the_case_as_it_was_at_the_click(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download scenario").click()
        enter(page, COST, 35)
        MAY_FIT.set()
    assert "false_positive: 20" in download.value.path().read_text()


def test_a_reload_keeps_what_was_typed_and_pinned(page, plan):
    page.get_by_role("button", name="Pin this case").click()
    type_in(page, PRICE, "0,8")
    page.reload()
    expect(control_element(page, COST)).to_have_value("20")
    expect(control_element(page, PRICE, ".reading")).to_have_text("= $0.80")
    expect(page.locator("#notice")).to_contain_text("needs new fits")
    MAY_FIT.set()
    assert_shows(page, plan.what_if({COST: 20, PRICE: 0.8}))
    expect(page.locator("#pinned-case .gain")).to_have_text(gain_of(plan.what_if({COST: 20})))


def test_leaving_the_page_calls_off_its_fits(page, monkeypatch):
    called_off = threading.Event()
    monkeypatch.setattr("npvplan.workshop.cases.CaseEvaluator.cancel_fits", lambda _: called_off.set())
    page.reload()
    assert called_off.wait(30)
