"""Reading and typing every column of a million mixed rows, against `pandas.read_csv`. The target is at most 3 times."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import machine, show, timed

from npvplan.scenario.files import File
from npvplan.tables import read


def records(rows):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "time": np.datetime64("2021-01-01") + random.integers(0, 3 * 365 * 86400, rows).astype("timedelta64[s]"),
            "amount": random.lognormal(5, 1, rows).round(2),
            "score": np.where(random.random(rows) < 0.05, np.nan, random.random(rows)),
            "visits": random.poisson(3, rows),
            "region": random.choice(["North", "South", "East", "West"], rows),
            "shop": np.char.add("S", random.integers(0, 5000, rows).astype(str)),
            "churned": random.choice(["yes", "no"], rows),
        }
    )


def type_every_column(path):
    sheet = read(File(path=path))
    return [sheet.values(name) for name in sheet.columns]


def main(rows=1_000_000):
    table = records(rows)
    forms = {
        "commas, ISO times": ({}, {}),
        "semicolons, decimal commas, day first": ({"sep": ";", "decimal": ","}, {"date_format": "%d.%m.%Y %H:%M:%S"}),
    }
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "records.csv"
        for name, (dialect, spelling) in forms.items():
            table.to_csv(path, index=False, **dialect, **spelling)
            theirs = timed(partial(pd.read_csv, path, **dialect), repeats=3)[1]
            ours = timed(partial(type_every_column, path), repeats=3)[1]
            lines.append([name, theirs, ours, ours / theirs])
    show(f"Reading {rows:,} rows ({machine()})", ["file", "read_csv, s", "npvplan, s", "ratio"], lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
