"""Words for an input that can be read in two ways: both answers, and the key that settles it."""

from npvplan.advice.readings import YEARS_COMPARED, Ambiguity, OtherAnswer, Question
from npvplan.decision.strategies import Strategy
from npvplan.history.coverage import TrialBasis
from npvplan.ledger.ledger import Ledger
from npvplan.report.wording.numbers import count, figure, joined, money, percent, records
from npvplan.report.wording.strategies import summary
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names

LONGER = f"{joined(map(str, YEARS_COMPARED), 'or')} years"


def as_written(ambiguity: Ambiguity) -> str:
    """Spells the key's value under the other reading, as it would stand in the scenario."""
    value = ambiguity.values[0]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{{share: {figure(100 * value['share'], 4)}%}}" if isinstance(value, dict) else str(value)


def other_answer(answer: OtherAnswer, ledger: Ledger, choice: Strategy, scenario: Scenario) -> str:
    """Says what can be read in two ways, what to do under each reading, and how to settle it."""
    return " ".join(both_answers(answer, ledger, choice, scenario))


def both_answers(answer: OtherAnswer, ledger: Ledger, choice: Strategy, scenario: Scenario) -> tuple[str, str]:
    """Returns the same in two parts: the readings with their answers, and what to write in the scenario."""
    ambiguity, ours, names = answer.ambiguity, summary(choice, ledger, scenario), Names.of(scenario)
    theirs = summary(answer.strategy, answer.comparison.ledger, scenario)
    if not answer.is_proven:
        theirs = f"it may pay to {theirs}, though the trial is then too small to prove it"
    elif answer.lead is not None:
        span = " over a year" if ambiguity.question is Question.LONGER_PLAN else ""
        theirs += f", which is {money(answer.lead, scenario.currency, short=True)} better{span}"
    vendor, settle = names.vendor(str(ambiguity.vendor)), f"Set `{ambiguity.key}` to say which"
    match ambiguity.question:
        case Question.ONLY_MATCHES_SENT:
            return (
                f"There is a row from {vendor} for only {percent(ambiguity.values[0]['share'])} of the "
                f"{names.records}. If the others were misses, as the figures assume, {ours}. "
                f"If they were never sent, {theirs}.",
                f"{settle}: `all`, or `{as_written(ambiguity)}`.",
            )
        case Question.ALL_SENT:
            by_outcome = ledger.history.lookups[str(ambiguity.vendor)].coverage.basis is TrialBasis.MATCHES_ONLY
            seen = "depend strongly on the outcome" if by_outcome else "stop well before the history ends"
            return (
                f"The matches of {vendor} {seen}. If the other {names.records} were never sent, as the figures assume, "
                f"{ours}. If they were sent and not found, {theirs}.",
                f"{settle}: `all`, or the records that were sent.",
            )
        case Question.SAME_DAY:
            assumed, other = ("after", "before") if ambiguity.values[0] else ("before", "after")
            return (
                f"The rows of {vendor} are dated only by day. If each came {assumed} that day's decisions, as the "
                f"figures assume, {ours}. If it came {other} them, {theirs}.",
                f"{settle}: `yes` if a row is known on its own day, and otherwise `no`.",
            )
        case Question.BLANKS_UNKNOWN if not ledger.history.flow.declined.any():
            return (
                f"The history looks as if it holds only the {names.records} that today's decision approved. If the "
                f"others were left out, as the figures assume, {ours}. If none was, {theirs}.",
                f"{settle}: `declined` or `unknown`.",
            )
        case Question.BLANKS_UNKNOWN:
            return (
                f"The outcome of {records(ledger.history.flow.blank_outcomes, names)} is blank. If today's rule turned "
                f"them away, as the figures assume, {ours}. If they are like the others, {theirs}.",
                f"{settle}: `declined` or `unknown`.",
            )
    return (
        f"The figures cover only the {count(len(ledger.horizon), scenario.data.period)} that could be scored, over "
        f"which it is best to {ours}. Over {LONGER}, {theirs}.",
        "Set `horizon` to the periods that you are deciding for.",
    )
