"""Prints a result, or a brief, in the terminal."""

from npvplan.report.console import say, table
from npvplan.report.wording.brief import Section
from npvplan.report.wording.numbers import figure, money
from npvplan.report.wording.story import Story, dated_steps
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
    if others := [f"{name}: {v.advice}" for name, v in result.vendors.items() if not v.is_in_plan(result.verdict)]:
        say("\n" + "\n".join(others))
    if (factor := result.cost_factor) and factor.macro is not None:
        micro = "undefined" if factor.micro is None else figure(factor.micro)
        say(f"Cost factor (a miss over a false alarm): micro {micro}, macro {figure(factor.macro)}.")
    roadmap = result.roadmap
    if [step.strategy for step in roadmap.steps] != [result.verdict.choice] or roadmap.note:
        say(f"\nRoadmap, saving {money(roadmap.gain, result.setting.currency)}:", "bold")
        say("\n".join(f"  {text}" for text in [*dated_steps(roadmap), *filter(None, [roadmap.note])]))
    show_findings(result.audit)


def _strategies(result: Result) -> None:
    setting, verdict = result.setting, result.verdict
    named = {verdict.choice, verdict.lowest, setting.baseline, setting.retuned}
    shown = [line for place, line in enumerate(result.strategies) if place < _MOST_STRATEGIES - 3 or line.id in named]
    shown = result.strategies if len(result.strategies) <= _MOST_STRATEGIES else shown
    rows = [
        [
            f"{'>' if line.id == verdict.choice else ' '} {line.id}" + (f" ({line.excluded})" if line.excluded else ""),
            *(money(amount, setting.currency) for amount in (line.npv_cost, line.gain)),
            " to ".join(money(end, setting.currency, short=True) for end in line.interval),
            f"{line.p_best:.0%}",
        ]
        for line in shown
    ]
    bold = [place for place, line in enumerate(shown) if line.id == verdict.choice]
    table(["  strategy", "NPV of costs", "gain", "90% interval", "best"], rows, bold=bold)
    if hidden := len(result.strategies) - len(shown):
        say(f"  and {hidden} more in the report", "dim")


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
