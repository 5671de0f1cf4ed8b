"""Paints a tree that has been laid out, in the coordinates of its scene."""

from collections.abc import Mapping
from functools import cache

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPainterPath, QPen, QPolygonF, QRadialGradient, QTransform

from app.core.results.tree import Stage
from app.graph.tree.layout import GROUND, HEIGHT, MAX_SINGLE_LEAVES, Leaf, TreeLayout
from app.models.style.theme import faded, mixed, theme

# A shorter leaf is drawn without its vein, which would not show. There may be thousands of such leaves.
MIN_VEINED_LEAF_PX = 13

# Each stage's colour comes in this many shades, each one mixed with a step more of the background.
SHADE_COUNT = 3
SHADE_STEP = 0.11

# The size of the mound that the tree stands on, in scene units.
MOUND_HALF_WIDTH = 322
MOUND_HEIGHT = 54


def to_point(position: complex) -> QPointF:
    return QPointF(position.real, position.imag)


def to_complex(point: QPointF) -> complex:
    return complex(point.x(), point.y())


@cache
def _leaf_shape() -> QPainterPath:
    """Return the outline of a leaf that is centred on the origin, is one unit long and points right."""
    path = QPainterPath(QPointF(-0.5, 0))
    path.cubicTo(QPointF(-0.36, -0.36), QPointF(0.12, -0.38), QPointF(0.52, -0.02))
    path.cubicTo(QPointF(0.16, 0.36), QPointF(-0.34, 0.36), QPointF(-0.5, 0))
    return path


def draw_leaf(painter: QPainter, leaf: Leaf, color: QColor, base: QTransform, detailed: bool = True) -> None:
    """Draw a leaf, with its vein if `detailed`. `base` maps the leaf's coordinates to the device.

    For speed, the painter's transform is not restored afterwards.
    """
    axis = leaf.direction * leaf.length
    # This rotates and scales the unit leaf onto `axis`, and moves it to the leaf's centre.
    placement = QTransform(axis.real, axis.imag, -axis.imag, axis.real, leaf.centre.real, leaf.centre.imag)
    painter.setTransform(placement * base)
    painter.fillPath(_leaf_shape(), color)
    if detailed:
        painter.setPen(QPen(faded(theme().surface, 0.4), 0.035, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(-0.44, 0, 0.24, -0.01))


def draw_tree(painter: QPainter, layout: TreeLayout, stages: Mapping[str, Stage]) -> None:
    """Draw the whole tree. `stages` gives each note's stage by its id."""
    colors = theme()
    wood_color = mixed(colors.surface, colors.soil, 0.88)
    painter.setPen(Qt.PenStyle.NoPen)
    # On a white background the haze would look grainy, and a dense crown does not need it.
    if colors.dark and len(layout.leaves) <= MAX_SINGLE_LEAVES:
        _draw_haze(painter, layout.leaves)
    painter.setBrush(wood_color)
    for outline in layout.wood:
        polygon = QPolygonF([to_point(corner) for corner in outline])
        painter.drawPolygon(polygon, Qt.FillRule.WindingFill)
    _draw_mound(painter, wood_color)
    _draw_leaves(painter, layout.fallen + layout.leaves, stages)


def _draw_leaves(painter: QPainter, leaves: list[Leaf], stages: Mapping[str, Stage]) -> None:
    base = painter.transform()
    scale = base.m11()
    shades = {stage: _shades_of(stage) for stage in set(stages.values())}
    for leaf in leaves:
        stage = stages[leaf.id]
        # Faded and archived notes ("soil") have one shade. For the others, the power makes the paler shades rarer.
        shade = 0 if stage == "soil" else int(leaf.shade**1.5 * SHADE_COUNT)
        draw_leaf(painter, leaf, shades[stage][shade], base, detailed=leaf.length * scale >= MIN_VEINED_LEAF_PX)
    painter.setTransform(base)


def _shades_of(stage: Stage) -> list[QColor]:
    colors = theme()
    return [mixed(colors.tone(stage), colors.surface, shade * SHADE_STEP) for shade in range(SHADE_COUNT)]


def _draw_haze(painter: QPainter, leaves: list[Leaf]) -> None:
    """Draw a faint glow behind each leaf, so that a sparse crown looks like one shape."""
    green = theme().green
    for leaf in leaves:
        centre = to_point(leaf.centre)
        radius = leaf.length * 1.9
        haze = QRadialGradient(centre, radius)
        haze.setColorAt(0, faded(green, 0.04))
        haze.setColorAt(0.45, faded(green, 0.025))
        haze.setColorAt(1, faded(green, 0))
        painter.setBrush(haze)
        painter.drawEllipse(centre, radius, radius)


def _draw_mound(painter: QPainter, wood_color: QColor) -> None:
    """Draw the ground, which fades into the background towards its foot."""
    colors = theme()
    middle = GROUND.real
    left = middle - MOUND_HALF_WIDTH
    right = middle + MOUND_HALF_WIDTH
    top = GROUND.imag
    foot = top + MOUND_HEIGHT

    crest = QPainterPath(QPointF(left, foot))
    crest.cubicTo(QPointF(middle - 190, foot - 16), QPointF(middle - 120, top), QPointF(middle, top))
    crest.cubicTo(QPointF(middle + 120, top), QPointF(middle + 190, foot - 16), QPointF(right, foot))
    mound = QPainterPath(crest)
    mound.lineTo(right, HEIGHT)
    mound.lineTo(left, HEIGHT)

    fill = QLinearGradient(0, top, 0, foot + 2)
    fill.setColorAt(0, mixed(colors.surface, wood_color, 0.5 if colors.dark else 0.36))
    fill.setColorAt(1, colors.surface)
    painter.fillPath(mound, fill)

    stroke = QLinearGradient(0, top, 0, foot)
    stroke.setColorAt(0, wood_color)
    stroke.setColorAt(1, faded(wood_color, 0))
    painter.strokePath(crest, QPen(stroke, 1.2))
