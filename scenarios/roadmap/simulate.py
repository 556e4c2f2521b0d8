"""Simulates this folder's orders: a shop's fraud screen, whose fraudsters slowly change their hours.

uv run python scenarios/roadmap/simulate.py
"""

from pathlib import Path

import numpy as np
import pandas as pd


def orders(count: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    chance = np.random.default_rng(seed)
    day, hour = np.sort(chance.integers(730, size=count)), chance.integers(24, size=count)
    amount = chance.lognormal(4.6, 0.6, count).round()
    account_days, items = chance.exponential(300, count).round(), 1 + chance.poisson(1.5, count)
    channel = chance.choice(["web", "app", "phone"], count, p=[0.55, 0.35, 0.1])
    device = chance.normal(size=count)
    night = np.cos((hour - 2 - 8 * day / 730) * np.pi / 12)
    young = np.exp(-account_days / 120)
    odds = (
        -4.3 + 1.1 * night + 2.2 * young * (1 + (channel == "web")) + 0.8 * np.log(amount / 100) * (items < 3) + device
    )
    names = [f"A{number:05}" for number in range(count)]
    placed = pd.Timestamp("2023-01-01") + pd.to_timedelta(day * 24 + hour, "h")
    ours = pd.DataFrame(
        {"order": names, "placed": placed, "amount": amount, "account_days": account_days, "items": items}
    )
    ours = ours.assign(channel=channel, fraud=(chance.random(count) < 1 / (1 + np.exp(-odds))).astype(int))
    return ours, pd.DataFrame({"order": names, "scored_at": placed, "device_risk": (50 + 15 * device).round()})


if __name__ == "__main__":
    for name, table in zip(("orders", "devices"), orders(36_000, seed=1), strict=True):
        path = Path(__file__).with_name(f"{name}.csv.gz")
        table.to_csv(path, index=False, float_format="%g", compression={"method": "gzip", "mtime": 0})
