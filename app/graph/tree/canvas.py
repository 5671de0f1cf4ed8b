"""The tree as a widget. It is painted once into a picture, so pointing and choosing cost the same at any size."""

from itertools import product

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.tree.notes import NoteInfo
from app.graph.tree.layout import HEIGHT, MOST_TWIGS, WIDTH, Leaf, Sign, TreeLayout, lay_out
from app.graph.tree.painting import draw_leaf, draw_tree, point
from app.models.notes import Tree, value_tone
from app.models.style.painting import draw_box, draw_focus, draw_text, painting, text_width
from app.models.style.theme import CONTROL, faded, theme

MARGIN = 12
NAME_WIDTH = 130
CALLOUT_WIDTH = 240
MANY_LEAVES = 500
SETTLE_MS = 150
"""While a tree of so many leaves is resized, its old picture is stretched."""
ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1j, Qt.Key.Key_Down: 1j}


def layout_of(tree: Tree) -> TreeLayout:
    """Safe outside the GUI thread."""
    has_tufts = sum(len(bough.notes) for bough in tree.boughs) > MOST_TWIGS
    # A single leaf keeps its place as it changes colour. Tufts are sorted by stage, or they would blur into one hue.
    boughs = [[n.id for n in sorted(b.notes, key=lambda n: n.stage if has_tufts else "")] for b in tree.boughs]
    return lay_out(boughs, sorted(note.id for note in tree.notes if note.archived))


class TreeCanvas(QWidget):
    """The signals carry a note's id."""

    chosen = Signal(str)
    opened = Signal(str)
    menu_wanted = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._layout = TreeLayout()
        self._names = list[tuple[str, int]]()
        self._notes: dict[str, NoteInfo] = {}
        self._leaves: dict[str, Leaf] = {}
        self._current = self._hovered = ""
        self._picture: QPixmap | None = None
        self._painted_for: object = None
        self._painted_in = QRectF()
        self._resizing = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._resizing.timeout.connect(self.update)
        self.setAccessibleName(_("Memory tree"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)

    def show_tree(self, tree: Tree, layout: TreeLayout) -> None:
        self._layout = layout
        self._picture = None
        self._names = [(bough.name or _("Other"), len(bough.notes)) for bough in tree.boughs]
        self._notes = {note.id: note for note in tree.notes}
        self._leaves = {leaf.id: leaf for leaf in (*layout.leaves, *layout.fallen)}
        self.update()

    def set_current(self, id: str) -> None:
        self._current = id
        note = self._notes.get(id)
        self.setAccessibleDescription(f"{note.title}, {note.confidence:.2f}" if note else "")
        self.update()

    def place_of(self, id: str) -> QPoint:
        return self._scene().map(point(self._leaves[id].centre)).toPoint()

    def minimumSizeHint(self) -> QSize:
        return QSize(280, 220)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if len(self._leaves) > MANY_LEAVES:
            self._resizing.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene = self._scene()
        wanted = (self.size(), self.devicePixelRatioF(), theme().dark)
        area = scene.mapRect(QRectF(0, 0, WIDTH, HEIGHT))
        if not self._picture or (wanted != self._painted_for and not self._resizing.isActive()):
            self._picture = self._painted(scene)
            self._painted_for = wanted
            self._painted_in = area
        with painting(self) as painter:
            stretch = area.width() / self._painted_in.width()
            painter.translate(area.topLeft() - self._painted_in.topLeft() * stretch)
            painter.scale(stretch, stretch)
            painter.drawPixmap(0, 0, self._picture)
            painter.resetTransform()
            taken = self._draw_names(painter, scene)
            for id in dict.fromkeys((self._current, self._hovered)):
                if id in self._leaves:
                    self._draw_chosen(painter, scene, self._leaves[id], taken)
            if self.hasFocus():
                draw_focus(painter, self.rect().adjusted(6, 0, -6, -6))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._leaf_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if id := self._leaf_at(event.position()):
            self.chosen.emit(id)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if id := self._leaf_at(event.position()):
            self.opened.emit(id)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if (id := self._leaf_at(QPointF(event.pos())) if by_mouse else self._current) in self._leaves:
            self.menu_wanted.emit(id, self.mapToGlobal(self.place_of(id)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (direction := ARROWS.get(Qt.Key(event.key()))) and self._leaves:
            self._hover("")
            self.chosen.emit(self._neighbour(direction))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._current:
            self.opened.emit(self._current)
        else:
            super().keyPressEvent(event)

    def _scene(self) -> QTransform:
        """It stands on the bottom edge, with room at the sides for the boughs' names."""
        scale = max(min((self.width() - 24) / WIDTH, (self.height() - 4) / HEIGHT), 0.1)
        spare = self.height() - HEIGHT * scale
        return QTransform(scale, 0, 0, scale, (self.width() - WIDTH * scale) / 2, max(spare - 4, 0) * 0.7 + 4)

    def _painted(self, scene: QTransform) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(theme().surface)
        with painting(picture) as painter:
            painter.setTransform(scene)
            draw_tree(painter, self._layout, {id: note.stage for id, note in self._notes.items()})
        return picture

    def _draw_names(self, painter: QPainter, scene: QTransform) -> list[QRectF]:
        """Returns where they are."""
        colors = theme()
        taken = list[QRectF]()
        for sign, (name, count) in zip(self._layout.signs, self._names, strict=True):
            name_width = min(text_width(name, CONTROL, True), NAME_WIDTH)
            number = f"{count:,}"
            box = self._name_box(scene, sign, name_width + 6 + text_width(number, CONTROL))
            while any(box.intersects(other) for other in taken):
                box.translate(0, box.height())
            taken.append(box)
            draw_text(painter, QRectF(box.x(), box.y(), name_width, 20), name, colors.secondary, CONTROL, True)
            draw_text(painter, box.adjusted(name_width + 6, 0, 0, 0), number, colors.muted, CONTROL)
        return taken

    def _name_box(self, scene: QTransform, sign: Sign, width: int) -> QRectF:
        """Beyond the bough's tip; where the edge is too near for that, under the bough."""
        box = QRectF(0, 0, width, 20)
        outward = sign.outward
        box.moveCenter(scene.map(point(sign.place)) + QPointF(outward.real * width / 2, outward.imag * 12))
        if self._inside(box) != box:
            pushed = abs(self._inside(box).x() - box.x())
            if outward.imag > -0.45 and pushed > 6:
                box.moveTop(scene.map(point(sign.underside)).y() + 4)
            else:
                box.translate(0, -pushed)
        return self._inside(box)

    def _inside(self, box: QRectF) -> QRectF:
        x = min(max(box.x(), MARGIN), self.width() - MARGIN - box.width())
        return QRectF(x, min(max(box.y(), 0), self.height() - 4 - box.height()), box.width(), box.height())

    def _draw_chosen(self, painter: QPainter, scene: QTransform, leaf: Leaf, taken: list[QRectF]) -> None:
        colors = theme()
        note = self._notes[leaf.id]
        is_current = leaf.id == self._current
        centre = scene.map(point(leaf.centre))
        length = max(leaf.length * scene.m11(), 16)
        radius = length / 2 + 5
        ink = colors.accent if is_current else colors.edge
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(colors.selected if is_current else colors.sunken)
        painter.drawEllipse(centre, radius, radius)
        shown = Leaf(leaf.id, complex(centre.x(), centre.y()), leaf.direction, length, 0)
        draw_leaf(painter, shown, colors.tone(note.stage), QTransform())
        painter.resetTransform()
        if is_current and self._hovered not in ("", leaf.id):
            return
        value = f"{note.confidence:.2f}"
        title_width = min(text_width(note.title, CONTROL), CALLOUT_WIDTH, self.width() - 120)
        box = self._callout_box(scene, centre, radius, title_width + text_width(value, CONTROL, True) + 32, taken)
        painter.setPen(QPen(ink, 1))
        edge = centre.y() + (radius if box.y() > centre.y() else -radius)
        painter.drawLine(QPointF(centre.x(), edge), QPointF(centre.x(), box.center().y()))
        draw_box(painter, box, colors.selected if is_current else colors.popup, faded(ink, 0.7))
        draw_text(painter, QRectF(box.x() + 10, box.y(), title_width, 28), note.title, colors.text, CONTROL)
        draw_text(painter, box.adjusted(title_width + 22, 0, 0, 0), value, colors.tone(value_tone(note)), CONTROL, True)

    def _callout_box(
        self, scene: QTransform, centre: QPointF, radius: float, width: int, taken: list[QRectF]
    ) -> QRectF:
        """Above or below the leaf, where it hides least."""
        sample = self._layout.leaves[:: len(self._layout.leaves) // 150 + 1]
        leaves = [scene.map(point(leaf.centre)) for leaf in sample]
        costs = []
        for gap, side, shift in product((22, 48, 76, 104), (1, -1), (0, -1, 1)):
            box = QRectF(0, 0, width, 28)
            box.moveCenter(centre + QPointF(shift * (width / 2 - 24), side * (radius + gap)))
            if self._inside(box).y() == box.y():
                box = self._inside(box)
                hidden = sum(map(box.adjusted(-radius, -radius, radius, radius).contains, leaves))
                stem = QRectF(centre, QPointF(centre.x() + 1, box.center().y())).normalized()
                hidden += sum(20 * box.intersects(name) + 4 * stem.intersects(name) for name in taken)
                costs.append((hidden + gap / 40 + abs(shift) / 4, box))
        return min(costs, key=lambda cost: cost[0], default=(0, box))[1]

    def _hover(self, id: str) -> None:
        if id != self._hovered:
            self._hovered = id
            self.setCursor(Qt.CursorShape.PointingHandCursor if id else Qt.CursorShape.ArrowCursor)
            self.update()

    def _leaf_at(self, position: QPointF) -> str:
        inside = self._scene().inverted()[0].map(position)
        place = complex(inside.x(), inside.y())
        leaf = min(self._leaves.values(), key=lambda leaf: abs(leaf.centre - place), default=None)
        return leaf.id if leaf and abs(leaf.centre - place) <= max(leaf.length * 0.6, 8) else ""

    def _neighbour(self, direction: complex) -> str:
        if not (current := self._leaves.get(self._current)):
            return next(iter(self._leaves))
        offsets = (((leaf.centre - current.centre) / direction, id) for id, leaf in self._leaves.items())
        ahead = ((offset.real + 2 * abs(offset.imag), id) for offset, id in offsets if offset.real > 0)
        return min(ahead, default=(0, self._current))[1]
