"""A plan and a check-up in the terminal."""

from npvplan.advice.checkup import Checkup
from npvplan.advice.result import Finding, Result
from npvplan.report.console import say, table
from npvplan.report.story import Story, dated_steps
from npvplan.words import count, figure, money, percent

_MOST_STRATEGIES = 8
_MOST_BATCHES = 40


def show_plan(result: Result) -> None:
    story = Story.of(result.setting, result.verdict, result.strategies, result.vendors)
    say(story.decision, "bold")
    for text in story.sentences[1:]:
        say(text)
    say()
    _strategies(result)
    if others := [f"{name}: {vendor.advice}" for name, vendor in result.vendors.items() if not vendor.chosen]:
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
    named = {verdict.choice, verdict.lowest, setting.baseline, f"{setting.baseline}-retuned"}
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


def show_findings(findings: list[Finding]) -> None:
    if findings:
        say("\nAudit:", "bold")
        say("\n".join(f"  {'!' if finding.alarm else '-'} {finding.message}" for finding in findings))


def show_checkup(checkup: Checkup) -> None:
    say(f"{checkup.title}: no mistakes found.\n", "bold")
    batches, half = checkup.batches, _MOST_BATCHES // 2
    mean = percent if checkup.form == "two_classes" else figure
    rows = [
        [
            batch.name,
            "warm-up" if batch.warm_up else "scored",
            f"{batch.records:,}",
            "" if batch.mean is None else mean(batch.mean),
        ]
        for batch in batches
    ]
    rows = rows if len(rows) <= _MOST_BATCHES else [*rows[:half], ["...", "", "", ""], *rows[-half:]]
    table(
        ["batch", "use", "records", {"two_classes": "positive", "actions": ""}.get(checkup.form, "mean")], rows, left=2
    )
    say(f"\n{count(sum(batch.records for batch in batches), 'record')} in {count(len(batches), 'batch')}.")
    if checkup.classes:
        say("Class balance: " + ", ".join(f"{name} {percent(share)}" for name, share in checkup.classes.items()) + ".")
    for name, rate in checkup.match_rates.items():
        say(f"Match rate of {name}: {'nothing to look up' if rate is None else percent(rate)}.")
    say(f"{checkup.strategies:,} strategies, needing {count(checkup.fits, 'fit')}.")
    show_findings(checkup.findings)
