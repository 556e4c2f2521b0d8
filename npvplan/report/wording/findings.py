"""Words for the audit's findings. Each says what was seen, and then what to do about it."""

from npvplan.audit import findings
from npvplan.audit.findings import Finding
from npvplan.report.wording.numbers import count, figure, joined, percent
from npvplan.result import AuditEntry

_AFTERWARDS = (
    "the outcome away, as if filled in afterwards. Check that it is known when the decision is made; "
    "if it is, list it in `data.known_in_time`, and if not, leave it out."
)


def audit_entry(finding: Finding) -> AuditEntry:
    """Returns a finding as the result holds it."""
    return AuditEntry(finding.kind, _subject(finding), message(finding), finding.alarm)


def _subject(finding: Finding) -> str:
    return finding.subject or finding.model or joined(finding.vendors)


def message(finding: Finding) -> str:
    """Puts a finding into words. A subclass must come before the class that it extends."""
    subject = _subject(finding)
    match finding:
        case findings.LeakingBlanks(column=column, vendors=vendors):
            whose = f"the column {column!r} of {joined(vendors)}" if vendors else f"our column {column!r}"
            return f"The blanks in {whose} give {_AFTERWARDS}"
        case findings.Leak(column=column, vendors=vendors):
            whose = f"The column {column!r} of {joined(vendors)}" if vendors else f"Our column {column!r}"
            return f"{whose} gives {_AFTERWARDS}"
        case findings.RecentOutcomes():
            return (
                f"Positives fall from {percent(finding.usual_rate)} to {percent(finding.recent_rate)} in the last "
                f"{count(finding.batches, finding.period)}: these outcomes may be too recent to be final. If so, leave "
                "them blank, and set `label_delay`."
            )
        case findings.BlankOutcomes(vendors=()):
            return (
                f"Left out for a blank {subject!r}: {count(finding.records, 'record')}. If a blank means an outcome, "
                "fill it in; if these are records that were turned away, the plan holds only for those that were not."
            )
        case findings.BlankOutcomes():
            rows = count(finding.records, "row")
            return f"Left out for a blank outcome: {rows} from {subject}. Ask for their outcomes."
        case findings.RowsSetAside():
            return (
                f"To play {subject}, {figure(finding.records)} of our records were set aside, so the replay covers "
                "half of our volume. Give `volume` to plan for all of it."
            )
        case findings.RandomGaps():
            return (
                f"To play {subject}, {count(finding.records, 'record')} with real gaps were set aside, and gaps were "
                "made at random in the rest. This assumes that gaps are random. If records with gaps differ, buy a "
                "trial file."
            )
        case findings.UndeliveredRows():
            return (
                f"For {subject}, only {figure(finding.delivered)} of the {figure(finding.ordered)} rows ordered had a "
                "known outcome in time. Only those are learnt from and billed. Try a smaller amount."
            )
        case findings.NothingToBuy():
            return f"No record has a gap for {subject} to fill. To price whole columns, use `sells: features`."
        case findings.LowMatchRate():
            return (
                f"Only {percent(finding.rate)} of the look-ups at {subject} find a match. The figures allow for that. "
                "Check how the keys are spelt, and ask to pay per hit."
            )
        case findings.MatchRateByOutcome():
            return (
                f"The match rate of {subject} depends on the outcome: {percent(finding.worst_rate)} for "
                f"{finding.worst}, {percent(finding.best_rate)} for {finding.best}. The file may have been put "
                "together after the fact. Ask for the data as it stood on each date."
            )
        case findings.MatchRateByBatch():
            return (
                f"The match rate of {subject} runs from {percent(finding.worst_rate)} in {finding.worst} to "
                f"{percent(finding.best_rate)} in {finding.best}. Ask the vendor which rate to expect, and put it in "
                "the contract."
            )
        case findings.NoKnownAt():
            return (
                f"The vendor {subject} has no `known_at`, so its values count as known for every past record. That is "
                "right only if they never change. Otherwise ask for dated rows, since today's values flatter a replay."
            )
        case findings.FewRecords():
            return (
                f"The gain from {subject} rests on a few records: {finding.records} bring {percent(finding.share)} of "
                "it. Check their costs, and get a longer trial before you commit."
            )
        case findings.OneBatch():
            return (
                f"The gain from {subject} rests on one batch: {finding.batch} brings {percent(finding.share)} of it. "
                "Find out what happened then, and whether it will recur."
            )
        case findings.FadingGain():
            left = f"{percent(finding.share_left)} of what it was" if finding.share_left else "gone"
            return (
                f"The gain from {subject} fades: in the latest third of the batches it is {left}. Plan on the recent "
                "gain, and commit for a short term."
            )
        case findings.UnpricedRange():
            return (
                f"The range of {subject} changes the records through `derive`, so it has no bounds. Run each end with "
                "--set."
            )
    raise NotImplementedError(f"{type(finding).__name__} has no wording: add a case for it in {__name__}")
