"""Writes a rule as one standard SELECT over a table named `records`."""

import numpy as np

from npvplan.policy.quoting import literal, numeral
from npvplan.policy.reading import VendorLayout
from npvplan.policy.rule import Among, Condition, InRange, LookupRule
from npvplan.policy.sql_columns import TABLE, SqlColumns


def select(rule: LookupRule, columns: SqlColumns, vendors: dict[str, VendorLayout]) -> str:
    """Returns the query that adds the column `look_up`."""
    bars = {vendor: _bars(vendors[vendor], columns) for vendor in rule.vendors}
    shared = [test for test in next(iter(bars.values()), []) if all(test in tests for tests in bars.values())]
    cases = [f"WHEN {test} THEN NULL" for test in shared]
    for clause in rule.clauses:
        tests = [f"NOT ({test})" for test in bars[clause.vendor] if test not in shared]
        tests += [_test(condition, columns) for condition in clause.conditions]
        if cases and not tests:
            cases.append(f"ELSE {literal(clause.vendor)}")
            break
        cases.append("WHEN " + "\n      AND ".join(tests or ["1 = 1"]) + f"\n      THEN {literal(clause.vendor)}")
    look_up = "\n    ".join(["CASE", *cases]) + "\n  END" if cases else "CAST(NULL AS VARCHAR(255))"
    return f"SELECT\n  {TABLE}.*,\n  {look_up} AS look_up\nFROM records {TABLE};\n"


def _bars(vendor: VendorLayout, columns: SqlColumns) -> list[str]:
    """The tests that rule a vendor out: a blank key, or no gap if that is what it fills. None of them is ever NULL."""
    tests = [f"{part} IS NULL" for name in vendor.match for part in columns.blank_with(name, is_key=True)]
    if vendor.fills_gaps:
        parts = (part for name in vendor.types for part in columns.blank_with(name, is_key=False))
        tests.append(" AND ".join(f"{part} IS NOT NULL" for part in parts))
    return tests


def _either(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def _test(condition: Condition, columns: SqlColumns) -> str:
    value = columns.value(condition.column)
    tests = [] if condition.takes_no_value else [f"{value} {_on_values(condition, columns)}"]
    return _either([*tests, f"{value} IS NULL"] if condition.or_blank else tests or ["1 = 0"])


def _on_values(condition: Condition, columns: SqlColumns) -> str:
    if condition.takes_all_values:
        return "IS NOT NULL"
    if isinstance(condition, Among):
        return f"{'NOT IN' if condition.is_negated else 'IN'} ({columns.listed(condition.column, condition.words)})"
    return _in_range(condition)


def _in_range(span: InRange) -> str:
    if span.low == -np.inf:
        return f"<= {numeral(span.high)}"
    if span.high == np.inf:
        return f">= {numeral(span.low)}"
    return (
        f"= {numeral(span.low)}" if span.low == span.high else f"BETWEEN {numeral(span.low)} AND {numeral(span.high)}"
    )
