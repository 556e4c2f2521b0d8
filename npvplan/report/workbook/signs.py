"""The headings and the arithmetic that differ between a workbook of costs and one of profit."""

from dataclasses import dataclass

from npvplan.report.wording.amounts import Amounts
from npvplan.report.workbook.sheets import FormulaCell
from npvplan.result import Result


@dataclass(frozen=True)
class Signs:
    """Data and models are always positive costs. They are added to the cost of mistakes, or taken from the profit."""

    amounts: Amounts

    @classmethod
    def of(cls, result: Result) -> "Signs":
        """Returns the signs of a result's workbook."""
        return cls(Amounts.of(result.setting, result.verdict))

    @property
    def npv_label(self) -> str:
        """What an NPV is called."""
        return self.amounts.npv_label

    @property
    def decisions(self) -> str:
        """What the decisions' own cash is called."""
        return "profit before spending" if self.amounts.in_profit else "mistakes"

    def shown(self, cost: float) -> float:
        """Returns a cost of mistakes, or a total that includes one, as a cell holds it."""
        return self.amounts.signed(cost)

    def total(self, decisions: str, spending: str, cost: float) -> FormulaCell:
        """Returns the total of the decisions' cell and a range of spending. `cost` is its value as a cost."""
        return FormulaCell(f"={decisions}{'-' if self.amounts.in_profit else '+'}SUM({spending})", self.shown(cost))

    def gain(self, before: str, after: str, value: float) -> FormulaCell:
        """Returns the gain of going from the NPV in one cell to the NPV in another."""
        return FormulaCell(f"={after}-{before}" if self.amounts.in_profit else f"={before}-{after}", value)

    def after_gain(self, before: str, gain: str, cost: float) -> FormulaCell:
        """Returns what the sum in one cell becomes with the gain in another. `cost` is its value as a cost."""
        return FormulaCell(f"={before}{'+' if self.amounts.in_profit else '-'}{gain}", self.shown(cost))
