"""The brief and the counter-offer. In `exact`, the vendor saves 8,000 a year on 1,000 look-ups, for three years."""

import datetime
import re
from pathlib import Path

import numpy as np
import pytest
from worlds import by_hand, monthly_by_hand, offered, plan, records, world

import npvplan
from npvplan.report.wording.brief import brief_sections
from npvplan.report.wording.numbers import at_most, money
from npvplan.report.wording.offer import offer_sections

YEARS = 1 + 1 / 1.1 + 1 / 1.21
DAY = datetime.date(2030, 3, 4)
FLOORS = {"require": {"precision": 0.9, "recall": 0.9}}
TIERS = {"kind": "graduated", "steps": [{"up_to": 600, "each": 0.3}, {"each": 0.2}]}


@pytest.fixture(scope="module")
def exact():
    return plan(by_hand(), {"currency": "USD", "vendors.vendor.buy": "all"})


@pytest.fixture(scope="module")
def noisy():
    return plan(world())


@pytest.fixture(scope="module")
def half_matched():
    frame = records()
    return plan(offered(frame, np.arange(len(frame)) % 2 == 0, trial="all"))


def text(sections):
    return "\n".join(
        line for s in sections for line in (s.heading, *s.text, *(" | ".join(row) for row in (s.headers, *s.rows)))
    )


def papers(found, vendor="vendor"):
    """The brief and the counter-offer, and then their texts."""
    brief, offer = found.negotiate(vendor), found.counter_offer(vendor, DAY)
    return brief, offer, text(brief_sections(brief)), text(offer_sections(offer))


def quoting(found, price, vendor="vendor", **changes):
    return papers(found.what_if({f"vendors.{vendor}.price": price, **changes}), vendor)


def test_the_brief_says_where_to_open_aim_and_stop_with_one_walk_away(noisy):
    brief, offer, said, _ = papers(noisy, "good")
    terms = brief.vendor.negotiation
    assert terms.opening == offer.opening < terms.target < terms.safe <= terms.walk_away
    figures = dict(re.findall(r"^(Open|Aim|Safe|Walk away|Quote): .* \| (.*)$", said, re.MULTILINE))
    limits = [at_most(limit, "USD") for limit in (terms.safe, terms.walk_away)]
    assert list(figures.values()) == ["$0.40", "$0.45", *limits, "$0.50"]
    assert brief.vendor.walk_away < terms.walk_away and said.count("Walk away") == 1
    assert brief.ways[-1].up_to == terms.walk_away and "only where it pays" in brief.ways[-1].summary
    assert ("changes with the price" in said) == (len(brief.ways) > 1)


def test_the_alternative_buys_nothing_that_is_called_worthless(noisy):
    brief = noisy.negotiate("good")
    assert noisy.result.vendors["junk"].status == "no_signal" and "junk" not in brief.alternative
    assert brief.alternative == noisy.result.strategy(brief.vendor.against).summary
    assert brief.gain == pytest.approx(brief.alternative_cost - noisy.result.strategy(noisy.verdict.choice).npv_cost)


def test_a_vendor_with_no_signal_gets_no_price(noisy):
    brief, offer, said, sent = papers(noisy, "junk")
    assert not brief.is_priced and "$" not in said and "larger free trial" in said
    assert offer.offered is None and "our offer" not in sent and "A look-up | $0.01" in sent


def test_a_licence_only_quote_gets_a_lower_licence(exact):
    brief, offer, said, sent = quoting(exact, {"licence": 5000})
    assert (offer.key, offer.opening, offer.asks) == ("licence", 4000, [])
    assert "Licence, a year | $5,000 | $4,000" in sent and "$0" not in sent and "no licence" not in said.lower()
    assert brief.vendor.negotiation.walk_away == pytest.approx(8000)


def test_the_fee_that_is_negotiated_is_not_also_waived(exact):
    assert quoting(exact, {"licence": 5000, "each": 0.1, "setup": 50})[1].asks == ["no setup fee"]
    assert quoting(exact, {"licence": 50, "each": 3})[1].asks == ["no licence"]


def test_a_vendor_that_alone_meets_the_floors_gets_terms_and_no_gain_is_shown(exact):
    brief, offer, said, sent = quoting(exact, {"each": 20}, **FLOORS)
    assert offer.offered == [16] and "A look-up | $20.00 | $16.00" in sent
    assert not brief.has_alternative and "There is none" in said
    assert not any(words in said for words in ("The gain over", "most to pay", "break even", "Walk away"))


def test_a_vendor_that_only_the_roadmap_signs_with_gets_terms_and_a_start_date():
    found = npvplan.plan(Path(__file__).parents[2] / "scenarios/roadmap/roadmap.yaml", jobs=1)
    brief, offer, said, sent = papers(found, "devices")
    signing = next(event for event in found.result.roadmap.events if event.text.startswith("sign for the device"))
    assert offer.offered == [0.24, 0.16] and f"would sign {signing.when}." in sent
    assert "device" not in brief.alternative and "put the quarterly model to work" in brief.alternative
    assert brief.gain == pytest.approx(brief.alternative_cost - found.result.roadmap.npv_cost)
    assert brief.worth == pytest.approx(brief.gain + brief.bill)
    assert "Press first for this: no minimum." in said


@pytest.mark.parametrize(
    ("price", "rows"),
    [
        ({"each": 149.5, "per": "thousand"}, ["A thousand look-ups | $149.50 | $119.60"]),
        ({"each": 1.255}, ["A look-up | $1.255 | $1.004"]),
        (
            {"tiers": TIERS},
            ["graduated", "up to 600 look-ups a year | $0.30 | $0.24", "over 600 look-ups a year | $0.20 | $0.16"],
        ),
        ({"each": "2 * one", "per": "true_positive"}, ["A true positive | 2 * one | 80% of (2 * one)"]),
        (
            {"each": 3, "included": 12, "minimum": 100.25, "setup": 99.5, "rises": "3.25%", "term": 2, "exit": 1234.5},
            [
                *("included, a year | 12 | 12", "Minimum, a year | $100.25 | waived", "Setup | $99.50 | waived"),
                *("rise | 3.25% | none", "Term | 2 years | shorter", "Exit fee | $1,234.50 | $1,234.50"),
            ],
        ),
    ],
)
def test_the_counter_offer_is_dated_and_quotes_the_terms_as_typed(exact, price, rows):
    sent = quoting(exact, price)[3]
    assert [row for row in ["4 March 2030", *rows] if row not in sent] == []


def test_the_date_is_today_by_default(exact):
    before = datetime.date.today()
    assert before <= exact.counter_offer("vendor").date <= datetime.date.today()


def test_the_brief_shows_the_tiers_or_the_formula_at_each_figure(exact):
    said = quoting(exact, {"tiers": TIERS})[2]
    assert re.search(r"Up to 600 look-ups a year \| \$0.24 \| \$0.27 \| \S+ \| \$9.23 \| \$0.30", said)
    _, offer, said, _ = quoting(exact, {"each": "2 * one", "per": "true_positive"})
    assert "Aim | 90% of (2 * one)" in said and (offer.quoted, offer.offered) == ([2], [1.6])


@pytest.mark.parametrize(("price", "is_asked"), [({"each": 0.2}, True), ({"each": 0.2, "per": "hit"}, False)])
def test_only_a_quote_that_bills_misses_gets_the_advice_to_pay_per_hit(half_matched, price, is_asked):
    brief, _, said, sent = quoting(half_matched, price, "v")
    assert "low_match_rate" in [finding.kind for finding in brief.findings]
    assert ("pay per hit" in said, "pay per hit" in sent) == (is_asked, is_asked)


def test_paying_per_hit_is_worth_the_same_by_the_thousand(half_matched):
    (single,), (thousand,) = (
        quoting(half_matched, price, "v")[0].concessions for price in ({"each": 0.2}, {"each": 200, "per": "thousand"})
    )
    assert thousand.worth == pytest.approx(single.worth) and thousand.in_unit == pytest.approx(1000 * single.in_unit)
    assert single.in_unit == pytest.approx(0.18, rel=0.01)  # half are hits, so the target may double


def test_a_concession_is_valued_on_the_same_look_ups_where_they_are_targeted(half_matched):
    brief = quoting(half_matched, {"each": 1, "setup": 100}, "v", **{"vendors.v.buy": "targeted"})[0]
    worths = {ask.name: ask.worth for ask in brief.concessions}
    assert worths == pytest.approx({"pay per hit": (brief.bill - 100) / 2, "no setup fee": 100})


def test_what_each_concession_and_column_is_worth(exact):
    price = {"each": 9, "setup": 5000, "term": 4, "minimum": 100}
    brief, _, said, _ = quoting(exact, price, **{"vendors.vendor.columns": ["when", "truth"], "horizon": 3})
    assert brief.break_even_discount == pytest.approx(1 - 8000 * YEARS / (9000 * YEARS + 5000 + 100 / 1.1**3))
    worths = {"no setup fee": 5000, "no minimum": 100 / 1.1**3, "a shorter term": 100 / 1.1**3}
    assert {concession.name: concession.worth for concession in brief.concessions} == pytest.approx(worths)
    assert [ask.in_unit for ask in brief.concessions] == pytest.approx([w / 1000 / YEARS for w in worths.values()])
    assert "If they agree to no setup fee, that is worth $5,000, or $1.83 a look-up: pay up to that much more" in said
    columns = [(c.column, round(c.alone / YEARS), round(c.needed / YEARS)) for c in brief.columns]
    assert columns == [("truth", 20_000, 20_000), ("when", 0, 0)]


def test_asks_that_save_nothing_are_sent_but_called_chips(exact):
    brief, offer, said, _ = quoting(exact, {"each": 3, "minimum": 100, "setup": 10})
    assert offer.asks == ["no minimum", "no setup fee"]
    assert ([ask.name for ask in brief.concessions], brief.chips) == (["no setup fee"], ["no minimum"])
    assert "Bargaining chips: no minimum." in said


def test_what_we_could_give():
    found = plan(monthly_by_hand(vendor={"price": {"each": 3}}, horizon=18))
    gifts = {gift.name: gift.at_target for gift in found.negotiate("v").to_give}
    assert gifts == {"a minimum of 2,700 a month": 0, "a term of 12 months": 0}


def test_the_brief_says_when_the_budget_is_the_limit(exact):
    brief, offer, said, _ = quoting(exact, {"each": 3}, budget=2000)
    assert brief.vendor.status == "over_budget" and brief.budget_sets_walk_away and not brief.fits_budget
    assert offer.opening < brief.vendor.negotiation.walk_away == pytest.approx(2)
    assert "the budget that sets the walk-away" in said
    assert not quoting(exact, {"each": 3}, budget=20_000)[0].budget_sets_walk_away


@pytest.mark.parametrize(
    ("changes", "instead"), [({"budget": 0}, "until the budget"), ({"vendors.vendor.price.lead_time": 5}, "earlier")]
)
def test_where_no_price_would_do_the_brief_says_what_to_ask_for(exact, changes, instead):
    brief, offer, said, _ = quoting(exact, {"each": 3}, **changes)
    assert instead in brief.instead and "Where to open" not in said and offer.offered is None


def test_a_free_vendor_is_signed_with_as_quoted(exact):
    brief, offer, _, sent = quoting(exact, {"each": 0})
    assert brief.instead and offer.offered == [0] and "We propose" in sent


def test_the_counter_offer_depends_on_no_limit_of_ours(exact):
    offers = [exact.what_if({"costs.false_positive": cost}).counter_offer("vendor", DAY) for cost in (10, 11, 3, 0.1)]
    assert offers[0] == offers[1] and offers[0].offered == [2.4] and offers[2].offered == [0.3]
    assert offers[3].offered is None and {tuple(offer.asks) for offer in offers} == {("no setup fee",)}


@pytest.mark.parametrize("seed", range(12))
def test_the_offer_is_the_briefs_opening_and_shows_no_limit(noisy, seed):
    rng = np.random.default_rng(seed)
    each = round(10 ** rng.uniform(-1, 0.7), 3)
    steps = [{"up_to": 250, "each": each}, {"each": round(0.7 * each, 3)}]
    main = [{"each": each}, {"tiers": {"kind": "volume", "steps": steps}}, {"licence": round(5000 * each)}]
    others = {"setup": int(rng.integers(50, 500)), "minimum": int(rng.integers(20, 90)), "term": 3, "rises": 0.03}
    price = main[seed % 3] | {key: value for key, value in others.items() if rng.random() < 0.5}
    brief, offer, _, sent = quoting(noisy, price, "good")
    terms = brief.vendor.negotiation
    assert offer.opening == terms.opening is not None
    share = 1 if terms.key not in ("each", "scale") else terms.opening / terms.quote
    assert offer.offered == pytest.approx([share * quoted for quoted in offer.quoted])
    assert sorted(offer.asks) == sorted([*brief.chips, *(ask.name for ask in brief.concessions)])
    scales = offer.quoted if terms.key == "scale" else [1]
    secrets = [by * limit for limit in (terms.target, terms.safe, terms.walk_away) if limit for by in scales]
    secrets += [brief.worth, brief.gain, brief.alternative_cost]
    spelt = {spell(secret, "USD") for secret in secrets for spell in (money, at_most)}
    assert not spelt & set(re.findall(r"\$[\d,.]*\d", sent))
    assert not any(word in sent for word in ("junk", "today", "made-up"))
