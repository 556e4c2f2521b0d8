"""Reports the special codes in our columns and the vendors', and doubts whatever is computed from them."""

import ast
from collections.abc import Iterator

import pandas as pd

from npvplan.audit.findings import CodesAsGaps, CodesInDerive, CodesInMoney, Finding, SpecialCodes
from npvplan.caching import memoized
from npvplan.history.codes import Codes, codes_in
from npvplan.history.history import History
from npvplan.scenario import Formula, Scenario

_MANY_VALUES = 20


def code_findings(history: History, scenario: Scenario) -> Iterator[Finding]:
    """Checks the columns that models see, and those that costs and derived columns are computed from.

    No one but the user knows what should stand for a code in arithmetic. A formula that names the code has seen to it.
    """
    data = scenario.data
    formulas = [*data.derive.values(), *scenario.costs.entries().values()]
    for finding in _in_arithmetic(history) if data.file.missing != () else ():
        if not any(finding.column in formula.names and _names_any(formula, finding.codes) for formula in formulas):
            yield finding
    yield from (one for one in _in_features(history) if all(scenario.vendors[name].enabled for name in one.vendors))


def _names_any(formula: Formula, codes: tuple[float, ...]) -> bool:
    numbers = {node.value for node in ast.walk(formula.tree) if isinstance(node, ast.Constant)}
    return not numbers.isdisjoint(map(abs, codes))


def _finding(kind: type[SpecialCodes], name: str, codes: Codes, vendor: str | None = None) -> SpecialCodes:
    vendors, subject = ((vendor,), f"{vendor}.{name}") if vendor else ((), name)
    return kind(column=name, codes=codes.values, share=codes.share, vendors=vendors, subject=subject)


@memoized
def _in_features(history: History) -> list[SpecialCodes]:
    found = [_finding(CodesAsGaps, name, codes) for name, codes in history.file_columns.gap_codes.items()]
    for (vendor, name), column in history.series.items():
        is_read = not history.lookups[vendor].fills_gaps if vendor else name in history.spec.features
        if is_read and (codes := codes_in(column)):
            found.append(_finding(SpecialCodes, name, codes, vendor))
    return found


@memoized
def _in_arithmetic(history: History) -> list[SpecialCodes]:
    spec, records, own = history.spec, history.records, history.timeline.own
    money = {name: records.formula_inputs[name].iloc[:own] for name in spec.cost_columns}
    if not spec.target.class_names:
        money[spec.data.target] = pd.Series(records.outcome[:own])
    if spec.data.weight:
        money[spec.data.weight] = pd.Series(records.weight[:own])
    found = {}
    for name, column in money.items():
        codes = codes_in(column, spelt_as_codes=True)
        if codes and (codes.values[0] < 0 or column.nunique() > _MANY_VALUES):  # among a few list prices, 999 is one
            found[name] = _finding(CodesInMoney, name, codes)
    for feature in (name for name in [*spec.features, *spec.columns_on_sale] if name in spec.data.derive):
        for name, codes in history.file_columns.source_codes.items():
            if name.strip().casefold() in spec.origins(feature):
                found.setdefault(name, _finding(CodesInDerive, name, codes))
    return list(found.values())
