"""What to pay each vendor, and the first bill."""

from npvplan.advice.result import Result, VendorAdvice
from npvplan.report.cells import no_limit
from npvplan.report.workbook.assumptions import rate_notice, unit
from npvplan.report.workbook.sheets import Cell, Column, Live, Sheet

_PRICES = [
    Column("Vendor", "prose"),
    Column("Match rate", "share"),
    Column("Quoted unit price", "price"),
    Column("Safe price", "price", fixed=True),
    Column("Walk-away price", "price", fixed=True),
    Column("Walk-away if targeted", "price", fixed=True),
    Column("Worth in all, PV", fixed=True),
    Column("Bill at the quote, PV", fixed=True),
    Column("Unit", "text"),
    Column("Best strategy with it", "prose", fixed=True),
    Column("Best without it", "prose", fixed=True),
]
_BILL = [Column("Item", "prose"), Column("Units", "units"), Column("Each", "price"), Column("Amount")]


def write(sheet: Sheet, result: Result) -> None:
    sheet.title("Vendors")
    if not result.vendors:
        sheet.paragraph("No vendor is on offer in this scenario.")
        return
    sheet.paragraph(
        f"{unit(result.setting)}The safe price is the highest at which the evidence supports buying. At the walk-away "
        "price, buying breaks even on paper; a vendor of noise can have one by luck."
    )
    rate_notice(sheet, result.setting, "Grey figures and the advice")
    sheet.headings(_PRICES)
    for name, vendor in result.vendors.items():
        limits = (vendor.safe_price, vendor.walk_away, vendor.targeted_walk_away)
        prices: list[Cell] = [no_limit(vendor) if price is None else price for price in limits]
        rest: list[Cell] = [vendor.worth, vendor.bill, vendor.unit, vendor.best, vendor.against]
        sheet.line(_PRICES, [name, vendor.match_rate, vendor.quoted, *prices, *rest], bold=vendor.chosen)
    for name, vendor in result.vendors.items():
        _first_bill(sheet, name, vendor)


def _first_bill(sheet: Sheet, name: str, vendor: VendorAdvice) -> None:
    invoice = vendor.invoice
    sheet.section(name)
    sheet.paragraph(vendor.advice, "prose")
    if not invoice.lines:
        return
    sheet.paragraph(f"The first bill under {invoice.strategy}, in period {invoice.period}, undiscounted:")
    sheet.headings(_BILL)
    first = sheet.row
    for line in invoice.lines:
        amount = line.amount if line.units is None else Live(f"=B{sheet.row}*C{sheet.row}", line.amount)
        sheet.line(_BILL, [line.text, line.units, line.each, amount])
    sheet.line(_BILL, ["Total", None, None, Live(f"=SUM(D{first}:D{sheet.row - 1})", invoice.total)], bold=True)
