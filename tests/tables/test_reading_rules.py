"""What stops the reader, what settles it, and how keys and labels are spelt."""

import gzip
import weakref
from contextlib import suppress
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from npvplan.errors import UserError
from npvplan.scenario.files import File
from npvplan.tables import keys_of, label, read

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def column(*cells, **keys):
    return read(File(path="DataFrame", frame=pd.DataFrame({"n": range(len(cells)), "x": cells}), **keys))


@pytest.mark.parametrize(
    ("cells", "message", "keys", "first"),
    [
        (["03/04/2023", "05/06/2023"], "date_format", {"date_format": "%d/%m/%Y"}, datetime(2023, 4, 3)),
        (["1,234", "5"], "'1,234' in row 2.*decimal", {"decimal": ","}, 1.234),
        (["1,234", "5"], "decimal", {"decimal": "."}, 1234),
        (["1", "2", "3x"], "row 4.*text", {"text": ["x"]}, "1"),
        (["2023-01-01 10:00Z", "2023-01-01 11:00"], "timezone", {"timezone": "UTC"}, pd.Timestamp("2023-01-01 10:00Z")),
    ],
)
def test_the_message_names_the_key_that_settles_it(cells, message, keys, first):
    with pytest.raises(UserError, match=f"column 'x'.*{message}"):
        column(*cells).values("x")
    assert column(*cells, **keys).values("x")[0] == first


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "1O"],
        ["1", "2", "1e999"],
        ["1", "2", "#DIV/0!", "#DIV/0!"],
        ["1.5", "2.5", "3,5"],
        ["1%", "2%", "3"],
        ["$1", "$2", "€3"],
        ["2023-01-01", "2023-01-02", "2023-02-30"],
        ["13/01/2023", "14/01/2023", "01/15/2023"],
    ],
)
def test_a_bad_cell_is_reported_with_its_row(cells):
    with pytest.raises(UserError, match="row 4"):
        column(*cells).values("x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no records"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "row 3"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 3"),
        ('a,b\n1,x\n2,"y\n3,z\n', "row 3.*quote"),
        ('a,b\n1,"x\n2,"y\n3,z\n', "row 2.*quote"),
        ('a,b\n1,"x\n2,y\n3,"z"\n', "row 2.*quote"),
        ('a,b\n1,x\n2,"y\n', "row 3.*quote"),
        (bytes(range(256)) * 9, "not a table"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "cut short"),
        (b"PK\x03\x04junk", "workbook"),
        (b"PAR1\0junk", "damaged"),
        ("name,city,n\na,x,1\nb,y,2\nTotal,,9\n", "row 4.*totals"),
    ],
)
def test_broken_files(content, message, sheet_of):
    with pytest.raises(UserError, match=message):
        sheet_of(content)


def test_missing_files_and_folders(tmp_path):
    for path, message in [(tmp_path / "none.csv", "no file.*its name and its folder"), (tmp_path, "folder")]:
        with pytest.raises(UserError, match=message):
            read(File(path=path))


def test_a_record_named_total_is_kept(sheet_of):
    assert len(sheet_of("firm,country,sales\nBP,UK,10\nEni,Italy,20\nTotal,France,30\n")) == 3
    assert len(sheet_of("firm,sales\nBP,10\nEni,20\nTotal,25\n")) == 3


@pytest.mark.parametrize("content", ["a,2019\nx,NA\ny,1\n", "a,b\n\nx,NA\ny,1\n", "a,b\nx,1\ny,1\nz,1\n,3\n"])
def test_no_record_is_taken_for_a_header_or_a_total(content, sheet_of):
    assert len(sheet_of(content)) == len(content.split()) - 1


def test_headers(sheet_of):
    content = "Cost,COST,visits\n1,2,3\n"
    with pytest.raises(UserError, match="rename"):
        sheet_of(content).values("Cost")
    with pytest.raises(UserError, match="Did you mean 'visits'"):
        sheet_of(content).header("vists")
    assert sheet_of(content, rename={"COST": "gross"}).values("gross")[0] == 2


def test_a_workbook_with_two_tables(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name in "ab":
            pd.DataFrame({"n": [1], "x": [name]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(UserError, match="`sheet`"):
        read(File(path=tmp_path / "t.xlsx"))
    assert read(File(path=tmp_path / "t.xlsx", sheet="B")).values("x")[0] == "b"


@pytest.mark.parametrize("codes", [["007", "7"], ["1234567890123456789", "1"], ["1", "2", "3", "41A", "51A", "31B"]])
def test_codes_stay_text(codes):
    assert list(column(*codes).values("x")) == codes


@pytest.mark.parametrize("dtype", ["str", "category"])
@pytest.mark.parametrize("levels", [["1", "2", "3", ">4"], ["1", "2", "1", "more", "more"], ["0", "1", "2", "3-5"]])
def test_levels_stay_text(levels, dtype, tmp_path):
    frame = pd.DataFrame({"x": levels}, dtype=dtype)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv")
    for file in File(path="DataFrame", frame=frame), File(path=tmp_path / "t.parquet"), File(path=tmp_path / "t.csv"):
        assert list(read(file).values("x")) == levels


def test_a_bound_is_no_level_among_measurements():
    with pytest.raises(UserError, match="'<1' in row 2"):
        column("<1", *map(str, range(1, 50))).values("x")


def test_borrowed_keys_may_name_columns_that_the_file_lacks(tmp_path):
    (tmp_path / "t.csv").write_text("Zip,a,a,b\n1,2,3,4\n")
    rename = {"Outcome": "y", "zip": "area", "column 3": "twin", "column 4": "gone"}
    sheet = read(File(path=tmp_path / "t.csv", rename=rename, text=["y", "area"]), borrowed=True)
    assert sheet.columns == ["area", "a", "twin", "b"]
    assert list(sheet.values("area")) == ["1"]


def test_a_long_file_is_checked_to_its_last_row(sheet_of):
    times = pd.date_range("2021-01-13", periods=40_000, freq="1013s")
    frame = pd.DataFrame({"when": times, "amount": [0.25, None] * 20_000, "note": "two\nlines"})
    content = frame.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S")
    sheet = sheet_of((content + "N/A;1,5;Zürich\n").encode("cp1252"))
    assert list(sheet.values("when")) == [*times, pd.NaT]
    assert sheet.values("amount").sum() == 5001.5
    assert list(sheet.values("note").cat.categories) == ["Zürich", "two\nlines"]
    for last in ["30.02.2023 10:00:00;1;x", "01.02.2023 10:00:00;1.5;x", ";1", ';1;"x\n;2;y']:
        with pytest.raises(UserError, match="row 40002"):
            sheet = sheet_of(f"{content}{last}\n")
            sheet.values("when"), sheet.values("amount")


@pytest.mark.parametrize("blank", ["", "N/A"])
def test_a_few_dates_among_many_blanks_are_dates(blank):
    assert column(*[blank] * 9000, "13/01/2023").values("x")[9000] == datetime(2023, 1, 13)


def test_a_dropped_sheet_is_freed_at_once(sheet_of):
    sheet = sheet_of("a;b\n1,234;0,5\n")
    assert sheet.values("a")[0] == 1.234
    left = weakref.ref(sheet)
    del sheet
    assert left() is None


def test_lists_are_keys():
    assert list(keys_of(pd.Series([[1, 2], None, [1, 2], "a"])).cat.codes) == [0, -1, 0, 1]


def test_keys():
    keys = column("007", "7", "NA", "25.0", "1234567890123456789", " ").keys("x")
    assert list(keys[:-1]) == ["007", "7", "NA", "25", "1234567890123456789"]
    assert pd.isna(keys[5])
    assert list(keys_of(pd.Series([25.0, None, 2.5])).cat.codes) == [1, -1, 0]
    assert column("13/01/2023").keys("x")[0] == keys_of(pd.Series([datetime(2023, 1, 13)]))[0] == "2023-01-13"
    with pytest.raises(UserError, match="lost digits"):
        column("1.23457E+18").keys("x")


def test_words_take_their_commonest_case_but_codes_and_keys_keep_theirs():
    cells = ["HIGH", "high", "high", "low", "Low", "a1x", "A1x"]
    assert list(column(*cells).values("x")) == ["high", "high", "high", "Low", "Low", "a1x", "A1x"]
    assert list(column(*cells).keys("x")) == list(column(*cells, text=["x"]).values("x")) == cells


def test_labels():
    assert list(column("late", "Late", "ok").labels("x")) == ["Late", "Late", "ok"]
    assert len({label(word) for word in ["Yes", "yes ", "TRUE", "y", True]}) == 1
    assert label("1.0") == label(1) != label("yes")


def test_zones():
    winter, summer = "2023-01-01T10:00+01:00", "2023-07-01T10:00+02:00"
    assert str(column(winter).times("x")[0]) == "2023-01-01 10:00:00+01:00"
    assert str(column(winter, summer).times("x")[1]) == "2023-07-01 08:00:00+00:00"
    changes = column("2023-03-26 02:30", "2023-10-29 02:30", timezone="Europe/Paris").times("x")
    assert list(map(str, changes)) == ["2023-03-26 03:00:00+02:00", "2023-10-29 02:30:00+02:00"]


@pytest.mark.parametrize("cell", [2021, "2021-01", "20210101", "2021Q1", "Jan 2021", 44197])
def test_short_dates(cell):
    assert column(cell).times("x")[0] == datetime(2021, 1, 1)


@quick
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_read_back(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert list(column(*cells).values("x")) == [cent / 100 for cent in cents]


@quick
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2049, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y %H:%M:%S.%f", "%m/%d/%Y %I:%M:%S.%f %p", "%d %b %Y %H:%M:%S.%f"]),
)
def test_times_read_back_or_stop(times, form):
    cells = [time.strftime(form) for time in times]
    assert list(column(*cells, date_format=form).times("x")) == times
    with suppress(UserError):
        assert list(column(*cells).times("x")) == times


@quick
@given(
    st.lists(st.from_regex(r"([0-9]{1,4}[-/.,: eT%$()+]?){0,5}", fullmatch=True) | st.text(), min_size=1, max_size=3)
)
def test_any_cells_give_a_column_or_a_message(cells):
    for kind in ["values", "numbers", "times", "labels", "keys"]:
        with suppress(UserError):
            assert len(getattr(column(*cells), kind)("x")) == len(cells)
