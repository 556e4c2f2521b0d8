"""The sound part of a faulty scenario, so that its data can be checked in the same pass."""

from typing import Any

from npvplan.errors import UserError
from npvplan.scenario.schema import Scenario
from npvplan.scenario.source import Source

_STAND_INS: dict[str, Any] = {
    "discount": 0,
    "models": {"none": {"decision": 0}},
    "costs.false_positive": 1,
    "costs.false_negative": 1,
    "costs.squared": 1,
    "costs.over": 1,
    "costs.under": 1,
    "data.features": [],
}
_ROUNDS = 12


def salvaged(source: Source) -> tuple[Scenario | None, list[UserError]]:
    """Drops the faulty keys until the rest is sound. The mistakes are the user's own, not those that this causes."""
    mistakes: list[UserError] = []
    dropped: list[str] = []
    for _ in range(_ROUNDS):
        scenario, errors = source.validated()
        mistakes += [error for error in errors if not any(_related(error.key or "", key) for key in dropped)]
        if scenario:
            if not any(error.key == "baseline" for error in errors):
                return scenario, mistakes
            errors = [error for error in errors if error.key == "baseline"]
        for key in {error.key or "" for error in errors}:
            while key in dropped:
                key = key.rpartition(".")[0]
            if key in ("", "data", "costs"):
                return None, mistakes
            dropped.append(key)
            try:
                source = source.changed({key: "tree" if key.endswith(".learner") else _STAND_INS.get(key)})
            except UserError:
                continue
    return None, mistakes


def _related(key: str, dropped: str) -> bool:
    """Whether a mistake at `key` may come from what was dropped."""
    models_gone = dropped.startswith("models") and dropped.count(".") <= 1
    follows = models_gone and (key == "baseline" or (key.startswith("vendors.") and key.count(".") == 1))
    return follows or f"{dropped}.".startswith(f"{key}.") or f"{key}.".startswith(f"{dropped}.")
