"""The report's closing chapters: the audit of the data, and the assumptions and files behind the result."""

from collections.abc import Iterator

from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import (
    CodeBlock,
    Collapsible,
    HtmlTable,
    LabelledList,
    PageElement,
    Paragraph,
    TableRow,
    Tag,
)
from npvplan.report.wording.numbers import count, figure, joined
from npvplan.report.wording.story import first_to_last
from npvplan.report.wording.waterfall import left_out
from npvplan.result import Provenance


def audit_chapter(context: ReportContext) -> list[PageElement]:
    """Says what the audit looks for, and lists its warnings and notes."""
    findings = context.result.audit
    entries = [(Tag("Warning", "warn") if finding.alarm else Tag("Note"), finding.message) for finding in findings]
    checks = (
        "We look for columns that give the outcome away, poor or uneven match rates, undated vendor data, "
        "trials that are small or unlike the rest, scores fitted on these records, outcomes too recent to be final, "
        "and gains that fade or rest on a few records or one batch."
    )
    if not any(finding.alarm for finding in findings):
        checks += " None of these raised a warning."
    return [Paragraph(checks), LabelledList(entries) if entries else None]


def assumptions_chapter(context: ReportContext, provenance: Provenance) -> list[PageElement]:
    """Lists the plan's assumptions, the data files, the scenario in full and the version of npvplan."""
    files = [TableRow(file.name, [file.role, f"{file.rows:,}", file.fingerprint]) for file in provenance.files]
    return [
        Paragraph(context.result.setting.notes) if context.result.setting.notes else None,
        LabelledList([(Tag(label), text) for label, text in _assumption_items(context)]),
        HtmlTable("The data", ["File", "For", "Rows", "Fingerprint"], files, text_columns=[1]),
        Collapsible("The scenario, in full", [CodeBlock(provenance.scenario)], printed=True),
        Paragraph(f"Made by npvplan {provenance.version}. This report holds no individual records.", "note"),
    ]


def _assumption_items(context: ReportContext) -> Iterator[tuple[str, str]]:
    setting = context.result.setting
    warm_up = f", after a warm-up of {count(setting.warm_up, 'batch')}" if setting.warm_up else ""
    yield "History", f"{count(setting.records, 'record')} scored, {first_to_last(setting.batches)}{warm_up}."
    basis = "projected from the history's mean cost for a record" if setting.projected else "as the history ran"
    yield "Plan", f"{context.duration}, {first_to_last(setting.periods)}, {basis}."
    if setting.retuned_rule:
        yield "Retuned rule", f"On the whole history, {setting.retuned} is `{setting.retuned_rule}`."
    timing = f"Running costs fall at the {setting.timing} of each {setting.period}."
    yield "Discount", f"{figure(100 * setting.discount)}% a year. {timing}"
    if setting.budget:
        yield "Budget", f"By year of the plan: {joined(map(context.cash, setting.budget))}."
    if setting.waterfalls_cut_to:
        yield "Waterfalls", left_out(setting.waterfalls_cut_to)
    blocks = f"{setting.blocks:,} blocks of {setting.block_kind}"
    yield (
        "Intervals",
        f"They compare strategies on the same records, in {blocks}. They hold for these fits and this history, "
        "and do not cover a future unlike the past, or a cost that was entered wrongly.",
    )
