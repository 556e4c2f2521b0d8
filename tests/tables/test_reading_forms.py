"""Each form of one table reads as the clean file does."""

import csv
import gzip
import io
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from npvplan.scenario.files import File
from npvplan.tables import read

TABLE = {
    "id": [1, 2, 3, 4],
    "day": [datetime(2023, 1, 15), datetime(2023, 2, 3), datetime(2023, 9, 28), datetime(2023, 12, 4)],
    "amount": [1234.5, -20.25, 1000000.0, None],
    "rate": [0.007, 0.5, 0.125, 1.0],
    "city": ["Zürich", "São Paulo", "Paris, TX", "Zürich"],
    "churned": [True, False, False, True],
}
CLEAN = {**TABLE, "day": [f"{day:%Y-%m-%d}" for day in TABLE["day"]]}


def text(delimiter=",", **changes):
    table, out = {**CLEAN, **changes}, io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows([table, *zip(*table.values(), strict=True)])
    return out.getvalue()


def days(form):
    return text(day=[day.strftime(form) for day in TABLE["day"]])


FORMS = {
    "tabs": text("\t"),
    "decimal commas": text(";", amount=["1.234,5", "-20,25", "1.000.000", ""], rate=["0,007", "0,5", "0,125", "1"]),
    "dollars": text(amount=["$1,234.50", "($20.25)", "$1,000,000.00", "N/A"]),
    "euros": text(";", amount=["1 234,50 €", "-20,25 €", "1\u00a0000\u00a0000 €", "#N/A"]),
    "percents": text(rate=["0.7%", "50%", "12.5 %", "100%"]),
    "Windows": text().replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": text("\t").encode("utf-16"),
    "byte-order mark": text().encode("utf-8-sig"),
    "gzip": gzip.compress(text().encode()),
    "title": "Churn report\nExported:,2024-01-01\n\n" + text(),
    "padded title": "Churn report;;;;;\n;;;;;\n" + text(";"),
    "empty rows": text().replace("\n", "\n\n,,,,,\n  \n"),
    "totals": text() + "Total,,1001214.25,,,\n",
    "unlabelled totals": text() + ",,1001214.25,,,\n",
    "note": text() + "\nSource: the warehouse\n",
    "header case": text().replace("id,day,amount", " ID,Day ,AMOUNT"),
    "repeated header": text().replace("\n3,", "\n" + ",".join(TABLE) + "\n3,"),
    "stray spaces": text(churned=[" TRUE", "false ", "False", "true"], id=[" 1", "2 ", "3.0", "4"]),
    "space before a quote": text().replace(',"', ', "'),
    "accents apart": text(city=["Zürich", "Sa\u0303o Paulo", "Paris, TX", "Zu\u0308rich"]),
    "no-break spaces": text(city=["Zürich", "São\u00a0Paulo", "Paris,\u00a0TX", "Zürich"]),
    "padded with NUL": text(city=["Zürich\0", "São Paulo", "Paris, TX", "Zürich"]),
    "unused column": text(junk=["1,234", "03/04/2023", "inf", "7"]),
    "serials": text(day=[44941, 44960, 45197, 45264]),
    **{form: days(form) for form in ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d"]},
    "clock": days("%m/%d/%Y 12:00 AM"),
}
ASKED = {
    "id": ["values", "keys", "labels"],
    "day": ["times"],
    "amount": ["values", "numbers", "labels"],
    "rate": ["values"],
    "city": ["values", "keys", "labels"],
    "churned": ["values", "labels", "keys"],
}


def sheet_of(folder, content):
    (folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(File(path=folder / "t.csv"))


def assert_clean(sheet, folder):
    clean = sheet_of(folder, text())
    for name, kinds in ASKED.items():
        for kind in kinds:
            pd.testing.assert_series_equal(
                getattr(sheet, kind)(name), getattr(clean, kind)(name), check_names=False, check_exact=True
            )


def test_the_clean_file(tmp_path):
    sheet = sheet_of(tmp_path, text())
    np.testing.assert_array_equal(sheet.values("amount"), [1234.5, -20.25, 1e6, np.nan])
    assert list(sheet.values("day")) == TABLE["day"]
    assert sheet.values("day").dtype == "datetime64[us]"
    assert list(sheet.values("churned")) == [1, 0, 0, 1]
    assert list(sheet.values("city").cat.categories) == ["Paris, TX", "São Paulo", "Zürich"]
    assert list(sheet.rows) == [2, 3, 4, 5]


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(form, tmp_path):
    assert_clean(sheet_of(tmp_path, FORMS[form]), tmp_path)


def test_excel_parquet_and_frames(tmp_path):
    frame = pd.DataFrame(TABLE, index=[9, 7, 7, 1])
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "t.parquet")
    for file in [
        File(path=tmp_path / "t.xlsx"),
        File(path=tmp_path / "t.parquet", decimal=",", date_format="%d/%m/%Y"),
        *(File(path="DataFrame", frame=form) for form in [frame, frame.astype(object), frame.convert_dtypes()]),
        File(path="DataFrame", frame=frame.astype(dict.fromkeys(["day", "city", "churned"], "category"))),
        File(path="DataFrame", frame=frame.convert_dtypes(dtype_backend="pyarrow")),
    ]:
        assert_clean(read(file), tmp_path)
    assert list(read(File(path=tmp_path / "t.xlsx")).rows) == [4, 5, 6, 7]


def test_the_fingerprint_follows_the_records(tmp_path):
    clean = sheet_of(tmp_path, text()).fingerprint
    assert sheet_of(tmp_path, FORMS["title"]).fingerprint == clean
    assert sheet_of(tmp_path, text(id=[1, 2, 3, 5])).fingerprint != clean
