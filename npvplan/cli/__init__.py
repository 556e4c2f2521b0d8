"""The command line, with one module for each command. `main` is its entry point, and `options` what commands share.

Each command imports the slow libraries only when it runs, so that --help is quick.
"""

import signal
import sys
import threading
from typing import Any

import click

from npvplan import __version__
from npvplan.cli import cache, check, evi, init, negotiate, run, schema, workshop
from npvplan.errors import UserError


class _Commands(click.Group):
    """The group of commands, which turns a user's mistake or a Ctrl-C into a message and an exit code."""

    def invoke(self, ctx: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers and drafts are cleared away
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except UserError as error:
            from npvplan.report.console import harmless

            click.echo(harmless(str(error)), err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Stopped. Earlier output is as it was.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="npvplan")
def main() -> None:
    """Better model, more data, both or neither, and at what price?

    \b
    Examples:
      npvplan demo
      npvplan init loans.csv
      npvplan check loans.yaml
      npvplan run loans.yaml --set discount=8%
      npvplan negotiate loans.yaml bureau

    \b
    Shell completion (or zsh_source, fish_source):
      eval "$(_NPVPLAN_COMPLETE=bash_source npvplan)"
    """


for _command in (
    init.init,
    check.check,
    schema.schema,
    cache.cache,
    run.demo,
    run.run,
    negotiate.negotiate,
    evi.evi,
    workshop.workshop,
):
    main.add_command(_command)
