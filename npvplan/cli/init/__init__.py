"""`npvplan init`: writes a first scenario. `guess` reads it off the data, and `scenario_text` writes it as YAML."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from npvplan.cli.options import PATH
from npvplan.errors import UserError

if TYPE_CHECKING:
    from npvplan.cli.init.guess import Guess

_QUESTIONS = {
    "false_positive": "What does a false alarm cost (flagging a record whose {target} is not {positive})?",
    "false_negative": "What does a miss cost (passing a record whose {target} is {positive})?",
    "mistake": "What does it cost to get {target} wrong?",
    "over": "What does guessing {target} one unit too high cost?",
    "under": "What does guessing {target} one unit too low cost?",
}
_COST = click.FloatRange(0, 1e15)


@click.command()
@click.argument("data", type=PATH)
@click.option("--out", type=PATH, metavar="FILE", help="The scenario to write.  [default: <data>.yaml, here]")
@click.option("--target", metavar="COLUMN", help="The outcome.  [default: asked, unless it is clear]")
@click.option("--positive", metavar="VALUE", help="The outcome to catch.  [default: yes, 1, bad or the rarer]")
@click.option("--time", metavar="COLUMN", help="When each record was decided.  [default: asked, unless it is clear]")
@click.option("--no-time", is_flag=True, help="Take the file's order as the order of the decisions.")
@click.option("--false-positive", type=_COST, metavar="COST", help="Two classes: the cost of a false alarm.")
@click.option("--false-negative", type=_COST, metavar="COST", help="Two classes: the cost of a miss.")
@click.option("--mistake", type=_COST, metavar="COST", help="More classes: the cost of a wrong one.")
@click.option("--over", type=_COST, metavar="COST", help="A quantity: the cost per unit too high.")
@click.option("--under", type=_COST, metavar="COST", help="A quantity: the cost per unit too low.")
@click.option("--squared", type=_COST, metavar="COST", help="A quantity: the cost per unit of error, squared.")
@click.option("--discount", default="10%", show_default=True, metavar="RATE", help="A year.")
@click.option("--sheet", metavar="NAME", help="The worksheet of an Excel file.")
@click.option("--date-format", metavar="FORMAT", help="Where dates are ambiguous, such as %d/%m/%Y.")
@click.option("--decimal", type=click.Choice([".", ","]), help="Where numbers are ambiguous.")
def init(
    data: Path,
    out: Path | None,
    target: str | None,
    positive: str | None,
    time: str | None,
    no_time: bool,
    discount: str,
    **given: object,
) -> None:
    """Write a commented scenario for a data file.

    It asks what a mistake costs, and for the target or the time if they are in doubt, unless an option says.

    \b
    Examples:
      npvplan init loans.csv
      npvplan init loans.xlsx --target defaulted --false-positive 40 --false-negative 900
    """
    from npvplan.cli.init.guess import guess
    from npvplan.cli.init.scenario_text import scenario_text, score_doubt, second_look
    from npvplan.report import console, saving
    from npvplan.scenario import File, Source, yaml_text
    from npvplan.tables import read

    if time and no_time:
        raise UserError("--time and --no-time contradict each other. Keep one.")
    name = data.name.partition(".")[0] or "scenario"
    out = out or Path(f"{name}.yaml")
    if os.path.lexists(out):
        raise UserError(f"{out} exists already, and is left as it is. Name another file with --out.")
    reading = {key: str(given[key]) for key in ("sheet", "date_format", "decimal") if given[key] is not None}
    found = guess(read(File.model_validate({"path": data, **reading})), target, positive, time, not no_time)
    catching = "" if found.positive is None else f", to catch {found.positive!r}"
    order = found.time or "none, so file order"
    console.say(f"Target: {found.target}{catching}. Time: {order}. Features: {len(found.features)}.")
    for column, reason in found.left_out.items():
        console.say(f"Left out {column}: {reason}")
    for line in (*score_doubt(found), *second_look(found)):
        console.say(line)
    costs = _costs(found, {key: value for key, value in given.items() if isinstance(value, float)})
    text = scenario_text(found, name, {"path": _path_from(out, data), **reading}, costs, "".join(discount.split()))
    Source(yaml_text.parse(text)[0], "npvplan init").scenario()
    saving.create(out, text.encode())
    console.say(f"Wrote {out}. Check its guesses, then: npvplan check {out}", "bold")


def _path_from(scenario: Path, data: Path) -> str:
    """The data's path from the scenario's folder. Between two drives of Windows there is only the absolute one."""
    try:
        return Path(os.path.relpath(data.resolve(), scenario.resolve().parent)).as_posix()
    except ValueError:
        return data.resolve().as_posix()


def _costs(found: "Guess", given: dict[str, float]) -> dict[str, float]:
    from npvplan.report.console import harmless

    if given.keys() & {"squared", "over", "under"} or not found.classes:
        needed = ["squared"] if "squared" in given else ["over", "under"]
    else:
        needed = ["mistake"] if found.positive is None else ["false_positive", "false_negative"]
    options = " and ".join(f"--{key.replace('_', '-')}" for key in needed)
    if given.keys() - set(needed):
        raise UserError(
            f"the costs of the target {found.target!r} are {options}. Give those, or another --target or --positive."
        )
    try:
        for key in (key for key in needed if key not in given):
            given[key] = click.prompt(harmless(_QUESTIONS[key].format(**vars(found))), type=_COST, prompt_suffix=" ")
    except click.Abort:
        raise UserError(f"\nOnly you know what a mistake costs. Answer the question, or give {options}.") from None
    return {key: given[key] for key in needed}
