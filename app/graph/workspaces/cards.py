"""How a node looks from near."""

from datetime import date

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from app.core.i18n import _, ngettext
from app.graph.workspaces.layout import Node, NodeKind
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_badge, draw_box, draw_text, text_width
from app.models.style.theme import BODY, CARD_RADIUS, META, ROW_RADIUS, faded, theme
from app.models.wording import dotted, packs_text, short_day


def radius_of(kind: NodeKind) -> int:
    return (28, CARD_RADIUS, ROW_RADIUS)[kind]


def detail_of(node: Node, today: date) -> str:
    if node.session:
        return short_day(node.session.end.date(), today)
    if node.kind == NodeKind.BRAIN:
        return dotted(packs_text(node.workspace.packs), _("muted") if node.workspace.muted else "")
    count = len(node.branch.sessions)
    text = ngettext("{checked}/{count} session", "{checked}/{count} sessions", count)
    return text.format(checked=len(node.branch.checked), count=count)


def draw_card(painter: QPainter, box: QRectF, node: Node, today: date, is_current: bool, is_hovered: bool) -> None:
    colors = theme()
    radius = radius_of(node.kind)
    if is_current:
        draw_box(painter, box.adjusted(-4, -4, 4, 4), faded(colors.accent, 0.16), radius=radius + 4)
    border = colors.accent if is_current else faded(colors.accent, 0.6) if is_hovered else colors.border
    draw_box(painter, box, colors.popup, border, radius, 1.5 if is_current else 1)
    ink = colors.accent if node.is_lit else colors.muted
    if node.session:
        draw_icon(painter, QRectF(box.x() + 10, box.y(), 16, box.height()), "chat-circle", ink, 15)
        line = box.adjusted(34, 0, -12, 0)
        taken = draw_text(painter, line, detail_of(node, today), colors.muted, META, align=RIGHT)
        draw_text(painter, line.adjusted(0, 0, -taken - 8, 0), node.title, colors.text)
        return
    _draw_emblem(painter, QRectF(box.x() + 10, box.center().y() - 18, 36, 36), node, ink, is_current)
    line = QRectF(box.x() + 55, box.center().y() - 19, box.width() - 65, 20)
    draw_text(painter, line, node.title, colors.muted if node.workspace.muted else colors.text, BODY, bold=True)
    line.translate(0, 19)
    detail = detail_of(node, today)
    if is_current and line.width() < text_width(detail, META) + text_width(_("Current"), META) + 18:
        detail = f"{len(node.branch.checked)}/{len(node.branch.sessions)}"
    taken = draw_text(painter, line, detail, colors.muted, META)
    if is_current:
        draw_badge(painter, line.x() + taken + 6, line.center().y(), _("Current"), colors.accent, colors.selected)


def draw_port(painter: QPainter, center: QPointF, ink: QColor, filled: bool) -> None:
    box = QRectF(center.x() - 4, center.y() - 4, 8, 8)
    draw_box(painter, box, ink if filled else theme().popup, None if filled else ink, 4, 1.5)


def draw_handle(painter: QPainter, center: QPointF, icon: str, fill: QColor) -> None:
    box = QRectF(center.x() - 9, center.y() - 9, 18, 18)
    draw_box(painter, box, fill, radius=9)
    draw_icon(painter, box, icon, theme().on_accent, 11)


def _draw_emblem(painter: QPainter, box: QRectF, node: Node, ink: QColor, is_current: bool) -> None:
    colors = theme()
    fill = colors.accent if is_current else faded(ink, 0.12 if node.is_lit else 0.1)
    draw_box(painter, box, fill, radius=18 if node.kind == NodeKind.BRAIN else ROW_RADIUS)
    icon = "brain" if node.kind == NodeKind.BRAIN else "bell-slash" if node.workspace.muted else "folder-simple"
    draw_icon(painter, box, f"{icon}-fill" if is_current else icon, colors.on_accent if is_current else ink, 18)
