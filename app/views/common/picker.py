"""A form field for choosing a workspace or a brain."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from app.core.i18n import _
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_text
from app.models.style.theme import META_FONT_PX, ROW_RADIUS, theme
from app.models.wording import short_path
from app.views.common.switcher import WorkspacePopup
from app.views.widgets.buttons import Pressable


class WorkspacePicker(Pressable):
    """Shows the chosen workspace's name and path, and opens a list of the choices when clicked."""

    radius = ROW_RADIUS

    # Emitted when the user chooses from the list, but not when `offer` changes the value.
    chosen = Signal()

    def __init__(self, state: WindowState, name: str, icon: str) -> None:
        super().__init__(on_click=self._open_popup)
        self._state = state
        self._name = name
        self._icon = icon
        self._paths: Sequence[str] = ()
        # The chosen workspace's path, or "" if there is nothing to choose.
        self.path = ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def offer(self, paths: Sequence[str], preferred: str | None) -> None:
        """Set the choices. The value becomes `preferred` if that is among them, and otherwise the first."""
        self._paths = paths
        self.setEnabled(bool(paths))
        if preferred and preferred in paths:
            self._set_path(preferred)
        elif paths:
            self._set_path(paths[0])
        else:
            self._set_path("")

    def sizeHint(self) -> QSize:
        return QSize(200, 34)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        draw_box(painter, self.rect(), colors.surface, colors.border)
        draw_box(painter, self.rect(), self.hover_overlay())

        icon_rect = QRect(10, 0, 16, self.height())
        draw_icon(painter, icon_rect, self._icon, colors.accent)
        caret_rect = QRect(self.width() - 24, 0, 12, self.height())
        draw_icon(painter, caret_rect, "caret-down", colors.muted, 12)

        line = self.rect().adjusted(34, 0, -32, 0)
        name_width = draw_text(painter, line, self.text(), colors.text)
        path_rect = line.adjusted(name_width + 10, 0, 0, 0)
        draw_text(painter, path_rect, short_path(self.path, self._state.folders.home), colors.muted, META_FONT_PX)

    def _open_popup(self) -> None:
        popup = WorkspacePopup(self, self._state, self._paths, current=self.path, on_choose=self._choose)
        popup.open_under(self)

    def _choose(self, path: str | None) -> None:
        self._set_path(path or "")
        self.chosen.emit()

    def _set_path(self, path: str) -> None:
        self.path = path
        self.setText(self._state.name_of(path) if path else _("Nothing to choose"))
        self.setAccessibleName(self._name)
        self.setAccessibleDescription(self.text())
