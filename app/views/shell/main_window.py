"""The window: the frame around the pages, and what they may ask of it."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QShortcut,
)
from PySide6.QtWidgets import QWidget

from app.core import i18n
from app.core.i18n import _
from app.models.state import WindowState
from app.models.style.theme import theme
from app.views.common.page import Page
from app.views.shell.notice import Notice
from app.views.shell.qt_language import QtLanguage
from app.views.shell.rail import PAGES, PageEntry, Rail
from app.views.shell.shortcuts import shortcuts_dialog
from app.views.shell.stage import Stage
from app.views.shell.status_bar import StatusBar
from app.views.shell.stylesheet import apply_theme
from app.views.shell.top_bar import TopBar
from app.views.widgets.layouts import boxed, clear, column, row

ENTRIES = PAGES | {
    "search": PageEntry("", "", "search.page", "SearchPage"),
    "welcome": PageEntry("", "", "welcome.page", "WelcomePage"),
}


class _Remembered(Struct):
    page: str = "calendar"
    geometry: bytes = b""


class MainWindow(QWidget):
    closed = Signal()
    quit_wanted = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self._remembered = state.view.load("window", _Remembered)
        self.page_name = self._last_page = ""
        self._pages: dict[str, Page] = {}
        self._layout = row(spacing=0, on=self)
        self.notice = Notice(self)
        self._qt_language = QtLanguage(self)
        self.setMinimumSize(900, 600)
        self.resize(1280, 800)
        self.restoreGeometry(QByteArray(self._remembered.geometry))
        i18n.use_language(state.settings.language)
        apply_theme(state.settings.theme)
        first = self._remembered.page if self._remembered.page in PAGES else "calendar"
        self._build(first if state.settings.recording or state.demo else "welcome")
        self._bind_keys()
        state.bridge.failed.connect(self._show_error)
        state.settings_changed.connect(self._follow_settings)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_settings)

    @property
    def page(self) -> Page:
        return self._pages[self.page_name]

    def show_page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = page = ENTRIES[name].load()(self)
            page.summary_changed.connect(self._show_summary)
            self.stage.pages.addWidget(page)
        if self.stage.sheet:
            self.stage.sheet.hide()
        self.page_name = name
        self.rail.mark(name)
        if name != "search":
            self.top_bar.field.set_text_quietly("")
            self._last_page = name
            self._remembered.page = name if name in PAGES else "calendar"
            self.state.view.save("window", self._remembered)
            self.setFocus()  # or the stack would pass it to the new page's first button
        self.stage.pages.setCurrentWidget(self.page)
        if name != "search":
            self.page.setFocus()
        self._show_summary()
        return self.page

    def open_item(self, id: str, brain: str) -> None:
        self.stage.open_sheet(id, brain)

    def search(self, query: str) -> None:
        self.top_bar.field.set_text_quietly(query)
        self._search(query, submitted=False)

    def focus_search(self) -> None:
        self.top_bar.field.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.top_bar.field.selectAll()

    def notify(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None, error: bool = False
    ) -> None:
        self.notice.announce(text, action, on_action, error)

    def copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.notify(_("Copied"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("?", "？"):
            self._list_keys()
        elif event.key() == Qt.Key.Key_Escape:
            self.notice.hide()
            if self.page_name == "search":
                self.show_page(self._last_page)
            elif self.top_bar.field.hasFocus():
                self.page.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme().chrome)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._remembered.geometry = bytes(self.saveGeometry().data())
        self.state.view.save("window", self._remembered)
        self.closed.emit()

    def _build(self, page: str) -> None:
        """All that holds translated text."""
        clear(self._layout)
        self._pages = {}
        self._language = i18n.language()
        self._qt_language.follow()
        self.setWindowTitle(_("Memory Calendar (demo)") if self.state.demo else _("Memory Calendar"))
        self.rail = Rail()
        self.top_bar = TopBar(self.state)
        self.stage = Stage(self)
        self.status_bar = StatusBar(self.state)
        self._layout.addWidget(self.rail)
        middle = column(self.top_bar, (self.stage, 1), self.status_bar, spacing=0, margins=(0, 0, 8, 0))
        self._layout.addWidget(boxed(middle))
        self.rail.chosen.connect(self.show_page)
        self.status_bar.start_button.clicked.connect(lambda: self.show_page("welcome"))
        field = self.top_bar.field
        field.paused.connect(partial(self._search, submitted=False))
        field.returnPressed.connect(lambda: self._search(field.text(), submitted=True))
        field.went_down.connect(lambda: self.page.setFocus(Qt.FocusReason.TabFocusReason))
        self.show_page(page)

    def _bind_keys(self) -> None:
        actions: dict[str, Callable[[], object]] = {
            "Ctrl+K": self.focus_search,
            "Ctrl+F": self.focus_search,
            "Ctrl+P": lambda: self.top_bar.workspace_button.open(),
            "Ctrl+Shift+M": lambda: self.top_bar.switch.click(),
            "Ctrl+S": self.state.make_checkpoint,
            "Shift+F10": self._open_menu,
            "F1": self._list_keys,
            "Ctrl+W": self.close,
            "Ctrl+Q": self.quit_wanted.emit,
        }
        actions |= {f"Ctrl+{number}": partial(self.show_page, name) for number, name in enumerate(PAGES, 1)}
        for keys, action in actions.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)

    def _search(self, query: str, submitted: bool) -> None:
        if query.strip():
            self.show_page("search").ask(query, submitted)  # type: ignore[attr-defined]
        elif self.page_name == "search":
            self.show_page(self._last_page)
            self.top_bar.field.setFocus()

    def _follow_settings(self) -> None:
        apply_theme(self.state.settings.theme)
        i18n.use_language(self.state.settings.language)
        if i18n.language() != self._language:
            self.notice.hide()
            self._build(self._last_page)
            self.state.recording.restart()  # it words the problems
        if self.page_name == "welcome" and self.state.settings.recording:
            self.show_page("calendar")

    def _open_menu(self) -> None:
        """As the Menu key does. Qt on X11 does not know this way."""
        if widget := self.focusWidget():
            middle = widget.rect().center()
            event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, middle, widget.mapToGlobal(middle))
            QGuiApplication.sendEvent(widget, event)

    def _list_keys(self) -> None:
        shortcuts_dialog(self, self.page.keys).open()

    def _show_summary(self) -> None:
        if self.page_name in self._pages:
            self.status_bar.set_summary(self.page.summary)

    def _show_error(self, text: str) -> None:
        self.notify(text, error=True)
