"""The workshop's Flask routes. Each request carries all the changed values, so browser tabs are independent."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, render_template, request, send_file
from werkzeug.exceptions import HTTPException

from npvplan.errors import UserError
from npvplan.workshop.cases import CaseEvaluator, FitsCancelled
from npvplan.workshop.controls import ControlKind, GroupKind
from npvplan.workshop.security import restrict_to_own_page
from npvplan.workshop.view import CaseView

_BASE_STYLES = Path(__file__).parents[1] / "report" / "templates" / "style.css"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(evaluator: CaseEvaluator, port: int) -> Flask:
    """Creates the Flask app, which answers only requests addressed to this machine on `port`."""
    app = Flask(__package__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(ControlKind=ControlKind, GroupKind=GroupKind)
    restrict_to_own_page(app, port)
    app.after_request(_with_own_type)
    app.register_error_handler(HTTPException, _plain_text_error)
    app.add_url_rule("/", "page", lambda: _page(evaluator))
    app.add_url_rule("/style.css", "style", lambda: send_file(_BASE_STYLES))
    app.add_url_rule("/plan", "plan", lambda: _plan(evaluator), methods=["POST"])
    app.add_url_rule("/scenario", "scenario", lambda: _scenario(evaluator), methods=["POST"])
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
        download=f"{Path(source.name).stem}-workshop.yaml",
        fingerprint=hashlib.sha256(source.text(portable=True).encode()).hexdigest()[:16],
    )


def _plan(evaluator: CaseEvaluator) -> dict[str, Any]:
    """Answers with the HTML of the posted case. Bad values get status 200 too, with a message for each field."""
    values, pinned = _posted_values(evaluator, "values"), _posted_values(evaluator, "pinned")
    try:
        view = CaseView(
            evaluator.panel, evaluator.case(values or {}), None if pinned is None else evaluator.case(pinned)
        )
    except UserError as failure:
        return {"errors": [_field_error(error, values or {}) for error in failure.each()]}
    except FitsCancelled:
        return {"stopped": True}
    return {"html": render_template("plan.html", view=view), "headline": view.headline}


def _scenario(evaluator: CaseEvaluator) -> Response:
    """Answers with the scenario as YAML, with the posted values applied, for the user to download."""
    try:
        source = evaluator.source(_posted_values(evaluator, "values") or {})
        source.scenario()
    except UserError as error:
        abort(400, str(error))
    return Response(source.text(portable=True), mimetype="application/yaml")


def _progress(evaluator: CaseEvaluator) -> dict[str, Any]:
    if (fit_progress := evaluator.fit_progress) is None:
        return {}
    made, total = fit_progress
    return {"made": made, "total": total, "text": f"This change needs new fits: {made:,} of {total:,} made."}


def _stop(evaluator: CaseEvaluator) -> dict[str, Any]:
    evaluator.cancel_fits()
    return {}


def _posted_values(evaluator: CaseEvaluator, name: str) -> dict[str, Any] | None:
    """Returns one set of control values from the request, refusing anything but the panel's numbers and switches."""
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or set(body) - {"values", "pinned"}:
        abort(400, "Send an object with `values`, and `pinned` if there is a pinned case.")
    if (values := body.get(name)) is None:
        return None
    if not isinstance(values, dict) or not evaluator.panel.accepts(values):
        abort(400, "The page may change only its own numbers and switches.")
    return values


def _field_error(error: UserError, values: Mapping[str, Any]) -> dict[str, str | None]:
    """Pairs an error's message with the key of the changed field that it concerns.

    The key is None if no single changed field matches, and the page then picks a field to show it beside.
    """
    fields = [key for key in values if f"{key}.".startswith(f"{error.key}.") or f"{error.key}.".startswith(f"{key}.")]
    cause = getattr(error, "cause", str(error))
    key = error.key if error.key in values else fields[0] if len(fields) == 1 else None
    return {"key": key, "message": cause[:1].upper() + cause[1:]}


def _plain_text_error(error: HTTPException) -> Response:
    return Response(error.description, error.code, mimetype="text/plain")
