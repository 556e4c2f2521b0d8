"""Cuts a drafted rule down to a few conditions with round cut-offs, giving up as little expected gain as it can."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from npvplan.caching import memoized
from npvplan.policy.rule import Among, Clause, Condition, InRange, LookupRule
from npvplan.policy.rule_tree import RuleSample, any_of, drafted

MOST_CLAUSES, MOST_CONDITIONS = 4, 8
_CONDITION_WORTH = 0.01  # of the policy's expected gain: a condition that adds less is dropped
_ROUNDING_WORTH = 0.002  # of the same: what may be given up for one rounder cut-off, or for one word fewer
_TRIED = 4  # of the shorter rules at each step, so many have their cut-offs moved before one is chosen


def fitted_rule(sample: RuleSample) -> LookupRule:
    """Returns a short rule that keeps as much as it can of the expected net gain of each record's best choice."""
    search = _RuleSearch(sample)
    rule = search.tuned(drafted(sample))
    while rule.conditions:
        shorter = search.shortened(rule)
        is_short = len(rule.clauses) <= MOST_CLAUSES and len(rule.conditions) <= MOST_CONDITIONS
        if is_short and search.lost(rule, shorter) > _CONDITION_WORTH * search.most:
            break
        rule = shorter
    rule = search.tuned(search.tuned(rule), _ROUNDING_WORTH * search.most)
    return rule if search.gain(rule) > 0 else LookupRule()


def _size(rule: LookupRule) -> int:
    return sum(max(len(clause.conditions), 1) for clause in rule.clauses)


def _with_clause(rule: LookupRule, at: int, *clauses: Clause) -> LookupRule:
    return LookupRule((*rule.clauses[:at], *clauses, *rule.clauses[at + 1 :]))


def _without(clause: Clause, condition: Condition) -> Clause:
    return replace(clause, conditions=tuple(one for one in clause.conditions if one != condition))


def _is_idle(condition: Condition) -> bool:
    return condition.takes_all_values and condition.or_blank


def _shorter_rules(rule: LookupRule) -> Iterator[LookupRule]:
    """Each rule that lacks one clause or one condition, or in which two clauses become one that covers both."""
    for at, clause in enumerate(rule.clauses):
        yield _with_clause(rule, at)
        yield from (_with_clause(rule, at, _without(clause, condition)) for condition in clause.conditions)
    for (at, first), (later, second) in combinations(enumerate(rule.clauses), 2):
        if first.vendor == second.vendor:
            theirs: dict[str, Any] = {one.column: one for one in second.conditions}
            joined = (one.joined(theirs[one.column]) for one in first.conditions if one.column in theirs)
            merged = Clause(first.vendor, tuple(one for one in joined if not _is_idle(one)))
            yield _with_clause(_with_clause(rule, later), at, merged)


@dataclass(frozen=True, eq=False)
class _RuleSearch:
    """Values rules on a sample, and improves them one condition at a time."""

    sample: RuleSample

    @cached_property
    def most(self) -> float:
        """The expected gain of the policy itself."""
        return float(self.sample.gains.max(axis=1).sum())

    @memoized
    def _holds(self, condition: Condition) -> np.ndarray:
        return condition.holds(self.sample.columns[condition.column])

    def _met(self, clause: Clause) -> np.ndarray:
        return np.all([self.sample.askable[clause.vendor], *map(self._holds, clause.conditions)], axis=0)

    def _gains(self, rule: LookupRule) -> np.ndarray:
        gains = np.zeros(len(self.sample.gains))
        for clause in reversed(rule.clauses):
            np.copyto(gains, self.sample.net[clause.vendor], where=self._met(clause))
        return gains

    def gain(self, rule: LookupRule) -> float:
        """Returns a rule's expected net gain."""
        return float(self._gains(rule).sum())

    def lost(self, rule: LookupRule, shorter: LookupRule) -> float:
        """Returns the gain that a shorter rule gives up, for each condition that it saves."""
        return (self.gain(rule) - self.gain(shorter)) / max(_size(rule) - _size(shorter), 1)

    def shortened(self, rule: LookupRule) -> LookupRule:
        """Returns the shorter rule that gives up the least."""
        promising = sorted(_shorter_rules(rule), key=self.gain, reverse=True)[:_TRIED]
        return min(map(self.tuned, promising), key=lambda shorter: self.lost(rule, shorter))

    def tuned(self, rule: LookupRule, slack: float = 0.0) -> LookupRule:
        """Sets each condition in turn, with the others held. Each choice may give up `slack` in order to be simpler."""
        for at in reversed(range(len(rule.clauses))):
            clause, otherwise = rule.clauses[at], self._gains(_with_clause(rule, at))
            for condition in clause.conditions:
                rest = _without(clause, condition)
                at_stake = self._gains(_with_clause(rule, at, rest)) - otherwise
                if isinstance(condition, InRange):
                    better: Condition = self._best_range(condition, at_stake, slack)
                else:
                    better = self._best_words(condition.column, at_stake, slack)
                kept = (better if one == condition else one for one in clause.conditions)
                clause = replace(clause, conditions=tuple(one for one in kept if not _is_idle(one)))
            rule = _with_clause(rule, at, clause) if self._met(clause).any() else _with_clause(rule, at)
        return rule

    def _best_words(self, name: str, at_stake: np.ndarray, slack: float) -> Among:
        """The levels that pay. One that makes no difference goes with the words that are not listed."""
        levels = self.sample.levels(name)
        *by_word, others, blank = gains = np.array([at_stake @ self._holds(level) for level in levels])

        def taking(the_rest: bool) -> Among:
            taken = np.where(np.abs(gains) <= slack, the_rest, gains > 0)
            taken[-1] = blank > 0 or (the_rest and taken[:-1].all() and blank >= -slack)
            return any_of(name, [level for level, is_taken in zip(levels, taken, strict=True) if is_taken])

        if abs(others) > slack:
            return taking(bool(others > 0))
        return taking(
            min(by_word, default=0) >= -slack or sum(g < -slack for g in by_word) * 2 < sum(g > slack for g in by_word)
        )

    @memoized
    def _sorted(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A column's distinct numbers, the rows that hold a number, and the place of each among the distinct."""
        values = self.sample.columns[name].to_numpy()
        distinct, place = np.unique(values[rows := np.flatnonzero(~np.isnan(values))], return_inverse=True)
        return distinct, rows, place

    def _best_range(self, old: InRange, at_stake: np.ndarray, slack: float) -> InRange:
        """The stretch of numbers that gains the most, and the blanks if they pay."""
        distinct, rows, place = self._sorted(old.column)
        running = np.append(0, np.cumsum(np.bincount(place, at_stake[rows], len(distinct))))
        stop = int(np.argmax(running - np.minimum.accumulate(running)))
        start, blank = int(np.argmin(running[: stop + 1])), float(at_stake @ self._holds(InRange(old.column, 1, 0)))
        if start == stop:
            return InRange(old.column, np.inf, -np.inf, blank > 0)

        def gain(low: float, high: float) -> float:
            return float(running[np.searchsorted(distinct, high, "right")] - running[np.searchsorted(distinct, low)])

        low, high = float(distinct[start]), float(distinct[stop - 1])
        least = gain(low, high) - slack
        low = next(cut for cut in _rounder(low, -np.inf, slack > 0) if cut <= high and gain(cut, high) >= least)
        least = gain(low, high) - slack
        high = next(cut for cut in _rounder(high, np.inf, slack > 0) if cut >= low and gain(low, cut) >= least)
        is_unbounded = low == -np.inf and high == np.inf
        return InRange(old.column, low, high, blank > 0 or (is_unbounded and blank >= -slack))


def _rounder(cut: float, no_cut: float, is_rounding: bool) -> Iterator[float]:
    """No cut-off at all, then numbers near this one from the roundest on, and last of all the number itself."""
    yield no_cut
    if is_rounding and cut:
        top = math.floor(math.log10(abs(cut)))
        for step in (times * 10.0**power for power in range(top, top - 8, -1) for times in (1, 0.5)):
            near = (float(f"{way(cut / step) * step:.12g}") for way in (math.floor, math.ceil))
            yield from sorted(near, key=lambda rounded: abs(rounded - cut))
    yield cut
