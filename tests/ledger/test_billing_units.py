"""Prices per thousand, and fees per true positive."""

import numpy as np
import pytest
from worlds import command, kinds, lines, monthly_by_hand, npvs, offered, on_disk, plan, records, world

from npvplan.errors import UserError
from npvplan.evidence.paired import residuals
from npvplan.ledger.blocks import blocks_of
from npvplan.planning.invoices import first_invoice
from npvplan.scenario import Price
from npvplan.workshop.panel import build_panel

ON_SUCCESS = {"each": 2, "per": "true_positive"}
SHARE = {"each": "0.08 * amount", "per": "true_positive"}


def bills(found, strategy="today+v"):
    return [period.data for period in lines(found)[strategy].periods]


def invoice(found):
    pricing, unit = found.advisor.pricings["v"], found.scenario.vendors["v"].unit
    first = first_invoice(pricing.best, pricing.bill, pricing.comparison.ledger.tariffs["v"], unit)
    return [(line.text, line.units, line.each, line.amount) for line in first.lines]


def accounts(found):
    ledger = found.advisor.comparison.ledger
    return {strategy.id: ledger.account(strategy) for strategy in ledger.grid.strategies}


def test_a_thousand_look_ups_cost_the_quoted_price():
    found = plan(monthly_by_hand(vendor={"price": {"each": 150, "per": "thousand"}}))
    assert bills(found) == pytest.approx([150] * 3) and lines(found)["today+v"].bought == {"v": 3000}
    assert invoice(found) == [("Thousand look-ups", 1, 150, 150)]
    assert invoice(found.what_if({"vendors.v.price.included": 500})) == [
        ("Included thousand look-ups", 0.5, 0, 0),
        ("Thousand look-ups", 0.5, 150, 75),
    ]
    controls = build_panel(found.what_if({"vendors.v.price.setup": 1e6})).controls
    assert controls["vendors.v.price.each"].unit == "per thousand look-ups"
    assert controls["vendors.v.price.included"].unit == "records a month"


def quote(lot, kind):
    steps = [{"up_to": 100, "each": lot * 1.0}, {"each": lot * 0.5}]
    prices = {"tiers": {"kind": kind, "steps": steps}} if kind else {"each": lot * 0.5}
    return prices | {"per": "thousand" if lot > 1 else "lookup", "included": 20, "minimum": 60, "rises": 0.2}


@pytest.mark.parametrize("kind", [None, "graduated", "volume"])
@pytest.mark.parametrize("case", ["projected", "dump", "sampled", "incumbent"])
def test_a_price_per_thousand_is_a_thousandth_of_it_per_record(case, kind):
    def planned(lot):
        dump = {"sells": "rows", "file": records(1), "amounts": [0.5], "delivery": "dump", "price": quote(lot, kind)}
        changes = {
            "projected": {"horizon": 15},
            "dump": {"vendors.rows": dump},
            "sampled": {"vendors.v.trial": {"sent": "amount > 90"}},
            "incumbent": {"vendors.v.current": {"price": quote(lot, kind), "ends_in": 2}},
        }
        return plan(offered(records(), buy=["all", "targeted"], price=quote(lot, kind)), changes[case])

    single, thousand = planned(1), planned(1000)
    assert npvs(thousand) == pytest.approx(npvs(single)) and "today+v:targeted" in npvs(single)
    for name, line in lines(single).items():
        assert lines(thousand)[name].bought == pytest.approx(line.bought)
        assert residuals(accounts(thousand)[name]) == pytest.approx(residuals(accounts(single)[name]))
    assert thousand.advisor.roadmap.gain == pytest.approx(single.advisor.roadmap.gain)
    assert [line[3] for line in invoice(thousand)] == pytest.approx([line[3] for line in invoice(single)])


def test_evi_reads_a_price_per_thousand_and_refuses_a_fee_on_success(tmp_path):
    records(1, months=1, each=50).to_csv(today := tmp_path / "today.csv", index=False)
    path = on_disk(world(), tmp_path)

    def ranked(price):
        return command("evi", path, today, "--vendor", "good", "--set", f"vendors.good.price={price}")

    single, thousand = ranked("{each: 0.5}"), ranked("{each: 500, per: thousand}")
    assert single.exit_code == 0 and thousand.stdout == single.stdout
    assert "sells look-ups by the record" in ranked("{each: 2, per: true_positive}").output


@pytest.mark.parametrize(
    ("changes", "caught", "bill"),
    [
        ({}, 200, 400),
        ({"capacity": 50.5}, 50.5, 101),
        ({"volume": 5000}, 1000, 2000),
        ({"vendors.v.price.included": 50}, 200, 300),
        ({"vendors.v.price.minimum": 500}, 200, 500),
        ({"vendors.v.price.each": "3 * one"}, 200, 600),
        ({"vendors.v.price.each": "3 * one", "vendors.v.price.minimum": 700, "volume": 500}, 100, 700),
        ({"vendors.v.trial": {"sent": "id < 500 or id > 1500"}}, 200, 400),
    ],
)
def test_a_fee_is_owed_for_each_true_positive(changes, caught, bill):
    found = plan(monthly_by_hand(vendor={"price": ON_SUCCESS}), changes)
    assert bills(found) == pytest.approx([bill] * 3)
    assert lines(found)["today+v"].bought == pytest.approx({"v": 3 * caught})
    assert sum(line[3] for line in invoice(found)) == pytest.approx(bill)
    assert found.result.vendors["v"].unit == "true positive"


def test_a_vendor_laid_over_a_rule_is_paid_for_what_the_second_layer_catches():
    found = plan(monthly_by_hand(vendor={"price": ON_SUCCESS}), {"models.today": {"decision": "one > 2"}})
    assert bills(found, "today-retuned+v") == pytest.approx([400] * 3)


@pytest.fixture(scope="module")
def frame():
    table = records()
    return table.assign(cases=1 + table["amount"] % 3, paid=table["amount"].where(table["y"] == 1))


@pytest.fixture(scope="module")
def shared(frame):
    """The vendor knows two kinds of records in three, and takes a share of a column that only positives have."""
    scenario = offered(frame, frame["kind"] != "a", price=SHARE | {"each": "cut * paid"}, trial="all")
    return plan(scenario, {"assume": {"cut": 0.08}, "data.weight": "cases", "data.id": "id"})


def test_a_formula_equals_a_naive_loop(frame, shared):
    run = accounts(shared)["today+v"].final_run
    names = run.history.records.keys["id"][run.history.timeline.scored_rows]
    flagged = {name for name, action in zip(names, run.decisions.actions(), strict=True) if action == 1}
    fees, caught = np.zeros((2, 6))
    for record in frame.itertuples():
        if record.id in flagged and record.y == 1 and record.kind != "a":
            fees[record.when.month - 3] += 0.08 * record.amount * record.cases
            caught[record.when.month - 3] += record.cases
    assert bills(shared) == pytest.approx(fees) and lines(shared)["today+v"].bought == {"v": caught.sum()}
    assert invoice(shared) == [
        ("True positives", caught[0], pytest.approx(fees[0] / caught[0]), pytest.approx(fees[0]))
    ]
    ledger, strategy = shared.advisor.comparison.ledger, accounts(shared)["today+v"].phases[0].strategy
    price = ledger.price("v")
    for other, usage in (price.scaled_units(2), 2 * fees), (price.at_flat_price(3), 3 * caught):
        assert ledger.repriced({"v": other}).account(strategy).bills["v"].usage == pytest.approx(usage)
    assert not ledger.repriced({"v": price.scaled_whole(0)}).account(strategy).data.total.any()


@pytest.mark.parametrize("changes", [{"assume.cut": 0.02}, {"vendors.v.price.each": "paid * cut / 4"}])
def test_a_new_number_in_a_fee_makes_no_fit(shared, changes):
    after = shared.what_if(changes)
    assert bills(after) == pytest.approx(np.array(bills(shared)) / 4) and after.study.fits_made == 0
    assert after.to_dict() == plan(shared.source.values, changes).to_dict()


def test_a_column_that_only_a_fee_reads_is_no_leak(shared):
    assert not any("leak" in kind for kind in kinds(shared))
    assert any("leak" in kind for kind in kinds(shared.what_if({"costs.true_positive": "0 if blank(paid) else 1"})))


def test_the_workshop_shows_a_formula_and_has_no_control_that_contradicts_it(shared):
    panel = build_panel(shared)
    assert panel.groups[0].read_only == {"Fee a true positive": "cut * paid"}
    assert {"vendors.v.price.each", "vendors.v.price.included"}.isdisjoint(panel.controls)
    assert "vendors.v.price.minimum" in panel.controls


RENEWED = {"vendors.v.current": {"price": {"each": 0}}}
OTHER = {"sells": "features", "columns": ["size"], "price": {"each": 0.5}}


@pytest.mark.parametrize(
    ("changes", "strategy"),
    [
        ({}, "today+v"),
        ({"capacity": 60.5}, "today+v"),
        ({"horizon": 20}, "today+v"),
        (RENEWED | {"vendors.w": OTHER}, "today+v+w:targeted"),
        (RENEWED | {"vendors.w": OTHER, "horizon": 20}, "today+v+w:targeted"),
        ({"vendors.w": OTHER | {"trial": {"sent": "amount > 90"}}}, "today+v+w"),
    ],
)
def test_a_fee_follows_the_flags_of_every_kind_of_run_and_is_in_the_residuals(frame, changes, strategy):
    account = accounts(plan(offered(frame, price=SHARE), changes))[strategy]
    free = accounts(plan(offered(frame, price=SHARE | {"each": 0}), changes))[strategy]
    fees = []
    for branch in account.discounted_branches():
        history = branch.spec.history
        amount = history.records.formula_inputs["amount"].to_numpy()[history.timeline.scored_rows]
        fees.append(0.08 * amount * branch.weight * (branch.actions == 1) * history.scored_outcome)
    assert account.npv_cost - free.npv_cost == pytest.approx(sum(fee.sum() for fee in fees))
    added = residuals(account) - residuals(free)
    assert added.sum() == pytest.approx(0, abs=1e-6) and added.std() > 1
    if strategy != "today+v+w":
        assert np.corrcoef(added, blocks_of(account.final_run.history).sums(sum(fees)))[0, 1] > 0.8


def test_a_fee_that_takes_back_every_saving_leaves_the_luck_of_the_outcomes():
    """With the outcome for sale at the cost of a miss, each record costs what it does when all are passed."""
    scenario = monthly_by_hand(vendor={"price": ON_SUCCESS | {"each": 100}}, discount=0.2)
    for changes in {}, {"vendors.v.trial": {"sent": "id < 500 or id > 1500"}}:
        found = accounts(plan(scenario, changes))
        assert found["today+v"].npv_cost == pytest.approx(found["always-pass"].npv_cost)
        apart = residuals(found["today+v"]) - residuals(found["always-pass"])
        assert apart.std() < 0.02 * residuals(found["always-pass"]).std()


def test_a_bill_held_at_its_minimum_adds_no_luck(shared):
    held, free = (accounts(shared.what_if({"vendors.v.price.minimum": 1e5, "assume.cut": cut})) for cut in (0.08, 0))
    assert residuals(held["today+v"]) == pytest.approx(residuals(free["today+v"]))


def test_the_roadmap_pays_the_formula(frame):
    found = plan(offered(frame, price=SHARE | {"each": "0.01 * amount"}), {"horizon": 12})
    assert found.advisor.roadmap.gain == pytest.approx(lines(found)["today+v"].gain) and found.advisor.roadmap.gain > 0
    assert found.what_if({"vendors.v.price.each": "1 * amount"}).advisor.roadmap.gain == pytest.approx(0)


@pytest.mark.parametrize(
    ("changes", "key", "words"),
    [
        ({"vendors.v.price.per": "hit"}, "price.each", "Only a price `per: true_positive`"),
        ({"vendors.v.price": {"each": "$5"}}, "price.each", "no currency sign"),
        ({"vendors.v.price.each": "amount **"}, "price.each", "cannot be read"),
        ({"vendors.v.price.each": "-2"}, "price.each", "negative"),
        ({"vendors.v.price.each": "amount - 100"}, "price.each", "negative for"),
        ({"vendors.v.price.each": "amount / 0"}, "price.each", "no value for"),
        ({"vendors.v.price.each": "amont"}, "price.each", "amount"),
        ({"vendors.v.price.each": "kind"}, "price.each", "holds text"),
        ({"vendors.v.price.each": "1 + period"}, "price.each", "`rises`"),
        ({"vendors.v.price.included": 5}, "price.included", "formula"),
        ({"vendors.v.price.tiers": {"kind": "volume", "steps": [{"each": 1}]}}, "price.tiers", "Keep one"),
        ({"vendors.v.price.fee_formula": "amount"}, "price.fee_formula", "no key named"),
        ({"vendors.v.buy": "targeted"}, "price.per", "cannot be targeted"),
        ({"vendors.v": {"sells": "rows", "price": ON_SUCCESS}}, "price.per", "by the row"),
        ({"vendors.v.current": {"ends_in": 2}}, "current.price", "its renewal can"),
        ({"costs": {"actions": {"a": {0: 0, 1: 5}, "b": {0: 1, 1: 0}}}}, "price.per", "two-class"),
    ],
)
def test_a_fee_that_cannot_be_billed_is_refused(frame, shared, changes, key, words):
    for planned in lambda: plan(offered(frame, price=SHARE), changes), lambda: shared.what_if(changes).to_dict():
        with pytest.raises(UserError, match=words) as refused:
            planned()
        assert f"vendors.v.{key}" in str(refused.value)


def test_a_price_keeps_its_own_unit():
    assert Price(each=150, per="thousand").at_flat_price(90).each == 90
    assert (Price(**SHARE).each, Price(**SHARE).fee_formula.text) == (1, "0.08 * amount")
    assert Price(each="2", per="true_positive").fee_formula is None
