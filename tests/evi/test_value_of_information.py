import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from worlds import plan, records, world

from npvplan import UserError, value_of_information

PATIENTS = pd.DataFrame({"age": 68, "diagnosis": ["pneumonia", "hip"], "previous_stay": np.nan}, index=["A", "B"])
DONORS = pd.DataFrame(
    {
        "age": [60, 66, 68, 75, 80, 68, 68, 67, 69, 68],
        "diagnosis": ["pneumonia"] * 5 + ["hip"] * 5,
        "previous_stay": [3, 5, 8, 14, 20, 3, 6, 9, 13, 21],
    }
)
CALL = {"missing": "previous_stay", "costs": {"squared": 400}, "finds": 0.7, "price": 15}


def stay(table, slope=0.15):
    return np.where(
        table["diagnosis"] == "hip", 3.69 + 0.03 * table["previous_stay"], 3.54 + slope * table["previous_stay"]
    )


def test_the_posts_two_patients():
    found = value_of_information(stay, PATIENTS, donors=DONORS, **CALL)
    assert found["prediction"].to_dict() == pytest.approx({"A": 5.04, "B": 4.002})
    assert found["evi"].tolist() == pytest.approx([400 * 1.09125, 400 * 0.04392])
    assert found["gain"].tolist() == pytest.approx([305.55, 12.30], abs=0.005)
    assert found["net"].tolist() == pytest.approx([290.55, -2.70], abs=0.005)
    assert found["buy"].tolist() == [True, False]
    assert found.loc["A", "prediction_se"] == pytest.approx((1.09125 / 5) ** 0.5)
    assert 0.5 < found.loc["A", "gain_se"] / found.loc["A", "gain"] < 0.8  # the post puts it at about 70%


def test_with_outcomes_a_model_that_over_reacts_does_not_oversell():
    def eager(table):
        return stay(table, slope=0.35)

    claimed = value_of_information(eager, PATIENTS[:1], donors=DONORS[:5], **CALL).loc["A"]
    held = value_of_information(eager, PATIENTS[:1], donors=DONORS[:5], outcomes=stay(DONORS[:5]), **CALL).loc["A"]
    assert (claimed["evi"], claimed["buy"]) == (pytest.approx(2376.50), True)
    assert (held["gain"], held["buy"]) == (pytest.approx(-339.50 * 0.7), False)


def test_the_correction_finds_where_the_model_is_wrong():
    rng = np.random.default_rng(0)
    donors = pd.DataFrame(
        {"age": 68, "diagnosis": rng.choice(["pneumonia", "hip"], 4000), "previous_stay": rng.gamma(2, 5, 4000)}
    )

    def wrong_for_hips(table):
        return stay(table) + 0.3 * table["previous_stay"] * (table["diagnosis"] == "hip")

    outcomes = pd.Series(stay(donors) + rng.normal(0, 1.5, 4000)).sample(frac=1, random_state=0)  # matched by index
    found = value_of_information(wrong_for_hips, PATIENTS, donors=donors, outcomes=outcomes, **CALL)
    assert found["buy"].tolist() == [True, False]
    assert found.loc["A", "gain"] == pytest.approx(0.7 * found.loc["A", "evi"], rel=0.15)


def alone(model, values, costs, **options):
    return value_of_information(
        model, pd.DataFrame({"v": [None]}), "v", pd.DataFrame({"v": values}), costs, neighbours=len(values), **options
    ).iloc[0]


def test_for_a_u_shape_the_guess_is_the_mean_of_the_predictions():
    assert alone(lambda table: (table["v"] - 10) ** 2, [0, 20, 0, 20], {"squared": 1})[
        ["prediction", "evi"]
    ].tolist() == [100, 0]


@pytest.mark.parametrize(("chances", "evi"), [([0, 0.6], 0.5), ([0.25, 0.35], 0)])
def test_a_field_is_worth_something_only_if_it_can_change_the_action(chances, evi):
    found = alone(lambda table: table["v"], chances, {"false_positive": 1, "false_negative": 4})
    assert found[["prediction", "action", "evi"]].tolist() == [pytest.approx(0.3), "flag", pytest.approx(evi)]


def test_categories_and_named_actions():
    def chances(table):
        return pd.DataFrame({"bad": table["v"] == "arrears", "good": table["v"] != "arrears"})

    costs = {
        "actions": {
            "approve": {"good": 0, "bad": 100},
            "review": {"good": 10, "bad": 20},
            "decline": {"good": 40, "bad": 0},
        }
    }
    found = alone(chances, ["arrears", "clean", "clean", "clean"], costs)
    assert found[["prediction", "action", "evi"]].tolist() == ["good", "review", 0.75 * 10 + 0.25 * 20]


def test_over_and_under():
    found = alone(lambda table: table["v"], [1, 2, 3, 10], {"over": 1, "under": 2})
    assert (found["action"], found["evi"]) == (3, (2 + 1 + 0 + 2 * 7) / 4)


def test_fields_bought_together_fill_only_their_gaps():
    donors = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1, 0, 1] * 2})
    today = pd.DataFrame({"a": [np.nan, 1, 1], "b": [np.nan, np.nan, 0]}, index=[7, 7, 3])
    found = value_of_information(
        lambda t: t["a"] + 10 * t["b"], today, ["a", "b"], donors, {"squared": "1"}, neighbours=8, price=1
    )
    assert found["prediction"].tolist() == [5.5, 6, 1]
    assert found["evi"].tolist() == pytest.approx([(0.25 + 25) * 8 / 7, 25 * 8 / 7, 0])
    assert found["buy"].tolist() == [True, True, False] and found.index.tolist() == [7, 7, 3]


def test_fitted_estimators_and_costs_by_record():
    frame = records()
    today = frame[:50].assign(signal=np.nan, kind=None)
    regression = LinearRegression().fit(frame[["x", "signal"]], frame["size"])
    found = value_of_information(regression, today, "signal", frame, {"squared": "amount"}, neighbours=200)
    assert (found["evi"] / today["amount"]).mean() == pytest.approx(1.5**2, rel=0.1)
    costs = {"false_positive": 1, "false_negative": 4}
    by_number, by_word = (
        LogisticRegression().fit(frame[["x", "signal"]], y) for y in (frame["y"], np.where(frame["y"], "bad", "good"))
    )
    expected = value_of_information(by_number, today, "signal", frame, costs)["evi"].tolist()
    assert value_of_information(by_word, today, "signal", frame, costs, positive="bad")[
        "evi"
    ].tolist() == pytest.approx(expected)
    with pytest.raises(UserError, match="`positive=`"):
        value_of_information(by_word, today, "signal", frame, costs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"donors": DONORS[:4]}, "too few donors: 4 have 'previous_stay'"),
        ({"donors": DONORS.assign(previous_stay=np.nan)}, "too few donors: 0"),
        ({"missing": "previous_stya"}, "Did you mean 'previous_stay'"),
        ({"costs": {"sqared": 1}}, "Did you mean 'squared'"),
        ({"costs": {"false_positive": 1, "false_negative": 1}}, "probability"),
        ({"outcomes": [1, 2]}, "2 outcomes for 10 donors"),
        ({"finds": 70}, "from 0 to 1"),
    ],
)
def test_mistakes(change, message):
    with pytest.raises(UserError, match=message):
        value_of_information(stay, PATIENTS, **{"donors": DONORS, **CALL, **change})


@pytest.mark.parametrize("learner", ["tree", "boosting"])
def test_the_learnt_gain_of_noise_is_next_to_nothing(learner):
    found = plan(
        world(records(each=600)),
        {"models.today": {"learner": learner}, "vendors.junk.buy": "targeted", "vendors.good": None},
    )
    promised = np.mean([decile.promised for decile in found.result.targeting["junk"].deciles])
    assert promised < 0.005 * np.mean(found.result.aging["today"])


def test_the_learnt_gain_keeps_its_promise_and_ranks():
    picks = plan(
        world(records(each=1500)), {"vendors.junk": None, "models.today.cost_sensitive": "threshold"}
    ).result.targeting["good"]
    promised, realised = np.array([(decile.promised, decile.realised) for decile in picks.deciles]).T
    assert promised.sum() == pytest.approx(realised.sum(), rel=0.2)
    half = next(point for point in picks.curve if point.share == 0.5)
    assert half.targeted > 1.3 * half.at_random
    assert picks.curve[-1].targeted == pytest.approx(picks.curve[-1].at_random)
