"""Paints the rows of the drawer, and places the controls in them."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from app.core.i18n import _, pgettext
from app.graph.workspaces.cards import BADGE_EXTRA_WIDTH
from app.models.drawer_rows import DrawerRow, RowKind
from app.models.list_model import Index
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, RIGHT, draw_badge, draw_box, draw_text, text_width
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, META_FONT_PX, theme
from app.views.widgets.buttons import draw_check
from app.views.widgets.lists import RowDelegate

ROW_HEIGHT_PX = 32
# The space at the left of a row, for a workspace's caret or a session's drag grip.
INDENT_PX = 28
# The space that a check box or an icon takes before a row's text.
ICON_COLUMN_PX = 24
MIN_CONTROL_TEXT_WIDTH_PX = 24
CONTROL_PADDING_PX = 8

ControlName = Literal["toggle_hidden", "check_all", "check_none"]


class Control(NamedTuple):
    """A clickable word at the right of a row."""

    rect: QRect
    text: str


def row_controls(row: DrawerRow, box: QRect) -> dict[ControlName, Control]:
    """Returns the controls of a row that is painted in `box`, from right to left."""
    texts: dict[ControlName, str] = {}
    if row.kind == RowKind.WORKSPACE:
        texts["toggle_hidden"] = _("Show") if row.entry.hidden else _("Hide")
    elif row.kind == RowKind.SESSIONS_HEADING and row.entry.sessions:
        texts["check_none"] = pgettext("check", "None")
        texts["check_all"] = pgettext("check", "All")
    controls = {}
    left = box.right() - 3
    for name, text in texts.items():
        width = max(text_width(text, CONTROL_FONT_PX), MIN_CONTROL_TEXT_WIDTH_PX) + 2 * CONTROL_PADDING_PX
        left -= width
        controls[name] = Control(QRect(left, box.y(), width, box.height()), text)
    return controls


class DrawerDelegate(RowDelegate[DrawerRow]):
    """Paints every kind of row in the drawer."""

    inset = 8
    gap = 2
    # Whether the pointer is over the row that is being painted.
    _is_hovered = False

    def height(self, row: DrawerRow, width: int) -> int:
        return ROW_HEIGHT_PX

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self.model.rows[index.row()]
        self._is_hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        # In this list, the selection colour marks the current workspace rather than the selected row.
        if row.is_current:
            option.state |= QStyle.StateFlag.State_Selected
        else:
            option.state &= ~QStyle.StateFlag.State_Selected
        if row.kind in (RowKind.SESSIONS_HEADING, RowKind.HIDDEN_HEADING):
            option.state &= ~QStyle.StateFlag.State_MouseOver
        super().paint(painter, option, index)

    def draw(self, painter: QPainter, box: QRect, row: DrawerRow, selected: bool) -> None:
        if row.session:
            self._draw_session(painter, box, row.session.title, is_checked=row.is_checked)
        elif row.kind == RowKind.WORKSPACE:
            self._draw_workspace(painter, box, row)
        elif row.kind == RowKind.SHOW_MORE:
            self._draw_show_more(painter, box, row)
        elif row.kind == RowKind.SESSIONS_HEADING:
            self._draw_sessions_heading(painter, box, row)
        else:
            self._draw_hidden_heading(painter, box)

    def _draw_session(self, painter: QPainter, box: QRect, title: str, *, is_checked: bool) -> None:
        colors = theme()
        line = _content_rect(box)
        if self._is_hovered:
            draw_icon(painter, _indent_rect(box), "dots-six-vertical", colors.muted)
        draw_check(painter, QRect(line.x(), box.y() + 8, 16, 16), is_checked)
        color = colors.text if is_checked else colors.secondary
        draw_text(painter, line.adjusted(ICON_COLUMN_PX, 0, 0, 0), title, color)

    def _draw_workspace(self, painter: QPainter, box: QRect, row: DrawerRow) -> None:
        colors = theme()
        is_hidden = row.entry.hidden
        control = row_controls(row, box)["toggle_hidden"]
        control_color = colors.accent if is_hidden else colors.secondary
        draw_text(painter, control.rect, control.text, control_color, CONTROL_FONT_PX, align=CENTER)
        caret = "caret-down-fill" if row.is_expanded else "caret-right-fill"
        draw_icon(painter, _indent_rect(box), caret, colors.muted, size=10)

        line = _content_rect(box)
        line.setRight(control.rect.left() - 8)
        reserved_width = (
            draw_text(painter, line, row.entry.counts_text(), colors.muted, CONTROL_FONT_PX, align=RIGHT) + 8
        )
        if row.is_current:
            reserved_width += text_width(_("Current"), META_FONT_PX) + BADGE_EXTRA_WIDTH
        name_rect = line.adjusted(0, 0, -reserved_width, 0)
        name_color = colors.muted if is_hidden else colors.text
        name_width = draw_text(
            painter, name_rect, row.entry.workspace.name, name_color, BODY_FONT_PX, bold=not is_hidden
        )
        if row.is_current:
            badge_x = line.x() + name_width + 7
            middle = line.y() + ROW_HEIGHT_PX / 2
            draw_badge(painter, badge_x, middle, _("Current"), color=colors.on_accent, fill=colors.accent)

    def _draw_show_more(self, painter: QPainter, box: QRect, row: DrawerRow) -> None:
        line = _content_rect(box)
        draw_icon(painter, QRect(line.x(), box.y(), 16, box.height()), "dots-three", theme().accent)
        draw_text(
            painter, line.adjusted(ICON_COLUMN_PX, 0, 0, 0), row.accessible_text(), theme().accent, CONTROL_FONT_PX
        )

    def _draw_sessions_heading(self, painter: QPainter, box: QRect, row: DrawerRow) -> None:
        colors = theme()
        line = _content_rect(box)
        if not row.entry.sessions:
            draw_text(painter, line, _("No sessions yet"), colors.muted, META_FONT_PX)
            return
        controls = row_controls(row, box)
        for control in controls.values():
            draw_text(painter, control.rect, control.text, colors.accent, CONTROL_FONT_PX, align=CENTER)
        draw_text(painter, line, _("Sessions"), colors.muted, META_FONT_PX, bold=True)
        separator = QRect(controls["check_none"].rect.x(), box.y() + 10, 1, 12)
        painter.fillRect(separator, colors.border)

    def _draw_hidden_heading(self, painter: QPainter, box: QRect) -> None:
        colors = theme()
        line = box.adjusted(8, 12, -12, 2)
        separator = QRectF(line.x(), box.y() + 4, line.width(), 1)
        draw_box(painter, separator, colors.border, radius=0)
        draw_text(painter, line, _("Hidden"), colors.muted, META_FONT_PX, bold=True)
        draw_text(painter, line, _("Drag back onto the graph"), colors.muted, META_FONT_PX, align=RIGHT)


def _indent_rect(box: QRect) -> QRect:
    return QRect(box.x(), box.y(), INDENT_PX, box.height())


def _content_rect(box: QRect) -> QRect:
    return box.adjusted(INDENT_PX, 0, -12, 0)
