"""A user's estimator keeps its own threshold, and gets its columns and its weights however it is wrapped."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from spies import Counted, Echo
from worlds import lines, npvs, offered, plan, records, world

from npvplan import UserError
from npvplan.decision.learners import Learner
from npvplan.decision.sample import Examples, Sample


def piped(last):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough"), last)


def at_cost_threshold():
    """A false alarm costs 10 and a miss 50, so the best threshold is 10 / 60."""
    return FixedThresholdClassifier(LogisticRegression(), threshold=1 / 6)


def examples(target="y", weight=None):
    frame = records(months=2)
    sample = Sample.of(frame[["x", "kind"]].astype({"kind": "category"}))
    return Examples(sample, frame[target].to_numpy(float), np.ones(len(frame)) if weight is None else weight(frame))


@pytest.mark.parametrize(
    "estimator",
    [
        at_cost_threshold(),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=10),
        LinearSVC(class_weight="balanced"),
        make_pipeline(StandardScaler(), at_cost_threshold()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_none_is_the_estimators_own_predict(estimator):
    frame = records(months=2)
    data = {"file": frame, "batches": 2, "target": "y", "features": ["x"]}
    models = {"today": {"learner": estimator, "cost_sensitive": "none"}}
    found = plan(world() | {"data": data, "models": models, "vendors": {}, "discount": 0})
    past, now = frame[:400], frame[400:]
    flags = estimator.fit(past[["x"]], past["y"]).predict(now[["x"]])
    assert npvs(found)["today"] == 10 * np.sum(flags > now["y"]) + 50 * np.sum(flags < now["y"])


def test_retuning_saves_nothing_where_the_threshold_is_already_right():
    found = plan(world(), {"models.today.learner": at_cost_threshold()})
    costs = npvs(found)
    for bought in ("", "+good", "+junk"):
        assert costs[f"today{bought}"] == pytest.approx(costs[f"today-retuned{bought}"])
    assert costs["today+good:targeted"] == pytest.approx(costs["today-retuned+good:targeted"], rel=0.03)
    alone = plan(world(), {"models.today.learner": at_cost_threshold(), "vendors": None})
    assert alone.verdict.choice == "today" and lines(alone)["today-retuned"].gain == 0


def test_the_threshold_is_kept_on_a_sampled_trial():
    frame = records()
    scenario = offered(frame, sent=frame.index % 2 == 0, trial={"share": "50%"})
    costs = npvs(plan(scenario, {"models.today": {"learner": at_cost_threshold(), "cost_sensitive": "none"}}))
    assert costs["today+v"] == pytest.approx(costs["today-retuned+v"])


class Last(Echo):
    """Chooses the last class that it saw, and finds the first the likeliest."""

    def predict_proba(self, inputs):
        return np.tile([0.9, 0.1], (len(inputs), 1))

    def predict(self, inputs):
        return np.ones(len(inputs))


def test_a_choice_among_many_classes_skips_those_that_were_never_seen():
    frame = pd.DataFrame({"x": range(20), "y": ["a", "c"] * 5 + ["b"] + ["c"] * 9})
    costs = {"actions": {f"say {said}": {true: 7 * (said != true) for true in "abc"} for said in "abc"}}
    data = {"file": frame, "batches": 2, "target": "y", "features": ["x"]}
    found = plan(
        {
            "discount": 0,
            "data": data,
            "costs": costs,
            "models": {"today": {"learner": Last(), "cost_sensitive": "none"}},
        }
    )
    assert (npvs(found)["today"], npvs(found)["today-retuned"]) == (7, 70)


PIPELINE = piped(LogisticRegression())
WRAPPED = [
    CalibratedClassifierCV(PIPELINE, cv=2),
    FixedThresholdClassifier(CalibratedClassifierCV(PIPELINE, cv=2), threshold=0.2),
    GridSearchCV(PIPELINE, {"logisticregression__C": [1, 2]}, cv=2),
    VotingClassifier([("one", PIPELINE), ("other", PIPELINE)], voting="soft"),
    StackingClassifier([("one", PIPELINE)], cv=2),
    piped(LinearSVC()),
]


@pytest.mark.parametrize("estimator", WRAPPED, ids=lambda estimator: type(estimator).__name__)
def test_a_wrapped_pipeline_gets_named_columns_and_its_weights(estimator):
    weighted = examples(weight=lambda frame: 1.0 + 4 * frame["y"].to_numpy())
    predicted = Learner(estimator, {}, 2, False, 0).fit(weighted)(weighted.sample)[:, 1]
    means = [np.average(values, weights=weighted.weight) for values in (predicted, weighted.outcome)]
    assert means[0] == pytest.approx(means[1], abs=0.04) and means[1] > weighted.outcome.mean() + 0.3


def test_other_wrappers_get_the_input_that_they_can_hand_on():
    sizes, classes = examples("size"), examples()
    logged = TransformedTargetRegressor(piped(Ridge()), func=np.log, inverse_func=np.exp)
    assert Learner(logged, {}, 0, False, 0).fit(sizes)(sizes.sample).mean() == pytest.approx(10, abs=0.3)
    bagged = BaggingClassifier(make_pipeline(StandardScaler(), LogisticRegression()), n_estimators=3)
    frozen = CalibratedClassifierCV(
        FrozenEstimator(piped(LogisticRegression()).fit(classes.sample.frame(), classes.outcome.astype(int)))
    )
    for estimator in (bagged, frozen):
        predicted = Learner(estimator, {}, 2, False, 0).fit(classes)(classes.sample)
        assert predicted[:, 1].mean() == pytest.approx(classes.outcome.mean(), abs=0.03)


class Scorer(LinearSVC):
    """Has no probabilities, and records its weights."""

    def fit(self, inputs, labels, sample_weight=None):
        Counted().fit(inputs, labels, sample_weight)
        return super().fit(inputs, labels, sample_weight)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("estimator", [Scorer(), piped(Scorer()), CalibratedClassifierCV(piped(Counted()), cv=2)])
def test_weights_reach_the_estimator_as_well_as_its_calibration(fits, estimator):
    Learner(estimator, {}, 2, False, 0).fit(examples(weight=lambda frame: 1.0 + 4 * frame["y"].to_numpy()))
    assert len(fits) > 1
    for _, labels, weight in fits:
        assert weight / weight.min() == pytest.approx(1 + 4 * labels)


def test_an_estimator_that_is_no_classifier_is_refused():
    with pytest.raises(UserError, match="KMeans is not a classifier"):
        plan(world(), {"models.today.learner": KMeans()})
