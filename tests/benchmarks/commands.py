"""The seconds that each command and the API take, on a small input, on the demo, and on half a million records."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import scale
from common import show, timed

import npvplan

FLIGHTS = Path(__file__).parents[2] / "scenarios/flights"


def seconds(*arguments, repeats=1):
    command = [sys.executable, "-m", "npvplan", *map(str, arguments)]
    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats)[1]


def column(scenario, data, vendor, key, folder):
    today, out = folder / "today.csv", ("--out", folder / "out")
    pd.read_csv(data, nrows=1000).to_csv(today, index=False)
    price = f"vendors.{vendor}.price.each"
    found = {
        "--help": seconds("--help", repeats=3),
        "init": seconds("init", data, "--out", folder / "new.yaml", "--false-positive", 1, "--false-negative", 5),
        "check": seconds("check", scenario),
        "run, cold": seconds("run", scenario, *out),
        "run, at a new price": seconds("run", scenario, *out, "--set", f"{price}=1"),
        "run --json, at a new price": seconds("run", scenario, "--json", "--set", f"{price}=1"),
        "negotiate, after a run": seconds("negotiate", scenario, vendor),
        "evi, 1,000 records": seconds("evi", scenario, today, "--vendor", vendor),
    }
    plan = npvplan.plan(scenario)
    found["what_if(price).verdict"] = timed(lambda: plan.what_if({price: 1}).verdict, repeats=3)[1]
    found["what_if(price).to_dict()"] = timed(lambda: plan.what_if({price: 1}).to_dict())[1]
    claim = {"sells": "features", "claims": {"auc_gain": {"low": 0, "likely": 0.02, "high": 0.04}}, "match": key}
    claimed = plan.what_if({"vendors.new": claim})
    found["what_if(claim), its worth and trial"] = timed(lambda: claimed.advisor.vendor("new"))[1]
    moved = claimed.what_if({"vendors.new.claims.auc_gain.likely": 0.03})
    found["the same, at a new claim"] = timed(lambda: moved.advisor.vendor("new"))[1]
    as_set = ("--set", f"vendors.new={json.dumps(claim)}")
    found["trial, 500 records"] = seconds(
        "trial", scenario, "new", "--records", 500, "--out", folder / "trial", *as_set
    )
    return found


def main():
    columns = {}
    for name, count in (("3,000 records", 3000), ("flights demo", None), ("500,000 records", 500_000)):
        with tempfile.TemporaryDirectory() as place:
            folder = Path(place)
            os.environ["NPVPLAN_CACHE_DIR"] = place
            if count:
                scale.write(folder, count)
                columns[name] = column(folder / "scenario.yaml", folder / "records.csv", "bureau", "shop", folder)
            else:
                columns[name] = column(
                    FLIGHTS / "flights.yaml", FLIGHTS / "flights.csv.gz", "weather", "tailnum", folder
                )
    del os.environ["NPVPLAN_CACHE_DIR"]
    table = pd.DataFrame(columns)
    show(
        "Seconds for each command",
        ["command", *table],
        [[f"`{name}`", *row] for name, row in zip(table.index, table.to_numpy().tolist(), strict=True)],
    )


if __name__ == "__main__":
    main()
