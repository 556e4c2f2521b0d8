"""Each vendor: the prices to take into the negotiation, the evidence, and an invoice to check."""

from collections.abc import Iterator

from npvplan.advice.result import VendorAdvice
from npvplan.report.page.blocks import Block, Card, Cards, Fold, Part, Row, Table, Tag, Text, pairs
from npvplan.report.page.material import Material
from npvplan.words import count, figure, percent

_MOST_TARGETED = 3
_SELLS = {"rows": "more records", "features": "more columns", "missing_values": "values for your gaps"}


def offers(view: Material) -> list[Block]:
    lead = (
        "The safe price is the highest at which the evidence supports buying. "
        "A walk-away price only breaks even on paper, and luck alone can give one."
    )
    return [Text(lead), *(_offer(view, *offer) for offer in view.vendors.items())] if view.vendors else []


def _offer(view: Material, name: str, vendor: VendorAdvice) -> Part:
    charts = [view.charts.get(f"{kind}:{name}") for kind in ("demand", "amounts", "matches")]
    best = view.result.strategy(vendor.best)
    use = (
        f"At the quote, its best use on paper is to {best.summary}{f' ({best.excluded})' * bool(best.excluded)}, "
        f"for a bill of {view.cash(vendor.bill)} in today's money. The best option without it is {vendor.against}."
    )
    use += f" The verdict is {view.choice.id}." * (view.choice.id not in (vendor.best, vendor.against))
    blocks: list[Block] = [
        Text(vendor.advice, "strong"),
        Cards(list(_prices(view, vendor))),
        Text(use),
        _matches(vendor),
    ]
    tags = [_standing(view, name), Tag(f"sells {_SELLS[vendor.sells]}")]
    return Part(name, [*blocks, *pairs(*charts, _invoice(view, vendor))], tags)


def _standing(view: Material, name: str) -> Tag:
    if view.vendors[name].chosen:
        return Tag("buy", "good")
    signings = (event.when for event in view.result.roadmap.events if (event.kind, event.subject) == ("sign", name))
    return next((Tag(f"the roadmap signs {when}") for when in signings), Tag("not now"))


def safe_basis(vendor: VendorAdvice) -> str:
    """A safe price can lie above the price at which buying for all breaks even."""
    is_targeted = vendor.targeted_walk_away is not None and (vendor.safe_price or 0) > (vendor.walk_away or 0)
    return f"a {vendor.unit}" + ", buying only where it pays" * is_targeted


def _prices(view: Material, vendor: VendorAdvice) -> Iterator[Card]:
    unit, is_proven = f"a {vendor.unit}", vendor.safe_price is not None or vendor.chosen
    if vendor.safe_price is not None:
        yield Card("Safe price", view.limit(vendor.safe_price), safe_basis(vendor), "good" if vendor.chosen else "warn")
    else:
        yield Card("Safe price", "As quoted" if vendor.chosen else "None", "", "good" if vendor.chosen else "warn")
    fees = vendor.all_in is not None and view.cash(vendor.all_in) != view.cash(vendor.quoted)
    yield Card("Quote", view.cash(vendor.quoted), unit + f"; {view.cash(vendor.all_in or 0)} with all fees" * fees)
    paper = "" if is_proven else ", on paper only"
    if vendor.walk_away is not None:
        how = "at the best amount" if vendor.sells == "rows" else "buying for all"
        yield Card("Walk away at", view.limit(vendor.walk_away), f"{unit}, {how}{paper}")
    if vendor.targeted_walk_away is not None:
        yield Card("Walk away at", view.limit(vendor.targeted_walk_away), f"{unit}, buying only where it pays{paper}")
    yield Card("Worth in all", view.limit(vendor.worth), f"over {view.span}{paper if vendor.worth else ''}")


def _matches(vendor: VendorAdvice) -> Text | None:
    if vendor.match_rate is None:
        return None
    if vendor.sells == "rows":
        return Text(f"It delivered {percent(vendor.match_rate)} of the largest order.")
    splits = [*vendor.match_by_batch.values(), *vendor.match_by_outcome.values()]
    if all(percent(rate) == percent(vendor.match_rate) for rate in splits):
        return Text(f"It found {percent(vendor.match_rate)} of the records, in every batch and for every outcome.")
    outcomes = "; ".join(f"{outcome} {percent(rate)}" for outcome, rate in vendor.match_by_outcome.items())
    low, high = (percent(end(vendor.match_by_batch.values())) for end in (min, max))
    return Text(
        f"It found {percent(vendor.match_rate)} of the records. By batch: {low} to {high}. By outcome: {outcomes}."
    )


def _invoice(view: Material, vendor: VendorAdvice) -> Table:
    invoice, periods = vendor.invoice, view.result.setting.periods
    rows = [
        Row(
            line.text,
            [
                "" if line.units is None else figure(line.units),
                "" if line.each is None else view.cash(line.each),
                view.cash(line.amount),
            ],
        )
        for line in invoice.lines
    ]
    when = f", {periods[invoice.period]}" if invoice.period < len(periods) else ""
    note = f"Under {invoice.strategy}. Check it against the vendor's own."
    note += " Units are averages, shown rounded." * any(line.units and line.units % 1 for line in invoice.lines)
    total = Row("Total", ["", "", view.cash(invoice.total)], chosen=True)
    return Table(f"The first invoice{when}", ["Item", "Units", "Each", "Amount"], [*rows, total], note)


def targeting(view: Material) -> list[Block]:
    result, parts = view.result, []
    for name in filter(result.targeting.__contains__, view.vendors):
        vendor, found = result.vendors[name], result.targeting[name]
        luck = " No price is safe for this vendor, so do not act on these figures alone."
        text = f"Under {found.strategy}." + luck * (vendor.safe_price is None and not vendor.chosen)
        parts.append(Part(name, [Text(text), *pairs(view.charts[f"targeting:{name}"], view.charts[f"deciles:{name}"])]))
    lead = (
        "A look-up pays only where it could change the decision. Before each batch, we estimate that gain "
        "for every record, and buy where it is likely to cover the price."
    )
    shown, rest = parts[:_MOST_TARGETED], parts[_MOST_TARGETED:]
    return [Text(lead), *shown, Fold(count(len(rest), "more vendor"), rest) if rest else None] if parts else []
