"""Helpers that only some view tests need beside the driver: drags, searching, file dialogs and reading results."""

from pathlib import PurePath

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from app.views.common.tasks import Details

LEFT = Qt.MouseButton.LeftButton
NONE = Qt.MouseButton.NoButton


def mouse(widget, kind, point, buttons_down=LEFT):
    """Send one mouse event: a move, or a press or release of the left button."""
    changed_button = NONE if kind == QEvent.Type.MouseMove else LEFT
    local_point = QPointF(point)
    screen_point = QPointF(widget.mapToGlobal(point))
    event = QMouseEvent(kind, local_point, screen_point, changed_button, buttons_down, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(widget, event)


def drag(ui, widget, start, end, midway=None):
    """Drag with the left button from `start` to `end`. `midway` is called before the button is released."""
    widget.setFocus(Qt.FocusReason.MouseFocusReason)
    mouse(widget, QEvent.Type.MouseButtonPress, start)
    mouse(widget, QEvent.Type.MouseMove, (start + end) / 2)
    mouse(widget, QEvent.Type.MouseMove, end)
    if midway:
        midway()
    # This runs the code that paints a drag in progress.
    widget.window().repaint()
    mouse(widget, QEvent.Type.MouseButtonRelease, end, buttons_down=NONE)
    ui.settle()


def search(ui, text):
    """Type into the search field, and return the page that is then shown."""
    ui.press("Ctrl+K")
    ui.type(text)
    return ui.window.page


def pick_path(ui, path):
    """Type a path into the open file dialog and confirm it."""
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, QFileDialog)
    ui.press("Ctrl+A")
    dialog.focusWidget().insert(str(path))
    ui.press("Return")


def details(ui):
    """Return the text of the `Details` boxes in the open dialog."""
    return "\n".join(box.toPlainText() for box in ui.dialog().findChildren(Details))


def brains_of(machine, name):
    """Return the folder names of the brains that a workspace reads, according to the command line."""
    brains = machine.ask("brain", "list", "-w", machine.workspace(name))["brains"]
    return [PurePath(brain["path"]).name for brain in brains]
