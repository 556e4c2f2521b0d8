"""The rates before and after, the swap set and the accuracy, against counts by hand and a naive loop."""

from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from worlds import by_hand, offered, plan, records, two_vendors, world

from npvplan.report.wording.impact import ImpactWords


def test_by_hand():
    """Today passes all 3,000. With the vendor, the 600 positives are flagged, and each saves 100."""
    result = plan(by_hand(), {"vendors.vendor.buy": "all", "words": {"flag": "decline", "pass": "approve"}}).result
    impact, words = result.impact, ImpactWords(result)
    assert vars(impact.before) == {"share_flagged": 0, "positives_among_passed": 0.2, "positives_among_flagged": None}
    assert vars(impact.after) == {"share_flagged": 0.2, "positives_among_passed": 0, "positives_among_flagged": 1}
    assert words.swap_rows == [["Decline in place of approve", "600", "100%", "60,000"]]
    assert [(row.name, row.spelt(row.before), row.spelt(row.after)) for row in words.rows[1::2]] == [
        ("Positives among those that you approve", "20.0%", "0.0%"),
        ("AUC", "0.500", "1.000"),
    ]


@pytest.mark.parametrize(
    "costs", [None, {"actions": {"keep": {"0": 0, "1": 50}, "check": {"0": 4, "1": 15}, "drop": {"0": 12, "1": 0}}}]
)
def test_the_swap_set_and_the_auc_equal_a_naive_loop(costs):
    found = plan(world(), {"vendors.good.buy": "all"} | ({"costs": costs} if costs else {}))
    result, backtest = found.result, found.advisor.backtest
    made = {strategy.id: decisions for strategy, decisions in backtest.decisions.items()}
    before, after, outcome = made["today"], made[result.verdict.choice], backtest.history.scored_outcome
    names, counts, saved = backtest.spec.loss.action_names, Counter(), Counter()
    for old, new, was, now in zip(before.actions(), after.actions(), before.costs(), after.costs(), strict=True):
        if old != new:
            counts[names[old], names[new]] += 1
            saved[names[old], names[new]] += was - now
    assert {(s.before, s.after): (s.records, s.saving) for s in result.impact.swaps} == {
        pair: (count, pytest.approx(saved[pair])) for pair, count in counts.items()
    }
    assert result.accuracy[result.verdict.choice] == pytest.approx(roc_auc_score(outcome, after.prediction()[:, 1]))
    assert "always-flag" not in result.accuracy


@pytest.mark.parametrize(
    "scenario",
    [
        lambda: two_vendors(horizon=12),
        lambda: two_vendors(capacity=90),
        lambda: offered(records(each=800), np.arange(6400) % 3 == 0, trial={"share": 0.34}),
        lambda: offered(records(each=800), np.arange(6400) < 1600, trial={"sent": "when < '2023-03-01'"}),
        lambda: offered(records(each=800), np.arange(6400) % 2 == 0, trial={"share": 0.5}) | {"capacity": 100},
    ],
    ids=["waterfall", "capacity", "sampled", "in the warm-up", "sampled, with a capacity"],
)
def test_the_swaps_explain_the_change_in_flags_and_in_mistakes(scenario):
    result = plan(scenario()).result
    impact, ours, today = result.impact, result.strategy(result.verdict.choice), result.strategy("today")
    more_flags = sum(swap.records * (1 if swap.after == "flag" else -1) for swap in impact.swaps)
    saved = sum(old.misprediction - new.misprediction for old, new in zip(today.periods, ours.periods, strict=True))
    assert ours.bought and sum(swap.saving for swap in impact.swaps) == pytest.approx(saved)
    assert more_flags / impact.records == pytest.approx(impact.after.share_flagged - impact.before.share_flagged)
    for swap in impact.swaps:
        flagging_saves = 50 * swap.positives - 10 * (swap.records - swap.positives)
        assert 0 <= swap.positives <= swap.records
        assert swap.saving == pytest.approx(flagging_saves if swap.after == "flag" else -flagging_saves)
    assert result.accuracy["today"] + 0.05 < result.accuracy[ours.id] < 1


def test_a_quantity_has_a_typical_error_and_no_swap_set():
    found = plan(world(), {"data.target": "size", "costs": {"squared": 1}, "models.today.learner": "linear"})
    result = found.result
    mean_square = sum(period.misprediction for period in result.strategy("today").periods) / 2400
    assert result.impact is None and result.accuracy["today"] == pytest.approx(mean_square**0.5, rel=1e-5)
    assert [row.name for row in ImpactWords(result).rows] == ["Typical error"]
