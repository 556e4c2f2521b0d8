"""Writes a guessed scenario as short, commented YAML."""

import json
import keyword
import re
from collections.abc import Iterable

from npvplan.cli.init.guess import Guess
from npvplan.cli.init.score import ScoreColumn
from npvplan.errors import listing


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
        *_target(guess),
        *_blank_outcomes(guess),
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
        *_today(guess),
        "  boosted: {learner: boosting, build: 0, running: 0}  # what would it cost to build and to run?",
        "",
        "# vendors:",
        *_vendors(guess),
    ]
    return "\n".join(lines) + "\n"


def second_look(guess: Guess) -> list[str]:
    """Returns a line on the strongest features, since only the user can tell a weak leak from a good feature."""
    names = ", ".join(guess.strongest)
    return [f"Most telling on their own, so make sure that they are known in time: {names}."] if names else []


def score_doubt(guess: Guess) -> list[str]:
    """Returns a line on the column that is taken as today's score, since only the user knows whether it is in use."""
    if not guess.scores:
        return []
    best, *others = guess.scores
    doubt = f"Today's model is taken to be {best.name!r} (AUC {best.area:.2f}); make sure that it is the score you use"
    return [f"{doubt}, and not {listing(score.name for score in others)}." if others else f"{doubt}."]


def _today(guess: Guess) -> list[str]:
    if not guess.scores:
        return ["  today: {learner: tree, cost_sensitive: none}  # or today's rule: {decision: score < 620}"]
    best = guess.scores[0]
    return [
        *(f"  # {_comment(line)}" for line in score_doubt(guess)),
        f"  today: {{score: {_scalar(best.name)}}}  # as it stood at each decision; the costs set its cut-off",
        f"  # today: {{decision: {_scalar(_rule(best))}}}  # instead, if you flag at a fixed cut-off: put in your own",
    ]


def _rule(score: ScoreColumn) -> str:
    """The formula that flags the records on the positives' side of the example cut-off, and those with no score."""
    is_plain = score.name.isascii() and score.name.isidentifier() and not keyword.iskeyword(score.name)
    column = score.name if is_plain else f"`{score.name}`"
    rule = f"{column} {'<' if score.low_is_positive else '>'} {score.cut_off:.12g}"
    return f"blank({column}) or {rule}" if score.has_blanks else rule


def _vendors(guess: Guess) -> list[str]:
    if not guess.scores:
        return ["#   bureau: {sells: features, file: trial.csv, match: customer, price: {each: 0.5, setup: 5000}}"]
    return [
        "#   bureau:  # a vendor that you pay today; `feeds` lists your columns that are computed from its data",
        "#     sells: features",
        f"#     current: {{price: {{each: 0.4}}, ends_in: 3, feeds: {_list([guess.scores[0].name])}}}",
        "#     price: {each: 0.5}  # the renewal quote",
        "#   challenger:  # a vendor that you have tried on a sample",
        "#     sells: features",
        "#     file: trial.csv",
        f"#     match: {_scalar(guess.id or 'customer')}",
        "#     trial: {file: sent.csv}  # the keys that you sent it; or `all`, {sent: FORMULA} or {share: 20%}",
        "#     price: {each: 0.5, setup: 5000}",
    ]


def _blank_outcomes(guess: Guess) -> list[str]:
    if not guess.blank_outcomes:
        return []
    return [
        f"  # The outcome is blank in {guess.blank_outcomes:,} of the records. Are they like the rest, or turned away?",
        "  # blank_outcomes: unknown  # or declined, if today's rule turned them away",
    ]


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
    return [f"  batches: {guess.batches}  # with no `time`, the file's order stands for it; each counts as a month"]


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
