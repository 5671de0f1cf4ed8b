"""Choosing a workspace: the button in the top bar, and the popup list that it opens."""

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
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX, TITLE_FONT_PX, theme
from app.models.wording import packs_text, short_path, workspaces_text
from app.views.widgets.buttons import Pressable
from app.views.widgets.fields import SearchField
from app.views.widgets.labels import tooltip
from app.views.widgets.layouts import column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.menus import make_frameless, round_corners

ROW_HEIGHT = 46
ROW_GAP = 2
MAX_VISIBLE_ROWS = 8
POPUP_WIDTH = 360
# The height of the popup's search field and margins.
POPUP_BASE_HEIGHT = 57

BUTTON_HEIGHT = 32
MAX_BUTTON_TEXT_WIDTH = 220
# The space for the icon at the left of the button's text, and for the caret at its right.
BUTTON_ICON_WIDTH = 34
BUTTON_CARET_WIDTH = 24


class Choice(NamedTuple):
    """A row of the popup."""

    # None stands for all workspaces.
    path: str | None
    name: str
    detail: str
    packs: int
    icon: str

    def matches(self, words: list[str]) -> bool:
        """Return whether each of the case-folded words occurs in the name or the detail."""
        text = f"{self.name} {self.detail}".casefold()
        return all(word in text for word in words)


def _choice_for(state: WindowState, path: str | None) -> Choice:
    """Return the row for the workspace at `path`, or the row for all workspaces if there is none."""
    workspace = state.workspace_at(path) if path else None
    if workspace:
        return Choice(
            path=path,
            name=workspace.name,
            detail=short_path(workspace.path, state.folders.home),
            packs=workspace.packs,
            icon="bell-slash" if workspace.muted else "folder",
        )
    workspaces = state.status.workspaces
    return Choice(
        path=None,
        name=_("All workspaces"),
        detail=workspaces_text(len(workspaces)),
        packs=sum(workspace.packs for workspace in workspaces),
        icon="squares-four",
    )


class _ChoiceDelegate(RowDelegate[Choice]):
    """Paints a choice as an icon, its name and number of packs, and its detail below."""

    inset = 8
    gap = ROW_GAP

    def height(self, row: Choice, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: Choice, selected: bool) -> None:
        colors = theme()
        icon_rect = QRect(box.x() + 10, box.y(), 18, box.height())
        icon_color = colors.accent if selected else colors.muted
        draw_icon(painter, icon_rect, row.icon, icon_color, 18)

        line = QRect(box.x() + 38, box.y() + 5, box.width() - 48, 20)
        count_width = draw_text(painter, line, packs_text(row.packs), colors.muted, META_FONT_PX, align=RIGHT)
        name_rect = line.adjusted(0, 0, -count_width - 8, 0)
        draw_text(painter, name_rect, row.name, colors.text, BODY_FONT_PX, bold=True)
        draw_text(painter, line.translated(0, 17), row.detail, colors.muted, META_FONT_PX)


class WorkspacePopup(QWidget):
    """A list of workspaces under a field that filters it. The field keeps the focus while keys move in the list.

    Among the `paths`, None stands for all workspaces.
    """

    def __init__(
        self,
        parent: QWidget,
        state: WindowState,
        paths: Sequence[str | None],
        current: str | None,
        on_choose: Callable[[str | None], object],
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        make_frameless(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._on_choose = on_choose
        self._choices = [_choice_for(state, path) for path in paths]

        self.model = ListModel[Choice](self, lambda choice: choice.path, lambda choice: choice.name)
        self.field = self._build_field()
        self.list = self._build_list()
        column(row(self.field, margins=(8, 0, 8, 0)), self.list, margins=(1, 9, 1, 6), on=self)
        visible_rows = min(len(self._choices), MAX_VISIBLE_ROWS)
        self.resize(POPUP_WIDTH, POPUP_BASE_HEIGHT + visible_rows * (ROW_HEIGHT + ROW_GAP))

        self.model.reset(self._choices)
        if not self.list.select(current):
            self.list.setCurrentIndex(self.model.index(0))
        self.field.setFocus()

    def open_under(self, widget: QWidget) -> None:
        """Show the popup below `widget`, moved as far as needed to stay on the screen."""
        corner = widget.mapToGlobal(QPoint(0, widget.height() + 4))
        screen = widget.screen().availableGeometry()
        x = min(corner.x(), screen.right() - self.width())
        y = min(corner.y(), screen.bottom() - self.height())
        self.move(x, y)
        self.show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The Down key does not arrive here: the search field reports it with a signal.
        match event.key():
            case Qt.Key.Key_Up:
                self._move_selection(-1)
            case Qt.Key.Key_PageUp:
                self._move_selection(-MAX_VISIBLE_ROWS)
            case Qt.Key.Key_PageDown:
                self._move_selection(MAX_VISIBLE_ROWS)
            case Qt.Key.Key_Escape:
                self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().surface, theme().strong_border)

    def resizeEvent(self, event: QResizeEvent) -> None:
        round_corners(self)

    def _build_field(self) -> SearchField:
        field = SearchField(_("Find a workspace"))
        field.textChanged.connect(self._filter)
        field.returnPressed.connect(self._choose_current)
        field.down_pressed.connect(lambda: self._move_selection(1))
        return field

    def _build_list(self) -> ListView:
        view = ListView(_("Workspaces"), self.model)
        _ChoiceDelegate(view, self.model)
        view.setUniformItemSizes(True)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.viewport().setAutoFillBackground(False)
        view.clicked.connect(self._choose_current)
        return view

    def _move_selection(self, step: int) -> None:
        """Move the selection down by `step` rows, stopping at either end of the list."""
        target_row = max(self.list.currentIndex().row() + step, 0)
        last_row = len(self.model.rows) - 1
        self.list.setCurrentIndex(self.model.index(min(target_row, last_row)))

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        self.model.reset([choice for choice in self._choices if choice.matches(words)])
        self.list.setCurrentIndex(self.model.index(0))

    def _choose_current(self) -> None:
        if choice := self.list.current():
            self.close()
            self._on_choose(choice.path)


class WorkspaceButton(Pressable):
    """Shows the current workspace's name, and opens the popup that changes it."""

    def __init__(self, state: WindowState) -> None:
        super().__init__(on_click=self.open)
        self._state = state
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        state.scope_changed.connect(self._show_current)
        state.status_changed.connect(self._show_current)
        self._show_current()

    def open(self) -> None:
        """Open the popup, with "All workspaces" as its first row."""
        state = self._state
        paths = [workspace.path for workspace in state.status.workspaces]
        popup = WorkspacePopup(self, state, [None, *paths], current=state.scope.path, on_choose=state.choose_workspace)
        popup.open_under(self)

    def sizeHint(self) -> QSize:
        name_width = min(text_width(self.text(), TITLE_FONT_PX, bold=True), MAX_BUTTON_TEXT_WIDTH)
        return QSize(BUTTON_ICON_WIDTH + name_width + BUTTON_CARET_WIDTH, BUTTON_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(140, BUTTON_HEIGHT))

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        draw_box(painter, self.rect(), self.hover_overlay(), radius=self.radius)
        icon = "folder" if self._state.scope.path else "squares-four"
        draw_icon(painter, QRect(9, 0, 16, BUTTON_HEIGHT), icon, colors.muted)
        name_rect = self.rect().adjusted(BUTTON_ICON_WIDTH, 0, -BUTTON_CARET_WIDTH, 0)
        draw_text(painter, name_rect, self.text(), colors.text, TITLE_FONT_PX, bold=True)
        caret_rect = QRect(self.width() - 19, 1, 12, BUTTON_HEIGHT)
        draw_icon(painter, caret_rect, "caret-down", colors.muted, 12)

    def _show_current(self) -> None:
        path = self._state.scope.path
        self.setText(self._state.name_of(path) if path else _("All workspaces"))
        self.setAccessibleName(_("Workspace: {name}").format(name=self.text()))
        self.setToolTip(tooltip(path or ""))
