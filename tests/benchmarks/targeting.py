"""What `targeted` earns on real tables beside the post's donors, how fast it scores, and what it promises for noise."""

import numpy as np
from common import show, timed
from threadpoolctl import threadpool_limits

import npvplan
from npvplan.decision.learners import Learner
from npvplan.decision.sample import Examples, Sample
from npvplan.decision.strategies import NOBODY, Purchase, Strategy, Targeted
from npvplan.evi import learnt
from npvplan.evi.answers import Predicted
from npvplan.evi.donors import DonorPredictions
from npvplan.evi.neighbours import nearest

MULTIPLES = (0.5, 1, 2)
TARGETED = Strategy("m", Targeted((Purchase("v"),)))
ASKED = frozenset(["v"])
BOOSTING = Learner("boosting", {}, classes=2, quantiles=False, seed=0)


def replayed(table, frame, on_sale):
    return npvplan.plan(
        {
            "discount": 0,
            "free_rivals": False,
            "data": {"file": frame, "batches": 8, "warm_up": 2, "target": "y", "features": table.known},
            "costs": {"false_positive": 1, "false_negative": table.miss},
            "models": {"m": {"learner": "boosting"}},
            "vendors": {"v": {"sells": "features", "columns": on_sale, "explore": 0}},
        },
        cache=False,
    )


def fitted(frame, outcome):
    predict = BOOSTING.fit(Examples(Sample.of(frame), outcome, np.ones(len(frame))))
    return lambda records: predict(Sample.of(records))


def by_donors(predict, records, donors, known, loss, count):
    near = nearest(records[known], donors[known], count)
    return DonorPredictions.of(predict, records, donors.drop(columns=known), near, loss).evi()


def earnings(table):
    """Each way of choosing gets the same predictions before and after a look-up; only whom it buys for differs."""
    found = replayed(table, table.frame, table.on_sale)
    backtest, history = found.advisor.backtest, found.study.history
    cost = {line.id: line.npv_cost for line in found.advisor.strategies}
    first, count = history.timeline.first_scored, len(history.scored_weight)
    unit = cost["m"] - cost["m+v"]
    saved = backtest.decisions[TARGETED].saving(ASKED)
    features = history.records.features
    trial, scored = features[:first], features[first:]
    predict = fitted(trial, history.records.outcome[:first])
    donors = {k: by_donors(predict, scored, trial, table.known, backtest.spec.loss, k) for k in (5, 32)}
    by_margin = np.argsort(
        np.abs(backtest.spec.loss.advantage(backtest.forecasts[TARGETED].predictions[NOBODY].values[first:]))
    )
    earned = np.zeros(4)
    for price in (multiple * unit / count for multiple in MULTIPLES):
        priced = found.what_if({"vendors.v.price.each": price}).strategies.set_index("id").loc[TARGETED.id]
        picks = [donors[5] > price, donors[32] > price, by_margin[: round(priced["bought"]["v"])]]
        earned += [priced["gain"], *(np.sum(saved[pick] - price) for pick in picks)]
    return earned / unit, _scoring_speed(backtest, table, predict, trial, scored)


def _scoring_speed(backtest, table, predict, trial, scored):
    """How many times faster than 32 donors, given each record's prediction, which its decision needs anyway."""
    forecast, first = backtest.forecasts[TARGETED], len(trial)

    def cases(frame, prediction):
        return learnt.BeforeLookup(
            Sample.of(frame[table.known]), backtest.spec.loss, Predicted(prediction), "threshold"
        )

    past = cases(trial, forecast.predictions[NOBODY].values[:first]), forecast.predictions[ASKED].take(slice(first))
    estimate = learnt.learn(learnt.PastLookups(*past, backtest.history.records.outcome[:first], np.ones(first)), seed=0)
    with threadpool_limits(1):
        ours = timed(lambda: estimate(cases(scored, forecast.predictions[NOBODY].values[first:])), repeats=3)[1]
        return timed(lambda: by_donors(predict, scored, trial, table.known, backtest.spec.loss, 32))[1] / ours


def promise_for_noise(table):
    frame = table.frame.assign(noise=np.random.default_rng(0).normal(size=len(table.frame)))
    result = replayed(table, frame, ["noise"]).result
    return np.mean([decile.promised for decile in result.targeting["v"].deciles]) / np.mean(result.aging["m"])


def main():
    from tables import held_out_tables, tuning_tables

    rows = []
    for title, tables in (("tuning", tuning_tables()), ("held out", held_out_tables())):
        total = np.zeros(4)
        for table in tables:
            earned, speed = earnings(table)
            total += earned
            rows.append(
                [
                    table.name,
                    *earned.tolist(),
                    earned[0] / earned[1] if earned[1] > 0 else "n/a",
                    f"{speed:.0f}x",
                    f"{promise_for_noise(table):.2%}",
                ]
            )
        rows.append([f"**{title}, summed**", *total.tolist(), total[0] / total[1], "", ""])
    headers = ["table", "targeted", "5 donors", "32 donors", "nearest the threshold", "targeted / 5 donors"]
    show("Targeting", [*headers, "speed over 32 donors", "promise for noise"], rows)


if __name__ == "__main__":
    main()
