"""Choosing the workspace: a button in the top bar, and a list that can be filtered."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.core.i18n import _
from app.models.list_model import ListModel
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_box, draw_text, painting, text_width
from app.models.style.theme import BODY, META, TITLE, theme
from app.models.wording import packs_text, short_path, workspaces_text
from app.views.widgets.buttons import Pressable
from app.views.widgets.fields import SearchField
from app.views.widgets.labels import tooltip
from app.views.widgets.layouts import column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.menus import make_frameless, round_corners

ROW_HEIGHT = 46
MOST_ROWS = 8


class Choice(NamedTuple):
    path: str | None
    name: str
    detail: str
    packs: int
    icon: str


def _choice(state: WindowState, path: str | None) -> Choice:
    if path and (workspace := state.workspace_at(path)):
        icon = "bell-slash" if workspace.muted else "folder"
        return Choice(path, workspace.name, short_path(path, state.folders.home), workspace.packs, icon)
    everything = state.status.workspaces
    packs = sum(workspace.packs for workspace in everything)
    return Choice(None, _("All workspaces"), workspaces_text(len(everything)), packs, "squares-four")


class _ChoiceDelegate(RowDelegate[Choice]):
    inset = 8
    gap = 2

    def height(self, row: Choice, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: Choice, selected: bool) -> None:
        colors = theme()
        ink = colors.accent if selected else colors.muted
        draw_icon(painter, QRect(box.x() + 10, box.y(), 18, box.height()), row.icon, ink, 18)
        line = QRect(box.x() + 38, box.y() + 5, box.width() - 48, 20)
        taken = draw_text(painter, line, packs_text(row.packs), colors.muted, META, align=RIGHT)
        draw_text(painter, line.adjusted(0, 0, -taken - 8, 0), row.name, colors.text, BODY, bold=True)
        draw_text(painter, line.translated(0, 17), row.detail, colors.muted, META)


class WorkspacePopup(QWidget):
    def __init__(
        self,
        parent: QWidget,
        state: WindowState,
        paths: Sequence[str | None],
        current: str | None,
        on_choose: Callable[[str | None], object],
    ) -> None:
        """None among the `paths` stands for all workspaces."""
        super().__init__(parent, Qt.WindowType.Popup)
        make_frameless(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._on_choose = on_choose
        self._choices = [_choice(state, path) for path in paths]
        self.model = ListModel[Choice](self, lambda choice: choice.path, lambda choice: choice.name)
        self.field = SearchField(_("Find a workspace"))
        self.list = ListView(_("Workspaces"), self.model)
        _ChoiceDelegate(self.list, self.model)
        self.list.setUniformItemSizes(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.viewport().setAutoFillBackground(False)
        self.list.clicked.connect(self._choose)
        self.field.textChanged.connect(self._filter)
        self.field.returnPressed.connect(self._choose)
        self.field.went_down.connect(lambda: self._pass_on(Qt.Key.Key_Down))
        column(row(self.field, margins=(8, 0, 8, 0)), self.list, margins=(1, 9, 1, 6), on=self)
        self.resize(360, 57 + min(len(self._choices), MOST_ROWS) * (ROW_HEIGHT + 2))
        self.model.reset(self._choices)
        if not self.list.select(current):
            self.list.setCurrentIndex(self.model.index(0))
        self.field.setFocus()

    def open_under(self, widget: QWidget) -> None:
        corner = widget.mapToGlobal(QPoint(0, widget.height() + 4))
        screen = widget.screen().availableGeometry()
        self.move(min(corner.x(), screen.right() - self.width()), min(corner.y(), screen.bottom() - self.height()))
        self.show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._pass_on(Qt.Key(event.key()))
        elif event.key() == Qt.Key.Key_Escape:
            self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().surface, theme().edge)

    def resizeEvent(self, event: QResizeEvent) -> None:
        round_corners(self)

    def _pass_on(self, key: Qt.Key) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -MOST_ROWS}.get(key, MOST_ROWS)
        number = min(max(self.list.currentIndex().row() + step, 0), len(self.model.rows) - 1)
        self.list.setCurrentIndex(self.model.index(number))

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        self.model.reset([c for c in self._choices if all(w in f"{c.name} {c.detail}".casefold() for w in words)])
        self.list.setCurrentIndex(self.model.index(0))

    def _choose(self) -> None:
        if choice := self.list.current():
            self.close()
            self._on_choose(choice.path)


class WorkspaceButton(Pressable):
    def __init__(self, state: WindowState) -> None:
        super().__init__(on_click=self.open)
        self._state = state
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        state.scope_changed.connect(self._show_current)
        state.status_changed.connect(self._show_current)
        self._show_current()

    def open(self) -> None:
        state = self._state
        paths = [None, *(workspace.path for workspace in state.status.workspaces)]
        WorkspacePopup(self, state, paths, state.scope.path, state.choose_workspace).open_under(self)

    def sizeHint(self) -> QSize:
        return QSize(min(text_width(self.text(), TITLE, bold=True), 220) + 58, 32)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(140, 32))

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        draw_box(painter, self.rect(), self.wash(), radius=self.radius)
        draw_icon(painter, QRect(9, 0, 16, 32), "folder" if self._state.scope.path else "squares-four", colors.muted)
        draw_text(painter, self.rect().adjusted(34, 0, -24, 0), self.text(), colors.text, TITLE, bold=True)
        draw_icon(painter, QRect(self.width() - 19, 1, 12, 32), "caret-down", colors.muted, 12)

    def _show_current(self) -> None:
        path = self._state.scope.path
        self.setText(self._state.name_of(path) if path else _("All workspaces"))
        self.setAccessibleName(_("Workspace: {name}").format(name=self.text()))
        self.setToolTip(tooltip(path or ""))
