"""`init` on made-up tables that have the column names of well-known exports."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from worlds import command

from npvplan.cli.init import questions
from npvplan.scenario import Source

ROWS = 300
COSTS = ["--false-positive", 1, "--false-negative", 5]
DAYS = pd.Series(pd.date_range("2021-01-01", periods=ROWS, freq="2D"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(layout, **given):
    """Unrelated columns, with `name?` a flag, `name#` five levels, `name@` dates and any other name a number."""
    random, columns = np.random.default_rng(3), {}
    for name in layout.split(","):
        makers = {
            "?": lambda: random.choice([0, 1], ROWS, p=[0.7, 0.3]),
            "#": lambda: random.integers(5, size=ROWS),
            "@": lambda: DAYS - pd.to_timedelta(random.integers(30, size=ROWS), "D"),
        }
        columns[name.rstrip("?#@")] = makers.get(name[-1], lambda: random.normal(size=ROWS).round(2))()
    return pd.DataFrame(columns).assign(**given)


def init(frame, *options, **keys):
    frame.to_csv("t.csv", index=False)
    return command("init", "t.csv", *options, **keys)


def written():
    return Source.open("t.yaml").scenario().data


def candidates(done):
    assert done.exit_code == 2 and not Path("t.yaml").exists()
    return [line.split("'")[1] for line in done.stderr.splitlines() if line.startswith("  '")]


@pytest.mark.parametrize(
    ("layout", "target"),
    [
        ("gender?,SeniorCitizen?,Partner?,tenure,PaperlessBilling?,MonthlyCharges,Churn?", "Churn"),
        ("TARGET?,FLAG_OWN_CAR?,AMT_CREDIT,NAME_FAMILY_STATUS#,DEF_30_CNT_SOCIAL_CIRCLE#,FLAG_DOCUMENT_21?", "TARGET"),
        ("age,default?,housing?,loan?,campaign#,poutcome#,y?", "y"),
        ("CreditScore,HasCrCard?,IsActiveMember?,EstimatedSalary,Exited?", "Exited"),
        ("Time,V1,V2,Amount,Class?", "Class"),
        ("amount,isFraud?,card1,C1", "isFraud"),
        ("income,previous_default#,defaulted?,term#", "defaulted"),
    ],
)
def test_a_target_in_no_doubt_is_taken(layout, target):
    assert init(table(layout), *COSTS).exit_code == 0 and written().target == target


@pytest.mark.parametrize(
    ("layout", "target"),
    [
        ("Income,AcceptedCmp1?,Response?,Complain?,Country#", "Response"),
        ("balance,default?,subscribe?", "subscribe"),
        ("age,default?,housing?,deposit?", "deposit"),
        ("balance,default?,opened_account#", "opened_account"),
        ("took_offer?,balance,default?", "took_offer"),
        ("loan_amnt,loan_status#,pymnt_plan?,debt_settlement_flag?", "loan_status"),
        ("person_age,loan_status?,loan_percent_income,cb_person_default_on_file?", "loan_status"),
        ("SeriousDlqin2yrs?,DebtRatio,NumberOfTimes90DaysLate#,NumberOfDependents#", "SeriousDlqin2yrs"),
        ("BAD?,LOAN,REASON?,JOB#,DEBTINC", "BAD"),
        ("Age,Attrition?,OverTime?,YearsWithCurrManager#", "Attrition"),
        ("Customer Type?,Class#,Flight Distance,satisfaction?", "satisfaction"),
        ("survived?,age,class#,alone?", "survived"),
        ("X#,Y#,temp,area", "area"),
        ("step,amount,isFraud?,isFlaggedFraud?", "isFraud"),
        ("Churn Label?,Churn Value?,Churn Score,CLTV", "Churn Value"),
        ("target?,recency,converted?", "converted"),
        ("death?,hospdead?,age,dementia?", "hospdead"),
        ("x,place?", "place"),
    ],
)
def test_a_target_in_doubt_is_listed_and_never_taken(layout, target):
    done = init(table(layout), *COSTS)
    assert target in candidates(done) and "--target COLUMN" in done.stderr


@pytest.mark.parametrize("outcome", [np.nan, [*np.arange(ROWS - 1) % 2, "1 (tbc)"]], ids=["blank", "unreadable"])
def test_an_unusable_outcome_does_not_make_another_column_the_target(outcome):
    assert "target" in candidates(init(table("x,target,late?", target=outcome), *COSTS))


def test_a_column_with_no_name_is_no_candidate():
    assert candidates(init(table("x,kept?,last?").rename(columns={"last": ""}), *COSTS)) == ["kept"]


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [("Charged Off", "Fully Paid", "Charged Off"), ("not fraud", "fraud", "fraud"), ("north", "south", "south")],
)
def test_the_value_to_catch_is_the_event_even_if_it_is_common(common, rare, positive):
    done = init(table("dti", loan_status=np.where(np.arange(ROWS) % 3, common, rare)), *COSTS)
    assert written().positive == positive and f"to catch {positive!r}" in done.stdout


@pytest.mark.parametrize(
    ("typed", "target", "time"),
    [("2\n1\n", "subscribe", "opened"), ("\n7\nDEFAULT\n0\n", "default", None)],
    ids=["by number", "by name, after an empty and a wrong answer"],
)
def test_a_terminal_is_asked(typed, target, time, monkeypatch):
    monkeypatch.setattr(questions, "has_terminal", lambda: True)
    assert init(table("opened@,balance,default?,subscribe?"), *COSTS, input=typed).exit_code == 0
    assert (written().target, written().time) == (target, time)


def test_an_unanswered_question_writes_nothing(monkeypatch):
    monkeypatch.setattr(questions, "has_terminal", lambda: True)
    done = init(table("balance,default?,subscribe?"), *COSTS, input="")
    assert done.exit_code == 2 and "--target" in done.stderr and not Path("t.yaml").exists()


@pytest.mark.parametrize(
    ("layout", "time"),
    [
        ("earliest_cr_line@,issue_d@,last_pymnt_d@", "issue_d"),
        ("signup_date@,OrderDate@", "OrderDate"),
        ("date_of_birth@", None),
        ("call_time,day_of_week#", None),
    ],
)
def test_a_time_in_no_doubt_is_taken(layout, time):
    assert init(table(f"{layout},x,y?"), *COSTS).exit_code == 0 and written().time == time


@pytest.mark.parametrize(
    "dates",
    [
        {"Dt_Customer": DAYS},
        {"applied": DAYS, "decision_date": DAYS + pd.Timedelta("3D")},
        {"applied": DAYS.where(DAYS.index > 3)},
        {"applied": (DAYS - pd.Timestamp("1960-01-01")).dt.days},
        {"applied": DAYS.dt.strftime("week %U of %Y")},
        {"date": [f"0{1 + row % 9}/0{1 + row % 7}/2021" for row in range(ROWS)]},
    ],
    ids=["another event", "two", "blanks", "day numbers", "an unknown format", "day or month first"],
)
def test_a_time_in_doubt_is_listed_and_never_taken(dates):
    done = init(table("x,y?", **dates), *COSTS)
    assert candidates(done) == list(dates) and "--time COLUMN" in done.stderr
    assert command("init", "t.csv", "--no-time", *COSTS).exit_code == 0 and written().time is None


@pytest.mark.parametrize("name", ["founded_at", "review date", "n" * 201], ids=lambda name: name[:11])
def test_an_unreadable_column_is_left_out(name):
    mixed = [("13/01/2021", "01/14/2021", "15/02/2021")[row % 3] for row in range(ROWS)]
    assert init(table("x,y?", **{name: mixed}), *COSTS).exit_code == 0
    assert f"# Left out {name}: it cannot be read" in Path("t.yaml").read_text()
    assert written().features == ["x"] and command("check", "t.yaml").exit_code == 0


@pytest.mark.parametrize(
    ("target", "kept", "later"),
    [
        (
            "loan_status",
            "loan_amnt,installment,fico_range_low,chargeoff_within_12_mths,mths_since_last_delinq,total_acc",
            "recoveries,collection_recovery_fee,total_pymnt,total_rec_int,out_prncp,last_pymnt_amnt,"
            "last_fico_range_high,debt_settlement_flag,hardship_amount",
        ),
        ("Churn", "last_payment_amount,Total Charges,Churn Score,cancelled_orders", "Churn Reason,Churn Category"),
        ("y", "campaign,previous,default", "duration"),
        ("default", "duration,previous_default_amount", "default_amount,written_off"),
        ("is_canceled", "lead_time,previous_cancellations", "reservation_status"),
    ],
)
def test_what_is_named_like_a_later_event_is_left_out(target, kept, later):
    init(table(f"{kept},{later},{target}?"), "--target", target, *COSTS)
    assert written().features == kept.split(",")
    for name in later.split(","):
        assert f"# Left out {name}: by its name, it is written after" in Path("t.yaml").read_text()


def test_what_goes_with_a_later_date_is_left_out():
    later, is_visited = DAYS + pd.Timedelta("9D"), np.arange(ROWS) % 3 == 0
    frame = table("amount_due,shipping_cost,agent,y?", placed=DAYS, due_date=later, shipping_date=later)
    init(frame.assign(visit_date=later.where(is_visited), agent=frame["agent"].where(is_visited)), *COSTS)
    text = Path("t.yaml").read_text()
    assert written().features == ["amount_due"]
    assert "shipping_date: 100% of its dates are later than the decision" in text
    assert "shipping_cost: it goes with 'shipping_date'" in text and "agent: it goes with 'visit_date'" in text


def test_data_on_another_drive_gets_its_absolute_path(monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        assert init(table("x,y?"), *COSTS).exit_code == 0
    assert Source.open("t.yaml").values["data"]["file"] == Path("t.csv").resolve().as_posix()
