"""Default `boosting` beside empulse's cost-sensitive models, on the tables and per-record costs that empulse ships.

Needs uv, which sets up empulse's environment.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import machine, show
from scipy.stats import norm

import npvplan
from npvplan.decision.strategies import Strategy

PACKAGES = ["empulse==0.13.1", "xgboost-cpu==3.2.0", "pandas", "pyarrow"]
COSTS = {
    "true_positive": "tp_cost",
    "false_positive": "fp_cost",
    "true_negative": "tn_cost",
    "false_negative": "fn_cost",
}


def run_empulse(folder):
    wanted = [f"--with={package}" for package in PACKAGES]
    script = Path(__file__).resolve().with_name("peers_empulse.py")
    subprocess.run(["uv", "run", "--isolated", "--no-project", *wanted, "python", script, folder], check=True)


def paid(flags, facts):
    """What each record's decision cost."""
    positive = facts.outcome == 1
    return np.where(flags, facts.tp_cost.where(positive, facts.fp_cost), facts.fn_cost.where(positive, facts.tn_cost))


def our_flags(features, facts):
    """Each fold is replayed as a year of its own, after a year that holds the other folds."""
    flags = np.zeros(len(facts), dtype=bool)
    for fold in facts.fold.unique():
        held = facts.fold == fold
        table = features.join(facts).assign(decided=np.where(held, "2001-01-01", "2000-01-01"))
        file = {"path": table, "text": list(features.select_dtypes(exclude="number"))}
        data = {"file": file, "time": "decided", "period": "year", "warm_up": 1, "target": "outcome"}
        scenario = {
            "discount": 0,
            "data": data | {"features": list(features)},
            "costs": COSTS,
            "free_rivals": False,
            "models": {"ours": {"learner": "boosting"}},
        }
        plan = npvplan.plan(scenario, jobs=1, cache=False)
        history = plan.study.history
        places = history.records.row - history.records.row.min()
        flags[places[history.timeline.scored_rows]] = plan.advisor.backtest.decisions[Strategy("ours")].actions()
        np.testing.assert_allclose(paid(flags, facts)[held].sum(), plan.strategies.npv_cost[0], rtol=1e-6)
    return flags


def compared(folder, name):
    features, facts, flags = (
        pd.read_parquet(folder / f"{name}.{part}.parquet") for part in ("features", "facts", "flags")
    )
    no_model = min(paid(flag, facts).sum() for flag in (False, True))
    ours, theirs = paid(our_flags(features, facts), facts), flags.apply(paid, facts=facts)
    best = theirs.sum().idxmin()
    leads = (theirs[best] - ours) / no_model
    lead, margin = leads.sum(), norm.ppf(0.95) * leads.sem() * len(leads)
    return {
        "table": name,
        "records": f"{len(facts):,}",
        **{model: f"{1 - cost / no_model:.3f}" for model, cost in {"ours": ours.sum(), **theirs.sum()}.items()},
        "ours less their best (90%)": f"{lead:+.3f} ({lead - margin:+.3f} to {lead + margin:+.3f})",
    }


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_empulse(folder)
        rows = [compared(folder, file.name.split(".")[0]) for file in sorted(folder.glob("*.flags.parquet"))]
    show(f"Share of cost saved, beside empulse ({machine()})", list(rows[0]), [row.values() for row in rows])


if __name__ == "__main__":
    main()
