"""A case in words and figures, ready for the template."""

from dataclasses import dataclass
from functools import cached_property

from npvplan.advice.result import StrategyResult, VendorAdvice
from npvplan.report.cells import chance, no_limit
from npvplan.report.story import Story, dated_steps, span
from npvplan.words import at_most, money
from npvplan.workshop import pinning
from npvplan.workshop.controls import Panel
from npvplan.workshop.room import Case

_FIRST_SHOWN = 4
_MOST_LISTED = 200


@dataclass(frozen=True)
class Bar:
    """Places along the track, in percent of its width."""

    zero: float
    gain: float
    low: float
    high: float
    is_cut: bool

    @property
    def left(self) -> float:
        return min(self.zero, self.gain)

    @property
    def width(self) -> float:
        return round(abs(self.gain - self.zero), 2)


@dataclass(frozen=True)
class Row:
    rank: int
    line: StrategyResult
    tags: list[str]
    bar: Bar


@dataclass(frozen=True)
class View:
    panel: Panel
    case: Case
    pinned: Case | None

    def money(self, amount: float) -> str:
        return money(amount, self.case.setting.currency)

    def limit(self, vendor: VendorAdvice, price: float | None) -> str:
        return no_limit(vendor) if price is None else at_most(price, self.case.setting.currency)

    def chance(self, line: StrategyResult) -> str:
        return chance(line.p_best) if line.eligible else ""

    @cached_property
    def story(self) -> Story:
        return self.case.story

    @property
    def headline(self) -> str:
        verdict = self.case.verdict
        return f"{self.story.decision} Gain {self.money(verdict.gain)}, a {verdict.call} call."

    @property
    def changed(self) -> list[str]:
        return [
            f"{row.name}: {row.before} → {row.after}" for row in pinning.assumptions(self.panel, {}, self.case.values)
        ]

    @property
    def comparison(self) -> list[pinning.Difference]:
        return pinning.compared(self.panel, self.pinned, self.case) if self.pinned else []

    @cached_property
    def leaders(self) -> list[Row]:
        """The cheapest few, with the choice, the baseline and the best that buys no data."""
        case = self.case
        free = next(line.id for line in case.strategies if not line.bought)
        named = {case.verdict.choice, case.verdict.lowest, case.setting.baseline, free}
        ranked = enumerate(case.strategies, 1)
        return self._rows([(rank, line) for rank, line in ranked if rank <= _FIRST_SHOWN or line.id in named])

    @cached_property
    def others(self) -> list[Row]:
        shown = {row.rank for row in self.leaders}
        ranked = enumerate(self.case.strategies[:_MOST_LISTED], 1)
        return self._rows([(rank, line) for rank, line in ranked if rank not in shown])

    @property
    def others_title(self) -> str:
        rest = len(self.case.strategies) - len(self.leaders)
        return f"The other {rest:,}" if rest == len(self.others) else f"The next {len(self.others)} of {rest:,} others"

    def _rows(self, ranked: list[tuple[int, StrategyResult]]) -> list[Row]:
        """A loss far beyond the best gain is cut short, or it would flatten every other bar."""
        ends = [0.0, *(end for _, line in ranked for end in line.interval)]
        most = max(ends)
        least = max(min(ends), -most) if any(line.gain > 0 for _, line in ranked) else min(ends)

        def bar(line: StrategyResult) -> Bar:
            shares = (max(at - least, 0) / ((most - least) or 1) for at in (0.0, line.gain, *line.interval))
            zero, gain, low, high = (round(1 + 98 * share, 2) for share in shares)
            return Bar(zero, gain, low, high, is_cut=line.interval[0] < least)

        return [Row(rank, line, self._tags(line), bar(line)) for rank, line in ranked]

    def _tags(self, line: StrategyResult) -> list[str]:
        roles = {"choice": self.case.verdict.choice, "baseline": self.case.setting.baseline}
        return [*(role for role, name in roles.items() if name == line.id), *filter(None, [line.excluded])]

    @property
    def steps(self) -> list[str]:
        return dated_steps(self.case.roadmap)

    @property
    def roadmap_gain(self) -> str:
        roadmap, setting = self.case.roadmap, self.case.setting
        basis = "" if setting.projected else ", at each strategy's mean cost per record"
        change = f"Saves {self.money(roadmap.gain)}" if roadmap.gain >= 0 else f"Costs {self.money(-roadmap.gain)} more"
        return f"{change} over {span(setting)}{basis}."
