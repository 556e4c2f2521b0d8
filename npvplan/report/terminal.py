"""Prints a result, or a brief, in the terminal."""

from npvplan.evidence.paired import Interval
from npvplan.report.console import say, table
from npvplan.report.wording.advice import THE_ROADMAP, choice_label, roadmap_beats_choice
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.numbers import figure
from npvplan.report.wording.sections import Section
from npvplan.report.wording.story import Story, dated_steps
from npvplan.report.wording.waterfall import HEADERS, HEADING, WaterfallWords
from npvplan.result import AuditEntry, Result

_MOST_STRATEGIES = 8


def show_plan(result: Result) -> None:
    """Prints the story, and below it what an analyst needs: the leading strategies by their ids, and the audit."""
    setting, verdict, story = result.setting, result.verdict, Story.of_result(result)
    amounts = Amounts.of(setting, verdict)
    say(story.decision, "bold")
    if story.steps[1:]:
        say("\n".join(f"  {text}" for text in dated_steps(verdict.steps, setting)))
    for text in story.sentences[1:]:
        say(text)
    if story.refusals:
        say("\n" + "\n".join(story.refusals))
    say()
    _strategies(result, amounts)
    _waterfall(result)
    if (factor := result.cost_factor) and factor.macro and factor.macro > 0 and not setting.in_profit:
        micro = "undefined" if factor.micro is None else figure(factor.micro)
        macro = figure(factor.macro)
        say(f"A miss costs {macro} times as much as a false alarm. (Cost factor: micro {micro}, macro {macro}.)")
    _roadmap(result, amounts)
    if to_settle := [
        *verdict.to_settle,
        *(f"{name}: {v.to_settle}" for name, v in result.vendors.items() if v.to_settle),
    ]:
        say("\nIn the scenario:", "bold")
        say("\n".join(f"  {text}" for text in to_settle))
    show_findings(result.audit)


def _roadmap(result: Result, amounts: Amounts) -> None:
    """Prints the roadmap where it is not the advice but does a little better, and any note on its search."""
    roadmap = result.roadmap
    if roadmap_beats_choice(roadmap) and not result.verdict.roadmap:
        say(f"\nAn optional roadmap, which does only {amounts.about(roadmap.gain_over_choice)} better:", "bold")
        say("\n".join(f"  {text}" for text in dated_steps(roadmap.events, result.setting)))
    if roadmap.note:
        say(roadmap.note)


def _strategies(result: Result, amounts: Amounts) -> None:
    setting, verdict = result.setting, result.verdict
    named = {verdict.choice, verdict.lowest, setting.baseline, setting.retuned}
    shown = [line for place, line in enumerate(result.strategies) if place < _MOST_STRATEGIES - 3 or line.id in named]
    shown = result.strategies if len(result.strategies) <= _MOST_STRATEGIES else shown

    def row(name: str, is_advice: bool, npv: float, gain: float, interval: Interval, chance: str) -> list[str]:
        figures = amounts.npv(npv), amounts.about(gain), amounts.interval(interval)
        return [f"{'>' if is_advice else ' '} {name}", *figures, chance]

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
    table(["  strategy", amounts.npv_label, "gain", "90% interval", "best"], rows, bold=[bold])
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
