"""The report, the printable briefs and a notebook's view of a plan, as HTML. Only the report loads matplotlib."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from npvplan.advice.result import Result, Setting, StrategyResult, Verdict
from npvplan.report.brief import Section
from npvplan.report.page.blocks import Block, Row, Table, Text
from npvplan.report.page.comparison import Comparison
from npvplan.report.provenance import Provenance
from npvplan.report.story import Story


def report_page(result: Result, provenance: Provenance) -> str:
    from npvplan.report.page.material import Material
    from npvplan.report.page.opening import opening
    from npvplan.report.page.report import chapters

    view, story = Material(result), Story.of(result.setting, result.verdict, result.strategies, result.vendors)
    return _render(
        "report.html",
        title=result.setting.title,
        decision=story.decision,
        opening=opening(view, story),
        chapters=chapters(view, provenance),
    )


def sections_page(sections: list[Section]) -> str:
    """One printable page that holds nothing but the sections. The first heading is the title."""
    laid_out = [(section.heading, _blocks(section)) for section in sections]
    return _render("sections.html", title=sections[0].heading, sections=laid_out)


def notebook_html(story: Story, setting: Setting, verdict: Verdict, strategies: list[StrategyResult]) -> str:
    comparison = Comparison(setting, verdict)
    table = comparison.gains(comparison.leading(strategies), of=len(strategies))
    return _render("notebook.html", story=story, table=table)


def _blocks(section: Section) -> list[Block]:
    rows = [Row(name, cells) for name, *cells in section.rows]
    return [*map(Text, section.text), Table("", section.headers, rows) if rows else None]


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("npvplan.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["svg"] = lambda chart: Markup(chart.svg())
    templates.filters |= {"prose": _prose, "cell": _cell}
    return templates


def _prose(text: str) -> Markup:
    """A `key` of the scenario is set as code, and a minus sign stays on the line of its amount."""
    coded = re.sub(r"`([\w.-]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"(?<!\S)-[^\w\s&<]?\d[\w,.]*", r'<span class="whole">\g<0></span>', coded))


def _cell(text: str) -> Markup:
    """A long name breaks before a plus or a colon, or after a dot."""
    return Markup(re.sub(r"(?<=\w)(?=[+:][^\W\d])|(?<=[a-z]\.)(?=[a-z])", "<wbr>", _prose(text)))
