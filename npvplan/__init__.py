"""Better model, more data, both or neither, and at what price?

`plan` replays a scenario and returns a `Plan`, whose `Result` can be saved and loaded. `value_of_information` prices a
look-up for each record with any fitted model. Both raise `UserError` for a mistake in their input. These five names are
the public interface, and every module below this one may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from npvplan.errors import UserError

if TYPE_CHECKING:
    from npvplan.evi.pricing import value_of_information
    from npvplan.planning.plan import Plan, plan
    from npvplan.result import Result

__version__ = "0.1.0"
__all__ = ["Plan", "Result", "UserError", "plan", "value_of_information"]
_MODULES = {
    "Plan": "npvplan.planning.plan",
    "plan": "npvplan.planning.plan",
    "Result": "npvplan.result",
    "value_of_information": "npvplan.evi.pricing",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # so that a type checker still refuses a misspelt name

    def __getattr__(name: str) -> Any:
        """Imports a public name on first use, since the learners take a second to load and `--help` needs none."""
        if name not in _MODULES:
            raise AttributeError(f"module 'npvplan' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)
