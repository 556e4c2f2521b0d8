"""The outline of the report: the chapters that follow its first page, and which of them are folded away."""

from npvplan.report.page import assumptions, decisions, finding_out, groups, options, roadmap, sensitivity, vendors
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import Chapter
from npvplan.report.page.first_page import CONTINUED, FirstPage
from npvplan.report.wording import impact, waterfall
from npvplan.report.wording.finding_out import HEADING as FINDING_OUT
from npvplan.result import Provenance


def chapters(context: ReportContext, provenance: Provenance) -> list[Chapter]:
    """Returns the chapters that have something to say: first those that bear on the decision, then the folded ones."""
    result, verdict = context.result, context.result.verdict
    asks_in_turn = result.waterfall is not None and result.waterfall.strategy in context.advised_strategies
    has_dates_or_limit = bool(verdict.roadmap or verdict.held_back)
    has_warning = any(finding.alarm for finding in result.audit)
    has_doubt = finding_out.is_worth_acting_on(context)
    candidates = [
        Chapter("continued", CONTINUED, FirstPage(context).continued),
        Chapter("options", "The options compared", options.options_chapter(context)),
        Chapter("decisions", impact.HEADING, decisions.decisions_chapter(context)),
        Chapter("roadmap", "Roadmap and budget", roadmap.roadmap_chapter(context), not has_dates_or_limit),
        Chapter("vendors", "What to pay each vendor", vendors.vendors_chapter(context)),
        Chapter("waterfall", waterfall.HEADING, options.waterfall_chapter(context), not asks_in_turn),
        Chapter("sensitivity", "What would change the answer", sensitivity.ranges_chapter(context)),
        Chapter("find-out", FINDING_OUT, finding_out.finding_out_chapter(context), not has_doubt),
        Chapter("audit", "Audit", assumptions.audit_chapter(context), not has_warning),
        Chapter("assumptions", "Assumptions", assumptions.assumptions_chapter(context, provenance)),
        Chapter("prices", "At other prices and costs", sensitivity.sweep_chapter(context), is_folded=True),
        Chapter("models", "The models", options.models_chapter(context), is_folded=True),
        Chapter("groups", "Who bears the cost", groups.groups_chapter(context), is_folded=True),
        Chapter("analyst", "For the analyst", assumptions.analyst_chapter(context, provenance), is_folded=True),
    ]
    return sorted((chapter for chapter in candidates if any(chapter.children)), key=lambda chapter: chapter.is_folded)
