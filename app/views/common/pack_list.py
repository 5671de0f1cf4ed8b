"""The list of packs, newest first, under the names of their days."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from app.core.i18n import _
from app.core.results import PackCard
from app.models.calendar import PackRow
from app.models.list_model import Index, ListModel
from app.models.reader.markup import without_signs
from app.models.state import WindowState
from app.models.style.painting import RIGHT, draw_badge, draw_text, text_width
from app.models.style.theme import BODY, META, TITLE, theme
from app.models.wording import clock_text, day_text, dotted, host_name, messages_text, near_day
from app.views.widgets.lists import ListView, RowDelegate

HEIGHT = 84
DAY_HEIGHT = 32


def brain_badge(state: WindowState, brain: str) -> str:
    """Whose it is, unless it is the current workspace's own."""
    if brain == state.scope.path or len(state.status.workspaces) < 2:
        return ""
    return dotted(state.name_of(brain), _("read-only") if state.scope.path else "")


def draw_meta(painter: QPainter, line: QRect, text: str, badges: list[tuple[str, bool]], selected: bool) -> None:
    """A row's last line, with those badges that fit. A badge is its text, and whether it stands out."""
    colors = theme()
    x = line.x() + draw_text(painter, line, text, colors.muted, META) + 8
    for badge, stands_out in badges:
        if badge and x + min(text_width(badge, META), 200) + 12 <= line.right() + 8:
            ink = colors.accent if stands_out else colors.secondary
            fill = colors.surface if selected else colors.well
            x += draw_badge(painter, x, line.center().y() + 1, badge, ink, fill) + 6


class PackDelegate(RowDelegate[PackRow]):
    def __init__(self, view: ListView, model: ListModel[PackRow], state: WindowState) -> None:
        super().__init__(view, model)
        self._state = state

    def height(self, row: PackRow, width: int) -> int:
        return HEIGHT + (DAY_HEIGHT if row.opens_day else 0)

    def box(self, rect: QRect, index: Index) -> QRect:
        return super().box(rect, index).adjusted(0, DAY_HEIGHT if self.model.rows[index.row()].opens_day else 0, 0, 0)

    def draw(self, painter: QPainter, box: QRect, row: PackRow, selected: bool) -> None:
        colors = theme()
        card = row.card
        line = QRect(box.x() + 12, box.y() + 8, box.width() - 24, 22)
        if row.opens_day:
            day = card.end.date()
            today = self._state.clock.today()
            name = dotted(near_day(day, today), day_text(day, today, weekday=True))
            draw_text(painter, line.translated(0, -35), name, colors.muted, META, bold=True)
        taken = draw_text(painter, line, clock_text(card.end), colors.muted, META, align=RIGHT)
        draw_text(painter, line.adjusted(0, 0, -taken - 12, 0), card.title, colors.text, TITLE, bold=True)
        draw_text(painter, line.translated(0, 22), without_signs(card.preview)[0], colors.secondary, BODY)
        badges = [(brain_badge(self._state, card.brain), False), _checkpoint_badge(card)]
        meta = dotted(host_name(card.host), messages_text(card.messages))
        draw_meta(painter, line.translated(0, 44), meta, badges, selected)


def _checkpoint_badge(card: PackCard) -> tuple[str, bool]:
    reason = card.checkpoints[-1].reason if card.checkpoints else ""
    if reason.isdigit():
        return _("Checkpoint {percent}%").format(percent=reason), True
    return {"compaction": _("Packed at compaction"), "manual": _("Checkpoint")}.get(reason, ""), reason == "manual"
