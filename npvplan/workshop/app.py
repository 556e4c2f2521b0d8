"""The routes. A request holds the whole case, so pages do not disturb one another."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, render_template, request, send_file
from werkzeug.exceptions import HTTPException

from npvplan.errors import UserError
from npvplan.workshop.guard import guard
from npvplan.workshop.room import Room, Stopped
from npvplan.workshop.view import View

_BASE_STYLES = Path(__file__).parents[1] / "report" / "templates" / "style.css"


def application(room: Room, port: int) -> Flask:
    app = Flask(__package__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    guard(app, port)
    app.register_error_handler(HTTPException, _in_plain_text)
    app.add_url_rule("/", "page", lambda: _page(room))
    app.add_url_rule("/style.css", "style", lambda: send_file(_BASE_STYLES))
    app.add_url_rule("/plan", "plan", lambda: _plan(room), methods=["POST"])
    app.add_url_rule("/scenario", "scenario", lambda: _scenario(room), methods=["POST"])
    app.add_url_rule("/progress", "progress", lambda: _progress(room))
    app.add_url_rule("/stop", "stop", lambda: _stop(room), methods=["POST"])
    return app


def _page(room: Room) -> str:
    source = room.first.source
    return render_template(
        "workshop.html",
        title=room.first.scenario.title,
        groups=room.panel.groups,
        view=View(room.panel, room.case({}), None),
        download=f"{Path(source.name).stem}-workshop.yaml",
        fingerprint=hashlib.sha256(source.text(portable=True).encode()).hexdigest()[:16],
    )


def _plan(room: Room) -> dict[str, Any]:
    """A bad value is an ordinary answer, with a message for each field."""
    values, pinned = _values(room, "values"), _values(room, "pinned")
    try:
        view = View(room.panel, room.case(values or {}), None if pinned is None else room.case(pinned))
    except UserError as failure:
        return {"errors": [_beside(error, values or {}) for error in failure.each()]}
    except Stopped:
        return {"stopped": True}
    return {"html": render_template("plan.html", view=view), "headline": view.headline}


def _scenario(room: Room) -> Response:
    try:
        source = room.source(_values(room, "values") or {})
        source.scenario()
    except UserError as error:
        abort(400, str(error))
    return Response(source.text(portable=True), mimetype="application/yaml")


def _progress(room: Room) -> dict[str, Any]:
    if (fitting := room.fitting) is None:
        return {}
    made, total = fitting
    return {"made": made, "total": total, "text": f"This change needs new fits: {made:,} of {total:,} made."}


def _stop(room: Room) -> dict[str, Any]:
    room.stop()
    return {}


def _values(room: Room, name: str) -> dict[str, Any] | None:
    """Only the panel's own keys get through, and only with numbers, switches or blanks."""
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or set(body) - {"values", "pinned"}:
        abort(400, "Send an object with `values`, and `pinned` if there is a pinned case.")
    if (values := body.get(name)) is None:
        return None
    if not isinstance(values, dict) or not room.panel.admits(values):
        abort(400, "The page may change only its own numbers and switches.")
    return values


def _beside(error: UserError, values: Mapping[str, Any]) -> dict[str, str | None]:
    """With no `key`, the mistake is not in a changed field, and the page blames the one last touched."""
    fields = [key for key in values if f"{key}.".startswith(f"{error.key}.") or f"{error.key}.".startswith(f"{key}.")]
    cause = getattr(error, "cause", str(error))
    key = error.key if error.key in values else fields[0] if len(fields) == 1 else None
    return {"key": key, "message": cause[:1].upper() + cause[1:]}


def _in_plain_text(error: HTTPException) -> Response:
    return Response(error.description, error.code, mimetype="text/plain")
