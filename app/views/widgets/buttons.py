"""Things to press. They take the focus from the keyboard only, so a focus ring always means "keys go here"."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_focus, draw_text, painting, text_width
from app.models.style.theme import BODY, BUTTON_RADIUS, CONTROL, LIGHT, META, faded, mixed, theme
from app.views.widgets.labels import tooltip

ButtonKind = Literal["normal", "primary", "danger", "ghost", "link"]
Handler = Callable[[], object] | None
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
CHIP_TEXT_WIDTH = 200


class Pressable(QAbstractButton):
    """Subclasses give `sizeHint` and `draw`. The caption is plain: an ampersand in it makes no shortcut."""

    radius: float = BUTTON_RADIUS

    def __init__(self, text: str = "", on_click: Handler = None) -> None:
        super().__init__()
        self.setText(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))
        self.setAccessibleName(text)

    def text(self) -> str:
        return super().text().replace("&&", "&")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            self.draw(painter)
            if self.hasFocus():
                draw_focus(painter, self.rect(), self.radius)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def wash(self) -> QColor:
        """What lies over it under the pointer."""
        return faded(theme().text, 0.1 if self.isDown() else 0.05 if self.underMouse() and self.isEnabled() else 0)


class Button(Pressable):
    def __init__(
        self, text: str = "", icon: str = "", kind: ButtonKind = "normal", on_click: Handler = None, tip: str = ""
    ) -> None:
        """With an icon alone, `tip` is its name too."""
        super().__init__(text, on_click)
        self.icon_name = icon
        self.kind = kind
        self.set_tip(tip)

    def set_tip(self, tip: str) -> None:
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(self.text() or tip)

    def set_icon(self, name: str) -> None:
        self.icon_name = name
        self.update()

    def sizeHint(self) -> QSize:
        padding = 12 if self.kind == "link" else 24
        return QSize(self._content_width() + padding if self.text() else 28, 28)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        rect = QRectF(self.rect())
        ink = colors.accent if self.kind == "link" or self.isChecked() else colors.secondary
        if self.kind in ("primary", "danger"):
            fill = colors.accent if self.kind == "primary" else colors.danger
            ink = colors.on_accent
            draw_box(painter, rect.adjusted(3, 3, -3, -3) if self.hasFocus() else rect, fill, radius=self.radius)
        elif self.isChecked():
            draw_box(painter, rect, colors.selected, radius=self.radius)
        elif self.kind == "normal":
            draw_box(painter, rect, colors.surface, colors.border, self.radius)
        draw_box(painter, rect, self.wash(), radius=self.radius)
        if self.icon_name and not self.text():
            draw_icon(painter, rect, self.icon_name, ink)
            return
        rect.setLeft(max(4, (rect.width() - self._content_width()) / 2))
        if self.icon_name:
            draw_icon(painter, QRectF(rect.x(), 0, 14, rect.height()), self.icon_name, ink, 14)
            rect.setLeft(rect.x() + 20)
        draw_text(painter, rect, self.text(), ink, CONTROL)

    def _content_width(self) -> int:
        return text_width(self.text(), CONTROL) + (20 if self.icon_name else 0)


class Switch(Pressable):
    """`clicked` comes only from the person; `setChecked` does not send it."""

    radius = 12

    def __init__(self, name: str, checked: bool = False, labelled: bool = False) -> None:
        super().__init__(name)
        self._labelled = labelled
        self.setCheckable(True)
        self.setChecked(checked)

    def sizeHint(self) -> QSize:
        return QSize(38 + (text_width(self.text(), CONTROL) + 16 if self._labelled else 0), 24)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        track = QRectF(self.width() - 34, 4, 30, 16)
        if self._labelled:
            draw_text(painter, QRect(8, 0, self.width() - 48, 24), self.text(), colors.secondary, CONTROL)
        on = mixed(LIGHT.accent, colors.accent, 0.25) if colors.dark else colors.accent
        draw_box(painter, track, on if self.isChecked() else faded(colors.muted, 0.5), radius=8)
        knob = QRectF(track.x() + (16 if self.isChecked() else 2), 6, 12, 12)
        draw_box(painter, knob, QColor("white"), radius=6)


class CheckBox(Pressable):
    def __init__(self, text: str, checked: bool = False) -> None:
        super().__init__(text)
        self.setCheckable(True)
        self.setChecked(checked)

    def sizeHint(self) -> QSize:
        return QSize(text_width(self.text()) + 34, 26)

    def draw(self, painter: QPainter) -> None:
        draw_check(painter, QRectF(4, 5, 16, 16), self.isChecked())
        draw_text(painter, self.rect().adjusted(28, 0, 0, 0), self.text(), theme().text, BODY)


def draw_check(painter: QPainter, rect: QRect | QRectF, checked: bool) -> None:
    colors = theme()
    if checked:
        draw_box(painter, rect, colors.accent, radius=4)
        draw_icon(painter, rect, "check-bold", colors.on_accent, 11)
    else:
        draw_box(painter, rect, colors.surface, faded(colors.muted, 0.7), 4)


class Chip(Pressable):
    """A pill with a word and, fainter, a detail such as a count. One that is checked or removable stands out."""

    radius = 14

    def __init__(
        self, text: str, detail: str = "", icon: str = "", removable: bool = False, on_click: Handler = None
    ) -> None:
        super().__init__(text, on_click)
        self.detail = detail
        self._icon = icon
        self._removable = removable

    def sizeHint(self) -> QSize:
        width = 24 + min(text_width(self.text(), CONTROL, self._removable), CHIP_TEXT_WIDTH)
        width += text_width(self.detail, self._detail_size()) + 6 if self.detail else 0
        return QSize(width + (20 if self._icon else 0) + (18 if self._removable else 0), 28)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        rect = QRectF(self.rect())
        active = self.isChecked() or self._removable
        border = faded(colors.accent, 0.55) if active else colors.border
        draw_box(painter, rect, colors.selected if active else None, border, self.radius)
        draw_box(painter, rect, self.wash(), radius=self.radius)
        ink = colors.accent if active else colors.text
        rect = rect.adjusted(12, 0, -12, 0)
        if self._icon:
            draw_icon(painter, QRectF(rect.x(), 0, 14, 28), self._icon, ink, 14)
            rect.setLeft(rect.x() + 20)
        if self._removable:
            draw_icon(painter, QRectF(rect.right() - 10, 0, 12, 28), "x", ink, 12)
            rect.setRight(rect.right() - 18)
        room = QRectF(rect.x(), 0, min(rect.width(), CHIP_TEXT_WIDTH), 28)
        rect.setLeft(rect.x() + 6 + draw_text(painter, room, self.text(), ink, CONTROL, self._removable))
        draw_text(painter, rect, self.detail, colors.text if self._removable else colors.muted, self._detail_size())

    def _detail_size(self) -> int:
        return CONTROL if self._removable else META


class Tag(Pressable):
    """A small `# tag`."""

    radius = 5

    def sizeHint(self) -> QSize:
        return QSize(min(text_width(f"# {self.text()}", META), CHIP_TEXT_WIDTH) + 12, 20)

    def draw(self, painter: QPainter) -> None:
        for fill in (theme().well, self.wash()):
            draw_box(painter, self.rect(), fill, radius=self.radius)
        draw_text(painter, self.rect().adjusted(6, 0, -6, 0), f"# {self.text()}", theme().secondary, META)
