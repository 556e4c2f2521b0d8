"""What a scenario asks of its data."""

from dataclasses import dataclass

import pandas as pd

from npvplan.history.formulas import Scope
from npvplan.scenario import Scenario


@dataclass(frozen=True)
class Needs:
    """The columns that a scenario reads, each with the key that first names it."""

    features: dict[str, str]
    on_sale: dict[str, str]
    facts: dict[str, str]
    keys: dict[str, str]

    @classmethod
    def of(cls, scenario: Scenario) -> "Needs":
        data = scenario.data
        features = {
            name: f"models.{m}.features" for m, model in scenario.models.items() for name in model.features or ()
        }
        features |= dict.fromkeys(data.features, "data.features")
        facts = {
            name: key
            for key, formula in scenario.formulas().items()
            for name in _names(scenario).sources(formula)
            if name not in scenario.assume and (name != "period" or key.startswith("models."))
        }
        keys = {name: f"data.{key}" for key in ("id", "together") if (name := getattr(data, key))}
        on_sale: dict[str, str] = {}
        for vendor_name, vendor in scenario.vendors.items():
            keys |= dict.fromkeys(vendor.match, f"vendors.{vendor_name}.match")
            on_sale |= dict.fromkeys(() if vendor.file else vendor.columns, f"vendors.{vendor_name}.columns")
        features = {name: features[name] for name in scenario.features}
        return cls(features, {name: key for name, key in on_sale.items() if name not in features}, facts, keys)


def _names(scenario: Scenario) -> Scope:
    return Scope(pd.Series, 0, scenario.data.derive, scenario.assume)


def origins(scenario: Scenario, column: str) -> set[str]:
    """The file's columns behind a column, whatever their case."""
    return {source.strip().casefold() for source in _names(scenario).origins(column)}


def shaping_assumptions(scenario: Scenario) -> dict[str, float]:
    """The assumptions that, through `derive`, change the records themselves and not only their costs."""
    scope, data = _names(scenario), scenario.data
    needs = Needs.of(scenario)
    read = [
        *needs.features,
        *needs.on_sale,
        *needs.keys,
        *data.report_by,
        data.target,
        data.weight,
        data.time,
        data.known_at,
    ]
    used = {source for name in read if name in data.derive for source in scope.sources(data.derive[name])}
    return {name: value for name, value in scenario.assume.items() if name in used}


def signature(scenario: Scenario) -> object:
    """Equal for two scenarios only if they load the same history from the same files."""
    scope = _names(scenario)
    needs, data = Needs.of(scenario), scenario.data
    return (
        data.model_dump(exclude={"derive", "unit", "known_in_time"}),
        data.derive,
        [list(part) for part in (needs.features, needs.on_sale, needs.facts, needs.keys)],
        shaping_assumptions(scenario),
        scenario.played("rows") + scenario.played("missing_values"),
        [(name, vendor.model_dump(exclude={"price", "buy", "enabled"})) for name, vendor in scenario.vendors.items()],
        [id(file.frame) for file in scenario.files().values()],
        [scope.sources(cost) for cost in scenario.costs.entries().values() if cost.names],
        scenario.costs.is_quantity,
        scenario.costs.classes,
        scenario.seed,
    )
