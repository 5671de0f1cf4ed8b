"""Paints a node in detail, as a card, and the small round marks that go on cards and links."""

from datetime import date

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from app.core.i18n import _, ngettext
from app.graph.workspaces.nodes import Node, NodeKind
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_badge, draw_box, draw_text, text_width
from app.models.style.theme import BODY_FONT_PX, CARD_RADIUS, META_FONT_PX, ROW_RADIUS, faded, theme
from app.models.wording import join_with_dots, packs_text, short_day

CORNER_RADII = {NodeKind.BRAIN: 28, NodeKind.WORKSPACE: CARD_RADIUS, NodeKind.SESSION: ROW_RADIUS}
# How far a ring around a node reaches beyond it.
RING_MARGIN = 4
ICON_TILE_RADIUS = 18
# A port is the dot where an edge meets a node. A handle is a small round button that adds or removes a link.
PORT_RADIUS = 4
HANDLE_RADIUS = 9
# The width that the "Current" badge takes besides its text, including the gap before it.
BADGE_EXTRA_WIDTH = 18


def ring_box(box: QRectF) -> QRectF:
    """Returns the rectangle of a ring around a node's box."""
    return box.adjusted(-RING_MARGIN, -RING_MARGIN, RING_MARGIN, RING_MARGIN)


def ring_radius(kind: NodeKind) -> int:
    return CORNER_RADII[kind] + RING_MARGIN


def detail_text(node: Node, today: date) -> str:
    """Returns the text beside a node's title: a session's day, a brain's packs or a workspace's sessions."""
    if node.session:
        return short_day(node.session.end.date(), today)
    if node.kind == NodeKind.BRAIN:
        return join_with_dots(packs_text(node.workspace.packs), _("muted") if node.workspace.muted else "")
    count = len(node.entry.sessions)
    text = ngettext("{checked}/{count} session", "{checked}/{count} sessions", count)
    return text.format(checked=len(node.entry.checked), count=count)


def draw_card(painter: QPainter, box: QRectF, node: Node, today: date, *, is_current: bool, is_hovered: bool) -> None:
    """Paints a node. `is_current` says whether it is the current workspace."""
    _draw_frame(painter, box, node.kind, is_current=is_current, is_hovered=is_hovered)
    detail = detail_text(node, today)
    if node.session:
        _draw_session_line(painter, box, node, detail)
    else:
        _draw_icon_tile(painter, box, node, is_current=is_current)
        _draw_title_and_detail(painter, box, node, detail, is_current=is_current)


def draw_port(painter: QPainter, center: QPointF, color: QColor, *, filled: bool) -> None:
    """Paints the dot where an edge meets a node."""
    box = _square_around(center, PORT_RADIUS)
    if filled:
        draw_box(painter, box, color, radius=PORT_RADIUS)
    else:
        draw_box(painter, box, theme().popup, color, radius=PORT_RADIUS, width=1.5)


def draw_handle(painter: QPainter, center: QPointF, icon: str, fill: QColor) -> None:
    """Paints a small round button with an icon."""
    box = _square_around(center, HANDLE_RADIUS)
    draw_box(painter, box, fill, radius=HANDLE_RADIUS)
    draw_icon(painter, box, icon, theme().on_accent, size=11)


def _square_around(center: QPointF, radius: int) -> QRectF:
    return QRectF(center.x() - radius, center.y() - radius, radius * 2, radius * 2)


def _draw_frame(painter: QPainter, box: QRectF, kind: NodeKind, *, is_current: bool, is_hovered: bool) -> None:
    colors = theme()
    if is_current:
        draw_box(painter, ring_box(box), faded(colors.accent, 0.16), radius=ring_radius(kind))
        draw_box(painter, box, colors.popup, colors.accent, radius=CORNER_RADII[kind], width=1.5)
    else:
        border = faded(colors.accent, 0.6) if is_hovered else colors.border
        draw_box(painter, box, colors.popup, border, radius=CORNER_RADII[kind])


def _icon_color(node: Node) -> QColor:
    return theme().accent if node.is_highlighted else theme().muted


def _draw_session_line(painter: QPainter, box: QRectF, node: Node, day: str) -> None:
    colors = theme()
    icon_box = QRectF(box.x() + 10, box.y(), 16, box.height())
    draw_icon(painter, icon_box, "chat-circle", _icon_color(node), size=15)
    line = box.adjusted(34, 0, -12, 0)
    day_width = draw_text(painter, line, day, colors.muted, META_FONT_PX, align=RIGHT)
    draw_text(painter, line.adjusted(0, 0, -day_width - 8, 0), node.title, colors.text)


def _draw_icon_tile(painter: QPainter, box: QRectF, node: Node, *, is_current: bool) -> None:
    """Paints the icon of a brain on a circle, or that of a workspace on a rounded square."""
    if node.kind == NodeKind.BRAIN:
        icon = "brain"
        radius = ICON_TILE_RADIUS
    else:
        icon = "bell-slash" if node.workspace.muted else "folder-simple"
        radius = ROW_RADIUS
    if is_current:
        icon = f"{icon}-fill"
        color = theme().on_accent
        fill = theme().accent
    else:
        color = _icon_color(node)
        fill = faded(color, 0.12 if node.is_highlighted else 0.1)
    center = QPointF(box.x() + 10 + ICON_TILE_RADIUS, box.center().y())
    tile = _square_around(center, ICON_TILE_RADIUS)
    draw_box(painter, tile, fill, radius=radius)
    draw_icon(painter, tile, icon, color, size=18)


def _draw_title_and_detail(painter: QPainter, box: QRectF, node: Node, detail: str, *, is_current: bool) -> None:
    colors = theme()
    title_line = QRectF(box.x() + 55, box.center().y() - 19, box.width() - 65, 20)
    title_color = colors.muted if node.workspace.muted else colors.text
    draw_text(painter, title_line, node.title, title_color, BODY_FONT_PX, bold=True)

    line = title_line.translated(0, 19)
    if not is_current:
        draw_text(painter, line, detail, colors.muted, META_FONT_PX)
        return
    badge = _("Current")
    if text_width(detail, META_FONT_PX) + text_width(badge, META_FONT_PX) + BADGE_EXTRA_WIDTH > line.width():
        detail = node.entry.counts_text()
    badge_x = line.x() + draw_text(painter, line, detail, colors.muted, META_FONT_PX) + 6
    draw_badge(painter, badge_x, line.center().y(), badge, color=colors.accent, fill=colors.selected)
