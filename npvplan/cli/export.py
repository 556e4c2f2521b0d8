"""`npvplan export`: writes a policy's first look-up as a short rule in SQL."""

from pathlib import Path

import click

from npvplan.cli.options import PATH, SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@click.option("--strategy", metavar="ID", help="Export this strategy of the plan, and not its choice.")
@click.option("--out", type=PATH, metavar="FILE", help="Write the SQL to this file.  [default: print it]")
@with_shared_options(fitting=True)
def export(scenario: Path, strategy: str | None, out: Path | None, options: SharedOptions) -> None:
    """The first look-up as a short rule, in words and in SQL.

    The SQL is one SELECT over a table named `records`. It adds a column `look_up`: a vendor's name, or NULL.

    \b
    Examples:
      npvplan export hospital.yaml --out rule.sql
      npvplan export loans.yaml --strategy "today+cheap>dear"
    """
    from npvplan.report import console, saving

    source = options.source(scenario)
    with console.progress_bar() as progress:
        plan = options.plan(source, progress, with_sweep=False)
        policy = plan.policy(strategy)
    from npvplan.policy.export import export_of
    from npvplan.report.wording import export as wording
    from npvplan.report.wording import strategies

    with source.locating():
        found = export_of(plan.scenario, plan.advisor.backtest, policy)
    names = plan.advisor.setting.names
    shown_as = strategies.name(found.strategy, plan.advisor.backtest.grid, names)
    if out:
        saving.save(out.parent, {out.name: wording.sql_file(found, plan.scenario, shown_as).encode()}, plan.inputs)
    console.say("\n".join(wording.rule_lines(found, names)), "bold")
    notes = wording.notes(found, plan.scenario, shown_as)
    for lines in filter(None, [wording.gain_lines(found, plan.scenario), notes]):
        console.say("\n".join(["", *lines]))
    console.say(f"\nWrote {out}." if out else f"\n{found.query.rstrip()}")
