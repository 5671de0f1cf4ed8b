"""The list of pins."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import PinInfo
from app.models.list_model import ListModel
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import LONGEST_LINE, RIGHT, draw_badge, draw_text, marked_text, text_width
from app.models.style.theme import META, theme
from app.models.wording import short_day
from app.views.widgets.lists import ListView, RowDelegate

MEASURED_PINS = 200
"""In a longer list all rows are two lines high, which spares measuring them."""


def key_of(pin: PinInfo) -> tuple[str, str]:
    return pin.brain, pin.id


def _preview(pin: PinInfo) -> str:
    return " ".join(pin.text[: LONGEST_LINE * 2].split())


class PinList(ListView):
    def __init__(self, parent: QWidget, state: WindowState) -> None:
        self.pins = ListModel[PinInfo](parent, key_of, lambda pin: pin.text[:LONGEST_LINE])
        super().__init__(_("Pins"), self.pins)
        self.words: list[str] = []
        """To be marked."""
        _PinDelegate(self, state)

    def show_pins(self, pins: list[PinInfo]) -> None:
        self.setUniformItemSizes(len(pins) > MEASURED_PINS)
        self.pins.update(pins)
        self.viewport().update()


class _PinDelegate(RowDelegate[PinInfo]):
    def __init__(self, view: PinList, state: WindowState) -> None:
        super().__init__(view, view.pins)
        self._list = view
        self._state = state

    def height(self, row: PinInfo, width: int) -> int:
        is_short = not self.view.uniformItemSizes() and text_width(_preview(row)) < width - 52
        return 64 if is_short else 86

    def draw(self, painter: QPainter, box: QRect, row: PinInfo, selected: bool) -> None:
        colors = theme()
        state = self._state
        text = _preview(row)
        starts = ((text.lower().find(word.lower()), word) for word in self._list.words)
        marks = tuple((start, start + len(word)) for start, word in starts if start >= 0)
        shown = marked_text(text, marks, box.width() - 52, lines=2)
        top = box.y() + (box.height() - shown.height - 24) // 2
        icon, ink = ("push-pin-fill", colors.accent) if selected else ("push-pin", colors.muted)
        draw_icon(painter, QRect(box.x() + 12, top, 16, 22), icon, ink)
        shown.draw(painter, box.x() + 40, top, colors.text)
        line = QRect(box.x() + 40, top + shown.height + 4, box.width() - 52, 18)
        day = short_day(row.time.date(), state.clock.today())
        right = line.right() - draw_text(painter, line, day, colors.muted, META, align=RIGHT) - 8
        badges = [(state.name_of(row.brain), "brain")] * (row.brain != state.scope.path)
        x = line.x()
        fill = colors.surface if selected else colors.well
        for words, icon in (*badges, *((f"# {tag}", "") for tag in row.tags)):
            if x + min(text_width(words, META), 200) + 28 > right:
                break
            ink = colors.accent if icon else colors.secondary
            x += draw_badge(painter, x, line.y() + 9, words, ink, fill, icon) + 6
