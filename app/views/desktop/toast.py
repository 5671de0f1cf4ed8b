"""The note at the top of the screen that a checkpoint is saved. Clicks pass through it, and it takes no focus."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QCursor, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.results import CheckpointInfo
from app.models.reader.transcript import checkpoint_message
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_shadow, draw_text, painting, text_width
from app.models.style.theme import CONTROL, DARK, LIGHT, TITLE, theme
from app.models.wording import workspaces_text
from app.views.widgets.menus import round_corners

SHOWN_MS = 10_000
HEIGHT = 40
SHADOW = 14
WIDEST_NAMES = 280
NAMED = 2
SCREEN_GAP = 24
WINDOW_GAP = 72
# With Tool in place of ToolTip, or without the input flag, it swallows clicks under some window managers.
OWN_WINDOW = (
    Qt.WindowType.ToolTip
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowTransparentForInput
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.NoDropShadowWindowHint
)


class Toast(QWidget):
    def __init__(self, state: WindowState, inside: QWidget | None = None) -> None:
        """On the screen, or `inside` a window where programs cannot place their own, as on Wayland."""
        super().__init__(inside, Qt.WindowType.Widget if inside else OWN_WINDOW)
        self._state = state
        self._shown = list[CheckpointInfo]()
        self._margin = 0 if not inside and QGuiApplication.platformName() == "xcb" else SHADOW
        self.message = self.names = ""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.timer = QTimer(self, singleShot=True, interval=SHOWN_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._expire)
        self.hide()

    def announce(self, checkpoints: Sequence[CheckpointInfo]) -> bool:
        """Those that come while it shows join it. False if the settings want none of these shown."""
        settings = self._state.settings
        wanted = [
            c
            for c in checkpoints
            if (settings.toast_compactions if c.reason == "compaction" else settings.toast_checkpoints)
        ]
        if not wanted:
            return False
        self._shown += wanted
        names = [self._state.name_of(path) for path in dict.fromkeys(c.brain for c in self._shown)]
        self.message = checkpoint_message(max(self._shown, key=lambda c: c.reason == "compaction"))
        self.names = " · ".join(names) if len(names) <= NAMED else workspaces_text(len(names))
        self.setAccessibleName(f"{self.message}, {self.names}")
        self._place()
        self.show()
        self.raise_()
        self.update()
        self.timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.accessibleName()))
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        pill = self.rect().adjusted(self._margin, self._margin, -self._margin, -self._margin)
        with painting(self) as painter:
            draw_shadow(painter, pill, HEIGHT / 2)
            draw_box(painter, pill, DARK.raised if theme().dark else LIGHT.text, DARK.edge, HEIGHT / 2)
            draw_icon(painter, QRect(pill.x() + 15, pill.y(), 18, HEIGHT), "check-circle-fill", DARK.green, 18)
            room = pill.adjusted(42, 0, -20, 0)
            room.setLeft(room.x() + 10 + draw_text(painter, room, self.message, DARK.text, TITLE, bold=True))
            draw_text(painter, room, self.names, DARK.secondary, CONTROL)

    def _place(self) -> None:
        width = 72 + text_width(self.message, TITLE, bold=True) + min(text_width(self.names, CONTROL), WIDEST_NAMES)
        self.resize(width + 2 * self._margin, HEIGHT + 2 * self._margin)
        if window := self.parentWidget():
            area = window.rect()
            gap = WINDOW_GAP
        else:
            screen = QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
            area = screen.availableGeometry()
            gap = SCREEN_GAP
            round_corners(self, HEIGHT / 2)
        self.move(area.x() + (area.width() - self.width()) // 2, area.y() + gap - self._margin)

    def _expire(self) -> None:
        self._shown.clear()
        self.hide()
