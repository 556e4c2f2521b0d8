"""The workshop's Flask routes. Each request carries all the changed values, so browser tabs are independent."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, render_template, request, send_file
from werkzeug.exceptions import HTTPException

from npvplan.errors import UserError
from npvplan.report.wording.numbers import capital
from npvplan.workshop.cases import AS_WRITTEN, MOST_CASES, Case, CaseEvaluator, FitsCancelled
from npvplan.workshop.controls import Control, ControlKind, FieldContent, GroupKind
from npvplan.workshop.downloads import report_file, scenario_file
from npvplan.workshop.fields import read_field
from npvplan.workshop.mistakes import BadFields, case_of_fields, message_of
from npvplan.workshop.posted import LONGEST_NAME, PostedRoom, posted_room
from npvplan.workshop.security import restrict_to_own_page
from npvplan.workshop.view import CaseView

_BASE_STYLES = Path(__file__).parents[1] / "report" / "templates" / "style.css"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(evaluator: CaseEvaluator, port: int) -> Flask:
    """Creates the Flask app, which answers only requests addressed to this machine on `port`."""
    app = Flask(__package__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(ControlKind=ControlKind, GroupKind=GroupKind)
    app.jinja_env.filters["capital"] = capital
    restrict_to_own_page(app, port)
    app.after_request(_with_own_type)
    app.register_error_handler(HTTPException, _plain_text_error)
    app.register_error_handler(FitsCancelled, lambda _: ({"stopped": True}, 202))
    app.add_url_rule("/", "page", lambda: _page(evaluator))
    app.add_url_rule("/style.css", "style", lambda: send_file(_BASE_STYLES))
    app.add_url_rule("/plan", "plan", lambda: _plan(evaluator), methods=["POST"])
    app.add_url_rule("/read", "read", lambda: _read(evaluator), methods=["POST"])
    app.add_url_rule("/report", "report", lambda: _download(evaluator, report_file), methods=["POST"])
    app.add_url_rule("/scenario", "scenario", lambda: _download(evaluator, scenario_file), methods=["POST"])
    app.add_url_rule("/progress", "progress", lambda: _progress(evaluator))
    app.add_url_rule("/stop", "stop", lambda: _stop(evaluator), methods=["POST"])
    return app


def _with_own_type(response: Response) -> Response:
    """Sets the type of each of the page's files. Flask's guess comes from the registry on Windows, and may be wrong."""
    if response.status_code < 300 and (kind := _TYPES.get(Path(request.path).suffix)):
        response.mimetype = kind
    return response


def _page(evaluator: CaseEvaluator) -> str:
    source = evaluator.original_plan.source
    return render_template(
        "workshop.html",
        title=evaluator.original_plan.scenario.title,
        groups=evaluator.panel.groups,
        view=CaseView(evaluator.panel, evaluator.case({}), None),
        as_written=AS_WRITTEN,
        most_cases=MOST_CASES,
        longest_name=LONGEST_NAME,
        fingerprint=hashlib.sha256(source.text(portable=True).encode()).hexdigest()[:16],
    )


def _plan(evaluator: CaseEvaluator) -> dict[str, Any]:
    """Answers with the HTML of the posted case, or with a message for each bad field. Either has status 200.

    A case may be named before it has been planned, so `refused` gives the reason for each one that cannot be.
    """
    room = posted_room(evaluator.panel)
    saved, refused = _saved_cases(evaluator, room)
    try:
        case = _case_on_show(evaluator, room, saved)
    except BadFields as failure:
        return {"errors": [asdict(mistake) for mistake in failure.mistakes], "refused": refused}
    view = CaseView(evaluator.panel, case, next((one for one in saved if one.name == room.pinned), None), saved)
    html = render_template("plan.html", view=view)
    return {"html": html, "headline": view.headline, "name": case.name, "refused": refused}


def _saved_cases(evaluator: CaseEvaluator, room: PostedRoom) -> tuple[list[Case], list[dict[str, str]]]:
    """Returns the scenario's own case with those that the room has named, and apart from them the refused ones."""
    saved, refused = [evaluator.case({})], []
    for posted in room.cases:
        try:
            saved.append(case_of_fields(evaluator, posted.values).named(posted.name))
        except BadFields as failure:
            refused.append({"name": posted.name, "reason": str(failure)})
    return saved, refused


def _case_on_show(evaluator: CaseEvaluator, room: PostedRoom, saved: list[Case]) -> Case:
    """Returns the case that the fields hold, under the latest name that the room has given to those values."""
    case = case_of_fields(evaluator, room.values)
    return next((one for one in reversed(saved) if one.values == case.values), case)


def _read(evaluator: CaseEvaluator) -> dict[str, dict[str, Any]]:
    """Answers with how each posted field is read. It plans nothing, and so never waits for a fit."""
    fields = posted_room(evaluator.panel).values
    return {key: _reading(evaluator.panel.controls[key], content) for key, content in fields.items()}


def _reading(control: Control, content: FieldContent) -> dict[str, Any]:
    try:
        value = read_field(control, content)
    except UserError as error:
        return {"error": message_of(error)}
    return {"text": control.format_value(value), "number": value}


def _download(evaluator: CaseEvaluator, make_file: Callable[[CaseEvaluator, Case], Response]) -> Response:
    room = posted_room(evaluator.panel)
    try:
        return make_file(evaluator, _case_on_show(evaluator, room, _saved_cases(evaluator, room)[0]))
    except (BadFields, UserError) as failure:
        abort(400, str(failure))


def _progress(evaluator: CaseEvaluator) -> dict[str, Any]:
    if (fit_progress := evaluator.fit_progress) is None:
        return {}
    made, total = fit_progress
    return {"made": made, "total": total, "text": f"This change needs new fits: {made:,} of {total:,} made."}


def _stop(evaluator: CaseEvaluator) -> dict[str, Any]:
    evaluator.cancel_fits()
    return {}


def _plain_text_error(error: HTTPException) -> Response:
    return Response(error.description, error.code, mimetype="text/plain")
