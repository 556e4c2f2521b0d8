"""The report's chapters, in the order in which a director asks."""

from npvplan.report.page import assumptions, groups, options, roadmap, sensitivity, vendors
from npvplan.report.page.blocks import Chapter
from npvplan.report.page.material import Material
from npvplan.report.provenance import Provenance


def chapters(view: Material, provenance: Provenance) -> list[Chapter]:
    """Those that have something to say."""
    every = [
        Chapter("options", "The options compared", options.compared(view)),
        Chapter("vendors", "What to pay each vendor", vendors.offers(view)),
        Chapter("models", "The models", options.models(view)),
        Chapter("targeting", "Buying only where it pays", vendors.targeting(view)),
        Chapter("roadmap", "Roadmap and budget", roadmap.roadmap(view)),
        Chapter("sensitivity", "What would change the answer", sensitivity.sensitivity(view)),
        Chapter("trade-off", "Misses and false alarms", groups.trade_off(view)),
        Chapter("groups", "Who bears the cost", groups.bearers(view)),
        Chapter("audit", "Audit", assumptions.audit(view)),
        Chapter("assumptions", "Assumptions", assumptions.assumptions(view, provenance)),
    ]
    return [chapter for chapter in every if any(chapter.blocks)]
