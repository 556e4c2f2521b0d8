"""Recovers the valid part of a faulty scenario, so that its data can be checked in the same run."""

from typing import Any

from npvplan.errors import UserError
from npvplan.scenario.schema import Scenario
from npvplan.scenario.source import Source

# Valid values for required keys, which cannot simply be removed when they are faulty.
_PLACEHOLDERS: dict[str, Any] = {
    "discount": 0,
    "models": {"none": {"decision": 0}},
    "costs.false_positive": 1,
    "costs.false_negative": 1,
    "costs.squared": 1,
    "costs.over": 1,
    "costs.under": 1,
    "data.features": [],
}
_MAX_ATTEMPTS = 12


def salvaged(source: Source) -> tuple[Scenario | None, list[UserError]]:
    """Removes or replaces faulty keys until the scenario is valid, and returns it with the mistakes found.

    The scenario is None if it cannot be made valid. Errors that the removals themselves cause are left out.
    """
    mistakes: list[UserError] = []
    dropped: list[str] = []
    for _ in range(_MAX_ATTEMPTS):
        scenario, errors = source.validated()
        mistakes += [error for error in errors if not any(_may_follow_from(error.key or "", key) for key in dropped)]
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
                source = source.changed({key: "tree" if key.endswith(".learner") else _PLACEHOLDERS.get(key)})
            except UserError:
                continue
    return None, mistakes


def _may_follow_from(key: str, dropped: str) -> bool:
    """Whether an error at `key` may have been caused by removing the key `dropped`."""
    models_gone = dropped.startswith("models") and dropped.count(".") <= 1
    follows = models_gone and (key == "baseline" or (key.startswith("vendors.") and key.count(".") == 1))
    return follows or f"{dropped}.".startswith(f"{key}.") or f"{key}.".startswith(f"{dropped}.")
