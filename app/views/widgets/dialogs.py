"""Modal dialogs. They never block the caller: the answer arrives through a signal or a callback."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from app.core.i18n import _
from app.models.style.theme import BODY_FONT_PX, PADDING, PANEL_FONT_PX
from app.views.widgets.buttons import ENTER_KEYS, Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, column, row


class Dialog(QDialog):
    """A dialog with a title, a body and a row of buttons. Show it with `open`; it deletes itself on closing.

    `action` is the caption of the button that accepts. Without one, the only button is Close.
    """

    def __init__(
        self, parent: QWidget, title: str, *body: Part, action: str = "", danger: bool = False, width: int = 440
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(_("Memory Calendar"))
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.title = Label(title, PANEL_FONT_PX, bold=True, wrap=True)
        cancel_text = _("Cancel") if action else _("Close")
        self.cancel_button = Button(cancel_text, on_click=self.reject)
        self.action_button = Button(action, kind="danger" if danger else "primary", on_click=self.accept)

        self.button_row = row(STRETCH, self.cancel_button, self.action_button)
        layout = column(self.title, *body, 4, self.button_row, spacing=12, margins=PADDING, on=self)
        self.action_button.setVisible(bool(action))
        self.setMinimumWidth(width)
        self.resize(width, layout.totalHeightForWidth(width))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter is a shortcut for the action, unless the action is dangerous or is not offered.
        has_shortcut = self.action_button.kind == "primary" and not self.action_button.isHidden()
        if event.key() in ENTER_KEYS and has_shortcut:
            self.action_button.click()
        else:
            super().keyPressEvent(event)


def confirm(
    parent: QWidget, title: str, text: str, action: str, on_yes: Callable[[], object], danger: bool = False
) -> Dialog:
    """Open a dialog that explains a change and calls `on_yes` if the user agrees.

    With `danger`, Cancel has the focus, so that Enter does not agree by accident.
    """
    explanation = Label(text, BODY_FONT_PX, "secondary", wrap=True)
    dialog = Dialog(parent, title, explanation, action=action, danger=danger)
    dialog.accepted.connect(on_yes)
    if danger:
        dialog.cancel_button.setFocus()
    else:
        dialog.action_button.setFocus()
    dialog.open()
    return dialog
