"""The Assumptions sheet: the discount cell, and the scenario and data that made the plan."""

from npvplan.ledger.cash import OFFSETS
from npvplan.report.wording.numbers import figure
from npvplan.report.workbook.sheets import CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Provenance, Setting

RATE_IS_UNCHANGED = "ABS(discount_rate-scenario_rate)<1E-12"  # an Excel condition
_TEXT, _WRAPPED = SheetColumn("", CellStyle.TEXT), SheetColumn("", CellStyle.WRAPPED)
_RATE_VALIDATION = {
    "validate": "decimal",
    "criteria": "between",
    "minimum": -0.99,
    "maximum": 100,
    "error_title": "Not a yearly rate",
    "error_message": "Type a rate such as 8%.",
}


def write(sheet: SheetWriter, setting: Setting, provenance: Provenance) -> None:
    """Writes the Assumptions sheet, and defines the named cells that other sheets' formulas read."""
    sheet.title("Assumptions")
    sheet.paragraph("The yellow cell is the one to change. For any other change, edit the scenario and run it again.")
    sheet.section("Discounting")
    _write_named_cell(
        sheet, "discount_rate", "Discount rate", setting.discount, CellStyle.INPUT, "A year, effective. Change it here."
    )
    sheet.worksheet.data_validation(sheet.row - 2, 1, sheet.row - 2, 1, dict(_RATE_VALIDATION))
    _write_named_cell(
        sheet,
        "scenario_rate",
        "The scenario's rate",
        setting.discount,
        CellStyle.RATE,
        "Grey figures are fixed at this.",
    )
    _write_named_cell(
        sheet, "periods_per_year", "Periods a year", setting.per_year, CellStyle.GENERAL, f"Each is a {setting.period}."
    )
    timing = f"Running costs fall at the period's {setting.timing}."
    _write_named_cell(sheet, "timing_offset", "Timing, in periods", OFFSETS[setting.timing], CellStyle.GENERAL, timing)
    _write_scenario(sheet, provenance)
    _write_files(sheet, provenance)


def write_rate_notice(sheet: SheetWriter, setting: Setting, fixed_parts: str) -> None:
    """Writes a notice that `fixed_parts` stay at the scenario's rate. It turns red if the discount cell changes."""
    notice = (
        f"{fixed_parts} are fixed at the scenario's rate of {rate_text(setting)}, and do not follow the discount cell."
    )
    warning = f"The discount cell has been changed. {fixed_parts} are still at {rate_text(setting)}."
    sheet.paragraph(FormulaCell(f'=IF({RATE_IS_UNCHANGED},"{notice}","{warning}")', notice))
    sheet.warn_if(f"NOT({RATE_IS_UNCHANGED})")


def rate_text(setting: Setting) -> str:
    """Formats the scenario's discount rate as a percentage."""
    return f"{figure(100 * setting.discount, 6)}%"


def currency_note(setting: Setting) -> str:
    """Returns a sentence that names the currency, with a space after it, or nothing if the scenario names none."""
    return f"Money is in {setting.currency}. " if setting.currency else ""


def _write_named_cell(sheet: SheetWriter, name: str, label: str, value: float, style: CellStyle, note: str) -> None:
    sheet.write_row([_TEXT, SheetColumn("", style), _TEXT], [label, value, note], bold=style is CellStyle.INPUT)
    sheet.book.define_name(name, f"={sheet.cell_ref('B')}")


def _write_scenario(sheet: SheetWriter, provenance: Provenance) -> None:
    sheet.section("The scenario, for the record: no formula reads these")
    sheet.headings([SheetColumn("Key", CellStyle.TEXT), SheetColumn("Value", CellStyle.GENERAL)])
    for key, value in provenance.assumptions.items():
        if key not in ("title", "notes"):
            sheet.write_row(
                [_WRAPPED, SheetColumn("", CellStyle.WRAPPED_RIGHT if isinstance(value, str) else CellStyle.GENERAL)],
                [key, value],
            )


def _write_files(sheet: SheetWriter, provenance: Provenance) -> None:
    sheet.section(f"The data, as read by npvplan {provenance.version}")
    columns = [
        SheetColumn("File", CellStyle.WRAPPED),
        SheetColumn("Rows", CellStyle.UNITS),
        SheetColumn("Fingerprint", CellStyle.WRAPPED),
    ]
    sheet.headings(columns)
    for file in provenance.files:
        sheet.write_row(columns, [f"{file.role}: {file.name}", file.rows, file.fingerprint])
