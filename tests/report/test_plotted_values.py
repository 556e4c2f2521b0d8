"""Each figure plots the values of the result. Those of claims, trials and waterfalls are tested with their subjects."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from report_worlds import buying, earning, growing

from npvplan.report.figures import View, charts
from npvplan.report.wording.amounts import Amounts

# A plan in profit shows each cost with the other sign.
both_signs = pytest.mark.parametrize(("plan", "sign"), [(buying, 1), (earning, -1)])


def axes_of(result, name):
    return charts(View(result))[name].figure().axes


def spans(axes):
    """Where each level bar starts and ends."""
    return [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in axes.patches]


def dots(axes):
    return [point for found in axes.collections for point in found.get_offsets().tolist()]


def labels(axes):
    """The name and the value of each row."""
    texts = [" ".join(text.get_text().split()) for text in axes.figure.texts[2:]]
    return list(zip(texts[::2], texts[1::2], strict=False))


@pytest.mark.parametrize("plan", [buying, earning, growing])
def test_the_bridge_runs_end_to_end_to_the_advice_and_its_labels_add_up(plan):
    verdict, [axes] = plan().result.verdict, axes_of(plan().result, "bridge")
    advice = verdict.roadmap or verdict
    reached = [0, *np.cumsum([step.gain for step in verdict.bridge if step.gain])]
    if verdict.roadmap:
        reached.append(advice.gain)
    assert_allclose(spans(axes), [*pairwise(reached), (0, advice.gain)], atol=1e-6)
    assert_allclose(axes.lines[-1].get_xdata(), advice.interval)
    *parts, total = (float(value.replace(",", "").replace("$", "").replace("£", "")) for _, value in labels(axes))
    assert sum(parts) == total == Amounts.of(plan().result.setting, verdict).rounded(advice.gain)


def test_the_gains_are_dots_on_their_intervals_under_their_names():
    result = buying().result
    [axes], lines = axes_of(result, "gains"), View(result).leading(10)
    drawn = [tuple(line.get_xdata()) for line in axes.lines if line.get_marker() not in ("<", ">")]
    assert drawn == [part for line in lines for part in (tuple(line.interval), (line.gain,))]
    assert all(name.startswith(line.shown_as) for (name, _), line in zip(labels(axes), lines, strict=True))


@both_signs
def test_the_costs_stack_the_three_parts(plan, sign):
    [axes], lines = axes_of(plan().result, "costs"), View(plan().result).leading(10)
    for stack, line in zip(axes.collections[1:], lines, strict=True):
        sizes = [path.vertices[2, 0] - path.vertices[0, 0] for path in stack.get_paths()]
        assert_allclose(sizes, sign * np.array([line.cost.misprediction, line.cost.data, line.cost.model]), atol=1e-6)


@both_signs
def test_the_heatmap_has_each_strategys_npv_at_each_price_and_boxes_the_choice(plan, sign):
    result = plan().result
    [axes], ids = axes_of(result, "heatmap"), {line.shown_as: line.id for line in result.strategies}
    rows = [ids[" ".join(label.get_text().split())] for label in axes.get_yticklabels()]
    costs = {(row.strategy, row.price): row.npv_cost for row in result.by_price.rows}
    expected = [costs[name, price] for name in rows for price in (0, 1, 4)]
    assert_allclose(axes.collections[0].get_array().ravel(), expected)
    written = [float(text.get_text().replace("k", "e3")) for text in axes.texts]
    assert_allclose(written, sign * np.array(expected), rtol=0.01)
    assert [rows[box.get_y()] for box in axes.patches[::2]] == [winner.choice for winner in result.by_price.winners]


def test_the_winners_are_the_choices_of_the_sweep():
    result = buying().result
    [axes] = axes_of(result, "winners")
    names = dict(" ".join(text.get_text().split()).split(": ") for text in axes.figure.legends[0].get_texts())
    # The swept factor of 5 is the plan's own, so it has no second row.
    winners = sorted(result.winners, key=lambda winner: (-winner.cost_factor, winner.price))
    expected = [result.strategy(winner.choice).shown_as for winner in winners]
    assert [names[text.get_text()[0]] for text in axes.texts] == expected and len(set(expected)) > 1


def test_demand_has_the_gain_and_the_units_at_each_price_and_marks_the_limits():
    vendor = buying().result.vendors["zzgood"]
    terms = vendor.negotiation
    for axes, part in zip(axes_of(buying().result, "demand:zzgood"), ("gain", "units"), strict=True):
        curve, *marks = axes.lines
        assert_allclose(curve.get_xydata(), [(point.price, getattr(point, part)) for point in vendor.demand])
        assert [mark.get_xdata()[0] for mark in marks] == [terms.safe, terms.quote, terms.walk_away]


def test_the_match_rates_are_by_batch():
    result = buying().result
    vendor = replace(result.vendors["zzgood"], match_by_batch={"Jan": 0.9, "Feb": 0.4, "Mar": 0.7})
    [axes] = axes_of(replace(result, vendors=result.vendors | {"zzgood": vendor}), "matches:zzgood")
    assert axes.lines[0].get_xydata().tolist() == [[0, 0.9], [1, 0.4], [2, 0.7]]


@both_signs
def test_the_amounts_have_a_line_for_each_price(plan, sign):
    curves, [axes] = plan().result.vendors["zzrows"].amounts, axes_of(plan().result, "amounts:zzrows")
    for line, curve in zip(axes.lines[1:], curves, strict=True):
        assert_allclose(line.get_xydata().T, [curve.amounts, sign * np.array(curve.npv_costs)])
    assert [x for x, _ in dots(axes)] == [curve.best for curve in curves]


def test_the_factors_measure_each_amount_from_buying_none():
    result = buying().result
    ids = result.vendors["zzrows"].amounts[0].strategies
    costs = {(row.cost_factor, row.price, row.strategy): row.npv_cost for row in result.sweep}
    for axes, factor in zip(axes_of(result, "factors:zzrows"), (2, 5), strict=True):
        for line, price in zip(axes.lines[1:], sorted({row.price for row in result.sweep}), strict=True):
            assert_allclose(line.get_ydata(), [costs[factor, price, one] - costs[factor, price, ids[0]] for one in ids])


@both_signs
def test_a_build_breaks_even_where_its_line_meets_the_rivals(plan, sign):
    result = plan().result
    model, [axes] = result.models["zznew"], axes_of(result, "max_budget:zznew")
    own, rival = (sign * result.strategy(name).npv_cost for name in (model.best, model.against))
    assert_allclose(dots(axes), [(model.build, own), (model.max_budget, rival)])
    assert_allclose(np.interp([model.build, model.max_budget], *axes.lines[1].get_xydata().T), [own, rival])


@both_signs
def test_aging_has_a_line_for_each_model(plan, sign):
    result = plan().result
    expected = [sign * np.array(result.aging[name]) for name in View(result).models]
    assert_allclose([line.get_ydata() for line in axes_of(result, "aging")[0].lines], expected)


def test_targeting_has_its_curve_its_point_and_its_tenths():
    result = buying().result
    found, [axes], [tenths] = (
        result.targeting["zzgood"],
        *(axes_of(result, f"{k}:zzgood") for k in ("targeting", "deciles")),
    )
    at_random, targeted = (line.get_xydata() for line in axes.lines)
    assert_allclose(at_random, [(point.share, point.at_random) for point in found.curve])
    assert_allclose(targeted, [(point.share, point.targeted) for point in found.curve])
    assert dots(axes) == [[found.share_bought, found.saved]]
    expected = [getattr(tenth, part) for part in ("promised", "realised") for tenth in found.deciles]
    assert_allclose([bar.get_height() for bar in tenths.patches], expected)


def test_the_roadmaps_timeline_spending_and_frontier():
    result = growing().result
    [timeline], [spend], [frontier] = (axes_of(result, name) for name in ("timeline", "spend", "frontier"))
    assert spans(timeline) == [(-0.5, 15.5), (15.5, 23.5), (15.5, 23.5)]
    assert [bar.get_height() for bar in spend.patches] == [0, 32_000, 0, 0]
    assert [line.get_ydata()[0] for line in spend.lines] == [50_000, 60_000]
    assert dots(frontier) == [[point.budget, point.gain] for point in result.frontier.points]


@both_signs
def test_the_tornado_reaches_from_the_likely_npv_to_each_end(plan, sign):
    result = plan().result
    [axes], bound = axes_of(result, "tornado"), result.bounds[0]
    likely = sign * result.strategy(result.verdict.choice).npv_cost
    assert_allclose(sorted(spans(axes)), sorted((likely, sign * end) for end in (bound.low, bound.high)))
    assert labels(axes)[0][0] == "the loss on a bad loan"


def test_the_trade_off_has_its_curve_and_the_choice():
    result = buying().result
    [axes], choice = axes_of(result, "trade_off"), result.strategy(result.verdict.choice)
    assert_allclose(axes.lines[0].get_xydata().T, [result.trade_off.recall, result.trade_off.precision])
    assert dots(axes)[0] == [choice.recall, choice.precision]


@both_signs
def test_the_groups_have_a_bar_for_today_and_one_for_the_choice(plan, sign):
    result = plan().result
    [axes], costs = axes_of(result, "groups:kind"), {(g.strategy, g.value): g.misprediction for g in result.groups}
    values = [value for value, _ in labels(axes)]
    expected = [
        sign * costs[name, value] for name in (result.setting.baseline, result.verdict.choice) for value in values
    ]
    assert sorted(values) == ["a", "b", "c"]
    assert_allclose([bar.get_width() for bar in axes.patches], expected)
