"""What must hold for every key of a quote. The keys come from the schema, so a new one is tried at once."""

from itertools import pairwise

import numpy as np
import pytest
from worlds import by_hand, lines, plan, records, world

from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price
from npvplan.scenario.price import FEES, Due
from npvplan.workshop.panel import build_panel

YEARS = 1 + 1 / 1.1 + 1 / 1.21
NUMBERS = [key for key in Price.model_fields if key not in ("per", "tiers", "fee_formula")]
VALUES = {"each": 2, "rises": 0.5, "term": 2, "lead_time": 1}


def quote_with(key):
    """A unit price of 3 for 1,000 units a year, and a value for the key that makes a difference to that."""
    return {"each": 3, key: VALUES.get(key, 4000 if key == "minimum" else 400)}


@pytest.fixture(scope="module")
def exact():
    return plan(by_hand(), {"vendors.vendor.buy": "all"})


@pytest.mark.parametrize("key", NUMBERS)
def test_the_charge_is_straight_between_its_kinks(key):
    tariff = Tariff(Price(**quote_with(key)))
    for low, high in pairwise(sorted({0, *tariff.kinks, 1e5})):
        charges = tariff.charge(np.linspace(low, high, 2001)[1:-1])
        assert np.diff(charges, 2) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("key", NUMBERS)
def test_a_key_is_billed_listed_waived_and_can_be_changed_in_the_workshop(key, exact):
    found = exact.what_if({"vendors.vendor.price": quote_with(key)})
    pricing, invoice = found.advisor.pricings["vendor"], found.advisor.vendor("vendor").invoice
    assert invoice.total == pytest.approx(pricing.bill.cash.total[: invoice.period + 1].sum())
    assert min(line.amount for line in invoice.lines) >= 0
    assert not pricing.fixed.if_free.ledger.account(pricing.best).data.total.any()
    assert f"vendors.vendor.price.{key}" in build_panel(found).controls


@pytest.mark.parametrize("fee", FEES)
def test_each_fee_is_charged_when_it_is_due_and_waived_in_the_vendors_worth(fee):
    found = plan(by_hand(), {"vendors.vendor.price": {fee: 100, "lead_time": 1}, "vendors.vendor.buy": "all"})
    ledger, by_id = found.advisor.comparison.ledger, {s.id: s for s in found.advisor.backtest.grid.strategies}
    account = ledger.account_of([(0, by_id["today"]), (1, by_id["today+vendor"]), (2, by_id["today"])])
    period = {Due.ON_SIGNING: 0, Due.ON_LEAVING: 2}.get(FEES[fee], 1)
    assert account.data.total.tolist() == [100 * (at == period) for at in range(3)]
    assert found.result.vendors["vendor"].worth == pytest.approx(8000 * (YEARS - 1))


def test_look_ups_for_a_late_dump_pay_that_years_price():
    dump = {"sells": "rows", "file": records(1), "amounts": [0.2], "delivery": "dump", "price": {"lead_time": 14}}
    changes = {"vendors.junk": dump, "vendors.good.price": {"each": 1, "rises": "100%"}, "horizon": 20}
    bills = [period.data for period in lines(plan(world(), changes))["today+good+junk:0.2"].periods]
    assert bills[11:16] == pytest.approx([400, 800, 800, 2 * (400 + 0.2 * 6 * 400), 800])
