"""Paints the entries of a transcript: bubbles, folded tool calls, code and checkpoint marks."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.core.i18n import _
from app.models.reader.transcript import Entry
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_box, draw_text, text_width
from app.models.style.theme import CONTROL, META, faded, theme
from app.models.wording import clock_text
from app.views.reader.transcript_layout import HEADER, PADDING

RADIUS = 10
FOLD_ICONS = {"tool": "terminal-window", "reasoning": "lightbulb", "other": "info"}


def speaker(entry: Entry) -> str:
    names = {"user": _("You"), "assistant": _("Assistant"), "pin": _("Pinned"), "note": _("Note")}
    return names.get(entry.kind, entry.detail)


def within(rect: QRectF, view: QRectF) -> QRectF:
    """A box may be millions of pixels high, which is more than can be painted."""
    return rect.intersected(view.adjusted(0, -2 * HEADER, 0, 2 * HEADER))


def draw_entry(painter: QPainter, rect: QRectF, view: QRectF, entry: Entry, match: str, is_hovered: bool) -> None:
    """All but its text. `match` names the current match, if it is in this entry."""
    colors = theme()
    header = QRectF(rect.x() + PADDING, rect.y(), rect.width() - 2 * PADDING, HEADER)
    if entry.kind == "checkpoint":
        _draw_checkpoint(painter, rect, entry.summary)
        return
    if match:
        draw_box(painter, within(rect, view), colors.selected, faded(colors.accent, 0.5), RADIUS)
    elif entry.folds:
        fill = colors.sunken if is_hovered or rect.height() > HEADER else None
        draw_box(painter, within(rect, view), fill, colors.border)
    elif entry.kind in ("user", "pin"):
        draw_box(painter, within(rect, view), colors.well, radius=RADIUS)
    if not header.intersects(view):
        return
    if entry.folds:
        _draw_fold(painter, header, entry, match, is_open=rect.height() > HEADER)
        return
    header.translate(0, 4)
    draw_text(painter, header, match, colors.accent, META, align=RIGHT)
    ink = colors.accent if entry.kind == "assistant" else colors.secondary
    header.setLeft(header.x() + 8 + draw_text(painter, header, speaker(entry), ink, CONTROL, bold=True))
    draw_text(painter, header, clock_text(entry.time), colors.muted, META)


def draw_code_box(painter: QPainter, box: QRectF, view: QRectF, button: QRectF, is_hovered: bool) -> None:
    colors = theme()
    draw_box(painter, within(box, view), colors.chrome if colors.dark else colors.sunken, colors.border)
    if is_hovered:
        draw_box(painter, button, colors.hover, radius=6)
    draw_icon(painter, button, "copy", colors.text if is_hovered else colors.muted, 14)


def _draw_fold(painter: QPainter, header: QRectF, entry: Entry, match: str, is_open: bool) -> None:
    colors = theme()
    (x, y) = (header.x(), header.y())
    draw_icon(painter, QRectF(x - 2, y, 12, HEADER), "caret-down" if is_open else "caret-right", colors.muted, 12)
    draw_icon(painter, QRectF(x + 15, y, 14, HEADER), FOLD_ICONS[entry.kind], colors.muted, 14)
    ink = colors.accent if match else colors.muted
    taken = draw_text(painter, header, match or entry.detail, ink, META, align=RIGHT)
    room = header.adjusted(38, 0, -taken - 12, 0)
    draw_text(painter, room, entry.summary, colors.secondary, CONTROL, mono=entry.kind == "tool")


def _draw_checkpoint(painter: QPainter, rect: QRectF, text: str) -> None:
    colors = theme()
    width = min(text_width(text, META) + 20, rect.width())
    left = round(rect.center().x() - width / 2)
    middle = round(rect.center().y())
    if (reach := left - 12 - rect.x()) > 0:
        for x in (rect.x(), rect.right() - reach):
            painter.fillRect(QRectF(x, middle, reach, 1), colors.border)
    draw_icon(painter, QRectF(left, rect.y(), 14, rect.height()), "check-circle", colors.muted, 14)
    draw_text(painter, QRectF(left + 20, rect.y(), width - 20, rect.height()), text, colors.muted, META)
