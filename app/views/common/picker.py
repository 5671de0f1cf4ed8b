"""A field whose value is a workspace or its brain."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from app.core.i18n import _
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_text
from app.models.style.theme import META, ROW_RADIUS, theme
from app.models.wording import short_path
from app.views.common.switcher import WorkspacePopup
from app.views.widgets.buttons import Pressable


class Picker(Pressable):
    radius = ROW_RADIUS
    chosen = Signal()

    def __init__(self, state: WindowState, name: str, icon: str) -> None:
        super().__init__(on_click=self._open)
        self._state = state
        self._name = name
        self._icon = icon
        self._paths: Sequence[str] = ()
        self.path = ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def offer(self, paths: Sequence[str], preferred: str | None) -> None:
        self._paths = paths
        self.setEnabled(bool(paths))
        self._show(preferred if preferred and preferred in paths else next(iter(paths), ""))

    def sizeHint(self) -> QSize:
        return QSize(200, 34)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        height = self.height()
        draw_box(painter, self.rect(), colors.surface, colors.border)
        draw_box(painter, self.rect(), self.wash())
        draw_icon(painter, QRect(10, 0, 16, height), self._icon, colors.accent)
        draw_icon(painter, QRect(self.width() - 24, 0, 12, height), "caret-down", colors.muted, 12)
        line = self.rect().adjusted(34, 0, -32, 0)
        line.adjust(draw_text(painter, line, self.text(), colors.text) + 10, 0, 0, 0)
        draw_text(painter, line, short_path(self.path, self._state.folders.home), colors.muted, META)

    def _open(self) -> None:
        WorkspacePopup(self, self._state, self._paths, self.path, self._take).open_under(self)

    def _take(self, path: str | None) -> None:
        self._show(path or "")
        self.chosen.emit()

    def _show(self, path: str) -> None:
        self.path = path
        self.setText(self._state.name_of(path) if path else _("Nothing to choose"))
        self.setAccessibleName(self._name)
        self.setAccessibleDescription(self.text())
