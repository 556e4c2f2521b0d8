"""Words for the parts of the advice that several outputs show: its marker, its bridge and its spending."""

from npvplan.advice.bridge import BridgeKind, BridgeStep, Spending
from npvplan.report.wording.numbers import capital, count, joined
from npvplan.report.wording.strategies import periods_to_pay_back
from npvplan.result import AdvisedRoadmap, Roadmap, Setting, StrategyResult, Verdict
from npvplan.scenario.names import Names

THE_ROADMAP = "the roadmap"  # its name in a table of strategies
PASSED_OVER = "shows no signal, or drops a current vendor without proof"  # why a cheaper strategy is not chosen


def choice_label(verdict: Verdict) -> str:
    """Names the part that `verdict.choice` plays. It is not the advice where the roadmap is."""
    return "best fixed strategy" if verdict.roadmap else "choice"


def advised(verdict: Verdict) -> AdvisedRoadmap | Verdict:
    """Returns whichever holds the gain of the advice and its interval."""
    return verdict.roadmap or verdict


def advised_spend(verdict: Verdict, choice: StrategyResult) -> list[float]:
    """Returns what the advice spends each year. An old file has no `years`, but its choice or roadmap has the sums."""
    return [year.total for year in verdict.years] or (verdict.roadmap or choice).spend_by_year


def step_name(step: BridgeStep, names: Names | None = None) -> str:
    """Names one step of the bridge by what it adds."""
    names = names or Names()
    if step.kind is BridgeKind.FREE:
        return "free changes"
    return names.model(step.step) if step.kind is BridgeKind.MODEL else names.vendor(step.step)


def later_steps(roadmap: AdvisedRoadmap) -> str:
    """Names the last step of a bridge that ends at the roadmap."""
    return capital(f"{joined(roadmap.adds)}, with the timing") if roadmap.adds else "The roadmap's timing"


def paid_back(spending: Spending, setting: Setting) -> str | None:
    """Says when the spending is paid back, unless it never is, or is never out of pocket."""
    periods = periods_to_pay_back(spending)
    return f"paid back after {count(periods, setting.period)}" if periods and spending.payback else None


def roadmap_beats_choice(roadmap: Roadmap) -> bool:
    """Whether the roadmap does better than taking the chosen strategy from the start."""
    return len(roadmap.steps) > 1 and roadmap.gain_over_choice > 1e-6 * abs(roadmap.npv_cost)
