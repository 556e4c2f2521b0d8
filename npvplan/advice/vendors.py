"""Each vendor's entry in the result."""

import numpy as np

from npvplan.advice.audit import matching
from npvplan.advice.prices import Haggle
from npvplan.advice.result import Invoice, InvoiceLine, VendorAdvice
from npvplan.advice.standing import Standing
from npvplan.ledger.book import Ledger
from npvplan.scenario import Strategy
from npvplan.words import at_most, money


def advised(haggle: Haggle, curves: bool = True) -> VendorAdvice:
    standing, name = haggle.standing, haggle.vendor
    ledger, vendor = standing.ledger, standing.ledger.scenario.vendors[name]
    bill, rates = ledger.account(haggle.best).bills[name], matching.rates(ledger.board.history, ledger.scenario, name)
    return VendorAdvice(
        sells=vendor.sells,
        unit=vendor.unit,
        advice=advice(haggle),
        chosen=name in standing.choice.vendors,
        match_rate=rates.overall,
        match_by_batch=rates.by_batch,
        match_by_outcome=rates.by_outcome,
        quoted=haggle.quoted,
        all_in=float(bill.cash.total.sum() / bill.units.sum()) if bill.units.any() else None,
        best=haggle.best.id,
        bill=haggle.bill(haggle.best),
        against=haggle.against.id,
        worth=haggle.worth,
        walk_away=haggle.walk_away,
        targeted_walk_away=haggle.targeted_walk_away,
        safe_price=haggle.safe_price,
        demand=haggle.demand() if curves else [],
        amounts=haggle.amounts() if curves else [],
        invoice=first_invoice(ledger, haggle.best, name),
    )


def advice(haggle: Haggle) -> str:
    standing, name = haggle.standing, haggle.vendor
    currency, unit = standing.ledger.scenario.currency, standing.ledger.scenario.vendors[name].unit
    quote = f"the quote is {money(haggle.quoted, currency)}"
    if haggle.is_sole:
        return f"Only options with this vendor meet your limits, so there is no walk-away price; {quote} a {unit}."
    if haggle.is_unlimited and name in standing.choice.vendors:
        return "Buy on these terms: the included units cover the volume, so the unit price does not matter."
    if haggle.safe_price is not None:
        how = " (at that price, only where it pays)" if haggle.at(haggle.safe_price).choice.targeted else ""
        unsigned = haggle.quoted <= haggle.safe_price and name not in standing.choice.vendors
        caution = " At the quote itself the evidence falls just short, so take this limit as rough." * unsigned
        return f"Safe to buy at up to {at_most(haggle.safe_price, currency)} a {unit}{how}; {quote}.{caution}"
    if name in haggle.free.choice.vendors:
        worth = at_most(haggle.worth, currency)
        if name in Standing(haggle.at(0.0).ledger, budget=None).choice.vendors:
            cause = "its fixed fees do not fit the budget from the start"
        else:
            cause = "not provably by more than its fixed fees" if haggle.hopefuls else "not enough for the fixed fees"
        return f"No unit price is safe: the data helps, but {cause}. It is worth {worth} in all."
    return f"No evidence of value, even for free; {quote} a {unit}."


def first_invoice(ledger: Ledger, strategy: Strategy, vendor: str) -> Invoice:
    bill, price, tariff = ledger.account(strategy).bills[vendor], ledger.price(vendor), ledger.tariff(vendor)
    unit = ledger.scenario.vendors[vendor].unit
    units = float(bill.units[bill.first]) if bill.first < len(bill.units) else 0.0
    fees = {"Setup, on signing": price.setup, "Back file": price.history, "Licence, first year": price.licence}
    lines = [InvoiceLine(text, None, None, fee) for text, fee in fees.items() if fee]
    if price.included:
        lines.append(InvoiceLine(f"Included {unit}s", min(units, price.included), 0.0, 0.0))
    lines += [InvoiceLine(f"{unit.capitalize()}s", used, each, used * each) for used, each in tariff.by_step(units)]
    if top_up := float(tariff.charge(np.array(units)) - tariff.listed(np.array(units))):
        lines.append(InvoiceLine("Top-up to the minimum", None, None, top_up))
    return Invoice(strategy.id, bill.first, lines, sum(line.amount for line in lines))
