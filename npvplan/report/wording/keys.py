"""Plain names for the figures of a scenario, and their values in their own units, so that no reader meets a key."""

from npvplan.report.wording.numbers import figure, money
from npvplan.report.wording.vendors import FEE_WORDS
from npvplan.scenario.names import Names
from npvplan.scenario.words import MONEY

_TOP_LEVEL = {
    "costs.false_negative": "the cost of a miss",
    "costs.false_positive": "the cost of a false alarm",
    "costs.true_positive": "the cost of each {positive} that is caught",
    "costs.true_negative": "the cost of each {record} that you rightly {pass_}",
    "costs.over": "the cost of guessing too high",
    "costs.under": "the cost of guessing too low",
    "costs.squared": "the cost of a squared error",
    "discount": "the discount rate",
    "volume": "the volume",
    "volume.start": "the first volume",
    "volume.growth": "the growth of the volume",
    "budget": "the budget",
    "capacity": "the capacity",
}
_OF_A_QUOTE = {"each": "price", "rises": "yearly price rise"} | {fee: w.label.lower() for fee, w in FEE_WORDS.items()}
_OF_A_MODEL = {"build": "cost of building", "running": "cost of running", "retrain_cost": "cost of refitting"}


def key_name(key: str, names: Names) -> str:
    """Names the figure at a dotted key, such as "the price of weather"."""
    block, _, rest = key.partition(".")
    last = key.rpartition(".")[2]
    if key in _TOP_LEVEL:
        return _TOP_LEVEL[key].format(**vars(names))
    if block == "assume":
        return names.assumptions.get(rest, rest)
    if block == "models" and last in _OF_A_MODEL:
        return f"the {_OF_A_MODEL[last]} {names.model(rest.rpartition('.')[0])}"
    if block == "vendors" and (owners := [name for name in names.vendors if rest.startswith(f"{name}.")]):
        owner = max(owners, key=len)
        return f"the {_of_a_vendor(rest.removeprefix(f'{owner}.').split('.'))} of {names.vendor(owner)}"
    if block in ("budget", "volume") and rest.isdecimal():
        return f"the {block} of {'year' if block == 'budget' else 'period'} {int(rest) + 1}"
    if key.startswith("costs.actions."):
        action, _, outcome = key.removeprefix("costs.actions.").rpartition(".")
        return f"the cost of the action {action} for the outcome {outcome}"
    return f"the {last.replace('_', ' ')}"


def _of_a_vendor(path: list[str]) -> str:
    words = _OF_A_QUOTE.get(path[-1], path[-1].replace("_", " "))
    if "steps" in path:
        words += f" in tier {int(path[-2]) + 1}"
    return f"current {words}" if path[0] == "current" else words


def key_value(key: str, value: float, names: Names, currency: str) -> str:
    """Spells a value of the figure at a dotted key, in the unit that the key implies or that the user gave."""
    block, _, rest = key.partition(".")
    if block == "assume":
        unit = names.units.get(rest, "")
    elif key.rpartition(".")[2] in ("discount", "growth", "rises", "finds", "explore"):
        unit = "%"
    else:
        unit = names.records if block in ("volume", "capacity") else MONEY
    if unit in (MONEY, currency or MONEY):
        return money(value, currency)
    return f"{figure(100 * value)}%" if unit == "%" else f"{figure(value)} {unit}".strip()
