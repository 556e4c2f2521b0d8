"""The slow work behind a plan, kept so that a what-if repeats only what its change needs."""

from dataclasses import dataclass, field, replace

from npvplan.history import loading, needs
from npvplan.history.history import History
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.scoreboard import Scoreboard
from npvplan.replay import replaying
from npvplan.replay.executor import Executor
from npvplan.replay.replaying import Replay, Workload
from npvplan.replay.tasks import Results
from npvplan.scenario import Grid, Scenario, Strategy

_Replayed = tuple[dict[Strategy, object], Scoreboard]
_MOST_KEPT = 24


@dataclass
class Study:
    executor: Executor
    history: History
    signature: object
    replayed: list[_Replayed] = field(default_factory=list)
    results: list[Results] = field(default_factory=list)  # of the latest replays
    fits_made: int = 0

    @classmethod
    def of(cls, scenario: Scenario, executor: Executor) -> "Study":
        return cls(executor, loading.load(scenario), needs.signature(scenario))

    def following(self, scenario: Scenario, executor: Executor, reread: bool) -> "Study":
        if reread or needs.signature(scenario) != self.signature:
            return replace(Study.of(scenario, executor), results=list(self.results))
        return Study(executor, self.history, self.signature, list(self.replayed), list(self.results))

    def boards(self, scenarios: list[Scenario]) -> list[Scoreboard]:
        """Replays those that need it together, so that they share their fits and the cores."""
        grids = [self.history.grid(scenario) for scenario in scenarios]
        signatures = [replaying.signature(scenario, grid) for scenario, grid in zip(scenarios, grids, strict=True)]
        new = [
            at for at, wanted in enumerate(signatures) if not self._recalled(wanted) and wanted not in signatures[:at]
        ]
        if new:
            Horizon.of(scenarios[0], self.history)  # these two refuse a mistake before the slow part
            Scoreboard(self.history, scenarios[0], grids[0], {}).rehearse()
            replay = self._replay(self.history, [(scenarios[at], grids[at]) for at in new])
            self.results = [*self.results[:1], *self.results[1:][-2:], replay.results]
            for at, forecasts in zip(new, replay.forecasts, strict=True):
                self.replayed.append((signatures[at], Scoreboard(self.history, scenarios[at], grids[at], forecasts)))
        boards = [
            self._recalled(wanted)[-1][1].following(scenario, grid)
            for wanted, scenario, grid in zip(signatures, scenarios, grids, strict=True)
        ]
        self.replayed = self.replayed[:1] + self.replayed[1:][-_MOST_KEPT:]
        return boards

    def aside(self, history: History, scenario: Scenario, grid: Grid) -> Scoreboard:
        """A replay of some other grid, which may share fits with ours."""
        return Scoreboard(history, scenario, grid, self._replay(history, [(scenario, grid)]).forecasts[0])

    def _replay(self, history: History, cases: list[tuple[Scenario, Grid]]) -> Replay:
        known = {key: result for results in self.results for key, result in results.items()}
        replay = Workload.of(history, cases).run(self.executor, known)
        self.fits_made += replay.fits_made
        return replay

    def _recalled(self, wanted: dict[Strategy, object]) -> list[_Replayed]:
        return [entry for entry in self.replayed if all(entry[0].get(s) == inputs for s, inputs in wanted.items())]
