import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import lines, plan, world

from npvplan.ledger.gain_curve import Candidates, GainCurve
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price

TARGETED = "today-retuned+good:targeted"


def naive_invoice(quote, units):
    (first, second), billable = quote["tiers"]["steps"], max(units - quote["included"], 0)
    if billable <= first["up_to"]:
        charge = billable * first["each"]
    elif quote["tiers"]["kind"] == "volume":
        charge = billable * second["each"]
    else:
        charge = first["up_to"] * first["each"] + (billable - first["up_to"]) * second["each"]
    return max(charge, quote["minimum"])


@settings(max_examples=300)
@given(st.integers(0, 10**6))
def test_the_number_bought_is_the_best_of_all_numbers(seed):
    rng = np.random.default_rng(seed)
    steps = [{"up_to": int(rng.integers(1, 40)), "each": rng.uniform(0, 4)}, {"each": rng.uniform(0, 4)}]
    quote = {
        "tiers": {"kind": str(rng.choice(["graduated", "volume"])), "steps": steps},
        "included": int(rng.choice([0, 7])),
        "minimum": int(rng.choice([0, 40])),
    }
    gain, explored = rng.exponential(2, 30).round(1), rng.random(30) < 0.1
    weight, scale, rise = rng.integers(1, 3, 30) * 1.0, rng.choice([1, 1.7]), rng.choice([1, 1.3])
    curve = GainCurve.of(
        Candidates(gain, np.ones(30), weight, np.ones(30, bool), explored, rng.random(30)), np.zeros(30, int), 1
    )
    stop = curve.stops(Tariff(Price(**quote)), np.zeros(1, int), np.array([scale]), np.array([rise]))[0]

    def net(rows):
        return scale * sum(weight[rows] * gain[rows]) - rise * naive_invoice(quote, scale * sum(weight[rows]))

    assert explored[curve.order[: explored.sum()]].all() and (np.diff(gain[curve.order[explored.sum() :]]) <= 0).all()
    assert stop >= explored.sum()
    assert net(curve.order[:stop]) == pytest.approx(max(net(curve.order[:k]) for k in range(explored.sum(), 31)))


@pytest.fixture(scope="module")
def found():
    return plan(world(), {"vendors.junk": None})


def bought(found, price, **changes):
    return lines(found.what_if({"vendors.good.price": price, **changes}))[TARGETED].bought["good"]


def test_a_dearer_look_up_is_bought_less_down_to_the_explored_share(found):
    units = [bought(found, {"each": each}) for each in (0.1, 1, 2, 4, 1e6)]
    assert units == sorted(units, reverse=True) and len(set(units)) == 5
    assert units[-1] == pytest.approx(0.05 * 2400, rel=0.25)
    assert bought(found, {"each": 1e6}, **{"vendors.good.explore": 0}) == 0


def test_included_units_and_a_minimum_are_used_up(found):
    assert bought(found, {"each": 1e6, "included": 100}) == 600
    assert bought(found, {"each": 100, "minimum": 9000}) == 6 * 90
    assert bought(found, {"each": 1e6, "included": 100}, volume=1200, horizon=3) == pytest.approx(300, abs=2)


def test_exploring_everything_is_buying_for_all(found):
    every = lines(found.what_if({"vendors.good.explore": 1}))
    assert every[TARGETED].npv_cost == pytest.approx(every["today-retuned+good"].npv_cost)


def test_near_the_break_even_price_targeting_beats_both_all_and_none(found):
    costs = lines(found.what_if({"vendors.good.price.each": found.result.vendors["good"].walk_away}))
    assert costs[TARGETED].npv_cost < min(costs[name].npv_cost for name in ("today-retuned", "today-retuned+good"))


def test_projecting_the_replayed_volume_changes_little(found):
    assert lines(found.what_if({"horizon": 6, "discount": 0}))[TARGETED].npv_cost == pytest.approx(
        lines(found.what_if({"discount": 0}))[TARGETED].npv_cost
    )
