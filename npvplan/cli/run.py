"""`npvplan run` and `npvplan demo`: print the verdict, and write the report, the workbook and the JSON."""

from pathlib import Path

import click

from npvplan.cli import standard_output
from npvplan.cli.options import PATH, SharedOptions, scenario_argument, with_shared_options

_PACKAGE = Path(__file__).parents[1]
_SHIPPED = _PACKAGE / "scenarios" if (_PACKAGE / "scenarios").is_dir() else _PACKAGE.parent / "scenarios"
_DEMOS = ("flights", "lending", "hospital", "roadmap", "pendigits")
_out_folder = click.option("--out", type=PATH, metavar="DIR", help="Where to write.  [default: reports/<scenario>]")
_as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON, and write only if --out is given."
)


@click.command()
@scenario_argument
@_out_folder
@_as_json
@with_shared_options(fitting=True)
def run(scenario: Path, out: Path | None, as_json: bool, options: SharedOptions) -> None:
    """Print the verdict, and write the report, the workbook and the JSON.

    \b
    Examples:
      npvplan run loans.yaml
      npvplan run loans.yaml --set vendors.bureau.price.each=0.5 --json
    """
    _run(scenario, out or (None if as_json else Path("reports", scenario.stem)), as_json, options)


@click.command()
@click.argument("name", type=click.Choice(_DEMOS), default=_DEMOS[0])
@_out_folder
@_as_json
@with_shared_options(fitting=True)
def demo(name: str, out: Path | None, as_json: bool, options: SharedOptions) -> None:
    """Run a shipped scenario.

    \b
    Examples:
      npvplan demo
      npvplan demo hospital --out my-report
    """
    _run(_SHIPPED / name / f"{name}.yaml", out or (None if as_json else Path("reports", name)), as_json, options)


def _run(scenario: Path, out: Path | None, as_json: bool, options: SharedOptions) -> None:
    from npvplan.report import console

    with console.progress_bar() as progress, standard_output.diverted():
        plan = options.plan(options.source(scenario), progress)
        result = plan.result  # which works out all that is lazy, while the solver's own prints are diverted
    if out:
        plan.save(out)
    if as_json:
        click.echo(plan.to_json())
        return
    from npvplan.report.terminal import show_plan

    show_plan(result)
    console.say(f"\nWrote report.html, plan.xlsx and plan.json to {out}", "dim")
