"""The checks that need no fit, and those of them that concern our own records and vendors' rows."""

from collections.abc import Iterator

import numpy as np

from npvplan.audit import codes, findings, leaks, matching, order, scores, trials
from npvplan.audit.findings import Finding
from npvplan.audit.scenario_slips import ambiguous_names, cheap_mistakes
from npvplan.decision.grid import Grid
from npvplan.decision.learners import events
from npvplan.decision.strategies import Purchase
from npvplan.history.history import History
from npvplan.scenario import Scenario

_DROP = 0.7  # of the earlier rate of positives
_SIGMAS = 4.0
_FEWEST_RECORDS, _FEWEST_EVENTS = 50, 10  # that are scored


def data_findings(history: History, scenario: Scenario, grid: Grid) -> list[Finding]:
    """Runs every check that needs no fit. Add a new one here."""
    found = [*_few_outcomes(history), *order.order_findings(history), *leaks.in_our_columns(history)]
    found += [*scores.score_findings(history, scenario), *_recent_outcomes(history, scenario)]
    found += codes.code_findings(history, scenario)
    found += [*cheap_mistakes(history, scenario), *ambiguous_names(history, scenario)]
    for name in history.lookups:
        if scenario.vendors[name].enabled:
            found += leaks.in_vendor_columns(history, name)
            found += matching.match_findings(history, name, scenario.vendors[name].price.bills_misses)
    offered = (name for name, vendor in scenario.vendors_with_data.items() if vendor.enabled and scenario.combine)
    found += [findings.UnusedVendor(subject=name) for name in offered if name not in grid.vendors]
    unchecked = {name for key in history.recurring_keys for name in key.vendors if not scenario.free_rivals}
    found += [findings.UncheckedKey(vendors=(name,)) for name in sorted(unchecked & grid.vendors)]
    return [*found, *trials.trial_findings(history, grid), *_undelivered_rows(history, scenario), *_left_out(history)]


def _few_outcomes(history: History) -> Iterator[Finding]:
    outcome, classes = history.scored_outcome, len(history.spec.target.class_names)
    rarer = events(outcome, classes) if classes else None
    if len(outcome) < _FEWEST_RECORDS or (rarer is not None and rarer < _FEWEST_EVENTS):
        yield findings.FewOutcomes(subject=history.spec.data.target, records=len(outcome), events=rarer)


def _left_out(history: History) -> Iterator[Finding]:
    left, flow, spec = history.left_out, history.flow, history.spec
    if flow.blank_outcomes:
        readings = {"unknown": findings.UnknownOutcomes, "declined": findings.DeclinedRecords}
        kind = readings.get(spec.data.blank_outcomes or "", findings.BlankOutcomes)
        yield kind(subject=spec.data.target, records=flow.blank_outcomes)
    if flow.blanks_differ_in:
        yield findings.BlanksUnlikeTheRest(subject=spec.data.target, column=flow.blanks_differ_in)
    if flow.unfinished:
        first = history.timeline.calendar.name(flow.batches)
        yield findings.UnfinishedBatches(subject=spec.data.target, first=first, records=flow.unfinished)
    for name, blank in left.blank_rows.items():
        if blank:
            yield findings.BlankOutcomes(vendors=(name,), records=blank)
    yield from (findings.ResoldRows(vendors=(name,), records=n) for name, n in left.resold_rows.items() if n)
    if left.simulated_rows:
        yield findings.RowsSetAside(vendors=tuple(spec.simulated("rows")), records=left.simulated_rows)
    if left.real_gaps:
        yield findings.RandomGaps(vendors=tuple(spec.simulated("missing_values")), records=left.real_gaps)


def _undelivered_rows(history: History, scenario: Scenario) -> Iterator[Finding]:
    for (vendor, amount), delivery in history.deliveries.items():
        if delivery.delivered < delivery.ordered - 0.5 and scenario.vendors[vendor].enabled:
            order = str(Purchase(vendor, amount))
            yield findings.UndeliveredRows(
                vendors=(vendor,), subject=order, delivered=delivery.delivered, ordered=delivery.ordered
            )


def _recent_outcomes(history: History, scenario: Scenario) -> Iterator[Finding]:
    """Looks for a run of last batches, up to a third of them, with clearly fewer positives than any before."""
    timeline, data = history.timeline, scenario.data
    if not scenario.costs.has_two_classes or not data.time:
        return
    batch, outcome = timeline.batch[: timeline.own], history.records.outcome[: timeline.own]
    records, positives = (np.bincount(batch, weights)[np.bincount(batch) > 0] for weights in (None, outcome))
    for last in range(max(len(records) // 3, 1), 0, -1):
        earlier, rates = positives[:-last] / records[:-last], positives[-last:] / records[-last:]
        if len(earlier) < 3:
            continue
        usual, recent = earlier.mean(), positives[-last:].sum() / records[-last:].sum()
        error = np.sqrt(
            earlier.var(ddof=1) * (1 / last + 1 / len(earlier)) + usual * (1 - usual) / records[-last:].sum()
        )
        if recent < _DROP * usual and usual - recent > _SIGMAS * error and rates.max() < earlier.min():
            yield findings.RecentOutcomes(
                subject=data.target, usual_rate=usual, recent_rate=recent, batches=last, period=data.period
            )
            return
