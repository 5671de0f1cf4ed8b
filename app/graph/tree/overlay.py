"""Paints what lies over the picture of the tree: the topics' names, and the highlighted leaves with their callouts.

A callout is a box with a note's title and confidence, joined to its leaf by a line.
"""

from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from app.core.results.tree import NoteInfo
from app.graph.tree.layout import LabelAnchor, Leaf, TreeLayout
from app.graph.tree.painting import draw_leaf, to_complex, to_point
from app.models.notes import confidence_tone
from app.models.style.painting import draw_box, draw_text, text_width
from app.models.style.theme import CONTROL_FONT_PX, faded, theme

# Sizes, in pixels.
SIDE_MARGIN = 12
BOTTOM_MARGIN = 4
LABEL_HEIGHT = 20
LABEL_COUNT_GAP = 6
MAX_TOPIC_NAME_WIDTH = 130
MIN_HIGHLIGHTED_LEAF_LENGTH = 16
RING_PADDING = 5
CALLOUT_HEIGHT = 28
CALLOUT_PADDING = 10
CALLOUT_VALUE_GAP = 12
MAX_CALLOUT_TITLE_WIDTH = 240

# The distances from a leaf's ring to the middle of its callout that are tried, in pixels.
CALLOUT_DISTANCES = (22, 48, 76, 104)
# At most this many leaves are checked for being covered by a callout.
MAX_SAMPLED_LEAVES = 150
# What it costs to place a callout somewhere, where covering one leaf costs 1.
COVERED_LABEL_COST = 20
CROSSED_LABEL_COST = 4
OFF_CENTRE_COST = 0.25
DISTANCE_PER_COST = 40


class TopicLabel(NamedTuple):
    """The text beside a topic's branch."""

    name: str
    note_count: int


class _Ring(NamedTuple):
    """The circle around a highlighted leaf."""

    centre: QPointF
    radius: float


class Overlay:
    """Paints the overlay of one frame, in the canvas's pixels. Draw the labels first, so that callouts avoid them."""

    def __init__(self, painter: QPainter, layout: TreeLayout, scene_to_canvas: QTransform, canvas_size: QSize) -> None:
        self._painter = painter
        self._layout = layout
        self._scene_to_canvas = scene_to_canvas
        self._canvas_size = canvas_size
        self._label_boxes: list[QRectF] = []

    def draw_topic_labels(self, labels: list[TopicLabel]) -> None:
        for anchor, label in zip(self._layout.label_anchors, labels, strict=True):
            self._draw_topic_label(anchor, label)

    def draw_highlighted_leaf(self, leaf: Leaf, note: NoteInfo, *, is_current: bool, with_callout: bool) -> None:
        """Draw a leaf in a ring, enlarged if it is tiny. The current leaf has the accent colour, a hovered one not."""
        painter = self._painter
        colors = theme()
        line_color = colors.accent if is_current else colors.strong_border
        length = max(leaf.length * self._scene_to_canvas.m11(), MIN_HIGHLIGHTED_LEAF_LENGTH)
        ring = _Ring(self._to_canvas(leaf.centre), radius=length / 2 + RING_PADDING)

        painter.setPen(QPen(line_color, 1.5))
        painter.setBrush(colors.selected if is_current else colors.sunken)
        painter.drawEllipse(ring.centre, ring.radius, ring.radius)
        enlarged = Leaf(leaf.id, to_complex(ring.centre), leaf.direction, length, shade=0)
        draw_leaf(painter, enlarged, colors.tone(note.stage), QTransform())
        painter.resetTransform()
        if with_callout:
            self._draw_callout(note, ring, line_color, fill=colors.selected if is_current else colors.popup)

    def _draw_topic_label(self, anchor: LabelAnchor, label: TopicLabel) -> None:
        colors = theme()
        count = f"{label.note_count:,}"
        name_width = min(text_width(label.name, CONTROL_FONT_PX, bold=True), MAX_TOPIC_NAME_WIDTH)
        count_left = name_width + LABEL_COUNT_GAP
        box = self._label_box(anchor, width=count_left + text_width(count, CONTROL_FONT_PX))
        while any(box.intersects(other) for other in self._label_boxes):
            box.translate(0, LABEL_HEIGHT)
        self._label_boxes.append(box)

        name_box = QRectF(box.x(), box.y(), name_width, LABEL_HEIGHT)
        draw_text(self._painter, name_box, label.name, colors.secondary, CONTROL_FONT_PX, bold=True)
        draw_text(self._painter, box.adjusted(count_left, 0, 0, 0), count, colors.muted, CONTROL_FONT_PX)

    def _label_box(self, anchor: LabelAnchor, width: int) -> QRectF:
        """Return a box beyond the tip of a branch, or under the branch if the canvas's edge is too near for that."""
        box = QRectF(0, 0, width, LABEL_HEIGHT)
        away_from_tip = QPointF(anchor.outward.real * width / 2, anchor.outward.imag * 12)
        box.moveCenter(self._to_canvas(anchor.tip) + away_from_tip)

        # A box that is pushed in from the side would cover leaves, so it also moves down or up.
        pushed_distance = abs(self._moved_inside(box).x() - box.x())
        # y runs downward, so this is a branch that rises by less than about 27 degrees.
        points_sideways = anchor.outward.imag > -0.45
        if points_sideways and pushed_distance > 6:
            box.moveTop(self._to_canvas(anchor.underside).y() + 4)
        else:
            box.translate(0, -pushed_distance)
        return self._moved_inside(box)

    def _draw_callout(self, note: NoteInfo, ring: _Ring, line_color: QColor, fill: QColor) -> None:
        """Draw a box with a note's title and confidence, and a line from it to the ring."""
        painter = self._painter
        colors = theme()
        value = f"{note.confidence:.2f}"
        title_width = min(
            text_width(note.title, CONTROL_FONT_PX), MAX_CALLOUT_TITLE_WIDTH, self._canvas_size.width() - 120
        )
        value_left = CALLOUT_PADDING + title_width + CALLOUT_VALUE_GAP
        box = self._callout_box(
            ring, width=value_left + text_width(value, CONTROL_FONT_PX, bold=True) + CALLOUT_PADDING
        )

        is_below = box.y() > ring.centre.y()
        ring_edge = ring.centre + QPointF(0, ring.radius if is_below else -ring.radius)
        painter.setPen(QPen(line_color, 1))
        painter.drawLine(ring_edge, QPointF(ring.centre.x(), box.center().y()))

        draw_box(painter, box, fill, faded(line_color, 0.7))
        title_box = QRectF(box.x() + CALLOUT_PADDING, box.y(), title_width, CALLOUT_HEIGHT)
        draw_text(painter, title_box, note.title, colors.text, CONTROL_FONT_PX)
        value_box = box.adjusted(value_left, 0, 0, 0)
        draw_text(painter, value_box, value, colors.tone(confidence_tone(note)), CONTROL_FONT_PX, bold=True)

    def _callout_box(self, ring: _Ring, width: int) -> QRectF:
        """Return the box above or below the ring that covers the least. If none fits, return the last one tried."""
        leaves = self._layout.leaves
        stride = len(leaves) // MAX_SAMPLED_LEAVES + 1
        leaf_centres = [self._to_canvas(leaf.centre) for leaf in leaves[::stride]]
        below_or_above = (1, -1)
        centred_left_or_right = (0, -1, 1)

        best_box = None
        best_cost = float("inf")
        for distance, y_sign, x_sign in product(CALLOUT_DISTANCES, below_or_above, centred_left_or_right):
            box = QRectF(0, 0, width, CALLOUT_HEIGHT)
            # A box that is shifted sideways still reaches 24 pixels past the line from the ring.
            box.moveCenter(ring.centre + QPointF(x_sign * (width / 2 - 24), y_sign * (ring.radius + distance)))
            moved_box = self._moved_inside(box)
            fits_vertically = moved_box.y() == box.y()
            if not fits_vertically:
                continue
            cost = self._covering_cost(moved_box, ring, leaf_centres)
            cost += distance / DISTANCE_PER_COST
            cost += abs(x_sign) * OFF_CENTRE_COST
            if cost < best_cost:
                best_box = moved_box
                best_cost = cost
        return box if best_box is None else best_box

    def _covering_cost(self, box: QRectF, ring: _Ring, leaf_centres: list[QPointF]) -> float:
        """Return the cost of the leaves and the labels that a callout and its line would cover."""
        surroundings = box.adjusted(-ring.radius, -ring.radius, ring.radius, ring.radius)
        cost = sum(map(surroundings.contains, leaf_centres))
        line = QRectF(ring.centre, QPointF(ring.centre.x() + 1, box.center().y())).normalized()
        for label_box in self._label_boxes:
            if box.intersects(label_box):
                cost += COVERED_LABEL_COST
            if line.intersects(label_box):
                cost += CROSSED_LABEL_COST
        return cost

    def _moved_inside(self, box: QRectF) -> QRectF:
        """Return `box`, moved as little as it takes to lie within the canvas's margins."""
        max_x = self._canvas_size.width() - SIDE_MARGIN - box.width()
        max_y = self._canvas_size.height() - BOTTOM_MARGIN - box.height()
        x = min(max(box.x(), SIDE_MARGIN), max_x)
        y = min(max(box.y(), 0), max_y)
        return QRectF(x, y, box.width(), box.height())

    def _to_canvas(self, position: complex) -> QPointF:
        return self._scene_to_canvas.map(to_point(position))
