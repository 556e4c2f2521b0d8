"""All the data of a scenario, joined and placed in time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from npvplan.history import draws
from npvplan.history.columns import SourceColumns
from npvplan.history.coverage import strata_of
from npvplan.history.deliveries import Delivery
from npvplan.history.flow import Flow
from npvplan.history.formulas import Scope
from npvplan.history.keys import RecurringKey
from npvplan.history.lookups import Lookups
from npvplan.history.records import Records
from npvplan.history.spec import HistorySpec
from npvplan.history.timeline import Timeline

FEWEST_CLUSTERS = 20  # with fewer, a standard error from clusters is too unsteady
Column = tuple[str | None, str]  # the vendor, or None for ours, and the column's name


class ClusterKind(StrEnum):
    """What makes records err together: a shared value of `data.together`, a shared day, or nothing."""

    GROUPS = "groups"
    DAYS = "days"
    RECORDS = "records"


@dataclass(frozen=True)
class FileFacts:
    """What the report says of one input file, so that a reader can tell which data it was made from."""

    role: str  # "data", or the vendor's name
    name: str
    rows: int
    fingerprint: str


@dataclass(frozen=True)
class LeftOut:
    """Counts of the rows that are in the files, but are not scored or not used."""

    blank_rows: dict[str, int] = field(default_factory=dict)  # vendors' rows with no outcome
    resold_rows: dict[str, int] = field(default_factory=dict)  # vendors' rows that are records of ours
    simulated_rows: int = 0  # ours, set aside to simulate a vendor of rows
    real_gaps: int = 0  # ours, set aside since no one knows their missing values


@dataclass(frozen=True, eq=False)
class History:
    """Our records in time order, with every vendor's data beside them. A row number means the same in every part."""

    spec: HistorySpec
    records: Records  # ours, then every vendor's rows
    timeline: Timeline
    flow: Flow
    lookups: dict[str, Lookups]  # by vendor of features or missing values
    deliveries: dict[tuple[str, float], Delivery]  # by vendor of rows, and the amount ordered
    files: tuple[FileFacts, ...]
    left_out: LeftOut
    class_words: dict[str, int]  # two classes: the target's own word for each
    recurring_keys: tuple[RecurringKey, ...]
    file_columns: SourceColumns

    def scope(self, rows: np.ndarray | slice, assume: Mapping[str, Any]) -> Scope:
        """Returns what the names in a rule or a cost mean for some of the records."""

        def record_name(nth: int) -> str:
            record = np.arange(len(self.records))[rows][nth]
            file = self.files[0].name if record < self.timeline.own else "a vendor's rows"
            return f"{file}, row {self.records.row[record]}"

        return self.scope_of(self.records, rows, assume, record_name)

    def scope_of(
        self, records: Records, rows: np.ndarray | slice, assume: Mapping[str, Any], record_name: Callable[[int], str]
    ) -> Scope:
        """Returns such a scope for any records that were read like ours."""

        def column(name: str) -> pd.Series:
            return records.formula_inputs[name].iloc[rows].reset_index(drop=True)

        return Scope(column, len(records.row[rows]), self.spec.data.derive, assume, record_name=record_name)

    def observed(self, vendors: Iterable[str]) -> np.ndarray:
        """Tells for each record whether a policy that targets these vendors may learn from their answers.

        It may if the record is in the warm-up, is in the randomly explored share, or has nothing to buy. Answers that
        the policy chose to buy are not used, so its fits do not depend on the price.
        """
        known = np.ones(len(self.records), dtype=bool)
        for lookups in map(self.lookups.__getitem__, vendors):
            known &= (self.timeline.batch < self.timeline.warm_up) | lookups.explored | ~lookups.needed
        return known

    def columns(self, features: Iterable[str], vendors: Iterable[str]) -> dict[str, Column]:
        """Returns the columns that a model with these features and vendors sees, by the names that it sees."""
        own, order = list(features), list(self.lookups)
        seen: dict[str, Column] = {name: (None, name) for name in own}
        for vendor in sorted(vendors, key=lambda name: (not self.lookups[name].fills_gaps, order.index(name))):
            lookups = self.lookups[vendor]
            for name in lookups.values:
                if not (lookups.fills_gaps or lookups.simulated):
                    seen[f"{vendor}.{name}" if name in seen else name] = (vendor, name)
                elif (name in own) == lookups.fills_gaps:  # it fills a column that the model has, or adds a new one
                    seen[name] = (vendor, name)
        return seen

    @property
    def sold(self) -> dict[str, list[str]]:
        """The columns on sale from each vendor of look-ups."""
        return {name: list(lookups.sold) for name, lookups in self.lookups.items()}

    @cached_property
    def series(self) -> dict[Column, pd.Series]:
        """Every column that a model may see, ours, the vendors' and the past outcomes of recurring keys."""
        owners: list[tuple[str | None, pd.DataFrame]] = [(None, self.records.features)]
        owners += [(None, key.values) for key in self.recurring_keys]
        owners += [(name, lookups.values) for name, lookups in self.lookups.items()]
        return {(owner, name): frame[name] for owner, frame in owners for name in frame}

    @cached_property
    def scored_weight(self) -> np.ndarray:
        """How many real cases each scored record stands for, counting those of the flow that cannot be scored."""
        timeline = self.timeline
        weight = self.records.weight[timeline.scored_rows]
        replayed = np.bincount(timeline.period, weight, minlength=len(timeline.scored))
        return weight * (self.flow.cases[timeline.warm_up + timeline.period] / replayed[timeline.period])

    def fit_weight(self, rows: np.ndarray, batch: int) -> np.ndarray:
        """Returns what each of these records counts for in something that is learnt from them before a batch."""
        return self.records.weight[rows]

    @cached_property
    def stratum(self) -> np.ndarray:
        """The class of each of our records, or the band of its quantity. A trial is weighted up within each."""
        return strata_of(self.records.outcome, self.timeline, not self.spec.target.class_names)

    @cached_property
    def scored_coverage(self) -> np.ndarray:
        """The share of each scored batch's period that the replay covers. A batch with no outcome at all has none."""
        scored = slice(self.timeline.warm_up, self.timeline.count)
        is_idle = self.flow.cases[scored] + self.flow.declined[scored] == 0
        return self.flow.coverage[scored] * (is_idle | (self.volume > 0))

    @cached_property
    def scored_outcome(self) -> np.ndarray:
        """The outcome of each scored record."""
        return self.records.outcome[self.timeline.scored_rows]

    @cached_property
    def volume(self) -> np.ndarray:
        """The number of real cases in each scored batch."""
        return np.bincount(self.timeline.period, self.scored_weight, minlength=len(self.timeline.scored))

    @cached_property
    def tie_breaker(self) -> np.ndarray:
        """A random number for each scored record, to rank records that are otherwise equal."""
        return draws.uniform(self.spec.seed, "ties", len(self.scored_weight))

    def clusters(self, rows: slice, fewest_groups: int = 1) -> tuple[ClusterKind, np.ndarray]:
        """Groups the records that err together, and returns the kind of cluster and each record's cluster.

        It takes the groups of `data.together` if there are enough of them, else days, else single records.
        """
        alone = np.arange(len(self.records.row[rows]))
        if together := self.spec.data.together:
            codes = self.records.keys[together].array.codes[rows].astype(np.intp)
            groups, names = pd.factorize(np.where(codes < 0, -1 - alone, codes))
            if len(names) >= fewest_groups:
                return ClusterKind.GROUPS, groups
        if self.records.time is not None:
            days = pd.factorize(self.records.time.iloc[rows].dt.tz_localize(None).to_numpy().astype("M8[D]").view(int))
            if len(days[1]) >= FEWEST_CLUSTERS:
                return ClusterKind.DAYS, days[0]
        return ClusterKind.RECORDS, alone
