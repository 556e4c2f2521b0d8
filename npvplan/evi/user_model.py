"""Adapts a user's fitted model, and their outcomes, to the predictions and classes that a loss takes."""

from typing import Any

import numpy as np
import pandas as pd

from npvplan.errors import UserError, listing
from npvplan.evi.donors import Predict
from npvplan.history.targets import canonical
from npvplan.scenario import Costs


def predictor(model: Any, costs: Costs, positive: object) -> Predict:
    """Wraps an estimator or a function, so that it gives checked predictions with their columns in the loss's order."""
    is_estimator = hasattr(model, "predict") or hasattr(model, "predict_proba")
    if not is_estimator and not callable(model):
        raise UserError("`model` must be a fitted estimator, or a function from a DataFrame to predictions.")
    by_class = is_estimator and not costs.is_quantity and hasattr(model, "classes_")
    if by_class and not hasattr(model, "predict_proba"):
        raise UserError("the model gives no probabilities. Wrap it in CalibratedClassifierCV.")
    if costs.is_quantity and hasattr(model, "classes_"):
        raise UserError("these costs are for a quantity, but the model is a classifier. Use another form of `costs`.")
    call = model.predict_proba if by_class else model.predict if is_estimator else model
    width = len(costs.class_names) or 1

    def predict(records: pd.DataFrame) -> np.ndarray:
        given = call(records)
        answer = np.asarray(given, dtype=float)
        if answer.shape[:1] != (len(records),) or not np.isfinite(answer).all():
            raise UserError(
                "the model must give a finite prediction for each record, but gave blanks or another number."
            )
        answer = answer.reshape(len(records), -1)
        names = model.classes_ if by_class else given.columns if isinstance(given, pd.DataFrame) else None
        if costs.has_two_classes and answer.shape[1] == 1 and not by_class:
            answer = np.column_stack([1 - answer, answer])
        elif names is not None and not costs.is_quantity:
            answer = answer @ np.eye(width)[class_codes(pd.Series(names), costs, positive)]
        if answer.shape[1] != width or (not costs.is_quantity and np.abs(answer - 0.5).max() > 0.5 + 1e-6):
            wanted = "one number" if costs.is_quantity else "the probability of the positive, or of each class,"
            raise UserError(f"the model must give {wanted} for each record.")
        return answer

    return predict


def class_codes(labels: pd.Series, costs: Costs, positive: object) -> np.ndarray:
    """Returns the index of each label's class."""
    codes, words = pd.factorize(labels)
    spellings = [canonical(word) for word in words]
    if not costs.has_two_classes:
        index = {canonical(name): place for place, name in enumerate(costs.classes)}
        if strange := [word for word in words if canonical(word) not in index]:
            raise UserError(f"`costs` has no entry for the outcome {listing(strange)}. Add it.")
        return np.array([index[word] for word in spellings])[codes]
    wanted = "1" if positive is None else canonical(positive)
    if len(set(spellings)) > 2 or (wanted not in spellings and not {wanted, *spellings} <= {"0", "1"}):
        raise UserError(
            f"the classes are {listing(words)}. Two-class costs need two, and `positive=` to name the one to catch."
        )
    return np.array([int(word == wanted) for word in spellings])[codes]
