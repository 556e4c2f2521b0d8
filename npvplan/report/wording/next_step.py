"""Words for the one thing to do first, once the plan is agreed."""

from npvplan.advice.trials import TrialOption
from npvplan.report.wording.numbers import count, joined, records, sentence
from npvplan.report.wording.terms import VendorTerms
from npvplan.report.wording.trials import paying
from npvplan.result import RoadmapEvent, Setting, StrategyResult, VendorAdvice, Verdict
from npvplan.roadmap.events import EventKind


def next_step(
    setting: Setting, verdict: Verdict, strategies: dict[str, StrategyResult], vendors: dict[str, VendorAdvice]
) -> str:
    """Says what comes first: settling a doubt, a trial that the plan should wait for, or its first commitment."""
    if verdict.must_be_settled:
        return "Have the doubt about the inputs settled, before you commit to anything."
    trials = {None: verdict.longer_history} | {name: vendor.trial for name, vendor in vendors.items()}
    if holding_up := paying({name: trial for name, trial in trials.items() if trial and trial.holds_up_advice}):
        return _finding_out(*holding_up[0], setting)
    finding_out = [_finding_out(*found, setting) for found in paying(trials)[:1]]
    changes = [event for event in verdict.steps if event.subject != setting.baseline or event.period]
    if not (events := [event for event in changes if event.kind is not EventKind.SWITCH] or changes):
        return next(iter(finding_out), "Nothing needs to change.")
    due = [event for event in events if event.period == events[0].period]
    action = joined(event.text for event in due)
    switches = [event for event in changes if event.kind is EventKind.SWITCH and event not in due]
    # A free change that is due now is named too. Any other only puts to work what is being signed or built.
    paid_today = strategies[setting.baseline].cost.paid
    now = [event.text for event in switches if not event.period and strategies[event.subject].cost.paid <= paid_today]
    if due[0].period:
        action = f"for now, {now[0]}. Then, {due[0].when}, {action}" if now else f"{due[0].when}, {action}"
    elif now:
        action = f"{action}. Also {now[0]}"
    openings = filter(None, (_opening(event, setting, vendors) for event in due))
    return " ".join([sentence(action), *openings, *finding_out])


def _finding_out(vendor: str | None, option: TrialOption, setting: Setting) -> str:
    names = setting.names
    if vendor is None:
        return f"Wait for {count(option.new_batches, f'more {setting.period}')} of {names.records}, and plan again."
    return f"Try {names.vendor(vendor)} on {records(option.records, names)}, and plan again with the answers."


def _opening(event: RoadmapEvent, setting: Setting, vendors: dict[str, VendorAdvice]) -> str | None:
    if event.kind not in (EventKind.SIGN, EventKind.RENEW):
        return None
    terms = VendorTerms(vendors[event.subject], setting.currency)
    if (opening := terms.figures.opening) is None:
        return None
    return f"For {setting.names.vendor(event.subject)}, open the talks at {terms.price(opening)} {terms.basis}."
