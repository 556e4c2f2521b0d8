"""`npvplan evi`: says which of today's records to look up. `ranking` works that out, and `output` shows it."""

from pathlib import Path

import click

from npvplan.cli.options import PATH, SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@click.argument("records", type=PATH)
@click.option("--vendor", metavar="NAME", help="Target this vendor alone.  [default: follow the plan's choice]")
@click.option("--model", metavar="NAME", help="With --vendor: the model that acts.  [default: the baseline]")
@click.option("--strategy", metavar="ID", help="Follow this strategy of the plan, and not its choice.")
@click.option("--asked", multiple=True, metavar="NAME", help="A vendor whose answers RECORDS holds. Repeatable.")
@click.option("--out", type=PATH, metavar="FILE", help="Also write every record as CSV.")
@with_shared_options(fitting=True)
def evi(
    scenario: Path,
    records: Path,
    vendor: str | None,
    model: str | None,
    strategy: str | None,
    asked: tuple[str, ...],
    out: Path | None,
    options: SharedOptions,
) -> None:
    """Which of today's records to look up, best first.

    \b
    Examples:
      npvplan evi hospital.yaml today.csv --out calls.csv
      npvplan evi loans.yaml answered.csv --asked bureau
      npvplan evi loans.yaml today.csv --vendor cashflow
    """
    if model and not vendor:
        raise click.UsageError("--model needs --vendor. To follow another strategy of the plan, use --strategy.")
    if strategy and vendor:
        raise click.UsageError("--strategy and --vendor each say what to follow. Keep one.")
    source = options.source(scenario)
    checked = source.scenario()
    from npvplan.cli.evi import output, ranking
    from npvplan.report import saving
    from npvplan.report.console import progress_bar

    today = ranking.read_today(records, checked)
    with progress_bar() as progress:
        if vendor:
            policy = ranking.targeting_one(source, vendor, model, options.executor(progress))
            asked = (*asked, *(name for name in policy.vendors if name != vendor))
        else:
            policy = options.plan(source, progress, with_sweep=False).policy(strategy)
    with source.locating():
        ranked = ranking.rank(policy, today, asked, checked)
    if out:
        inputs = [scenario, records, *(file.path for file in checked.files().values())]
        saving.save(out.parent, {out.name: output.ranking_csv(ranked)}, inputs)
    output.show_ranking(ranked, checked)
