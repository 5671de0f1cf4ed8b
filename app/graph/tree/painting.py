"""Paints a laid-out tree in scene coordinates."""

from collections.abc import Mapping
from functools import cache

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPainterPath, QPen, QPolygonF, QRadialGradient, QTransform

from app.core.tree.confidence import Stage
from app.graph.tree.layout import GROUND, HEIGHT, MOST_TWIGS, Leaf, TreeLayout
from app.models.style.theme import faded, mixed, theme

VEINED_PIXELS = 13
"""A shorter leaf is a plain shape: finer work would not show, and there are thousands."""
SHADES = 3
MOUND_REACH = 322


def point(place: complex) -> QPointF:
    return QPointF(place.real, place.imag)


@cache
def _blade() -> QPainterPath:
    """One unit long, pointing right."""
    path = QPainterPath(QPointF(-0.5, 0))
    path.cubicTo(-0.36, -0.36, 0.12, -0.38, 0.52, -0.02)
    path.cubicTo(0.16, 0.36, -0.34, 0.36, -0.5, 0)
    return path


def draw_leaf(painter: QPainter, leaf: Leaf, color: QColor, base: QTransform, detailed: bool = True) -> None:
    """Leaves the painter's transform changed; `base` is the one that `leaf` is placed in."""
    along = leaf.direction * leaf.length
    centre = leaf.centre
    painter.setTransform(QTransform(along.real, along.imag, -along.imag, along.real, centre.real, centre.imag) * base)
    painter.fillPath(_blade(), color)
    if detailed:
        painter.setPen(QPen(faded(theme().surface, 0.4), 0.035, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(-0.44, 0, 0.24, -0.01))


def draw_tree(painter: QPainter, layout: TreeLayout, stages: Mapping[str, Stage]) -> None:
    colors = theme()
    base = painter.transform()
    wood = mixed(colors.surface, colors.soil, 0.88)
    painter.setPen(Qt.PenStyle.NoPen)
    _draw_foliage(painter, layout)
    painter.setBrush(wood)
    for outline in layout.wood:
        painter.drawPolygon(QPolygonF([point(place) for place in outline]), Qt.FillRule.WindingFill)
    _draw_mound(painter, wood)
    inks = {
        (stage, shade): mixed(colors.tone(stage), colors.surface, shade * 0.11)
        for stage in set(stages.values())
        for shade in range(SHADES)
    }
    for leaf in (*layout.fallen, *layout.leaves):
        stage = stages[leaf.id]
        ink = inks[stage, 0 if stage == "soil" else int(leaf.shade**1.5 * SHADES)]
        draw_leaf(painter, leaf, ink, base, leaf.length * base.m11() >= VEINED_PIXELS)
    painter.setTransform(base)


def _draw_foliage(painter: QPainter, layout: TreeLayout) -> None:
    """A haze behind the leaves, which joins a sparse crown into one. On white it would look grainy."""
    for leaf in layout.leaves if theme().dark and len(layout.leaves) <= MOST_TWIGS else ():
        color = theme().green
        reach = leaf.length * 1.9
        haze = QRadialGradient(point(leaf.centre), reach)
        for share, opacity in ((0, 0.04), (0.45, 0.025), (1, 0)):
            haze.setColorAt(share, faded(color, opacity))
        painter.setBrush(haze)
        painter.drawEllipse(point(leaf.centre), reach, reach)


def _draw_mound(painter: QPainter, wood: QColor) -> None:
    x = GROUND.real
    top = GROUND.imag
    foot = GROUND.imag + 54
    surface = theme().surface
    crest = QPainterPath(QPointF(x - MOUND_REACH, foot))
    crest.cubicTo(x - 190, foot - 16, x - 120, top, x, top)
    crest.cubicTo(x + 120, top, x + 190, foot - 16, x + MOUND_REACH, foot)
    mound = QPainterPath(crest)
    mound.lineTo(x + MOUND_REACH, HEIGHT)
    mound.lineTo(x - MOUND_REACH, HEIGHT)
    earth = QLinearGradient(0, top, 0, foot + 2)
    rim = QLinearGradient(0, top, 0, foot)
    earth.setColorAt(0, mixed(surface, wood, 0.5 if theme().dark else 0.36))
    earth.setColorAt(1, surface)
    rim.setColorAt(0, wood)
    rim.setColorAt(1, faded(wood, 0))
    painter.fillPath(mound, earth)
    painter.strokePath(crest, QPen(rim, 1.2))
