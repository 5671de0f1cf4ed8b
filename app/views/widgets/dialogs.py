"""Dialogs. None blocks: the answer comes to a callback."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from app.core.i18n import _
from app.models.style.theme import BODY, PADDING, PANEL
from app.views.widgets.buttons import ENTER_KEYS, Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, column, row


class Dialog(QDialog):
    """A title, a body, and Cancel beside the `action`; with no action, only Close. Show it with `open`."""

    def __init__(
        self, parent: QWidget, title: str, *body: Part, action: str = "", danger: bool = False, width: int = 440
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(_("Memory Calendar"))
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = Label(title, PANEL, bold=True, wrap=True)
        self.cancel_button = Button(_("Cancel") if action else _("Close"), on_click=self.reject)
        self.action_button = Button(action, kind="danger" if danger else "primary", on_click=self.accept)
        buttons = row(STRETCH, self.cancel_button, self.action_button)
        layout = column(self.title, *body, 4, buttons, spacing=12, margins=PADDING, on=self)
        self.action_button.setVisible(bool(action))
        self.setMinimumWidth(width)
        self.resize(width, layout.totalHeightForWidth(width))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.action_button.kind == "primary":
            self.action_button.click()
        else:
            super().keyPressEvent(event)


def confirm(
    parent: QWidget, title: str, text: str, action: str, on_yes: Callable[[], object], danger: bool = False
) -> Dialog:
    """Say what will change, and ask. Enter says yes, unless it is dangerous."""
    dialog = Dialog(parent, title, Label(text, BODY, "secondary", wrap=True), action=action, danger=danger)
    dialog.accepted.connect(on_yes)
    (dialog.cancel_button if danger else dialog.action_button).setFocus()
    dialog.open()
    return dialog
