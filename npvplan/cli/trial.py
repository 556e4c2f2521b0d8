"""`npvplan trial`: picks the records to send to a vendor, and writes the two lists."""

import os
from contextlib import suppress
from pathlib import Path

import click

from npvplan.cli.options import PATH, SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@click.argument("vendor")
@click.option(
    "--records", type=click.IntRange(min=1), metavar="N", help="How many more to send.  [default: the best size]"
)
@click.option("--out", type=PATH, required=True, metavar="FOLDER", help="Where to write send.csv and sent.csv.")
@with_shared_options(fitting=True)
def trial(scenario: Path, vendor: str, records: int | None, out: Path, options: SharedOptions) -> None:
    """Pick the records for a vendor's trial, or for a longer one.

    send.csv is for the vendor. sent.csv is for the scenario's `trial`, and must be kept from the vendor.

    \b
    Examples:
      npvplan trial loans.yaml bureau --out trial
      npvplan trial loans.yaml bureau --records 2000 --out second-trial
    """
    from npvplan.report import console

    source = options.source(scenario)
    checked = source.scenario()
    with console.progress_bar() as progress:
        from npvplan.planning import picking
        from npvplan.report.wording.picking import headline, instructions, scenario_lines

        with source.locating():  # these two refuse a mistake before the slow part
            picking.match_of(checked, vendor)
        picking.refuse_used_folder(out)
        picked = options.plan(source, progress, with_sweep=False).trial(vendor, records)
    picked.save(out)
    console.say(headline(picked.summary), "bold")
    for paragraph in instructions(picked.summary, out):
        console.say(f"\n{paragraph}")
    click.echo(console.harmless(f"\n{scenario_lines(picked.summary, _seen_from(scenario, out))}"))


def _seen_from(scenario: Path, folder: Path) -> Path:
    """The folder as the scenario must name it. On Windows, one on another drive has no relative path."""
    with suppress(ValueError):
        return Path(os.path.relpath(folder.resolve(), scenario.parent.resolve()))
    return folder.resolve()
