"""The actions on a node, a link or a row of the drawer, and the context menus that offer them."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect

from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.forgetting.plans import plan_session
from app.core.results import SessionCard, WorkspaceStatus
from app.graph.workspaces.canvas import Canvas, MenuSubject
from app.graph.workspaces.nodes import Node, NodeKind
from app.models.arrangement import Arrangement, WorkspaceEntry
from app.models.drawer_rows import DrawerRow, RowKind
from app.views.common.choosers import open_folder
from app.views.common.forgetting import ask_to_forget
from app.views.common.linking import LinkDialog, ask_to_link
from app.views.common.page import Page
from app.views.graph.drawer_list import DrawerList
from app.views.widgets.hover_menu import HoverMenu
from app.views.widgets.menus import Menu


class Link(NamedTuple):
    """The paths of a workspace and of a brain that it reads."""

    workspace: str
    brain: str


class GraphMenus:
    """Builds the Graph page's context menus. The page also binds some of the actions to keys."""

    def __init__(self, page: Page, arrangement: Arrangement, canvas: Canvas, drawer_list: DrawerList) -> None:
        self._page = page
        self._arrangement = arrangement
        self._canvas = canvas
        self._drawer_list = drawer_list

    def open_node(self, node: Node) -> None:
        """Opens a session in the reader, makes a workspace current, or shows a brain on the Brains page."""
        if node.session:
            self.open_session(node.session)
        elif node.kind == NodeKind.WORKSPACE:
            self._page.state.choose_workspace(node.path)
        else:
            self._page.shell.show_page("brains").show_brain(node.path)  # type: ignore[attr-defined]

    def open_session(self, session: SessionCard) -> None:
        """Opens a session's latest pack in the reader."""
        self._page.shell.open_item(session.packs[-1], session.brain)

    def copy_path(self, node: Node) -> None:
        self._page.shell.copy(_folder_of(node))

    def hide(self, node: Node) -> None:
        """Unchecks a session, or hides the workspace of any other node, and offers to undo that."""
        arrangement = self._arrangement
        if node.session:
            arrangement.set_checked(node.path, [node.session], checked=False)
            undo = partial(arrangement.set_checked, node.path, [node.session], checked=True)
        elif not node.entry.hidden:
            arrangement.set_hidden(node.path, hidden=True)
            undo = partial(arrangement.set_hidden, node.path, hidden=False)
        else:
            return
        self._page.shell.notify(_("Hidden in the graph. Its memory is kept."), _("Undo"), undo)

    def link(self, node: Node) -> None:
        """Opens the link dialog with the node as one end."""
        if node.kind == NodeKind.BRAIN:
            LinkDialog(self._page, brain=node.path).open()
        else:
            LinkDialog(self._page, workspace=node.path).open()

    def unlink(self, node: Node) -> None:
        """Asks to remove the node's link. If it has several, the user chooses which."""
        links = self._links_of(node)
        if len(links) == 1:
            self._ask_to_unlink(links[0])
        elif links:
            suggested = links[-1]
            LinkDialog(self._page, suggested.workspace, suggested.brain, linked=False).open()

    def show_canvas_menu(self, subject: MenuSubject, position: QPoint, subject_rect: QRect | None) -> None:
        """Opens the menu for a node, a link or the background. The position and the rectangle are on the screen."""
        menu = HoverMenu(self._page)
        if subject is None:
            self._add_background_actions(menu)
        elif isinstance(subject, tuple):
            brain, workspace = subject
            link = Link(workspace=workspace.path, brain=brain.path)
            menu.add(_("Unlink…"), partial(self._ask_to_unlink, link), "link-simple-break")
        else:
            self._add_node_actions(menu, subject)
        menu.open_for(subject_rect, position)

    def show_row_menu(self, row: DrawerRow, position: QPoint) -> None:
        """Opens the menu for a row of the drawer, at a position on the screen."""
        if row.kind == RowKind.HIDDEN_HEADING:
            return
        menu = Menu(self._page)
        if row.session:
            self._add_session_row_actions(menu, row.session, row.entry)
        else:
            self._add_workspace_row_actions(menu, row.entry)
        menu.addSeparator()
        set_all_checked = partial(self._arrangement.set_checked, row.path, row.entry.sessions)
        menu.add(_("Check all sessions"), partial(set_all_checked, checked=True), "check-square")
        menu.add(_("Uncheck all sessions"), partial(set_all_checked, checked=False), "square")
        menu.popup(position)

    def _add_background_actions(self, menu: Menu) -> None:
        menu.add(_("Link a brain…"), lambda: LinkDialog(self._page).open(), "link-simple")
        menu.add(_("Fit the graph"), self._canvas.fit, "corners-out")
        has_moved_nodes = bool(self._arrangement.choices.places)
        reset = self._arrangement.reset_node_positions
        menu.add(_("Put nodes back in columns"), reset, "columns", enabled=has_moved_nodes)

    def _add_node_actions(self, menu: Menu, node: Node) -> None:
        if node.session:
            menu.add(_("Open"), partial(self.open_node, node), "book-open")
        elif node.kind == NodeKind.WORKSPACE and node.path != self._arrangement.current_path:
            menu.add(_("Make current"), partial(self.open_node, node), "crosshair-simple")
        self._add_folder_actions(menu, _folder_of(node))
        menu.add(_("Hide in the graph"), partial(self.hide, node), "eye-slash", enabled=not node.entry.hidden)
        if node.session:
            menu.addSeparator()
            menu.add(_("Forget this session…"), partial(self._ask_to_forget, node.path, node.session), "eraser")
        else:
            self._add_mute_action(menu, node.workspace)
            menu.addSeparator()
            menu.add(_("Link…"), partial(self.link, node), "link-simple")
            has_links = bool(self._links_of(node))
            menu.add(_("Unlink…"), partial(self.unlink, node), "link-simple-break", enabled=has_links)

    def _add_session_row_actions(self, menu: Menu, session: SessionCard, entry: WorkspaceEntry) -> None:
        shift = partial(self._drawer_list.shift_session, session)
        is_first = session == entry.sessions[0]
        is_last = session == entry.sessions[-1]
        menu.add(_("Open"), partial(self.open_session, session), "book-open")
        menu.add(_("Move up"), partial(shift, step=-1), "arrow-up", enabled=not is_first)
        menu.add(_("Move down"), partial(shift, step=1), "arrow-down", enabled=not is_last)

    def _add_workspace_row_actions(self, menu: Menu, entry: WorkspaceEntry) -> None:
        path = entry.workspace.path
        self._add_folder_actions(menu, path)
        toggle_hidden = partial(self._arrangement.set_hidden, path, hidden=not entry.hidden)
        if entry.hidden:
            menu.add(_("Show in the graph"), toggle_hidden, "eye")
        else:
            menu.add(_("Hide in the graph"), toggle_hidden, "eye-slash")
        self._add_mute_action(menu, entry.workspace)

    def _add_folder_actions(self, menu: Menu, folder: str) -> None:
        menu.add(_("Copy path"), partial(self._page.shell.copy, folder), "copy")
        menu.add(_("Open folder"), partial(open_folder, self._page, folder), "folder-open")

    def _add_mute_action(self, menu: Menu, workspace: WorkspaceStatus) -> None:
        toggle_muted = partial(self._page.state.set_muted, workspace.path, not workspace.muted)
        if workspace.muted:
            menu.add(_("Unmute"), toggle_muted, "bell")
        else:
            menu.add(_("Mute"), toggle_muted, "bell-slash")

    def _ask_to_unlink(self, link: Link) -> None:
        ask_to_link(self._page, link.workspace, link.brain, linked=False)

    def _ask_to_forget(self, path: str, session: SessionCard) -> None:
        plan = partial(plan_session, scope=Scope(path), session=session.id)
        ask_to_forget(self._page, plan)

    def _links_of(self, node: Node) -> list[Link]:
        """Returns a node's links. The link between a workspace and its own brain comes first."""
        if node.kind == NodeKind.SESSION:
            return []
        if node.kind == NodeKind.WORKSPACE:
            return [Link(workspace=node.path, brain=brain) for brain in node.workspace.brains]
        workspaces = self._page.state.status.workspaces
        readers = [workspace.path for workspace in workspaces if node.path in workspace.brains]
        readers.sort(key=lambda reader: reader != node.path)
        return [Link(workspace=reader, brain=node.path) for reader in readers]


def _folder_of(node: Node) -> str:
    """Returns the folder in which a brain is stored, or the workspace's folder for any other node."""
    return node.workspace.folder if node.kind == NodeKind.BRAIN else node.path
