"""What the answer rests on: the audit, the assumptions, and the files and version that made it."""

from collections.abc import Iterator

from npvplan.report.page.blocks import Block, Code, Fold, Items, Row, Table, Tag, Text
from npvplan.report.page.material import Material
from npvplan.report.provenance import Provenance
from npvplan.words import count, figure, joined


def audit(view: Material) -> list[Block]:
    findings = view.result.audit
    entries = [(Tag("Warning", "warn") if finding.alarm else Tag("Note"), finding.message) for finding in findings]
    checks = (
        "We look for columns that give the outcome away, poor or uneven match rates, undated vendor data, "
        "outcomes too recent to be final, and gains that fade or rest on a few records or one batch."
    )
    clean = " None of these raised a warning." * (not any(finding.alarm for finding in findings))
    return [Text(checks + clean), Items(entries) if entries else None]


def assumptions(view: Material, provenance: Provenance) -> list[Block]:
    files = [Row(file.name, [file.role, f"{file.rows:,}", file.fingerprint]) for file in provenance.files]
    return [
        Text(view.result.setting.notes) if view.result.setting.notes else None,
        Items([(Tag(label), text) for label, text in _terms(view)]),
        Table("The data", ["File", "For", "Rows", "Fingerprint"], files, words=["For"]),
        Fold("The scenario, in full", [Code(provenance.scenario)], printed=True),
        Text(f"Made by npvplan {provenance.version}. This report holds no individual records.", "note"),
    ]


def _terms(view: Material) -> Iterator[tuple[str, str]]:
    setting = view.result.setting
    learnt = f", after a warm-up of {count(setting.warm_up, 'batch')}" * bool(setting.warm_up)
    yield "History", f"{count(setting.records, 'record')} scored, {_stretch(setting.batches)}{learnt}."
    basis = "projected from the history's mean cost for a record" if setting.projected else "as the history ran"
    yield "Plan", f"{view.span}, {_stretch(setting.periods)}, {basis}."
    falls = f"Running costs fall at the {setting.timing} of each {setting.period}."
    yield "Discount", f"{figure(100 * setting.discount)}% a year. {falls}"
    if setting.budget:
        yield "Budget", f"By year of the plan: {joined(map(view.cash, setting.budget))}."
    blocks = f"{setting.blocks:,} blocks of {setting.block_kind}"
    yield (
        "Intervals",
        f"They compare strategies on the same records, in {blocks}. They hold for these fits and this history, "
        "and do not cover a future unlike the past, or a cost that was entered wrongly.",
    )


def _stretch(names: list[str]) -> str:
    return f"from {names[0]} to {names[-1]}" if len(names) > 1 else f"in {names[0]}"
