"""Fills in the verdict: the advice with its steps and its spending, and how sure it is."""

from collections.abc import Mapping

from npvplan import result
from npvplan.advice import bridge
from npvplan.advice.comparison import Comparison
from npvplan.advice.ranges import Ranges
from npvplan.advice.readings import OtherAnswer
from npvplan.advice.trials import TrialValue
from npvplan.advice.verdict import Judgement
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course, strategies_of
from npvplan.planning import entries
from npvplan.report.wording import strategies as strategy_words
from npvplan.report.wording.amounts import Amounts, rounding_step
from npvplan.report.wording.readings import as_written
from npvplan.report.wording.story import roadmap_in_brief
from npvplan.report.wording.verdict import CallWords
from npvplan.roadmap.routes import Route, Router
from npvplan.scenario import Scenario


def verdict(
    ranges: Ranges,
    advice: Course,
    judgement: Judgement,
    trials: Mapping[str | None, TrialValue],
    setting: result.Setting,
    router: Router,
) -> result.Verdict:
    """Describes the choice and the advice, and how sure they are."""
    comparison, choice, scenario = ranges.comparison, ranges.comparison.choice, router.scenario
    (spending, p_gain), advised, ledger = bridge.spending(ranges, advice), None, comparison.ledger
    account = comparison.account(advice)
    taken = ledger.rollout(advice) if isinstance(advice, Strategy) else list(advice)
    steps = entries.dated_events(ledger, Route(taken, account, account, proven=False), scenario, setting.periods)
    years = entries.spend_by_year(account, comparison)
    if advice != choice:
        words, by_year = roadmap_in_brief(steps, setting.names), [year.total for year in years]
        advised = result.AdvisedRoadmap(
            *words,
            *comparison.gain(advice, comparison.baseline),
            by_year,
            _added(comparison, advice, setting),
            comparison.gain(advice, choice)[1],
        )
    gain, interval = comparison.gain(choice, comparison.baseline)
    runner_up = next((s for s in comparison.distinct if not comparison.are_equivalent(s, choice)), None)
    shown = [(advised.interval if advised else interval), *([spending.interval] if spending else [])]
    step = rounding_step(shown) or rounding_step([comparison.gain(runner_up or choice, choice)[1]])
    amounts = Amounts(scenario.currency, step, setting.in_profit)
    reasons = list(CallWords(judgement, trials, ledger, scenario, amounts).reasons())
    return result.Verdict(
        choice=choice.id,
        call=judgement.call,
        reason=" ".join(reason.text for reason in reasons),
        gain=gain,
        interval=interval,
        runner_up=runner_up.id if runner_up else None,
        lowest=comparison.lowest.id,
        more_data=judgement.more_data,
        compared_with=[strategy.id for strategy in judgement.compared_with],
        readings=[_reading(doubt, scenario) for doubt in judgement.doubts if isinstance(doubt, OtherAnswer)],
        rule=comparison.ledger.backtest.decisions[choice].tuned_rule,
        unused_periods=comparison.ledger.unused_periods(account),
        advice=result.ROADMAP if advised else choice.id,
        roadmap=advised,
        material=comparison.material,
        p_gain=p_gain,
        spending=spending,
        bridge=bridge.bridge(comparison),
        longer_history=trials.get(None),
        steps=steps,
        years=years,
        grounds=list(dict.fromkeys(reason.plain for reason in reasons)),
        to_settle=[reason.to_settle for reason in reasons if reason.to_settle],
        must_be_settled=judgement.doubts_the_inputs,
        held_back=_held_back(router, advice),
        floors_needing_it=comparison.floors_missed(comparison.best_free) if spending else [],
        rounded_to=step,
    )


def _added(comparison: Comparison, advice: Course, setting: result.Setting) -> list[str]:
    """The names of the models and the vendors that a roadmap pays for, and the choice does not."""
    (vendors, models), (chosen_vendors, chosen_models) = map(comparison.pays_for, (advice, comparison.choice))
    new_models = sorted(models - chosen_models - {comparison.baseline.model})
    new_vendors = sorted(vendors - chosen_vendors - comparison.grid.incumbents)
    return [*map(setting.names.model, new_models), *map(setting.names.vendor, new_vendors)]


def _held_back(router: Router, advice: Course) -> result.HeldBack | None:
    """What would be done with no budget, if that does not fit, and is materially better or signs sooner."""
    comparison = router.comparison
    if comparison.budget is None:
        return None
    unlimited = comparison.with_budget(None).choice if advice == comparison.choice else tuple(router.unlimited.steps)
    ours, theirs = (comparison.account(course).bills for course in (advice, unlimited))
    new = (vendor for vendor in ours if vendor in theirs and vendor not in comparison.grid.incumbents)
    delays = [vendor for vendor in new if theirs[vendor].first < ours[vendor].first]
    gain = comparison.npv(advice) - comparison.npv(unlimited)
    if comparison.affords(unlimited) or gain <= (0 if delays else comparison.material):
        return None
    return result.HeldBack(strategies_of(unlimited)[-1].id, gain, delays)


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
