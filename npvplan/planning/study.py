"""The slow work behind a plan, kept so that a what-if repeats only what its change needs."""

from collections import ChainMap
from dataclasses import dataclass, field

from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Strategy
from npvplan.history import loading
from npvplan.history.history import History
from npvplan.history.spec import HistorySpec
from npvplan.ledger.backtest import Backtest, DecisionSpec, validate_costs
from npvplan.ledger.horizon import Horizon
from npvplan.policy.building import policy_of
from npvplan.policy.estimator import Policy
from npvplan.replay.executor import Executor
from npvplan.replay.forecasts import Forecast, ForecastSpec, Replay
from npvplan.replay.tasks import Results
from npvplan.replay.workload import Workload
from npvplan.scenario import Scenario

_MOST_FORECAST_SETS = 24  # these two are kept besides the first plan's
_MOST_RESULT_SETS = 3


@dataclass
class Study:
    """One plan's history, forecasts and decisions. Each is reused while the description of what it reads holds."""

    executor: Executor
    history: History
    forecasts: list[dict[ForecastSpec, Forecast]] = field(default_factory=list)  # a set for each scenario replayed
    results: list[Results] = field(default_factory=list)  # of single fits, a set for each replay
    inherited: list[Backtest] = field(default_factory=list)  # those of the plan that this is a what-if on
    backtests: list[Backtest] = field(default_factory=list)
    readings: dict[HistorySpec, "Study"] = field(default_factory=dict)  # of the same files, read in another way
    probed: dict[ForecastSpec, Forecast] = field(default_factory=dict)  # shared by every plan on this history
    fits_made: int = 0

    @classmethod
    def of(cls, scenario: Scenario, executor: Executor) -> "Study":
        """Loads a scenario's history."""
        return cls(executor, loading.load(HistorySpec.of(scenario)))

    def with_scenario(self, scenario: Scenario, executor: Executor, reread: bool) -> "Study":
        """Returns the study for a changed scenario. It reads the files again only if it must, or is told to."""
        if (spec := HistorySpec.of(scenario)) != self.history.spec or reread:
            return Study(executor, loading.load(spec), results=list(self.results))
        return self._continued(executor)

    def _continued(self, executor: Executor) -> "Study":
        kept = list(self.forecasts), list(self.results), list(self.backtests)
        readings = {spec: other._continued(executor) for spec, other in self.readings.items()}
        return Study(executor, self.history, *kept, readings=readings, probed=self.probed)

    def revalued(self, backtest: Backtest, scenario: Scenario) -> Backtest:
        """Returns the decisions of the same forecasts under other figures, and keeps them for later what-ifs."""
        self.backtests.append(found := backtest.with_scenario(scenario, [*self.backtests, *self.inherited]))
        return found

    def probe(self, scenario: Scenario, grid: Grid) -> Backtest:
        """Replays a few strategies that are not the plan's own. Their fits serve every what-if, and are not counted."""
        specs = ForecastSpec.of_grid(scenario, grid, self.history)
        if missing := [spec for spec in specs.values() if spec not in self.probed]:
            self.probed |= Workload(self.history, missing).run(self.executor, {}).forecasts
        return Backtest.of(DecisionSpec.of(scenario, self.history), grid, _by_strategy(specs, self.probed))

    def read_as(self, scenario: Scenario) -> Backtest:
        """Returns the backtest of a scenario that reads the same files in another way. It shares what fits it can."""
        if (spec := HistorySpec.of(scenario)) == self.history.spec:
            return self.backtest([scenario])[0]
        if (other := self.readings.get(spec)) is None:
            other = self.readings[spec] = Study(self.executor, loading.load(spec), results=list(self.results))
        before, (backtest,) = other.fits_made, other.backtest([scenario])
        self.fits_made += other.fits_made - before
        return backtest

    def backtest(self, scenarios: list[Scenario]) -> list[Backtest]:
        """Returns each scenario's backtest. Those that need fits are replayed together, to share them and the cores."""
        grids = [Grid.of(scenario, self.history) for scenario in scenarios]
        wanted = [ForecastSpec.of_grid(case, grid, self.history) for case, grid in zip(scenarios, grids, strict=True)]
        known = dict(ChainMap(*self.forecasts))
        if incomplete := [specs for specs in wanted if not known.keys() >= set(specs.values())]:
            Horizon.of(scenarios[0], self.history)  # these two refuse a mistake before the slow part
            validate_costs(scenarios[0], self.history, grids[0])
            replay = self._replay(self.history, [spec for specs in incomplete for spec in specs.values()])
            known = replay.forecasts | known
            sets = [{spec: known[spec] for spec in specs.values()} for specs in incomplete]
            self.forecasts = _first_and_latest([*self.forecasts, *sets], _MOST_FORECAST_SETS)
            self.results = _first_and_latest([*self.results, replay.results], _MOST_RESULT_SETS)
        for scenario, grid, specs in zip(scenarios, grids, wanted, strict=True):
            spec, earlier = DecisionSpec.of(scenario, self.history), [*self.backtests, *self.inherited]
            self.backtests.append(Backtest.of(spec, grid, _by_strategy(specs, known), earlier))
        return self.backtests[len(self.backtests) - len(scenarios) :]

    def backtest_other(self, history: History, scenario: Scenario, grid: Grid) -> Backtest:
        """Replays a grid on a variant of the history. It may share fits with ours, but nothing of it is kept."""
        specs = ForecastSpec.of_grid(scenario, grid, history)
        replay = self._replay(history, list(specs.values()))
        return Backtest.of(DecisionSpec.of(scenario, history), grid, _by_strategy(specs, replay.forecasts))

    def policy(self, scenario: Scenario, grid: Grid, strategy: Strategy) -> Policy:
        """Fits one strategy on the whole history, for use on new records."""
        return policy_of(scenario, self.history, grid, strategy, self.executor, self._known)

    @property
    def _known(self) -> Results:
        return {key: result for part in self.results for key, result in part.items()}

    def _replay(self, history: History, specs: list[ForecastSpec]) -> Replay:
        replay = Workload(history, specs).run(self.executor, self._known)
        self.fits_made += replay.fits_made
        return replay


def _by_strategy(specs: dict[Strategy, ForecastSpec], known: dict[ForecastSpec, Forecast]) -> dict[Strategy, Forecast]:
    return {strategy: known[spec] for strategy, spec in specs.items()}


def _first_and_latest(kept: list, latest: int) -> list:
    return kept[:1] + kept[1:][-latest:]
