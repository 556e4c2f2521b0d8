"""The choice, and how sure it is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.advice.audit import Flaw
from npvplan.advice.result import MoreData, Verdict
from npvplan.advice.standing import Standing
from npvplan.scenario import Strategy
from npvplan.words import count, joined, money, percent, sentence

MATTERS = 0.02  # of the baseline's cost
_HOPELESS = 20  # times the data in hand


@dataclass(frozen=True)
class Doubt:
    text: str
    more_data: MoreData | None = None


def verdict(standing: Standing, flaws: list[Flaw]) -> Verdict:
    choice, judge = standing.choice, _Judge(standing)
    doubts = list(judge.doubts(flaws))
    gain, interval = standing.gain(choice, standing.baseline)
    runner_up = next((other for other in standing.distinct if not standing.same(other, choice)), None)
    more = max((doubt.more_data for doubt in doubts if doubt.more_data), key=lambda more: more.batches, default=None)
    return Verdict(
        choice=choice.id,
        call="close" if doubts else "clear",
        reason=" ".join([*(doubt.text for doubt in doubts[:3]), *judge.remedy(more)]) or judge.grounds(),
        gain=gain,
        interval=interval,
        runner_up=runner_up.id if runner_up else None,
        lowest=standing.lowest.id,
        more_data=more,
    )


@dataclass(frozen=True)
class _Judge:
    standing: Standing

    @cached_property
    def matters(self) -> float:
        return MATTERS * abs(self.standing.npv(self.standing.baseline))

    def money(self, amount: float) -> str:
        return money(amount, self.standing.ledger.scenario.currency)

    def lead(self, other: Strategy) -> float:
        """How much cheaper than the choice another strategy looks."""
        return self.standing.npv(self.standing.choice) - self.standing.npv(other)

    @cached_property
    def alternatives(self) -> list[Strategy]:
        """The eligible strategies that pay for other things than the choice."""
        standing, ledger = self.standing, self.standing.ledger

        def pays_for(strategy: Strategy) -> tuple[frozenset[str], str | None]:
            paid = ledger.account(strategy).model_cost > 0
            return strategy.vendors, ledger.grid.build_of(strategy.model) if paid else None

        eligible = (strategy for strategy in standing.ranking if standing.eligible[standing.field.place[strategy]])
        return [strategy for strategy in eligible if pays_for(strategy) != pays_for(standing.choice)]

    def doubts(self, flaws: list[Flaw]) -> Iterator[Doubt]:
        if not self.standing.eligible.any():
            yield Doubt(f"No strategy meets {self._limits()}, so the baseline stays. Relax the limit, or add options.")
            return
        for flaw in flaws:
            if flaw.undermines(self.standing.choice):
                yield Doubt(f"The audit undermines it. {flaw.finding.message}")
        yield from self._contender()
        yield from self._late_turn()

    def _limits(self) -> str:
        standing, floors = self.standing, self.standing.ledger.scenario.require
        missed = sorted({name for strategy in standing.strategies for name in standing.short_of(strategy)})
        parts = [f"the {name} floor of {percent(getattr(floors, name))} in `require`" for name in missed]
        return joined(parts + ([] if all(map(standing.affords, standing.strategies)) else ["the budget"]))

    def _contender(self) -> Iterator[Doubt]:
        standing = self.standing
        reach = {
            other: self.lead(other) + standing.chance.half_width(standing.choice, other) for other in self.alternatives
        }
        contenders = [other for other in reach if reach[other] > self.matters + standing.tie(standing.npv(other))]
        if not contenders:
            return
        other = contenders[0]
        lead, times = self.lead(other), max(map(self._data_needed, contenders))
        looks = (
            f"looks {self.money(lead)} cheaper, but that is not proven" if lead > 0 else "looks dearer, but only just"
        )
        text = f"The option {other.id} {looks}; it could be up to {self.money(reach[other])} cheaper."
        if times > _HOPELESS:
            yield Doubt(f"{text} Over {_HOPELESS} times the trial data would be needed to settle that.")
        else:
            yield Doubt(text, self._more(max(math.ceil((times - 1) * len(standing.chance.batches)), 1)))

    def _data_needed(self, other: Strategy) -> float:
        """The multiple of the data at which, if the means hold, the other is ruled out or proven."""
        chance, choice, lead = self.standing.chance, self.standing.choice, self.lead(other)
        ruled_out = chance.half_width(choice, other) / (self.matters - lead) if lead < self.matters else math.inf
        proven = [
            chance.to_beat(other, rival) / gap
            if (gap := self.standing.npv(rival) - self.standing.npv(other)) > 0
            else math.inf
            for rival in self.standing.rivals(other).values()
        ]
        return min(ruled_out, max(proven, default=math.inf) if lead > 0 else math.inf) ** 2

    def _more(self, batches: int) -> MoreData:
        records = len(self.standing.ledger.board.history.scored_weight) / len(self.standing.chance.batches)
        return MoreData(batches, round(batches * records))

    def remedy(self, more: MoreData | None) -> list[str]:
        if more is None:
            return []
        batches = count(more.batches, f"more {self.standing.ledger.scenario.data.period}")
        return [f"About {batches} of trial data ({count(more.records, 'record')}) would settle it."]

    def _late_turn(self) -> Iterator[Doubt]:
        """Prices the plan again as if every record went as those of the latest third did."""
        standing, chance, horizon = self.standing, self.standing.chance, self.standing.ledger.horizon
        if (late := len(chance.batches) // 3) == 0:
            return
        volume = (horizon.replayed * horizon.batch_weights(horizon.discounts))[chance.batches]
        if not volume.any():
            return
        stretch, choice, rivals = volume.sum() / volume[-late:].sum(), standing.choice, standing.rivals(standing.choice)
        for other in self.alternatives:
            lead = self.lead(other) + stretch * np.sum((chance.by_batch(choice) - chance.by_batch(other))[-late:])
            proof = self.matters + chance.block_margin(choice, other, 0.05 / len(self.alternatives)) * math.sqrt(
                stretch
            )
            if lead > standing.tie(standing.npv(other)) + (0 if other in rivals.values() else proof):
                span = count(late, standing.ledger.scenario.data.period)
                text = f"The latest third of the history ({span}) contradicts it: there, {other.id} was cheaper."
                yield Doubt(text, self._more(late))
                return

    def grounds(self) -> str:
        standing, choice = self.standing, self.standing.choice
        rivals = list(dict.fromkeys(standing.rivals(choice).values()))
        leads = joined(f"{rival.id} by {self.money(-self.lead(rival))}" for rival in rivals)
        proof = f"it beats {leads}, which is more than chance explains" if rivals else ""
        if not self.alternatives:
            return sentence(proof or "it is the cheapest eligible option, and no other pays for anything different")
        rest = f"no option that pays for other things is likely to save over {percent(MATTERS)} of today's cost"
        return sentence(f"{proof}, and {rest}" if proof else rest)
