"""Fills in the sections of the result that hold sentences, from the stages' figures and the report's wording."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from npvplan import result
from npvplan.advice import bridge
from npvplan.advice.claims import Claim, ClaimValue
from npvplan.advice.comparison import Comparison
from npvplan.advice.limits import EACH, SCALE, QuoteItem
from npvplan.advice.negotiation import Negotiator
from npvplan.advice.positions import VendorStatus
from npvplan.advice.prices import listed_price
from npvplan.advice.ranges import Ranges
from npvplan.advice.readings import OtherAnswer
from npvplan.advice.trials import TrialValue
from npvplan.advice.verdict import Judgement
from npvplan.audit.matching import match_rates
from npvplan.audit.trials import trial_coverage
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course
from npvplan.ledger import returns
from npvplan.ledger.accounts import Account, Bill
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.ledger import Ledger
from npvplan.planning.invoices import first_invoice
from npvplan.report.wording import claims as claim_words
from npvplan.report.wording import strategies as strategy_words
from npvplan.report.wording.positions import PositionWords
from npvplan.report.wording.prices import unit_of
from npvplan.report.wording.readings import as_written
from npvplan.report.wording.story import roadmap_in_brief
from npvplan.report.wording.trials import trial_first
from npvplan.report.wording.verdict import reason
from npvplan.roadmap.events import events_of
from npvplan.roadmap.frontier import steps_of
from npvplan.roadmap.routes import Route, Router
from npvplan.scenario import Price, Scenario


def setting(ledger: Ledger, scenario: Scenario) -> result.Setting:
    """Describes the scenario and its periods."""
    horizon, timeline, blocks = ledger.horizon, ledger.history.timeline, ledger.backtest.blocks
    years = horizon.schedule.year[len(horizon) - 1] + 1
    return result.Setting(
        title=scenario.title,
        notes=scenario.notes,
        currency=scenario.currency,
        baseline=ledger.grid.baseline.id,
        form=scenario.costs.form,
        discount=scenario.discount,
        period=scenario.data.period,
        per_year=scenario.per_year,
        timing=scenario.timing,
        projected=scenario.is_projected,
        periods=strategy_words.period_names(ledger.history, len(horizon), scenario.is_projected),
        batches=[timeline.calendar.name(batch) for batch in timeline.scored],
        warm_up=timeline.warm_up,
        records=timeline.own - timeline.first_scored,
        blocks=blocks.count,
        block_kind=blocks.kind,
        budget=None if horizon.budget is None else horizon.budget[:years].tolist(),
        require={name: level for name, level in scenario.require or () if level},
        capacity=scenario.capacity,
        retuned=(retuned := ledger.grid.retuned),
        retuned_rule=ledger.backtest.decisions[ledger.grid.plainest(retuned)].tuned_rule if retuned else None,
        volume=float(horizon.volume.sum() / horizon.coverage.sum()),
        leaves_out_declined=bool(ledger.history.flow.declined.any()),
        waterfalls_cut_to=ledger.grid.waterfalls_cut_to,
    )


def verdict(
    ranges: Ranges,
    advice: Course,
    judgement: Judgement,
    trials: Mapping[str | None, TrialValue],
    roadmap: result.Roadmap,
    scenario: Scenario,
) -> result.Verdict:
    """Describes the choice and the advice, and how sure they are."""
    comparison, choice = ranges.comparison, ranges.comparison.choice
    (spending, p_gain), advised = bridge.spending(ranges, advice), None
    if advice != choice:
        words, by_year = roadmap_in_brief(roadmap.events), [year.total for year in roadmap.years]
        advised = result.AdvisedRoadmap(*words, *comparison.gain(advice, comparison.baseline), by_year)
    gain, interval = comparison.gain(choice, comparison.baseline)
    return result.Verdict(
        choice=choice.id,
        call=judgement.call,
        reason=reason(judgement, trials, comparison.ledger, scenario),
        gain=gain,
        interval=interval,
        runner_up=next((s.id for s in comparison.distinct if not comparison.are_equivalent(s, choice)), None),
        lowest=comparison.lowest.id,
        more_data=judgement.more_data,
        compared_with=[strategy.id for strategy in judgement.compared_with],
        readings=[_reading(doubt, scenario) for doubt in judgement.doubts if isinstance(doubt, OtherAnswer)],
        rule=comparison.ledger.backtest.decisions[choice].tuned_rule,
        unused_periods=comparison.ledger.unused_periods(comparison.account(advice)),
        advice=result.ROADMAP if advised else choice.id,
        roadmap=advised,
        material=comparison.material,
        p_gain=p_gain,
        spending=spending,
        bridge=bridge.bridge(comparison),
        longer_history=trials.get(None),
    )


def _reading(answer: OtherAnswer, scenario: Scenario) -> result.Reading:
    ambiguity, summary = answer.ambiguity, strategy_words.summary(answer.strategy, answer.comparison.ledger, scenario)
    return result.Reading(
        ambiguity.question,
        ambiguity.key,
        as_written(ambiguity),
        answer.strategy.id,
        summary,
        answer.lead,
        answer.is_proven,
    )


def strategies(comparison: Comparison, scenario: Scenario) -> list[result.StrategyResult]:
    """Describes every strategy, from the lowest NPV."""
    p_best = comparison.probability_lowest(scenario.seed)
    return [_strategy(comparison, scenario, strategy, p_best.get(strategy, 0.0)) for strategy in comparison.ranking]


def _strategy(comparison: Comparison, scenario: Scenario, strategy: Strategy, p_best: float) -> result.StrategyResult:
    ledger = comparison.ledger
    account, schedule = ledger.account(strategy), ledger.horizon.schedule
    gain, interval = comparison.gain(strategy, comparison.baseline)
    saved = ledger.baseline.cash - account.cash
    irr, exclusions = returns.internal_rate(saved, schedule), comparison.exclusions(strategy)
    confusion = comparison.confusion(strategy) if scenario.costs.has_two_classes else None
    periods = _period_costs(account, ledger.horizon)
    return result.StrategyResult(
        id=strategy.id,
        summary=strategy_words.summary(strategy, ledger, scenario),
        model=strategy.model,
        npv_cost=account.npv_cost,
        cost=result.CostSplit(schedule.present(account.mistakes), schedule.present(account.data), account.model_cost),
        gain=gain,
        interval=interval,
        p_best=p_best,
        feasible=comparison.is_feasible(strategy),
        eligible=not exclusions,
        excluded=strategy_words.excluded(exclusions),
        irr=irr.rate,
        irr_note=strategy_words.irr_note(irr),
        payback=returns.payback(saved),
        bought={name: round(units, 6) for name, units in account.units.items() if units or name in strategy.vendors},
        precision=confusion.precision if confusion else None,
        recall=confusion.recall if confusion else None,
        confusion=confusion,
        spend_by_year=account.spend_by_year[: schedule.year[len(periods) - 1] + 1].tolist(),
        periods=periods,
        exclusions=exclusions,
        irr_status=irr.status,
        cross_fitted=ledger.backtest.decisions[strategy].spec.history.timeline.is_cross_fitted,
        build=ledger.grid.build_of(strategy.model),
    )


def _period_costs(account: Account, horizon: Horizon) -> list[result.PeriodCost]:
    """The plan's periods, and any after them in which something is still owed."""
    columns = (horizon.padded(horizon.volume), account.mistakes.total, account.data.total, account.model.total)
    rows = np.column_stack([*columns, account.spend.upfront, account.data.upfront])
    last = max(len(horizon) - 1, *np.flatnonzero(account.spend.total)[-1:], 0)
    return [result.PeriodCost(*row) for row in rows[: last + 1].tolist()]


def vendor(negotiator: Negotiator, scenario: Scenario, period_names: list[str], curves: bool) -> result.VendorAdvice:
    """Describes what to pay one vendor. Without `curves`, `demand` and `amounts` are left empty, which is quicker."""
    position, pricing = negotiator.position, negotiator.position.pricing
    terms, ledger, bill = scenario.vendors[pricing.vendor], pricing.comparison.ledger, pricing.bill
    rates, has_amounts = match_rates(ledger.history, pricing.vendor), curves and terms.sells == "rows"
    item = negotiator.item
    figures = item.quoted, negotiator.opening, negotiator.target, negotiator.safe, negotiator.walk_away
    negotiation = result.Negotiation(unit_of(item, terms.unit, scenario.data.period), *figures, item.key)
    return result.VendorAdvice(
        sells=terms.sells,
        unit=terms.unit,
        advice=PositionWords(negotiator, negotiation, scenario, period_names).advice,
        chosen=pricing.is_chosen,
        match_rate=rates.overall,
        match_by_batch=rates.by_batch.rates,
        match_by_outcome=rates.by_outcome.rates,
        quoted=pricing.quoted,
        all_in=_all_in(bill, terms.price),
        best=pricing.best.id,
        bill=ledger.horizon.schedule.present(bill.cash),
        against=pricing.alternative.id,
        worth=pricing.worth,
        walk_away=pricing.walk_away,
        targeted_walk_away=pricing.targeted_walk_away,
        safe_price=pricing.safe_price,
        demand=pricing.demand() if curves else [],
        amounts=pricing.amount_curves(terms.amounts, scenario.sweep.price or [1.0]) if has_amounts else [],
        invoice=first_invoice(*position.first_delivery, ledger.tariffs[pricing.vendor], terms.unit),
        status=position.status,
        negotiation=negotiation,
        coverage=trial_coverage(ledger.history, pricing.vendor),
    )


def with_trial(
    advice: result.VendorAdvice, claim: ClaimValue | None, trial: TrialValue | None, currency: str
) -> result.VendorAdvice:
    """Adds to a tested vendor what a longer trial is worth, and how its claim held up."""
    sentences = [advice.advice]
    if trial and trial.best_option:
        sentences.append(trial_first(trial.best_option))
    if claim:
        sentences.append(claim_words.against_the_data(claim, currency))
    return replace(advice, advice=" ".join(sentences), claim=claim, trial=trial)


def claimed_vendor(claim: Claim, trial: TrialValue, scenario: Scenario) -> result.VendorAdvice:
    """Describes a vendor for which there is only a claim. No limit on its price rests on evidence, so it has none."""
    pricing, purchase = claim.pricing, claim.likely_purchase
    terms, bill, tariff = pricing.vendor, purchase.bill, pricing.comparison.ledger.tariffs[pricing.name]
    item = QuoteItem(terms.price, SCALE if terms.price.tiers or terms.price.fee_formula else EACH)
    unit = unit_of(item, terms.unit, scenario.data.period)
    return result.VendorAdvice(
        sells=terms.sells,
        unit=terms.unit,
        advice=claim_words.advice(claim.value, trial, scenario.currency, scenario.data.period),
        chosen=False,
        match_rate=None,
        match_by_batch={},
        match_by_outcome={},
        quoted=listed_price(tariff, bill),
        all_in=_all_in(bill, terms.price),
        best=pricing.base.strategy.id,
        bill=claim.likely_bill,
        against=pricing.alternative.id,
        worth=claim.value.worth.likely,
        walk_away=None,
        targeted_walk_away=None,
        safe_price=None,
        demand=[],
        amounts=[],
        invoice=first_invoice(pricing.base.strategy, bill, tariff, terms.unit),
        status=VendorStatus.TRY if trial.best else VendorStatus.TOO_DEAR,
        negotiation=result.Negotiation(unit, item.quoted, None, None, None, None, item.key),
        claim=claim.value,
        trial=trial,
        is_claimed=True,
    )


def _all_in(bill: Bill, quote: Price) -> float | None:
    return float(bill.cash.total.sum() / bill.units.sum()) * quote.units_priced if bill.units.any() else None


def roadmap(router: Router, route: Route, period_names: list[str]) -> result.Roadmap:
    """Describes a route as dated steps, with its spending by year."""
    comparison, scenario, account = router.comparison, router.scenario, route.account
    ledger, budget = comparison.ledger, comparison.budget
    schedule, periods, status = account.schedule, _period_costs(account, ledger.horizon), router.status(route)
    spends = zip(schedule.by_year(account.data).tolist(), schedule.by_year(account.model).tolist(), strict=True)
    years = [
        result.YearSpend(year, *spend, None if budget is None else float(budget[year]))
        for year, spend in enumerate(spends)
    ]
    events = [
        result.RoadmapEvent(
            event.period,
            strategy_words.when(event.period, period_names),
            event.kind,
            event.subject,
            strategy_words.event_text(event, ledger.grid, scenario),
        )
        for event in events_of(ledger, route, scenario.is_projected)
    ]
    return result.Roadmap(
        npv_cost=account.npv_cost,
        steps=steps_of(route),
        gain=ledger.baseline.npv_cost - account.npv_cost,
        gain_over_choice=comparison.npv(comparison.choice) - account.npv_cost,
        optimal=route.proven and router.stride == 1,
        note=strategy_words.roadmap_note(status, router.stride, scenario.data.period),
        events=events,
        years=years[: schedule.year[len(periods) - 1] + 1],
        periods=periods,
    )
