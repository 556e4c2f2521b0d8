"""The fits behind `:targeted`: the model with and without the vendor, and what each look-up is expected to gain."""

from dataclasses import dataclass, field, replace

import numpy as np

from npvplan.evi.learnt import brought_up_to_date
from npvplan.replay import fingerprints
from npvplan.replay.jobs import Appraisal, Predicted
from npvplan.replay.planner import Planner, Recipe, Spread
from npvplan.replay.splits import Sitting
from npvplan.replay.tasks import Job, Results, Task

_MOST_EVIDENCE = 50_000


@dataclass
class Pair:
    """Predictions before and after a look-up."""

    base: Spread
    rich: Spread
    control: Spread  # the base model on the richer model's few rows
    hit: np.ndarray
    classes: bool
    _gathered: tuple[np.ndarray, np.ndarray] | None = field(default=None, repr=False)

    @property
    def spreads(self) -> tuple[Spread, ...]:
        return self.base, self.rich, self.control

    def gather(self, results: Results) -> tuple[np.ndarray, np.ndarray]:
        if self._gathered is None:
            base, rich, control = (spread.gather(results) for spread in self.spreads)
            after = np.where(self.hit[:, None], brought_up_to_date(rich, base, control, self.classes), base)
            self._gathered = base, after
        return self._gathered


@dataclass(frozen=True)
class Targeting:
    pair: Pair
    gain: Spread
    hit_chance: np.ndarray  # for each of our records, as it seemed before its batch


def plan_targeting(planner: Planner, rich: Recipe) -> Targeting:
    history, vendor = planner.history, str(rich.course.targeted)
    own, lookups = history.timeline.own, history.lookups[vendor]
    base = replace(
        Recipe.of(history, rich.scenario, rich.strategy.keeping(frozenset()), rich.model), strategy=rich.strategy
    )
    without, looked_up, control = (
        planner.spread(r, folds=True) for r in (base, rich, replace(base, course=rich.course))
    )
    classes = not rich.scenario.costs.is_quantity
    pair = planner.memo.get(
        ("pair", without, looked_up), lambda: Pair(without, looked_up, control, lookups.hit[:own], classes)
    )
    usable = (history.had(vendor) & lookups.keyed)[:own]
    for spread in pair.spreads:
        usable &= np.isin(np.arange(own), np.concatenate([rows for _, rows in spread.parts]), kind="table")
    parts, hit_chance = [], np.zeros(own, dtype=np.float32)
    by_period = "period" in rich.scenario.costs.names
    for sitting in planner.sittings(replace(rich.course, by_period=by_period)):
        past = sitting.train[usable[sitting.train]]
        past = past[:: len(past) // _MOST_EVIDENCE + 1]
        parts.append((planner.add(_appraisal(planner, base, pair, replace(sitting, train=past))), sitting.test))
        if len(past):
            chance = np.average(lookups.hit[past], weights=history.records.weight[past])
            hit_chance[sitting.test] = chance * lookups.keyed[sitting.test]
    return Targeting(pair, Spread(tuple(parts), own), hit_chance)


def _appraisal(planner: Planner, base: Recipe, pair: Pair, sitting: Sitting) -> Task:
    past, present, records = sitting.train, sitting.test, planner.history.records
    treatment = base.model.cost_sensitive

    def predicted(rows: np.ndarray, prediction: np.ndarray) -> Predicted:
        return Predicted(rows, planner.loss(base.scenario, rows, sitting.period), prediction[rows])

    def job(results: Results) -> Job:
        before, after = pair.gather(results)
        seed = base.scenario.seed
        return Appraisal(
            base.columns, treatment, predicted(past, before), after[past], predicted(present, before), seed
        )

    key = fingerprints.digest(
        "appraisal",
        treatment,
        [spread.keys_up_to(present[-1]) for spread in pair.spreads],
        *(past, present, records.outcome[past], records.weight[past], pair.hit[past]),
        *(planner.loss(base.scenario, rows, sitting.period).table for rows in (past, present)),
    )
    seconds = 0.01 + 2e-7 * (len(past) + len(present)) * (len(base.columns) + 4)
    return Task(key, f"{base.strategy.id} for {sitting.name}", job, fits=1, seconds=seconds, wave=2)
