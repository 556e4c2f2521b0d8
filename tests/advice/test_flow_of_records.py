"""The flow down a waterfall adds up to the ledger's own figures."""

import pytest
from worlds import lines, plan, two_vendors, waterfall_by_hand

from npvplan.advice.flow import flow_of

NAME = "today+cheap>dear"


@pytest.fixture(scope="module")
def priced():
    return plan(two_vendors(cheap={"price": {"each": 0.4, "per": "hit"}}))


def flow_and_line(found, name=NAME):
    comparison = found.advisor.comparison
    (strategy,) = (one for one in comparison.strategies if one.id == name)
    return flow_of(comparison.ledger, strategy), lines(found)[name]


def test_the_worked_example():
    flow = plan(waterfall_by_hand(with_files=True)).advisor.waterfall
    assert (flow.strategy, flow.records, flow.unasked) == (NAME, 1000, 8000)
    assert [(s.vendor, s.reached, s.asked, s.direct, s.hits, s.cost, s.saved) for s in flow.steps] == [
        ("cheap", 1000, 1000, 1000, 500, 500 * 1, 4000),
        ("dear", 1000, 500, 0, 500, 500 * 5, 4000),
    ]


CASES = {
    "as replayed": {},
    "projected": {"horizon": 30, "volume": {"start": 500, "growth": 0.3}, "vendors.dear.price.included": 50},
    "fees": {"horizon": 6, "vendors.dear.price": {"each": 3, "setup": 90, "licence": 50, "minimum": 99, "term": 9}},
    "capacity": {"capacity": 80},
    "projected capacity": {"capacity": 80, "horizon": 6, "vendors.cheap.price.rises": 0.5},
    "costs by period": {"costs.false_negative": "50 + 9 * period"},
    "a late first vendor": {"horizon": 8, "vendors.cheap.price.lead_time": 3},
    "a late last vendor": {"vendors.dear.price.lead_time": 2},
    "a sampled trial": {"vendors.dear.trial": {"sent": "amount > 100"}},
    "a late sampled trial": {"vendors.dear.trial": {"sent": "amount > 100"}, "vendors.cheap.price.lead_time": 1},
    "a rule": {"models.today": {"decision": "x > 1"}},
}


@pytest.mark.parametrize("case", CASES)
def test_the_steps_add_up_to_the_bills_and_to_the_fall_in_mistakes(priced, case):
    found, model = priced.what_if(CASES[case]), "today-retuned" if case == "a rule" else "today"
    flow, line = flow_and_line(found, f"{model}+cheap>dear")
    cheap, dear = flow.steps
    assert flow.cost == pytest.approx(line.cost.data)
    assert flow.unasked == pytest.approx(lines(found)[model].cost.misprediction)
    assert flow.saved == pytest.approx(flow.unasked - line.cost.misprediction) and flow.saved > 0
    assert {"cheap": cheap.hits, "dear": dear.asked} == pytest.approx(line.bought)
    assert cheap.reached == pytest.approx(sum(period.records for period in line.periods[cheap.first_period :]))
    assert 0 < cheap.hits < cheap.asked == cheap.direct and 0 < dear.direct < dear.asked <= dear.reached
    if not dear.first_period:
        assert dear.reached == pytest.approx(cheap.asked + dear.direct)


def test_a_step_that_is_skipped_costs_and_saves_nothing(priced):
    found = priced.what_if({"vendors.cheap.price.each": 1000, "vendors.cheap.explore": 0, "vendors.dear.explore": 0})
    (cheap, dear), alone = flow_and_line(found)[0].steps, lines(found)["today+dear:targeted"]
    assert (cheap.asked, cheap.cost, cheap.saved) == (0, 0, 0)
    assert dear.reached == dear.asked == dear.direct == alone.bought["dear"]
    assert dear.net == pytest.approx(alone.gain)


@pytest.mark.parametrize("incumbent", ["cheap", "dear"])
def test_an_incumbent_counts_as_a_step_from_the_end_of_its_contract(incumbent):
    """Each of the last two months is the worked example. In the first, the incumbent is bought for all."""
    found = plan(waterfall_by_hand(with_files=True), {"horizon": 3, f"vendors.{incumbent}.current": {"ends_in": 1}})
    flow, line = flow_and_line(found)
    assert [(step.asked, step.cost, step.saved) for step in flow.steps] == [(2000, 1000, 8000), (1000, 5000, 8000)]
    early = {step.vendor: step.cost_for_all for step in flow.steps}
    assert early == {"cheap": 0, "dear": 0} | {incumbent: {"cheap": 500, "dear": 5000}[incumbent]}
    assert flow.cost + early[incumbent] == line.cost.data
    assert found.verdict.gain > 0


def test_it_follows_the_choice_or_else_the_best_waterfall_that_is_an_option():
    found = plan(waterfall_by_hand(with_files=True))
    assert found.advisor.waterfall.strategy == found.verdict.choice == NAME
    passed_over = found.what_if({"vendors.cheap.price.setup": 2500})
    assert passed_over.verdict.choice == "today+dear" and passed_over.advisor.waterfall.strategy == NAME


@pytest.mark.parametrize("changes", [{"combine": 1}, {"budget": 1}, {"vendors.dear.price.lead_time": 9}])
def test_there_is_no_flow_without_a_waterfall_that_could_be_run(priced, changes):
    assert priced.what_if(changes).advisor.waterfall is None
