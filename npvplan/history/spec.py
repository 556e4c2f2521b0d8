"""The part of a scenario that decides what its history is."""

import ast
import copy
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from npvplan.caching import Description
from npvplan.history.formulas import Scope
from npvplan.history.targets import Target, target_of
from npvplan.scenario import File, Formula, Scenario, VendorData
from npvplan.scenario.schema import Data

_ANY_NUMBER = 1.0  # stands for a number whose value cannot change the records


@dataclass(frozen=True, eq=False)
class HistorySpec(Description):
    """All that loading a history may read. Scenarios with equal specs share one history.

    Loading needs to know which columns the rules and costs read, and whether they are of the right type. It does not
    need their numbers, so those are left out, and a new cost or cut-off reads no file again.
    """

    data: Data
    target: Target
    features: dict[str, str]  # each column that some model sees, and the scenario key that names it
    claimed_keys: dict[str, str]  # likewise, each `match` column of a vendor for which we have only a claim
    vendors: dict[str, VendorData]  # the others
    fed: dict[str, str]  # each column that an incumbent is said to feed, and the scenario key that says so
    set_aside_for: tuple[str, ...]  # the vendors, of rows or missing values, that are simulated from our own records
    rules: dict[str, Formula]  # this and the next three are by scenario key, and without their numbers
    costs: dict[str, Formula]
    perspective_costs: dict[str, Formula]
    fees: dict[str, Formula]  # those that vendors charge for a true positive
    assume: dict[str, float]  # only those that change the records have their real values
    seed: int

    @classmethod
    def of(cls, scenario: Scenario) -> "HistorySpec":
        """Takes from a scenario what its history depends on."""
        named_at = {
            column: f"models.{name}.{'score' if model.score else 'features'}"
            for name, model in scenario.models.items()
            for column in scenario.features_of(model)
        } | dict.fromkeys(scenario.data.features, "data.features")
        rules = {f"models.{name}.decision": model.decision for name, model in scenario.models.items() if model.decision}
        costs, *perspectives = (
            _without_numbers({f"{block}.{key}": cost for key, cost in costs.entries().items()})
            for block, costs in scenario.cost_blocks().items()
        )
        fees = {f"vendors.{name}.price.each": vendor.price.fee_formula for name, vendor in scenario.vendors.items()}
        spec = cls(
            data=scenario.data,
            target=target_of(scenario.data, scenario.costs),
            features={column: named_at[column] for column in scenario.features},
            vendors={name: vendor.data for name, vendor in scenario.vendors_with_data.items()},
            claimed_keys={
                column: f"vendors.{name}.match"
                for name, vendor in scenario.vendors.items()
                for column in vendor.match
                if vendor.is_claimed
            },
            fed={
                column: f"vendors.{name}.current.feeds"
                for name, contract in scenario.incumbents.items()
                for column in contract.feeds or ()
            },
            set_aside_for=tuple(
                name
                for name, vendor in scenario.vendors_with_data.items()
                if vendor.enabled and not vendor.file and vendor.sells != "features"
            ),
            rules=_without_numbers(rules),
            costs=costs,
            perspective_costs={key: cost for block in perspectives for key, cost in block.items()},
            fees=_without_numbers({key: fee for key, fee in fees.items() if fee}),
            assume=dict.fromkeys(scenario.assume, _ANY_NUMBER),
            seed=scenario.seed,
        )
        return replace(spec, assume=spec.assume | {name: scenario.assume[name] for name in spec.record_assumptions})

    @cached_property
    def _names(self) -> Scope:
        """A scope with no records, which only traces names through `derive`."""
        return Scope(pd.Series, 0, self.data.derive, self.assume)

    @property
    def formulas(self) -> dict[str, Formula]:
        """Every rule, cost and fee that is more than a number, by scenario key."""
        return self.rules | self.costs | self.perspective_costs | self.fees

    @property
    def files(self) -> dict[str | None, File]:
        """Our own file, under None, and each vendor's, under its name."""
        return {None: self.data.file, **{name: vendor.file for name, vendor in self.vendors.items() if vendor.file}}

    @cached_property
    def columns_on_sale(self) -> dict[str, str]:
        """Our columns that only a simulated vendor supplies, each with the scenario key that names it."""
        return {
            column: f"vendors.{name}.columns"
            for name, vendor in self.vendors.items()
            for column in vendor.columns
            if not vendor.file and column not in self.features
        }

    @cached_property
    def formula_columns(self) -> dict[str, str]:
        """The file's columns that rules, costs and fees read, each with a scenario key that reads it."""
        return {
            name: key
            for key, formula in self.formulas.items()
            for name in self._names.sources(formula)
            if name not in self.assume and (name != "period" or key in self.rules)
        }

    @cached_property
    def cost_columns(self) -> list[str]:
        """The file's columns that our own costs read."""
        read = {name for cost in self.costs.values() for name in self._names.sources(cost)}
        return [name for name in self.formula_columns if name in read]

    @cached_property
    def only_billed(self) -> frozenset[str]:
        """The file's columns that only vendors' fees read. They steer no decision, so may follow from the outcome."""
        others = replace(self, fees={}).formula_columns
        return frozenset(self.formula_columns).difference(others, self.features)

    @cached_property
    def key_columns(self) -> dict[str, str]:
        """The columns that identify or join records, each with a scenario key that names it."""
        columns = {name: f"data.{key}" for key in ("id", "together") if (name := getattr(self.data, key))}
        for name, vendor in self.vendors.items():
            columns |= dict.fromkeys(vendor.match, f"vendors.{name}.match")
        return columns | {name: key for name, key in self.claimed_keys.items() if name not in columns}

    @cached_property
    def record_assumptions(self) -> list[str]:
        """The assumptions that, through `derive`, change the records themselves and not only their costs."""
        data = self.data
        stored = [*self.features, *self.columns_on_sale, *self.key_columns, *data.report_by]
        stored += filter(None, [data.target, data.weight, data.time, data.known_at])
        used = {source for name in stored if name in data.derive for source in self._names.sources(data.derive[name])}
        for trial in (vendor.trial for vendor in self.vendors.values()):
            used.update(self._names.sources(trial.sent) if trial and trial.sent else ())
        return [name for name in self.assume if name in used]

    def simulated(self, sells: str) -> list[str]:
        """Returns the vendors of rows, or of missing values, for which some of our own records are set aside."""
        return [name for name in self.set_aside_for if self.vendors[name].sells == sells]

    def origins(self, column: str) -> set[str]:
        """Returns the file's columns from which a column comes, in lower case."""
        return {source.strip().casefold() for source in self._names.origins(column)}


def _without_numbers(formulas: dict[str, Formula]) -> dict[str, Formula]:
    """Drops the formulas that are plain numbers, and makes every number in the others the same."""
    kept = {}
    for key, formula in formulas.items():
        if formula.number is None:
            tree = copy.deepcopy(formula.tree)
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and not isinstance(node.value, str):
                    node.value = _ANY_NUMBER
            kept[key] = Formula(ast.dump(tree), tree)
    return kept
