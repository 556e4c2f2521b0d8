"""Words for the flow down a waterfall, which the terminal, the page, the workbook and the workshop share."""

import math
from dataclasses import dataclass
from typing import ClassVar

from npvplan.advice.flow import WaterfallFlow, WaterfallStep
from npvplan.report.wording.advice import choice_label
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import count, figure, records
from npvplan.report.wording.story import span
from npvplan.result import Setting, Verdict
from npvplan.scenario.names import Names

HEADING = "Asking the vendors in turn"
HEADERS = ["Step", "Reach it", "Asked", "Directly", "Hits", "Costs", "Saves", "Net"]


def whole(number: float) -> str:
    """Spells a number of records, which is an average in a projected plan, to the nearest whole one."""
    return figure(round(number))


def left_out(longest: int) -> str:
    """Says which waterfalls are not compared, where `longest` is the most vendors in one that is."""
    which = f"Waterfalls of more than {count(longest, 'vendor')}" if longest > 1 else "Waterfalls"
    return (
        f"{which} are left out, since there would be too many. One of them may do better. To compare them, turn off "
        "the vendors that you can rule out, or give those `buy: all`."
    )


@dataclass(frozen=True)
class WaterfallWords:
    """The sentences and the table of one flow."""

    heading: ClassVar[str] = HEADING
    headers: ClassVar[list[str]] = HEADERS
    flow: WaterfallFlow
    setting: Setting
    verdict: Verdict
    shown_as: str | None = None  # the name of the flow's strategy

    @property
    def _amounts(self) -> Amounts:
        return Amounts.of(self.setting, self.verdict)

    @property
    def is_choice(self) -> bool:
        """Whether the waterfall is the best fixed strategy."""
        return self.flow.strategy == self.verdict.choice

    @property
    def lead(self) -> str:
        """Says which strategy the flow is for, and what the figures cover."""
        flow, label = self.flow, choice_label(self.verdict)
        part = f"the {label}" if self.is_choice else f"the best waterfall on offer, but not the {label}"
        named, names = f": {self.shown_as}" if self.shown_as else "", self.setting.names
        covered = records(round(flow.records), names)
        return (
            f"These are the steps of {part}{named}. They cover {covered} over {span(self.setting)}, in today's money."
        )

    @property
    def remarks(self) -> list[str]:
        """Says which steps begin after the plan does, and why the net is not the choice's gain, where it is not."""
        found = [self._late_start(step) for step in self.flow.steps if step.first_period]
        if not (self.is_choice and math.isclose(self.flow.net, self.verdict.gain, rel_tol=1e-6)):
            found.append(
                "The net is against asking none of these vendors, with the same model. It need not be the gain over "
                "carrying on as you are."
            )
        return found

    def _late_start(self, step: WaterfallStep) -> str:
        names = self.setting.names
        text = f"The step to {names.vendor(step.vendor)} begins in {self.setting.periods[step.first_period]}."
        if not step.cost_for_all:
            return text
        paid = self._amounts.exact(step.cost_for_all)
        return f"{text} Until then it is bought for every {names.record}, for {paid}, which these figures leave out."

    @property
    def note(self) -> str:
        """Says how to read the table."""
        does = "add to the profit" if self.setting.in_profit else "take off the cost of mistakes"
        meanings = (
            f"Each {self.setting.names.record} reaches a later step after an earlier vendor was asked about it, or "
            "directly, by skipping the earlier ones. Those asked include any random share that is bought to keep "
            f"learning. A step costs its vendor's bill, with every fee. It saves what its answers {does}, after the "
            "steps before it. That is neither the vendor's worth nor its part of the gain, since without it the other "
            "steps would change."
        )
        return " ".join([*self.remarks, meanings])

    @property
    def rows(self) -> list[list[str]]:
        """A row under `HEADERS` for each step, and one for them all."""
        flow, amounts = self.flow, self._amounts
        saved, net = amounts.parts(s.saved for s in flow.steps), amounts.parts(s.net for s in flow.steps)
        rows = [
            [
                step_label(place, step, self.setting.names),
                *map(whole, (step.reached, step.asked)),
                whole(step.direct) if place else "",
                whole(step.hits),
                *map(amounts.exact, (step.cost, saved[place], net[place])),
            ]
            for place, step in enumerate(flow.steps)
        ]
        return [
            *rows,
            ["All steps", "", "", "", "", amounts.exact(flow.cost), *map(amounts.about, (flow.saved, flow.net))],
        ]


def step_label(place: int, step: WaterfallStep, names: Names | None = None) -> str:
    """Names a step by its number and its vendor. `place` counts from 0."""
    return f"{place + 1}. {(names or Names()).vendor(step.vendor)}"
