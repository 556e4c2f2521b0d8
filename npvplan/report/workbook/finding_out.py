"""The Trials sheet: what each claim would be worth, what each size of trial is worth, and what to find out first."""

from npvplan.advice.trials import TrialValue
from npvplan.report.wording import claims
from npvplan.report.wording.finding_out import HEADING, OF_A_TRIAL, ranked_unknowns, ranking_note
from npvplan.report.wording.numbers import capital, percent
from npvplan.report.wording.trials import DECIDE_NOW
from npvplan.report.workbook.assumptions import currency_note, write_rate_notice
from npvplan.report.workbook.sheets import CellContent, CellStyle, FormulaCell, SheetColumn, SheetWriter
from npvplan.result import Result, Setting, VendorAdvice
from npvplan.scenario.names import Names

NAME = "Trials"


def applies(result: Result) -> bool:
    """Tells whether the result has anything for this sheet."""
    by_vendor = any(vendor.claim or _has_sizes(vendor.trial) for vendor in result.vendors.values())
    return by_vendor or _has_sizes(result.verdict.longer_history) or bool(ranked_unknowns(result))


def _has_sizes(trial: TrialValue | None) -> bool:
    return trial is not None and bool(trial.sizes)


def write(sheet: SheetWriter, result: Result) -> None:
    """Writes the rows behind the report's figures of claims, trials and unknowns."""
    sheet.title(HEADING)
    sheet.paragraph(f"{currency_note(result.setting)}PV is a present value.")
    write_rate_notice(sheet, result.setting, "Grey figures")
    if ranked := ranked_unknowns(result):
        sheet.paragraph(ranking_note(result))
        columns = [SheetColumn("To find out", CellStyle.WRAPPED), SheetColumn("Value of knowing, PV", fixed=True)]
        sheet.headings(columns)
        for row in ranked:
            sheet.write_row(columns, row)
    names = result.setting.names
    for name, vendor in result.vendors.items():
        label = names.vendor(name)
        _write_claim(sheet, label, vendor, result.setting)
        if vendor.is_claimed:
            _write_sizes(sheet, f"A trial of {label}", vendor.trial, names, claims.ON_ITS_WORD)
        else:
            _write_sizes(sheet, f"A longer trial of {label}", vendor.trial, names)
    _write_sizes(sheet, f"Waiting for more of your own {names.records}", result.verdict.longer_history, names)


def _write_claim(sheet: SheetWriter, label: str, vendor: VendorAdvice, setting: Setting) -> None:
    if (claim := vendor.claim) is None:
        return
    sheet.section(f"The claim of {label}")
    text = [
        f"It says that it matches {percent(claim.match)}.",
        claims.obstacle(claim) if vendor.is_claimed else None,
        claims.break_even(claim, setting.names),
        claims.by_shape(claim, setting.currency, setting.names),
        claims.ON_ITS_WORD,
    ]
    sheet.paragraph(" ".join(filter(None, text)))
    style = CellStyle.FACTOR if claim.measure == "auc_gain" else CellStyle.SHARE
    columns = [
        SheetColumn("Point", CellStyle.WRAPPED, fixed=True),
        SheetColumn(f"The {claims.MEASURES[claim.measure]}", style, fixed=True),
        *(SheetColumn(heading, fixed=True) for heading in ("Worth in all, PV", "Gain at the quote, PV")),
    ]
    ends = claim.claimed
    marks = {"low": ends.low, "claim": ends.likely, "high": ends.high} if ends.low < ends.high else {"claim": ends.low}
    sheet.headings(columns)
    for point in claim.curve:
        names = [mark for mark, size in [*marks.items(), ("break-even", claim.break_even)] if size == point.claim]
        sheet.write_row(columns, [", ".join(names), point.claim, point.worth, point.gain], point.claim == ends.likely)
    if claim.worth_by_shape:
        for end, worth in zip(("least", "most"), claim.worth_by_shape, strict=True):
            sheet.write_row(columns, [f"claim, where the gain in AUC helps {end}", ends.likely, worth, None])
    if found := claim.measured:
        measured = "The rows below were measured on the vendor's data."
        sheet.paragraph(" ".join(filter(None, [measured, claims.not_like_for_like(found)])))
        labels = ("measured", "90% interval: low", "90% interval: high")
        for row in zip(labels, (found.gain, *found.interval), strict=True):
            sheet.write_row([SheetColumn("", CellStyle.WRAPPED), SheetColumn("", style)], row)


def _write_sizes(sheet: SheetWriter, heading: str, trial: TrialValue | None, names: Names, caveat: str = "") -> None:
    if trial is None or not trial.sizes:
        return
    sheet.section(heading)
    sheet.paragraph(f"{OF_A_TRIAL} {caveat}".strip())
    columns = [
        SheetColumn("Size", CellStyle.WRAPPED, fixed=True),
        SheetColumn(capital(names.records), CellStyle.UNITS),
        *(SheetColumn(f"{part}, PV", fixed=True) for part in ("Value", "Cost", "Net")),
        SheetColumn("Price"),
        SheetColumn("Most to pay", fixed=True),
        SheetColumn("Periods to wait", CellStyle.UNITS),
    ]
    sheet.headings(columns)
    if trial.best is None:
        sheet.write_row(columns, [DECIDE_NOW, 0, 0, 0, 0], bold=True)
    for size in trial.sizes:
        is_best, net = size.records == trial.best, FormulaCell(f"=C{sheet.row}-D{sheet.row}", size.net)
        figures: list[CellContent] = [size.value, size.cost, net, size.price, size.most_to_pay, size.periods]
        sheet.write_row(columns, ["best" if is_best else None, size.records, *figures], is_best)
