import pytest

from npvplan.report.wording.numbers import at_most, money


@pytest.mark.parametrize(
    ("amount", "currency", "text"),
    [
        (1234.5, "USD", "$1,234"),
        (-3, "eur", "-€3.00"),
        (0.265, "CHF", "0.265 CHF"),
        (0.00012, "", "0.00012"),
        (-1e-12, "", "0"),
    ],
)
def test_money(amount, currency, text):
    assert money(amount, currency) == text


@pytest.mark.parametrize(
    ("amount", "text"), [(2.0668, "2.06"), (0.8, "0.80"), (0.27999, "0.279"), (999.9, "999"), (0, "0")]
)
def test_a_limit_is_never_rounded_up(amount, text):
    assert at_most(amount) == text
