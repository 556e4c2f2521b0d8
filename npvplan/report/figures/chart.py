"""A chart is a finding and the drawing that shows it. It can become a matplotlib figure, or SVG for a page."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from io import StringIO
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from npvplan.report.figures.canvas import Canvas
from npvplan.report.figures.palette import INK, THEME
from npvplan.report.figures.text import families_for, printable

_LINK = "{http://www.w3.org/1999/xlink}href"


@dataclass(frozen=True)
class Chart:
    """One figure of the report. It is drawn only when `figure` or `svg` is called."""

    name: str  # such as "gains" or "demand:weather"
    title: str  # the finding
    note: str  # how to read it
    draw: Callable[[Canvas], None]

    @property
    def anchor(self) -> str:
        """An id for the chart that is safe in HTML, whatever the user has named things."""
        kind, _, subject = self.name.partition(":")
        return f"{kind}-{sha256(subject.encode()).hexdigest()[:8]}" if subject else kind

    def figure(self) -> Figure:
        """Draw the chart as a matplotlib figure that stands alone, with its title and note."""
        with self._style():
            canvas = Canvas(margin=12)
            canvas.paragraph(self.title, 12, INK, bold=True)
            canvas.paragraph(self.note, 9)
            self.draw(canvas)
            figure = canvas.finish()
            for text in figure.findobj(Text):
                text.set(family=families_for(text.get_text()), parse_math=False)
            return figure

    def svg(self) -> str:
        """Draw the chart as SVG, with no title or note. Its words stay text, which the browser sets in its fonts."""
        with self._style():
            self.draw(canvas := Canvas(margin=2))
            FigureCanvasSVG(canvas.finish()).print_svg(drawn := StringIO())
        return _inline(ElementTree.fromstring(drawn.getvalue()), printable(self.title))

    @contextmanager
    def _style(self) -> Iterator[None]:
        """Use our theme for a while. A letter that DejaVu Sans lacks is no fault, since another font will set it."""
        with style.context(["default", THEME, {"svg.hashsalt": self.name}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            yield


def _inline(root: ElementTree.Element, title: str) -> str:
    """Return the SVG for use inside a page, without the date, the global style and the ids that figures repeat."""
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
