"""All the data of a scenario, joined and placed in time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.history import draws
from npvplan.history.deliveries import Delivery
from npvplan.history.formulas import Scope
from npvplan.history.lookups import Lookups
from npvplan.history.records import Records
from npvplan.history.timeline import Timeline
from npvplan.memo import Memo
from npvplan.scenario import Grid, Purchase, Scenario

FEWEST_BLOCKS = 20
Column = tuple[str | None, str]  # the vendor, or None for ours, and the column's name


@dataclass(frozen=True)
class FileFacts:
    role: str  # "data", or the vendor's name
    name: str
    rows: int
    fingerprint: str


@dataclass(frozen=True)
class LeftOut:
    blank_outcomes: int = 0
    blank_rows: dict[str, int] = field(default_factory=dict)  # vendors' rows with no outcome
    played_rows: int = 0  # ours, set aside to play a vendor of rows
    real_gaps: int = 0  # ours, set aside since no one knows their missing values


@dataclass(frozen=True, eq=False)
class History:
    records: Records  # ours, then every vendor's rows
    timeline: Timeline
    lookups: dict[str, Lookups]
    deliveries: dict[Purchase, Delivery]
    files: tuple[FileFacts, ...]
    left_out: LeftOut
    class_words: dict[str, int]  # two classes: the target's own word for each
    together: str | None
    seed: int
    memo: Memo = field(default_factory=Memo)  # for later stages' work that depends on the data alone

    def grid(self, scenario: Scenario) -> Grid:
        return Grid.of(scenario, {name: frozenset(lookups.sold) for name, lookups in self.lookups.items()})

    def scope(self, scenario: Scenario, rows: np.ndarray | slice, period: np.ndarray | int | None = None) -> Scope:
        return scope_of(self.records, scenario, rows, period)

    def had(self, vendor: str) -> np.ndarray:
        """Whether `targeted` may learn from a record: it was in the trial, was explored, or had nothing to buy."""
        lookups = self.lookups[vendor]
        return (self.timeline.batch < self.timeline.warm_up) | lookups.explored | ~lookups.asks

    def place(self, rows: np.ndarray | slice) -> Callable[[int], str]:
        """Names the nth of these records in a message."""

        def name(nth: int) -> str:
            record = np.arange(len(self.records))[rows][nth]
            file = self.files[0].name if record < self.timeline.own else "a vendor's rows"
            return f"{file}, row {self.records.row[record]}"

        return name

    def columns(self, features: list[str], vendors: Iterable[str]) -> dict[str, Column]:
        """What a model with these features sees once it has these vendors, by the name under which it sees it."""
        seen: dict[str, Column] = {name: (None, name) for name in features}
        for vendor in sorted(vendors, key=lambda name: (not self.lookups[name].fills, list(self.lookups).index(name))):
            lookups = self.lookups[vendor]
            for name in lookups.values:
                if lookups.fills or lookups.played:
                    seen |= {name: (vendor, name)} if (name in features) == lookups.fills else {}
                else:
                    seen[f"{vendor}.{name}" if name in seen else name] = (vendor, name)
        return seen

    @cached_property
    def series(self) -> dict[Column, pd.Series]:
        owners = {None: self.records.features} | {name: lookups.values for name, lookups in self.lookups.items()}
        return {(owner, name): frame[name] for owner, frame in owners.items() for name in frame}

    @cached_property
    def scored_weight(self) -> np.ndarray:
        return self.records.weight[self.timeline.scored_rows]

    @cached_property
    def scored_outcome(self) -> np.ndarray:
        return self.records.outcome[self.timeline.scored_rows]

    @cached_property
    def volume(self) -> np.ndarray:
        """The real cases in each scored batch."""
        return np.bincount(self.timeline.period, self.scored_weight, minlength=len(self.timeline.scored))

    @cached_property
    def luck(self) -> np.ndarray:
        """A draw for each scored record, to settle ties between equal records."""
        return draws.uniform(self.seed, "ties", len(self.scored_weight))

    def clumps(self, rows: slice, fewest_groups: int = 1) -> tuple[str, np.ndarray]:
        """What these records err together by, and each one's clump: `together`, else days, else records."""
        alone = np.arange(len(self.records.row[rows]))
        if self.together:
            codes = self.records.keys[self.together].array.codes[rows].astype(np.intp)
            groups, names = pd.factorize(np.where(codes < 0, -1 - alone, codes))
            if len(names) >= fewest_groups:
                return "groups", groups
        if self.records.time is not None:
            days = pd.factorize(self.records.time.iloc[rows].dt.tz_localize(None).to_numpy().astype("M8[D]").view(int))
            if len(days[1]) >= FEWEST_BLOCKS:
                return "days", days[0]
        return "records", alone


def scope_of(
    records: Records, scenario: Scenario, rows: np.ndarray | slice, period: np.ndarray | int | None = None
) -> Scope:
    """The names that costs and rules read, for some of the records."""

    def column(name: str) -> pd.Series:
        return records.facts[name].iloc[rows].reset_index(drop=True)

    scope = Scope(column, len(records.row[rows]), scenario.data.derive, scenario.assume)
    return (
        scope
        if period is None
        else replace(scope, assume={**scenario.assume, "period": np.asarray(period, dtype=float)})
    )
