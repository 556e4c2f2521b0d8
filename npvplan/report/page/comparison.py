"""The strategies, in tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from npvplan.advice.result import Setting, StrategyResult, Verdict
from npvplan.report.cells import chance, irr
from npvplan.report.page.blocks import Row, Table, Tag
from npvplan.report.shortlist import landmarks, shortlist
from npvplan.words import count, money, percent

_MOST_ROWS = 10


@dataclass(frozen=True)
class Comparison:
    setting: Setting
    verdict: Verdict
    colours: Mapping[str, str] = field(default_factory=dict)

    def leading(self, strategies: list[StrategyResult]) -> list[StrategyResult]:
        return shortlist(strategies, landmarks(self.setting, self.verdict), _MOST_ROWS)

    def gains(self, lines: list[StrategyResult], of: int = 0) -> Table:
        headers = [
            "Strategy",
            "NPV of costs",
            "Gain",
            "90% interval",
            "Chance it is lowest",
            "IRR a year",
            "Payback within",
        ]
        chosen = [line for line in lines if line.id == self.verdict.choice]
        is_outrun = any(line.p_best > choice.p_best for choice in chosen for line in lines)
        notes = [
            f"{len(lines)} of {of:,} strategies." if of > len(lines) else "",
            f"Gain, IRR and payback are against {self.setting.baseline}.",
            "The choice need not be the likeliest to be lowest: what it pays for must be proven." * is_outrun,
            "Strategies that act and pay alike count once in the chance.",
            *(f"{line.id} has {line.irr_note}." for line in lines if _has_several_rates(line)),
        ]
        rows = [self.row(line, [self._cash(line.npv_cost), *self._gain_cells(line)]) for line in lines]
        return Table("What each strategy costs and gains", headers, rows, " ".join(filter(None, notes)))

    def mistakes(self, lines: list[StrategyResult]) -> Table:
        """Where the money goes, beside the counts of two classes."""
        headers = ["Strategy", "Mistakes", "Data", "Model"]
        counted = any(line.confusion for line in lines)
        headers += ["Precision", "Recall", "Caught", "Missed", "False alarms", "Rightly passed"] * counted
        note = (
            "Precision is the share of flags that were right, and recall the share of positives caught. "
            "The counts are over the whole plan, as if the strategy ran from the start."
        )
        rows = [self.row(line, self._mistake_cells(line)) for line in lines]
        return Table("The costs, and the mistakes behind them", headers, rows, note * counted)

    def row(self, line: StrategyResult, cells: list[str]) -> Row:
        chosen = line.id == self.verdict.choice
        tags = [Tag("choice", "good")] * chosen + [Tag("baseline")] * (line.id == self.setting.baseline)
        tags += [Tag("cheaper, unproven")] * (line.id == self.verdict.lowest and not chosen)
        tags += [Tag(line.excluded, "warn")] if line.excluded else []
        return Row(line.id, cells, tags, self.colours.get(line.id, ""), chosen)

    def _cash(self, amount: float, short: bool = False) -> str:
        return money(amount, self.setting.currency, short)

    def _gain_cells(self, line: StrategyResult) -> list[str]:
        odds = chance(line.p_best) if line.eligible else "not eligible"
        if line.id == self.setting.baseline:
            return ["", "", odds, "", ""]
        interval = " to ".join(self._cash(end, short=True) for end in line.interval)
        return [self._cash(line.gain), interval, odds, _irr(line, self.setting.discount), self._payback(line)]

    def _mistake_cells(self, line: StrategyResult) -> list[str]:
        cells = [self._cash(part) for part in (line.cost.misprediction, line.cost.data, line.cost.model)]
        if not (seen := line.confusion):
            return cells
        counts = (seen.true_positive, seen.false_negative, seen.false_positive, seen.true_negative)
        rates = [rate(line.precision, "no flags"), rate(line.recall, "no positives")]
        return [*cells, *rates, *(f"{number:,.0f}" for number in counts)]

    def _payback(self, line: StrategyResult) -> str:
        if line.payback is None:
            return "no single date" if line.feasible else "none"
        return count(line.payback + 1, self.setting.period)


def rate(share: float | None, otherwise: str) -> str:
    return otherwise if share is None else percent(share)


def _has_several_rates(line: StrategyResult) -> bool:
    return (line.irr_note or "").startswith("no single")


def _irr(line: StrategyResult, discount: float) -> str:
    if (shown := irr(line, discount)) is not None:
        return shown if isinstance(shown, str) else percent(shown)
    if _has_several_rates(line):
        return "several"
    return (line.irr_note or "").removeprefix("no IRR: ").removeprefix("it ")
