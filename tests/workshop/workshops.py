"""Ways for the tests to drive a workshop: through Flask's test client, or in a browser with real keystrokes."""

import re
import threading
from contextlib import closing, contextmanager
from html import unescape

from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.prices import basis, price
from npvplan.workshop import Server
from npvplan.workshop.app import create_app
from npvplan.workshop.cases import CaseEvaluator

HOME = "http://127.0.0.1:8765"
PRICE = "vendors.good.price.tiers.steps.1.each"  # in `output_worlds.contracts`


class WorkshopClient:
    """Posts to a workshop through Flask's test client, which opens no socket."""

    def __init__(self, plan):
        self.plan, self.evaluator = plan, CaseEvaluator(plan)
        self.client = create_app(self.evaluator, 8765).test_client()

    def post(self, path, body, origin=HOME):
        return self.client.post(path, json=body, base_url=HOME, headers={"Origin": origin} if origin else {})

    def post_plan(self, values, pinned=None):
        pin = {} if pinned is None else {"cases": [{"name": "Before", "values": pinned}], "pinned": "Before"}
        return self.post("/plan", {"values": values, **pin}).json

    def npvs(self, values):
        return {line.id: line.npv_cost for line in self.evaluator.case(values).strategies}


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def amounts_of(plan):
    return Amounts.of(plan.advisor.setting, plan.verdict)


def gain_of(plan):
    return amounts_of(plan).about((plan.verdict.roadmap or plan.verdict).gain)


@contextmanager
def open_workshop(plan, tab):
    with closing(Server(plan, 0)) as server:
        threading.Thread(target=server.http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            tab.page.goto(server.url)
            yield tab.page
            assert not tab.errors
            assert all(url.removeprefix("blob:").startswith(server.url) for url in tab.requests)
        finally:
            server.http.shutdown()


def control_element(page, key, selector="[type=text]"):
    return page.locator(f'[data-key="{key}"] {selector}')


def type_in(page, key, text):
    control_element(page, key).select_text()
    page.keyboard.press("Backspace")
    page.keyboard.type(str(text))


def enter(page, key, text):
    type_in(page, key, text)
    page.keyboard.press("Enter")


def save_as(page, name):
    page.get_by_label("Name for this case").select_text()
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def settle(page):
    page.wait_for_selector("#plan[aria-busy=false]", state="attached")


def steps_in(page, column):
    """The steps of one column as the story gives them: those of one date in one lower-case sentence."""
    steps = []
    dates, texts = (page.locator(f"{column} .{part}").all_text_contents() for part in ("when", "step"))
    for when, text in zip(dates, texts, strict=True):
        steps.append((when, text.lower()) if when else (steps[-1][0], f"{steps.pop()[1][:-1]}; {text.lower()}"))
    return steps


def assert_shows(page, plan):
    settle(page)
    advisor, story, amounts, currency = plan.advisor, plan.story, amounts_of(plan), plan.scenario.currency

    def rows(kind, *cells):
        read = (
            "(rows, [kind, cells]) => rows.map(r => [r.dataset[kind], cells.map(c => r.querySelector(c).textContent)])"
        )
        return dict(page.eval_on_selector_all(f"[data-{kind}]", read, [kind, cells]))

    assert page.locator("#decision, #gain, #to-pay").all_text_contents() == [story.decision, story.gain, story.to_pay]
    assert page.text_content("#shown-case .gain") == gain_of(plan)
    assert page.text_content("#sureness").startswith(story.confidence)
    assert steps_in(page, "#shown-case") == [(when, text.lower()) for when, text in story.steps]
    spent = page.locator("#shown-case .amount b").all_text_contents()
    assert spent == [amounts.exact(year.total) for year in plan.verdict.years]
    assert rows("strategy", ".npv", ".gain") == {
        line.id: [amounts.npv(line.npv_cost), amounts.about(line.gain)] for line in advisor.strategies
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
