"""Formats a case for the template `plan.html`, which then does no arithmetic of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from npvplan.report.wording.advice import roadmap_beats_choice
from npvplan.report.wording.claims import ON_ITS_WORD
from npvplan.report.wording.finding_out import ClaimFigure, claim_figures
from npvplan.report.wording.story import dated_steps
from npvplan.report.wording.terms import MEANINGS, VendorTerms
from npvplan.report.wording.waterfall import WaterfallWords
from npvplan.result import VendorAdvice
from npvplan.workshop import pinning
from npvplan.workshop.cases import Case
from npvplan.workshop.controls import ControlPanel
from npvplan.workshop.ranking import RankingTable
from npvplan.workshop.stage import StageColumn, stage_columns

_MOST_CHANGES_ON_STAGE = 3


@dataclass(frozen=True)
class CaseView:
    """The view model for the page's results: the case on show, the pinned one, and all that have a name."""

    panel: ControlPanel
    case: Case
    pinned: Case | None
    saved: Sequence[Case] = ()  # from the scenario's own

    @property
    def headline(self) -> str:
        """The verdict in one line, for a screen reader and for the foot of a small screen."""
        return f"{self.case.story.decision} Gain {self.case.gain}, a {self.case.verdict.call} call."

    @property
    def stage(self) -> list[StageColumn]:
        """The cases that stand side by side at the top."""
        return stage_columns(self.case, self.pinned)

    @property
    def changes_in_brief(self) -> str:
        """The first few inputs that differ from the pinned case's or, with no pin, from the scenario's."""
        changes = pinning.changed_assumptions(self.panel, self.pinned.values if self.pinned else {}, self.case.values)
        parts = [str(change) for change in changes[:_MOST_CHANGES_ON_STAGE]]
        if rest := changes[_MOST_CHANGES_ON_STAGE:]:
            parts.append(f"and {len(rest)} more, listed below")
        return "; ".join(parts)

    def changes(self, case: Case) -> list[pinning.Difference]:
        """Returns each input of a case that differs from the scenario's."""
        return pinning.changed_assumptions(self.panel, {}, case.values)

    @property
    def all_cases(self) -> list[Case]:
        """The cases to compare, which are the named ones and the one on show. One alone is no comparison."""
        cases = [*self.saved] if self.case.name else [*self.saved, self.case]
        return cases if len(cases) > 1 else []

    @property
    def comparison(self) -> list[pinning.Difference]:
        """The rows that compare the pinned case with the current one, if a case is pinned."""
        return pinning.compare_cases(self.panel, self.pinned, self.case) if self.pinned else []

    @cached_property
    def ranking(self) -> RankingTable:
        """The table of strategies."""
        return RankingTable(self.case)

    def terms(self, vendor: VendorAdvice) -> VendorTerms:
        """Returns a vendor's status and negotiating figures, ready to be spelt."""
        return VendorTerms(vendor, self.case.setting.currency)

    @property
    def meanings(self) -> str:
        """What the figures in the table of vendors mean."""
        return MEANINGS

    @property
    def claims(self) -> dict[str, list[ClaimFigure]]:
        """The main figures of each vendor for which there is only a claim."""
        return {
            name: claim_figures(vendor.claim, vendor.trial, self.case.setting.currency, self.case.setting.names)
            for name, vendor in self.case.vendors.items()
            if vendor.is_claimed and vendor.claim and vendor.trial
        }

    @property
    def on_its_word(self) -> str:
        """What the figures of a claim rest on."""
        return ON_ITS_WORD

    @property
    def waterfall(self) -> WaterfallWords | None:
        """The steps of the choice, or else of the best waterfall that is an option."""
        case = self.case
        if case.waterfall is None:
            return None
        name = next(line.shown_as for line in case.strategies if line.id == case.waterfall.strategy)
        return WaterfallWords(case.waterfall, case.setting, case.verdict, name)

    @property
    def optional_steps(self) -> list[str]:
        """The steps of a roadmap that does better on paper, but is not the advice."""
        case = self.case
        if case.verdict.roadmap or not roadmap_beats_choice(case.roadmap):
            return []
        return dated_steps(case.roadmap.events, case.setting)
