"""A short message at the foot of the window, perhaps with something to do, such as undo."""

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

BRIEF_MS = 3_000
LONG_MS = 10_000
SHADOW = 14
WIDEST_TEXT = 520


class Notice(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._on_action: Callable[[], object] | None = None
        self._icon = IconLabel("check-circle-fill", "green", 18)
        self.label = Label(wrap=True)
        self.button = Button(kind="link", on_click=self._act)
        self._dismiss = Button(icon="x", kind="ghost", on_click=self.hide)
        margins = (SHADOW + 14, SHADOW + 6, SHADOW + 6, SHADOW + 6)
        self._row = row(self._icon, self.label, self.button, self._dismiss, margins=margins, on=self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._expire)
        QShortcut(QKeySequence.StandardKey.Undo, self, self._act, context=Qt.ShortcutContext.WindowShortcut)
        parent.installEventFilter(self)
        self.hide()

    def announce(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None, error: bool = False
    ) -> None:
        self._on_action = on_action
        self._icon.set_icon("warning-circle-fill" if error else "check-circle-fill", "danger" if error else "green")
        self.label.setText(text[:1000])
        self.label.setFixedWidth(min(text_width(text) + 4, WIDEST_TEXT))
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self._dismiss.set_tip(_("Close"))
        self.show()
        self.raise_()
        self._place()
        self._timer.start(LONG_MS if action or error else BRIEF_MS)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.rect().adjusted(SHADOW, SHADOW, -SHADOW, -SHADOW)
        with painting(self) as painter:
            draw_shadow(painter, box, 10)
            draw_box(painter, box, theme().popup, theme().edge, 10)

    def _place(self) -> None:
        if parent := self.parentWidget():
            self._row.activate()
            width = self._row.sizeHint().width()
            height = self._row.totalHeightForWidth(width)
            self.setGeometry((parent.width() - width) // 2, parent.height() - height - 76, width, height)

    def _act(self) -> None:
        on_action = self._on_action
        self._on_action = None
        if on_action:
            self.hide()
            on_action()

    def _expire(self) -> None:
        if self.underMouse() or self.button.hasFocus():
            self._timer.start(BRIEF_MS)
        else:
            self.hide()
