"""The value of a trial, and the ranking of what to find out."""

import numpy as np
import pytest
from worlds import monthly_by_hand, offered, plan, records, world

from npvplan.evidence.sample_information import Estimate

CLAIM = {"sells": "features", "claims": {"auc_gain": {"low": 0, "likely": 0.03, "high": 0.06}}, "buy": "all"}


@pytest.mark.parametrize(("mean", "exact", "by_trial"), [(0, 39_894, 28_209), (50_000, 19_780, 9_982)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_closed_forms(mean, exact, by_trial, sign):
    """The gain has a standard deviation of 100,000. A trial with as large an error leaves half of its variance."""
    estimate = Estimate(sign * mean, 100_000, is_made_now=sign * mean > 0)
    assert estimate.belief.perfect_value == pytest.approx(exact, abs=1)
    assert estimate.belief.value(estimate.after(1 / 2)) == pytest.approx(by_trial, abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_the_value_equals_that_of_a_naive_simulation(seed):
    rng, draws = np.random.default_rng(seed), 400_000
    mean, statistic, proof, times = rng.uniform(-1, 1), rng.uniform(0, 1.5), rng.choice([0, 1.0]), rng.uniform(0.5, 4)
    luck, shared, own, other = rng.normal(size=(4, draws))
    gain, kept = mean + luck, mean + luck > -1.5
    # The new trial has so many times the records, and its two tests share half of their luck.
    pooled = (mean + times * (gain + (shared + own) / np.sqrt(2 * times))) / (1 + times)
    signal = (statistic + times * (statistic + luck + (shared + other) / np.sqrt(2 * times))) / np.sqrt(1 + times)
    buys = (pooled > proof / np.sqrt(1 + times)) & (signal > 1.7)
    estimate = Estimate(mean, 1, False, (-1.5, np.inf), proof, (statistic, 1.7))
    assert estimate.belief.value(estimate.after(1 / (1 + times))) == pytest.approx(
        (gain * buys)[kept].mean(), abs=0.005
    )


@pytest.fixture(scope="module")
def claimed():
    vendor = CLAIM | {"price": {"each": 0.3}, "trial_price": {"setup": 100, "each": 0.1}}
    scenario = world(records(0, each=1500)) | {"models": {"today": {"learner": "logistic"}}, "horizon": 24}
    return plan(scenario | {"vendors": {"v": vendor}})


def trial_of(found, changes=None):
    return (found.what_if(changes) if changes else found).advisor.vendors["v"].trial


def test_a_larger_trial_is_worth_more_but_never_more_than_the_truth(claimed):
    vendor = claimed.result.vendors["v"]
    trial, values = vendor.trial, [size.value for size in vendor.trial.sizes]
    assert values == sorted(values) and 0 < values[0] < values[-1] < trial.perfect
    assert trial.sizes[-1].records == 12_000 and all(s.price == 100 + 0.1 * s.records < s.cost for s in trial.sizes)
    assert trial.best == max(trial.sizes, key=lambda size: size.value - size.cost).records
    assert vendor.status == "try" and f"Try it on {trial.best:,} records" in vendor.advice


def test_at_the_most_to_pay_the_best_trial_only_breaks_even(claimed):
    trial = trial_of(claimed)
    there = trial_of(claimed, {"vendors.v.trial_price": {"setup": trial.most_to_pay}})
    assert next(size.net for size in there.sizes if size.records == trial.best) == pytest.approx(0, abs=1e-6)
    dear = claimed.what_if({"vendors.v.trial_price.setup": 2 * trial.perfect}).advisor.vendors["v"]
    assert (dear.status, dear.trial.best) == ("too_dear", None) and "its trial is too dear" in dear.advice


def test_a_strong_claim_earns_a_smaller_trial_than_a_doubtful_one(claimed):
    assert trial_of(claimed, {"vendors.v.claims.auc_gain": 0.2}).best < trial_of(claimed).best


def test_waiting_costs_the_gain_of_the_periods_waited():
    """Perfect data would save 8,000 less 3,000 in each of twelve months, and a trial of it cannot mislead."""
    vendor = CLAIM | {"claims": {"auc_gain": 0.5}, "price": {"each": 3}, "trial_price": {"lead_time": 2, "setup": 70}}
    size = trial_of(plan(monthly_by_hand(horizon=12) | {"vendors": {"v": vendor}})).sizes[-1]
    assert (size.value, size.cost) == (pytest.approx(60_000, rel=0.002), pytest.approx(10_070, rel=0.002))


@pytest.fixture(scope="module")
def close():
    """A trial of three records in ten, at a price at which buying just breaks even."""
    frame = records(1, each=800, signal=1)
    found = plan(offered(frame, frame.index % 10 < 3, trial={"share": 0.3}) | {"horizon": 36})
    return found.what_if({"vendors.v.price.each": found.advisor.vendors["v"].walk_away})


def test_a_close_call_ends_with_the_trial_that_pays_best(close):
    trial = trial_of(close)
    assert close.verdict.call == "close" and f"send {trial.best:,} more records" in close.verdict.reason
    assert close.verdict.reason.endswith("for the trial.") and "would settle it" not in close.verdict.reason
    in_history = [size for size in trial.sizes if not size.new_batches]
    assert in_history[-1].records == 4_480 and all(size.periods == 1 for size in in_history)
    assert all(size.periods == 1 + size.new_batches for size in trial.sizes) and len(trial.sizes) > len(in_history)


def test_a_close_call_whose_trial_costs_too_much_says_decide_now(close):
    dear = close.what_if({"vendors.v.trial_price.setup": trial_of(close).perfect})
    assert trial_of(dear).best is None and dear.verdict.reason.endswith("so decide now.") and dear.fits_made == 0


def test_a_clear_call_values_no_trial(close):
    clear = close.what_if({"vendors.v.price.each": 0})
    assert (clear.verdict.call, trial_of(clear), clear.result.to_find_out) == ("clear", None, [])


def test_a_close_call_between_two_models_values_more_history():
    models = {"today": {"learner": "logistic"}, "next": {"learner": "logistic", "features": ["x", "signal"]}}
    free = plan(world(records(0, signal=0.8)) | {"models": models, "vendors": {}, "horizon": 120})
    found = free.what_if({"models.next.build": free.verdict.gain})
    best = found.verdict.longer_history.best_option
    assert f"waiting for {best.new_batches} more months of your own records" in found.verdict.reason
    assert [unknown.kind for unknown in found.result.to_find_out] == ["history"]


def test_knowing_a_range_is_worth_the_loss_that_it_would_avoid():
    """Buying loses 3,000 for each unit of price above 8. Half of the draws are spread evenly from 6 to 12."""
    price = {"each": {"low": 2, "likely": 6, "high": 12}, "setup": {"low": 0, "likely": 0, "high": 100}}
    ranked = plan(monthly_by_hand(vendor={"price": price})).result.to_find_out
    values = {unknown.key: unknown.value for unknown in ranked}
    assert ranked[0].key == "vendors.v.price.each" and values["vendors.v.price.setup"] == 0
    assert ranked[0].value == pytest.approx(1 / 2 * 4 / 6 * 3_000 * 4 / 2, rel=0.002)


def test_a_wide_range_outranks_the_trial_and_a_narrow_one_does_not(close):
    def first(width):
        each = close.scenario.vendors["v"].price.each
        ends = {"low": each * (1 - width), "likely": each, "high": each * (1 + width)}
        return close.what_if({"vendors.v.price.each": ends}).result.to_find_out[0].key

    assert (first(0.01), first(1)) == ("vendors.v.trial", "vendors.v.price.each")
