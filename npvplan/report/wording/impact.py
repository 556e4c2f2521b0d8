"""Words for what the advice does to the decisions: the rates before and after, the swap set, and the accuracy."""

from dataclasses import dataclass
from typing import NamedTuple

from npvplan.advice.impact import Swap
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import capital, figure, percent, records
from npvplan.result import Result, Setting
from npvplan.scenario import CostForm

HEADING = "What changes in the decisions"


class BeforeAndAfter(NamedTuple):
    """One figure under today's strategy and under the advice. It is None where that strategy has no such figure."""

    name: str
    before: float | None
    after: float | None
    is_share: bool = True

    def spelt(self, value: float | None) -> str:
        """Spells one of the two values."""
        if value is None:
            return "none"
        return f"{100 * value:.1f}%" if self.is_share else spelt_accuracy(value)


def accuracy_name(setting: Setting) -> str:
    """Names the measure in `Result.accuracy`."""
    return "AUC" if setting.form in (CostForm.TWO_CLASSES, CostForm.ACTIONS) else "Typical error"


def spelt_accuracy(value: float) -> str:
    """Spells an AUC, or a root mean squared error."""
    return f"{value:.3f}" if 0.1 <= value <= 1 else figure(value)


@dataclass(frozen=True)
class ImpactWords:
    """The rows and sentences that set the strategy at which the advice ends against today's."""

    result: Result

    @property
    def strategy(self) -> str:
        """The id of that strategy."""
        verdict = self.result.verdict
        return self.result.roadmap.steps[-1].strategy if verdict.roadmap else verdict.choice

    @property
    def changes_anything(self) -> bool:
        """Whether the advice ends at another strategy than today's."""
        return self.strategy != self.result.setting.baseline

    @property
    def rows(self) -> list[BeforeAndAfter]:
        """The figures that apply to this form of costs."""
        result, impact, names = self.result, self.result.impact, self.result.setting.names
        found = []
        if impact and (before := impact.before) and (after := impact.after):
            among = f"{capital(names.positives)} among those that you"
            found += [
                BeforeAndAfter(
                    f"{capital(names.records)} that you {names.flag}", before.share_flagged, after.share_flagged
                ),
                BeforeAndAfter(f"{among} {names.pass_}", before.positives_among_passed, after.positives_among_passed),
                BeforeAndAfter(f"{among} {names.flag}", before.positives_among_flagged, after.positives_among_flagged),
            ]
        accuracies = result.accuracy.get(result.setting.baseline), result.accuracy.get(self.strategy)
        if accuracies != (None, None):
            found.append(BeforeAndAfter(accuracy_name(result.setting), *accuracies, is_share=False))
        return found

    def swap_name(self, swap: Swap) -> str:
        """Says which action a swap's records get today, and which under the advice."""
        names = self.result.setting.names
        verbs = {"flag": names.flag, "pass": names.pass_} if self.result.setting.form is CostForm.TWO_CLASSES else {}
        return capital(f"{verbs.get(swap.after, swap.after)} in place of {verbs.get(swap.before, swap.before)}")

    @property
    def swap_headers(self) -> list[str]:
        """The headers of `swap_rows`."""
        names = self.result.setting.names
        outcomes = (
            [f"{capital(names.positives)} among them"] if self.result.setting.form is CostForm.TWO_CLASSES else []
        )
        return ["Change", capital(names.records), *outcomes, "Gain, undiscounted"]

    @property
    def swap_rows(self) -> list[list[str]]:
        """A row for each of the largest swaps."""
        amounts, rows = Amounts.of(self.result.setting, self.result.verdict), []
        for swap in self.result.impact.swaps if self.result.impact else ():
            outcomes = [] if swap.positives is None else [percent(swap.positives / swap.records)]
            rows.append([self.swap_name(swap), figure(round(swap.records)), *outcomes, amounts.about(swap.saving)])
        return rows

    @property
    def swap_set(self) -> str | None:
        """Says in a sentence or two how many records get another decision, and what that count rests on."""
        impact, names = self.result.impact, self.result.setting.names
        if impact is None or not impact.swaps:
            return None
        share, whole = percent(impact.changed / impact.records), records(round(impact.records), names)
        text = f"The decision changes for {share} of the plan's {whole}, if the new way runs throughout."
        return f"{text} These counts are estimates." if impact.is_estimate else text
