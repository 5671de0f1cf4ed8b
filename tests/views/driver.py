"""Operates the main window in tests, with the mouse and key events that a user would cause."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu

from app.core.system.folders import Folders
from app.models.state import WindowState
from app.views.shell.main_window import MainWindow
from app.views.widgets.dialogs import Dialog

WAIT_TIMEOUT_MS = 15_000


class Driver:
    """The `ui` fixture. It owns one window at a time, and waits for background work after each click or key."""

    def __init__(self, qtbot, clock):
        self.qtbot = qtbot
        self.clock = clock
        self.window = None

    def open(self, page=None, workspace=None, recording=False, folders=None, demo=False):
        """Open a window and return it. The previous window is closed first, so a second call acts as a restart."""
        self.close()
        state = WindowState(folders or Folders.of_user(), demo, clock=self.clock)
        if workspace:
            state.choose_workspace(str(workspace))
        self.window = MainWindow(state)
        self.window.show()
        self.activate()
        if page:
            self.window.show_page(page)
        if recording:
            state.recording.start()
        self.settle()
        return self.window

    def close(self):
        """Close and delete the window, together with any menus and dialogs that are open."""
        window = self.window
        if not window:
            return
        self.window = None
        while popup := _active_popup_or_dialog():
            popup.close()
        window.close()
        window.state.close()
        window.deleteLater()
        window.state.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        """Process events until `condition()` is true."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=WAIT_TIMEOUT_MS)

    def settle(self):
        """Wait until all background jobs have finished, including those that their results have started."""

        def is_settled():
            QApplication.processEvents()
            return self.window.state.bridge.is_idle and not self.window.top_bar.field.has_pending_text

        self.wait(is_settled)
        QApplication.processEvents()

    def button(self, name, within=None):
        """Return the first visible button with this accessible name."""
        buttons = self._visible_widgets(QAbstractButton, within)
        names = [button.accessibleName() for button in buttons]
        assert name in names, f"no {name!r} among {names}"
        return buttons[names.index(name)]

    def click(self, target, at=None):
        """Click a widget, or the button that `target` names. A name is looked up in the open dialog, if any."""
        widget = target
        if isinstance(target, str):
            widget = self.button(target, within=QApplication.activeModalWidget())
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.settle()

    def click_row(self, view, number):
        """Scroll to a list's row and click near its bottom edge."""
        index = view.model().index(number, 0)
        view.scrollTo(index)
        point = QPoint(view.width() // 2, view.visualRect(index).bottom() - 16)
        self.click(view.viewport(), point)

    def press(self, *combinations):
        """Send key combinations, such as "Ctrl+K" or "Down", to the widget that has the focus."""
        for keys in combinations:
            combination = QKeySequence(keys)[0]
            QTest.keyClick(self._focused_widget(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        """Type text, one character at a time, into the widget that has the focus."""
        no_modifier = Qt.KeyboardModifier.NoModifier
        for character in text:
            key = Qt.Key(ord(character.upper())) if character.isascii() else Qt.Key.Key_unknown
            QTest.sendKeyEvent(QTest.KeyAction.Click, self._focused_widget(), key, character, no_modifier)
        self.settle()

    def open_menu(self, widget, at=None):
        """Open and return a widget's context menu: by a right click at the point `at`, or else by the Menu key."""
        if at:
            reason = QContextMenuEvent.Reason.Mouse
            point = at
        else:
            reason = QContextMenuEvent.Reason.Keyboard
            point = QPoint()
        QApplication.sendEvent(widget, QContextMenuEvent(reason, point, widget.mapToGlobal(point)))
        return self.menu()

    def menu(self):
        """Return the open menu."""
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        return menu

    def choose(self, text):
        """Click the item with this text in the open menu."""
        menu = self.menu()
        actions = {action.text(): action for action in menu.actions()}
        assert text in actions, list(actions)
        self.click(menu, menu.actionGeometry(actions[text]).center())

    def dialog(self):
        """Return the open dialog."""
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, Dialog)
        return dialog

    def answer(self, yes=True):
        """Accept or cancel the open dialog, and return the text that it showed."""
        dialog = self.dialog()
        dialog_text = self.text(dialog)
        self.click(dialog.action_button if yes else dialog.cancel_button)
        if not QApplication.activeModalWidget():
            self.activate()
        return dialog_text

    def text(self, within=None):
        """Return the text of all visible labels, one to a line."""
        return "\n".join(label.text() for label in self._visible_widgets(QLabel, within))

    def _visible_widgets(self, widget_class, within):
        parent = within or self.window
        return [widget for widget in parent.findChildren(widget_class) if widget.isVisible()]

    def _focused_widget(self):
        top_level = _active_popup_or_dialog() or self.window
        return top_level.focusWidget() or top_level


def _active_popup_or_dialog():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()
