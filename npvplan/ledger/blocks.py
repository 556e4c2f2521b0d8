"""The scored records in at most about 2,000 blocks that err independently. All statistics work on their sums."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.history import draws
from npvplan.history.history import FEWEST_BLOCKS, History

MOST_BLOCKS = 2_000


@dataclass(frozen=True, eq=False)
class Blocks:
    """A cell is the part of a block that lies in one batch."""

    kind: str  # groups, days or records
    cell: np.ndarray  # of each record
    block: np.ndarray  # of each cell
    batch: np.ndarray  # of each cell
    weight: np.ndarray  # of each cell
    batches: int

    @classmethod
    def of(cls, history: History) -> "Blocks":
        timeline = history.timeline
        kind, block = history.clumps(timeline.scored_rows, FEWEST_BLOCKS)
        batches, count = len(timeline.scored), int(block.max()) + 1
        if count > MOST_BLOCKS and kind == "records":
            each = max(MOST_BLOCKS // batches, 1)
            block = timeline.period * each + draws.generator(history.seed, "blocks").integers(each, size=count)
        elif count > MOST_BLOCKS:
            block = block % MOST_BLOCKS if kind == "groups" else block * MOST_BLOCKS // count
        cell, pairs = pd.factorize(block * batches + timeline.period)
        weight = np.bincount(cell, history.scored_weight)
        return cls(kind, cell, pd.factorize(pairs // batches)[0], pairs % batches, weight, batches)

    @cached_property
    def count(self) -> int:
        return int(self.block.max()) + 1

    def sums(self, by_record: np.ndarray, records: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.bincount(self.cell[records], by_record, minlength=len(self.block))

    def by_block(self, by_cell: np.ndarray) -> np.ndarray:
        return np.bincount(self.block, by_cell)

    def by_batch(self, by_cell: np.ndarray) -> np.ndarray:
        return np.bincount(self.batch, by_cell, minlength=self.batches)
