"""A short message near the bottom of the window, with an optional action such as Undo."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.style.painting import draw_box, draw_shadow, painting, text_width
from app.models.style.theme import theme
from app.views.widgets.buttons import Button
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import row

# How long a notice stays. Errors and notices with an action get the longer time.
SHORT_DURATION_MS = 3_000
LONG_DURATION_MS = 10_000
MAX_TEXT_CHARS = 1000
# The text wraps at this width.
MAX_TEXT_WIDTH = 520
# The transparent space around the box, in which its shadow is painted.
SHADOW_MARGIN = 14
CORNER_RADIUS = 10
# The distance from the bottom of the window.
BOTTOM_OFFSET = 76


class Notice(QWidget):
    """Floats over its parent and hides itself after a while. While it shows, Ctrl+Z runs its action."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._on_action: Callable[[], object] | None = None

        self._icon = IconLabel("check-circle-fill", "green", size=18)
        self.label = Label(wrap=True)
        self.button = Button(kind="link", on_click=self._run_action)
        self._close_button = Button(icon="x", kind="ghost", on_click=self.hide)
        margins = (SHADOW_MARGIN + 14, SHADOW_MARGIN + 6, SHADOW_MARGIN + 6, SHADOW_MARGIN + 6)
        self._layout = row(self._icon, self.label, self.button, self._close_button, margins=margins, on=self)

        self._hide_timer = QTimer(self, singleShot=True)
        self._hide_timer.timeout.connect(self._hide_unless_in_use)
        QShortcut(QKeySequence.StandardKey.Undo, self, self._run_action, context=Qt.ShortcutContext.WindowShortcut)
        parent.installEventFilter(self)
        self.hide()

    def announce(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None, error: bool = False
    ) -> None:
        """Show `text` in place of any earlier notice, and pass it to screen readers."""
        self._on_action = on_action
        if error:
            self._icon.set_icon("warning-circle-fill", "danger")
        else:
            self._icon.set_icon("check-circle-fill", "green")
        self.label.setText(text[:MAX_TEXT_CHARS])
        self.label.setFixedWidth(min(text_width(text) + 4, MAX_TEXT_WIDTH))
        self.button.setText(action)
        self.button.setVisible(bool(action))
        # This is set each time, because the notice outlives a change of language.
        self._close_button.set_tip(_("Close"))

        self.show()
        self.raise_()
        self._reposition()
        self._hide_timer.start(LONG_DURATION_MS if action or error else SHORT_DURATION_MS)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._reposition()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.rect().adjusted(SHADOW_MARGIN, SHADOW_MARGIN, -SHADOW_MARGIN, -SHADOW_MARGIN)
        with painting(self) as painter:
            draw_shadow(painter, box, CORNER_RADIUS)
            draw_box(painter, box, theme().popup, theme().strong_border, CORNER_RADIUS)

    def _reposition(self) -> None:
        """Fit the notice to its contents and centre it near the bottom of the parent."""
        parent = self.parentWidget()
        if not parent:
            return
        self._layout.activate()
        width = self._layout.sizeHint().width()
        height = self._layout.totalHeightForWidth(width)
        x = (parent.width() - width) // 2
        y = parent.height() - height - BOTTOM_OFFSET
        self.setGeometry(x, y, width, height)

    def _run_action(self) -> None:
        on_action = self._on_action
        # The action is cleared first, so that it runs only once.
        self._on_action = None
        if on_action:
            self.hide()
            on_action()

    def _hide_unless_in_use(self) -> None:
        if self.underMouse() or self.button.hasFocus():
            self._hide_timer.start(SHORT_DURATION_MS)
        else:
            self.hide()
