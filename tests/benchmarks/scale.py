"""Time and memory of a whole run on 200,000 and 2,000,000 records of 20 columns, from a CSV file to the report."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from common import show, watched
from pyarrow import csv

NUMBERS = [f"x{place}" for place in range(14)]
SCENARIO = f"""
discount: 10%
data: {{file: records.csv, time: when, warm_up: 3, target: y, features: [{", ".join(NUMBERS)}, shop, kind]}}
costs: {{false_positive: 10, false_negative: 60}}
models:
  today: {{learner: tree, cost_sensitive: none}}
  boosted: {{learner: boosting, build: 20000}}
vendors:
  bureau: {{sells: features, columns: [score, debts], price: {{each: 0.5}}}}
"""


def write(folder, count):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(count, 16)).round(3), columns=[*NUMBERS, "score", "debts"])
    shop = rng.integers(300, size=count)
    odds = (
        -2.5 + table["x0"] + table["x1"] * table["x2"] / 2 + np.abs(table["x3"]) / 2 + (shop % 7) / 7 + table["score"]
    )
    table = table.assign(
        when=np.datetime64("2023-01-01T00:00:00") + rng.integers(365 * 86_400, size=count),
        shop=np.char.add("s", shop.astype(str)),
        kind=rng.choice(["a", "b", "c"], count),
        y=(odds + rng.logistic(size=count) > 0).astype(int),
    )
    csv.write_csv(pa.Table.from_pandas(table), folder / "records.csv")
    (folder / "scenario.yaml").write_text(SCENARIO)


def run(folder):
    """Prints the seconds from the first fit's start to the last one's end."""
    import npvplan

    moments = []
    npvplan.plan(folder / "scenario.yaml", cache=False, progress=lambda *_: moments.append(time.perf_counter())).save(
        folder
    )
    print(moments[-1] - moments[0])


def main(sizes=(200_000, 2_000_000)):
    rows = []
    for count in sizes:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), count)
            fitting, seconds, peak = watched([__file__, folder])
        rows.append([f"{count:,}", seconds, f"{1 - float(fitting) / seconds:.0%}", peak])
    rows.append(["ratio", rows[-1][1] / rows[0][1], "", rows[-1][3] / rows[0][3]])
    show(
        "Scale: 12 batches, two models and a targeted vendor",
        ["records", "seconds", "outside the fits", "peak GiB, all processes"],
        rows,
    )


if __name__ == "__main__":
    run(Path(sys.argv[1])) if sys.argv[1:] else main()
