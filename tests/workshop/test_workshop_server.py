"""Tests of the workshop's controls, cases and routes, without a browser."""

import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import output_worlds
import pytest
import spies
import worlds
from workshops import HOME, WorkshopClient, gain_of, text_of

import npvplan
from npvplan.scenario.price import FEES
from npvplan.workshop import Server
from npvplan.workshop.cases import MOST_CASES, CaseEvaluator, FitsCancelled
from npvplan.workshop.security import MOST_BYTES


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return worlds.on_disk(output_worlds.contracts(), tmp_path_factory.mktemp("scenario"))


@pytest.fixture(scope="module")
def workshop(path):
    return WorkshopClient(npvplan.plan(path, jobs=1))


@pytest.fixture(scope="module")
def plain():
    return worlds.plan(output_worlds.small(), {"vendors.good.buy": ["all"]})


def test_the_controls_cover_prices_costs_and_the_plan(workshop):
    terms = ["included", *FEES, "rises", "term", "lead_time"]
    tiers = ["tiers.steps.0.each", "tiers.steps.0.up_to", "tiers.steps.1.each"]
    assert set(workshop.evaluator.panel.controls) == {
        *(f"vendors.good.price.{key}" for key in terms + tiers),
        *(f"vendors.junk.price.{key}" for key in [*terms, "each"]),
        *(f"vendors.{name}.buy.{way}" for name in ("good", "junk") for way in ("all", "targeted")),
        *(f"models.new.{key}" for key in ("build", "running", "retrain_cost", "lead_time", "enabled")),
        *("vendors.good.enabled", "vendors.junk.enabled", "models.today.running", "models.today.retrain_cost"),
        *("costs.false_positive", "assume.miss", "assume.share"),
        *("discount", "horizon", "volume", "volume.growth", "budget"),
    }


def test_the_far_end_of_every_slider_gives_a_plan(workshop):
    controls = workshop.evaluator.panel.controls.values()
    for half in (0, 1):
        values = {c.key: c.slider.high for c in list(controls)[half::2] if c.slider}
        assert "html" in workshop.post_plan(values)


@pytest.mark.parametrize(
    ("values", "changes"),
    [
        ({"discount": 250}, {"discount": {"low": "5%", "likely": "250%", "high": "250%"}}),
        ({"vendors.good.price.tiers.steps.1.each": 0.9}, None),
        ({"vendors.good.price.rises": 0.5, "horizon": 30}, {"vendors.good.price.rises": 0.005, "horizon": 30}),
        ({"assume.share": 30, "costs.false_positive": 4}, {"assume.share": 0.3, "costs.false_positive": 4}),
        ({"vendors.good.enabled": False, "models.new.enabled": False}, None),
        ({"horizon": None, "volume": None}, None),
        ({"volume": 50, "volume.growth": 80}, {"volume": {"start": 50, "growth": 0.8}}),
        ({"volume": None, "volume.growth": -20}, {"volume": {"start": 150, "growth": -0.2}}),
        ({"budget": 0}, None),
    ],
)
def test_a_case_is_the_what_if_whatever_came_before(workshop, values, changes):
    case, expected = workshop.evaluator.case(values), workshop.plan.what_if(changes or values)
    assert (case.verdict, case.strategies) == (expected.verdict, expected.advisor.strategies)
    assert case.roadmap == expected.advisor.roadmap
    limits = [{name: (v.status, v.negotiation) for name, v in of.vendors.items()} for of in (case, expected.advisor)]
    assert limits[0] == limits[1]


def test_no_budget_is_not_a_budget_of_nothing(plain):
    workshop = WorkshopClient(plain.what_if({"budget": 50}))
    assert "$0 of $0" in text_of(workshop.post_plan({"budget": "0"})["html"])
    assert "no budget set" in workshop.post_plan({"budget": " "})["html"]


def test_a_range_stays_a_range(workshop):
    ranges = workshop.evaluator.source({"discount": 7, "vendors.junk.price.each": 0.5}).ranges()
    assert [(r.low, r.likely, r.high) for r in ranges.values()] in (
        [(0.05, 0.07, 0.15), (0.005, 0.5, 0.5)],
        [(0.005, 0.5, 0.5), (0.05, 0.07, 0.15)],
    )


def test_listed_volumes_scale_together(plain):
    evaluator = CaseEvaluator(plain.what_if({"volume": [100, {"low": 100, "likely": 200, "high": 400}]}))
    assert "horizon" not in evaluator.panel.controls
    assert evaluator.source({"volume": 150}).values["volume"] == [150, {"low": 150, "likely": 300, "high": 600}]


def test_the_last_listed_budget_holds_for_a_longer_horizon(plain):
    evaluator = CaseEvaluator(plain.what_if({"horizon": 24, "budget": [100, 200]}))
    assert evaluator.case({"horizon": 40, "budget.1": 300}).setting.budget == [100, 300, 300, 300]


def test_the_download_runs_from_any_folder_and_the_scenario_is_untouched(workshop, path, tmp_path, monkeypatch):
    before, values = path.read_bytes(), {"discount": 21, "vendors.junk.enabled": False, "volume.growth": 40}
    (tmp_path / "case.yaml").write_bytes(workshop.post("/scenario", {"values": values}).data)
    monkeypatch.chdir(tmp_path)
    assert worlds.npvs(npvplan.plan("case.yaml", jobs=1)) == workshop.npvs(values)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("vendors.junk.price.each", -1, "-1 is negative"),
        ("vendors.good.price.term", 1.5, "whole number of months"),
        ("vendors.good.price.tiers.steps.0.up_to", 0, "out of order"),
        ("vendors.good.enabled", 3, "on or off"),
        ("discount", -150, "not a yearly rate"),
        ("discount", "", "Type a number"),
        ("discount", True, "Type a number"),
        ("discount", float("nan"), "Type a number"),
        ("budget", 10**400, "more than the limit"),
        ("budget", "forty", "not a number"),
        ("budget", "1,500", "1500 or 1.5"),
        ("horizon", 0, "1"),
        ("horizon", 1e9, "3"),
        ("volume.growth", -100, "not a yearly rate"),
    ],
)
def test_a_bad_value_gets_a_message_for_its_field(workshop, key, value, message):
    (error,) = workshop.post_plan({key: value, "models.new.build": 1})["errors"]
    assert error["key"] == key
    assert message in error["message"]
    assert "scenario.yaml" not in error["message"]


@pytest.mark.parametrize(
    "body",
    [
        {"values": {"data.file": 1}},
        {"values": {"discount": None}},
        {"values": {"models.new.learner": "sklearn.svm.SVC"}},
        {"values": {"costs.false_negative": 5}},
        {"values": {"discount": {"low": 0, "likely": 1, "high": 2}}},
        {"values": {"models.today.enabled": False}},
        {"values": [1]},
        {"cases": [{"name": "A", "values": {"seed": 1}}]},
        {"cases": [{"name": "A", "values": {}}] * 2},
        {"cases": [{"name": str(number), "values": {}} for number in range(MOST_CASES + 1)]},
        {"pinned": "no such case"},
        {"changes": {}},
        [],
    ],
)
def test_only_the_panels_numbers_and_switches_get_through(workshop, body):
    assert {workshop.post(route, body).status_code for route in ("/plan", "/read", "/scenario", "/report")} == {400}


@pytest.mark.parametrize("formula", ["amount", "2 * miss", "${HOME}"])
def test_a_typed_formula_never_reaches_the_scenario(workshop, formula):
    (error,) = workshop.post_plan({"costs.false_positive": formula})["errors"]
    assert "not a number" in error["message"]
    assert workshop.post("/scenario", {"values": {"costs.false_positive": formula}}).status_code == 400


def test_a_large_request_is_refused(workshop):
    assert workshop.post("/plan", {"values": {"x" * MOST_BYTES: 1}}).status_code == 413


@pytest.mark.parametrize(
    "origin", [None, "null", "http://elsewhere.test", "http://127.0.0.1:1", "https://127.0.0.1:8765"]
)
def test_a_post_must_come_from_the_workshops_own_page(workshop, origin):
    for route in ("/plan", "/read", "/scenario", "/report", "/stop"):
        assert workshop.post(route, {"values": {}}, origin).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8765"}, 200),
        ({"Host": "elsewhere.test:8765"}, 403),
        ({"Host": "127.0.0.1:1"}, 403),
        ({"Origin": "http://elsewhere.test"}, 403),
    ],
)
def test_a_request_must_name_the_workshop(workshop, headers, status):
    for route in ("/", "/progress", "/static/workshop.js"):
        with workshop.client.get(route, base_url=HOME, headers=headers) as answer:
            assert answer.status_code == status
            assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_pinned_case_shows_what_differs(workshop):
    html = workshop.post_plan({"discount": 30, "vendors.good.enabled": False}, pinned={"discount": 20})["html"]
    old, new = (workshop.plan.what_if(c) for c in ({"discount": 0.2}, {"discount": 0.3, "vendors.good": None}))
    assert "Good on off Discount rate 20% 30%" in text_of(html)
    assert f"Gain {gain_of(old)} {gain_of(new)} -$" in text_of(html)


@pytest.mark.parametrize(
    "values",
    [
        {"discount": "x", "budget": "y"},
        {"discount": "-150", "budget": "y"},
        {"discount": "-150", "vendors.junk.price.each": "-1", "vendors.good.price.tiers.steps.0.up_to": "0"},
        {"vendors.junk.buy.all": False, "horizon": "0"},
    ],
)
def test_every_bad_field_is_named_whichever_check_finds_it(workshop, values):
    errors = workshop.post_plan(values | {"models.new.build": "1"})["errors"]
    assert {error["key"] for error in errors} == values.keys()


@pytest.mark.parametrize(
    ("switch", "bad"),
    [
        ("vendors.junk.enabled", {"vendors.junk.price.each": "-1", "vendors.junk.price.term": "x"}),
        ("vendors.junk.enabled", {"vendors.junk.buy.all": False}),
        ("models.new.enabled", {"models.new.build": "lots"}),
    ],
)
def test_the_fields_of_what_is_switched_off_are_ignored(workshop, switch, bad):
    assert workshop.post_plan(bad)["errors"]
    assert workshop.post_plan(bad | {switch: False})["html"] == workshop.post_plan({switch: False})["html"]


def test_a_named_case_that_cannot_be_planned_is_refused_and_blocks_nothing(workshop):
    answer = workshop.post_plan({"discount": "5"}, pinned={"budget": "forty"})
    (refused,) = answer["refused"]
    assert refused["name"] == "Before" and refused["reason"].startswith("Budget: This is not a number")
    assert "pinned-case" not in answer["html"]


def test_the_scenarios_own_value_typed_another_way_is_no_change(workshop):
    assert workshop.post_plan({"volume": "2k", "discount": "10,0 %"})["name"] == "As written"


def test_a_case_needs_neither_the_whole_result_nor_a_figure(workshop, monkeypatch):
    monkeypatch.setattr("npvplan.Plan.result", property(lambda _: pytest.fail("the page waits for the result")))
    monkeypatch.setattr("matplotlib.figure.Figure.__init__", lambda *_, **__: pytest.fail("the page draws a figure"))
    assert "html" in workshop.post_plan({"discount": "13"}, pinned={"discount": "14"})


def test_fits_are_made_once_for_new_costs_and_can_be_called_off(fits):
    evaluator = CaseEvaluator(
        worlds.plan(output_worlds.small(), {"models.today": {"learner": spies.Counted(), "cost_sensitive": "weights"}})
    )
    assert evaluator.panel.controls["costs.false_positive"].refits
    evaluator.case({"costs.false_positive": 20})
    fits.clear()
    evaluator.case({"costs.false_positive": 20, "discount": 3})
    evaluator.case({"discount": 4})
    assert not fits
    evaluator.close()
    with pytest.raises(FitsCancelled):
        evaluator.case({"costs.false_positive": 30})
    assert not fits


def test_a_busy_port_is_a_users_mistake(plain):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(npvplan.UserError, match=r"in use.*--port"):
        Server(plain, taken.getsockname()[1])


def test_the_command_serves_on_loopback_until_ctrl_c(workshop, path):
    command = [sys.executable, "-m", "npvplan", "workshop", path, "--port", "0", "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            with build_opener(ProxyHandler({})).open(url) as answer:
                assert "A made-up world" in answer.read().decode()
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("url", "kind"),
    [("/static/workshop.js", "text/javascript"), ("/style.css", "text/css"), ("/static/icon.svg", "image/svg+xml")],
)
def test_the_pages_files_keep_their_types_whatever_the_system_says(url, kind, workshop, monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda *_, **__: ("text/plain", None))
    with workshop.client.get(url, base_url=HOME) as response:
        assert (response.status_code, response.mimetype) == (200, kind)
