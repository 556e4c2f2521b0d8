"""Prints a result, or a brief, in the terminal."""

from npvplan.evidence.paired import Interval
from npvplan.report.console import say, table
from npvplan.report.wording.advice import THE_ROADMAP, choice_label, roadmap_beats_choice, spend_by_year
from npvplan.report.wording.numbers import figure, money
from npvplan.report.wording.sections import Section
from npvplan.report.wording.story import Story, dated_steps
from npvplan.report.wording.waterfall import HEADERS, HEADING, WaterfallWords
from npvplan.result import AuditEntry, Result

_MOST_STRATEGIES = 8


def show_plan(result: Result) -> None:
    """Prints the verdict, the leading strategies, the vendors, the roadmap and the audit."""
    story = Story.of(result.setting, result.verdict, result.strategies, result.vendors)
    say(story.decision, "bold")
    for text in story.sentences[1:]:
        say(text)
    say()
    _strategies(result)
    _waterfall(result)
    if others := [f"{name}: {v.advice}" for name, v in result.vendors.items() if not v.is_in_plan(result.verdict)]:
        say("\n" + "\n".join(others))
    if (factor := result.cost_factor) and factor.macro is not None:
        micro = "undefined" if factor.micro is None else figure(factor.micro)
        say(f"Cost factor (a miss over a false alarm): micro {micro}, macro {figure(factor.macro)}.")
    roadmap = result.roadmap
    if [step.strategy for step in roadmap.steps] != [result.verdict.choice] or roadmap.note or result.verdict.roadmap:
        saving, further = (money(gain, result.setting.currency) for gain in (roadmap.gain, roadmap.gain_over_choice))
        is_optional = roadmap_beats_choice(result) and not result.verdict.roadmap
        aside = f" (only {further} more than the advice, so it is optional)" if is_optional else ""
        say(f"\nRoadmap, saving {saving}{aside}:", "bold")
        say("\n".join(f"  {text}" for text in [*dated_steps(roadmap), *filter(None, [roadmap.note])]))
        if advice := result.verdict.roadmap:
            say(f"  {spend_by_year(advice, result.setting.currency)}")
    show_findings(result.audit)


def _strategies(result: Result) -> None:
    setting, verdict = result.setting, result.verdict
    named = {verdict.choice, verdict.lowest, setting.baseline, setting.retuned}
    shown = [line for place, line in enumerate(result.strategies) if place < _MOST_STRATEGIES - 3 or line.id in named]
    shown = result.strategies if len(result.strategies) <= _MOST_STRATEGIES else shown

    def row(name: str, is_advice: bool, npv: float, gain: float, interval: Interval, chance: str) -> list[str]:
        ends = " to ".join(money(end, setting.currency, short=True) for end in interval)
        return [f"{'>' if is_advice else ' '} {name}", *(money(x, setting.currency) for x in (npv, gain)), ends, chance]

    rows, bold = [], 0
    if roadmap := verdict.roadmap:
        rows.append(row(THE_ROADMAP, True, result.roadmap.npv_cost, roadmap.gain, roadmap.interval, ""))
    for line in shown:
        is_choice = line.id == verdict.choice
        remark = line.excluded or (choice_label(verdict) if is_choice and roadmap else None)
        name = f"{line.id} ({remark})" if remark else line.id
        if is_advice := is_choice and not roadmap:
            bold = len(rows)
        rows.append(row(name, is_advice, line.npv_cost, line.gain, line.interval, f"{line.p_best:.0%}"))
    table(["  strategy", "NPV of costs", "gain", "90% interval", "best"], rows, bold=[bold])
    if hidden := len(result.strategies) - len(shown):
        say(f"  and {hidden} more in the report", "dim")


def _waterfall(result: Result) -> None:
    """Prints the steps of the choice, if it is a waterfall."""
    if result.waterfall and (words := WaterfallWords(result.waterfall, result.setting, result.verdict)).is_choice:
        say(f"\n{HEADING}:", "bold")
        table([header.lower() for header in HEADERS], words.rows)
        for text in words.remarks:
            say(text)


def show_findings(findings: list[AuditEntry]) -> None:
    """Prints the audit, with a mark before each alarm."""
    if findings:
        say("\nAudit:", "bold")
        say("\n".join(f"  {'!' if finding.alarm else '-'} {finding.message}" for finding in findings))


def show_sections(sections: list[Section]) -> None:
    """Prints a brief or a counter-offer."""
    for place, section in enumerate(sections):
        say(f"\n{section.heading}" if place else section.heading, "bold")
        for text in section.text:
            say(text)
        if section.rows:
            table(section.headers, section.rows)
