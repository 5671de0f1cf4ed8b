"""The rounded card that pages are shown in, and the reader that can lie over them."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from app.models.style.painting import draw_box, painting
from app.models.style.theme import CARD_RADIUS, theme
from app.views.common.page import Shell
from app.views.reader.panel import Reader
from app.views.widgets.layouts import STRETCH, Divider, row

SHEET_WIDTH = 560


class _Corners(QWidget):
    """Lies over the pages and rounds them off, whatever they paint."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Masked, so that it is not painted again with every change on a page.
        rect = self.rect()
        size = CARD_RADIUS
        inside = QRegion(rect.adjusted(1, size, -1, -size)) + QRegion(rect.adjusted(size, 1, -size, -1))
        self.setMask(QRegion(rect) - inside)

    def paintEvent(self, event: QPaintEvent) -> None:
        outside = QPainterPath()
        outside.addRect(QRectF(self.rect()))
        outside.addRoundedRect(QRectF(self.rect()), CARD_RADIUS, CARD_RADIUS)
        with painting(self) as painter:
            painter.fillPath(outside, theme().chrome)
            draw_box(painter, self.rect(), border=theme().border, radius=CARD_RADIUS)


class ReaderSheet(QWidget):
    def __init__(self, parent: QWidget, shell: Shell) -> None:
        super().__init__(parent)
        self.reader = Reader(shell, on_close=self.dismiss)
        self.reader.setFixedWidth(SHEET_WIDTH)
        self.reader.bind_keys(self)
        self.reader.tag_chosen.connect(shell.search)
        self._came_from: QWidget | None = None
        row(STRETCH, Divider(vertical=True), self.reader, spacing=0, on=self)

    def open(self, id: str, brain: str) -> None:
        if not self.isVisible():
            self._came_from = self.window().focusWidget()
        self.reader.open(id, brain)
        self.show()
        self.reader.setFocus()

    def dismiss(self) -> None:
        if self.isVisible() and self._came_from and isValid(self._came_from):
            self._came_from.setFocus()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().x() < self.reader.x():
            self.dismiss()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(0, 0, 0, 110 if theme().dark else 45))
            painter.fillRect(self.reader.geometry(), theme().surface)


class Stage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.pages = QStackedWidget(self)
        self.sheet: ReaderSheet | None = None
        self._corners = _Corners(self)

    def open_sheet(self, id: str, brain: str) -> None:
        if not self.sheet:
            self.sheet = ReaderSheet(self, self._shell)
            self.sheet.setGeometry(self._inside())
            self._corners.raise_()
        self.sheet.open(id, brain)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._corners.setGeometry(self.rect())
        for layer in filter(None, (self.pages, self.sheet)):
            layer.setGeometry(self._inside())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme().surface)

    def _inside(self) -> QRect:
        return self.rect().adjusted(1, 1, -1, -1)
