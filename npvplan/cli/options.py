"""What several commands share: the scenario, changes to it, and how to run its fits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from npvplan.planning.plan import Plan
    from npvplan.replay.executor import Executor, Progress
    from npvplan.scenario import Source

PATH = click.Path(path_type=Path)
scenario_argument = click.argument("scenario", type=PATH)
_READING = (
    click.option(
        "--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a value of the scenario. Repeatable."
    ),
    click.option(
        "--allow-import", multiple=True, metavar="PACKAGE", help="Let a `learner` be imported from this package."
    ),
)
_FITTING = (
    click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"),
    click.option("--cluster", metavar="ADDRESS", help="Run the fits on this Dask scheduler."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of fits."),
)


@dataclass(frozen=True)
class SharedOptions:
    """The values of the options that several commands share."""

    changes: tuple[str, ...]
    allow_import: tuple[str, ...]
    jobs: int | None = None
    cluster: str | None = None
    no_cache: bool = False

    def source(self, scenario: Path) -> "Source":
        """Opens the scenario, and applies the changes given with --set."""
        from npvplan.scenario.source import Source, parse_change

        return Source.open(scenario, self.allow_import).changed(dict(map(parse_change, self.changes)))

    def plan(self, source: "Source", progress: "Progress", with_sweep: bool = True) -> "Plan":
        """Makes the plan, on the cores or the cluster asked for."""
        source.scenario()  # a mistake here is refused before the learners are imported
        from npvplan.planning.plan import Plan

        return Plan.of(source, self.executor(progress), with_sweep)

    def executor(self, progress: "Progress") -> "Executor":
        """Returns where the fits are to be made and kept."""
        from npvplan.replay.cache import FitCache
        from npvplan.replay.executor import Executor

        return Executor(self.jobs, None if self.no_cache else FitCache.of_user(), self.cluster, progress)


def with_shared_options(fitting: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the shared options to a command, which gets them as `options`. Only a `fitting` command has them all."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gathered(**given: Any) -> None:
            shared = {name: given.pop(name) for name in SharedOptions.__dataclass_fields__ if name in given}
            command(options=SharedOptions(**shared), **given)

        for option in reversed((*_READING, *(_FITTING if fitting else ()))):
            option(gathered)
        return gathered

    return decorate
