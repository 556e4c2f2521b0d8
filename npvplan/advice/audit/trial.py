"""The findings that need no replay."""

from collections.abc import Iterator

import numpy as np

from npvplan.advice.audit import Flaw, leaks, matching
from npvplan.advice.result import Finding
from npvplan.history.history import History
from npvplan.scenario import Scenario
from npvplan.words import count, figure, joined, percent

_DROP = 0.7  # of the earlier rate of positives
_SIGMAS = 4.0


def flaws(history: History, scenario: Scenario) -> list[Flaw]:
    found = [*leaks.our_flaws(history, scenario), *_unripe(history, scenario)]
    for name in history.lookups:
        if scenario.vendors[name].enabled:
            found += [*leaks.vendor_flaws(history, scenario, name), *matching.flaws(history, scenario, name)]
    return found + [Flaw(finding) for finding in (*_undelivered(history, scenario), *_left_out(history, scenario))]


def _left_out(history: History, scenario: Scenario) -> Iterator[Finding]:
    left, target = history.left_out, scenario.data.target
    if left.blank_outcomes:
        message = (
            f"Left out for a blank {target!r}: {count(left.blank_outcomes, 'record')}. If a blank means an outcome, "
            "fill it in; if these are records that were turned away, the plan holds only for those that were not."
        )
        yield Finding("blank_outcomes", target, message)
    for name, blank in left.blank_rows.items():
        if blank:
            message = f"Left out for a blank outcome: {count(blank, 'row')} from {name}. Ask for their outcomes."
            yield Finding("blank_outcomes", name, message)

    def played(sells: str) -> str:
        return joined(scenario.played(sells))

    if left.played_rows:
        message = (
            f"To play {played('rows')}, {figure(left.played_rows)} of our records were set aside, so the replay covers "
            "half of our volume. Give `volume` to plan for all of it."
        )
        yield Finding("set_aside", played("rows"), message, alarm=False)
    if left.real_gaps:
        message = (
            f"To play {played('missing_values')}, {count(left.real_gaps, 'record')} with real gaps were set aside, and "
            "gaps were made at random in the rest. This assumes that gaps are random. If records with gaps differ, "
            "buy a trial file."
        )
        yield Finding("random_gaps", played("missing_values"), message, alarm=False)


def _undelivered(history: History, scenario: Scenario) -> Iterator[Finding]:
    for purchase, delivery in history.deliveries.items():
        if delivery.delivered < delivery.ordered - 0.5 and scenario.vendors[purchase.vendor].enabled:
            message = (
                f"For {purchase}, only {figure(delivery.delivered)} of the {figure(delivery.ordered)} rows ordered "
                "had a known outcome in time. Only those are learnt from and billed. Try a smaller amount."
            )
            yield Finding("undelivered_rows", str(purchase), message)


def _unripe(history: History, scenario: Scenario) -> Iterator[Flaw]:
    """Outcomes that take time to show make the last batches look far better than all those before."""
    timeline = history.timeline
    if scenario.costs.form != "two_classes" or not scenario.data.time:
        return
    batch, outcome = timeline.batch[: timeline.own], history.records.outcome[: timeline.own]
    records, positives = (np.bincount(batch, weights)[np.bincount(batch) > 0] for weights in (None, outcome))
    for last in range(max(len(records) // 3, 1), 0, -1):
        earlier, rates = positives[:-last] / records[:-last], positives[-last:] / records[-last:]
        if len(earlier) < 3:
            continue
        usual, recent = earlier.mean(), positives[-last:].sum() / records[-last:].sum()
        scatter = np.sqrt(
            earlier.var(ddof=1) * (1 / last + 1 / len(earlier)) + usual * (1 - usual) / records[-last:].sum()
        )
        if recent < _DROP * usual and usual - recent > _SIGMAS * scatter and rates.max() < earlier.min():
            message = (
                f"Positives fall from {percent(usual)} to {percent(recent)} in the last "
                f"{count(last, scenario.data.period)}: these outcomes may be too recent to be final. If so, leave them "
                "blank, and set `label_delay`."
            )
            yield Flaw(Finding("recent_outcomes", scenario.data.target, message), lambda _: True)
            return
