"""Writes a guessed scenario as short, commented YAML."""

import json
import re
from collections.abc import Iterable

from npvplan.cli.init.guess import Guess


def _scalar(text: str) -> str:
    """Text as a YAML value, in quotes unless it is sure to be read back as it is."""
    plain = re.fullmatch(r"[A-Za-z_][\w./-]*( [\w./-]+)*", text) and text.lower() not in (
        "null",
        "yes",
        "no",
        "true",
        "false",
    )
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _comment(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _list(names: Iterable[str]) -> str:
    return f"[{', '.join(map(_scalar, names))}]"


def scenario_text(guess: Guess, title: str, file: dict[str, str], costs: dict[str, float], discount: str) -> str:
    """Returns the scenario's text. `costs` has the keys of one form, or `mistake` for the cost of any wrong class."""
    spelt = ", ".join(f"{key}: {_scalar(value)}" for key, value in file.items())
    lines = [
        "# Check each guess below, then: npvplan check <this file>, and npvplan run <this file>.",
        f"title: {_scalar(title)}",
        "# currency: USD",
        f"discount: {discount}  # a year",
        "",
        "data:",
        f"  file: {_scalar(file['path']) if len(file) == 1 else '{' + spelt + '}'}",
        *(f"  # {_comment(doubt)}" for doubt in guess.doubts),
        *_target(guess),
        *_order(guess),
        *([f"  id: {_scalar(guess.id)}"] if guess.id else []),
        "  # Keep only what is known when the decision is made: one later column spoils every figure.",
        f"  features: {_list(guess.features)}",
        *(f"  # {_comment(line)}" for line in second_look(guess)),
        *(f"  # Left out {_comment(name)}: {_comment(reason)}" for name, reason in guess.left_out.items()),
        "",
        "costs:  # numbers, or formulas over the record's columns",
        *_costs(guess, costs),
        "",
        "models:  # the first is the one in use today",
        "  today: {learner: tree, cost_sensitive: none}  # or today's rule: {decision: score < 620}",
        "  boosted: {learner: boosting, build: 0, running: 0}  # what would it cost to build and to run?",
        "",
        "# vendors:",
        "#   bureau: {sells: features, file: trial.csv, match: customer, price: {each: 0.5, setup: 5000}}",
    ]
    return "\n".join(lines) + "\n"


def second_look(guess: Guess) -> list[str]:
    """Returns a line on the strongest features, since only the user can tell a weak leak from a good feature."""
    names = ", ".join(guess.strongest)
    return [f"Most telling on their own, so make sure that they are known in time: {names}."] if names else []


def _target(guess: Guess) -> list[str]:
    if guess.positive is None or len(guess.classes) == 2:
        positive = [] if guess.positive is None else [f"  positive: {_scalar(guess.positive)}  # the value to catch"]
        return [f"  target: {_scalar(guess.target)}", *positive]
    name = _scalar(f"{guess.target} is {guess.positive}")
    return [f"  derive: {{{name}: {_scalar(f'`{guess.target}` == {guess.positive!r}')}}}", f"  target: {name}"]


def _order(guess: Guess) -> list[str]:
    if guess.time:
        return [
            f"  time: {_scalar(guess.time)}  # when each record was decided",
            f"  period: {guess.period}",
            "  # label_delay: 30 days  # if outcomes take time to be known",
        ]
    return [
        f"  batches: {guess.batches}  # no column of dates, so the file's order stands for time; each counts as a month"
    ]


def _costs(guess: Guess, costs: dict[str, float]) -> list[str]:
    if "mistake" not in costs:
        return [f"  {key}: {amount:.12g}" for key, amount in costs.items()]
    rows = {
        said: ", ".join(f"{_scalar(true)}: {0 if true == said else costs['mistake']:.12g}" for true in guess.classes)
        for said in guess.classes
    }
    return [
        "  actions:  # each action's cost under each outcome",
        *(f"    {_scalar(said)}: {{{row}}}" for said, row in rows.items()),
    ]
