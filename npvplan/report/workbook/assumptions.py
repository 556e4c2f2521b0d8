"""The discount cell, and the scenario and data that made the plan."""

from npvplan.advice.result import Setting
from npvplan.ledger.cash import OFFSETS
from npvplan.report.provenance import Provenance
from npvplan.report.workbook.sheets import Column, Live, Sheet
from npvplan.words import figure

UNCHANGED = "ABS(discount_rate-scenario_rate)<1E-12"
_TEXT, _PROSE = Column("", "text"), Column("", "prose")
_RATE_CHECK = {
    "validate": "decimal",
    "criteria": "between",
    "minimum": -0.99,
    "maximum": 100,
    "error_title": "Not a yearly rate",
    "error_message": "Type a rate such as 8%.",
}


def write(sheet: Sheet, setting: Setting, provenance: Provenance) -> None:
    sheet.title("Assumptions")
    sheet.paragraph("The yellow cell is the one to change. For any other change, edit the scenario and run it again.")
    sheet.section("Discounting")
    _named(sheet, "discount_rate", "Discount rate", setting.discount, "input", "A year, effective. Change it here.")
    sheet.page.data_validation(sheet.row - 2, 1, sheet.row - 2, 1, dict(_RATE_CHECK))
    _named(sheet, "scenario_rate", "The scenario's rate", setting.discount, "rate", "Grey figures are fixed at this.")
    _named(sheet, "periods_per_year", "Periods a year", setting.per_year, "number", f"Each is a {setting.period}.")
    falls = f"Running costs fall at the period's {setting.timing}."
    _named(sheet, "timing_offset", "Timing, in periods", OFFSETS[setting.timing], "number", falls)
    _scenario(sheet, provenance)
    _files(sheet, provenance)


def rate_notice(sheet: Sheet, setting: Setting, fixed: str) -> None:
    """Says what stays at the scenario's rate, and turns red once the discount cell differs from it."""
    calm = f"{fixed} are fixed at the scenario's rate of {rate(setting)}, and do not follow the discount cell."
    alarm = f"The discount cell has been changed. {fixed} are still at {rate(setting)}."
    sheet.paragraph(Live(f'=IF({UNCHANGED},"{calm}","{alarm}")', calm))
    sheet.warn_if(f"NOT({UNCHANGED})")


def rate(setting: Setting) -> str:
    return f"{figure(100 * setting.discount, 6)}%"


def unit(setting: Setting) -> str:
    return f"Money is in {setting.currency}. " if setting.currency else ""


def _named(sheet: Sheet, name: str, label: str, value: float, look: str, note: str) -> None:
    sheet.line([_TEXT, Column("", look), _TEXT], [label, value, note], bold=look == "input")
    sheet.book.define_name(name, f"={sheet.cell('B')}")


def _scenario(sheet: Sheet, provenance: Provenance) -> None:
    sheet.section("The scenario, for the record: no formula reads these")
    sheet.headings([Column("Key", "text"), Column("Value", "number")])
    for key, value in provenance.assumptions.items():
        if key not in ("title", "notes"):
            sheet.line([_PROSE, Column("", "remark" if isinstance(value, str) else "number")], [key, value])


def _files(sheet: Sheet, provenance: Provenance) -> None:
    sheet.section(f"The data, as read by npvplan {provenance.version}")
    columns = [Column("File", "prose"), Column("Rows", "units"), Column("Fingerprint", "prose")]
    sheet.headings(columns)
    for file in provenance.files:
        sheet.line(columns, [f"{file.role}: {file.name}", file.rows, file.fingerprint])
