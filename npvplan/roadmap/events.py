"""The dated steps of a route: what to build, sign, switch to and leave."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from npvplan.decision.strategies import Strategy
from npvplan.ledger.ledger import Ledger
from npvplan.roadmap.routes import Route

_GROWN = 1.05  # times the first period's volume, from which the volume is worth a mention


class EventKind(StrEnum):
    """What happens at a step of the roadmap. Steps in the same period come in this order."""

    LEAVE = "leave"
    RENEW = "renew"
    BUILD = "build"
    SIGN = "sign"
    SWITCH = "switch"


@dataclass(frozen=True)
class Event:
    """Something to do at the start of a period. Its subject is a vendor, a model or a strategy."""

    kind: ClassVar[EventKind]
    period: int
    subject: str


class Leave(Event):
    """End a vendor's contract."""

    kind = EventKind.LEAVE


class Renew(Event):
    """Renew an incumbent's contract, at its quote."""

    kind = EventKind.RENEW


@dataclass(frozen=True)
class Build(Event):
    """Start to build a model."""

    kind = EventKind.BUILD
    cost: float


@dataclass(frozen=True)
class Sign(Event):
    """Sign with a vendor."""

    kind = EventKind.SIGN
    grown_volume: float | None  # the volume at the first delivery, if the plan waits for it to grow


@dataclass(frozen=True)
class Switch(Event):
    """Let a strategy decide. At the start of the plan, `before` is the baseline, and may be the same as `after`."""

    kind = EventKind.SWITCH
    before: Strategy
    after: Strategy


def events_of(ledger: Ledger, route: Route, is_projected: bool) -> list[Event]:
    """Returns a route's events in order of time. Only a projected plan has a volume that can grow."""
    found = [*_model_events(ledger, route), *_vendor_events(ledger, route, is_projected)]
    return sorted(found, key=lambda event: (event.period, list(EventKind).index(event.kind)))


def _model_events(ledger: Ledger, route: Route) -> Iterator[Event]:
    grid = ledger.grid
    before, built = grid.baseline, {grid.baseline.model}
    for period, strategy in route.steps:
        name = grid.build_of(strategy.model)
        costs = grid.model_costs[name]
        if name not in built and (costs.build or costs.lead_time):
            yield Build(period - costs.lead_time, name, costs.build)
        built.add(name)
        yield Switch(period, strategy.id, before, strategy)
        before = strategy


def _vendor_events(ledger: Ledger, route: Route, is_projected: bool) -> Iterator[Event]:
    volume = ledger.horizon.volume
    for vendor, bill in route.account.bills.items():
        is_renewed = False
        if vendor in ledger.grid.incumbents and (ends := ledger.ends_in(vendor)) < len(volume):
            is_renewed = bill.first == ends
            yield (Renew if is_renewed else Leave)(ends, vendor)
        if bill.first < len(volume) and not is_renewed:
            has_grown = is_projected and volume[bill.first] > _GROWN * volume[0]
            yield Sign(bill.first - ledger.price(vendor).lead_time, vendor, volume[bill.first] if has_grown else None)
        if bill.until < len(volume):
            yield Leave(bill.until, vendor)
