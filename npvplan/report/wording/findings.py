"""Words for the audit's findings. Each says what was seen, and then what to do about it."""

from dataclasses import replace

from npvplan.audit import findings
from npvplan.audit.findings import Finding
from npvplan.decision.grid import Grid
from npvplan.report.wording import strategies
from npvplan.report.wording.numbers import capital, count, figure, joined, percent, records
from npvplan.result import AuditEntry
from npvplan.scenario.names import Names

_AFTERWARDS = (
    "the outcome away, as if filled in afterwards. Check that it is known when the decision is made; "
    "if it is, list it in `data.known_in_time`, and if not, leave it out."
)
_ORDER = (
    "Give `data.time`, or set `data.shuffle: yes`. If the rows really are in the order in which they happened, set "
    "`data.shuffle: no`."
)
_FITTED = (
    "That would hide the gain of anything else. Use the scores as they were made at decision time; if these are, list "
    "the column in `data.known_in_time`."
)
_MEANINGS = {
    findings.Meaning.COLUMN: "a column of your file",
    findings.Meaning.DERIVED: "a column under `derive`",
    findings.Meaning.ASSUMPTION: "a number under `assume`",
    findings.Meaning.BATCH: "the index of the scored batch",
}


def audit_entry(finding: Finding, names: Names | None = None, grid: Grid | None = None) -> AuditEntry:
    """Returns a finding as the result holds it. Its `subject` is for code to read, so it takes no label."""
    subject = finding.subject or finding.model or joined(finding.vendors)
    return AuditEntry(finding.kind, subject, message(finding, names or Names(), grid), finding.alarm)


def _subject(finding: Finding, names: Names, grid: Grid | None) -> str:
    """What a finding is about: a column or a key as the scenario spells it, and anything else by its label."""
    match finding:
        case findings.NearFloor():
            named = (
                (strategies.name(s, grid, names) for s in grid.strategies if s.id == finding.subject) if grid else ()
            )
            return joined(named) or "another option"
        case findings.UnusedVendor(subject=str() as vendor):
            return names.vendor(vendor)
        case findings.UndeliveredRows():
            return _vendors(finding, names)
    return finding.subject or (_model(finding.model, names, grid) if finding.model else _vendors(finding, names))


def _model(model: str, names: Names, grid: Grid | None) -> str:
    """Names one of the scenario's models or, given the grid, a free rival of one."""
    if grid is None:
        return names.model(model)
    return strategies.name(replace(grid.baseline.keeping(frozenset()), model=model), grid, names)


def _vendors(finding: Finding, names: Names) -> str:
    return joined(map(names.vendor, finding.vendors))


def _the_vendor(finding: Finding, names: Names) -> str:
    """Begins a sentence with a vendor, without changing the spelling of one that has no label."""
    label = _vendors(finding, names)
    return f"The vendor {label}" if label in finding.vendors else capital(label)


def _column(finding: findings.Leak | findings.SpecialCodes, names: Names) -> str:
    name = repr(finding.column)
    return f"the column {name} of {_vendors(finding, names)}" if finding.vendors else f"our column {name}"


def _codes(finding: findings.SpecialCodes, names: Names) -> str:
    codes = joined((f"{code:.15g}" for code in finding.codes), "or")
    share = f"{percent(finding.share)} of the {names.records}"
    return f"In {share}, {_column(finding, names)} holds {codes}, far from its other values"


def message(finding: Finding, names: Names, grid: Grid | None) -> str:
    """Puts a finding into words. A subclass must come before the class that it extends."""
    subject, one, many = _subject(finding, names, grid), names.record, names.records
    match finding:
        case findings.LeakingBlanks():
            return f"The blanks in {_column(finding, names)} give {_AFTERWARDS}"
        case findings.PartialLeak():
            return f"Some values of {_column(finding, names)} give {_AFTERWARDS}"
        case findings.Leak():
            return f"{capital(_column(finding, names))} gives {_AFTERWARDS}"
        case findings.TimedByOutcome():
            return (
                f"The time {subject!r} gives the outcome away: in some stretches every {one} has the same one. "
                "Check that it is when the decision was made, and not when the case was closed, and that no period's "
                "export holds one outcome alone. If all is well, list it in `data.known_in_time`."
            )
        case findings.SortedByColumn():
            return (
                f"The file is in the order of {subject!r}, which predicts the outcome, so the batches differ. {_ORDER}"
            )
        case findings.OrderedByOutcome():
            return f"Each {one}'s place in the file gives its {subject!r} away, so the batches differ. {_ORDER}"
        case findings.FewOutcomes():
            rarer = "" if finding.events is None else f", and {figure(finding.events)} outside the commonest class"
            return (
                f"Too few outcomes are scored to compare anything: {records(finding.records, names)}{rarer}. Check "
                f"that {subject!r} is filled in, or use a longer history."
            )
        case findings.CodesInMoney() | findings.CodesInDerive():
            what = "the money" if isinstance(finding, findings.CodesInMoney) else "a derived feature"
            return (
                f"{_codes(finding, names)}, and {what} is computed from that as if it were a real value. If it means "
                "a blank, list it under `missing` beside the file's `path`. Otherwise name it in the formula, to say "
                "what it stands for, or write `missing: []`."
            )
        case findings.CodesAsGaps():
            return f"{_codes(finding, names)}. That counts as a gap, which a vendor of missing values may fill."
        case findings.SpecialCodes():
            return (
                f"{_codes(finding, names)}. Models treat that as a level of its own, while formulas and your own "
                "pipelines see the number. To make it a blank everywhere, list it under `missing` beside the file's "
                "`path`."
            )
        case findings.ResoldRows():
            return (
                f"Left out for being your own {many}: {count(finding.records, 'row')} from {subject}. They are "
                "neither learnt from nor billed. Have the contract exclude what you contributed."
            )
        case findings.RecentOutcomes():
            return (
                f"{capital(names.positives)} fall from {percent(finding.usual_rate)} to {percent(finding.recent_rate)} "
                f"in the last {count(finding.batches, finding.period)}: these outcomes may be too recent to be final. "
                "If so, leave them blank, and set `label_delay`."
            )
        case findings.UnknownOutcomes():
            return (
                f"No {subject!r} is known for {records(finding.records, names)}. They count in the gains and the "
                "bills, as if they were like the others."
            )
        case findings.BlanksUnlikeTheRest():
            return (
                f"The {many} with no {subject!r} differ from the rest in {finding.column!r}, so the others cannot "
                "stand for them. If they were turned away, set `blank_outcomes: declined`."
            )
        case findings.DeclinedRecords():
            return (
                f"Today's rule declined {records(finding.records, names)}, so their {subject!r} is not known. No "
                f"strategy may {names.pass_} them, and the plan covers only the rest."
            )
        case findings.UnfinishedBatches():
            return (
                f"From {finding.first} on, {subject!r} is often still blank, and bad outcomes tend to come first. So "
                f"those {figure(finding.records)} {many} count for the volume, but are neither scored nor learnt from."
            )
        case findings.FadingScore():
            return (
                f"{capital(subject)} may have been fitted on the earlier {many}: from {finding.since} on, it "
                f"keeps only {percent(finding.share_left)} of its skill. {_FITTED}"
            )
        case findings.TooTimidScore():
            return (
                f"{capital(subject)} may have been fitted on these very {many}: its probabilities are right far "
                f"more often than they claim to be. {_FITTED}"
            )
        case findings.PartialScore():
            return (
                f"Only {percent(finding.share)} of the {many} have a value for {subject}, and the figures assume "
                f"that as few will in use. If it would score them all, compare on a file of the {many} that have it; "
                "if not, list the column in `data.known_in_time`."
            )
        case findings.UncheckedKey():
            return (
                f"The key of {subject} recurs, so even random numbers would tell its holders apart. With "
                "`free_rivals: no`, the vendor is not tested against your own past outcomes for that key. Turn the "
                "free rivals on, or set `use_key: no` if you may not use those outcomes."
            )
        case findings.CheapMistake():
            return (
                f"The mistake `{subject}` costs {figure(finding.saving)} less than the right decision "
                f"`{finding.right}`, so it pays to be wrong. Check the signs: a loss is a positive cost, and a profit "
                "a negative one."
            )
        case findings.TwoMeanings(taken=taken, hidden=hidden):
            where = "`derive`" if hidden is findings.Meaning.DERIVED else "`data.file.rename`"
            return (
                f"{subject!r} has two meanings. The formulas read it as {_MEANINGS[taken]}, but it is also "
                f"{_MEANINGS[hidden]}. Give that column another name in {where}, and write the one that you mean."
            )
        case findings.UnusedVendor():
            return (
                f"No model can use what {subject} sells, so it is untested. Add a `learner` that can, or turn it off."
            )
        case findings.SampledTrial():
            weighted = "by `chance`" if finding.by_chance else "to the history's outcome rates"
            return (
                f"The trial of {subject} covers {records(finding.records, names)} ({percent(finding.share)}). Its "
                f"gain is measured on those, weighted {weighted}, and its bill is for the whole volume."
            )
        case findings.TrialDatesAssumed():
            when = f"in {finding.first}" if finding.first == finding.last else f"from {finding.first} to {finding.last}"
            return (
                f"{_the_vendor(finding, names)} has matches only {when}, so the {many} before its first match and "
                "after its last count as not sent. If they were sent, set `trial: all`."
            )
        case findings.TrialDrawnByOutcome():
            return (
                f"The matches of {subject} depend so much on the outcome that they count as a sample drawn by outcome, "
                "in which every look-up was a hit. That hides its real match rate. List what was sent under `trial`."
            )
        case findings.CrossFittedTrial():
            return (
                f"The trial of {subject} is too short or too early to walk forward in, so it is cross-fitted: each "
                "part is predicted from the others, later ones included. That cannot show a gain that fades."
            )
        case findings.SmallTrial():
            return (
                f"The trial of {subject} is too small for {joined(_model(m, names, grid) for m in finding.models)}: it "
                f"has {figure(finding.events)} {finding.counted.replace('records', many)}, and about "
                f"{figure(finding.needed)} are needed. It may understate the vendor. Send more {many}, or add a "
                "simpler model."
            )
        case findings.TooFewMatches():
            return (
                f"{_the_vendor(finding, names)} has a row for only {records(finding.records, names)}. If only those "
                f"were sent, they are too few or too alike to test it on. If every {one} was sent, set `trial: all`."
            )
        case findings.SentUnlikeTheRest():
            return (
                f"The {many} sent to {subject} differ from the rest in {finding.column!r}, so its gain on them may "
                f"not hold for all. Send a random sample, or give each {one}'s `chance` in `trial.file`."
            )
        case findings.TrialsApart():
            return (
                f"The trials of {subject} share too few {many}. So buying both is not priced, and each is measured "
                f"on different {many} from the other. Send both vendors the same ones."
            )
        case findings.NearFloor():
            return (
                f"The choice falls short of a floor by no more than luck explains, while {subject} costs materially "
                "less and is excluded for falling only a little shorter. Decide how firm the floor is, and move it."
            )
        case findings.UnjudgedIncumbent():
            return (
                f"Dropping {subject} looks cheaper, but these {many} cannot show what it is worth, so it is kept. "
                f"Test it on a random sample of all the {many} that it is asked about."
            )
        case findings.BlankOutcomes(vendors=()):
            return (
                f"Left out for a blank {subject!r}: {records(finding.records, names)}. If a blank means an outcome, "
                "fill it in. Otherwise set `data.blank_outcomes` to `declined` or `unknown`."
            )
        case findings.BlankOutcomes():
            rows = count(finding.records, "row")
            return f"Left out for a blank outcome: {rows} from {subject}. Ask for their outcomes."
        case findings.RowsSetAside():
            return (
                f"To stand in for the rows that {subject} would sell, {figure(finding.records)} of your own {many} "
                "were set aside, so the models learn from the other half. The costs and the bills are scaled back "
                "up to the whole volume."
            )
        case findings.RandomGaps():
            return (
                f"There is no file from {subject}, so it is tested by hiding values at random and giving them back. "
                f"For that, {records(finding.records, names)} with real gaps were set aside. This assumes that gaps "
                f"are random. If {many} with gaps differ, buy a trial file."
            )
        case findings.UndeliveredRows():
            return (
                f"For {subject}, only {figure(finding.delivered)} of the {figure(finding.ordered)} rows ordered had a "
                "known outcome in time. Only those are learnt from and billed. Try a smaller amount."
            )
        case findings.NothingToBuy():
            return f"No {one} has a gap for {subject} to fill. To price whole columns, use `sells: features`."
        case findings.LowMatchRate():
            assumed = "" if finding.is_declared else f" If some {many} were never sent, say which with `trial`."
            per_hit = ", and ask to pay per hit" if finding.bills_misses else ""
            return (
                f"Only {percent(finding.rate)} of the look-ups at {subject} find a match, and the figures count the "
                f"others as misses.{assumed} Check how the keys are spelt{per_hit}."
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
                f"{_the_vendor(finding, names)} has no `known_at`, so its values count as known for every past "
                f"{one}. That is right only if they never change. Otherwise ask for dated rows, since today's values "
                "flatter a replay."
            )
        case findings.FewRecords():
            return (
                f"The gain from {subject} rests on a few {many}: {finding.records} bring {percent(finding.share)} of "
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
                f"The range of {subject} changes the {many} through `derive`, so it has no bounds. Run each end with "
                "--set."
            )
    raise NotImplementedError(f"{type(finding).__name__} has no wording: add a case for it in {__name__}")
