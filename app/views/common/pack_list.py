"""Painting the rows of a list of packs, with a heading above the first pack of each day."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from app.core.i18n import _
from app.core.results import PackCard
from app.models.calendar import PackRow
from app.models.list_model import Index, ListModel
from app.models.reader.markup import without_signs
from app.models.state import WindowState
from app.models.style.painting import BADGE_MAX_TEXT_WIDTH, RIGHT, draw_badge, draw_text, text_width
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX, TITLE_FONT_PX, theme
from app.models.wording import clock_text, day_text, host_name, join_with_dots, messages_text, today_or_yesterday
from app.views.widgets.lists import ListView, RowDelegate

ROW_HEIGHT = 84
LINE_HEIGHT = 22
DAY_HEADING_HEIGHT = 32
# The space at the left and the right of a badge's text, together.
BADGE_PADDING = 12


class Badge(NamedTuple):
    """A small label in a row's last line. One with no text is not drawn."""

    text: str
    highlighted: bool = False
    max_text_width: int = BADGE_MAX_TEXT_WIDTH


def brain_badge_text(state: WindowState, brain: str) -> str:
    """Return the text of the badge that names a brain, or "" if it is the current workspace's or the only one."""
    if brain == state.scope.path or len(state.status.workspaces) < 2:
        return ""
    if state.scope.path:
        return join_with_dots(state.name_of(brain), _("read-only"))
    return state.name_of(brain)


def draw_meta_line(painter: QPainter, line: QRect, text: str, badges: Sequence[Badge], selected: bool) -> QRect:
    """Draw a row's last line: `text`, followed by each `Badge` that fits. Return the part of `line` that is left."""
    colors = theme()
    fill = colors.surface if selected else colors.bubble
    drawn_width = draw_text(painter, line, text, colors.muted, META_FONT_PX)
    x = line.x() + drawn_width + 8 if text else line.x()
    middle = line.center().y() + 1
    for badge_text, highlighted, max_text_width in badges:
        if not badge_text:
            continue
        width = min(text_width(badge_text, META_FONT_PX), max_text_width) + BADGE_PADDING
        if x + width > line.right() + 8:
            continue
        color = colors.accent if highlighted else colors.secondary
        drawn_width = draw_badge(painter, x, middle, badge_text, color, fill=fill, max_text_width=max_text_width)
        x += drawn_width + 6
    return line.adjusted(x - line.x(), 0, 0, 0)


class PackDelegate(RowDelegate[PackRow]):
    """Paints a pack as three lines: its title and time, a preview, and its host, size and badges."""

    def __init__(self, view: ListView, model: ListModel[PackRow], state: WindowState) -> None:
        super().__init__(view, model)
        self._state = state

    def height(self, row: PackRow, width: int) -> int:
        return ROW_HEIGHT + _heading_height(row)

    def box(self, rect: QRect, index: Index) -> QRect:
        """Return the row's box without the day heading, which is not highlighted with the row."""
        row = self.model.rows[index.row()]
        return super().box(rect, index).adjusted(0, _heading_height(row), 0, 0)

    def draw(self, painter: QPainter, box: QRect, row: PackRow, selected: bool) -> None:
        card = row.card
        title_line = QRect(box.x() + 12, box.y() + 8, box.width() - 24, LINE_HEIGHT)
        if row.is_first_of_day:
            self._draw_day_heading(painter, title_line.translated(0, -35), card.end.date())
        _draw_title(painter, title_line, card)

        preview, _marks = without_signs(card.preview)
        draw_text(painter, title_line.translated(0, LINE_HEIGHT), preview, theme().secondary, BODY_FONT_PX)

        meta = join_with_dots(host_name(card.host), messages_text(card.messages))
        badges = [Badge(brain_badge_text(self._state, card.brain)), _checkpoint_badge(card)]
        draw_meta_line(painter, title_line.translated(0, 2 * LINE_HEIGHT), meta, badges, selected)

    def _draw_day_heading(self, painter: QPainter, line: QRect, day: date) -> None:
        today = self._state.clock.today()
        heading = join_with_dots(today_or_yesterday(day, today), day_text(day, today, weekday=True))
        draw_text(painter, line, heading, theme().muted, META_FONT_PX, bold=True)


def _heading_height(row: PackRow) -> int:
    return DAY_HEADING_HEIGHT if row.is_first_of_day else 0


def _draw_title(painter: QPainter, line: QRect, card: PackCard) -> None:
    """Draw the pack's time at the right, and its title in the space that is left."""
    colors = theme()
    time_width = draw_text(painter, line, clock_text(card.end), colors.muted, META_FONT_PX, align=RIGHT)
    title_rect = line.adjusted(0, 0, -time_width - 12, 0)
    draw_text(painter, title_rect, card.title, colors.text, TITLE_FONT_PX, bold=True)


def _checkpoint_badge(card: PackCard) -> Badge:
    """Return the badge that says why the pack's last checkpoint was made."""
    reason = card.checkpoints[-1].reason if card.checkpoints else ""
    # A number is the percentage of its context window that the session had reached.
    if reason.isdigit():
        return Badge(_("Checkpoint {percent}%").format(percent=reason), highlighted=True)
    if reason == "manual":
        return Badge(_("Checkpoint"), highlighted=True)
    if reason == "compaction":
        return Badge(_("Packed at compaction"))
    return Badge("")
