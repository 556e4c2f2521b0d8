"""Finds the policy that `npvplan evi` is asked for, and ranks today's records by it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from npvplan.decision.grid import Grid
from npvplan.decision.loss import Loss
from npvplan.decision.strategies import Purchase, Strategy, Targeted
from npvplan.errors import UserError, suggest
from npvplan.planning.study import Study
from npvplan.policy.estimator import Policy
from npvplan.replay.executor import Executor
from npvplan.scenario import Scenario, Source
from npvplan.tables import Sheet, read

_FEWEST = 30  # past records that the vendor found


@dataclass(frozen=True)
class Ranking:
    """Today's records, from the best look-up to the worst."""

    policy: Policy
    records: pd.DataFrame  # the record's id or row, and then the columns of `Policy.explain`
    loss: Loss
    open_vendors: tuple[str, ...]  # those that have not been asked yet

    def bought(self, vendor: str) -> pd.DataFrame:
        """Returns the records to look up at one vendor."""
        return self.records[self.records["buy"] & (self.records["vendor"] == vendor)]

    def bill(self, vendor: str) -> float:
        """Returns what those look-ups are expected to cost, at a targeted vendor's mean price over a period."""
        terms = self.policy.terms[vendor]
        return len(self.bought(vendor)) * terms.mean_price * (terms.hit_rate if terms.bills_hits else 1.0)


def read_today(path: Path, scenario: Scenario) -> Sheet:
    """Opens today's records as the history's file is opened."""
    return read(scenario.data.file.model_copy(update={"path": path, "frame": None, "sheet": None}), borrowed=True)


def targeting_one(source: Source, vendor: str, model: str | None, executor: Executor) -> Policy:
    """Fits the policy that targets one vendor, beside any other incumbents, whether or not the plan would.

    The model acts by `threshold` whatever its own treatment, so that a look-up gets no credit for a free retuning.
    """
    scenario = source.scenario()
    sellers = [
        name for name, terms in scenario.vendors.items() if terms.sells != "rows" and terms.price.can_be_targeted
    ]
    if vendor in sellers and scenario.vendors[vendor].is_claimed:
        raise UserError(f"--vendor {vendor}: ranking needs the vendor's data, and there is only a claim. Run a trial.")
    if vendor not in sellers:
        hint = suggest(vendor, sellers)
        raise UserError(f"--vendor {vendor}: no vendor of that name sells look-ups by the record. {hint}")
    update = {"cost_sensitive": "threshold", "enabled": True}
    models = {name: block.model_copy(update=update) for name, block in scenario.models.items()}
    vendors = scenario.vendors | {vendor: scenario.vendors[vendor].model_copy(update={"enabled": True})}
    scenario = scenario.model_copy(update={"models": models, "vendors": vendors})
    with source.locating():
        study = Study.of(scenario, executor)
        grid, lookups = Grid.of(scenario, study.history), study.history.lookups[vendor]
        if (found := int(lookups.hit.sum())) < _FEWEST:
            way_out = " To price a column that the history always has, use `sells: features`." * lookups.fills_gaps
            raise UserError(
                f"{vendor} answers for only {found} past records. It takes {_FEWEST} to learn from.{way_out}"
            )
        kept = [Purchase(name) for name in scenario.incumbents if name != vendor]
        return study.policy(scenario, grid, Strategy(_model(grid, vendor, model), Targeted.beside(kept, [vendor])))


def _model(grid: Grid, vendor: str, name: str | None) -> str:
    """The model to use: the one named, else the baseline, else the first that can take a look-up."""
    takers = [known for known, model in grid.models.items() if model.second_layer and known not in grid.constants]
    if name is not None and name not in takers:
        raise UserError(f"--model {name}: no model of that name has a learner. {suggest(name, takers)}")
    if not takers:
        raise UserError("this needs a model with a `learner` or a `score`. Add one.")
    name = name or min(takers, key=lambda known: (not grid.models[known].training, known != grid.baseline.model))
    if vendor in grid.models[name].needs:
        raise UserError(f"the model {name!r} needs {vendor} for every record, so it cannot choose. Use --model.")
    return name


def rank(policy: Policy, today: Sheet, asked: tuple[str, ...], scenario: Scenario) -> Ranking:
    """Puts the records that are to be looked up first, each group by its expected net gain."""
    table, name = policy.explain(today, asked), scenario.data.id
    table.insert(0, *((name, today.keys(name)) if name and today.has(name) else ("row", today.rows)), True)
    table["vendor"] = table.pop("vendor")
    order = np.lexsort((-table["evi"], -table["net"], table["vendor"].isna(), ~table["buy"]))
    still_open = tuple(vendor for vendor in policy.vendors if vendor not in asked)
    return Ranking(policy, table.iloc[order].reset_index(drop=True), policy.loss(today), still_open)
