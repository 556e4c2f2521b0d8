"""`npvplan negotiate`: prints the brief for one negotiation, or the counter-offer."""

from pathlib import Path

import click

from npvplan.cli.options import PATH, SharedOptions, scenario_argument, with_shared_options


@click.command()
@scenario_argument
@click.argument("vendor")
@click.option("--out", type=PATH, metavar="FILE", help="Also write the page as HTML. A folder gets negotiate.html.")
@click.option(
    "--for-vendor", is_flag=True, help="A counter-offer that holds none of our limits, costs or rival quotes."
)
@with_shared_options(fitting=True)
def negotiate(scenario: Path, vendor: str, out: Path | None, for_vendor: bool, options: SharedOptions) -> None:
    """The brief for one negotiation.

    For a vendor with only `claims`, the thing to negotiate is the trial.

    \b
    Examples:
      npvplan negotiate loans.yaml bureau --out brief.html
      npvplan negotiate loans.yaml bureau --for-vendor --out offer.html
    """
    from npvplan.errors import UserError, suggest
    from npvplan.report import console, saving

    source = options.source(scenario)
    if vendor not in (vendors := source.scenario().vendors):
        raise UserError(f"{scenario}: there is no vendor named {vendor!r}. {suggest(vendor, vendors)}")
    with console.progress_bar() as progress:
        from npvplan.report.wording import brief, offer

        plan = options.plan(source, progress, with_sweep=False)
        sections = (
            offer.offer_sections(plan.counter_offer(vendor))
            if for_vendor
            else brief.brief_sections(plan.negotiate(vendor))
        )
    if out:
        from npvplan.report.page import sections_page

        out = (
            out if out.suffix and not out.is_dir() else out / ("counter-offer.html" if for_vendor else "negotiate.html")
        )
        saving.save(out.parent, {out.name: sections_page(sections).encode()}, plan.inputs)
    from npvplan.report.terminal import show_sections

    show_sections(sections)
