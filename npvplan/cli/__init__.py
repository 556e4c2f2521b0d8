"""The command line, with one module for each command. `main` is its entry point, and `options` what commands share.

Each command imports the slow libraries only when it runs, so that --help is quick.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from npvplan import __version__
from npvplan.cli import cache, check, evi, export, init, negotiate, run, schema, trial, workshop
from npvplan.errors import UserError
from npvplan.report import saving


class _Commands(click.Group):
    """The group of commands, which turns a user's mistake or a signal to stop into a message and an exit code."""

    def invoke(self, ctx: click.Context) -> Any:
        _stop_as_on_ctrl_c()
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(errors="replace")
        with saving.recording() as written, _repeating_lost_interrupts():
            try:
                return super().invoke(ctx)
            except UserError as error:
                _complain(str(error))
                ctx.exit(2)
            except KeyboardInterrupt:
                _complain(_stopped(written))
                ctx.exit(130)


def _stop_as_on_ctrl_c() -> None:
    """Makes each signal to stop clear the workers away as Ctrl-C does. One that is ignored, as by nohup, stays so."""
    if threading.current_thread() is threading.main_thread():
        for number in saving.STOP_SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)


@contextmanager
def _repeating_lost_interrupts() -> Iterator[None]:
    """Python drops a Ctrl-C that lands in a finaliser or in a callback from C. This raises it again a moment later."""
    usual = sys.unraisablehook

    def hook(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        else:
            usual(lost)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


def _stopped(written: list[Path]) -> str:
    if not written:
        return "Stopped. Earlier output is as it was."
    return f"Stopped, but the new output was already written in full: {', '.join(map(str, written))}."


def _complain(message: str) -> None:
    from npvplan.report.console import harmless

    with suppress(OSError):  # after a hang-up there is no terminal to write to
        click.echo(harmless(message), err=True)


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
    trial.trial,
    negotiate.negotiate,
    evi.evi,
    export.export,
    workshop.workshop,
):
    main.add_command(_command)
