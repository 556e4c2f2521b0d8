"""Estimators that let a test see what was fitted, or fix what is predicted."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

FITS = []  # what each fit in this process saw: (inputs, labels, weights)


class Spy(ClassifierMixin, BaseEstimator):
    """Predicts the share of each class that it saw."""

    def fit(self, inputs, labels, sample_weight=None):
        FITS.append((inputs.copy(), np.array(labels), sample_weight))
        self.classes_, counts = np.unique(labels, return_counts=True)
        self.shares_ = counts / counts.sum()
        return self

    def predict_proba(self, inputs):
        return np.tile(self.shares_, (len(inputs), 1))

    def predict(self, inputs):
        return self.classes_[self.predict_proba(inputs).argmax(axis=1)]


class Echo(Spy):
    """Takes its first column for the probability of the positive."""

    def predict_proba(self, inputs):
        return np.column_stack([1 - inputs[:, 0], inputs[:, 0]])


class Counted(LogisticRegression):
    def fit(self, inputs, labels, sample_weight=None):
        FITS.append((inputs, labels, sample_weight))
        return super().fit(inputs, labels, sample_weight)


class Broken(Spy):
    """Fails once it has more than `most` examples."""

    def __init__(self, most=0):
        self.most = most

    def fit(self, inputs, labels, sample_weight=None):
        if len(labels) > self.most:
            raise ArithmeticError("out of cheese")
        return super().fit(inputs, labels)


def raw_spy():
    """A spy that gets the raw columns."""
    return Pipeline([("spy", Spy())])
