"""What a report is made of. All text is plain: the page escapes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from agora.core.settings import Plugin

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from agora.results.results import Results
    from agora.results.stats import Difference, Estimate

    Cell = str | float | Estimate | Difference | None


@dataclass(frozen=True)
class Heading:
    """Level 2 starts a section, which the page's contents list; level 3 is a part of one."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    #: Set it in a box, as something that a reader must not miss.
    warning: bool = False


@dataclass(frozen=True)
class Finding:
    """A sentence or two on what was found. Wherever it is added, it goes to the top of the page."""

    text: str


@dataclass(frozen=True)
class Table:
    """A cell is text, a number, None (a dash), or a result of `agora.stats` (with its interval)."""

    header: Sequence[str]
    rows: Sequence[Sequence["Cell"]]
    caption: str = ""
    #: Show only the caption until the reader opens it.
    folded: bool = False


@dataclass(frozen=True)
class Chart:
    """A matplotlib figure, shown in the page and saved as figures/NAME.svg."""

    figure: "Figure"
    name: str
    caption: str = ""
    folded: bool = False


Block = Finding | Heading | Paragraph | Table | Chart


class Section(Plugin):
    """What else should the report show? A study names these in `analysis.sections`."""

    protocol = "section"
    #: The study is not about opinions in a network, so the report leaves out its sections on them.
    alone: ClassVar[bool] = False

    def findings(self, results: "Results") -> Iterable[str]:
        """A few sentences on what was found. They open the report, and the terminal prints them."""
        return ()

    def blocks(self, results: "Results") -> Iterable[Block]:
        raise NotImplementedError
