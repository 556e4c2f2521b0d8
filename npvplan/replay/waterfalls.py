"""The fits by which a waterfall values what may follow each of its steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from npvplan.decision.strategies import Step
from npvplan.evi.waterfall import SEGMENTS, Precedents, Prospect, Segments, in_segments, later_steps, segment_inputs
from npvplan.replay.fingerprints import digest
from npvplan.replay.planner import FitPlanner
from npvplan.replay.targeting import AFTER_THE_MODELS, StepFits
from npvplan.replay.tasks import Results, Store, Task


@dataclass(frozen=True)
class SegmentFit:
    """Learns one step's segments from the precedents."""

    inputs: np.ndarray
    gain_after: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(
        cls, order: tuple[str, ...], step: Step, position: np.ndarray, past: Mapping[Step, Prospect], weight: np.ndarray
    ) -> "SegmentFit":
        """Takes the precedents' position before the step, and what each step promised for them."""
        after = np.max([past[one].gain for one in later_steps(order, step.reached)], axis=0)
        inputs = segment_inputs(position, [past[one] for one in later_steps(order, step.asked)])
        return cls(inputs, np.maximum(after, 0) * np.isfinite(past[step].gain), weight)

    def fitted(self) -> Segments:
        """Returns the fitted segments."""
        return Segments.learnt(self.inputs, self.gain_after, self.weight)


def _segments(fits: list[tuple[SegmentFit, np.ndarray]], store: Store) -> np.ndarray:
    """For each step, the segments of a batch's records and then of its precedents."""
    return np.array([fit.fitted()(np.vstack([inputs, fit.inputs])) for fit, inputs in fits], dtype=np.int8)


@dataclass(frozen=True, eq=False)
class WaterfallFits:
    """The fits of every step of one waterfall. A policy that targets one vendor is a waterfall of one step."""

    planner: FitPlanner
    order: tuple[str, ...]
    steps: dict[Step, StepFits]
    tasks: dict[
        int, tuple[Task, np.ndarray]
    ]  # for each batch: what sorts its records into segments, and its precedents

    @classmethod
    def of(cls, planner: FitPlanner, order: tuple[str, ...], steps: dict[Step, StepFits]) -> "WaterfallFits":
        """Adds the tasks that sort the records into segments, if any step can follow another."""
        fits = cls(planner, order, steps, {})
        fits.tasks.update({batch: fits._task(batch) for batch in planner.history.timeline.filled if fits.followed})
        return fits

    @cached_property
    def followed(self) -> list[Step]:
        """The steps after which another may be taken."""
        return [step for step in self.steps if later_steps(self.order, step.reached)]

    def _task(self, batch: int) -> tuple[Task, np.ndarray]:
        history, entries = self.planner.history, {step: fits.task_for(batch) for step, fits in self.steps.items()}
        past = reduce(np.intersect1d, (fits.precedents(entries[step][0]) for step, fits in self.steps.items()))
        now, weight = history.timeline.rows_of(batch), history.fit_weight(past, batch)

        def job(results: Results) -> Callable[[Store], np.ndarray]:
            before, present = (self._prospects(batch, rows, results) for rows in (past, now))
            fits = []
            for step in self.followed:
                period = entries[step][0].period
                earlier, later = (self.steps[step].standing(r, period, results).position() for r in (past, now))
                inputs = segment_inputs(later, [present[one] for one in later_steps(self.order, step.asked)])
                fits.append((SegmentFit.of(self.order, step, earlier, before, weight), inputs))
            return partial(_segments, fits)

        rates = [fits.hit_rates(entries[step][0], batch).left for step, fits in self.steps.items()]
        askable = (history.lookups[vendor].askable[rows] for vendor in self.order for rows in (past, now))
        key = digest("segments", [task.key for _, task, _ in entries.values()], rates, past, now, weight, *askable)
        label = next(iter(entries.values()))[1].label
        return self.planner.add(Task(key, label, job, len(self.followed), 0.005, AFTER_THE_MODELS + 1)), past

    def _prospects(self, batch: int, rows: np.ndarray, results: Results) -> dict[Step, Prospect]:
        return {step: fits.prospect(batch, rows, results) for step, fits in self.steps.items()}

    def gather(self, results: Results) -> tuple[dict[Step, Prospect], Precedents | None]:
        """Returns what each step promised for each scored record, and the precedents of all the batches."""
        history, scored = self.planner.history, {step: fits.gather(results) for step, fits in self.steps.items()}
        if not self.followed:
            return scored, None
        segments, samples = [], []
        for nth, (batch, (task, past)) in enumerate(self.tasks.items()):
            own, theirs = np.hsplit(results[task.key].astype(np.intp), [len(history.timeline.rows_of(batch))])
            steps = self._prospects(batch, past, results)
            steps |= {
                step: in_segments(steps[step], segment) for step, segment in zip(self.followed, theirs, strict=True)
            }
            period = np.full(len(past), batch - history.timeline.warm_up)
            samples.append(Precedents(steps, history.fit_weight(past, batch), period, SEGMENTS))
            segments.append(own + SEGMENTS * nth)
        scored |= {
            s: in_segments(scored[s], segment) for s, segment in zip(self.followed, np.hstack(segments), strict=True)
        }
        return scored, Precedents.joined(samples)
