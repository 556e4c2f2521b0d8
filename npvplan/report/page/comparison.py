"""The tables that compare strategies. The notebook view uses them too, so this module must not load matplotlib."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from npvplan.evidence.paired import Interval
from npvplan.ledger.returns import IrrStatus
from npvplan.report.page.elements import HtmlTable, TableRow, Tag
from npvplan.report.shortlist import landmarks, shortlist
from npvplan.report.wording.advice import PASSED_OVER, THE_ROADMAP, choice_label
from npvplan.report.wording.numbers import count, money, percent, probability
from npvplan.report.wording.strategies import irr_text, periods_to_pay_back
from npvplan.result import Setting, StrategyResult, Verdict

_MOST_ROWS = 10


@dataclass(frozen=True)
class StrategyTables:
    """Builds the tables that have a row for each strategy, with the choice and the baseline marked."""

    setting: Setting
    verdict: Verdict
    colours: Mapping[str, str] = field(default_factory=dict)

    def shortlisted(self, strategies: list[StrategyResult]) -> list[StrategyResult]:
        """Picks the strategies for the main table: those that the verdict names, and the best of the others."""
        return shortlist(strategies, landmarks(self.setting, self.verdict), _MOST_ROWS)

    def gains(self, strategies: list[StrategyResult], total: int = 0) -> HtmlTable:
        """Tabulates each strategy's NPV, gain, IRR and payback. `total` counts all the strategies, shown or not."""
        headers = [
            "Strategy",
            "NPV of costs",
            "Gain",
            "90% interval",
            "Chance it is lowest",
            "IRR a year",
            "Payback within",
        ]
        verdict = self.verdict
        chosen = [strategy for strategy in strategies if strategy.id == verdict.choice]
        another_is_likelier = any(strategy.p_best > choice.p_best for choice in chosen for strategy in strategies)
        caveat = f"The {choice_label(verdict)} has the best expected gain, and need not be the likeliest to be lowest."
        is_passed_over = chosen and verdict.lowest != verdict.choice
        notes = [
            f"{len(strategies)} of {total:,} strategies." if total > len(strategies) else "",
            f"Gain, IRR and payback are against {self.setting.baseline}, and so include what is free.",
            f"{verdict.lowest} is passed over because it {PASSED_OVER}." if is_passed_over else "",
            caveat if another_is_likelier else "",
            "Strategies that act and pay alike count once in the chance.",
            *(f"{line.id} has {line.irr_note}." for line in strategies if line.irr_status is IrrStatus.SEVERAL),
        ]
        rows = [
            self.row(strategy, [self._money(strategy.npv_cost), *self._gain_cells(strategy)]) for strategy in strategies
        ]
        if chosen and (roadmap := verdict.roadmap):
            figures = [self._money(chosen[0].npv_cost + verdict.gain - roadmap.gain), self._money(roadmap.gain)]
            cells = [*figures, self._interval(roadmap.interval), "", "", ""]
            rows.insert(0, TableRow(THE_ROADMAP, cells, [Tag("advice", "good")], highlighted=True))
        return HtmlTable("What each strategy costs and gains", headers, rows, " ".join(filter(None, notes)))

    def mistakes(self, strategies: list[StrategyResult]) -> HtmlTable:
        """Tabulates each strategy's cost of mistakes, data and model, and its confusion matrix if it has one."""
        headers = ["Strategy", "Mistakes", "Data", "Model"]
        has_confusion = any(strategy.confusion for strategy in strategies)
        if has_confusion:
            headers += ["Precision", "Recall", "Caught", "Missed", "False alarms", "Rightly passed"]
        note = (
            "Precision is the share of flags that were right, and recall the share of positives caught. "
            "The counts are over the whole plan, as if the strategy ran from the start."
        )
        rows = [self.row(strategy, self._mistake_cells(strategy)) for strategy in strategies]
        return HtmlTable("The costs, and the mistakes behind them", headers, rows, note if has_confusion else "")

    def row(self, strategy: StrategyResult, cells: list[str]) -> TableRow:
        """Makes a table row for a strategy from the given cells, adding its name, colour and tags."""
        chosen = strategy.id == self.verdict.choice
        is_advice, tags = chosen and not self.verdict.roadmap, []
        if chosen:
            tags.append(Tag(choice_label(self.verdict), "good" if is_advice else ""))
        if strategy.id == self.setting.baseline:
            tags.append(Tag("baseline"))
        if strategy.id == self.verdict.lowest and not chosen:
            tags.append(Tag("cheaper, perhaps by luck"))
        if strategy.excluded:
            tags.append(Tag(strategy.excluded, "warn"))
        return TableRow(strategy.id, cells, tags, self.colours.get(strategy.id, ""), is_advice)

    def _money(self, amount: float, short: bool = False) -> str:
        return money(amount, self.setting.currency, short)

    def _interval(self, interval: Interval) -> str:
        return " to ".join(self._money(end, short=True) for end in interval)

    def _gain_cells(self, strategy: StrategyResult) -> list[str]:
        chance_lowest = probability(strategy.p_best) if strategy.eligible else "not eligible"
        if strategy.id == self.setting.baseline:
            return ["", "", chance_lowest, "", ""]
        return [
            self._money(strategy.gain),
            self._interval(strategy.interval),
            chance_lowest,
            irr_text(strategy, self.setting.discount),
            self._payback(strategy),
        ]

    def _mistake_cells(self, strategy: StrategyResult) -> list[str]:
        cells = [self._money(part) for part in (strategy.cost.misprediction, strategy.cost.data, strategy.cost.model)]
        if not (confusion := strategy.confusion):
            return cells
        counts = (confusion.true_positive, confusion.false_negative, confusion.false_positive, confusion.true_negative)
        rates = [percent_or(strategy.precision, "no flags"), percent_or(strategy.recall, "no positives")]
        return [*cells, *rates, *(f"{number:,.0f}" for number in counts)]

    def _payback(self, strategy: StrategyResult) -> str:
        if (periods := periods_to_pay_back(strategy)) is None:
            return "no single date" if strategy.feasible else "none"
        return count(periods, self.setting.period)


def percent_or(share: float | None, otherwise: str) -> str:
    """Formats a share as a percentage, or returns `otherwise` if the share is undefined."""
    return otherwise if share is None else percent(share)
