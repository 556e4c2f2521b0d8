"""Renders a plan as HTML.

`report_page` gives the full report, `sections_page` a printable brief, and `notebook_html` what a notebook shows for a
plan. The modules here turn a result into the page elements of `elements.py`, and the Jinja templates in
`report/templates` lay those out. Only `report_page` loads matplotlib.
"""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from npvplan.report.console import harmless
from npvplan.report.page.comparison import StrategyTables
from npvplan.report.page.elements import HtmlTable, PageElement, Paragraph, TableRow
from npvplan.report.wording.sections import Section
from npvplan.report.wording.story import Story
from npvplan.result import Provenance, Result, Setting, StrategyResult, Verdict


def report_page(result: Result, provenance: Provenance) -> str:
    """Returns the full report as one self-contained HTML page."""
    # These modules load matplotlib, which is slow to import, and which the other two pages do not need.
    from npvplan.report.page.context import ReportContext
    from npvplan.report.page.first_page import FirstPage
    from npvplan.report.page.report import chapters

    context = ReportContext(result)
    return _render(
        "report.html",
        title=result.setting.title,
        decision=context.story.decision,
        first_page=FirstPage(context).elements,
        chapters=chapters(context, provenance),
    )


def sections_page(sections: list[Section]) -> str:
    """Returns a printable page of the given sections, such as a negotiation brief. The first heading is its title."""
    laid_out = [(section.heading, _section_elements(section)) for section in sections]
    return _render("sections.html", title=sections[0].heading, sections=laid_out)


def notebook_html(story: Story, setting: Setting, verdict: Verdict, strategies: list[StrategyResult]) -> str:
    """Returns the HTML fragment that a notebook shows for a plan: the verdict and the leading strategies."""
    tables = StrategyTables(setting, verdict)
    table = tables.gains(tables.shortlisted(strategies), total=len(strategies))
    return _render("notebook.html", story=story, table=table)


def _section_elements(section: Section) -> list[PageElement]:
    rows = [TableRow(name, cells) for name, *cells in section.rows]
    return [*map(Paragraph, section.text), HtmlTable("", section.headers, rows) if rows else None]


def _render(template: str, **values: object) -> str:
    return harmless(_jinja_environment().get_template(template).render(values))


@cache
def _jinja_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("npvplan.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["svg"] = lambda chart: Markup(chart.svg())
    environment.filters |= {"prose": _prose, "breakable": _breakable}
    return environment


def _prose(text: str) -> Markup:
    """Escapes text, sets a `key` in backticks as code, and stops a line from breaking after a minus sign."""
    coded = re.sub(r"`([\w.-]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"(?<!\S)-[^\w\s&<]?\d[\w,.]*", r'<span class="whole">\g<0></span>', coded))


def _breakable(text: str) -> Markup:
    """Formats a table's cell as `_prose` does, but keeps a long number whole.

    A long name may wrap before a `+`, a `>` or a `:`, or after a dot.
    """
    whole = re.sub(r"[$€£¥₹]?\b\d{1,3}(?:,\d{3})+\b", r'<span class="whole">\g<0></span>', str(_prose(text)))
    return Markup(re.sub(r"(?<=\w)(?=(?:[+:]|&gt;)[^\W\d])|(?<=[a-z]\.)(?=[a-z])", "<wbr>", whole))
