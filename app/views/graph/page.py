"""The Graph page: brains, workspaces and checked sessions, with the drawer that chooses what is shown."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QToolTip, QWidget

from app.core.i18n import N_, _
from app.core.operations.access import EVERYWHERE
from app.core.operations.browsing import sessions
from app.core.results import SessionCard, WorkspaceStatus
from app.graph.workspaces.canvas import Canvas
from app.graph.workspaces.nodes import Node, NodeKind, node_key
from app.graph.workspaces.scene import Scene
from app.models.arrangement import Arrangement
from app.models.drawer_rows import DrawerRow
from app.models.style.theme import theme
from app.views.common.linking import LinkDialog, ask_to_link
from app.views.common.page import Page, Shell
from app.views.graph.controls import Legend, ZoomControl
from app.views.graph.drawer import Drawer, DrawerButton
from app.views.graph.menus import GraphMenus
from app.views.widgets.buttons import Button
from app.views.widgets.labels import tooltip
from app.views.widgets.layouts import STRETCH, Divider, column, row
from app.views.widgets.panels import EmptyState

# Until the user opens or closes the drawer, it is open whenever the page is at least this wide.
MIN_WIDTH_FOR_DRAWER_PX = 1050


class GraphData(NamedTuple):
    """What the graph is built from, apart from the user's choices."""

    workspaces: list[WorkspaceStatus]
    sessions: list[SessionCard]
    # None when the window shows all workspaces.
    current_path: str | None


class GraphPage(Page):
    """Loads the workspaces and sessions, and connects the canvas, the drawer and the menus."""

    keys = (
        ("←, ↑, ↓, →", N_("Go from node to node")),
        ("Enter", N_("Open the node")),
        ("Space", N_("Start a link; in the drawer, check or hide")),
        ("Ctrl+L", N_("Link a brain")),
        ("Delete", N_("Unlink")),
        ("H", N_("Hide the node")),
        ("Shift+←↑↓→", N_("Move the node")),
        ("Ctrl+←↑↓→", N_("Pan")),
        ("+, -, 0", N_("Zoom in, zoom out, fit")),
        ("Ctrl+B", N_("Open or close the drawer")),
        ("Alt+↑, Alt+↓", N_("Reorder a session")),
        ("Ctrl+A, Ctrl+Shift+A", N_("Check all or none")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.arrangement = Arrangement(self, self.state.view)
        self.drawer_button = DrawerButton()
        self.drawer = Drawer(self.arrangement)
        self.canvas = Canvas(self.state.clock.today())
        self._menus = GraphMenus(self, self.arrangement, self.canvas, self.drawer.list)
        self._theme_button = Button(on_click=self._switch_theme)
        self._show_all_button = Button(_("Show all"), on_click=self.arrangement.show_all)
        self._empty_state = EmptyState("share-network", "", "", self._show_all_button)
        self._legend = Legend()
        self._loaded_data: GraphData | None = None
        self._build_layout()
        self.setFocusProxy(self.canvas)
        self.arrangement.changed.connect(self._show_graph)
        self.state.workspaces_moved.connect(lambda _moves: self.arrangement.reload_choices())
        self.state.settings_changed.connect(self._update_theme_button)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._update_theme_button)
        self._connect_canvas()
        self._connect_drawer()
        self._add_shortcuts()
        self._update_theme_button()

    def refresh(self) -> None:
        if self.state.is_loaded:
            self.bridge.read(self, lambda memory: sessions(memory, EVERYWHERE), self._on_sessions_read)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_open = self.arrangement.choices.drawer_open
        if is_open is None:
            is_open = self.width() >= MIN_WIDTH_FOR_DRAWER_PX
        self._set_drawer_visible(is_open)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Shows the tooltip of the node under the pointer."""
        if not isinstance(event, QHelpEvent):
            return False
        number = self.canvas.node_at(QPointF(event.pos()))
        if number is None:
            return False
        node = self.canvas.graph.nodes[number]
        text = tooltip(f"{node.title}\n{node.path}")
        QToolTip.showText(event.globalPos(), text, self.canvas, self.canvas.rect_of(number))
        return True

    def _build_layout(self) -> None:
        link_button = Button(_("Link a brain"), icon="plus", kind="primary", on_click=self._open_link_dialog)
        top_controls = row(STRETCH, self._theme_button, link_button)
        bottom_controls = row(self._legend, STRETCH, ZoomControl(self.canvas))
        column(top_controls, STRETCH, bottom_controls, margins=(24, 20, 24, 20), on=self.canvas)
        button_strip = column(self.drawer_button, STRETCH, margins=(6, 16, 5, 0))
        divider = Divider(vertical=True)
        row(button_strip, divider, self.drawer, (self.canvas, 1), (self._empty_state, 1), spacing=0, on=self)
        self._empty_state.hide()

    def _connect_canvas(self) -> None:
        self.canvas.viewport().installEventFilter(self)
        self.canvas.opened.connect(self._menus.open_node)
        self.canvas.menu_requested.connect(self._menus.show_canvas_menu)
        gestures = self.canvas.gestures
        gestures.node_moved.connect(self._save_node_position)
        gestures.link_requested.connect(partial(ask_to_link, self))
        gestures.link_refused.connect(partial(self.shell.notify, error=True))
        gestures.hint_changed.connect(self._legend.show_hint)

    def _connect_drawer(self) -> None:
        self.drawer_button.clicked.connect(self._choose_drawer_open)
        self.drawer.close_requested.connect(self._toggle_drawer)
        drawer_list = self.drawer.list
        drawer_list.menu_requested.connect(self._menus.show_row_menu)
        drawer_list.opened.connect(self._open_row)
        drawer_list.workspace_activated.connect(self._select_workspace_node)
        drawer_list.workspace_dragged.connect(self._update_drop_line)
        drawer_list.workspace_dropped.connect(self._drop_workspace)

    def _add_shortcuts(self) -> None:
        _add_shortcut(self, "Ctrl+L", self._open_link_dialog)
        _add_shortcut(self, "Ctrl+B", self._toggle_drawer)
        _add_shortcut(self.canvas, "H", partial(self._apply_to_selected, self._menus.hide))
        _add_shortcut(self.canvas, "Delete", partial(self._apply_to_selected, self._menus.unlink))
        _add_shortcut(self.canvas, "Ctrl+C", partial(self._apply_to_selected, self._menus.copy_path))

    def _on_sessions_read(self, cards: list[SessionCard]) -> None:
        """Rebuilds the graph if its data has changed, and follows a change of the current workspace."""
        self.canvas.item.today = self.state.clock.today()
        data = GraphData(workspaces=self.state.status.workspaces, sessions=cards, current_path=self.state.scope.path)
        if data == self._loaded_data:
            return
        self._loaded_data = data
        workspace_changed = data.current_path != self.arrangement.current_path
        self.arrangement.load(data.workspaces, data.sessions, data.current_path)
        if workspace_changed:
            self.canvas.reveal_current_workspace()
            if data.current_path is not None:
                self.drawer.list.select_workspace(data.current_path)

    def _show_graph(self) -> None:
        """Lays out the arrangement on the canvas, or shows the empty state if it has no nodes."""
        arrangement = self.arrangement
        graph = Scene(arrangement.entries.values(), arrangement.current_path, arrangement.choices.places)
        self.canvas.show_graph(graph)
        self._update_empty_state()
        has_nodes = bool(graph.nodes)
        self._empty_state.setVisible(not has_nodes)
        self.canvas.setVisible(has_nodes)
        self.setFocusProxy(self.canvas if has_nodes else self.drawer_button)

    def _update_empty_state(self) -> None:
        has_workspaces = bool(self.arrangement.entries)
        if has_workspaces:
            text = _("Their memory and links are kept. Show one in the drawer, or drag it here.")
            self._empty_state.show_message("eye-slash", _("Every workspace is hidden"), text)
        else:
            text = _("Once a conversation is stored, its workspace and brain appear here, ready to be linked.")
            self._empty_state.show_message("share-network", _("No workspaces yet"), text)
        self._show_all_button.setVisible(has_workspaces)

    def _apply_to_selected(self, action: Callable[[Node], object]) -> None:
        if node := self.canvas.selected:
            action(node)

    def _save_node_position(self, key: str, top_left: QPointF) -> None:
        self.arrangement.set_node_position(key, (top_left.x(), top_left.y()))

    def _open_row(self, drawer_row: DrawerRow) -> None:
        if drawer_row.session:
            self._menus.open_session(drawer_row.session)

    def _select_workspace_node(self, path: str) -> None:
        self.canvas.select(node_key(NodeKind.WORKSPACE, path))

    def _update_drop_line(self, screen_position: QPoint | None) -> None:
        if screen_position is not None and self._is_over_graph(screen_position):
            self.canvas.show_drop_line(self.canvas.mapFromGlobal(screen_position))
        else:
            self.canvas.hide_drop_line()

    def _drop_workspace(self, path: str, screen_position: QPoint) -> None:
        """Shows a workspace that was dragged from the drawer at the height where it was dropped."""
        if self._is_over_graph(screen_position):
            below = self.canvas.workspace_below(self.canvas.mapFromGlobal(screen_position))
            self.arrangement.show_before(path, below.path if below else None)

    def _is_over_graph(self, screen_position: QPoint) -> bool:
        """Returns whether a position is over the canvas, or over the empty state that replaces it."""
        widget = self.canvas if self.canvas.isVisible() else self._empty_state
        return bool(widget.rect().contains(widget.mapFromGlobal(screen_position)))

    def _open_link_dialog(self) -> None:
        if node := self.canvas.selected:
            self._menus.link(node)
        elif self.state.status.workspaces:
            LinkDialog(self).open()

    def _toggle_drawer(self) -> None:
        self._choose_drawer_open(not self.drawer.isVisible())
        focus_target = self.drawer.list if self.drawer.isVisible() else self
        focus_target.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _choose_drawer_open(self, is_open: bool) -> None:
        """Opens or closes the drawer, and saves that as the user's choice."""
        self.arrangement.set_drawer_open(is_open)
        self._set_drawer_visible(is_open)

    def _set_drawer_visible(self, is_open: bool) -> None:
        self.drawer.setVisible(is_open)
        self.drawer_button.setChecked(is_open)

    def _switch_theme(self) -> None:
        self.state.change_settings(theme="light" if theme().dark else "dark")

    def _update_theme_button(self) -> None:
        self._theme_button.set_icon("sun" if theme().dark else "moon")
        self._theme_button.set_tip(_("Switch to light") if theme().dark else _("Switch to dark"))


def _add_shortcut(widget: QWidget, keys: str, action: Callable[[], object]) -> None:
    """Adds a shortcut that works while the widget or one of its children has the focus."""
    QShortcut(QKeySequence(keys), widget, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
