"""Simulates this folder's loan applications, the bureau's reports on them, and a trial of two more vendors' data.

uv run python scenarios/lending/simulate.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

START, EXPORTED = pd.Timestamp("2023-01-01"), pd.Timestamp("2026-01-01")
WATCHED_DAYS = 180  # a loan that has not defaulted by then counts as good
GOOD_LOANS_SENT = 0.25


def applicants(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draws all that is true of each applicant. The bureau sees past conduct, and the bank account today's strain."""
    days = (EXPORTED - START).days
    flow = np.linspace(1, 1.5, days)
    conduct, shock = rng.normal(size=(2, count))
    strain = 0.4 * conduct + 0.9 * shock
    income = rng.lognormal(10.3, 0.35, count).round(-3)
    people = pd.DataFrame(
        {
            "application": [f"L{number:05}" for number in range(count)],
            "applied": START + pd.to_timedelta(np.sort(rng.choice(days, count, p=flow / flow.sum())), "D"),
            "amount": (income * rng.lognormal(-2.8, 0.6, count)).clip(500, 7_500).round(-2),
            "income": income,
            "years_in_job": rng.exponential(5, count).round(),
            "channel": rng.choice(["direct", "broker", "existing customer"], count, p=[0.45, 0.35, 0.2]),
            "arrears": rng.poisson(np.exp(-1.3 + 0.9 * conduct)).clip(0, 6),
            "enquiries": rng.poisson(np.exp(0.4 + 0.35 * conduct + 0.15 * shock)),
            "card_use": (20 * expit(0.9 * conduct + rng.normal(-0.4, 0.6, count))).round() * 5,
            "days_overdrawn": rng.binomial(90, expit(-2.4 + 1.2 * strain)),
            "spare_income": (income / 12 * rng.normal(0.15 - 0.07 * strain, 0.05)).round(-1),
            "connects": rng.random(count) < 0.85,
            "conduct": conduct,
        }
    )
    on_the_form = 0.45 * np.log(16 * people.amount / income) - 0.25 * np.log1p(people.years_in_job)
    by_channel = people.channel.map({"direct": 0, "broker": 0.3, "existing customer": -0.3})
    defaults = rng.random(count) < expit(-3.0 + on_the_form + by_channel + 0.75 * conduct + 0.9 * strain)
    # The scorecard knows nothing of the channel. At 600 points the odds are 20 to 1, and 40 points double them.
    log_odds = -4.3 + on_the_form + 0.4 * people.arrears + 0.17 * people.enquiries + 0.024 * people.card_use
    people["score"] = (600 - 40 * (log_odds + np.log(20)) / np.log(2)).round()
    # A default shows when it happens, but a loan is known to be good only once it has been watched to the end.
    known_after = np.where(defaults, rng.integers(90, WATCHED_DAYS, count), WATCHED_DAYS)
    people["defaulted"] = np.where((EXPORTED - people.applied).dt.days > known_after, defaults, np.nan)
    return people


def tables(count: int = 30_000, seed: int = 1) -> dict[str, pd.DataFrame]:
    """Splits what is true into the files that a lender would have, by name."""
    rng = np.random.default_rng(seed)
    people = applicants(count, rng)
    people["as_of"] = people.applied
    people["chance"] = np.where(people.defaulted == 1, 1, GOOD_LOANS_SENT)
    sent = people[(people.applied < "2025-07-01") & (rng.random(count) < people.chance)]
    # A register of phone and energy bills has another view of past conduct than the bureau's.
    bills = sent.assign(bills_late=rng.binomial(12, expit(-1.8 + 0.7 * sent.conduct)))
    ours = ["application", "applied", "amount", "income", "years_in_job", "channel", "score", "defaulted"]
    return {
        "applications": people[ours],
        "bureau": people[["application", "as_of", "arrears", "enquiries", "card_use"]],
        "sent": sent[["application", "chance"]],
        "cashflow": sent.loc[sent.connects, ["application", "as_of", "days_overdrawn", "spare_income"]],
        "bills": bills.loc[rng.random(len(bills)) < 0.9, ["application", "as_of", "bills_late"]],
    }


if __name__ == "__main__":
    for name, table in tables().items():
        path = Path(__file__).with_name(f"{name}.csv.gz")
        table.to_csv(path, index=False, float_format="%g", compression={"method": "gzip", "mtime": 0})
