"""Works the window with mouse and key events."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu

from app.core.system.folders import Folders
from app.models.state import WindowState
from app.views.shell.main_window import MainWindow
from app.views.widgets.dialogs import Dialog


class Driver:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = None

    def open(self, page=None, workspace=None, recording=False, folders=None):
        """Closes the window before it, so a second call is a restart."""
        self.close()
        state = WindowState(folders or Folders.of_user())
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
        if window := self.window:
            self.window = None
            while popup := QApplication.activePopupWidget() or QApplication.activeModalWidget():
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
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=15_000)

    def settle(self):
        """Until every job has answered, and those that the answers started."""

        def is_settled():
            QApplication.processEvents()
            return self.window.state.bridge.is_idle and not self.window.top_bar.field.is_pausing

        self.wait(is_settled)
        QApplication.processEvents()

    def button(self, name, within=None):
        """The visible button with this accessible name."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        found = [button for button in buttons if button.isVisible() and button.accessibleName() == name]
        assert found, f"no {name!r} among {[button.accessibleName() for button in buttons if button.isVisible()]}"
        return found[0]

    def click(self, target, at=None):
        """A widget, or a button by its name."""
        widget = self.button(target, QApplication.activeModalWidget()) if isinstance(target, str) else target
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.settle()

    def click_row(self, view, number):
        index = view.model().index(number, 0)
        view.scrollTo(index)
        self.click(view.viewport(), QPoint(view.width() // 2, view.visualRect(index).bottom() - 16))

    def press(self, *combinations):
        """Such as "Ctrl+K" or "Down", sent to whatever has the focus."""
        for keys in combinations:
            combination = QKeySequence(keys)[0]
            QTest.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        for character in text:
            key = Qt.Key(ord(character.upper())) if character.isascii() else Qt.Key.Key_unknown
            QTest.sendKeyEvent(QTest.KeyAction.Click, self._focused(), key, character, Qt.KeyboardModifier.NoModifier)
        self.settle()

    def open_menu(self, widget, at=None):
        """With the right button at a point, or else with the Menu key."""
        reason = QContextMenuEvent.Reason.Mouse if at else QContextMenuEvent.Reason.Keyboard
        QApplication.sendEvent(widget, QContextMenuEvent(reason, at or QPoint(), widget.mapToGlobal(at or QPoint())))
        return self.menu()

    def menu(self):
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        return menu

    def choose(self, text):
        """From the open menu."""
        menu = self.menu()
        actions = {action.text(): action for action in menu.actions()}
        assert text in actions, list(actions)
        self.click(menu, menu.actionGeometry(actions[text]).center())

    def dialog(self):
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, Dialog)
        return dialog

    def answer(self, yes=True):
        """Answers the open dialog, and returns what it said."""
        dialog = self.dialog()
        said = self.text(dialog)
        self.click(dialog.action_button if yes else dialog.cancel_button)
        if not QApplication.activeModalWidget():
            self.activate()
        return said

    def text(self, within=None):
        """Of all visible labels."""
        return "\n".join(label.text() for label in (within or self.window).findChildren(QLabel) if label.isVisible())

    def _focused(self):
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        return top.focusWidget() or top
