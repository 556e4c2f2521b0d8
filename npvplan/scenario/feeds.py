"""Which of our own columns come from an incumbent's data, and so are lost if it is cancelled."""

from collections.abc import Iterable, Mapping

from npvplan.scenario.models import ModelBlock
from npvplan.scenario.schema import Scenario


def fixed_inputs(scenario: Scenario, model: ModelBlock) -> list[str]:
    """Returns the columns that a rule or a score cannot do without. A learner has none, since it can be refitted."""
    if model.decision:
        return [name for name in model.decision.names if name not in scenario.assume]
    return [model.score] if model.score else []


def declared_feeds(scenario: Scenario, vendor: str) -> list[str] | None:
    """Returns an incumbent's `feeds` or its default, which is None if today's rule reads several columns."""
    if (given := scenario.incumbents[vendor].feeds) is not None:
        return given
    read = fixed_inputs(scenario, scenario.models[scenario.baseline_name])
    in_the_file = [name for name in _lineage(scenario, read) if name not in scenario.data.derive]
    return next((columns for columns in (in_the_file, read) if len(columns) <= 1), None)


def feeders(scenario: Scenario, columns: Iterable[str], sold: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """Returns the incumbents without which some of these columns could not be had.

    `sold` gives each vendor's columns. A column of ours with the name of one of an incumbent's came from there.
    """
    behind, found = {name.strip().casefold() for name in _lineage(scenario, columns)}, set()
    for name in scenario.incumbents:
        vendor = scenario.vendors[name]
        supplied = [*(declared_feeds(scenario, name) or ()), *(sold[name] if vendor.sells == "features" else ())]
        if not behind.isdisjoint(column.strip().casefold() for column in supplied):
            found.add(name)
    return frozenset(found)


def _lineage(scenario: Scenario, columns: Iterable[str]) -> list[str]:
    """The columns, and all from which they are derived."""
    found = list(dict.fromkeys(columns))
    for name in found:
        if formula := scenario.data.derive.get(name):
            found += [source for source in formula.names if source not in found and source not in scenario.assume]
    return found
