"""What each level of budget buys, and what waiting costs."""

import math
from dataclasses import replace

import numpy as np

from npvplan.advice.result import Frontier, FrontierPoint, Waiting
from npvplan.advice.roadmap.routes import Route, Router
from npvplan.advice.roadmap.telling import steps_of

_LEVELS = 6


def waiting(router: Router, route: Route) -> Waiting:
    if router.quarter >= len(router.ledger.horizon) or router.standing.short_of(router.standing.baseline):
        return Waiting(router.quarter, None, optimal=True)
    later = router.cheapest(router.standing.budget, router.quarter)
    return Waiting(router.quarter, later.account.npv_cost - route.account.npv_cost, later.proven and route.proven)


def frontier(router: Router, route: Route) -> Frontier:
    """`route` is the cheapest under the scenario's own budget."""
    ledger, own = router.ledger, router.standing.budget
    free = route if own is None else router.cheapest(None)
    enough = max(float(free.account.spend_by_year.max()), 0.0)
    routes = {level: router.cheapest(np.full(len(free.account.spend_by_year), level)) for level in _levels(enough)}
    routes[enough] = free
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
