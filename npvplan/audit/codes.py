"""Reports the special codes in our columns and the vendors', and doubts money that is computed from them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from npvplan.audit.findings import CodesInMoney, Finding, SpecialCodes
from npvplan.caching import memoized
from npvplan.history.codes import looks_like_code, special_codes
from npvplan.history.history import History

_MANY_VALUES = 20


@memoized
def code_findings(history: History) -> list[Finding]:
    """Checks the columns that models see, and those that the costs are computed from."""
    return [*_in_money(history), *_in_features(history)]


def _in_features(history: History) -> Iterator[Finding]:
    for (vendor, name), column in history.series.items():
        is_read = vendor is not None or name in history.spec.features
        if is_read and (codes := _codes(column)):
            yield SpecialCodes(
                column=name,
                codes=codes,
                share=float(column.isin(codes).mean()),
                vendors=(vendor,) if vendor else (),
                subject=f"{vendor}.{name}" if vendor else name,
            )


def _in_money(history: History) -> Iterator[Finding]:
    """A cost or a quantity takes a code for a real number. No one but the user knows what should stand there."""
    spec, records, own = history.spec, history.records, history.timeline.own
    if spec.data.file.missing is not None:
        return
    columns = {name: records.formula_inputs[name].iloc[:own] for name in spec.cost_columns}
    if not spec.target.class_names:
        columns[spec.data.target] = pd.Series(records.outcome[:own])
    if spec.data.weight:
        columns[spec.data.weight] = pd.Series(records.weight[:own])
    for name, column in columns.items():
        # Among a few list prices, 999 is one more.
        codes = tuple(c for c in _codes(column) if looks_like_code(c) and (c < 0 or column.nunique() > _MANY_VALUES))
        if codes:
            yield CodesInMoney(column=name, codes=codes, share=float(np.mean(column.isin(codes))), subject=name)


def _codes(column: pd.Series) -> tuple[float, ...]:
    return special_codes(column.to_numpy()) if column.dtype.kind == "f" else ()
