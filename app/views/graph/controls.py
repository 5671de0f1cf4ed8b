"""What floats over the graph: the legend and the zoom."""

from PySide6.QtCore import QLineF, QSize, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.graph.workspaces.item import pen_for
from app.graph.workspaces.layout import Tie
from app.graph.workspaces.viewport import ZOOM_STEP, Viewport
from app.models.style.painting import draw_box, painting
from app.models.style.theme import CONTROL, theme
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, row


class Plate(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(32)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().surface, theme().border)


class _Sample(QWidget):
    def __init__(self, tie: Tie) -> None:
        super().__init__()
        self._tie = tie
        self.setFixedSize(QSize(24, 12))

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setPen(pen_for(self._tie, lit=True))
            painter.drawLine(QLineF(0, 6, 24, 6))


class Legend(Plate):
    """While a link is being made, it says how to finish."""

    def __init__(self) -> None:
        super().__init__()
        own, other = (Label(text, CONTROL, "secondary") for text in (_("Own brain"), _("Read-only link")))
        self._keys = (_Sample(Tie.OWN), own, _Sample(Tie.READ_ONLY), other)
        self._hint = Label(size=CONTROL, tone="accent")
        own.setMinimumWidth(own.sizeHint().width() + 8)
        row(*self._keys, self._hint, margins=(12, 0, 12, 0), on=self)
        self.show_hint("")

    def show_hint(self, hint: str) -> None:
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))
        for part in self._keys:
            part.setVisible(not hint)


class ZoomControl(Plate):
    def __init__(self, view: Viewport) -> None:
        super().__init__()
        out = Button(icon="minus", kind="ghost", tip=_("Zoom out"), on_click=lambda: view.zoom_by(1 / ZOOM_STEP))
        self._level = Button("100%", kind="ghost", tip=_("Actual size"))
        self._level.clicked.connect(lambda: view.zoom_by(1 / view.camera.zoom))
        self._level.setFixedWidth(48)
        closer = Button(icon="plus", kind="ghost", tip=_("Zoom in"), on_click=lambda: view.zoom_by(ZOOM_STEP))
        divider = Divider(vertical=True)
        divider.setFixedHeight(16)
        fit = Button(icon="corners-out", kind="ghost", tip=_("Fit the graph"), on_click=view.fit)
        row(out, self._level, closer, divider, fit, spacing=2, margins=2, on=self)
        view.zoomed.connect(self._show_level)

    def _show_level(self, zoom: float) -> None:
        self._level.setText(f"{zoom:.0%}" if zoom >= 0.01 else f"{zoom:.1%}")
