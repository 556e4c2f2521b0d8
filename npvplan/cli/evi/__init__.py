"""`npvplan evi`: says which of today's records to look up. `ranking` works that out, and `output` shows it."""

from pathlib import Path

import click

from npvplan.cli.options import PATH, SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@click.argument("records", type=PATH)
@click.option("--vendor", required=True, metavar="NAME", help="Who answers the look-ups.")
@click.option("--model", metavar="NAME", help="The model that acts on them.  [default: the baseline]")
@click.option("--out", type=PATH, metavar="FILE", help="Also write every record as CSV.")
@with_shared_options(fitting=False)
def evi(
    scenario: Path, records: Path, vendor: str, model: str | None, out: Path | None, options: SharedOptions
) -> None:
    """Which of today's records to look up, best first.

    \b
    Example:
      npvplan evi hospital.yaml today.csv --vendor phone --out calls.csv
    """
    from npvplan.cli.evi import output, ranking
    from npvplan.history import loading
    from npvplan.history.spec import HistorySpec
    from npvplan.report import saving

    source = options.source(scenario)
    checked = source.scenario()
    with source.locating():
        history = loading.load(HistorySpec.of(checked))
        model = ranking.chosen_model(checked, history, vendor, model)
        today = ranking.read_today(records, history, vendor)
        ranked = ranking.rank(history, checked, vendor, model, today, str(records))
    if out:
        inputs = [scenario, records, *(file.path for file in checked.files().values())]
        saving.save(out.parent, {out.name: output.ranking_csv(ranked)}, inputs)
    output.show_ranking(ranked, checked)
