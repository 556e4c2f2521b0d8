"""A finding and the drawing that shows it, as a matplotlib figure or as SVG for a page."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from io import StringIO
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from npvplan.report.figures.canvas import Canvas
from npvplan.report.figures.lettering import families_for, printable
from npvplan.report.figures.palette import INK, THEME

_LINK = "{http://www.w3.org/1999/xlink}href"


@dataclass(frozen=True)
class Chart:
    name: str  # such as "gains" or "demand:weather"
    title: str  # the finding
    note: str  # how to read it
    draw: Callable[[Canvas], None]

    @property
    def anchor(self) -> str:
        """An HTML id, whatever the user has called things."""
        kind, _, subject = self.name.partition(":")
        return f"{kind}-{sha256(subject.encode()).hexdigest()[:8]}" if subject else kind

    def figure(self) -> Figure:
        """With its title and note, to stand alone."""
        with style.context(["default", THEME]):
            canvas = Canvas(margin=12)
            canvas.paragraph(self.title, 12, INK, bold=True)
            canvas.paragraph(self.note, 9)
            canvas.top += 4
            self.draw(canvas)
            for text in canvas.figure.findobj(Text):
                text.set(family=families_for(text.get_text()), parse_math=False)
            return canvas.finished()

    def svg(self) -> str:
        """The drawing alone. Its words stay text, for the browser to set in the reader's own fonts."""
        with style.context(["default", THEME, {"svg.hashsalt": self.name}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            self.draw(canvas := Canvas(margin=2))
            FigureCanvasSVG(canvas.finished()).print_svg(drawn := StringIO())
        return _inline(ElementTree.fromstring(drawn.getvalue()), printable(self.title))


def _inline(root: ElementTree.Element, title: str) -> str:
    """Without the date, the page-wide style and the ids that every figure repeats."""
    for element in root.iter():
        element[:] = [child for child in element if not child.tag.endswith(("}metadata", "}style"))]
        element.tag, element.tail = element.tag.rpartition("}")[2], None
        if element.tag != "text":
            element.text = None
        if element.tag == "g":
            element.attrib.pop("id", None)
        if _LINK in element.attrib:
            element.set("href", element.attrib.pop(_LINK))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(root, encoding="unicode")
