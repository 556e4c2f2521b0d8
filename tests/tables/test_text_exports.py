"""Text files as databases, statistics packages and people in other countries export them."""

import gzip
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from npvplan.errors import DateFormatError, UserError
from npvplan.scenario import limits
from npvplan.scenario.files import File
from npvplan.tables import read

HEADER = "signed,balance,late\n"
RECORDS = "".join(f"2022-03-{day:02},{day}.5,{day % 2}\n" for day in range(1, 21))
BALANCES = [day + 0.5 for day in range(1, 21)]


def with_column(*cells):
    return "n,x\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", ["Białystok", "Poznań", "Świętochłowice"]),
        ("cp1251", ["Самара", "Нижний Новгород"]),
        ("cp932", ["東京都", "大阪府", "ゲーム"]),
        ("cp1252", ["Café", "Bar"]),
        ("cp1252", ["Århus", "Tromsø"]),
        ("cp1252", ["Málaga", "A Coruña"]),
        ("cp1252", ["in £", "in €"]),
        ("utf-8", ["é", "a"]),
        ("utf-8", ["a+AGE-b", "~{ab~}"]),
        *((wide, ["Białystok", "東京"]) for wide in ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    ],
)
def test_words_read_as_written(encoding, words, sheet_of):
    assert list(sheet_of(with_column(*words * 150).encode(encoding)).keys("x")) == words * 150


@pytest.mark.parametrize(("code_page", "words"), [(1250, ["Plzeň", "Třebíč"]), (1254, ["İzmir", "Muğla"])])
def test_words_that_fit_two_code_pages_are_a_question(code_page, words, sheet_of):
    content = with_column(*words).encode(f"cp{code_page}")
    with pytest.raises(UserError, match=f"`encoding: Windows-{code_page}` for '{' '.join(words)}'"):
        sheet_of(content)
    assert list(sheet_of(content, encoding=f"Windows-{code_page}").keys("x")) == words


def test_encoding_settles_a_code_page_but_not_for_a_borrowed_file_in_unicode(sheet_of):
    content = with_column("Münster", "Gießen")
    assert sheet_of(content.encode("cp850"), encoding="cp850").keys("x")[1] == "Gießen"
    assert sheet_of(content.encode("cp850"), encoding="cp850", borrowed=True).keys("x")[1] == "Gießen"
    assert sheet_of(content, encoding="cp850", borrowed=True).keys("x")[1] == "Gießen"
    with pytest.raises(UserError, match=r"row 2.*'0,M\?'.*`encoding`"):
        sheet_of(content.encode("cp850"), encoding="utf-8")
    for name in ["klingon", "zip"]:
        with pytest.raises(ValidationError, match="not an encoding"):
            File(path="t.csv", encoding=name)


@pytest.mark.parametrize("after", [b"", b"\n", b"\n61,Bonn\n"])
def test_a_stray_byte_in_unicode_is_named_by_its_row(after, sheet_of):
    with pytest.raises(UserError, match=r"row 62.*`encoding`"):
        sheet_of(with_column(*["Münster", "Gießen"] * 30).encode() + b"60,Orl\xe9" + after)


@pytest.mark.parametrize("cell", ["\x1b[31mred\x1b[0m", "a\x07b", "a\x01\x02b", "a\0b"])
def test_a_control_character_is_part_of_its_cell(cell, sheet_of):
    assert list(sheet_of(with_column(cell, "plain")).keys("x")) == [cell, "plain"]


LAYOUTS = {
    "two lines of totals": HEADER + RECORDS + "\n\nTotal drawn in scheme 1: 210\nTotal drawn in scheme 2: 0\n",
    "totals with no gap": HEADER + RECORDS + "Total drawn: 210\n",
    "a caption between records": HEADER + RECORDS.replace("2022-03-11", "\n\nWritten off\n2022-03-11"),
    "a padded caption": HEADER + RECORDS.replace("2022-03-11", ",,\nWritten off,,\n2022-03-11"),
    "a rule and a count": HEADER + "------,-------,-\n" + RECORDS + "\n(20 rows affected)\n",
    "psql": HEADER.replace(",", " | ") + "-----+-----+----\n" + RECORDS.replace(",", " | ") + "(20 rows)\n",
    "units": HEADER + ",(EUR),-\n" + RECORDS,
    "a code fence": "```csv\n" + HEADER + RECORDS + "```\n",
    "the end mark of DOS": HEADER + RECORDS + "\x1a",
    "row numbers with no header": HEADER + "".join(f"{n},{line}\n" for n, line in enumerate(RECORDS.split(), 1)),
    "a delimiter after each record": HEADER + RECORDS.replace("\n", ",\n"),
    "spaces": (HEADER + RECORDS).replace(",", " "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_records_are_found(layout, sheet_of):
    sheet = sheet_of(LAYOUTS[layout], "t.txt")
    assert sheet.columns[-3:] == ["signed", "balance", "late"]
    assert list(sheet.values("balance")) == BALANCES
    assert sheet.values("signed")[19] == datetime(2022, 3, 20)


def test_spaces_do_not_split_the_only_column_of_a_csv(sheet_of):
    assert list(sheet_of("order code\nAB 1\nAB 2\n").keys("order code")) == ["AB 1", "AB 2"]


@pytest.mark.parametrize("content", ["id,amount\n1,12,5\n2,12,7\n", "shop,amount\n401,12,5\n402,13,7\n"])
def test_a_spare_cell_is_not_taken_for_a_row_number(content, sheet_of):
    with pytest.raises(UserError, match="row 2: 3 cells"):
        sheet_of(content)


def test_a_record_cut_short_is_no_caption(sheet_of):
    with pytest.raises(UserError, match="row 3: 1 cell"):
        sheet_of("name,n\nAda,1\nBob\nCy,3\n")


@pytest.mark.parametrize("above", ["Draft,do not,share\nask,Finance,\n", "Q1,Q2,Q3\n\n"])
def test_header_row_settles_which_row_names_the_columns(above, sheet_of):
    content = above + HEADER + RECORDS
    with pytest.raises(UserError, match=r"row 1 .* or row 3 \('signed'.*`header_row`"):
        sheet_of(content)
    for borrowed in False, True:
        sheet = sheet_of(content, header_row=3, borrowed=borrowed)
        assert (list(sheet.values("balance")), sheet.rows[0]) == (BALANCES, 4)
    assert list(sheet_of(HEADER + RECORDS, header_row=3, borrowed=True).values("balance")) == BALANCES
    with pytest.raises(UserError, match="nothing in row 99"):
        sheet_of(content, header_row=99)


def test_quotes_escaped_with_a_backslash(sheet_of):
    sheet = sheet_of("n,x,k\n" + '1,"a 5\\" nail, \\"bent\\"",\\N\n2,plain,7\n' * 5)
    assert list(sheet.values("x")[:2]) == ['a 5" nail, "bent"', "plain"]
    np.testing.assert_array_equal(sheet.values("k")[:2], [np.nan, 7])
    assert sheet_of(with_column("C:\\new", "D:\\old")).keys("x")[0] == "C:\\new"


def test_shifted_rows_are_named_but_a_remark_in_the_margin_is_kept(sheet_of):
    content = (HEADER + RECORDS).replace("\n", ",\n")
    with pytest.raises(UserError, match=r"row 4, row 14: .*shifted.*'late'"):
        sheet_of(content.replace(",3.5,1,", ",,3.5,1").replace(",13.5,1,", ",,13.5,1"))
    assert sheet_of(content.replace(",3.5,1,", ",3.5,1,check")).values("column 4")[2] == "check"


def test_shielded_numbers_and_programs_blanks(sheet_of):
    values = sheet_of(with_column("'-7.25", '="3"', "inf", "-Infinity", "<null>", "[NULL]", 2)).values("x")
    np.testing.assert_array_equal(values, [-7.25, 3, np.nan, np.nan, np.nan, np.nan, 2])
    assert list(sheet_of(with_column("'007", '="012"')).values("x")) == ["007", "012"]


@pytest.mark.parametrize("form", ["%d%b%Y:%H:%M:%S", "%d%b%y:%H:%M", "%d%b%Y", "%b-%y", "%b-%Y", "%b %y"])
def test_times_with_the_names_of_months(form, sheet_of):
    times = pd.date_range("2021-01-01 09:30" if "%H" in form else "2021-01-01", periods=30, freq="MS")[::-1]
    for keys in {}, {"date_format": form}:
        assert list(sheet_of(with_column(*times.strftime(form).str.upper()), **keys).values("x")) == list(times)


def test_a_month_and_two_digits_may_be_a_day(sheet_of):
    content = with_column("Mar-05", "Mar-12", "Mar-19", "Apr-02")
    with pytest.raises(DateFormatError, match=r'a year or in a day.*"%b-%y"'):
        sheet_of(content).values("x")
    assert sheet_of(content, date_format="%b-%y").values("x")[0] == datetime(2005, 3, 1)


@pytest.mark.parametrize(("count", "origin"), [("sas days", 1960), ("unix days", 1970)])
def test_days_counted_from_another_year_are_a_question(count, origin, sheet_of):
    content = with_column((datetime(2022, 5, 9) - datetime(origin, 1, 1)).days)
    with pytest.raises(DateFormatError, match=f"`date_format: {count}` for 09 May 2022"):
        sheet_of(content).times("x")
    assert sheet_of(content, date_format=count).times("x")[0] == datetime(2022, 5, 9)


def test_a_column_of_mixed_dates_does_not_stop_the_others(sheet_of):
    sheet = sheet_of(with_column("03-04-19", "3/25/2019", "3/26/2019"))
    with pytest.raises(DateFormatError, match="row 2"):
        sheet.values("x")
    assert list(sheet.values("n")) == [0, 1, 2]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1.5", "-9999", "-9999.0"], 1.5),
        (["$1.50", '"-9,999.00"', "Refused"], 1.5),
        (['"9.999"', "-9999", "REFUSED"], 9.999),
        (["2022-01-31", "-9999", "1900-01-01"], datetime(2022, 1, 31)),
        (["gold", "-9999.00", "refused"], "gold"),
    ],
)
def test_missing_lists_the_blanks(cells, first, sheet_of):
    sheet = sheet_of(with_column(*cells), missing=[-9999, 9999, "refused", "1900-01-01"])
    assert sheet.values("x")[0] == first
    for column in sheet.values("x"), sheet.keys("x"), sheet.labels("x"):
        assert list(column.isna()) == [False, True, True]


def test_missing_is_none_unless_it_is_given(sheet_of):
    given = [{}, {"missing": []}, {"missing": -1}, {"missing": [-1, "n/a"]}]
    assert [sheet_of(with_column(1), **keys).missing for keys in given] == [None, (), ("-1",), ("-1", "n/a")]


@pytest.mark.parametrize(
    ("limit", "what"), [("TABLE_BYTES", "bytes"), ("TABLE_ROWS", "rows"), ("TABLE_CELLS", "cells")]
)
def test_a_table_past_a_limit_is_refused(limit, what, sheet_of, monkeypatch):
    frame = pd.DataFrame({"a": np.arange(3000), "b": 1})
    text = frame.assign(a=0).to_csv(index=False).encode()
    monkeypatch.setattr(limits, limit, 2500)
    for content in text, gzip.compress(text), frame.to_parquet():
        with pytest.raises(UserError, match=rf"{what} .* t.csv are more than the limit of 2,500"):
            sheet_of(content)


def test_a_gzip_is_unpacked_no_further_than_the_limit(sheet_of, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 100_000)
    with pytest.raises(UserError, match="limit of 100,000"):
        sheet_of(gzip.compress(b"1,2\n" * 2_000_000)[:-50])  # the damage at its end is never reached


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~copy of loans.csv").write_text(HEADER + RECORDS)
    assert len(read(File(path="~copy of loans.csv"))) == 20
