"""Drags and file dialogs, beside what the driver does."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from app.views.common.tasks import Details

LEFT = Qt.MouseButton.LeftButton
NONE = Qt.MouseButton.NoButton


def mouse(widget, kind, point, held=LEFT):
    button = NONE if kind == QEvent.Type.MouseMove else LEFT
    places = QPointF(point), QPointF(widget.mapToGlobal(point))
    QApplication.sendEvent(widget, QMouseEvent(kind, *places, button, held, Qt.KeyboardModifier.NoModifier))


def drag(ui, widget, start, end, midway=lambda: None):
    widget.setFocus(Qt.FocusReason.MouseFocusReason)
    mouse(widget, QEvent.Type.MouseButtonPress, start)
    for point in ((start + end) / 2, end):
        mouse(widget, QEvent.Type.MouseMove, point)
    midway()
    widget.window().repaint()
    mouse(widget, QEvent.Type.MouseButtonRelease, end, NONE)
    ui.settle()


def pick_path(ui, path):
    """Types it into the open file dialog."""
    assert isinstance(QApplication.activeModalWidget(), QFileDialog)
    ui.press("Ctrl+A")
    QApplication.activeModalWidget().focusWidget().insert(str(path))
    ui.press("Return")


def details(ui):
    return "\n".join(shown.toPlainText() for shown in ui.dialog().findChildren(Details))


def brains_of(machine, name):
    """The names of the brains that a workspace reads, as the command line has them."""
    listed = machine.ask("brain", "list", "-w", machine.workspace(name))["brains"]
    return [brain["path"].replace("\\", "/").rpartition("/")[2] for brain in listed]
