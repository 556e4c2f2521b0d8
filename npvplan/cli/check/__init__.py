"""`npvplan check`: reports a scenario's mistakes and audits its data, with no fit. `checkup` does the work."""

from pathlib import Path

import click

from npvplan.cli.options import SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@with_shared_options(fitting=False)
def check(scenario: Path, options: SharedOptions) -> None:
    """Report all of a scenario's mistakes, and audit its data. It fits nothing.

    \b
    Example:
      npvplan check loans.yaml
    """
    source = options.source(scenario)
    from npvplan.cli.check.checkup import check_and_show

    check_and_show(source)
