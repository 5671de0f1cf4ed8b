"""Paints what surrounds the text of a transcript: bubbles, headers, code boxes and checkpoint lines."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.core.i18n import _
from app.models.reader.transcript import Entry
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_box, draw_focus, draw_text, text_width
from app.models.style.theme import BUTTON_RADIUS, CONTROL_FONT_PX, META_FONT_PX, faded, theme
from app.models.wording import clock_text
from app.views.reader.transcript_layout import ENTRY_HEADER_HEIGHT, ENTRY_PADDING_X

# Sizes, in pixels.
BUBBLE_RADIUS = 10
ICON_SIZE = 14
CARET_SIZE = 12
FOLDABLE_ICON_INDENT = 15
FOLDABLE_SUMMARY_INDENT = 38

FOLDABLE_ENTRY_ICONS = {"tool": "terminal-window", "reasoning": "lightbulb", "other": "info"}


def speaker(entry: Entry) -> str:
    """Return who an entry is from, or else what kind of event it is."""
    names = {"user": _("You"), "assistant": _("Assistant"), "pin": _("Pinned"), "note": _("Note")}
    return names.get(entry.kind, entry.detail)


def draw_entry(
    painter: QPainter, rect: QRectF, visible_rect: QRectF, entry: Entry, *, label: str, is_hovered: bool
) -> None:
    """Draw all of an entry except its text. An entry with a `label` is highlighted."""
    if entry.kind == "checkpoint":
        _draw_checkpoint(painter, rect, entry.summary)
        return

    colors = theme()
    background = _near_view(rect, visible_rect)
    is_unfolded = rect.height() > ENTRY_HEADER_HEIGHT
    if label:
        draw_box(painter, background, colors.selected, faded(colors.accent, 0.5), radius=BUBBLE_RADIUS)
    elif entry.is_foldable:
        fill = colors.sunken if is_hovered or is_unfolded else None
        draw_box(painter, background, fill, colors.border)
    elif entry.kind in ("user", "pin"):
        draw_box(painter, background, colors.bubble, radius=BUBBLE_RADIUS)

    header = QRectF(rect.x() + ENTRY_PADDING_X, rect.y(), rect.width() - 2 * ENTRY_PADDING_X, ENTRY_HEADER_HEIGHT)
    if not header.intersects(visible_rect):
        return
    if entry.is_foldable:
        _draw_foldable_header(painter, header, entry, label, is_unfolded=is_unfolded)
    else:
        _draw_message_header(painter, header.translated(0, 4), entry, label)


def draw_entry_focus(painter: QPainter, rect: QRectF, visible_rect: QRectF) -> None:
    draw_focus(painter, _near_view(rect, visible_rect), BUBBLE_RADIUS)


def draw_code_box(painter: QPainter, box: QRectF, visible_rect: QRectF, copy_button: QRectF, is_hovered: bool) -> None:
    """Draw the background of a code block and its copy button. `is_hovered` refers to the button."""
    colors = theme()
    fill = colors.chrome if colors.dark else colors.sunken
    draw_box(painter, _near_view(box, visible_rect), fill, colors.border)
    if is_hovered:
        draw_box(painter, copy_button, colors.hover, radius=BUTTON_RADIUS)
    icon_color = colors.text if is_hovered else colors.muted
    draw_icon(painter, copy_button, "copy", icon_color, ICON_SIZE)


def _near_view(rect: QRectF, visible_rect: QRectF) -> QRectF:
    """Cut `rect` off a little outside the view. A box may be millions of pixels high, which Qt cannot paint."""
    overhang = 2 * ENTRY_HEADER_HEIGHT
    return rect.intersected(visible_rect.adjusted(0, -overhang, 0, overhang))


def _draw_message_header(painter: QPainter, header: QRectF, entry: Entry, label: str) -> None:
    colors = theme()
    draw_text(painter, header, label, colors.accent, META_FONT_PX, align=RIGHT)
    speaker_color = colors.accent if entry.kind == "assistant" else colors.secondary
    speaker_width = draw_text(painter, header, speaker(entry), speaker_color, CONTROL_FONT_PX, bold=True)
    time_rect = header.adjusted(speaker_width + 8, 0, 0, 0)
    draw_text(painter, time_rect, clock_text(entry.time), colors.muted, META_FONT_PX)


def _draw_foldable_header(painter: QPainter, header: QRectF, entry: Entry, label: str, is_unfolded: bool) -> None:
    """Draw a caret, an icon and the summary from the left, and the entry's detail or its label on the right."""
    colors = theme()
    caret = "caret-down" if is_unfolded else "caret-right"
    caret_rect = QRectF(header.x() - 2, header.y(), CARET_SIZE, header.height())
    draw_icon(painter, caret_rect, caret, colors.muted, CARET_SIZE)
    icon_rect = QRectF(header.x() + FOLDABLE_ICON_INDENT, header.y(), ICON_SIZE, header.height())
    draw_icon(painter, icon_rect, FOLDABLE_ENTRY_ICONS[entry.kind], colors.muted, ICON_SIZE)

    label_color = colors.accent if label else colors.muted
    label_width = draw_text(painter, header, label or entry.detail, label_color, META_FONT_PX, align=RIGHT)
    summary_rect = header.adjusted(FOLDABLE_SUMMARY_INDENT, 0, -label_width - 12, 0)
    draw_text(painter, summary_rect, entry.summary, colors.secondary, CONTROL_FONT_PX, mono=entry.kind == "tool")


def _draw_checkpoint(painter: QPainter, rect: QRectF, text: str) -> None:
    """Draw a centred icon and text, with a horizontal line on either side."""
    colors = theme()
    text_indent = ICON_SIZE + 6
    label_width = min(text_indent + text_width(text, META_FONT_PX), rect.width())
    label_left = round(rect.center().x() - label_width / 2)

    line_y = round(rect.center().y())
    line_length = label_left - 12 - rect.x()
    if line_length > 0:
        painter.fillRect(QRectF(rect.x(), line_y, line_length, 1), colors.border)
        painter.fillRect(QRectF(rect.right() - line_length, line_y, line_length, 1), colors.border)

    icon_rect = QRectF(label_left, rect.y(), ICON_SIZE, rect.height())
    draw_icon(painter, icon_rect, "check-circle", colors.muted, ICON_SIZE)
    text_rect = QRectF(label_left + text_indent, rect.y(), label_width - text_indent, rect.height())
    draw_text(painter, text_rect, text, colors.muted, META_FONT_PX)
