"""Brains, workspaces and checked sessions as a graph, with the drawer that chooses what it shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QToolTip

from app.core.i18n import N_, _
from app.core.recall.cards import sessions
from app.core.results import SessionCard
from app.graph.workspaces.canvas import Canvas
from app.graph.workspaces.layout import Node, NodeKind, Scene, node_key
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

ROOM_FOR_DRAWER = 1050


class GraphPage(Page):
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
        self.empty = EmptyState("share-network", "", "", self._show_all_button)
        self._legend = Legend()
        self._loaded = object()
        link = Button(_("Link a brain"), "plus", "primary", self._choose_link)
        top = row(STRETCH, self._theme_button, link)
        bottom = row(self._legend, STRETCH, ZoomControl(self.canvas))
        column(top, STRETCH, bottom, margins=(24, 20, 24, 20), on=self.canvas)
        strip = column(self.drawer_button, STRETCH, margins=(6, 16, 5, 0))
        row(strip, Divider(True), self.drawer, (self.canvas, 1), (self.empty, 1), spacing=0, on=self)
        self.empty.hide()
        self.setFocusProxy(self.canvas)
        self._connect()
        self._show_theme()

    def refresh(self) -> None:
        if self.state.is_loaded:
            self.bridge.read(self, lambda memory: sessions(memory, memory.registry.all()), self._take_sessions)

    def resizeEvent(self, event: QResizeEvent) -> None:
        chosen = self.arrangement.choices.drawer_open
        self._show_drawer(self.width() >= ROOM_FOR_DRAWER if chosen is None else chosen)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (number := self.canvas.node_at(QPointF(event.pos()))) is not None:
            node = self.canvas.graph.nodes[number]
            text = tooltip(f"{node.title}\n{node.path}")
            QToolTip.showText(event.globalPos(), text, self.canvas, self.canvas.rect_of(number))
            return True
        return False

    def _connect(self) -> None:
        canvas = self.canvas
        rows = self.drawer.list
        self.arrangement.changed.connect(self._show_graph)
        self.state.settings_changed.connect(self._show_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._show_theme)
        self.drawer_button.clicked.connect(self._set_drawer)
        self.drawer.close_wanted.connect(self._toggle_drawer)
        canvas.viewport().installEventFilter(self)
        canvas.opened.connect(self._menus.open_node)
        canvas.moved.connect(self._keep_place)
        canvas.link_wanted.connect(partial(ask_to_link, self))
        canvas.refused.connect(partial(self.shell.notify, error=True))
        canvas.hinted.connect(self._legend.show_hint)
        canvas.menu_wanted.connect(self._show_menu)
        rows.menu_wanted.connect(self._menus.for_row)
        rows.opened.connect(self._open_row)
        rows.picked.connect(self._reveal_row)
        rows.carried.connect(self._offer_slot)
        rows.dropped.connect(self._drop_workspace)
        context = Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(QKeySequence("Ctrl+L"), self, self._choose_link, context=context)
        QShortcut(QKeySequence("Ctrl+B"), self, self._toggle_drawer, context=context)
        menus = self._menus
        for keys, action in {"H": menus.hide, "Delete": menus.unlink, "Ctrl+C": menus.copy_path}.items():
            QShortcut(QKeySequence(keys), canvas, partial(self._on_selected, action), context=context)

    def _take_sessions(self, cards: list[SessionCard]) -> None:
        self.canvas.item.today = self.state.clock.today()
        if (loaded := (self.state.status.workspaces, cards, self.state.scope.path)) != self._loaded:
            is_elsewhere = self.state.scope.path != self.arrangement.current
            self._loaded = loaded
            self.arrangement.load(*loaded)
            if is_elsewhere:
                self.canvas.turn_to_current()
                self.drawer.list.select(("workspace", self.state.scope.path, ""))

    def _show_graph(self) -> None:
        arrangement = self.arrangement
        graph = Scene(arrangement.branches.values(), arrangement.current, arrangement.choices.places)
        self.canvas.show_graph(graph)
        if arrangement.branches:
            text = _("Their memory and links are kept. Show one in the drawer, or drag it here.")
            self.empty.show_message("eye-slash", _("Every workspace is hidden"), text)
        else:
            text = _("Once a conversation is stored, its workspace and brain appear here, ready to be linked.")
            self.empty.show_message("share-network", _("No workspaces yet"), text)
        self._show_all_button.setVisible(bool(arrangement.branches))
        self.empty.setVisible(not graph.nodes)
        self.canvas.setVisible(bool(graph.nodes))
        self.setFocusProxy(self.canvas if graph.nodes else self.drawer_button)

    def _show_menu(self, subject: Node | tuple[Node, Node] | None, place: QPoint, near: QRect | None) -> None:
        self._menus.for_canvas(subject).open_for(near, place)

    def _on_selected(self, action: Callable[[Node], object]) -> None:
        if node := self.canvas.selected:
            action(node)

    def _keep_place(self, node: str, corner: QPointF) -> None:
        self.arrangement.set_place(node, (corner.x(), corner.y()))

    def _open_row(self, opened: DrawerRow) -> None:
        if opened.session:
            self._menus.open_session(opened.session)

    def _reveal_row(self, picked: DrawerRow) -> None:
        self.canvas.select(node_key(NodeKind.WORKSPACE, picked.path))

    def _offer_slot(self, place: QPoint | None) -> str | None:
        is_over = place is not None and self._is_over_graph(place)
        return self.canvas.offer_slot(self.canvas.mapFromGlobal(place) if is_over else None)

    def _drop_workspace(self, path: str, place: QPoint) -> None:
        if self._is_over_graph(place):
            below = self._offer_slot(place)
            self._offer_slot(None)
            self.arrangement.show_before(path, below)

    def _is_over_graph(self, place: QPoint) -> bool:
        shown = self.canvas if self.canvas.isVisible() else self.empty
        return bool(shown.rect().contains(shown.mapFromGlobal(place)))

    def _choose_link(self) -> None:
        if node := self.canvas.selected:
            self._menus.link(node)
        elif self.state.status.workspaces:
            LinkDialog(self).open()

    def _toggle_drawer(self) -> None:
        self._set_drawer(not self.drawer.isVisible())
        (self.drawer.list if self.drawer.isVisible() else self).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _set_drawer(self, is_open: bool) -> None:
        self.arrangement.set_drawer_open(is_open)
        self._show_drawer(is_open)

    def _show_drawer(self, is_open: bool) -> None:
        self.drawer.setVisible(is_open)
        self.drawer_button.setChecked(is_open)

    def _switch_theme(self) -> None:
        self.state.change_settings(theme="light" if theme().dark else "dark")

    def _show_theme(self) -> None:
        self._theme_button.set_icon("sun" if theme().dark else "moon")
        self._theme_button.set_tip(_("Switch to light") if theme().dark else _("Switch to dark"))
