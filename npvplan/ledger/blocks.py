"""Groups the scored records into at most about 2,000 independent blocks. All statistics work on their sums."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.caching import memoized
from npvplan.history import draws
from npvplan.history.history import FEWEST_CLUSTERS, ClusterKind, History

MOST_BLOCKS = 2_000


@dataclass(frozen=True, eq=False)
class Blocks:
    """The blocks of a history. A cell is the part of one block that lies in one batch."""

    kind: ClusterKind
    cell: np.ndarray  # of each record
    block: np.ndarray  # of each cell
    batch: np.ndarray  # of each cell
    weight: np.ndarray  # of each cell
    batches: int

    @cached_property
    def count(self) -> int:
        """The number of blocks."""
        return int(self.block.max()) + 1

    @cached_property
    def filled_batches(self) -> np.ndarray:
        """The scored batches that hold any records."""
        return np.flatnonzero(self.by_batch(self.weight))

    def sums(self, by_record: np.ndarray, records: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Sums a value of each scored record, or of the given ones, over each cell."""
        return np.bincount(self.cell[records], by_record, minlength=len(self.block))

    def by_block(self, by_cell: np.ndarray) -> np.ndarray:
        """Sums the cells of each block."""
        return np.bincount(self.block, by_cell)

    def by_batch(self, by_cell: np.ndarray) -> np.ndarray:
        """Sums the cells of each scored batch."""
        return np.bincount(self.batch, by_cell, minlength=self.batches)


@memoized
def blocks_of(history: History) -> Blocks:
    """Makes each cluster of scored records a block, and merges them if there are too many."""
    timeline = history.timeline
    kind, block = history.clusters(timeline.scored_rows, FEWEST_CLUSTERS)
    batches, count = len(timeline.scored), int(block.max()) + 1
    if count > MOST_BLOCKS and kind is ClusterKind.RECORDS:
        each = max(MOST_BLOCKS // batches, 1)
        block = timeline.period * each + draws.generator(history.spec.seed, "blocks").integers(each, size=count)
    elif count > MOST_BLOCKS:
        block = block % MOST_BLOCKS if kind is ClusterKind.GROUPS else block * MOST_BLOCKS // count
    cell, pairs = pd.factorize(block * batches + timeline.period)
    weight = np.bincount(cell, history.scored_weight)
    return Blocks(kind, cell, pd.factorize(pairs // batches)[0], pairs % batches, weight, batches)
