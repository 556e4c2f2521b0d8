"""The tables that compare strategies. The notebook view uses them too, so this module must not load matplotlib."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from npvplan.ledger.returns import IrrStatus
from npvplan.report.page.elements import HtmlTable, TableRow, Tag
from npvplan.report.shortlist import landmarks, shortlist
from npvplan.report.wording.advice import PASSED_OVER, THE_ROADMAP, choice_label
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.impact import accuracy_name, spelt_accuracy
from npvplan.report.wording.numbers import capital, count, percent, probability
from npvplan.report.wording.strategies import irr_text, periods_to_pay_back
from npvplan.result import Setting, StrategyResult, Verdict

_MOST_ROWS = 8


@dataclass(frozen=True)
class StrategyTables:
    """Builds the tables that have a row for each strategy, with the choice and the baseline marked."""

    setting: Setting
    verdict: Verdict
    colours: Mapping[str, str] = field(default_factory=dict)
    accuracy: Mapping[str, float] = field(default_factory=dict)

    @property
    def _amounts(self) -> Amounts:
        return Amounts.of(self.setting, self.verdict)

    def shortlisted(self, strategies: list[StrategyResult]) -> list[StrategyResult]:
        """Picks the strategies for the main table: those that the verdict names, and the best of the others."""
        return shortlist(strategies, landmarks(self.setting, self.verdict), _MOST_ROWS)

    def gains(self, strategies: list[StrategyResult], total: int = 0) -> HtmlTable:
        """Tabulates each strategy's NPV, gain and accuracy. `total` counts all the strategies, shown or not."""
        amounts, verdict = self._amounts, self.verdict
        headers = ["Strategy", amounts.npv_label, "Gain", "90% interval", "Chance it is best"]
        cells = [[amounts.npv(line.npv_cost), *self._gain_cells(line)] for line in strategies]
        if any(line.id in self.accuracy for line in strategies):
            headers.append(accuracy_name(self.setting))
            for row, line in zip(cells, strategies, strict=True):
                row.append(spelt_accuracy(self.accuracy[line.id]) if line.id in self.accuracy else "")
        rows = list(map(self.row, strategies, cells))
        choice = next((line for line in strategies if line.id == verdict.choice), None)
        if choice and (roadmap := verdict.roadmap):
            npv = amounts.npv(choice.npv_cost + verdict.gain - roadmap.gain)
            figures = [npv, amounts.about(roadmap.gain), amounts.interval(roadmap.interval), *("" for _ in headers[4:])]
            rows.insert(0, TableRow(THE_ROADMAP, figures, [Tag("advice", "good")], highlighted=True))
        notes = [f"{len(strategies)} of {total:,} strategies."] if total > len(strategies) else []
        if choice and verdict.lowest != choice.id:
            notes.append(f"One that looks better is passed over if it {PASSED_OVER}.")
        elif choice and any(line.p_best > choice.p_best for line in strategies):
            notes.append(
                f"The {choice_label(verdict)} has the best expected gain, but is not the likeliest to be best."
            )
        return HtmlTable("", headers, rows, " ".join(notes))

    def returns(self, strategies: list[StrategyResult]) -> HtmlTable:
        """Tabulates the three parts of each strategy's NPV, and its IRR and payback."""
        amounts = self._amounts
        headers = ["Strategy", "Decisions earn" if amounts.in_profit else "Mistakes", "Data", "Model"]
        note = "In today's money. IRR and payback are against carrying on as you are, and so include what is free."
        if any(line.irr_status is IrrStatus.SEVERAL for line in strategies):
            note += " There are several rates of return where the savings change sign more than once."
        rows = []
        for line in strategies:
            cost = line.cost
            cells = [amounts.npv(cost.misprediction), amounts.exact(cost.data), amounts.exact(cost.model)]
            rows.append(self.row(line, [*cells, *self._return_cells(line)]))
        return HtmlTable("Costs and returns", [*headers, "IRR a year", "Paid back within"], rows, note)

    def mistakes(self, strategies: list[StrategyResult]) -> HtmlTable | None:
        """Tabulates each strategy's confusion matrix, if there are two classes."""
        names = self.setting.names
        if not (rows := [self.row(line, cells) for line in strategies if (cells := _confusion_cells(line))]):
            return None
        headers = ["Strategy", "Precision", "Recall", "Caught", "Missed", "False alarms", "Rightly left"]
        note = (
            f"Precision is the share of {names.positives} among those that you {names.flag}, and recall the share of "
            f"{names.positives} caught. The counts are over the whole plan, as if the strategy ran from the start."
        )
        return HtmlTable(f"{capital(names.records)}, by how they turn out", headers, rows, note)

    def row(self, strategy: StrategyResult, cells: list[str]) -> TableRow:
        """Makes a table row for a strategy from the given cells, adding its name, colour and tags."""
        chosen = strategy.id == self.verdict.choice
        is_advice, tags = chosen and not self.verdict.roadmap, []
        if chosen:
            tags.append(Tag(choice_label(self.verdict), "good" if is_advice else ""))
        if strategy.id == self.setting.baseline:
            tags.append(Tag("today"))
        if strategy.id == self.verdict.lowest and not chosen:
            tags.append(Tag("better, perhaps by luck"))
        if strategy.excluded:
            tags.append(Tag(strategy.excluded, "warn"))
        return TableRow(strategy.shown_as, cells, tags, self.colours.get(strategy.id, ""), is_advice)

    def _gain_cells(self, strategy: StrategyResult) -> list[str]:
        chance = probability(strategy.p_best) if strategy.eligible else ""
        if strategy.id == self.setting.baseline:
            return ["", "", chance]
        return [self._amounts.about(strategy.gain), self._amounts.interval(strategy.interval), chance]

    def _return_cells(self, strategy: StrategyResult) -> list[str]:
        if strategy.id == self.setting.baseline:
            return ["", ""]
        return [irr_text(strategy, self.setting.discount), self._payback(strategy)]

    def _payback(self, strategy: StrategyResult) -> str:
        if (periods := periods_to_pay_back(strategy)) is None:
            return "ahead and behind by turns" if strategy.gain > 0 else "never"
        return count(periods, self.setting.period)


def _confusion_cells(strategy: StrategyResult) -> list[str]:
    if not (confusion := strategy.confusion):
        return []
    counts = (confusion.true_positive, confusion.false_negative, confusion.false_positive, confusion.true_negative)
    return [percent_or(strategy.precision), percent_or(strategy.recall), *(f"{number:,.0f}" for number in counts)]


def percent_or(share: float | None) -> str:
    """Formats a share as a percentage, unless there is nothing for it to be a share of."""
    return "n/a" if share is None else percent(share)
