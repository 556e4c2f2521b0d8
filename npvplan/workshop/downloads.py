"""The files that the room can take away: the report and the scenario of one case."""

import re
import threading
from pathlib import Path
from urllib.parse import quote

from flask import Response

from npvplan.workshop.cases import Case, CaseEvaluator

_ONE_REPORT_AT_A_TIME = threading.Lock()  # matplotlib's settings are shared by all threads


def report_file(evaluator: CaseEvaluator, case: Case) -> Response:
    """Answers with the page that `Plan.save` writes as report.html. The sliders do not wait for it."""
    from npvplan.report.page import report_page

    with _ONE_REPORT_AT_A_TIME:
        plan = evaluator.separate_plan(case.values)
        return _file(report_page(plan.result, plan.provenance), "text/html", _name(evaluator, case, "report.html"))


def scenario_file(evaluator: CaseEvaluator, case: Case) -> Response:
    """Answers with the scenario as YAML, with the case's values applied."""
    text = evaluator.source(case.values).text(portable=True)
    return _file(text, "application/yaml", _name(evaluator, case, "workshop.yaml"))


def _name(evaluator: CaseEvaluator, case: Case, ending: str) -> str:
    """Names a file after the scenario and the case, with only their letters and digits."""
    words = re.findall(r"\w+", f"{Path(evaluator.original_plan.source.name).stem} {case.name or ''}")
    return "-".join([*words, ending])


def _file(text: str, kind: str, name: str) -> Response:
    return Response(text, mimetype=kind, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"})
