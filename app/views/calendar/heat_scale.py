"""The shades that stand for the number of packs on a day, and their legend."""

from bisect import bisect_left
from collections.abc import Iterable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import pgettext
from app.models.style.painting import draw_box, draw_text, painting, text_width
from app.models.style.theme import HEAT_OPACITIES, META_FONT_PX, faded, theme

LEVELS = 4


class HeatScale:
    """Sorts days into four levels by their number of packs, so that the levels are used about equally."""

    def __init__(self, counts: Iterable[int]) -> None:
        ranked = sorted(counts) or [1]
        # The highest count of each level but the last.
        self._upper_bounds: list[int] = []
        bound = 0
        for level in range(1, LEVELS):
            quartile = ranked[len(ranked) * level // LEVELS]
            bound = max(quartile, bound + 1)
            self._upper_bounds.append(bound)

    def level(self, count: int) -> int:
        """Return the level of a day that has packs, from 0 for the fewest to 3 for the most."""
        return bisect_left(self._upper_bounds, count)


def heat_color(level: int | None) -> QColor:
    """Return the shade of a level. None stands for a day without packs."""
    if level is None:
        return faded(theme().text, 0.06)
    return faded(theme().accent, HEAT_OPACITIES[level])


class HeatLegend(QWidget):
    """A row of all the shades, between the words "Less" and "More"."""

    def __init__(self) -> None:
        super().__init__()
        self._less = pgettext("amount", "Less")
        self._more = pgettext("amount", "More")
        # The five squares and the gaps around them take 84 pixels.
        self.setFixedSize(text_width(self._less, META_FONT_PX) + text_width(self._more, META_FONT_PX) + 84, 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            less_width = draw_text(painter, self.rect(), self._less, theme().muted, META_FONT_PX)
            x = less_width + 8
            for level in (None, *range(LEVELS)):
                draw_box(painter, QRectF(x, 5, 11, 11), heat_color(level), radius=3)
                x += 14
            draw_text(painter, self.rect().adjusted(x + 5, 0, 0, 0), self._more, theme().muted, META_FONT_PX)
