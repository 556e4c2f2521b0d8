"""How the workshop reads a typed number."""

import re

import pytest

from npvplan import UserError
from npvplan.workshop.typed_numbers import read_number


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (2.5, ["2.5", "2,5", " 2,50 ", "+2.5", "£2.50", "2,5 £", "gbp 2.5", "2.5GBP"]),
        (0.125, ["0.125", "0,125", ",125", "1.25e-1"]),
        (
            40_000,
            ["40k", "40 K", "£40k", "40k £", "40 000", "40\u202f000", "40'000", "40,000.00", "40.000,00", "0,04m"],
        ),
        (1_100, ["1.1k", "1,1k"]),
        (1_500_000, ["1.5m", "1,5M", "1,500,000", "1.500.000", "15,00,000"]),
        (-3, ["-3", "\u22123", "-£3", "£-3", "- 3"]),
    ],
)
def test_each_spelling_of_an_amount_is_read_exactly(number, spellings):
    assert {text: read_number(text, "GBP") for text in spellings} == dict.fromkeys(spellings, number)


def test_a_percentage_is_the_same_with_or_without_its_sign():
    assert [read_number(text, is_percent=True) for text in ("7,5", "7.5%", "7,5 %")] == [7.5] * 3


@pytest.mark.parametrize(
    ("text", "meanings"),
    [("1,500", [1500, 1.5]), ("1.500", [1500, 1.5]), ("£1.255", [1255, 1.255]), ("-2,125k", [-2_125_000, -2125])],
)
def test_an_ambiguous_number_gets_two_spellings_that_are_not(text, meanings):
    with pytest.raises(UserError, match="two ways") as failure:
        read_number(text, "GBP")
    offered = re.search(r"Type (\S+) or (\S+)\.$", str(failure.value)).groups()
    assert [read_number(spelling, "GBP") for spelling in offered] == meanings


@pytest.mark.parametrize(
    "text",
    [
        "forty",
        "k",
        "-",
        ".",
        "1,2,3",
        "1.2.3",
        "4 0",
        "40kk",
        "4k0",
        "1£5",
        "--3",
        "5-",
        "nan",
        "1e999",
        "5 kr",
        "9" * 99,
    ],
)
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(UserError, match="not a number"):
        read_number(text, "GBP")


@pytest.mark.parametrize(
    ("text", "currency", "message"),
    [
        ("€5", "GBP", "in GBP"),
        ("5%", "GBP", "not a percentage"),
        ("£5", None, "not money"),
        ("6 months", None, "digits"),
    ],
)
def test_a_unit_that_is_not_the_fields_own_is_refused(text, currency, message):
    with pytest.raises(UserError, match=message):
        read_number(text, currency)


def test_any_sign_will_do_where_the_scenario_names_no_currency():
    assert read_number("€5", "") == 5
