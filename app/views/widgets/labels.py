"""Text and icons that only show. Whatever they are given stays plain text."""

import html

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip, QWidget

from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, LEFT, RIGHT, draw_text, painting, text_width
from app.models.style.theme import BODY, Tone, font, theme

TOOLTIP_CHARS = 600


def tooltip(text: str) -> str:
    """Qt would take a tooltip for HTML."""
    return f'<p style="white-space:pre-wrap">{html.escape(text[:TOOLTIP_CHARS])}</p>' if text else ""


class Label(QLabel):
    """One line that is elided when room is short, or with `wrap` a paragraph."""

    def __init__(
        self,
        text: str = "",
        size: int = BODY,
        tone: Tone = "text",
        bold: bool = False,
        wrap: bool = False,
        mono: bool = False,
    ) -> None:
        super().__init__()
        self._size = size
        self._tone = tone
        self._bold = bold
        self._mono = mono
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(font(size, bold, mono))
        self.setWordWrap(wrap)
        self.setProperty("tone", tone)
        self.setText(text)

    def set_tone(self, tone: Tone) -> None:
        self._tone = tone
        self.setProperty("tone", tone)  # the style sheet colours paragraphs
        self.style().polish(self)
        self.update()

    def sizeHint(self) -> QSize:
        if self.wordWrap():
            return super().sizeHint()
        return QSize(text_width(self.text(), self._size, self._bold, self._mono), self._size + 8)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint() if self.wordWrap() else self.sizeHint().boundedTo(QSize(16, 100))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip() and not self.wordWrap():
            if self.sizeHint().width() > self.width():
                QToolTip.showText(event.globalPos(), tooltip(self.text()), self)
                return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        color = theme().tone(self._tone if self.isEnabled() else "muted")
        if self.wordWrap():
            super().paintEvent(event)
            return
        align = next((side for side in (CENTER, RIGHT) if self.alignment() & side), LEFT)
        with painting(self) as painter:
            draw_text(painter, self.contentsRect(), self.text(), color, self._size, self._bold, align, self._mono)


class IconLabel(QWidget):
    def __init__(self, name: str, tone: Tone = "muted", size: int = 16) -> None:
        super().__init__()
        self._name = name
        self._tone = tone
        self._size = size
        self.setFixedSize(size, size)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_icon(self, name: str, tone: Tone) -> None:
        self._name = name
        self._tone = tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_icon(painter, self.rect(), self._name, theme().tone(self._tone), self._size)
