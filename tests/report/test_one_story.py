"""Over random scenarios, every output gives the same advice and the same figures."""

import io
import re
from dataclasses import astuple
from html import unescape

import numpy as np
import openpyxl
import pytest
from worlds import changed, plan, records, world

from npvplan.report.page import report_page
from npvplan.report.terminal import show_plan
from npvplan.report.wording.advice import advised
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.brief import brief_sections
from npvplan.report.wording.offer import offer_sections
from npvplan.report.wording.story import Story
from npvplan.report.workbook import workbook
from npvplan.workshop.cases import Case

REFUSED = re.compile(r"too dear|no evidence|no (unit )?price (is|to be) safe|too unsure|no offer|name no price", re.I)
KEY_OR_ID = re.compile(r"`|\b(vendors|models|assume|costs|data)\.[a-z]|\w[+>]\w|:targeted|-retuned|always-")
PRICES = [
    {"each": {"low": 0.1, "likely": 0.5, "high": 4}},
    {"each": 2, "per": "hit", "setup": 900},
    {"licence": 3000, "term": 18, "lead_time": 2, "rises": 0.1},
    {"each": 0.2, "minimum": 700, "exit": 200},
    {"each": 9},
]


def random_scenario(seed):
    """Floors, budgets, lead times, licences, incumbents, profits, claims, and sometimes no vendor at all."""
    rng = np.random.default_rng(seed)

    def any_of(*options):
        return options[rng.integers(len(options))]

    frame = records(seed, months=6, each=any_of(150, 400), signal=any_of(0.7, 2)).eval("more = signal + 2 * noise")
    vendors = {
        name: {"sells": "features", "columns": [column], "price": any_of(*PRICES)}
        for name, column in (("acme", "signal"), ("zenith", "more"))[: any_of(0, 1, 1, 2, 2)]
    }
    if vendors and any_of(False, False, True):
        vendors["acme"]["current"] = {"price": {"each": 0.4}, "ends_in": any_of(0, 3), "feeds": []}
    if any_of(False, False, False, True):
        vendors["hope"] = {"sells": "features", "claims": {"auc_gain": 0.03}, "price": any_of(*PRICES)}
    profits = {"true_negative": -30, "false_positive": 0, "false_negative": "miss"}
    horizon = any_of(None, 12, 30, 30)
    changes = {
        "vendors": vendors,
        "assume": {"miss": any_of(50, {"low": 20, "likely": 50, "high": 90})},
        "costs": any_of({"false_positive": 10, "false_negative": "miss"}, profits),
        "models.fresh": {"learner": "logistic", "features": ["x", "size"], "build": any_of(500, 9000, 90000)},
        "models.fresh.lead_time": any_of(0, 3),
        "require": any_of(None, None, None, {"recall": 0.9}, {"precision": 0.6}),
        "horizon": horizon,
        "volume": horizon and any_of(None, {"start": 150, "growth": "200%"}),
        "budget": any_of(None, None, 4000, [1500, 12000, 40000]),
        "sweep": {"price": [1]},
    }
    return changed(world(frame), changes)


@pytest.fixture(scope="module", params=range(16))
def found(request):
    return plan(random_scenario(request.param))


def text_of(sections):
    return " ".join(str(part) for section in sections for part in astuple(section))


def test_a_vendor_that_the_plan_signs_is_never_refused(found):
    result, story = found.result, Story.of_result(found.result)
    signed = {step.subject for step in result.verdict.steps if step.kind in ("sign", "renew")}
    for name, vendor in result.vendors.items():
        if name not in signed:
            assert vendor.status not in ("buy", "renew") and (
                vendor.is_kept_untested or not vendor.is_in_plan(result.verdict)
            )
            continue
        papers = brief_sections(found.negotiate(name)), offer_sections(found.counter_offer(name))
        assert vendor.is_in_plan(result.verdict) and any(line.lower().startswith(name) for line in story.prices)
        assert not REFUSED.search(" ".join([vendor.advice, *map(text_of, papers)]))


def test_what_there_is_to_pay_is_the_plans_spending(found):
    result, verdict = found.result, found.verdict
    periods = result.roadmap.periods if verdict.roadmap else result.strategy(verdict.choice).periods
    by_year = np.bincount(np.arange(len(periods)) // 12, [period.data + period.model for period in periods])
    assert [year.total for year in verdict.years] == pytest.approx(by_year)
    total = Amounts.of(result.setting, verdict).exact(by_year.sum())
    assert Story.of_result(result).to_pay.startswith(f"You pay {total} " if by_year.any() else "There is nothing")


def test_the_story_holds_no_key_and_no_id(found):
    assert not KEY_OR_ID.search(str(astuple(Story.of_result(found.result))))


def words_in(html):
    return " ".join(
        unescape(re.sub(r"<[^>]*>", " ", re.sub(r"(?s)<style.*?</style>|</?(span|wbr)[^>]*>", "", html))).split()
    )


def test_every_output_gives_one_decision_one_gain_and_one_bill(found, capsys):
    result, verdict, amounts = found.result, found.verdict, Amounts.of(found.result.setting, found.verdict)
    story, case, html = Story.of_result(result), Case.of(found, {}), report_page(result, found.provenance)
    first_page = words_in(re.search(r'(?s)<header id="verdict">.*?</header>', html)[0])
    book = openpyxl.load_workbook(io.BytesIO(workbook(result, found.provenance)), data_only=True)
    cells = [cell for row in book.worksheets[0].iter_rows(values_only=True) for cell in row if cell is not None]
    show_plan(result)
    terminal, sheet = " ".join(capsys.readouterr().out.split()), " ".join(map(str, cells))
    gain, bill = advised(verdict).gain, sum(year.total for year in verdict.years)
    shared = [story.decision, story.next_step, story.gain, *([amounts.exact(bill)] if bill else [])]
    for output in (first_page, terminal, sheet, " ".join(case.story.sentences)):
        assert [text for text in shared if text not in output] == []
    assert not KEY_OR_ID.search(first_page) and case.gain == amounts.about(gain)
    assert not gain or any(cell == pytest.approx(gain) for cell in cells if isinstance(cell, float | int))
    for name in {step.subject for step in verdict.steps if step.kind in ("sign", "renew")}:
        about_it = [part for part in html.split("<h3")[1:] if words_in(f"<h3{part}").lower().startswith(name)]
        assert about_it and not REFUSED.search(words_in(about_it[0].split("</section>")[0]))
