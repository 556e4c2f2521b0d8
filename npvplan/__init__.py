"""Better model, more data, both or neither, and at what price?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from npvplan.errors import UserError

if TYPE_CHECKING:
    from npvplan.evi.pricing import value_of_information
    from npvplan.planning import Plan, plan

__version__ = "0.1.0"
__all__ = ["Plan", "UserError", "plan", "value_of_information"]
_HOMES = {"Plan": "npvplan.planning", "plan": "npvplan.planning", "value_of_information": "npvplan.evi.pricing"}


def __getattr__(name: str) -> Any:
    """Imports on first use, since the learners take a second to load and `--help` needs none."""
    if name not in _HOMES:
        raise AttributeError(f"module 'npvplan' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
