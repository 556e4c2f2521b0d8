import json

import pytest
from output_worlds import contracts
from worlds import by_hand, plan

from npvplan import Result, UserError


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {
            "require.recall": 0.9,
            "budget": 300,
            "data.report_by": ["kind"],
            "discount": {"low": 0, "likely": 0.1, "high": 0.2},
        },
    ],
)
def test_a_saved_result_loads_as_it_was(changes, tmp_path):
    found = plan(contracts(), changes)
    (tmp_path / "plan.json").write_text(found.to_json())
    loaded = Result.load(tmp_path / "plan.json")
    assert loaded == found.result == Result.load(tmp_path)
    assert loaded.verdict.call is found.verdict.call
    assert [line.exclusions for line in loaded.strategies] == [line.exclusions for line in found.result.strategies]


def test_plain_values_are_plain():
    def types(value):
        parts = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
        return {type(value)}.union(*map(types, parts))

    assert types(plan(contracts()).to_dict()) == {dict, list, str, int, float, bool, type(None)}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100], "is not JSON"),
        (lambda text: "[]", "not a whole plan. At the top level"),
        (lambda text: json.dumps(json.loads(text) | {"format": 2}), "in format 2.*Upgrade"),
        (lambda text: text.replace('"choice"', '"chioce"', 1), r"At verdict\.choice"),
        (lambda text: text.replace('"close"', '"maybe"', 1), r"At verdict\.call"),
    ],
)
def test_a_file_that_is_no_plan_is_refused(damage, message, tmp_path):
    (tmp_path / "plan.json").write_text(damage(plan(by_hand()).to_json()))
    with pytest.raises(UserError, match=message):
        Result.load(tmp_path)


def test_a_missing_file_and_an_unknown_strategy_are_clear_errors(tmp_path):
    with pytest.raises(UserError, match="cannot be read"):
        Result.load(tmp_path)
    with pytest.raises(UserError, match="Did you mean 'today'"):
        plan(by_hand()).result.strategy("todya")
