import gc
import weakref
from dataclasses import dataclass, field

import pandas as pd
import pytest

from npvplan.caching import Description, memoized
from npvplan.scenario import Costs, Price


@dataclass(frozen=True, eq=False)
class Spec(Description):
    value: object
    label: str = field(default="", compare=False)


FRAME = pd.DataFrame({"a": [1]})


@pytest.mark.parametrize(
    "make",
    [lambda: {"a": [1, {"b": None}]}, lambda: Price(each=2), lambda: Spec({1, 2}), lambda: [FRAME]],
)
def test_equal_contents_are_one_key(make):
    assert {Spec(make(), "one"): "found"}[Spec(make(), "another")] == "found"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (1, True),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ([[1], 2], [1, [2]]),
        (FRAME, FRAME.copy()),
        (
            Price(tiers={"kind": "volume", "steps": [{"each": 1}]}),
            Price(tiers={"kind": "volume", "steps": [{"each": 2}]}),
        ),
        (Costs(squared=0), Costs(over=0, under=0)),
    ],
)
def test_any_difference_is_another_key(one, other):
    assert Spec(one) != Spec(other)


def test_a_memoized_result_is_kept_by_its_arguments_and_goes_with_its_owner():
    calls = []

    @memoized
    def scaled(spec, by, plus=0):
        calls.append((by, plus))
        return Spec(spec.value * by + plus)

    owner = Spec(2)
    assert [scaled(owner, 3).value, scaled(owner, 3).value, scaled(owner, 3, plus=1).value] == [6, 6, 7]
    assert scaled(Spec(5), 3).value == 15 and calls == [(3, 0), (3, 1), (3, 0)]
    kept = weakref.ref(scaled(owner, 3))
    del owner
    gc.collect()
    assert kept() is None
