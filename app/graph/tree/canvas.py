"""The tree as a widget. It is painted once into a picture, so hovering and choosing cost the same for any tree.

The scene is the fixed area of `WIDTH` by `HEIGHT` units in which the tree is laid out. It is scaled to fit the widget.
"""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results.tree import NoteInfo
from app.graph.tree.layout import HEIGHT, MAX_SINGLE_LEAVES, WIDTH, Leaf, TreeLayout, lay_out
from app.graph.tree.overlay import SIDE_MARGIN, Overlay, TopicLabel
from app.graph.tree.painting import draw_tree, to_complex, to_point
from app.models.notes import Tree
from app.models.style.painting import draw_focus, painting
from app.models.style.theme import theme

TOP_MARGIN = 4
MIN_SCALE = 0.1
# However small a leaf is, the pointer hits it within this many scene units of its centre.
MIN_HIT_RADIUS = 8

# A tree with more leaves is slow to paint. While it is resized, its old picture is stretched until the resizing pauses.
MAX_LEAVES_FOR_LIVE_RESIZE = 500
RESIZE_DEBOUNCE_MS = 150

# Directions are complex numbers, with y downward.
ARROW_KEY_DIRECTIONS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1j, Qt.Key.Key_Down: 1j}


class _PictureKey(NamedTuple):
    """What the picture of a tree depends on, other than the tree."""

    size: QSize
    pixel_ratio: float
    is_dark: bool


class _Picture(NamedTuple):
    """A painted tree, and where in the pixmap its scene lies."""

    pixmap: QPixmap
    scene_rect: QRectF
    key: _PictureKey


def layout_of(tree: Tree) -> TreeLayout:
    """Lay out a tree's notes. This is safe to call outside the GUI thread."""
    has_clusters = sum(len(topic.notes) for topic in tree.topics) > MAX_SINGLE_LEAVES
    topics = []
    for topic in tree.topics:
        notes = topic.notes
        # In a large tree each twig has a cluster of leaves. Sorting by stage gives a cluster one colour, not a blur.
        # In a small tree the notes are not sorted, so that each leaf stays where it is as it changes colour.
        if has_clusters:
            notes = sorted(notes, key=lambda note: note.stage)
        topics.append([note.id for note in notes])
    archived = sorted(note.id for note in tree.notes if note.archived)
    return lay_out(topics, archived)


class TreeCanvas(QWidget):
    """Shows the tree, and lets the user choose a leaf by mouse or by keyboard. The signals carry a note's id."""

    chosen = Signal(str)
    opened = Signal(str)
    menu_requested = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._layout = TreeLayout()
        self._topic_labels: list[TopicLabel] = []
        # The notes and their leaves, by id.
        self._notes: dict[str, NoteInfo] = {}
        self._leaves: dict[str, Leaf] = {}
        # These are "" while there is no such note.
        self._current_id = ""
        self._hovered_id = ""
        self._picture: _Picture | None = None
        self._resize_timer = QTimer(self, singleShot=True, interval=RESIZE_DEBOUNCE_MS)
        self._resize_timer.timeout.connect(self.update)
        self.setAccessibleName(_("Memory tree"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)

    def show_tree(self, tree: Tree, layout: TreeLayout) -> None:
        self._layout = layout
        self._picture = None
        self._topic_labels = [TopicLabel(topic.name or _("Other"), len(topic.notes)) for topic in tree.topics]
        self._notes = {note.id: note for note in tree.notes}
        self._leaves = {leaf.id: leaf for leaf in layout.leaves + layout.fallen}
        self.update()

    def set_current(self, note_id: str) -> None:
        self._current_id = note_id
        note = self._notes.get(note_id)
        self.setAccessibleDescription(f"{note.title}, {note.confidence:.2f}" if note else "")
        self.update()

    def leaf_position(self, note_id: str) -> QPoint:
        """Return where the centre of a note's leaf is in the widget."""
        centre = to_point(self._leaves[note_id].centre)
        return self._scene_to_canvas().map(centre).toPoint()

    def minimumSizeHint(self) -> QSize:
        return QSize(280, 220)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if len(self._leaves) > MAX_LEAVES_FOR_LIVE_RESIZE:
            self._resize_timer.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._cached_picture()
        with painting(self) as painter:
            self._draw_picture(painter, picture)
            self._draw_overlay(painter)
            if self.hasFocus():
                draw_focus(painter, self.rect().adjusted(6, 0, -6, -6))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_hovered(self._note_id_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if note_id := self._note_id_at(event.position()):
            self.chosen.emit(note_id)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if note_id := self._note_id_at(event.position()):
            self.opened.emit(note_id)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        note_id = self._note_id_at(QPointF(event.pos())) if by_mouse else self._current_id
        if note_id in self._leaves:
            self.menu_requested.emit(note_id, self.mapToGlobal(self.leaf_position(note_id)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = ARROW_KEY_DIRECTIONS.get(Qt.Key(event.key()))
        if direction and self._leaves:
            self._set_hovered("")
            self.chosen.emit(self._neighbour_id(direction))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._current_id:
            self.opened.emit(self._current_id)
        else:
            super().keyPressEvent(event)

    def _scene_to_canvas(self) -> QTransform:
        """Return the transform that fits the scene into the widget, centred and nearer the bottom than the top."""
        scale_to_fit = min((self.width() - 2 * SIDE_MARGIN) / WIDTH, (self.height() - TOP_MARGIN) / HEIGHT)
        scale = max(scale_to_fit, MIN_SCALE)
        spare_width = self.width() - WIDTH * scale
        spare_height = max(self.height() - HEIGHT * scale - TOP_MARGIN, 0)
        left = spare_width / 2
        top = TOP_MARGIN + spare_height * 0.7
        return QTransform(scale, 0, 0, scale, left, top)

    def _scene_rect(self) -> QRectF:
        return self._scene_to_canvas().mapRect(QRectF(0, 0, WIDTH, HEIGHT))

    def _cached_picture(self) -> _Picture:
        """Return the picture of the tree. An outdated one is painted again, unless the widget is being resized."""
        key = _PictureKey(self.size(), self.devicePixelRatioF(), theme().dark)
        if self._picture and (self._picture.key == key or self._resize_timer.isActive()):
            return self._picture
        self._picture = _Picture(self._paint_pixmap(), self._scene_rect(), key)
        return self._picture

    def _paint_pixmap(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(theme().surface)
        stages = {note_id: note.stage for note_id, note in self._notes.items()}
        with painting(pixmap) as painter:
            painter.setTransform(self._scene_to_canvas())
            draw_tree(painter, self._layout, stages)
        return pixmap

    def _draw_picture(self, painter: QPainter, picture: _Picture) -> None:
        """Draw the picture, stretched if it was painted for another size."""
        scene_rect = self._scene_rect()
        stretch = scene_rect.width() / picture.scene_rect.width()
        painter.translate(scene_rect.topLeft() - picture.scene_rect.topLeft() * stretch)
        painter.scale(stretch, stretch)
        painter.drawPixmap(0, 0, picture.pixmap)
        painter.resetTransform()

    def _draw_overlay(self, painter: QPainter) -> None:
        overlay = Overlay(painter, self._layout, self._scene_to_canvas(), self.size())
        overlay.draw_topic_labels(self._topic_labels)
        # Only one callout shows at a time, and that of a hovered leaf comes first.
        hovers_other_leaf = self._hovered_id not in ("", self._current_id)
        if current := self._leaves.get(self._current_id):
            note = self._notes[current.id]
            overlay.draw_highlighted_leaf(current, note, is_current=True, with_callout=not hovers_other_leaf)
        hovered = self._leaves.get(self._hovered_id)
        if hovered and hovers_other_leaf:
            overlay.draw_highlighted_leaf(hovered, self._notes[hovered.id], is_current=False, with_callout=True)

    def _set_hovered(self, note_id: str) -> None:
        if note_id != self._hovered_id:
            self._hovered_id = note_id
            self.setCursor(Qt.CursorShape.PointingHandCursor if note_id else Qt.CursorShape.ArrowCursor)
            self.update()

    def _note_id_at(self, position: QPointF) -> str:
        """Return the id of the note whose leaf is at a point of the widget, or "" if there is none."""
        if not self._leaves:
            return ""
        canvas_to_scene, _is_invertible = self._scene_to_canvas().inverted()
        target = to_complex(canvas_to_scene.map(position))
        nearest = min(self._leaves.values(), key=lambda leaf: abs(leaf.centre - target))
        hit_radius = max(nearest.length * 0.6, MIN_HIT_RADIUS)
        return nearest.id if abs(nearest.centre - target) <= hit_radius else ""

    def _neighbour_id(self, direction: complex) -> str:
        """Return the id of the nearest leaf in a direction from the current one, or the current id if there is none."""
        current = self._leaves.get(self._current_id)
        if not current:
            return next(iter(self._leaves))
        distances = {}
        for leaf in self._leaves.values():
            # Dividing rotates the offset so that `direction` lies along the real axis.
            offset = (leaf.centre - current.centre) / direction
            ahead = offset.real
            sideways = abs(offset.imag)
            if ahead > 0:
                # Sideways distance counts double, so that a leaf straight ahead is preferred.
                distances[leaf.id] = ahead + 2 * sideways
        return min(distances, key=lambda note_id: (distances[note_id], note_id), default=self._current_id)
