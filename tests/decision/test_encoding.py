"""Encoders and fitted learners: what they learn from, and that they can be saved and used on any records."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from npvplan.decision import builtin, trees
from npvplan.decision.builtin import CONSTANT
from npvplan.decision.encoding import encode
from npvplan.decision.learners import Learner
from npvplan.decision.loss import LEVELS
from npvplan.decision.sample import Examples, Sample
from npvplan.scenario.models import BUILT_IN

ENCODINGS = ["raw", "fine_bins", "coarse_bins", "scaled", "imputed"]
FORMS = {"two classes": (2, False), "three classes": (3, False), "mean": (0, False), "quantiles": (0, True)}
LEARNERS = [
    (name, form)
    for name in (*BUILT_IN, CONSTANT)
    for form, (classes, _) in FORMS.items()
    if name not in (("linear", CONSTANT) if classes else ("logistic",))
]


def table(count, seed=0, shops=40):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "x": rng.normal(size=count),
            "gappy": np.where(rng.random(count) < 0.3, np.nan, rng.normal(size=count)),
            "constant": 1.0,
            "when": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(99, size=count), "D"),
            "kind": pd.Categorical(rng.choice(["a", "b", "c", None], count)),
            "shop": pd.Categorical([f"s{shop}" for shop in rng.integers(shops, size=count)]),
        }
    )


def examples(classes, weighted=False):
    frame = table(300)
    signal = (frame["x"] + 2 * (frame["kind"] == "b") + frame["shop"].cat.codes % 3).to_numpy(float)
    outcome = pd.qcut(signal, classes, labels=False) if classes else signal
    return Examples(Sample.of(frame), outcome, 1.0 + np.arange(300) % 3 if weighted else np.ones(300))


def check_saved_and_one_at_a_time(predict, width):
    later = table(12, seed=1, shops=60)
    together = predict(Sample.of(later))
    assert together.shape == (12, width)
    loaded = pickle.loads(pickle.dumps(predict))
    np.testing.assert_array_equal(loaded(Sample.of(later)), together)
    # A record that is read alone has no categories but its own.
    alone = [later[at : at + 1].astype({"kind": "str", "shop": "str"}) for at in range(12)]
    alone = [loaded(Sample.of(record.astype({"kind": "category", "shop": "category"}))) for record in alone]
    np.testing.assert_allclose(np.concatenate(alone), together, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "form"), LEARNERS)
def test_a_built_in_learner_pickles_and_predicts_each_record_alone(name, form, weighted):
    classes, quantiles = FORMS[form]
    params = {"forest": {"n_estimators": 5}}.get(name, {})
    predict = Learner(name, params, classes, quantiles, 0).fit(examples(classes, weighted))
    check_saved_and_one_at_a_time(predict, 1 + len(LEVELS) if quantiles else classes or 1)


@pytest.mark.parametrize(
    "source",
    [
        "sklearn.naive_bayes.GaussianNB",
        RidgeClassifier(),
        make_pipeline(
            make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["shop"])), LogisticRegression()
        ),
    ],
)
def test_a_users_estimator_pickles_and_predicts_each_record_alone(source):
    check_saved_and_one_at_a_time(Learner(source, {}, 2, False, 0).fit(examples(2)), 2)


def test_a_tree_on_a_large_table_pickles(monkeypatch):
    monkeypatch.setattr(builtin, "_BIN_FROM", 100)
    monkeypatch.setattr(trees, "_MOST_FOR_SPLITS", 100)
    check_saved_and_one_at_a_time(Learner("tree", {}, 3, False, 0).fit(examples(3)), 3)


def test_a_fit_that_saw_one_class_pickles():
    mixed = examples(2)
    check_saved_and_one_at_a_time(Learner("boosting", {}, 2, False, 0).fit(mixed.take(mixed.outcome == 1)), 2)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_encoder_learns_from_the_training_rows_alone(encoding):
    past, later = table(200), table(100, seed=1, shops=90).assign(x=1e6)
    whole = pd.concat([past, later], ignore_index=True).astype({"shop": "category"})
    targets = past[["x"]].to_numpy()
    alone, alone_matrix = encode(Sample.of(past), targets, encoding, 0)
    among, among_matrix = encode(Sample.of(whole).take(slice(200)), targets, encoding, 0)
    np.testing.assert_array_equal(alone_matrix, among_matrix)
    np.testing.assert_array_equal(alone(Sample.of(later)), among(Sample.of(whole).take(slice(200, None))))


def test_words_are_matched_by_spelling_and_a_new_word_is_not_a_blank():
    training = pd.DataFrame({"kind": pd.Categorical(["b", "b", "b", "c", "c", None])})
    encoder, _ = encode(Sample.of(training), np.zeros((6, 1)), "raw", 0)
    later = pd.DataFrame({"kind": pd.Categorical(["a", "c", None, "b"])})
    assert encoder(Sample.of(later)).tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]


def test_target_encoding_hides_a_rows_own_outcome():
    ids = pd.DataFrame({"id": pd.Categorical([f"id{n}" for n in range(100)])})
    _, matrix = encode(Sample.of(ids), np.arange(100.0)[:, None], "raw", 0)
    assert not np.ptp(matrix, axis=0).any()


def test_shrinkage_by_hand_leaves_scikit_learns_tree_untouched():
    inputs, labels = np.repeat([[0.0], [1.0]], 6, axis=0), np.repeat([0, 1], 6)
    tree = DecisionTreeClassifier()
    shrunk = trees.grow(tree, inputs, labels, None)
    # A perfect split of 12 examples keeps 12² / (12² + 12²), or half, of each leaf's distance from the root's 0.5.
    assert shrunk.predict_proba(inputs[[0, -1]]).tolist() == [[0.75, 0.25], [0.25, 0.75]]
    assert tree.predict_proba(inputs[[0, -1]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.filterwarnings("ignore:overflow encountered")
@pytest.mark.parametrize("name", ["tree", "forest"])
def test_a_number_too_large_for_a_tree_is_taken_as_the_largest(name):
    x = np.append(np.arange(199.0), 1e300)
    sample = Sample.of(pd.DataFrame({"x": x}))
    predicted = Learner(name, {}, 2, False, 0).fit(Examples(sample, (x >= 100).astype(float), np.ones(200)))(sample)
    assert predicted[[0, -1], 1] == pytest.approx([0, 1], abs=0.01)
