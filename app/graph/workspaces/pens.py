"""The graph's background colour, and the pens for its edges."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from app.graph.workspaces.nodes import EdgeKind
from app.models.style.theme import mixed, theme

EDGE_WIDTHS = {EdgeKind.OWN_LINK: 2, EdgeKind.READ_ONLY_LINK: 1.5, EdgeKind.SESSION: 1}
# The length of a dash together with the gap after it.
DASH_PERIOD = 9
DASH_LENGTH = DASH_PERIOD * 0.56
DASH_GAP = DASH_PERIOD * 0.44


def background_color() -> QColor:
    return mixed(theme().chrome, theme().surface, 0.4)


def edge_color(kind: EdgeKind, highlighted: bool) -> QColor:
    """Returns an opaque colour, which is fainter for a session's edge than for a link."""
    if highlighted:
        color = theme().accent
        strength = 0.45 if kind == EdgeKind.SESSION else 1
    else:
        color = theme().muted
        strength = 0.32 if kind == EdgeKind.SESSION else 0.65
    return mixed(background_color(), color, strength)


def edge_pen(kind: EdgeKind, highlighted: bool) -> QPen:
    """Returns the pen for an edge, which is dashed for a read-only link."""
    width = EDGE_WIDTHS[kind]
    pen = QPen(edge_color(kind, highlighted), width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if kind == EdgeKind.READ_ONLY_LINK:
        # Qt measures a dash pattern in pen widths.
        pen.setDashPattern([DASH_LENGTH / width, DASH_GAP / width])
    return pen
