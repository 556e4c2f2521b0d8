"""The report's closing chapters: the audit of the data, the assumptions, and what the analyst needs to trace them."""

from collections.abc import Iterator

from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import (
    CodeBlock,
    HtmlTable,
    LabelledList,
    PageElement,
    Paragraph,
    Subsection,
    TableRow,
    Tag,
)
from npvplan.report.wording.numbers import count, figure, joined, records, sentence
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
    """Lists the plan's assumptions, and the version of npvplan."""
    return [
        Paragraph(context.result.setting.notes) if context.result.setting.notes else None,
        LabelledList([(Tag(label), text) for label, text in _assumption_items(context)]),
        Paragraph(f"Made by npvplan {provenance.version}. This report holds no individual records.", "note"),
    ]


def analyst_chapter(context: ReportContext, provenance: Provenance) -> list[PageElement]:
    """Gives the verdict's reason in full, each strategy's id, the data files and the scenario."""
    ids = [TableRow(line.shown_as, [line.id, sentence(line.summary)]) for line in context.result.strategies]
    files = [TableRow(file.name, [file.role, f"{file.rows:,}", file.fingerprint]) for file in provenance.files]
    return [
        LabelledList([(Tag(f"A {context.result.verdict.call} call"), context.result.verdict.reason)]),
        HtmlTable("The strategies' ids", ["Strategy", "Id", "What you would do"], ids, text_columns=[1, 2]),
        HtmlTable("The data", ["File", "For", "Rows", "Fingerprint"], files, text_columns=[1, 3]),
        Subsection("The scenario", [CodeBlock(provenance.scenario)]),
    ]


def _assumption_items(context: ReportContext) -> Iterator[tuple[str, str]]:
    setting = context.result.setting
    warm_up = f", after a warm-up of {count(setting.warm_up, 'batch')}" if setting.warm_up else ""
    yield "History", f"{records(setting.records, setting.names)} scored, {first_to_last(setting.batches)}{warm_up}."
    mean = f"projected from the history's mean for one {setting.names.record}"
    basis = mean if setting.projected else "as the history ran"
    yield "Plan", f"{context.duration}, {first_to_last(setting.periods)}, {basis}."
    if setting.retuned_rule:
        yield "Tuned rule", f"On the whole history, the tuned rule is `{setting.retuned_rule}`."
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
