"""Labels for text and icons. Text is always shown literally, never interpreted as HTML."""

import html

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip, QWidget

from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, LEFT, RIGHT, draw_text, painting, text_width
from app.models.style.theme import BODY_FONT_PX, Tone, font, theme

MAX_TOOLTIP_CHARS = 600


def tooltip(text: str) -> str:
    """Escape plain text for use as a tooltip, which Qt would otherwise interpret as HTML."""
    if not text:
        return ""
    escaped = html.escape(text[:MAX_TOOLTIP_CHARS])
    return f'<p style="white-space:pre-wrap">{escaped}</p>'


class Label(QLabel):
    """A single line that is elided when space is short or, with `wrap`, a paragraph.

    This class measures and paints single lines itself, and leaves paragraphs to QLabel.
    """

    def __init__(
        self,
        text: str = "",
        size: int = BODY_FONT_PX,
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
        # The style sheet colours paragraphs by this property, and notices a change only after polishing.
        self.setProperty("tone", tone)
        self.style().polish(self)
        self.update()

    def sizeHint(self) -> QSize:
        if self.wordWrap():
            return super().sizeHint()
        width = text_width(self.text(), self._size, bold=self._bold, mono=self._mono)
        return QSize(width, self._size + 8)

    def minimumSizeHint(self) -> QSize:
        if self.wordWrap():
            return super().minimumSizeHint()
        # A single line can be elided, so layouts may shrink it to almost nothing.
        return self.sizeHint().boundedTo(QSize(16, 100))

    def event(self, event: QEvent) -> bool:
        # An elided label without a tooltip of its own shows its full text as one.
        if isinstance(event, QHelpEvent) and not self.toolTip() and self._is_elided():
            QToolTip.showText(event.globalPos(), tooltip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap():
            super().paintEvent(event)
            return
        color = theme().tone(self._tone if self.isEnabled() else "muted")
        with painting(self) as painter:
            draw_text(
                painter,
                self.contentsRect(),
                self.text(),
                color,
                size=self._size,
                bold=self._bold,
                align=self._horizontal_alignment(),
                mono=self._mono,
            )

    def _is_elided(self) -> bool:
        return not self.wordWrap() and self.sizeHint().width() > self.width()

    def _horizontal_alignment(self) -> Qt.AlignmentFlag:
        alignment = self.alignment()
        if alignment & CENTER:
            return CENTER
        if alignment & RIGHT:
            return RIGHT
        return LEFT


class IconLabel(QWidget):
    """A square icon in one of the theme's colours."""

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
