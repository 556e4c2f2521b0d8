"""Reads new records as the history was read, so that a column's type never depends on which records came together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.caching import memoized
from npvplan.errors import UserError, listing, suggest
from npvplan.history.codes import Codes
from npvplan.history.formulas import Scope
from npvplan.history.history import Column, History
from npvplan.history.keys import KeyHabits
from npvplan.history.lookups import filled
from npvplan.history.table import read_like
from npvplan.scenario import File, Formula
from npvplan.tables import Sheet, keys_of, read_whole


@dataclass(frozen=True)
class VendorLayout:
    """What a vendor's answers look like, and what it takes to ask it."""

    types: dict[str, pd.Series]  # an empty column for each that it gives
    fills_gaps: bool
    match: tuple[str, ...]  # our key columns
    file: File | None  # its reading options. None if our own table played it


@dataclass(frozen=True)
class RecordLayout:
    """What a policy keeps of the history's files: the reading options, and each column's type."""

    file: File
    derive: dict[str, Formula]
    assume: dict[str, float]
    types: dict[str, pd.Series]  # an empty column for each of our file's that anything reads
    features: dict[str, pd.Series]  # the same for each feature, which may be derived
    vendors: dict[str, VendorLayout]
    keys: tuple[KeyHabits, ...]
    gap_codes: dict[str, Codes]

    @classmethod
    def of(cls, history: History, assume: dict[str, float], vendors: list[str], read: set[Column]) -> "RecordLayout":
        """Describes the records for a policy that uses these vendors, and whose models `read` these columns."""
        spec, records = history.spec, history.records
        layouts = {}
        for name in vendors:
            lookups, terms = history.lookups[name], spec.vendors[name]
            file = terms.file and _options(terms.file)
            layouts[name] = VendorLayout(_types(lookups.values), lookups.fills_gaps, tuple(terms.match), file)
        used = (key for key in history.recurring_keys if any((None, name) in read for name in key.values))
        keys = tuple(key.habits(spec, records, history.timeline) for key in used)
        features = {name: empty for name, empty in _types(records.features).items() if (None, name) in read}
        types = _types(history.file_columns.sources) | _types(records.formula_inputs)
        file, gap_codes = _options(spec.data.file), history.file_columns.gap_codes
        return cls(file, dict(spec.data.derive), assume, types, features, layouts, keys, gap_codes)


def _types(frame: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(name): column[:0].copy() for name, column in frame.items()}


def _options(file: File) -> File:
    """A file's reading options, without its content or its place."""
    return file.model_copy(update={"path": type(file.path)("`records`"), "frame": None, "sheet": None})


@dataclass(frozen=True, eq=False)
class NewRecords:
    """Some new records, with the answers of the vendors that have been `asked`. Columns are read when first needed."""

    layout: RecordLayout
    source: pd.DataFrame | Sheet
    asked: tuple[str, ...]

    @property
    def size(self) -> int:
        """The number of records."""
        return len(self.source)

    @memoized
    def _sheet(self, vendor: str | None) -> Sheet:
        file = (vendor and self.layout.vendors[vendor].file) or self.layout.file
        if isinstance(self.source, Sheet):
            return self.source
        return read_whole(self.source, file)

    def _typed(self, like: pd.Series, name: str, vendor: str | None = None) -> pd.Series:
        sheet = self._sheet(vendor)
        if not sheet.has(name):
            whose = f", which {vendor} sells" if vendor else ""
            hint = "Leave it blank where there was no hit." if vendor else suggest(name, sheet.columns)
            raise UserError(f"{sheet.name} has no column named {name!r}{whose}. {hint}")
        return read_like(like, sheet, name)

    def _blank(self, like: pd.Series) -> pd.Series:
        return like.reindex(range(self.size))

    def scope(self, more: Mapping[str, float | np.ndarray] | None = None) -> Scope:
        """Returns what the names in a rule or a cost mean for these records."""

        def record_name(nth: int) -> str:
            if isinstance(self.source, Sheet):
                return f"{self.source.name}, row {self.source.rows[nth]}"
            return f"the record {self.source.index[nth]!r}"

        assume = {**self.layout.assume, **(more or {})}
        return Scope(self._raw, self.size, self.layout.derive, assume, record_name=record_name)

    @memoized
    def _raw(self, name: str) -> pd.Series:
        return self._typed(self.layout.types[name], name)

    def _ours(self, name: str, like: pd.Series) -> pd.Series:
        """One of our own columns, as it stands in the records."""
        return self._derived(name) if name in self.layout.derive else self._typed(like, name)

    def _derived(self, name: str) -> pd.Series:
        return self.scope().before(name).series(self.layout.derive[name])

    @cached_property
    def _gap_fillers(self) -> dict[str, list[str]]:
        """For each feature whose gaps some vendor fills, those vendors."""
        sellers = {name: vendor for name, vendor in self.layout.vendors.items() if vendor.fills_gaps}
        return {c: [name for name in sellers if c in sellers[name].types] for v in sellers.values() for c in v.types}

    @memoized
    def feature(self, name: str) -> pd.Series:
        """Returns one of our features as it was before any look-up."""
        like, sheet, fillers = self.layout.features[name], self._sheet(None), self._gap_fillers.get(name, [])
        if fillers and name not in self.layout.derive and not sheet.has(name):
            return self._blank(like)
        is_filled_in = any(vendor in self.asked and not sheet.has(f"{vendor}.{name}") for vendor in fillers)
        return self._blank(like) if is_filled_in else self._with_gaps(name, self._ours(name, like))

    def _with_gaps(self, name: str, column: pd.Series) -> pd.Series:
        return codes.blanked(column) if (codes := self.layout.gap_codes.get(name)) else column

    @memoized
    def answer(self, vendor: str, name: str) -> pd.Series:
        """Returns one of a vendor's columns, which is blank if the vendor has not been asked or had no hit.

        The records hold it as `vendor.name` or as `name`. If several that were asked sell it, `name` is the last one's.
        """
        layout, sheet = self.layout.vendors[vendor], self._sheet(vendor)
        like, own_name = layout.types[name], f"{vendor}.{name}"
        if vendor in self.asked and sheet.has(own_name):
            return self._typed(like, own_name, vendor)
        plain = [v for v in self.asked if name in self.layout.vendors[v].types and not sheet.has(f"{v}.{name}")]
        if plain[-1:] != [vendor]:
            return self._blank(like)
        if layout.fills_gaps and len(filled_in := layout.types.keys() & self.layout.features.keys()) > 1:
            raise UserError(
                f"{vendor} fills several columns, so its answers cannot be told from the values that the records had. "
                f"Keep your own as they were, and add {listing(f'{vendor}.{one}' for one in sorted(filled_in))}."
            )
        if name in self.layout.features and not layout.fills_gaps and layout.file:
            return self._typed(like, own_name, vendor)  # the plain name is one of our own columns
        is_derived = layout.file is None and name in self.layout.derive and not sheet.has(name)
        return self._with_gaps(name, self._ours(name, like) if is_derived else self._typed(like, name, vendor))

    def hit(self, vendor: str) -> np.ndarray:
        """Tells whether the vendor gave any value for each record."""
        return np.any([self.answer(vendor, name).notna() for name in self.layout.vendors[vendor].types], axis=0)

    def askable(self, vendor: str) -> np.ndarray:
        """Tells whether the vendor could answer: the record has a key, and a gap if that is what it fills."""
        layout, sheet = self.layout.vendors[vendor], self._sheet(None)
        found = np.ones(self.size, dtype=bool)
        if layout.fills_gaps:
            gaps = [self.feature(name).isna() for name in layout.types if name in self.layout.features]
            found = np.any(gaps, axis=0)
        for name in layout.match:
            if all(map(sheet.has, self.scope().origins(name))):
                found &= self.key(name).notna().to_numpy()
        return found

    def key(self, name: str) -> pd.Series:
        """Returns a column of ids or join keys."""
        if name in self.layout.derive:
            return keys_of(self._derived(name))
        if not (sheet := self._sheet(None)).has(name):
            raise UserError(f"the records lack {name!r}, whose past outcomes the model uses. Add it.")
        return sheet.keys(name)

    def series(self, columns: Collection[Column]) -> dict[Column, pd.Series]:
        """Returns the columns that some models read."""
        found: dict[Column, pd.Series] = {}
        for key in self.layout.keys:
            habits = key.of([self.key(name) for name in key.names])
            found |= {(None, str(name)): column for name, column in habits.items()}
        for vendor, name in columns:
            if vendor is None and name in self.layout.features:
                found[None, name] = self.feature(name)
            elif vendor is not None:
                found[vendor, name] = self._with_gaps_filled(vendor, name)
        return found

    def _with_gaps_filled(self, vendor: str, name: str) -> pd.Series:
        theirs = self.answer(vendor, name)
        return filled(self.feature(name), theirs) if self.layout.vendors[vendor].fills_gaps else theirs

    def checked(self) -> "NewRecords":
        """Refuses a name in `asked` that is not one of the policy's vendors."""
        if strange := [name for name in self.asked if name not in self.layout.vendors]:
            known = listing(self.layout.vendors) or "none"
            raise UserError(f"`asked` names {listing(strange)}, but the policy's vendors are {known}.")
        return replace(self, asked=tuple(name for name in self.layout.vendors if name in self.asked))
