"""The banner above the pages that says, once, that the upgrade has moved brains out of their projects."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.state import WindowState
from app.views.common.forms import Banner
from app.views.common.tasks import WIDE_DIALOG_WIDTH, Details
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import Dialog
from app.views.widgets.layouts import column


class MoveBanner(QWidget):
    """A banner with a button that lists the moved brains. It takes no focus, and stays until the user dismisses it."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self._title = _("Brains are now kept in the data folder")
        banner = Banner(
            icon="info",
            tone="accent",
            title=self._title,
            text=_(
                "The upgrade has moved them out of your projects, so that no zip, package or copy carries them. "
                "The Brains page can move one back."
            ),
            buttons=[
                Button(_("Show which…"), on_click=self._show_details),
                Button(_("Got it"), kind="primary", on_click=state.dismiss_move_notice),
            ],
            low=True,
        )
        column(banner, margins=(0, 0, 0, 8), on=self)

    def showEvent(self, event: QShowEvent) -> None:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self._title))

    def _show_details(self) -> None:
        Dialog(self, self._title, Details(self._state.move_notice), width=WIDE_DIALOG_WIDTH).open()
