"""A random table, written in a random ordinary form, reads back as the same columns."""

import csv
import gzip
import io
import os
import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

SEEDS = range(int(os.environ.get("NPVPLAN_TABLE_SEEDS", 120)))
WORDS = {
    "cp1252": ["Besançon", "Nürnberg", "São Luís"],
    "cp1250": ["Białystok", "Częstochowa", "Łomża"],
    "cp1251": ["Самара", "Нижний Новгород", "Пермь"],
    **{name: ["東京", "Łomża", "Ærø"] for name in ["utf-8", "utf-8-sig", "utf-16"]},
}
AWKWARD = ["plain", "one, two", "a;b", 'the "best"', "two\nlines", "it's", "a | b"]
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d%b%Y"]
CLOCKS = [" %H:%M:%S", " %I:%M:%S %p"]


def random_table(rng, words):
    """The first record has a day past the 12th, so that the order of day and month can be told."""
    size = rng.randint(4, 40)
    start = datetime(rng.randint(1995, 2030), rng.randint(1, 12), 25)
    makers = {
        "day": lambda: start + timedelta(days=rng.randint(0, 900)),
        "moment": lambda: start + timedelta(seconds=rng.randint(0, 10**8)),
        "amount": lambda: rng.randint(-(10**8), 10**8) / 100,
        "visits": lambda: rng.randint(0, 50),
        "code": lambda: f"{rng.randint(0, 9999):05}",
        "remark": lambda: rng.choice(AWKWARD),
        "paid": lambda: rng.random() < 0.5,
    }
    table = {name: [makers[name]() for _ in range(size)] for name in rng.sample(list(makers), rng.randint(2, 7))}
    for name, cells in table.items():
        cells[0] = start if name in ("day", "moment") else cells[0]
        cells[rng.randrange(1, size)] = None
    table |= {"id": list(range(1, size + 1)), "town": [words[row % len(words)] for row in range(size)]}
    return {name: table[name] for name in rng.sample(list(table), len(table))}


def as_text(rng, table, encoding):
    delimiter, marks = rng.choice([(",", ",."), (";", ".,"), (";", " ,"), ("\t", ",."), ("|", "'.")])
    day, grouping, sign = rng.choice(DAYS), rng.choice(["", ","]), rng.choice(["{}", "${}", "{} EUR"])
    moment, answers, gap = (
        day + rng.choice(CLOCKS),
        rng.choice(["no yes", "FALSE TRUE", "N Y"]),
        rng.choice(["", "NULL"]),
    )
    spell = {
        "day": lambda cell: cell.strftime(day),
        "moment": lambda cell: cell.strftime(moment),
        "amount": lambda cell: sign.format(f"{cell:{grouping}.2f}".translate(str.maketrans(",.", marks))),
        "paid": lambda cell: answers.split()[cell],
    }
    columns = [[gap if cell is None else spell.get(name, str)(cell) for cell in cells] for name, cells in table.items()]
    rows = list(zip(*columns, strict=True))
    rows.insert(rng.randrange(1, len(rows)), rng.choice([[], list(table), [""] * len(table)]))
    above = rng.choice([[], [["Monthly extract"]], [["Monthly extract"], ["Run on:", "2024-01-31"], []]])
    below = rng.choice([[], [[], ["Source: the warehouse"]], [[f"({len(rows) - 1} rows)"]]])
    quoting, ending = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    writer = csv.writer(out := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([*above, list(table), *rows, *below])
    return rng.choice([bytes, gzip.compress])(out.getvalue().encode(encoding))


def as_workbook(rng, table, encoding):
    pd.DataFrame(table).to_excel(
        out := io.BytesIO(), index=False, startrow=rng.randint(0, 3), startcol=rng.randint(0, 2)
    )
    return out.getvalue()


def as_parquet(rng, table, encoding):
    return pd.DataFrame(table).to_parquet(index=rng.choice([True, False]))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_table_reads_back(seed, sheet_of):
    rng = random.Random(seed)
    encoding = rng.choice(list(WORDS))
    table = random_table(rng, WORDS[encoding])
    sheet = sheet_of(rng.choices([as_text, as_workbook, as_parquet], [6, 1, 1])[0](rng, table, encoding))
    assert {name: [None if pd.isna(cell) else cell for cell in sheet.values(name)] for name in sheet.columns} == table
