"""`npvplan workshop`: serves the live page."""

from pathlib import Path

import click

from npvplan.cli.options import SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@with_shared_options(fitting=True)
def workshop(scenario: Path, port: int, options: SharedOptions) -> None:
    """Serve a local page on which every assumption can be changed live.

    \b
    Example:
      npvplan workshop loans.yaml --port 8000
    """
    from npvplan.report import console

    with console.progress_bar() as progress:
        plan = options.plan(options.source(scenario), progress, with_sweep=False)
    from npvplan.workshop import serve

    serve(plan, port)
