"""Custom-painted buttons, switches, check boxes, chips and tags.

A mouse click does not give them the focus, so a focus ring appears only while the user navigates by keyboard.
"""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_focus, draw_text, painting, text_width
from app.models.style.theme import (
    BODY_FONT_PX,
    BUTTON_RADIUS,
    CONTROL_FONT_PX,
    LIGHT,
    META_FONT_PX,
    faded,
    mixed,
    theme,
)
from app.views.widgets.labels import tooltip

ButtonKind = Literal["normal", "primary", "danger", "ghost", "link"]
ClickHandler = Callable[[], object]

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
DISABLED_OPACITY = 0.45
BUTTON_HEIGHT = 28
# The size of an icon in front of a caption, and the width it takes together with the gap after it.
ICON_SIZE = 14
ICON_SPACE = 20
# The caption of a chip or tag is elided beyond this width.
MAX_CAPTION_WIDTH = 200


class Pressable(QAbstractButton):
    """The base of all custom-painted buttons. Subclasses implement `sizeHint` and `draw`."""

    # The corner radius of the button and of its focus ring.
    radius: float = BUTTON_RADIUS

    def __init__(self, text: str = "", on_click: ClickHandler | None = None) -> None:
        super().__init__()
        self.setText(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if on_click:
            # The lambda keeps the signal's `checked` argument away from the handler.
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        # Qt would turn the letter after a single ampersand into a shortcut.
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
            painter.setOpacity(1 if self.isEnabled() else DISABLED_OPACITY)
            self.draw(painter)
            if self.hasFocus():
                draw_focus(painter, self.rect(), self.radius)

    def draw(self, painter: QPainter) -> None:
        """Paint everything except the focus ring."""
        raise NotImplementedError

    def hover_overlay(self) -> QColor:
        """Return the translucent overlay that shows the button as pressed or hovered. Otherwise it is transparent."""
        if self.isDown():
            opacity = 0.1
        elif self.underMouse() and self.isEnabled():
            opacity = 0.05
        else:
            opacity = 0
        return faded(theme().text, opacity)


class Button(Pressable):
    """A push button with a caption, an icon, or both. Without a caption, `tip` is also its accessible name."""

    def __init__(
        self,
        text: str = "",
        icon: str = "",
        kind: ButtonKind = "normal",
        on_click: ClickHandler | None = None,
        tip: str = "",
    ) -> None:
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
        if not self.text():
            return QSize(BUTTON_HEIGHT, BUTTON_HEIGHT)
        padding = 12 if self.kind == "link" else 24
        return QSize(self._content_width() + padding, BUTTON_HEIGHT)

    def draw(self, painter: QPainter) -> None:
        self._draw_background(painter)
        self._draw_content(painter)

    def _draw_background(self, painter: QPainter) -> None:
        colors = theme()
        rect = QRectF(self.rect())
        if self.kind in ("primary", "danger"):
            fill = colors.accent if self.kind == "primary" else colors.danger
            # The fill shrinks so that the focus ring stands apart from it.
            inset = 3 if self.hasFocus() else 0
            draw_box(painter, rect.adjusted(inset, inset, -inset, -inset), fill, radius=self.radius)
        elif self.isChecked():
            draw_box(painter, rect, colors.selected, radius=self.radius)
        elif self.kind == "normal":
            draw_box(painter, rect, colors.surface, colors.border, self.radius)
        draw_box(painter, rect, self.hover_overlay(), radius=self.radius)

    def _draw_content(self, painter: QPainter) -> None:
        color = self._content_color()
        rect = QRectF(self.rect())
        if self.icon_name and not self.text():
            draw_icon(painter, rect, self.icon_name, color)
            return
        centered_left = (rect.width() - self._content_width()) / 2
        rect.setLeft(max(4, centered_left))
        if self.icon_name:
            draw_icon(painter, QRectF(rect.x(), 0, ICON_SIZE, rect.height()), self.icon_name, color, ICON_SIZE)
            rect.setLeft(rect.x() + ICON_SPACE)
        draw_text(painter, rect, self.text(), color, CONTROL_FONT_PX)

    def _content_color(self) -> QColor:
        colors = theme()
        if self.kind in ("primary", "danger"):
            return colors.on_accent
        if self.kind == "link" or self.isChecked():
            return colors.accent
        return colors.secondary

    def _content_width(self) -> int:
        width = text_width(self.text(), CONTROL_FONT_PX)
        if self.icon_name:
            width += ICON_SPACE
        return width


class Switch(Pressable):
    """An on/off switch, with its name beside it if `labelled`. Only the user's action emits `clicked`."""

    radius = 12

    def __init__(self, name: str, checked: bool = False, labelled: bool = False) -> None:
        super().__init__(name)
        self._labelled = labelled
        self.setCheckable(True)
        self.setChecked(checked)

    def sizeHint(self) -> QSize:
        width = 38
        if self._labelled:
            width += text_width(self.text(), CONTROL_FONT_PX) + 16
        return QSize(width, 24)

    def draw(self, painter: QPainter) -> None:
        if self._labelled:
            draw_text(painter, QRect(8, 0, self.width() - 48, 24), self.text(), theme().secondary, CONTROL_FONT_PX)
        track = QRectF(self.width() - 34, 4, 30, 16)
        draw_box(painter, track, self._track_color(), radius=8)
        knob_offset = 16 if self.isChecked() else 2
        knob = QRectF(track.x() + knob_offset, 6, 12, 12)
        draw_box(painter, knob, QColor("white"), radius=6)

    def _track_color(self) -> QColor:
        colors = theme()
        if not self.isChecked():
            return faded(colors.muted, 0.5)
        if colors.dark:
            # The dark theme's own accent is too pale behind the white knob.
            return mixed(LIGHT.accent, colors.accent, 0.25)
        return colors.accent


class CheckBox(Pressable):
    """A check box with a caption to its right."""

    def __init__(self, text: str, checked: bool = False) -> None:
        super().__init__(text)
        self.setCheckable(True)
        self.setChecked(checked)

    def sizeHint(self) -> QSize:
        return QSize(text_width(self.text()) + 34, 26)

    def draw(self, painter: QPainter) -> None:
        draw_check(painter, QRectF(4, 5, 16, 16), self.isChecked())
        draw_text(painter, self.rect().adjusted(28, 0, 0, 0), self.text(), theme().text, BODY_FONT_PX)


def draw_check(painter: QPainter, rect: QRect | QRectF, checked: bool) -> None:
    """Paint the square of a check box, in a `CheckBox` or in a list row."""
    colors = theme()
    if checked:
        draw_box(painter, rect, colors.accent, radius=4)
        draw_icon(painter, rect, "check-bold", colors.on_accent, size=11)
    else:
        draw_box(painter, rect, colors.surface, border=faded(colors.muted, 0.7), radius=4)


class Chip(Pressable):
    """A pill-shaped button with a caption and an optional detail, such as a count.

    A `removable` chip ends in a cross. Checked and removable chips are highlighted in the accent colour.
    """

    radius = 14
    _PADDING = 12
    _DETAIL_GAP = 6
    _CROSS_SPACE = 18

    def __init__(
        self,
        text: str,
        detail: str = "",
        icon: str = "",
        removable: bool = False,
        on_click: ClickHandler | None = None,
    ) -> None:
        super().__init__(text, on_click)
        self.detail = detail
        self._icon = icon
        self._removable = removable
        self._detail_size = CONTROL_FONT_PX if removable else META_FONT_PX

    def sizeHint(self) -> QSize:
        caption_width = text_width(self.text(), CONTROL_FONT_PX, bold=self._removable)
        width = min(caption_width, MAX_CAPTION_WIDTH) + 2 * self._PADDING
        if self.detail:
            width += self._DETAIL_GAP + text_width(self.detail, self._detail_size)
        if self._icon:
            width += ICON_SPACE
        if self._removable:
            width += self._CROSS_SPACE
        return QSize(width, BUTTON_HEIGHT)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        rect = QRectF(self.rect())
        if self.isChecked() or self._removable:
            draw_box(painter, rect, colors.selected, border=faded(colors.accent, 0.55), radius=self.radius)
            color = colors.accent
        else:
            draw_box(painter, rect, border=colors.border, radius=self.radius)
            color = colors.text
        draw_box(painter, rect, self.hover_overlay(), radius=self.radius)
        self._draw_content(painter, color)

    def _draw_content(self, painter: QPainter, color: QColor) -> None:
        remaining = QRectF(self.rect()).adjusted(self._PADDING, 0, -self._PADDING, 0)
        if self._icon:
            draw_icon(painter, QRectF(remaining.x(), 0, ICON_SIZE, BUTTON_HEIGHT), self._icon, color, ICON_SIZE)
            remaining.setLeft(remaining.x() + ICON_SPACE)
        if self._removable:
            draw_icon(painter, QRectF(remaining.right() - 10, 0, 12, BUTTON_HEIGHT), "x", color, size=12)
            remaining.setRight(remaining.right() - self._CROSS_SPACE)

        caption_rect = QRectF(remaining.x(), 0, min(remaining.width(), MAX_CAPTION_WIDTH), BUTTON_HEIGHT)
        caption_width = draw_text(painter, caption_rect, self.text(), color, CONTROL_FONT_PX, bold=self._removable)
        remaining.setLeft(remaining.x() + caption_width + self._DETAIL_GAP)

        detail_color = theme().text if self._removable else theme().muted
        draw_text(painter, remaining, self.detail, detail_color, self._detail_size)


class Tag(Pressable):
    """A small button that shows its text as `# text`."""

    radius = 5

    def sizeHint(self) -> QSize:
        caption_width = min(text_width(self._caption(), META_FONT_PX), MAX_CAPTION_WIDTH)
        return QSize(caption_width + 12, 20)

    def draw(self, painter: QPainter) -> None:
        draw_box(painter, self.rect(), theme().bubble, radius=self.radius)
        draw_box(painter, self.rect(), self.hover_overlay(), radius=self.radius)
        draw_text(painter, self.rect().adjusted(6, 0, -6, 0), self._caption(), theme().secondary, META_FONT_PX)

    def _caption(self) -> str:
        return f"# {self.text()}"
