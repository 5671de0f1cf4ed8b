"""The bar above the pages, with the workspace button, the search field and the switch that mutes the workspace."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.core.i18n import _
from app.models.state import WindowState
from app.models.style.painting import text_width
from app.models.style.theme import CONTROL_FONT_PX
from app.models.wording import brains_text
from app.views.common.switcher import WorkspaceButton
from app.views.shell.shortcuts import native_keys
from app.views.widgets.buttons import Switch
from app.views.widgets.fields import SearchField
from app.views.widgets.labels import Label, tooltip
from app.views.widgets.layouts import STRETCH, boxed, row

BAR_HEIGHT = 56
# The space between the workspace button and the count of brains.
BRAIN_COUNT_GAP = 4
# The width that the search field's icon and key hint take away from its text.
FIELD_DECORATION_WIDTH = 96


class TopBar(QWidget):
    """Shows the current workspace on the left, the search field in the middle and the switch on the right."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self.workspace_button = WorkspaceButton(state)
        self._brain_count = Label(size=CONTROL_FONT_PX, tone="muted")

        self._long_placeholder = _("Search memory, such as “how did we test that plugin”")
        self.field = SearchField(self._long_placeholder, shortcut=native_keys("Ctrl+K"))
        self.field.setMaximumWidth(480)

        self.switch = Switch(_("Memory here"), labelled=True)
        self.switch.setToolTip(tooltip(_("Off: nothing new is stored or searched here. Nothing is deleted.")))
        self.switch.clicked.connect(self._set_memory_on)

        self._build_layout()
        state.status_changed.connect(self._show_workspace)
        state.scope_changed.connect(self._show_workspace)
        self._show_workspace()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_placeholder()
        self._fit_brain_count()

    def _build_layout(self) -> None:
        self._left = boxed(row(self.workspace_button, self._brain_count, STRETCH, spacing=BRAIN_COUNT_GAP))
        right = boxed(row(STRETCH, self.switch))
        # The three parts share the width by their stretch factors alone, so the field stays put as texts change.
        for part in (self._left, self.field, right):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row((self._left, 312), (self.field, 480), (right, 376), spacing=12, margins=(4, 0, 4, 0), on=self)
        self._left.setMinimumWidth(240)
        right.setMinimumWidth(self.switch.sizeHint().width())
        self.setFixedHeight(BAR_HEIGHT)

    def _fit_placeholder(self) -> None:
        needed_width = text_width(self._long_placeholder) + FIELD_DECORATION_WIDTH
        if needed_width <= self.field.width():
            self.field.setPlaceholderText(self._long_placeholder)
        else:
            self.field.setPlaceholderText(_("Search memory"))

    def _fit_brain_count(self) -> None:
        """Hide the count when a long workspace name leaves too little space, because "1…" would say nothing."""
        button_width = self.workspace_button.sizeHint().width()
        needed_width = button_width + BRAIN_COUNT_GAP + self._brain_count.sizeHint().width()
        self._brain_count.setVisible(needed_width <= self._left.width())

    def _show_workspace(self) -> None:
        brains = self._state.brains_of(self._state.scope)
        self._brain_count.setText(brains_text(len(brains)))
        self._fit_brain_count()

        workspace = self._state.current
        self.switch.setVisible(workspace is not None)
        self.switch.setChecked(workspace is not None and not workspace.muted)

    def _set_memory_on(self, is_on: bool) -> None:
        self._state.set_muted(self._state.scope.path, not is_on)
