"""The commands that replay a scenario."""

from pathlib import Path

import click

from npvplan.cli.options import PATH, Settings, scenario_argument, with_settings

_PACKAGE = Path(__file__).parents[1]
_SHIPPED = _PACKAGE / "scenarios" if (_PACKAGE / "scenarios").is_dir() else _PACKAGE.parent / "scenarios"
_DEMOS = ("flights", "hospital", "roadmap", "pendigits")
_out_folder = click.option("--out", type=PATH, metavar="DIR", help="Where to write.  [default: reports/<scenario>]")
_as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON, and write only if --out is given."
)


@click.command()
@scenario_argument
@_out_folder
@_as_json
@with_settings(fitting=True)
def run(scenario: Path, out: Path | None, as_json: bool, settings: Settings) -> None:
    """Print the verdict, and write the report, the workbook and the JSON.

    \b
    Examples:
      npvplan run loans.yaml
      npvplan run loans.yaml --set vendors.bureau.price.each=0.5 --json
    """
    _run(scenario, out or (None if as_json else Path("reports", scenario.stem)), as_json, settings)


@click.command()
@click.argument("name", type=click.Choice(_DEMOS), default=_DEMOS[0])
@_out_folder
@_as_json
@with_settings(fitting=True)
def demo(name: str, out: Path | None, as_json: bool, settings: Settings) -> None:
    """Run a shipped scenario.

    \b
    Examples:
      npvplan demo
      npvplan demo hospital --out my-report
    """
    _run(_SHIPPED / name / f"{name}.yaml", out or (None if as_json else Path("reports", name)), as_json, settings)


def _run(scenario: Path, out: Path | None, as_json: bool, settings: Settings) -> None:
    from npvplan.report import console

    with console.progress_bar() as progress:
        plan = settings.plan(settings.source(scenario), progress)
    if out:
        plan.save(out)
    if as_json:
        click.echo(plan.to_json())
        return
    from npvplan.report.terminal import show_plan

    show_plan(plan.result)
    console.say(f"\nWrote report.html, plan.xlsx and plan.json to {out}", "dim")


@click.command()
@scenario_argument
@click.argument("vendor")
@click.option("--out", type=PATH, metavar="FILE", help="Also write the page as HTML. A folder gets negotiate.html.")
@click.option(
    "--for-vendor", is_flag=True, help="A counter-offer that holds none of our limits, costs or rival quotes."
)
@with_settings(fitting=True)
def negotiate(scenario: Path, vendor: str, out: Path | None, for_vendor: bool, settings: Settings) -> None:
    """The brief for one negotiation.

    \b
    Examples:
      npvplan negotiate loans.yaml bureau --out brief.html
      npvplan negotiate loans.yaml bureau --for-vendor --out offer.html
    """
    from npvplan.errors import UserError, suggest
    from npvplan.report import console, saving

    source = settings.source(scenario)
    if vendor not in (vendors := source.scenario().vendors):
        raise UserError(f"{scenario}: there is no vendor named {vendor!r}. {suggest(vendor, vendors)}")
    with console.progress_bar() as progress:
        from npvplan.report import brief

        plan = settings.plan(source, progress, with_sweep=False)
        sections = (
            brief.offer_sections(plan.counter_offer(vendor))
            if for_vendor
            else brief.brief_sections(plan.negotiate(vendor))
        )
    if out:
        from npvplan.report.page import sections_page

        out = (
            out if out.suffix and not out.is_dir() else out / ("counter-offer.html" if for_vendor else "negotiate.html")
        )
        saving.save(out.parent, {out.name: sections_page(sections).encode()}, plan.inputs)
    brief.show_sections(sections)


@click.command()
@scenario_argument
@click.argument("records", type=PATH)
@click.option("--vendor", required=True, metavar="NAME", help="Who answers the look-ups.")
@click.option("--model", metavar="NAME", help="The model that acts on them.  [default: the baseline]")
@click.option("--out", type=PATH, metavar="FILE", help="Also write every record as CSV.")
@with_settings(fitting=False)
def evi(scenario: Path, records: Path, vendor: str, model: str | None, out: Path | None, settings: Settings) -> None:
    """Which of today's records to look up, best first.

    \b
    Example:
      npvplan evi hospital.yaml today.csv --vendor phone --out calls.csv
    """
    from npvplan.advice import today
    from npvplan.history import arrivals, loading
    from npvplan.report import ranking, saving

    source = settings.source(scenario)
    checked = source.scenario()
    model = today.chosen_model(checked, vendor, model)
    with source.locating():
        history = loading.load(checked)
        arrived = arrivals.read_arrivals(records, checked, history, vendor)
        ranked = today.rank(history, checked, vendor, model, arrived, str(records))
    if out:
        inputs = [scenario, records, *(file.path for file in checked.files().values())]
        saving.save(out.parent, {out.name: ranking.ranking_csv(ranked)}, inputs)
    ranking.show_ranking(ranked)


@click.command()
@scenario_argument
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@with_settings(fitting=True)
def workshop(scenario: Path, port: int, settings: Settings) -> None:
    """Serve a local page on which every assumption can be changed live.

    \b
    Example:
      npvplan workshop loans.yaml --port 8000
    """
    from npvplan.report import console

    with console.progress_bar() as progress:
        plan = settings.plan(settings.source(scenario), progress, with_sweep=False)
    from npvplan.workshop import serve

    serve(plan, port)


COMMANDS = (demo, run, negotiate, evi, workshop)
