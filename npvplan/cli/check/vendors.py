"""Describes each vendor: its contract, its trial and its match rate. What the audit says of these is left to it."""

from collections.abc import Iterator

from npvplan.audit import findings
from npvplan.audit.findings import Finding
from npvplan.audit.matching import match_rates
from npvplan.audit.trials import TrialCoverage, trial_coverage
from npvplan.history.coverage import TrialBasis
from npvplan.history.history import History
from npvplan.report.wording.numbers import count, joined, percent, records
from npvplan.scenario import Scenario, feeds
from npvplan.scenario.names import Names

_HOW_KNOWN = {
    TrialBasis.DECLARED: "as its `trial` says",
    TrialBasis.ASSUMED_ALL: "which is assumed, since it has no `trial`",
    TrialBasis.DATES_OF_MATCHES: "going by the dates of its matches",
    TrialBasis.MATCHES_ONLY: "going by its matches alone",
}


def vendor_lines(history: History, scenario: Scenario, name: str, audit: list[Finding]) -> Iterator[str]:
    """Yields the sentences on one vendor, without those facts that a finding in `audit` gives."""
    if scenario.vendors[name].is_claimed:
        yield "There is no data from it yet, so it is valued on its `claims`, and no strategy buys from it."
        return
    audited = {type(finding) for finding in audit if name in finding.vendors}
    if name in scenario.incumbents:
        yield _contract(history, scenario, name)
    if covered := trial_coverage(history, name):
        yield from _trial(covered, audited, Names.of(scenario), is_sampled=history.lookups[name].is_sampled)
    if (rate := match_rates(history, name).overall) is None:
        if findings.NothingToBuy not in audited:
            yield "There is nothing to buy."
    elif name not in history.lookups:
        yield f"It can deliver {percent(rate)} of the largest order."
    elif findings.LowMatchRate not in audited:
        yield f"Match rate: {percent(rate)} of those sent."


def _contract(history: History, scenario: Scenario, name: str) -> str:
    """Says how long an incumbent's contract runs, what it feeds, and which models depend on it."""
    left, fed = scenario.incumbents[name].ends_in, feeds.declared_feeds(scenario, name)
    ends = f"ends in {count(left, scenario.data.period)}" if left else "can end now"
    text = f"Current: its contract {ends}. It feeds {joined(map(repr, fed)) if fed else 'none of our columns'}."
    dependent = [
        Names.of(scenario).model(key)
        for key, model in scenario.models.items()
        if model.enabled and name in feeds.feeders(scenario, feeds.fixed_inputs(scenario, model), history.sold)
    ]
    return f"{text} Without it, {joined(dependent)} cannot run." if dependent else text


def _trial(covered: TrialCoverage, audited: set[type[Finding]], names: Names, is_sampled: bool) -> Iterator[str]:
    """Says which records were sent, how that is known, and how the gain on a sample is measured."""
    if findings.TrialDatesAssumed not in audited:
        if not is_sampled:
            sent = f"all {records(covered.records, names)} that it could be asked about"
        elif findings.SampledTrial in audited:
            sent = "a sample"
        else:
            sent = f"{records(covered.records, names)} ({percent(covered.share)})"
        when = f"in {covered.first}" if covered.first == covered.last else f"from {covered.first} to {covered.last}"
        how = "" if findings.TrialDrawnByOutcome in audited else f", {_HOW_KNOWN[covered.basis]}"
        yield f"Sent: {sent}, {when}{how}."
    if is_sampled and findings.CrossFittedTrial not in audited:
        if covered.cross_fitted:
            yield "The trial is cross-fitted: each part is predicted from the others."
        else:
            yield "The trial is not cross-fitted: each batch is predicted from earlier ones."
