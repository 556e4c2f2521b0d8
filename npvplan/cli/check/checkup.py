"""Finds all that can be known of a scenario without a fit, and prints it."""

import numpy as np

from npvplan.audit.records import data_findings
from npvplan.cli.check.vendors import vendor_lines
from npvplan.decision.grid import Grid
from npvplan.decision.learners import Learner
from npvplan.errors import UserError, UserErrors, collecting
from npvplan.history import loading
from npvplan.history.history import History
from npvplan.history.spec import HistorySpec
from npvplan.ledger.backtest import validate_costs
from npvplan.ledger.horizon import Horizon
from npvplan.replay.forecasts import ForecastSpec
from npvplan.replay.workload import Workload
from npvplan.report.console import say, table
from npvplan.report.terminal import show_findings
from npvplan.report.wording.findings import audit_entry
from npvplan.report.wording.numbers import count, figure, percent, records
from npvplan.report.wording.waterfall import left_out
from npvplan.scenario import Scenario, Source
from npvplan.scenario.names import Names
from npvplan.scenario.salvage import salvaged

_MOST_BATCHES = 40


def check_and_show(source: Source) -> None:
    """Raises every mistake that can be found, at once. If there is none, it describes the data and audits it."""
    history = _history_if_sound(source)
    with source.locating():
        scenario = source.scenario()
        grid = Grid.of(scenario, history)
        cases = (scenario, *map(scenario.at_factor, scenario.sweep.cost_factor))
        fits = Workload(
            history, [spec for case in cases for spec in ForecastSpec.of_grid(case, grid, history).values()]
        ).fits
    say(f"{scenario.title}: no mistakes found.\n", "bold")
    _show_records(history, scenario)
    say(_volume(history, scenario))
    audit, names = data_findings(history, scenario, grid), Names.of(scenario)
    for name in (name for name, vendor in scenario.vendors.items() if vendor.enabled):
        if lines := list(vendor_lines(history, scenario, name, audit)):
            label = names.vendor(name)
            say(f"\n{name}:" if label == name else f"\n{label} ({name}):", "bold")
            say("\n".join(f"  {line}" for line in lines))
    say(f"\n{len(grid.strategies):,} strategies, needing {count(fits, 'fit')}.")
    if grid.waterfalls_cut_to:
        say(left_out(grid.waterfalls_cut_to))
    show_findings([audit_entry(finding, names, grid) for finding in audit])


def _history_if_sound(source: Source) -> History:
    """Checks the sound part of even a faulty scenario against its data, so that all mistakes are reported together."""
    scenario, errors = salvaged(source)
    history = None
    if scenario:
        for name, model in scenario.models.items():
            with collecting(errors, f"models.{name}.learner"):
                if model.learner is not None:
                    Learner.of(model.learner, model.params, scenario.costs, scenario.seed)
        with collecting(errors, "data"):
            history = loading.load(HistorySpec.of(scenario))
    if scenario and history:
        with collecting(errors, "horizon"):
            Horizon.of(scenario, history)
        with collecting(errors, "costs"):
            validate_costs(scenario, history, Grid.of(scenario, history))
    with source.locating():
        if errors or not history:
            raise UserErrors(errors or [UserError("the scenario cannot be read.")])
    return history


def _show_records(history: History, scenario: Scenario) -> None:
    """Prints the size of each batch with its share of positives or its mean quantity, and the class balance."""
    timeline, costs, own, names = history.timeline, scenario.costs, history.records, Names.of(scenario)
    batch, outcome, weight = (part[: timeline.own] for part in (timeline.batch, own.outcome, own.weight))
    sizes, cases, sums = (np.bincount(batch, by, timeline.count) for by in (None, weight, weight * outcome))
    heading, spell = (
        (names.positive, percent) if costs.has_two_classes else ("mean" if costs.is_quantity else "", figure)
    )
    has_mean = costs.has_two_classes or costs.is_quantity
    rows = [
        [
            timeline.calendar.name(at),
            "warm-up" if at < timeline.warm_up else "scored",
            f"{sizes[at]:,}",
            spell(sums[at] / cases[at]) if has_mean and cases[at] else "",
        ]
        for at in range(timeline.count)
    ]
    rows += _unfinished_rows(history, scenario)
    if len(rows) > _MOST_BATCHES:
        rows[_MOST_BATCHES // 2 : -_MOST_BATCHES // 2] = [["...", "", "", ""]]
    table(["batch", "use", names.records, heading], rows, left=2)
    replayed = " are replayed" if history.flow.unfinished else ""
    say(f"\n{records(timeline.own, names)} in {count(timeline.count, 'batch')}{replayed}.")
    if costs.class_names:
        shares = (weight[outcome == at].sum() / weight.sum() for at in range(len(costs.class_names)))
        balance = (f"{name} {percent(share)}" for name, share in zip(costs.class_names, shares, strict=True))
        say(f"Class balance: {', '.join(balance)}.")


def _unfinished_rows(history: History, scenario: Scenario) -> list[list[str]]:
    """The table's rows for the final batches whose outcomes are not all in, and which count only for the volume."""
    flow, unit = history.flow, " cases" if scenario.data.weight else ""
    return [
        [history.timeline.calendar.name(at), "volume only", f"{flow.cases[at] + flow.declined[at]:,.0f}{unit}", ""]
        for at in range(flow.batches, len(flow.cases))
    ]


def _volume(history: History, scenario: Scenario) -> str:
    """States the real flow in a period, and whether the scenario's own `volume` replaces it."""
    flow, data = history.flow, scenario.data
    unit = "cases" if data.weight else Names.of(scenario).records
    usual = f"{figure(flow.usual_volume(scenario.per_year))} {unit} a {data.period}"
    whole = f"in the whole {data.period}s of the latest year" if data.period != "year" else "in the latest whole year"
    basis = whole if (flow.coverage == 1).any() else f"at the rate so far, since no {data.period} is whole"
    declined = ", not counting those taken as declined" if flow.declined.any() else ""
    replaced = "" if scenario.volume is None else " The plan uses your `volume` instead."
    return f"Real volume: {usual} {basis}{declined}.{replaced}"
