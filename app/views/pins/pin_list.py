"""The list of pins."""

import re
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import PinInfo
from app.models.list_model import ListModel
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import MAX_LINE_CHARS, RIGHT, draw_badge, draw_text, marked_text, text_width
from app.models.style.theme import META_FONT_PX, theme
from app.models.wording import short_day
from app.views.widgets.lists import ListView, RowDelegate

# In a longer list every row is two lines high, because measuring them all would be slow.
MAX_MEASURED_PINS = 200
ONE_LINE_ROW_HEIGHT = 64
TWO_LINE_ROW_HEIGHT = 86
SIDE_PADDING = 12
# The distance from a row's left edge to its text, which leaves space for the icon.
TEXT_INDENT = 40
MAX_BADGE_TEXT_WIDTH = 200


def pin_key(pin: PinInfo) -> tuple[str, str]:
    """Return what identifies a pin in the list."""
    return pin.brain, pin.id


class PinList(ListView):
    """Lists pins, with the words that were searched for marked in their text."""

    def __init__(self, parent: QWidget, state: WindowState) -> None:
        self.pins = ListModel[PinInfo](parent, key=pin_key, text=lambda pin: pin.text[:MAX_LINE_CHARS])
        super().__init__(_("Pins"), self.pins)
        self.search_words: list[str] = []
        # The delegate installs itself on this view.
        _PinDelegate(self, state)

    def show_pins(self, pins: list[PinInfo]) -> None:
        self.setUniformItemSizes(len(pins) > MAX_MEASURED_PINS)
        self.pins.update(pins)
        # The highlighted search words may have changed even if the rows have not.
        self.viewport().update()


class _Badge(NamedTuple):
    """A small label below a pin's text, for its brain or a tag."""

    text: str
    color: QColor
    icon: str = ""


class _PinDelegate(RowDelegate[PinInfo]):
    """Paints a pin as up to two lines of its text, above a line with its badges and its day."""

    def __init__(self, view: PinList, state: WindowState) -> None:
        super().__init__(view, view.pins)
        self._list = view
        self._state = state

    def height(self, row: PinInfo, width: int) -> int:
        if self.view.uniformItemSizes():
            return TWO_LINE_ROW_HEIGHT
        fits_one_line = text_width(_preview(row)) < width - TEXT_INDENT - SIDE_PADDING
        return ONE_LINE_ROW_HEIGHT if fits_one_line else TWO_LINE_ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: PinInfo, selected: bool) -> None:
        colors = theme()
        text_area = box.adjusted(TEXT_INDENT, 0, -SIDE_PADDING, 0)
        text = _preview(row)
        preview = marked_text(text, _first_matches(text, self._list.search_words), text_area.width(), lines=2)
        # Centre the text together with the line of badges below it, for which 24 pixels are allowed.
        top = box.y() + (box.height() - preview.height - 24) // 2

        icon_rect = QRect(box.x() + SIDE_PADDING, top, 16, 22)
        if selected:
            draw_icon(painter, icon_rect, "push-pin-fill", colors.accent)
        else:
            draw_icon(painter, icon_rect, "push-pin", colors.muted)
        preview.draw(painter, text_area.x(), top, colors.text)
        last_line = QRect(text_area.x(), top + preview.height + 4, text_area.width(), 18)
        self._draw_badges_and_day(painter, last_line, row, selected)

    def _draw_badges_and_day(self, painter: QPainter, line: QRect, pin: PinInfo, selected: bool) -> None:
        """Draw the day at the right, and as many badges as fit to its left."""
        colors = theme()
        day = short_day(pin.time.date(), self._state.clock.today())
        day_width = draw_text(painter, line, day, colors.muted, META_FONT_PX, align=RIGHT)
        badges_right = line.right() - day_width - 8
        fill = colors.surface if selected else colors.bubble
        x = line.x()
        for badge in self._badges(pin):
            # A badge needs about 28 pixels beside its text, for its padding and its icon.
            if x + min(text_width(badge.text, META_FONT_PX), MAX_BADGE_TEXT_WIDTH) + 28 > badges_right:
                break
            x += draw_badge(painter, x, line.y() + 9, badge.text, badge.color, fill=fill, icon=badge.icon) + 6

    def _badges(self, pin: PinInfo) -> list[_Badge]:
        colors = theme()
        badges = []
        if pin.brain != self._state.scope.path:
            badges.append(_Badge(self._state.name_of(pin.brain), colors.accent, icon="brain"))
        for tag in pin.tags:
            badges.append(_Badge(f"# {tag}", colors.secondary))
        return badges


def _preview(pin: PinInfo) -> str:
    """Return enough of the pin's text for two lines, with its whitespace collapsed."""
    return " ".join(pin.text[: MAX_LINE_CHARS * 2].split())


def _first_matches(text: str, words: list[str]) -> tuple[tuple[int, int], ...]:
    """Return the start and end of each word's first occurrence in the text, ignoring case."""
    matches = []
    for word in words:
        if match := re.search(re.escape(word), text, re.IGNORECASE):
            matches.append(match.span())
    return tuple(matches)
