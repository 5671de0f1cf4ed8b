"""The main window, which frames the pages, switches between them and binds the window-wide shortcuts."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QContextMenuEvent,
    QGuiApplication,
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from app.core import i18n
from app.core.i18n import _
from app.models.new_hosts import NewHosts
from app.models.state import WindowState
from app.models.style.theme import theme
from app.views.common.page import Page, show_meaning
from app.views.shell.notice import Notice
from app.views.shell.page_area import PageArea
from app.views.shell.qt_language import QtTranslator
from app.views.shell.rail import RAIL_PAGES, PageEntry, Rail, page_shortcut
from app.views.shell.shortcuts import shortcuts_dialog
from app.views.shell.status_bar import StatusBar
from app.views.shell.stylesheet import apply_theme
from app.views.shell.top_bar import TopBar
from app.views.widgets.layouts import Part, boxed, clear, column, row

# Every page by name: those on the rail, and two that have no button there.
ALL_PAGES = RAIL_PAGES | {
    "search": PageEntry(module="search.page", class_name="SearchPage"),
    "welcome": PageEntry(module="welcome.page", class_name="WelcomePage"),
}
DEFAULT_PAGE = "calendar"


class _SavedWindow(Struct):
    """The page and the geometry that the window is restored to at the next start."""

    page: str = DEFAULT_PAGE
    geometry: bytes = b""


class MainWindow(QWidget):
    """The application's window. It implements `Shell`, the interface through which pages use it."""

    closed = Signal()
    # Emitted for Ctrl+Q. Closing the window alone may leave the program running in the tray.
    quit_requested = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self.page_name = ""
        # The last page shown other than the search page. Leaving the search returns to it.
        self._page_behind_search = ""
        # The pages that have been shown so far, by name.
        self._pages: dict[str, Page] = {}
        self._saved = state.view.load("window", _SavedWindow)
        self._layout = row(spacing=0, on=self)
        self.notice = Notice(self)
        self._qt_translator = QtTranslator(self)
        self._new_hosts = NewHosts(self, state)

        self.setMinimumSize(900, 600)
        self.resize(1280, 800)
        self.restoreGeometry(QByteArray(self._saved.geometry))

        i18n.use_language(state.settings.language)
        apply_theme(state.settings.theme)
        self._build_contents(self._initial_page())
        self._bind_shortcuts()

        state.bridge.failed.connect(self._show_error)
        state.settings_changed.connect(self._apply_settings)
        state.caught_up.connect(self._fetch_move_notice)
        state.move_notice_changed.connect(self._show_move_banner)
        self._new_hosts.changed.connect(self._show_new_hosts_banner)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_settings)

    @property
    def page(self) -> Page:
        """The current page."""
        return self._pages[self.page_name]

    def show_page(self, name: str) -> Page:
        """Switch to a page, creating it on first use, and return it."""
        if name not in self._pages:
            self._create_page(name)
        if self.page_area.sheet:
            self.page_area.sheet.hide()
        self.page_name = name
        self.rail.set_current(name)

        if name == "search":
            # The search field keeps its text and the focus, because the user may still be typing.
            self.page_area.pages.setCurrentWidget(self.page)
        else:
            self.top_bar.field.set_text_quietly("")
            self._remember_page(name)
            # The window takes the focus first, or the stack would pass it to the new page's first button.
            self.setFocus()
            self.page_area.pages.setCurrentWidget(self.page)
            self.page.setFocus()
        self._show_summary()
        return self.page

    def open_item(self, id: str, brain: str, cursor: str | None = None) -> None:
        """Show a pack, pin or note in a reader over the current page."""
        self.page_area.open_sheet(id, brain, cursor)

    def search(self, query: str) -> None:
        """Put `query` into the search field and show its results."""
        self.top_bar.field.set_text_quietly(query)
        self._search(query, submitted=False)

    def focus_search(self) -> None:
        self.top_bar.field.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.top_bar.field.selectAll()

    def notify(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None, error: bool = False
    ) -> None:
        """Show a notice. With `action`, it has a button of that caption which calls `on_action`."""
        self.notice.announce(text, action=action, on_action=on_action, error=error)

    def copy(self, text: str) -> None:
        """Put `text` on the clipboard and tell the user so."""
        QGuiApplication.clipboard().setText(text)
        self.notify(_("Copied"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Chinese input methods type the full-width question mark.
        if event.text() in ("?", "？"):
            self._show_shortcuts()
        elif event.key() == Qt.Key.Key_Escape:
            self.notice.hide()
            if self.page_name == "search":
                self.show_page(self._page_behind_search)
            elif self.top_bar.field.hasFocus():
                self.page.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme().chrome)

    def showEvent(self, event: QShowEvent) -> None:
        self._fetch_move_notice()
        self._new_hosts.start()
        self.state.meaning.set_watching(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._new_hosts.stop()
        self.state.meaning.set_watching(False)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._saved.geometry = bytes(self.saveGeometry().data())
        self.state.view.save("window", self._saved)
        self.closed.emit()

    def _initial_page(self) -> str:
        if not self.state.settings.recording and not self.state.demo:
            return "welcome"
        if self._saved.page in RAIL_PAGES:
            return self._saved.page
        return DEFAULT_PAGE

    def _build_contents(self, page_name: str) -> None:
        """Create or replace every widget that holds translated text, then show the named page."""
        clear(self._layout)
        self._pages = {}
        self._contents_language = i18n.language()
        self._qt_translator.sync_with_language()
        self.setWindowTitle(_("Memory Calendar (demo)") if self.state.demo else _("Memory Calendar"))

        self.rail = Rail()
        self.top_bar = TopBar(self.state)
        self.page_area = PageArea(self)
        self.status_bar = StatusBar(self.state)
        self._layout.addWidget(self.rail)
        self._move_slot = column()
        self._new_hosts_slot = column()
        parts: list[Part] = [self.top_bar, self._move_slot, self._new_hosts_slot, (self.page_area, 1), self.status_bar]
        main_column = column(*parts, spacing=0, margins=(0, 0, 8, 0))
        self._layout.addWidget(boxed(main_column))

        self._connect_contents()
        self._show_move_banner()
        self._show_new_hosts_banner()
        self.show_page(page_name)

    def _connect_contents(self) -> None:
        self.rail.chosen.connect(self.show_page)
        self.status_bar.start_button.clicked.connect(lambda: self.show_page("welcome"))
        self.status_bar.meaning.button.clicked.connect(lambda: show_meaning(self))
        self.status_bar.problems_button.clicked.connect(self._show_problems)
        field = self.top_bar.field
        field.typing_paused.connect(partial(self._search, submitted=False))
        field.returnPressed.connect(lambda: self._search(field.text(), submitted=True))
        field.down_pressed.connect(lambda: self.page.setFocus(Qt.FocusReason.TabFocusReason))

    def _bind_shortcuts(self) -> None:
        # The lambdas look up the top bar on each use, because a change of language replaces it.
        actions: dict[str, Callable[[], object]] = {
            "Ctrl+K": self.focus_search,
            "Ctrl+F": self.focus_search,
            "Ctrl+P": lambda: self.top_bar.workspace_button.open(),
            "Ctrl+Shift+M": lambda: self.top_bar.switch.click(),
            "Ctrl+S": self.state.make_checkpoint,
            "Shift+F10": self._open_context_menu,
            "F1": self._show_shortcuts,
            "Ctrl+W": self.close,
            "Ctrl+Q": self.quit_requested.emit,
        }
        for name in RAIL_PAGES:
            actions[page_shortcut(name)] = partial(self.show_page, name)
        for keys, action in actions.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)

    def _create_page(self, name: str) -> None:
        page_class = ALL_PAGES[name].load()
        page = page_class(self)
        self._pages[name] = page
        page.summary_changed.connect(self._show_summary)
        self.page_area.pages.addWidget(page)

    def _remember_page(self, name: str) -> None:
        self._page_behind_search = name
        self._saved.page = name if name in RAIL_PAGES else DEFAULT_PAGE
        self.state.view.save("window", self._saved)

    def _search(self, query: str, submitted: bool) -> None:
        """Show the results for `query`, or leave the search page if it is blank. `submitted` means by Enter."""
        if query.strip():
            search_page = self.show_page("search")
            search_page.ask(query, submitted)  # type: ignore[attr-defined]
        elif self.page_name == "search":
            self.show_page(self._page_behind_search)
            self.top_bar.field.setFocus()

    def _apply_settings(self) -> None:
        apply_theme(self.state.settings.theme)
        i18n.use_language(self.state.settings.language)
        if i18n.language() != self._contents_language:
            self.notice.hide()
            self._build_contents(self._page_behind_search)
            # The recording process writes the texts of problems, so it needs the new language too.
            self.state.recording.restart()
        if self.page_name == "welcome" and self.state.settings.recording:
            self.show_page(DEFAULT_PAGE)

    def _open_context_menu(self) -> None:
        """Do what the Menu key does. On X11, Qt does not do this for Shift+F10 by itself."""
        if widget := self.focusWidget():
            center = widget.rect().center()
            event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, center, widget.mapToGlobal(center))
            QGuiApplication.sendEvent(widget, event)

    def _fetch_move_notice(self) -> None:
        """Load the notice about brains that an upgrade has moved, if the moving has ended and the window is visible.

        The notice is given only once, so it must not be taken while the program is hidden in the tray.
        """
        if self.isVisible() and self.state.is_caught_up:
            self.state.fetch_move_notice()

    def _show_move_banner(self) -> None:
        clear(self._move_slot)
        if self.state.move_notice:
            from app.views.shell.move_banner import MoveBanner  # rarely needed, so not loaded at start-up

            self._move_slot.addWidget(MoveBanner(self.state))

    def _show_new_hosts_banner(self) -> None:
        clear(self._new_hosts_slot)
        if self._new_hosts.ids:
            from app.views.shell.new_hosts_banner import NewHostsBanner  # rarely needed, so not loaded at start-up

            self._new_hosts_slot.addWidget(NewHostsBanner(self, self._new_hosts.ids))

    def _show_problems(self) -> None:
        from app.views.common.problems import problems_dialog  # the repairs are slow to import

        problems_dialog(self.page, self.state.status.problems).open()

    def _show_shortcuts(self) -> None:
        shortcuts_dialog(self, self.page.keys).open()

    def _show_summary(self) -> None:
        if self.page_name in self._pages:
            self.status_bar.set_summary(self.page.summary)

    def _show_error(self, text: str) -> None:
        self.notify(text, error=True)
