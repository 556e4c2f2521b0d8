import numpy as np
import pandas as pd
import pytest
from spies import raw_spy
from worlds import changed, lines, npvs, plan, records, world

from npvplan import UserError


def daily(first="2023-01-01", last="2023-04-30"):
    days = pd.date_range(first, last)
    frame = pd.DataFrame({"when": days, "day": days, "y": np.arange(len(days)) % 2})
    data = {"file": frame, "time": "when", "warm_up": 2, "target": "y", "features": ["day"]}
    return world() | {"data": data, "vendors": {}, "models": {"today": {"learner": raw_spy()}}}


def spans(fits):
    return sorted((f"{inputs['day'].min():%b %d}", f"{inputs['day'].max():%b %d}") for inputs, _, _ in fits)


def test_with_a_delay_of_45_days_the_fit_for_march_sees_up_to_january_14(fits):
    plan(daily(), {"data.label_delay": "45 days"})
    assert spans(fits) == [("Jan 01", "Feb 14"), ("Jan 01", "Jan 14")]


def test_known_at_lets_each_outcome_arrive_at_its_own_time(fits):
    scenario = daily(last="2023-03-31")
    frame = scenario["data"]["file"]
    frame["settled"] = frame["when"].where(frame.index % 3 > 0, pd.Timestamp("2023-03-01"))
    plan(scenario, {"data.known_at": "settled"})
    assert sorted(fits[0][0]["day"]) == [day for n, day in enumerate(frame["day"][:59]) if n % 3]


def test_records_with_one_timestamp_are_never_split(fits):
    scenario = daily()
    scenario["data"]["file"]["when"] = np.repeat(pd.to_datetime(["2023-01-31 23:59", "2023-02-01 00:00"]), [50, 70])
    assert lines(plan(scenario, {"data.warm_up": 1}))["today"].periods[0].records == 70
    assert len(fits[0][1]) == 50


def test_a_month_with_no_records_keeps_its_place_in_the_discounting():
    scenario = daily(last="2023-05-31")
    frame = scenario["data"]["file"].query("when.dt.month != 4")
    line = lines(plan(scenario, {"data.file": frame, "models.today": {"decision": 0}}))["today"]
    assert [period.records for period in line.periods] == [31, 0, 31]
    assert line.npv_cost == pytest.approx(16 * 50 + 15 * 50 / 1.1 ** (2 / 12))


@pytest.mark.parametrize(
    ("period", "sizes"), [("week", [1, 7, 7]), ("day", [1] * 15), ("quarter", [15]), ("year", [15])]
)
def test_calendar_batches(period, sizes):
    changes = {"data.period": period, "data.warm_up": 0, "models.today": {"decision": 0}}
    assert [p.records for p in lines(plan(daily(last="2023-01-15"), changes))["today"].periods] == sizes


def test_batches_in_file_order_and_the_default_warm_up():
    changes = {"data.time": None, "data.warm_up": None, "data.batches": 8}
    assert [period.records for period in lines(plan(daily(), changes))["today"].periods] == [15] * 6


@pytest.mark.parametrize(
    ("aging", "expected"),
    [
        ({"retrain_every": 2}, [("Jan 01", "Apr 30"), ("Jan 01", "Feb 28")]),
        ({"retrain_every": "never"}, [("Jan 01", "Feb 28")]),
        ({"window": 1}, [("Apr 01", "Apr 30"), ("Feb 01", "Feb 28"), ("Mar 01", "Mar 31")]),
    ],
)
def test_aging(fits, aging, expected):
    plan(daily(last="2023-05-31"), {f"models.today.{key}": value for key, value in aging.items()})
    assert spans(fits) == expected


def test_half_life_halves_the_weight_of_older_batches(fits):
    plan(daily(last="2023-03-31"), {"models.today.half_life": 1})
    assert fits[0][2] / fits[0][2].max() == pytest.approx([0.5] * 31 + [1] * 28)


def test_blank_outcomes_are_left_out_and_counted():
    frame = records()
    holed = frame.assign(y=frame["y"].mask(frame.index % 100 == 0))
    found = plan(world(holed))
    assert npvs(found) == npvs(plan(world(holed.dropna())))
    assert [(f.kind, "32 records" in f.message) for f in found.result.audit] == [("blank_outcomes", True)]


def everything(frame, feed, partner):
    """Every kind of vendor and of treatment."""
    changes = {
        "data.features": ["x", "kind", "patchy"],
        "data.label_delay": "5 days",
        "models.meta": {"learner": "tree", "cost_sensitive": "metacost"},
        "combine": 1,
        "require": {"recall": 0.9},
        "vendors.junk": {"sells": "missing_values", "columns": ["patchy"], "finds": 0.8},
        "vendors.feed": {
            "sells": "features",
            "file": feed,
            "match": "kind",
            "known_at": "at",
            "aggregate": ["mean", "max"],
            "buy": "all",
        },
        "vendors.partner": {"sells": "rows", "file": partner, "amounts": [0.5]},
        "vendors.half": {"sells": "rows", "amounts": [0.5]},
    }
    return changed(world(frame), changes)


def tables():
    frame, partner = (records(seed, months=6, each=300) for seed in (0, 1))
    for table in (frame, partner):
        table["when"], table["patchy"] = table["when"].dt.floor("D"), table["size"].where(table["amount"] > 60)
    return (
        frame,
        records(2, months=6, each=30)[["when", "kind", "noise"]].set_axis(["at", "kind", "level"], axis=1),
        partner,
    )


def decisions(found, periods):
    backtest = found.advisor.backtest
    early = backtest.history.timeline.period < periods
    bills = {
        name: [(period.misprediction, period.data) for period in line.periods[:periods]]
        for name, line in lines(found).items()
    }
    return {s.id: backtest.decisions[s].actions()[early].tolist() for s in backtest.grid.strategies}, bills


def test_no_decision_moves_when_the_future_changes():
    frame, feed, partner = tables()
    before = plan(everything(frame, feed, partner))
    for table in (frame, partner):
        later = table["when"] >= "2023-05-01"
        table.loc[later, "y"] = 1 - table.loc[later, "y"]
        table.loc[later, ["x", "signal", "patchy"]] *= -50
        table.loc[later & (table["amount"] > 150), "kind"] = "aaa"
    feed.loc[feed["at"] >= "2023-05-01", "level"] = 1000
    after = plan(everything(frame, feed, partner))
    assert decisions(after, 2) == decisions(before, 2)
    assert decisions(after, 4) != decisions(before, 4)


def test_targeted_sees_neither_the_outcomes_nor_the_values_of_its_own_batch():
    frame = records()
    last = frame["when"] >= "2023-08-01"
    other = frame.assign(y=frame["y"].mask(last, 1 - frame["y"]), signal=frame["signal"].mask(last, 9))
    one, two = (lines(plan(world(table)))["today-retuned+good:targeted"] for table in (frame, other))
    assert one.bought == two.bought and 0 < one.bought["good"] < 2400


def test_rows_in_any_order_give_the_same_plan():
    ordered = tables()
    shuffled = [table.sample(frac=1, random_state=1) for table in ordered]
    assert plan(everything(*shuffled)).to_dict() == plan(everything(*ordered)).to_dict()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data.label_delay": "90 days"}, "no outcome is known before Mar 2023"),
        ({"data.warm_up": 8}, "none is left to score"),
        ({"costs.false_negative": "10 * y"}, "with hindsight"),
        ({"data.derive.big": "size > 10", "data.target": "big", "costs.false_negative": "size"}, "with hindsight"),
        ({"data.derive.twice": "2 * y", "data.features": ["twice"]}, "derived from it"),
        ({"data.features": ["x", "Y"]}, "is the target"),
    ],
)
def test_what_cannot_be_replayed_honestly_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        plan(world(), changes)


def test_a_placeholder_date_is_refused():
    frame = records()
    frame.loc[5, "when"] = pd.Timestamp("1900-01-01")
    with pytest.raises(UserError, match="row 7 is dated 1900-01-01"):
        plan(world(frame))


def test_no_decision_of_a_score_a_retuned_rule_or_a_trial_moves_when_the_future_changes():
    def early_decisions(frame, months):
        sampled = {"sells": "features", "columns": "signal", "trial": {"sent": "picked == 1"}, "price": {"each": 0.3}}
        changes = {
            "models": {"today": {"decision": "x > 2"}, "scored": {"score": "x"}, "fitted": {"learner": "logistic"}},
            "vendors.good": sampled,
            "data.label_delay": "5 days",
            "require": {"recall": 0.9},
        }
        backtest, found = plan(world(frame), changes).advisor.backtest, {}
        for side, by_strategy in ("with", backtest.decisions), ("without", backtest.controls):
            for strategy, made in by_strategy.items():
                timeline = made.spec.history.timeline
                early = timeline.batch[timeline.scored_rows] < months
                for asked in made.forecast.predictions if made.forecast else [frozenset()]:
                    found[side, strategy.id, asked] = made.actions(asked)[early].tolist()
                for step, prospect in made.forecast.steps.items() if made.forecast else ():
                    segments = [] if prospect.segment is None else prospect.segment[early].tolist()
                    found[side, strategy.id, step] = prospect.gain[early].tolist(), segments
        return found

    frame = records(months=7).eval("picked = y == 1 or amount > 140")
    later = frame["when"] >= "2023-06-01"
    other = frame.assign(y=frame["y"].mask(later, 1 - frame["y"]), x=frame["x"].mask(later, -50 * frame["x"]))
    before = early_decisions(frame, 5)
    assert all(before.values()) and ("with", "today-retuned+good:targeted", (frozenset(), "good")) in before
    assert early_decisions(other, 5) == before and early_decisions(other, 7) != early_decisions(frame, 7)
