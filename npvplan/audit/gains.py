"""Checks for a gain that may not come again: one that rests on a few records or on one batch, or that fades."""

from dataclasses import replace

import numpy as np

from npvplan.audit.findings import FadingGain, FewRecords, Finding, OneBatch
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import FEWEST_BATCHES
from npvplan.history.timeline import Timeline
from npvplan.ledger.blocks import Blocks, blocks_of
from npvplan.ledger.ledger import Ledger

_MATERIAL = 0.05  # of the rival's avoidable cost: a smaller saving is left to the verdict's tests
_FEW = 5
_OUTSIZED = 10  # times the median difference
_MOST_OF_IT = 0.6
_FADED = 0.4
_SIGMAS = 3.0


def fragile_gain(
    ledger: Ledger, strategy: Strategy, rival: Strategy, vendor: str | None, is_choice: bool
) -> Finding | None:
    """Checks what a strategy saves on mistakes against its rival without one vendor, or (None) without its model."""
    rival_run, run = (ledger.account(option).phases[-1].run for option in (rival, strategy))
    without, with_it = run.paired_with(rival_run, vendor)
    saving, history = without.record_costs() - with_it.record_costs(), with_it.history
    if saving.sum() <= _MATERIAL * (without.decisions.cost_by_batch - without.decisions.spec.perfect_by_batch).sum():
        return None
    # The verdict has already refused other strategies' ordinary strokes of luck, so only far larger ones count there.
    least = -np.inf if is_choice else _OUTSIZED * with_it.decisions.spec.worst_mistake
    blocks = blocks_of(history)
    cells, finding = blocks.sums(saving), _few_records(saving, least)
    if len(blocks.filled_batches) >= FEWEST_BATCHES and not history.timeline.is_cross_fitted:
        finding = finding or _one_batch(blocks, cells, history.timeline) or _fading(blocks, cells)
    return finding and (replace(finding, vendors=(vendor,)) if vendor else replace(finding, model=strategy.model))


def _few_records(saving: np.ndarray, least: float) -> Finding | None:
    differences = saving[saving != 0]
    top = np.sort(differences)[-_FEW:]
    top = top[top > max(_OUTSIZED * np.median(np.abs(differences)), least)]
    return FewRecords(records=len(top), share=top.sum() / saving.sum()) if top.sum() >= saving.sum() / 2 else None


def _one_batch(blocks: Blocks, cells: np.ndarray, timeline: Timeline) -> Finding | None:
    by_batch = blocks.by_batch(cells)
    best = int(by_batch.argmax())
    if (share := by_batch[best] / by_batch.sum()) < _MOST_OF_IT:
        return None
    inside, outside, is_clear = _contrast(blocks, cells, blocks.batch == best)
    if not is_clear or outside > inside / 3:
        return None
    return OneBatch(batch=timeline.calendar.name(timeline.warm_up + best), share=share)


def _fading(blocks: Blocks, cells: np.ndarray) -> Finding | None:
    batches = blocks.filled_batches
    before, lately, is_clear = _contrast(blocks, cells, blocks.batch < batches[-(len(batches) // 3)])
    if not is_clear or lately > _FADED * before:
        return None
    return FadingGain(share_left=lately / before if lately > 0 else 0.0)


def _contrast(blocks: Blocks, cells: np.ndarray, among: np.ndarray) -> tuple[float, float, bool]:
    """The saving per case in the marked cells and in the others, and whether the first is clearly the greater."""
    inside, outside = (cells[side].sum() / blocks.weight[side].sum() for side in (among, ~among))
    residuals = cells - blocks.weight * np.where(among, inside, outside)
    signs = np.where(among, 1 / blocks.weight[among].sum(), -1 / blocks.weight[~among].sum())
    return inside, outside, bool(inside - outside > _SIGMAS * np.linalg.norm(blocks.by_block(residuals * signs)))
