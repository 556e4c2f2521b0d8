"""Lays out a vendor's first invoice, line by line."""

import numpy as np

from npvplan import result
from npvplan.decision.strategies import Strategy
from npvplan.ledger.accounts import Bill
from npvplan.ledger.tariffs import Tariff
from npvplan.report.wording import vendors as vendor_words
from npvplan.scenario.price import Due


def first_invoice(strategy: Strategy, bill: Bill, tariff: Tariff, unit: str) -> result.Invoice:
    """Returns what a strategy is billed in the period of the first delivery, with the fees paid on signing."""
    price = tariff.price
    units, chargeable = (
        float(by_period[bill.first : bill.first + 1].sum()) for by_period in (bill.units, bill.chargeable)
    )
    fees, words = price.fees(*(due for due in Due if due is not Due.ON_LEAVING)), vendor_words.FEE_WORDS
    fees.pop("minimum", None)  # the units count towards it, so only a top-up is listed
    lines = [result.InvoiceLine(words[key].invoice, None, None, fee) for key, fee in fees.items()]
    if price.included:
        free = min(units, price.included) / price.units_priced
        lines.append(result.InvoiceLine(vendor_words.units_line(unit, True), free, 0.0, 0.0))
    listed = float(tariff.listed(np.array(chargeable)))
    at_the_mean_fee = [(units, listed / units if units else 0.0)]
    for used, each in at_the_mean_fee if price.fee_formula else tariff.by_tier(units):
        lines.append(result.InvoiceLine(vendor_words.units_line(unit, False), used, each, used * each))
    if top_up := float(tariff.charge(np.array(chargeable))) - listed:
        lines.append(result.InvoiceLine(words["minimum"].invoice, None, None, top_up))
    return result.Invoice(strategy.id, bill.first, lines, sum(line.amount for line in lines))
