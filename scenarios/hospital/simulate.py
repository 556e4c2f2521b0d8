"""Simulates this folder's records from the appendix of the post "Is it Worth the Phone Call?".

    uv run python scenarios/hospital/simulate.py

From the post: a stay is 0.5 + 0.03 x age + 0.4 for men + 0.6 after a fall + 0.15 for a hip, plus the previous stay
times 0.15 (pneumonia) or 0.03 (hip), with a normal error of 1.5 days; stays after a fall have a mean of about 10 days
and a variance of about 48. The other reason, the other diagnosis, the mix of patients and the share of gaps are ours.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SLOPE = {"pneumonia": 0.15, "hip replacement": 0.03, "cataract": 0.0}
PREVIOUS = {"fall": (10.0, 48.5), "infection": (5.0, 9.0), "day surgery": (1.5, 0.5)}  # mean and variance, in days


def patients(count: int, first: str, days: int, seed: int) -> pd.DataFrame:
    chance = np.random.default_rng(seed)
    age, sex = chance.integers(50, 91, count), chance.choice(["female", "male"], count)
    reason = chance.choice(list(PREVIOUS), count, p=[0.4, 0.3, 0.3])
    diagnosis = chance.choice(list(SLOPE), count, p=[0.4, 0.35, 0.25])
    mean, variance = np.array([PREVIOUS[name] for name in reason]).T
    previous = np.maximum(chance.gamma(mean**2 / variance, variance / mean).round(), 1)
    base = 0.5 + 0.03 * age + 0.4 * (sex == "male") + 0.6 * (reason == "fall") + 0.15 * (diagnosis == "hip replacement")
    stay = base + np.array([SLOPE[name] for name in diagnosis]) * previous + chance.normal(0, 1.5, count)
    return pd.DataFrame(
        {
            "patient": [f"P{seed}{number:05}" for number in range(count)],
            "admitted": pd.Timestamp(first) + pd.to_timedelta(np.sort(chance.integers(days, size=count)), "D"),
            "age": age,
            "sex": sex,
            "diagnosis": diagnosis,
            "previous_reason": reason,
            "previous_stay": pd.Series(previous).mask(chance.random(count) < 0.3).astype("Int64"),
            "stay": np.maximum(stay, 0.1).round(1),
        }
    )


if __name__ == "__main__":
    here = Path(__file__).parent
    history = patients(48_000, "2021-01-01", 1461, seed=1)
    history.to_csv(here / "admissions.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    patients(40, "2025-01-02", 1, seed=2).drop(columns="stay").to_csv(here / "today.csv", index=False)
