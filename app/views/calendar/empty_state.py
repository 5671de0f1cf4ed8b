"""What the Calendar page shows in place of an empty list of packs."""

from collections.abc import Callable

from app.core.i18n import _
from app.models.state import WindowState
from app.views.widgets.buttons import Button
from app.views.widgets.panels import EmptyState

ICON = "calendar-blank"


class NoPacks(EmptyState):
    """Says why no packs are listed, and what to do about it."""

    def __init__(self, state: WindowState, on_clear_filter: Callable[[], None]) -> None:
        clear_button = Button(_("Show recent packs"), on_click=on_clear_filter)
        super().__init__(ICON, "", "", clear_button)
        self._state = state
        self._clear_button = clear_button

    def explain(self, is_filtered: bool) -> None:
        """Show the most likely reason."""
        workspace = self._state.current
        if is_filtered:
            title = _("No packs here")
            text = _("Choose another day, or take a filter away.")
        elif self._state.percent_stored is not None:
            title = _("Storing conversations…")
            text = _("They appear here as they are stored.")
        elif not self._state.settings.recording:
            title = _("Not recording")
            text = _("Start recording from the bar below, and conversations appear here.")
        elif workspace and not workspace.brains:
            title = _("No brain is linked")
            text = _("Link one on the Brains page to record and search here.")
        else:
            title = _("No packs yet")
            text = _("Talk to your coding agent. Each turn appears here by itself.")
        self._clear_button.setVisible(is_filtered)
        self.show_message(ICON, title, text)
