"""Words for the one thing to do first, once the plan is agreed."""

from npvplan.advice.trials import TrialOption
from npvplan.report.wording.numbers import count, joined, records, sentence
from npvplan.report.wording.terms import VendorTerms
from npvplan.report.wording.trials import paying
from npvplan.result import RoadmapEvent, Setting, VendorAdvice, Verdict
from npvplan.roadmap.events import EventKind


def next_step(setting: Setting, verdict: Verdict, vendors: dict[str, VendorAdvice]) -> str:
    """Says what comes first: settling a doubt, a trial that is worth its cost, or else the plan's first commitment."""
    if verdict.must_be_settled:
        return "Have the doubt about the inputs settled, before you commit to anything."
    tested = {name: vendor.trial for name, vendor in vendors.items() if not vendor.is_claimed}
    if longer := paying({None: verdict.longer_history} | tested):
        return _finding_out(*longer[0], setting)
    commitments = [event for event in verdict.steps if event.kind is not EventKind.SWITCH]
    changes = [event for event in verdict.steps if event.subject != setting.baseline]
    first = paying({name: vendor.trial for name, vendor in vendors.items() if vendor.is_claimed})
    if first and not any(event.period == 0 for event in commitments):
        return _finding_out(*first[0], setting)
    if not (events := commitments or changes):
        return "Nothing needs to change."
    due = [event for event in events if event.period == events[0].period]
    text = sentence(f"{due[0].when}, {joined(event.text for event in due)}")
    return " ".join([text, *filter(None, (_opening(event, setting, vendors) for event in due))])


def _finding_out(vendor: str | None, option: TrialOption, setting: Setting) -> str:
    names = setting.names
    if vendor is None:
        return f"Wait for {count(option.new_batches, f'more {setting.period}')} of {names.records}, and plan again."
    return f"Try {names.vendor(vendor)} on {records(option.records, names)} that it has not seen, and then plan again."


def _opening(event: RoadmapEvent, setting: Setting, vendors: dict[str, VendorAdvice]) -> str | None:
    if event.kind not in (EventKind.SIGN, EventKind.RENEW):
        return None
    terms = VendorTerms(vendors[event.subject], setting.currency)
    if (opening := terms.figures.opening) is None:
        return None
    return f"For {setting.names.vendor(event.subject)}, open the talks at {terms.price(opening)} {terms.basis}."
