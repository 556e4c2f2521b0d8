"""The verdict in a few plain sentences, the same in the terminal, the page, the workshop and a notebook."""

from dataclasses import dataclass

from npvplan.advice.result import Roadmap, Setting, StrategyResult, VendorAdvice, Verdict
from npvplan.words import count, money, sentence


@dataclass(frozen=True)
class Story:
    decision: str
    gain: str
    prices: list[str]  # one for each vendor that the choice buys from
    sureness: str
    lowest: str | None  # where the cheapest on paper is not the choice

    @classmethod
    def of(
        cls, setting: Setting, verdict: Verdict, strategies: list[StrategyResult], vendors: dict[str, VendorAdvice]
    ) -> "Story":
        lines = {line.id: line for line in strategies}
        choice, lowest = lines[verdict.choice], lines[verdict.lowest]
        unproven = (
            f"On paper {lowest.id} costs {money(choice.npv_cost - lowest.npv_cost, setting.currency)} less, "
            "but the evidence for what it pays for is too thin to sign on."
        )
        return cls(
            decision=sentence(choice.summary),
            gain=_gain(setting, verdict, choice),
            prices=[f"{name}: {vendor.advice}" for name, vendor in vendors.items() if vendor.chosen],
            sureness=f"This is a {verdict.call} call. {verdict.reason}",
            lowest=unproven if lowest is not choice and lowest.id not in verdict.reason else None,
        )

    @property
    def sentences(self) -> list[str]:
        return [self.decision, self.gain, *self.prices, self.sureness, *filter(None, [self.lowest])]


def span(setting: Setting) -> str:
    return count(len(setting.periods), setting.period)


def _gain(setting: Setting, verdict: Verdict, choice: StrategyResult) -> str:
    currency = setting.currency
    if choice.id == setting.baseline:
        return f"Carrying on costs {money(choice.npv_cost, currency)} over {span(setting)}, in today's money."
    low, high = (money(end, currency) for end in verdict.interval)
    change = (
        f"saves {money(verdict.gain, currency)}"
        if verdict.gain >= 0
        else f"costs {money(-verdict.gain, currency)} more"
    )
    interval = f"90% interval{'' if verdict.gain >= 0 else ' of the gain'}: {low} to {high}"
    return f"Against {setting.baseline}, that {change} over {span(setting)}, in today's money ({interval})."


def dated_steps(roadmap: Roadmap) -> list[str]:
    """One sentence for each period in which something happens."""
    moments = dict.fromkeys(event.when for event in roadmap.events)
    return [sentence(f"{when}: " + "; ".join(e.text for e in roadmap.events if e.when == when)) for when in moments]
