"""Picks the records for a vendor's trial, and makes the list for the vendor and the list for us."""

import hashlib
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from npvplan.advice.predictor import best_predictions
from npvplan.errors import UserError, listing, suggest
from npvplan.evidence.sampling import Design, design_of
from npvplan.history import draws
from npvplan.history.coverage import FEWEST_SENT, TrialBasis, can_be_weighted_up
from npvplan.history.history import History
from npvplan.history.trial_lists import TrialLists
from npvplan.planning.advisor import Advisor
from npvplan.report import saving
from npvplan.report.wording.picking import SEND, SENT, PickSummary, headline
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names
from npvplan.tables.guard import guarded

_NOTABLY = 1.1  # times a variance


@dataclass(frozen=True, eq=False, repr=False)
class PickedTrial:
    """The two lists of a trial. Make one with `Plan.trial`.

    Attributes
    ----------
    send : pandas.DataFrame
        For the vendor: the match keys and the decision times of the new records, shuffled.
    sent : pandas.DataFrame
        For the vendor's `trial.file`: every record of the trial, with its `chance`. Keep it from the vendor.
    """

    send: pd.DataFrame
    sent: pd.DataFrame
    summary: PickSummary

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes send.csv and sent.csv: both, or neither. It raises a `UserError` if the folder holds either."""
        refuse_used_folder(Path(folder))
        saving.create_all(Path(folder), {SEND: _as_csv(self.send), SENT: _as_csv(self.sent)})

    def __repr__(self) -> str:
        return headline(self.summary)


def refuse_used_folder(folder: Path) -> None:
    """Refuses a folder that holds a trial's list, which may have been sent and cannot be made again."""
    for path in folder / SEND, folder / SENT:
        if path.exists():
            raise UserError(
                f"{path} is there already, and a trial that was sent cannot be priced without its lists. Choose "
                "another folder. If that trial was never sent, you may delete its lists instead."
            )


def match_of(scenario: Scenario, name: str) -> dict[str, str]:
    """Returns the keys to send to a vendor, as {ours: theirs}, and refuses a vendor that can have no trial."""
    if (vendor := scenario.vendors.get(name)) is None:
        raise UserError(f"there is no vendor named {name!r}. {suggest(str(name), scenario.vendors)}", "vendors")
    if vendor.sells == "rows":
        message = f"{name} sells rows, which are not looked up, so there are no records to send. Ask it for a sample."
        raise UserError(message, f"vendors.{name}.sells")
    if not vendor.match and not scenario.data.id:
        message = f"nothing says which keys to send to {name}. Give it a `match`, or give `data.id`."
        raise UserError(message, f"vendors.{name}")
    return vendor.match or {str(scenario.data.id): str(scenario.data.id)}


def pick_trial(advisor: Advisor, name: str, records: int | None) -> PickedTrial:
    """Picks so many more records for a vendor or, with None, the number that is worth the most."""
    history, match = advisor.backtest.history, match_of(advisor.scenario, name)
    _refuse_outcome_as_key(history, name, match)
    _refuse_to_extend(history, name)
    design = _design(advisor, name, tuple(match))
    lists = TrialLists.of(history, name, match, design.spread > 0)
    _refuse_split_units(design, lists, name)
    design, best = design.in_units(lists.unit), _best_size(advisor, name) if records is None else None
    size = _checked_size(records, design, name) if best is None else min(best, design.unsent)
    new = design.draw(size, lists.unit, history.stratum, _secret_generator(history, name, design))
    whole = new | design.sent
    _refuse_too_few(history, design, lists, whole)
    send, sent = (
        lists.for_vendor(new, design.sent & ~design.sendable),
        lists.for_us(whole, design.chances_to_list(size)),
    )
    summary = PickSummary(
        name=name,
        names=Names.of(advisor.scenario),
        vendor=advisor.scenario.vendors[name],
        match=match,
        picked=int(new.sum()),
        whole=int(whole.sum()),
        rows=len(send),
        best=best,
        is_all=size == design.unsent,
        is_less_sure=design.variance(design.chances(size)) > design.variance(design.chance) * _NOTABLY,
        has_times=len(send.columns) > len(match),
        features_shown=tuple(key for key in match if key in history.spec.features),
        guarded_keys=int((send.apply(guarded) != send).any(axis=1).sum()),
        text_keys=lists.text_keys,
        listed_by=lists.listed_by,
    )
    return PickedTrial(send, sent, summary)


def _design(advisor: Advisor, name: str, match: tuple[str, ...]) -> Design:
    """The design by our best predictions or, if no model makes any, by the outcomes and the costs alone."""
    best, grid = best_predictions(advisor.comparison, advisor.comparison.choice), advisor.backtest.grid
    decisions = best.decisions if best else advisor.backtest.decisions[grid.first_layer(grid.baseline)]
    design = design_of(decisions, name, match)
    if not design.unsent:
        message = f"no record that is still unsent has a value in {listing(match)}, so there is nothing to send."
        raise UserError(message, f"vendors.{name}")
    return design


def _refuse_outcome_as_key(history: History, name: str, match: dict[str, str]) -> None:
    spec = history.spec
    hindsight = set().union(*map(spec.origins, filter(None, [spec.data.target, spec.data.known_at])))
    for key in match:
        if spec.origins(key) & hindsight - set().union(*map(spec.origins, spec.features)):
            message = f"{key!r} would tell the vendor how each record turned out, so it cannot be sent as a key."
            raise UserError(f"{message} Remove it.", f"vendors.{name}.match")


def _refuse_to_extend(history: History, name: str) -> None:
    """Refuses a trial that is complete, or of which we only guess which records it covered."""
    if (lookups := history.lookups.get(name)) is None:
        return
    declare = "say which records were sent, as `trial: {file: ...}` or `trial: {sent: FORMULA}`"
    if not lookups.is_sampled:
        way_out = f" If it covered only some, {declare}." if lookups.coverage.basis is TrialBasis.ASSUMED_ALL else ""
        message = f"the trial of {name} already covers every record that can be sent, so none is left to pick."
        raise UserError(message + way_out, f"vendors.{name}")
    if lookups.coverage.basis is not TrialBasis.DECLARED:
        raise UserError(
            f"the records of {name}'s trial so far are only guessed from its matches, and a list would turn that guess "
            f"into a fact. First {declare}.",
            f"vendors.{name}",
        )


def _refuse_split_units(design: Design, lists: TrialLists, name: str) -> None:
    if np.isin(lists.unit[design.sent], lists.unit[(design.spread > 0) & ~design.sent]).any():
        raise UserError(
            f"a list by {listing(lists.columns)} cannot tell some records of {name}'s trial from others that were not "
            "sent. Give `data.id`, a column that is different for every record.",
            f"vendors.{name}.trial",
        )


def _best_size(advisor: Advisor, name: str) -> int:
    if (best := advisor.best_trial_size(name)) is None:
        raise UserError(
            f"no trial of {name} is worth its price, so the advice is to decide now. To pick one anyway, give its size "
            "as `--records N`, or as `records` from Python."
        )
    return best


def _checked_size(records: object, design: Design, name: str) -> int:
    if not isinstance(records, Integral) or isinstance(records, bool) or int(records) < 1:
        raise UserError(f"the number of records is {records!r}. Give a whole number, 1 or more.")
    if int(records) > design.unsent:
        which = f"that {name} has not been sent" if design.sent.any() else "that can be sent"
        raise UserError(
            f"a trial cannot take {int(records):,} records, since the history has only {design.unsent:,} with an "
            f"outcome and a key {which}. Ask for that many or fewer."
        )
    return int(records)


def _refuse_too_few(history: History, design: Design, lists: TrialLists, whole: np.ndarray) -> None:
    askable = design.spread > 0
    if whole[askable].all():
        return
    units, possible = (len(np.unique(lists.unit[among])) for among in (whole, askable))
    if units < FEWEST_SENT and possible < askable.sum() and not design.sent.any():
        raise UserError(
            f"records that share {listing(lists.columns)} can only be picked together, and this trial would hold only "
            f"{units} such groups, where it needs {FEWEST_SENT}. Give `data.id`, a column that is different for every "
            "record, or ask for more records."
        )
    if not can_be_weighted_up(history.stratum[whole], history.stratum[askable]):
        raise UserError(
            f"a trial of {whole.sum():,} is too small to price. It needs at least {FEWEST_SENT} records, with some of "
            "each common outcome. Ask for more records."
        )


def _secret_generator(history: History, name: str, design: Design) -> np.random.Generator:
    """A generator that follows from the seed and from our outcomes, so that only we can repeat its draws.

    With the draws, a vendor could tell which records needed a high chance to be picked. They also differ by vendor and
    by what was sent before, so that each trial is independent of the others.
    """
    secret = hashlib.sha256(history.records.outcome.tobytes() + design.sent.tobytes()).digest()
    return draws.generator(int.from_bytes(secret) + history.spec.seed, f"trial of {name}")


def _as_csv(frame: pd.DataFrame) -> bytes:
    safe = frame.apply(lambda column: column if column.dtype.kind == "f" else guarded(column))
    return safe.to_csv(index=False, header=list(guarded(pd.Series(frame.columns))), lineterminator="\n").encode()
