"""Checks the shape of what the page posts: the changed fields, the cases that the room has named, and the pin."""

from flask import abort, request
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from npvplan.workshop.cases import AS_WRITTEN, MOST_CASES
from npvplan.workshop.controls import ControlPanel, FieldContent

LONGEST_NAME = 40


class PostedCase(BaseModel):
    """A case that the room has named, as the fields stood at that moment."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    values: dict[str, FieldContent | int]


class PostedRoom(BaseModel):
    """All that one browser tab holds. The server keeps none of it."""

    model_config = ConfigDict(extra="forbid", strict=True)

    values: dict[str, FieldContent | int] = {}
    cases: list[PostedCase] = Field([], max_length=MOST_CASES)
    pinned: str | None = None  # the name of a case


def posted_room(panel: ControlPanel) -> PostedRoom:
    """Returns the body of the request, and refuses one that holds anything but the panel's own fields."""
    try:
        room = PostedRoom.model_validate_json(request.get_data())
    except ValidationError:
        abort(400, "Send an object with `values`, and with `cases` and `pinned` if there are any.")
    if any(fields.keys() - panel.controls.keys() for fields in (room.values, *(case.values for case in room.cases))):
        abort(400, "The page may change only its own numbers and switches.")
    names = [AS_WRITTEN, *(case.name for case in room.cases)]
    if len(set(names)) < len(names) or room.pinned not in (None, *names):
        abort(400, "Each case needs a name of its own, and the pinned case must be one of them.")
    return room
