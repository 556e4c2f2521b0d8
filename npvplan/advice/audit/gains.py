"""Gains that may not come again: those that rest on a few records or one batch, and those that fade."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.advice.audit import Flaw, any_buyer
from npvplan.advice.chance import FEWEST_BATCHES
from npvplan.advice.result import Finding
from npvplan.advice.standing import Standing
from npvplan.ledger import records
from npvplan.scenario import Strategy
from npvplan.words import percent

_MATERIAL = 0.05  # of the rival's cost: a smaller saving is left to the verdict's tests
_FEW = 5
_OUTSIZED = 10  # times the median difference
_MOST_OF_IT = 0.6
_FADED = 0.4
_SIGMAS = 3.0


def flaws(standing: Standing) -> list[Flaw]:
    """For each thing on sale, the choice or else the lowest strategy that pays for it, against its rival."""
    found, seen = [], set[tuple[str | None, str]]()
    for strategy in (standing.choice, *standing.ranking):
        things = {(vendor, "") for vendor in strategy.vendors} | {(None, strategy.model)}
        if things <= seen:
            continue
        for vendor, rival in standing.rivals(strategy).items():
            if (vendor, "" if vendor else strategy.model) not in seen:
                subject = vendor or strategy.model
                undermines = any_buyer(vendor) if vendor else _any_user(strategy.model)
                found += [
                    Flaw(finding, undermines) for finding in _Saving(standing, strategy, rival, subject).findings()
                ]
        seen |= things
    return found


def _any_user(model: str) -> Callable[[Strategy], bool]:
    return lambda strategy: strategy.model == model


@dataclass(frozen=True)
class _Saving:
    standing: Standing
    strategy: Strategy
    rival: Strategy
    subject: str

    def _mistakes(self, strategy: Strategy) -> np.ndarray:
        ledger = self.standing.ledger
        if not strategy.targeted:
            return ledger.board.mistakes(strategy)
        after, before = records.own_exposures(ledger, strategy)
        share = after.weight / np.maximum(after.weight + before.weight, 1e-300)
        return share * ledger.board.mistakes(strategy, looked_up=True) + (1 - share) * ledger.board.mistakes(strategy)

    @cached_property
    def by_record(self) -> np.ndarray:
        return self._mistakes(self.rival) - self._mistakes(self.strategy)

    def findings(self) -> Iterator[Finding]:
        board = self.standing.ledger.board
        total = self.by_record.sum()
        if total <= _MATERIAL * abs(board.by_batch(self.rival).sum()):
            return
        cells = board.blocks.sums(self.by_record)
        if finding := self._few_records(total) or self._one_batch(cells, total) or self._fades(cells):
            yield finding

    def _few_records(self, total: float) -> Finding | None:
        differences = self.by_record[self.by_record != 0]
        top = np.sort(differences)[-_FEW:]
        top = top[top > _OUTSIZED * np.median(np.abs(differences))]
        if self.strategy != self.standing.choice:  # the verdict has already refused a few ordinary strokes of luck
            top = top[top > _OUTSIZED * self.standing.ledger.board.dear_mistake]
        if top.sum() < total / 2:
            return None
        message = (
            f"The gain from {self.subject} rests on a few records: {len(top)} bring {percent(top.sum() / total)} "
            "of it. Check their costs, and get a longer trial before you commit."
        )
        return Finding("few_records", self.subject, message)

    def _clear(self, cells: np.ndarray, among: np.ndarray, lead: float, contrast: np.ndarray) -> bool:
        """Whether a contrast between the cells in `among` and the rest is more than their own scatter explains."""
        blocks, surprises = self.standing.ledger.board.blocks, cells.copy()
        for side in (among, ~among):
            surprises[side] -= blocks.weight[side] * cells[side].sum() / blocks.weight[side].sum()
        return bool(lead > _SIGMAS * np.linalg.norm(blocks.by_block(surprises * contrast)))

    def _rates(self, cells: np.ndarray, among: np.ndarray) -> tuple[float, float, bool]:
        """The saving per case inside and outside `among`, and whether the first is clearly the greater."""
        weight = self.standing.ledger.board.blocks.weight
        contrast = np.where(among, 1 / weight[among].sum(), -1 / weight[~among].sum())
        inside, outside = (cells[side].sum() / weight[side].sum() for side in (among, ~among))
        return inside, outside, self._clear(cells, among, inside - outside, contrast)

    def _one_batch(self, cells: np.ndarray, total: float) -> Finding | None:
        board = self.standing.ledger.board
        by_batch, timeline = board.blocks.by_batch(cells), board.history.timeline
        best = int(by_batch.argmax())
        if len(self.standing.chance.batches) < FEWEST_BATCHES or by_batch[best] < _MOST_OF_IT * total:
            return None
        inside, outside, clear = self._rates(cells, board.blocks.batch == best)
        if not clear or outside > inside / 3:
            return None
        message = (
            f"The gain from {self.subject} rests on one batch: {timeline.calendar.name(timeline.warm_up + best)} "
            f"brings {percent(by_batch[best] / total)} of it. Find out what happened then, and whether it will recur."
        )
        return Finding("one_batch", self.subject, message)

    def _fades(self, cells: np.ndarray) -> Finding | None:
        batches = self.standing.chance.batches
        if len(batches) < FEWEST_BATCHES:
            return None
        early = self.standing.ledger.board.blocks.batch < batches[-(len(batches) // 3)]
        before, lately, clear = self._rates(cells, early)
        if not clear or lately > _FADED * before:
            return None
        left = f"{percent(lately / before)} of what it was" if lately > 0 else "gone"
        message = (
            f"The gain from {self.subject} fades: in the latest third of the batches it is {left}. Plan on the recent "
            "gain, and commit for a short term."
        )
        return Finding("fading_gain", self.subject, message)
