"""The Vendors sheet: what to pay each vendor, and the first bill."""

from npvplan.report.wording.advice import THE_ROADMAP
from npvplan.report.wording.numbers import capital
from npvplan.report.wording.terms import MEANINGS, VendorTerms, invoice_basis
from npvplan.report.wording.vendors import no_limit
from npvplan.report.workbook import finding_out
from npvplan.report.workbook.assumptions import currency_note, write_rate_notice
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result, VendorAdvice

_BILL_COLUMNS = [
    SheetColumn("Item", CellStyle.WRAPPED),
    SheetColumn("Units"),
    SheetColumn("Each", CellStyle.PRICE),
    SheetColumn("Amount"),
]


def write(sheet: SheetWriter, result: Result) -> None:
    """Writes the Vendors sheet: one table of prices, and then each vendor's advice and first bill."""
    sheet.title("Vendors")
    if not result.vendors:
        sheet.paragraph("No vendor is on offer in this scenario.")
        return
    sheet.paragraph(f"{currency_note(result.setting)}{MEANINGS} The worth and the bill are for its best use.")
    write_rate_notice(sheet, result.setting, "Grey figures and the advice")
    sheet.headings(_price_columns(CellStyle.PRICE))
    for name, vendor in result.vendors.items():
        terms = VendorTerms(vendor, result.setting.currency)
        figures = terms.figures
        ladder = (figures.quote, figures.opening, figures.target, figures.safe, figures.walk_away)
        prices: list[CellContent] = [no_limit(vendor) if price is None else price for price in ladder]
        deal = vendor.on_roadmap or vendor
        worth: CellContent = no_limit(vendor) if vendor.is_kept_untested else deal.worth
        best, against = (result.strategy(one).shown_as for one in (vendor.best, vendor.against))
        if vendor.on_roadmap:
            best, against = THE_ROADMAP, f"{THE_ROADMAP} without it"
        details: list[CellContent] = [vendor.match_rate, worth, deal.bill, best, against]
        if vendor.is_claimed:  # these columns hold only what was measured
            details = [None, f"see {finding_out.NAME}", None, None, against]
        columns = _price_columns(CellStyle.SHARE if terms.is_scale else CellStyle.PRICE)
        label, is_in_plan = result.setting.names.vendor(name), vendor.is_in_plan(result.verdict)
        sheet.write_row(columns, [label, *prices, terms.basis, terms.status, *details, name], bold=is_in_plan)
    for name, vendor in result.vendors.items():
        _write_first_bill(sheet, name, vendor, result)


def _price_columns(style: CellStyle) -> list[SheetColumn]:
    """Returns the columns of the table of prices. `style` is that of the negotiation's figures."""
    return [
        SheetColumn("Vendor", CellStyle.WRAPPED),
        SheetColumn("Quote", style),
        *(SheetColumn(name, style, fixed=True) for name in ("Opening", "Target", "Safe price", "Walk-away price")),
        SheetColumn("Unit", CellStyle.TEXT),
        SheetColumn("Status", CellStyle.TEXT, fixed=True),
        SheetColumn("Match rate", CellStyle.SHARE),
        SheetColumn("Worth in all, PV", fixed=True),
        SheetColumn("Bill at the quote, PV", fixed=True),
        SheetColumn("Best with it", CellStyle.WRAPPED, fixed=True),
        SheetColumn("Best without it", CellStyle.WRAPPED, fixed=True),
        SheetColumn("Id", CellStyle.TEXT),
    ]


def _write_first_bill(sheet: SheetWriter, name: str, vendor: VendorAdvice, result: Result) -> None:
    invoice, periods = vendor.invoice, result.setting.periods
    sheet.section(capital(result.setting.names.vendor(name)))
    sheet.paragraph(vendor.advice, CellStyle.WRAPPED)
    if vendor.is_claimed or not invoice.lines:
        return
    when = f"in {periods[invoice.period]}" if invoice.period < len(periods) else "after the plan"
    sheet.paragraph(f"The first bill, {when}, undiscounted. {invoice_basis(result, name)}")
    sheet.headings(_BILL_COLUMNS)
    first = sheet.row
    for line in invoice.lines:
        amount = line.amount if line.units is None else FormulaCell(f"=B{sheet.row}*C{sheet.row}", line.amount)
        sheet.write_row(_BILL_COLUMNS, [line.text, line.units, line.each, amount])
    sheet.write_row(
        _BILL_COLUMNS, ["Total", None, None, FormulaCell(f"=SUM(D{first}:D{sheet.row - 1})", invoice.total)], bold=True
    )
