"""The message at the top of the screen which says that a checkpoint has been saved."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QCursor, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.results import CheckpointInfo
from app.models.reader.transcript import checkpoint_message
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_shadow, draw_text, painting, text_width
from app.models.style.theme import CONTROL_FONT_PX, DARK, LIGHT, TITLE_FONT_PX, theme
from app.models.wording import workspaces_text
from app.views.widgets.menus import round_corners

DURATION_MS = 10_000
# With more workspaces than this, the toast shows their number instead of their names.
MAX_NAMED_WORKSPACES = 2

HEIGHT = 40
CORNER_RADIUS = HEIGHT / 2
# The transparent space around the box, in which its shadow is painted.
SHADOW_MARGIN = 14
# From left to right, the box holds the icon, the message, a gap, the workspaces' names and padding.
ICON_SPACE = 42
TEXT_GAP = 10
MAX_NAMES_WIDTH = 280
RIGHT_PADDING = 20
# The distance from the top of the screen, or from the top of the window that contains the toast.
SCREEN_TOP_OFFSET = 24
WINDOW_TOP_OFFSET = 72

# With Tool in place of ToolTip, or without WindowTransparentForInput, some window managers let it swallow clicks.
TOP_LEVEL_FLAGS = (
    Qt.WindowType.ToolTip
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowTransparentForInput
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.NoDropShadowWindowHint
)


class Toast(QWidget):
    """A pill-shaped message that hides itself after a while. Clicks pass through it, and it never takes the focus.

    It is a window of its own. Where programs cannot position their windows, as on Wayland, pass the window to show it
    `inside`.
    """

    def __init__(self, state: WindowState, inside: QWidget | None = None) -> None:
        super().__init__(inside, Qt.WindowType.Widget if inside else TOP_LEVEL_FLAGS)
        self._state = state
        # The checkpoints announced since the toast appeared.
        self._checkpoints: list[CheckpointInfo] = []
        self.message = ""
        self.workspace_names = ""
        # On X11 a window may not be able to show translucent pixels, so there the toast has no shadow.
        is_x11_window = not inside and QGuiApplication.platformName() == "xcb"
        self._margin = 0 if is_x11_window else SHADOW_MARGIN

        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.hide_timer = QTimer(self, singleShot=True, interval=DURATION_MS, timerType=Qt.TimerType.PreciseTimer)
        self.hide_timer.timeout.connect(self._expire)
        self.hide()

    def announce(self, checkpoints: Sequence[CheckpointInfo]) -> bool:
        """Show the toast, or add to it if it is showing. Return False if the settings hide all these checkpoints."""
        enabled = [checkpoint for checkpoint in checkpoints if self._is_enabled_for(checkpoint)]
        if not enabled:
            return False
        self._checkpoints += enabled
        self.message = checkpoint_message(self._headline_checkpoint())
        self.workspace_names = self._describe_workspaces()
        self.setAccessibleName(f"{self.message}, {self.workspace_names}")

        self._fit_to_text()
        self._move_to_top_center()
        self.show()
        self.raise_()
        self.update()
        self.hide_timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.accessibleName()))
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.rect().adjusted(self._margin, self._margin, -self._margin, -self._margin)
        # The toast is dark in both themes, so its contents always use the dark theme's colours.
        background = DARK.raised if theme().dark else LIGHT.text
        with painting(self) as painter:
            draw_shadow(painter, box, CORNER_RADIUS)
            draw_box(painter, box, background, DARK.strong_border, CORNER_RADIUS)
            draw_icon(painter, QRect(box.x() + 15, box.y(), 18, HEIGHT), "check-circle-fill", DARK.green, size=18)

            text_rect = box.adjusted(ICON_SPACE, 0, -RIGHT_PADDING, 0)
            message_width = draw_text(painter, text_rect, self.message, DARK.text, TITLE_FONT_PX, bold=True)
            text_rect.setLeft(text_rect.x() + message_width + TEXT_GAP)
            draw_text(painter, text_rect, self.workspace_names, DARK.secondary, CONTROL_FONT_PX)

    def _is_enabled_for(self, checkpoint: CheckpointInfo) -> bool:
        if checkpoint.reason == "compaction":
            return self._state.settings.toast_compactions
        return self._state.settings.toast_checkpoints

    def _headline_checkpoint(self) -> CheckpointInfo:
        """Return the checkpoint that the message describes: the first compaction, or else the first of all."""
        for checkpoint in self._checkpoints:
            if checkpoint.reason == "compaction":
                return checkpoint
        return self._checkpoints[0]

    def _describe_workspaces(self) -> str:
        unique_paths = dict.fromkeys(checkpoint.brain for checkpoint in self._checkpoints)
        if len(unique_paths) > MAX_NAMED_WORKSPACES:
            return workspaces_text(len(unique_paths))
        return " · ".join(self._state.name_of(path) for path in unique_paths)

    def _fit_to_text(self) -> None:
        message_width = text_width(self.message, TITLE_FONT_PX, bold=True)
        names_width = min(text_width(self.workspace_names, CONTROL_FONT_PX), MAX_NAMES_WIDTH)
        box_width = ICON_SPACE + message_width + TEXT_GAP + names_width + RIGHT_PADDING
        self.resize(box_width + 2 * self._margin, HEIGHT + 2 * self._margin)
        if not self.parentWidget():
            round_corners(self, CORNER_RADIUS)

    def _move_to_top_center(self) -> None:
        """Position the toast in its parent window, or else on the screen that has the pointer."""
        if window := self.parentWidget():
            area = window.rect()
            top_offset = WINDOW_TOP_OFFSET
        else:
            screen = QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
            area = screen.availableGeometry()
            top_offset = SCREEN_TOP_OFFSET
        x = area.x() + (area.width() - self.width()) // 2
        y = area.y() + top_offset - self._margin
        self.move(x, y)

    def _expire(self) -> None:
        self._checkpoints.clear()
        self.hide()
