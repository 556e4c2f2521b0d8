"""Backward induction over a waterfall: which vendor to ask next about each record, at any prices.

A step is worth its own expected gain, plus the expected net gain of whatever may follow it. That second part depends on
the later vendors' prices. So it is not fitted. Records are sorted into segments, and each segment takes the mean over a
sample of past records like them, whose next steps are known. A new price then needs no fit.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from npvplan.decision.strategies import NOBODY, Asked, Step, steps_of

SEGMENTS = 48  # every segment's number is below this
_MOST_LEAVES, _FEWEST_IN_SEGMENT = 24, 50

Cost = Callable[[Step, "Prospect"], np.ndarray | float]  # what taking a step is expected to cost for each record


@dataclass(frozen=True, eq=False)
class Prospect:
    """What one step promises for each of some records, judged only by what is known before it is taken."""

    gain: np.ndarray  # the EVI times the probability of a hit; -inf where the vendor cannot be asked
    hit_rate: np.ndarray
    segment: np.ndarray | None = None  # None if no step can follow this one

    def take(self, rows: np.ndarray | slice) -> "Prospect":
        """Returns the prospect of some of the records."""
        return Prospect(self.gain[rows], self.hit_rate[rows], None if self.segment is None else self.segment[rows])


@dataclass(frozen=True, eq=False)
class Precedents:
    """A sample of past records for which every step is known, since all the vendors were asked about them."""

    steps: dict[Step, Prospect]
    weight: np.ndarray
    period: np.ndarray  # for which each is a precedent
    segments: int

    @classmethod
    def joined(cls, parts: Sequence["Precedents"]) -> "Precedents":
        """Puts the samples of several periods together. Each numbers its segments on from those of the last."""

        def stacked(step: Step) -> Prospect:
            each = [part.steps[step] for part in parts]
            segments = [one.segment + SEGMENTS * nth for nth, one in enumerate(each) if one.segment is not None]
            gain, hit_rate = np.concatenate([one.gain for one in each]), np.concatenate([one.hit_rate for one in each])
            return Prospect(gain, hit_rate, np.concatenate(segments) if segments else None)

        weight, period = (np.concatenate([getattr(part, name) for part in parts]) for name in ("weight", "period"))
        return cls({step: stacked(step) for step in parts[0].steps}, weight, period, SEGMENTS * len(parts))


def later_steps(order: Sequence[str], asked: Asked) -> list[Step]:
    """Returns the steps that are open once these vendors have been asked: those to any vendor further down."""
    start = max((order.index(vendor) + 1 for vendor in asked), default=0)
    return [Step(asked, vendor) for vendor in order[start:]]


@dataclass(frozen=True, eq=False)
class Induction:
    """The value of what may follow each step, for each segment, at one set of prices."""

    order: tuple[str, ...]
    following: dict[Step, np.ndarray]

    @classmethod
    def of(cls, order: tuple[str, ...], past: Precedents | None, cost: Cost) -> "Induction":
        """Works backwards from the last vendor. `cost` prices a step for the precedents."""
        found = cls(order, {})
        for step in reversed(steps_of(order)) if past else ():
            assert past is not None
            if (own := past.steps[step]).segment is None:
                continue
            nets = (found.net(one, past.steps[one], cost) for one in later_steps(order, step.reached))
            weight, best = past.weight * np.isfinite(own.gain), np.maximum(np.max(list(nets), axis=0), 0)
            total, cases = (np.bincount(own.segment, part, past.segments) for part in (weight * best, weight))
            found.following[step] = (total / np.maximum(cases, 1e-300)).astype(np.float32)
        return found

    def value(self, step: Step, prospect: Prospect) -> np.ndarray:
        """Returns a step's expected gain for each record, with the net gain of what may follow it."""
        return prospect.gain if step not in self.following else prospect.gain + self.following[step][prospect.segment]

    def net(self, step: Step, prospect: Prospect, cost: Cost) -> np.ndarray:
        """Returns that value, less the step's own cost."""
        return self.value(step, prospect) - cost(step, prospect)

    def best_step(self, asked: Asked, prospect_of: Callable[[Step], Prospect], cost: Cost, size: int) -> np.ndarray:
        """Returns the place in the order of the vendor to ask next about each record, or -1 where no step pays."""
        best, place = np.zeros(size, dtype=np.float32), np.full(size, -1, dtype=np.int8)
        for step in later_steps(self.order, asked):
            net = self.net(step, prospect_of(step), cost)
            place[net > best] = self.order.index(step.vendor)
            best = np.maximum(best, net)
        return place

    def paths(self, steps: Mapping[Step, Prospect], cost: Callable[[np.ndarray | slice], Cost]) -> np.ndarray:
        """Follows each record down the waterfall. Returns the vendors asked, as one bit for each place in the order.

        `cost(rows)` prices a step for those rows.
        """
        size = len(steps[Step(NOBODY, self.order[0])].gain)
        path = np.zeros(size, dtype=np.uint8)
        waiting: list[tuple[Asked, np.ndarray | slice]] = [(NOBODY, slice(None))]
        while waiting:
            asked, rows = waiting.pop()
            known = {step: steps[step].take(rows) for step in later_steps(self.order, asked)}
            place = self.best_step(asked, known.__getitem__, cost(rows), len(path[rows]))
            for step in known:
                at = self.order.index(step.vendor)
                asking = np.flatnonzero(place == at) if isinstance(rows, slice) else rows[place == at]
                path[asking] |= 1 << at
                if at + 1 < len(self.order) and len(asking):
                    waiting.append((step.reached, asking))
        return path


@dataclass(frozen=True)
class Segments:
    """Sorts records by how much the steps after one step are likely to gain, with a small regression tree."""

    tree: DecisionTreeRegressor | None  # None if all the records are alike in that

    @classmethod
    def learnt(cls, inputs: np.ndarray, gain_after: np.ndarray, weight: np.ndarray) -> "Segments":
        """Fits the tree on the precedents. Its second target is the high end, which is all that a dear vendor gets."""
        if not gain_after.any():
            return cls(None)
        scaled = gain_after / gain_after.mean()
        tree = DecisionTreeRegressor(max_leaf_nodes=_MOST_LEAVES, min_samples_leaf=_FEWEST_IN_SEGMENT, random_state=0)
        return cls(tree.fit(inputs, np.column_stack([scaled, np.maximum(scaled - 1, 0)]), sample_weight=weight))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Returns each record's segment."""
        return np.zeros(len(inputs), dtype=np.intp) if self.tree is None else self.tree.apply(inputs)


def segment_inputs(position: np.ndarray, prospects: Sequence[Prospect]) -> np.ndarray:
    """Returns what segments are made from: where each record stands, and the gain of each step that is open to it."""
    return np.column_stack([position, *(np.maximum(one.gain, 0) for one in prospects)]).astype(np.float32)


def in_segments(prospect: Prospect, segment: np.ndarray) -> Prospect:
    """Returns a prospect with its records' segments."""
    return replace(prospect, segment=segment.astype(np.intp))
