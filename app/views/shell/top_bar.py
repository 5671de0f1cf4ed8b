"""The bar above the pages: workspace, search and the mute switch."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.core.i18n import _
from app.models.state import WindowState
from app.models.style.painting import text_width
from app.models.style.theme import CONTROL
from app.models.wording import brains_text
from app.views.common.switcher import WorkspaceButton
from app.views.shell.rail import native_keys
from app.views.widgets.buttons import Switch
from app.views.widgets.fields import SearchField
from app.views.widgets.labels import Label, tooltip
from app.views.widgets.layouts import STRETCH, boxed, row

HEIGHT = 56
GAP = 4
FIELD_TRIMMINGS = 96
"""The icon and the key cap."""


class TopBar(QWidget):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self.workspace_button = WorkspaceButton(state)
        self._brains = Label(size=CONTROL, tone="muted")
        self.field = SearchField(_("Search memory, such as “how did we test that plugin”"), native_keys("Ctrl+K"))
        self._example = self.field.placeholderText()
        self.field.setMaximumWidth(480)
        self.switch = Switch(_("Memory here"), labelled=True)
        self.switch.setToolTip(tooltip(_("Off: nothing new is stored or searched here. Nothing is deleted.")))
        self.switch.clicked.connect(lambda on: state.set_muted(state.scope.path, not on))
        self._left = left = boxed(row(self.workspace_button, self._brains, STRETCH, spacing=GAP))
        right = boxed(row(STRETCH, self.switch))
        for part in (left, self.field, right):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row((left, 312), (self.field, 480), (right, 376), spacing=12, margins=(4, 0, 4, 0), on=self)
        left.setMinimumWidth(240)
        right.setMinimumWidth(self.switch.sizeHint().width())
        self.setFixedHeight(HEIGHT)
        state.status_changed.connect(self._show_workspace)
        state.scope_changed.connect(self._show_workspace)
        self._show_workspace()

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = text_width(self._example) + FIELD_TRIMMINGS <= self.field.width()
        self.field.setPlaceholderText(self._example if fits else _("Search memory"))
        self._fit_brains()

    def _fit_brains(self) -> None:
        """A long name takes the room, since a count cut to "1…" says nothing."""
        needed = self.workspace_button.sizeHint().width() + GAP + self._brains.sizeHint().width()
        self._brains.setVisible(needed <= self._left.width())

    def _show_workspace(self) -> None:
        current = self._state.current
        self._brains.setText(brains_text(len(self._state.brains_of(self._state.scope))))
        self._fit_brains()
        self.switch.setVisible(bool(current))
        self.switch.setChecked(bool(current and not current.muted))
