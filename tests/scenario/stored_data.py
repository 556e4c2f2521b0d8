"""Made-up files for the released scenarios to run on. Changing them outdates the plans stored with those."""

import numpy as np
import pandas as pd


def loans(seed, count=400):
    """Eight months of loans. `debts` is what the bureau knows of each."""
    rng = np.random.default_rng(seed)
    score, debts = rng.integers(500, 800, count), rng.normal(size=count).round(2)
    bad = rng.random(count) < 1 / (1 + np.exp((score - 580) / 50 - 2 * debts))
    return pd.DataFrame(
        {
            "loan": [f"L{seed}-{number}" for number in range(count)],
            "customer": [f"C{number}" for number in range(count)],
            "applied": pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(count) * 240 // count, "D"),
            "amount": rng.integers(100, 900, count),
            "score": score,
            "income": np.where(rng.random(count) < 0.2, np.nan, rng.integers(20, 90, count)),
            "branch": rng.choice(["01", "02"], count),
            "cases": rng.integers(1, 4, count),
            "days_late": np.where(bad, 120, 0),
            "debts": debts,
        }
    )


def write_format_1(folder):
    """The three files that released/format_1.yaml names, as it says that they are spelt."""
    ours = loans(0)
    spelt = ours.drop(columns="debts").assign(applied=ours["applied"].dt.strftime("%d/%m/%Y"))
    spelt.rename(columns={"amount": "Betrag"}).to_excel(folder / "loans.xlsx", sheet_name="Loans", index=False)
    reported = ours["applied"].dt.tz_localize("Europe/Paris") - pd.Timedelta("2D")
    pd.DataFrame({"subject": ours["customer"], "reported": reported, "debts": ours["debts"]}).to_parquet(
        folder / "bureau.parquet"
    )
    theirs = loans(1).drop(columns="debts")
    theirs.assign(applied=theirs["applied"].dt.tz_localize("UTC")).to_csv(folder / "partner.csv.gz", index=False)
