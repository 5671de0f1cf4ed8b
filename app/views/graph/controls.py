"""The panels that float over the bottom of the graph: the legend and the zoom buttons."""

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.graph.workspaces.nodes import EdgeKind
from app.graph.workspaces.pens import edge_pen
from app.graph.workspaces.viewport import ZOOM_STEP, Viewport
from app.models.style.painting import draw_box, painting
from app.models.style.theme import CONTROL_FONT_PX, theme
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, row


class FloatingPanel(QWidget):
    """A rounded strip over the graph. Mouse events on it do not reach the graph."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(32)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().surface, theme().border)


class _EdgeSample(QWidget):
    """A short line in the style of one kind of edge."""

    def __init__(self, kind: EdgeKind) -> None:
        super().__init__()
        self._kind = kind
        self.setFixedSize(24, 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = self.height() / 2
        with painting(self) as painter:
            painter.setPen(edge_pen(self._kind, highlighted=True))
            painter.drawLine(QLineF(0, middle, self.width(), middle))


class Legend(FloatingPanel):
    """Explains the two styles of link. While a link is being drawn, it says how to finish instead."""

    def __init__(self) -> None:
        super().__init__()
        own_label = Label(_("Own brain"), CONTROL_FONT_PX, "secondary")
        own_label.setMinimumWidth(own_label.sizeHint().width() + 8)
        self._explanation = [
            _EdgeSample(EdgeKind.OWN_LINK),
            own_label,
            _EdgeSample(EdgeKind.READ_ONLY_LINK),
            Label(_("Read-only link"), CONTROL_FONT_PX, "secondary"),
        ]
        self._hint = Label(size=CONTROL_FONT_PX, tone="accent")
        row(*self._explanation, self._hint, margins=(12, 0, 12, 0), on=self)
        self.show_hint("")

    def show_hint(self, hint: str) -> None:
        """Replaces the explanation with a hint, or brings it back if the hint is empty."""
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))
        for widget in self._explanation:
            widget.setVisible(not hint)


class ZoomControl(FloatingPanel):
    """Shows the zoom of a view, with buttons to change it."""

    def __init__(self, view: Viewport) -> None:
        super().__init__()
        zoom_out = Button(icon="minus", kind="ghost", tip=_("Zoom out"), on_click=lambda: view.zoom_by(1 / ZOOM_STEP))
        self._level = Button("100%", kind="ghost", tip=_("Actual size"))
        self._level.clicked.connect(lambda: view.zoom_by(1 / view.camera.zoom))
        self._level.setFixedWidth(48)
        zoom_in = Button(icon="plus", kind="ghost", tip=_("Zoom in"), on_click=lambda: view.zoom_by(ZOOM_STEP))
        divider = Divider(vertical=True)
        divider.setFixedHeight(16)
        fit = Button(icon="corners-out", kind="ghost", tip=_("Fit the graph"), on_click=view.fit)
        row(zoom_out, self._level, zoom_in, divider, fit, spacing=2, margins=2, on=self)
        view.zoomed.connect(self._show_level)

    def _show_level(self, zoom: float) -> None:
        self._level.setText(f"{zoom:.0%}" if zoom >= 0.01 else f"{zoom:.1%}")
