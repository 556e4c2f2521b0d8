"""Today's rule: a formula that gives the action."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from npvplan.decision.loss import FLAG, PASS
from npvplan.errors import UserError, listing, suggest
from npvplan.history.formulas import Scope
from npvplan.history.outcomes import meaning
from npvplan.scenario import Costs, Formula


def follow(
    rule: Formula, scope: Scope, costs: Costs, classes: dict[str, int], place: Callable[[int], str]
) -> np.ndarray:
    """Each record's action. `classes` lets a two-class rule answer in the target's own words."""
    said = scope.series(rule)
    if said.isna().any():
        raise UserError(
            f"the rule gives no action for {place(int(np.argmax(said.isna())))}, since it reads a blank. "
            "Say what happens then, as in `blank(score) or score < 620`."
        )
    if costs.is_quantity:
        return np.broadcast_to(scope.numbers(rule), scope.size)
    codes, words = pd.factorize(said)
    names = {meaning(name): index for index, name in enumerate(costs.action_names)}
    if costs.form == "two_classes":
        names = {"1": FLAG, "0": PASS} | classes | names
    if strange := [word for word in words if meaning(word) not in names]:
        hint = "Compare it with a cut-off." if len(strange) > 5 else suggest(str(strange[0]), costs.action_names)
        raise UserError(f"the rule gives {listing(strange)}, which is no action. {hint}")
    return np.array([names[meaning(word)] for word in words], dtype=np.intp)[codes]
