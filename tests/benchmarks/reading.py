"""Reading and typing a million mixed rows, against `read_csv` with the same dates parsed. The target is 3 times."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import machine, show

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


def least_cpu_seconds(*works, repeats=5):
    """The runs take turns, and count the time of every thread, so that a busy machine favours neither."""
    seconds = np.zeros((repeats, len(works)))
    for run, work in np.ndindex(seconds.shape):
        start = time.process_time()
        works[work]()
        seconds[run, work] = time.process_time() - start
    return seconds.min(axis=0).tolist()


def main(rows=1_000_000):
    table = records(rows)
    forms = {
        "commas, ISO times": ({}, {}),
        "commas, ISO times in UTC": ({}, {"date_format": "%Y-%m-%dT%H:%M:%SZ"}),
        "semicolons, decimal commas, day first": ({"sep": ";", "decimal": ","}, {"date_format": "%d.%m.%Y %H:%M:%S"}),
    }
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "records.csv"
        for name, (dialect, spelling) in forms.items():
            table.to_csv(path, index=False, **dialect, **spelling)
            read_csv = partial(pd.read_csv, path, parse_dates=["time"], **dialect, **spelling)
            theirs, ours = least_cpu_seconds(read_csv, partial(type_every_column, path))
            lines.append([name, theirs, ours, ours / theirs])
    show(f"Reading {rows:,} rows ({machine()})", ["file", "read_csv, CPU s", "npvplan, CPU s", "ratio"], lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
