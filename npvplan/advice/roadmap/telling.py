"""A route as dated steps, with its spending by year."""

from collections.abc import Iterator

from npvplan.advice import naming
from npvplan.advice.result import Event, Roadmap, RoadmapStep, YearSpend
from npvplan.advice.roadmap.routes import Route, Router
from npvplan.advice.strategies import period_costs
from npvplan.ledger.book import Ledger
from npvplan.scenario import Strategy
from npvplan.words import count, figure, joined, money

_ORDER = ("leave", "build", "sign", "switch")


def roadmap(router: Router, route: Route) -> Roadmap:
    ledger, account, budget = router.ledger, route.account, router.standing.budget
    clock, periods = ledger.horizon.clock, period_costs(account, ledger.horizon)
    spends = zip(clock.by_year(account.data).tolist(), clock.by_year(account.model).tolist(), strict=True)
    years = [
        YearSpend(year, *spend, None if budget is None else float(budget[year])) for year, spend in enumerate(spends)
    ]
    names = ["now", *(f"in {name}" for name in naming.periods(ledger)[1:])]
    events = [Event(period, names[period], *rest) for period, *rest in _events(ledger, route)]  # type: ignore[arg-type]
    return Roadmap(
        npv_cost=account.npv_cost,
        steps=steps_of(route),
        gain=ledger.baseline.npv_cost - account.npv_cost,
        gain_over_choice=ledger.account_of(router.keeping_choice(budget)).npv_cost - account.npv_cost,
        optimal=route.proven and router.stride == 1,
        note=_note(router, route),
        events=sorted(events, key=lambda event: (event.period, _ORDER.index(event.kind))),
        years=years[: clock.year[len(periods) - 1] + 1],
        periods=periods,
    )


def steps_of(route: Route) -> list[RoadmapStep]:
    return [RoadmapStep(period, strategy.id) for period, strategy in route.steps]


def _note(router: Router, route: Route) -> str | None:
    if not router.ledger.horizon.affords(route.account.spend_by_year, router.standing.budget):
        return "No sequence fits the budget, so the baseline stays."
    if not route.proven:
        return "The solver stopped short of proving this the cheapest. Raise `roadmap_seconds` to let it search on."
    if router.stride > 1:
        return (
            f"The plan is long, so it may turn only every {count(router.stride, router.ledger.scenario.data.period)}."
        )
    return None


def _events(ledger: Ledger, route: Route) -> Iterator[tuple[int, str, str, str]]:
    grid, scenario, volume = ledger.grid, ledger.scenario, ledger.horizon.volume
    before, built = None, {grid.baseline.model}
    for period, strategy in route.steps:
        name = grid.build_of(strategy.model)
        model = grid.models[name]
        if name not in built and (model.build or model.lead_time):
            cost = f" ({money(model.build, scenario.currency)})" if model.build else ""
            yield period - model.lead_time, "build", name, f"start the build of {name}{cost}"
        built.add(name)
        yield period, "switch", strategy.id, _change(ledger, before, strategy)
        before = strategy
    for vendor, bill in route.account.bills.items():
        signed, text = bill.first - ledger.price(vendor).lead_time, f"sign for {vendor}"
        if volume[bill.first] > 1.05 * volume[0] and scenario.is_projected:
            text += f", for when the volume has reached {figure(round(volume[bill.first]))} a {scenario.data.period}"
        yield signed, "sign", vendor, text
        if bill.until < len(volume):
            yield bill.until, "leave", vendor, f"leave {vendor}"


def _change(ledger: Ledger, before: Strategy | None, after: Strategy) -> str:
    earlier = before or ledger.grid.baseline
    if after == earlier:
        return f"keep {after.model}"
    model = naming.summary(ledger, Strategy(after.model))
    parts = (
        []
        if after.model == earlier.model
        else [model if after.model in {ledger.grid.retuned, *ledger.grid.always} else f"put {after.model} to work"]
    )
    parts += [naming.purchase(ledger, bought) for bought in after.purchases if bought not in earlier.purchases]
    return joined(parts + [f"stop using {vendor}" for vendor in sorted(earlier.vendors - after.vendors)])
