"""Words an exported rule: what it says, how much of the policy's gain it keeps, and what it leaves to the reader."""

import textwrap
from decimal import Decimal

import numpy as np

from npvplan.policy.export import Export
from npvplan.policy.quoting import comment, escaped, numeral
from npvplan.policy.rule import Among, Clause, Condition, InRange
from npvplan.policy.share import ENOUGH, Keeps, KeptShare
from npvplan.report.wording.numbers import joined, money, percent, records
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names

_TABLE = "The table `records` has the columns of the history's file, with numbers as numbers and blanks as NULL."
_USE_POLICY = "`plan.policy()` and `npvplan evi` run the policy itself."


def sql_file(export: Export, scenario: Scenario, shown_as: str | None = None) -> str:
    """Returns the query, under a comment that says all that the terminal does."""
    rule = rule_lines(export, Names.of(scenario))
    parts = rule, gain_lines(export, scenario), [*notes(export, scenario, shown_as), _TABLE]
    lines = [escaped(line) for part in parts if part for line in (*part, "")][:-1]
    wrapped = (
        piece
        for line in lines
        for piece in textwrap.wrap(line, 110, subsequent_indent="    ", break_on_hyphens=False) or [""]
    )
    return "\n".join([*map(comment, wrapped), export.query])


def rule_lines(export: Export, names: Names | None = None) -> list[str]:
    """Says the rule, with a line for each clause."""
    rule, names = export.rule, names or Names()
    if not rule.clauses:
        why = "no short rule is expected to pay" if export.kept else "this strategy buys no look-up"
        return [f"Look up no {names.record}: {why}."]
    lines = [_clause(clause, export, names, is_first=not at) for at, clause in enumerate(rule.clauses)]
    barred = {vendor: _barred(vendor, export) for vendor in rule.vendors}
    for reason in filter(None, dict.fromkeys(barred.values())):
        vendors = joined((names.vendor(vendor) for vendor in barred if barred[vendor] == reason), "or")
        lines.append(f"Never use {vendors} when {reason}.")
    return list(map(escaped, lines))


def _clause(clause: Clause, export: Export, names: Names, is_first: bool) -> str:
    vendor = names.vendor(clause.vendor)
    if not clause.conditions:
        return f"Use {vendor} for every {'' if is_first else 'other '}{names.record}."
    parts = [_condition(condition, condition.column in export.yes_no) for condition in clause.conditions]
    start = "Use" if is_first else "Otherwise, use"
    has_or = any(" or " in part for part in parts)
    return f"{start} {vendor} when {(', and ' if has_or else ' and ').join(parts)}."


def _barred(vendor: str, export: Export) -> str:
    layout = export.layout.vendors[vendor]
    reasons = [f"{name} is blank" for name in layout.match]
    if layout.fills_gaps:
        reasons.append(f"{joined(layout.types)} {'is' if len(layout.types) == 1 else 'are'} already known")
    return joined(reasons, "or")


def _condition(condition: Condition, is_yes_no: bool) -> str:
    if condition.takes_no_value or condition.takes_all_values:
        return f"{condition.column} is {'blank' if condition.takes_no_value else 'not blank'}"
    values = _words(condition) if isinstance(condition, Among) else _range(condition, is_yes_no)
    return f"{condition.column} is {'blank or ' if condition.or_blank else ''}{values}"


def _words(condition: Among) -> str:
    words = joined((f'"{word}"' for word in sorted(condition.words)), "or")
    return f"any word but {words}" if condition.is_negated else words


def _range(span: InRange, is_yes_no: bool) -> str:
    if is_yes_no:
        return "yes" if span.high >= 1 else "no"
    if span.low == -np.inf:
        return f"at most {_exactly(span.high)}"
    if span.high == np.inf:
        return f"at least {_exactly(span.low)}"
    return _exactly(span.low) if span.low == span.high else f"between {_exactly(span.low)} and {_exactly(span.high)}"


def _exactly(number: float) -> str:
    return f"{Decimal(numeral(number)):,f}"


def gain_lines(export: Export, scenario: Scenario) -> list[str]:
    """Says how much of the policy's gain the rule keeps, and what that was measured on."""
    if (kept := export.kept) is None:
        return (
            ["This is just what the strategy does first, so the rule loses none of its gain."]
            if export.rule.clauses
            else []
        )
    rule, policy = (_gain(gain, scenario) for gain in (kept.rule_gain, kept.policy_gain))
    names = Names.of(scenario)
    tested = records(kept.records, names, "later" if kept.are_later else "")
    tested += "" if kept.are_later else " of a cross-fitted trial"
    return [
        _judged(kept, names),
        f"On {tested} that it was not fitted on, the rule looked up {percent(kept.rule_asks)} and {rule} a "
        f"{scenario.data.period}. The policy looked up {percent(kept.policy_asks)} and {policy}.",
        "Both are set against the same model without those look-ups, after their bills and before fixed fees.",
    ]


def _gain(gain: float, scenario: Scenario) -> str:
    return f"{'lost' if gain < 0 else 'gained'} {money(abs(gain), scenario.currency)}"


def _judged(kept: KeptShare, names: Names) -> str:
    if kept.status is Keeps.NO_GAIN_SHOWN:
        return (
            f"No share of the gain can be given: the {names.records} that were held back are too few to show that the "
            "policy itself gains, or its gain is too small. The rule is unproven."
        )
    if kept.share is None or kept.interval is None:
        return (
            f"No share of the gain can be given: the gains on the {names.records} that were held back are too noisy to "
            f"compare. The rule is unproven, and may keep well under {ENOUGH:.0%}."
        )
    share = min(kept.share, ENOUGH - 0.01) if kept.status is Keeps.TOO_LITTLE else kept.share  # never rounded up to it
    keeps = f"{share:.0%} of the policy's gain (90% interval {kept.interval[0]:.0%} to {kept.interval[1]:.0%})"
    if kept.status is Keeps.TOO_LITTLE:
        found = f"keeps only {keeps}" if share > 0 else "keeps none of the policy's gain"
        luck = ", though bad luck could explain that" if kept.interval[1] >= ENOUGH else ""
        return f"The rule {found}, which is under {ENOUGH:.0%}{luck}. {_USE_POLICY}"
    doubt = f" It could be under {ENOUGH:.0%}." if kept.status is Keeps.PROBABLY_ENOUGH else ""
    luck = " Do not count on more than 100%." if round(share, 2) > 1 else ""
    return f"The rule keeps {keeps}.{doubt}{luck}"


def notes(export: Export, scenario: Scenario, shown_as: str | None = None) -> list[str]:
    """Says which strategy the rule is for, and what of it the rule does not do. `shown_as` names the strategy."""
    names, in_words = Names.of(scenario), f", which is {shown_as}" if shown_as else ""
    lines = [f"The strategy is {export.strategy.id}{in_words}."]
    if labelled := [f"`{name}` for {names.vendor(name)}" for name in export.rule.vendors if names.vendor(name) != name]:
        lines.append(f"The SQL writes {joined(labelled)}.")
    if export.asked_before:
        earlier = joined(map(names.vendor, export.asked_before))
        lines.append(f"The rule comes after {earlier}, which is asked about every {names.record}.")
    if export.asked_after:
        counted = ", and the gain above counts that" if export.kept else ""
        later = joined(map(names.vendor, export.asked_after), "or")
        lines.append(f"This is only the first look-up. The policy may then ask {later}{counted}. {_USE_POLICY}")
    if export.kept and export.rule.clauses:
        lines.append("The rule only picks the look-ups. The gain needs the policy's `decide` to act on their answers.")
    if export.left_out:
        lines.append(f"The policy also reads {joined(export.left_out)}, which standard SQL cannot spell out briefly.")
    if export.kept:
        shares = {vendor: scenario.vendors[vendor].explore for vendor in export.strategy.policy.targeted_vendors}
        if drawn := [f"{percent(share)} for {names.vendor(vendor)}" for vendor, share in shares.items() if share]:
            lines.append(f"The plan also looks up a random share, to keep learning: {joined(drawn)}. Draw it yourself.")
    return list(map(escaped, lines))
