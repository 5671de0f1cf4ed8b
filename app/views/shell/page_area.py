"""The rounded area in which pages are shown, and the reader sheet that can cover them."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from app.models.style.painting import draw_box, painting
from app.models.style.theme import CARD_RADIUS, theme
from app.views.common.page import Shell
from app.views.reader.panel import Reader
from app.views.widgets.layouts import STRETCH, Divider, row

READER_WIDTH = 560


class PageArea(QWidget):
    """Stacks three layers: the pages, the reader sheet above them, and a rounded frame on top."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.pages = QStackedWidget(self)
        # Created on first use.
        self.sheet: ReaderSheet | None = None
        self._frame = _RoundedFrame(self)

    def open_sheet(self, item_id: str, brain: str, cursor: str | None = None) -> None:
        """Show a pack, pin or note in the reader sheet."""
        if not self.sheet:
            self.sheet = ReaderSheet(self, self._shell)
            self.sheet.setGeometry(self._rect_inside_border())
            self._frame.raise_()
        self.sheet.open(item_id, brain, cursor)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._frame.setGeometry(self.rect())
        self.pages.setGeometry(self._rect_inside_border())
        if self.sheet:
            self.sheet.setGeometry(self._rect_inside_border())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme().surface)

    def _rect_inside_border(self) -> QRect:
        return self.rect().adjusted(1, 1, -1, -1)


class ReaderSheet(QWidget):
    """Dims the page and shows a reader at its right edge. Escape or a click on the dimmed part closes it."""

    def __init__(self, parent: QWidget, shell: Shell) -> None:
        super().__init__(parent)
        self._previous_focus: QWidget | None = None
        self.reader = Reader(shell, on_close=self.dismiss)
        self.reader.setFixedWidth(READER_WIDTH)
        self.reader.bind_keys(self)
        self.reader.tag_chosen.connect(shell.search)
        row(STRETCH, Divider(vertical=True), self.reader, spacing=0, on=self)

    def open(self, item_id: str, brain: str, cursor: str | None = None) -> None:
        """Show the sheet with this item, and give the reader the focus."""
        if not self.isVisible():
            self._previous_focus = self.window().focusWidget()
        self.reader.open(item_id, brain, cursor)
        self.show()
        self.reader.setFocus()

    def dismiss(self) -> None:
        """Hide the sheet and return the focus to the widget that had it before, unless Qt has deleted that one."""
        if self.isVisible() and self._previous_focus and isValid(self._previous_focus):
            self._previous_focus.setFocus()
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
        dimming_alpha = 110 if theme().dark else 45
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(0, 0, 0, dimming_alpha))
            painter.fillRect(self.reader.geometry(), theme().surface)


class _RoundedFrame(QWidget):
    """Paints a border and covers the corners of the pages, so that they look rounded whatever they paint."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The mask keeps only the border and the corners, so that changes on a page do not repaint the frame.
        rect = self.rect()
        horizontal_band = QRegion(rect.adjusted(1, CARD_RADIUS, -1, -CARD_RADIUS))
        vertical_band = QRegion(rect.adjusted(CARD_RADIUS, 1, -CARD_RADIUS, -1))
        interior = horizontal_band + vertical_band
        self.setMask(QRegion(rect) - interior)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Qt fills only what lies in one of the two shapes but not in both, which is the four corners.
        corners = QPainterPath()
        corners.addRect(QRectF(self.rect()))
        corners.addRoundedRect(QRectF(self.rect()), CARD_RADIUS, CARD_RADIUS)
        with painting(self) as painter:
            painter.fillPath(corners, theme().chrome)
            draw_box(painter, self.rect(), border=theme().border, radius=CARD_RADIUS)
