"""DataFrames and Parquet keep their own types, and a workbook is read as Excel shows it."""

import io
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from openpyxl.utils.datetime import MAC_EPOCH

from npvplan.errors import UserError
from npvplan.scenario.files import File
from npvplan.tables import read


@pytest.fixture(params=["DataFrame", "Parquet"])
def typed(request, sheet_of):
    if request.param == "Parquet":
        return lambda frame, **keys: sheet_of(frame.to_parquet(), **keys)
    return lambda frame, **keys: read(File(path="DataFrame", frame=frame, **keys))


def test_times_keep_their_zone_through_the_year(typed):
    frame = pd.DataFrame({"t": pd.date_range("2022-01-01 23:00", periods=12, freq="MS", tz="America/Chicago")})
    times = typed(frame).values("t")
    assert (str(times.dt.tz), set(times.dt.hour)) == ("America/Chicago", {23})
    assert set(typed(frame, timezone="UTC").times("t").dt.hour) == {4, 5}


def test_a_category_of_numbers_stays_a_category(typed):
    sheet = typed(pd.DataFrame({"branch": pd.Categorical([30, 4, None, 30]), "n": 1}))
    assert list(sheet.values("branch").cat.categories) == ["30", "4"]
    np.testing.assert_array_equal(sheet.numbers("branch"), [30, 4, np.nan, 30])


def test_periods_are_their_first_days(typed):
    frame = pd.DataFrame({"month": pd.period_range("2022-11", periods=3, freq="M")})
    assert list(typed(frame).values("month")) == [datetime(2022, 11, 1), datetime(2022, 12, 1), datetime(2023, 1, 1)]


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 7), pd.Index(["5", "6"])])
def test_only_a_named_index_is_a_column(index, typed):
    frame = pd.DataFrame({"x": [0.5, 1.5]}, index)
    assert typed(frame).columns == ["x"]
    assert list(typed(frame.rename_axis("loan")).keys("loan")) == ["5", "6"]


def test_numbers_keep_their_digits(typed):
    big = pd.array([2**60 + 1, None, -1], "Int64")
    sheet = typed(pd.DataFrame({"id": big, "x": np.float32([0.1, np.inf, 1.234])}), decimal=",", missing=[-1])
    assert list(sheet.values("id").cat.categories) == [str(2**60 + 1)]
    np.testing.assert_array_equal(sheet.values("x"), [0.1, np.nan, 1.234])


def test_missing_applies_to_typed_columns(typed):
    frame = pd.DataFrame({"n": [3, -9999], "x": [0.5, -9999], "day": [date(2022, 1, 1), date(1900, 1, 1)]})
    sheet = typed(frame, missing=[-9999, "1900-01-01"])
    assert [list(sheet.values(name).isna()) for name in frame] == [[False, True]] * 3


def parquet(options=None, **columns):
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out, **(options or {}))
    return out.getvalue()


def test_sparks_never_stays_in_the_year_9999(sheet_of):
    times = [datetime(2022, 1, 1, 8), datetime(9999, 12, 31)]
    content = parquet({"use_deprecated_int96_timestamps": True, "store_schema": False}, t=times)
    assert list(sheet_of(content).times("t")) == times


def test_decimals_are_numbers_and_plain_keys(sheet_of):
    sheet = sheet_of(parquet(x=pa.array([Decimal(0), Decimal(120), Decimal("1.234")], pa.decimal128(38, 10))))
    assert list(sheet.keys("x")[:2]) == ["0", "120"]
    assert list(sheet.values("x")) == [0, 120, 1.234]


def test_a_folder_of_parts_is_one_table(tmp_path):
    for part, values in ("b/year=2023/part-0", [3]), ("b/year=2022/part-0", [1, 2]), ("a/p1", [3]), ("a/p0", [1, 2]):
        (tmp_path / part).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / part).write_bytes(parquet(x=values))
    for spare in "a/_SUCCESS", "a/.p0.crc":
        (tmp_path / spare).write_text("")
    assert list(read(File(path=tmp_path / "a")).values("x")) == [1, 2, 3]
    assert list(read(File(path=tmp_path / "b")).values("year")) == [2022, 2022, 2023]
    (tmp_path / "a/p2").write_bytes(parquet(x=[4], extra=[1]))
    with pytest.raises(UserError, match="only some of its parts have 'extra'"):
        read(File(path=tmp_path / "a"))


def workbook(rows, change=lambda sheet: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "XFD900"])
def test_a_stray_cell_is_named(cell, sheet_of):
    with pytest.raises(UserError, match=f"as far as {cell}. Delete"):
        sheet_of(workbook([["a", "b"], [1, 2]], lambda sheet: sheet.__setitem__(cell, "x")))


def test_a_far_cell_with_only_a_style_is_no_stray(sheet_of):
    content = workbook([["a", "b"], [1, 2]], lambda sheet: setattr(sheet["Z1048576"], "number_format", "0.00"))
    assert len(sheet_of(content)) == 1


def test_a_formula_with_no_saved_value_stops_only_its_column(sheet_of):
    sheet = sheet_of(workbook([["a", "b", "c"], [1, 5, 7], [2, "=A3*2", 8], ["Total", None, "=C2+C3"]]))
    assert list(sheet.values("c")) == [7, 8]
    with pytest.raises(UserError, match=r"column 'b'.*formula in row 3 has no saved value"):
        sheet.values("b")


def test_the_zero_that_stands_in_for_a_formula_is_not_its_value(sheet_of):
    def written(*saved):
        with xlsxwriter.Workbook(out := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["a", "b"])
            for row, value in enumerate(saved, 1):
                sheet.write(row, 0, row)
                sheet.write_formula(row, 1, f"=2*A{row + 1}-2", None, value)
        return sheet_of(out.getvalue())

    assert list(written(0, 2).values("b")) == [0, 2]
    with pytest.raises(UserError, match="no saved value"):
        written(0, 0).values("b")


def test_a_cell_merged_down_holds_for_each_row_and_one_merged_across_is_a_title(sheet_of):
    rows = [["Sales by region"], ["region", "n", "m"], ["North", 1, 1], [None, 2, 1], ["South", 3, 1]]
    sheet = sheet_of(workbook(rows, lambda sheet: [sheet.merge_cells(cells) for cells in ("A1:C1", "A3:A4")]))
    assert list(sheet.values("region")) == ["North", "North", "South"]


def test_bare_serials_count_from_the_workbooks_own_epoch(sheet_of):
    rows = [["n", "day"], [1, (date(2022, 5, 9) - date(1904, 1, 1)).days]]
    content = workbook(rows, lambda sheet: setattr(sheet.parent, "epoch", MAC_EPOCH))
    assert sheet_of(content).times("day")[0] == datetime(2022, 5, 9)


def test_ids_that_excel_cut_to_15_digits_are_refused(sheet_of):
    sheet = sheet_of(workbook([["cut", "whole"], [4000123412341230, "4000123412341230"], [4000123412341240, "1"]]))
    assert sheet.keys("whole")[0] == "4000123412341230"
    with pytest.raises(UserError, match=r"row 2.*lost digits"):
        sheet.keys("cut")


def test_typed_cells_among_text_are_not_ambiguous(sheet_of):
    rows = [["x", "day"], [1.234, date(2022, 1, 2)], ["2,5", datetime(2022, 1, 3, 9)], ["n/a", None]]
    sheet = sheet_of(workbook(rows))
    np.testing.assert_array_equal(sheet.values("x"), [1.234, 2.5, np.nan])
    assert list(sheet.values("day")[:2]) == [datetime(2022, 1, 2), datetime(2022, 1, 3, 9)]
