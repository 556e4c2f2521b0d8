"""What each level of budget buys, and what waiting costs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from npvplan.roadmap.routes import Route, Router

_LEVELS = 6


@dataclass(frozen=True)
class RoadmapStep:
    """The period from which a strategy decides."""

    period: int
    strategy: str


@dataclass(frozen=True)
class Waiting:
    """What it costs to do nothing for so many periods before taking the best route."""

    periods: int
    cost: float | None  # None where the plan is too short to wait in, or the baseline is under a floor
    optimal: bool


@dataclass(frozen=True)
class FrontierPoint:
    """The best route under one flat budget."""

    budget: float  # a year
    npv_cost: float
    gain: float
    steps: list[RoadmapStep]
    optimal: bool


@dataclass(frozen=True)
class Frontier:
    """The best route at each level of budget."""

    points: list[FrontierPoint]
    enough: float  # the yearly budget past which more money does not help


def steps_of(route: Route) -> list[RoadmapStep]:
    """Returns a route's steps with each strategy by its id."""
    return [RoadmapStep(period, strategy.id) for period, strategy in route.steps]


def waiting(router: Router, route: Route) -> Waiting:
    """Returns what a quarter's delay costs, where `route` is the cheapest without one."""
    if router.quarter >= len(router.ledger.horizon) or router.comparison.floors_missed(router.comparison.baseline):
        return Waiting(router.quarter, None, optimal=True)
    later = router.cheapest(router.comparison.budget, router.quarter)
    comparison, cost = router.comparison, later.pooled.npv_cost - route.pooled.npv_cost
    if comparison.is_eligible(comparison.baseline):  # doing nothing at all then loses only the whole gain
        cost = min(cost, comparison.npv(comparison.baseline) - route.account.npv_cost)
    return Waiting(router.quarter, max(cost, 0.0), later.proven and route.proven)


def frontier(router: Router, route: Route) -> Frontier:
    """Finds the best route at a few round budgets, where `route` is the cheapest under the scenario's own."""
    ledger, own = router.comparison.ledger, router.comparison.budget
    unlimited = route if own is None else router.unlimited
    enough = max(float(unlimited.account.spend_by_year.max()), 0.0)

    def under(level: float) -> Route:
        """A smaller budget can beat a larger one only by the luck of single batches, which the search does not see."""
        budget = np.full(len(unlimited.account.spend_by_year), level)
        found, larger = router.cheapest(budget), route if own is not None and level <= own.min() else unlimited
        is_lucky = found.account.npv_cost < larger.account.npv_cost and not ledger.horizon.pooled
        return router.fixed(budget) if is_lucky else found

    routes = {level: under(level) for level in _levels(enough)}
    routes[enough] = unlimited
    if own is not None and own.min() == own.max():
        routes[float(own[0])] = route
    points: list[FrontierPoint] = []
    for level, found in sorted(routes.items()):
        npv = found.account.npv_cost
        if points and points[-1].npv_cost <= npv:  # what a smaller budget buys, a larger one can buy too
            points.append(replace(points[-1], budget=level, optimal=found.proven))
        elif ledger.horizon.affords(found.account.spend_by_year, np.array(level)):
            points.append(FrontierPoint(level, npv, ledger.baseline.npv_cost - npv, steps_of(found), found.proven))
    return Frontier(points, min(point.budget for point in points if point.npv_cost <= points[-1].npv_cost))


def _levels(enough: float) -> list[float]:
    """Round, even steps from 0 to just under `enough`."""
    if enough <= 0:
        return []
    power = 10 ** math.floor(math.log10(enough / _LEVELS))
    step = next(size * power for size in (1, 2, 2.5, 5, 10) if size * power * _LEVELS >= enough)
    return [step * times for times in range(math.ceil(enough / step))]
