"""The expected value of sample information (EVSI): how much better a decision gets, on average, after a trial.

The decision is whether to make one change, such as signing with a vendor. What it would truly gain is one of many
states. After the trial we make it if the estimated gain is above 0 and, where that is needed, a signal is shown.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, roots_hermitenorm

_STANDARD = np.linspace(-6, 6, 961)  # the states of a normal belief, in standard deviations
_CORRELATION = 0.5  # between the luck in the estimated gain and that in the signal test, which share their records
_NODES, _WEIGHTS = roots_hermitenorm(12)


@dataclass(frozen=True, eq=False)
class TrialOutcome:
    """What we would see after a trial, in each state."""

    bias: np.ndarray  # the mean of the estimated gain less the true one, and less any lead that must be proven
    error: np.ndarray | float  # the standard error of that estimate
    signal: np.ndarray | None = None  # the mean lead of the signal test over its hurdle, in standard errors

    def chance_of_change(self, gain: np.ndarray, scale: float = 1.0) -> np.ndarray:
        """Returns each state's chance that we make the change. `scale` is the share of the saving that is left."""
        lead = (gain + scale * self.bias) / np.maximum(scale * self.error, 1e-100)
        if self.signal is None:
            return ndtr(lead)
        shared, own = math.sqrt(_CORRELATION) * _NODES[:, None], math.sqrt(1 - _CORRELATION)
        return _WEIGHTS @ (ndtr((lead + shared) / own) * ndtr((self.signal + shared) / own)) / _WEIGHTS.sum()


@dataclass(frozen=True, eq=False)
class Belief:
    """What a change may truly gain, net of what it costs."""

    gain: np.ndarray  # in each state
    probability: np.ndarray
    is_made_now: bool  # whether we would make the change with no trial

    @property
    def gain_now(self) -> float:
        """What deciding now is expected to gain."""
        return float(self.probability @ self.gain) if self.is_made_now else 0.0

    @property
    def perfect_value(self) -> float:
        """The expected value of perfect information (EVPI), which no trial can exceed."""
        return float(self.probability @ np.maximum(self.gain, 0)) - self.gain_now

    def value(self, outcome: TrialOutcome, gain: np.ndarray | None = None, scale: float = 1.0) -> float:
        """Returns the EVSI. If the trial delays the change, `gain` and `scale` say what is left of it by then."""
        gain = self.gain if gain is None else gain
        return float(self.probability @ (gain * outcome.chance_of_change(gain, scale))) - self.gain_now


@dataclass(frozen=True, eq=False)
class Estimate:
    """A gain that a first trial has measured. Within the bounds of what is possible, our belief in it is normal."""

    mean: float
    error: float
    is_made_now: bool
    bounds: tuple[float, float] = (-math.inf, math.inf)
    proof: float = 0.0  # by how many standard errors the gain must lead 0 for the change to be made
    signal: tuple[float, float] | None = None  # a signal that is still to be shown: its t statistic, and its hurdle

    @property
    def belief(self) -> Belief:
        """The states, of which those out of bounds have no probability."""
        gain = self.mean + self.error * _STANDARD
        possible = (gain >= min(self.bounds[0], self.mean)) & (gain <= max(self.bounds[1], self.mean))
        density = np.exp(-(_STANDARD**2) / 2) * possible
        return Belief(gain, density / density.sum(), self.is_made_now)

    def after(self, variance_left: float) -> TrialOutcome:
        """Returns what both trials would show together, if that leaves this share of the estimate's variance."""
        root, moves = math.sqrt(variance_left), math.sqrt(variance_left * (1 - variance_left))
        bias, signal = -self.error * (variance_left * _STANDARD + self.proof * root), None
        if self.signal:
            signal = (self.signal[0] + (1 - variance_left) * _STANDARD - self.signal[1] * root) / max(moves, 1e-100)
        return TrialOutcome(bias, self.error * moves, signal)
