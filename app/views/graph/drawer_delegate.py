"""How the drawer's rows look, and where their controls are."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from app.core.i18n import _, pgettext
from app.models.drawer_rows import DrawerRow
from app.models.list_model import Index
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, RIGHT, draw_badge, draw_box, draw_text, text_width
from app.models.style.theme import BODY, CONTROL, META, theme
from app.views.widgets.buttons import draw_check
from app.views.widgets.lists import RowDelegate

INDENT = 28


def controls(row: DrawerRow, box: QRect) -> dict[str, tuple[QRect, str]]:
    """The words at the right that can be clicked, by name."""
    words = {}
    if row.kind == "workspace":
        words = {"hide": _("Show") if row.branch.hidden else _("Hide")}
    elif row.kind == "tools" and row.branch.sessions:
        words = {"none": pgettext("check", "None"), "all": pgettext("check", "All")}
    placed = {}
    right = box.right() - 3
    for name, word in words.items():
        width = max(text_width(word, CONTROL), 24) + 16
        placed[name] = (QRect(right - width, box.y(), width, box.height()), word)
        right = right - width
    return placed


class DrawerDelegate(RowDelegate[DrawerRow]):
    inset = 8
    gap = 2
    _is_hovered = False

    def height(self, row: DrawerRow, width: int) -> int:
        return 32

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self.model.rows[index.row()]
        flag = QStyle.StateFlag
        self._is_hovered = bool(option.state & flag.State_MouseOver)
        option.state &= ~flag.State_Selected  # that colour marks the current workspace here
        if row.is_current:
            option.state |= flag.State_Selected
        elif row.kind in ("tools", "hidden"):
            option.state &= ~flag.State_MouseOver
        super().paint(painter, option, index)

    def draw(self, painter: QPainter, box: QRect, row: DrawerRow, selected: bool) -> None:
        colors = theme()
        words = controls(row, box)
        for name, (rect, word) in words.items():
            ink = colors.secondary if name == "hide" and not row.branch.hidden else colors.accent
            draw_text(painter, rect, word, ink, CONTROL, align=CENTER)
        line = box.adjusted(INDENT, 0, -12, 0)
        if row.session:
            if self._is_hovered:
                draw_icon(painter, QRect(box.x(), box.y(), INDENT, box.height()), "dots-six-vertical", colors.muted)
            draw_check(painter, QRect(line.x(), box.y() + 8, 16, 16), row.is_on)
            ink = colors.text if row.is_on else colors.secondary
            draw_text(painter, line.adjusted(24, 0, 0, 0), row.session.title, ink)
        elif row.kind == "workspace":
            line.setRight(words["hide"][0].left() - 8)
            self._draw_workspace(painter, line, row)
        elif row.kind == "more":
            draw_icon(painter, QRect(line.x(), box.y(), 16, box.height()), "dots-three", colors.accent)
            draw_text(painter, line.adjusted(24, 0, 0, 0), row.spoken(), colors.accent, CONTROL)
        elif row.kind == "tools":
            draw_text(painter, line, _("Sessions") if words else _("No sessions yet"), colors.muted, META, bool(words))
            if words:
                painter.fillRect(words["none"][0].x(), box.y() + 10, 1, 12, colors.border)
        else:
            line = box.adjusted(8, 12, -12, 2)
            draw_box(painter, QRectF(line.x(), box.y() + 4, line.width(), 1), colors.border, radius=0)
            draw_text(painter, line, _("Hidden"), colors.muted, META, bold=True)
            draw_text(painter, line, _("Drag back onto the graph"), colors.muted, META, align=RIGHT)

    def _draw_workspace(self, painter: QPainter, line: QRect, row: DrawerRow) -> None:
        colors = theme()
        hidden = row.branch.hidden
        caret = "caret-down-fill" if row.is_on else "caret-right-fill"
        draw_icon(painter, QRect(line.x() - INDENT, line.y(), INDENT, line.height()), caret, colors.muted, 10)
        taken = draw_text(painter, line, row.counts(), colors.muted, CONTROL, align=RIGHT) + 8
        taken += text_width(_("Current"), META) + 18 if row.is_current else 0
        name = row.branch.workspace.name
        ink = colors.muted if hidden else colors.text
        right = line.x() + draw_text(painter, line.adjusted(0, 0, -taken, 0), name, ink, BODY, not hidden)
        if row.is_current:
            draw_badge(painter, right + 7, line.y() + 16, _("Current"), colors.on_accent, colors.accent)
