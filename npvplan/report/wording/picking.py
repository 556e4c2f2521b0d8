"""Says what to do with the two lists of a picked trial."""

from dataclasses import dataclass
from pathlib import PurePath

from npvplan.history.sent import CHANCE, DECISION_TIME
from npvplan.report.wording.numbers import capital, count, joined, records
from npvplan.scenario import Vendor, yaml_text
from npvplan.scenario.names import Names

SEND, SENT = "send.csv", "sent.csv"
_ANSWERS = "answers.csv"


@dataclass(frozen=True)
class PickSummary:
    """What was picked for a vendor's trial, and what the user must know before sending it."""

    name: str
    names: Names
    vendor: Vendor
    match: dict[str, str]  # our key columns, each with the vendor's name for it
    picked: int  # records that are new to the trial
    whole: int  # records of the whole trial
    rows: int  # of the vendor's list, in which records that need the same answer share a row
    best: int | None  # the size that is worth the most, if the user gave none
    is_all: bool  # whether no record is left unsent
    is_less_sure: bool  # whether the longer trial's estimate will vary more than that of the trial so far
    has_times: bool  # whether the vendor's list has a column of decision times
    features_shown: tuple[str, ...]  # the keys that our models also see
    guarded_keys: int  # rows of the vendor's list in which a key is written after an apostrophe
    text_keys: tuple[str, ...]  # our key columns that the scenario lists under `text`
    listed_by: tuple[str, ...]  # the key columns of our list


def headline(pick: PickSummary) -> str:
    """Says how many records were picked, and why so many."""
    names, label = pick.names, pick.names.vendor(pick.name)
    if pick.vendor.is_claimed:
        said = f"Picked {records(pick.picked, names)} for a trial of {label}."
    else:
        said = f"Picked {records(pick.picked, names, 'more')} for {label}, which makes a trial of {pick.whole:,}."
    if pick.best is not None and pick.is_all and pick.best > pick.picked:
        said += f" The best size is {pick.best:,}, but these are all that the history has unsent."
    elif pick.best is not None:
        said += " That is the size which is worth the most, net of its price."
    if pick.is_less_sure:
        said += (
            " Expect a wider interval than today's: the trial so far left out a whole part of the history, and these "
            f"few {names.records} must stand for all of that part. More {names.records} would narrow it."
        )
    return said


def instructions(pick: PickSummary, folder: PurePath) -> list[str]:
    """Returns a paragraph each on what to send, what to keep, and what to do with the answers."""
    columns = joined([*pick.match.values(), *([DECISION_TIME] if pick.has_times else [])])
    send = f"Send {folder / SEND} to the vendor. It has {count(pick.rows, 'row')}, shuffled, with only {columns}."
    if pick.rows < pick.picked:
        send += (
            f" {capital(pick.names.records)} that need the same answer share a row, and an answer that you hold is not "
            "asked for again."
        )
    if pick.has_times:
        send += f" Ask for the data as it stood at each {DECISION_TIME}, and no later."
    if pick.features_shown:
        send += f" Your models also use {joined(pick.features_shown)}, which the vendor needs as a key."
    if pick.guarded_keys:
        send += (
            f" In {count(pick.guarded_keys, 'row')} a key has an apostrophe in front, so that a spreadsheet does not "
            "run it as a formula. Tell the vendor to leave that out of the look-up."
        )
    keep = f"Keep {folder / SENT} from the vendor, since its `{CHANCE}` column would give the outcomes away."
    if pick.vendor.is_claimed:
        then = (
            f"The answers should repeat the columns of {SEND}. Save them as {_ANSWERS} in the same folder, and add "
            "these lines to the scenario:"
        )
    else:
        where = pick.vendor.file.path.name if pick.vendor.file else "your own file"
        then = f"When the answers come back, add them to {where}, and replace the vendor's `trial` in the scenario:"
    return [send, keep, then]


def scenario_lines(pick: PickSummary, folder: PurePath) -> str:
    """Returns the YAML to add once the answers are back. `folder` holds the lists, as seen from the scenario."""

    def file(name: str, keys: list[str]) -> object:
        path = (folder / name).as_posix()
        return {"path": path, "text": keys} if keys else path

    block: dict[str, object] = {}
    if pick.vendor.is_claimed:
        block["file"] = file(_ANSWERS, [theirs for ours, theirs in pick.match.items() if ours in pick.text_keys])
        if not pick.vendor.match:
            block["match"] = next(iter(pick.match))
        if pick.has_times:
            block["known_at"] = DECISION_TIME
    block["trial"] = {"file": file(SENT, [name for name in pick.listed_by if name in pick.text_keys])}
    return yaml_text.write({"vendors": {pick.name: block}}).rstrip()
