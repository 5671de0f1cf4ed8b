"""What can be done with a node, a link or a row of the drawer, and the menus that offer it."""

from functools import partial

from PySide6.QtCore import QPoint

from app.core.i18n import _
from app.core.results import SessionCard, WorkspaceStatus
from app.graph.workspaces.canvas import Canvas
from app.graph.workspaces.layout import Node, NodeKind
from app.models import care_jobs
from app.models.arrangement import Arrangement
from app.models.drawer_rows import DrawerRow
from app.views.common.choosers import open_folder
from app.views.common.forgetting import ask_to_forget
from app.views.common.linking import LinkDialog, ask_to_link
from app.views.common.page import Page
from app.views.graph.drawer_list import DrawerList
from app.views.widgets.hover_menu import HoverMenu
from app.views.widgets.menus import Menu


class GraphMenus:
    def __init__(self, page: Page, arrangement: Arrangement, canvas: Canvas, rows: DrawerList) -> None:
        self._page = page
        self._arrangement = arrangement
        self._canvas = canvas
        self._rows = rows

    def open_node(self, node: Node) -> None:
        if node.session:
            self.open_session(node.session)
        elif node.kind == NodeKind.WORKSPACE:
            self._page.state.choose_workspace(node.path)
        else:
            self._page.shell.show_page("brains").show_brain(node.path)  # type: ignore[attr-defined]

    def open_session(self, session: SessionCard) -> None:
        self._page.shell.open_item(session.packs[-1], session.brain)

    def copy_path(self, node: Node) -> None:
        self._page.shell.copy(_folder_of(node))

    def hide(self, node: Node) -> None:
        arrangement = self._arrangement
        if node.session:
            arrangement.set_checked(node.path, [node.session], False)
            undo = partial(arrangement.set_checked, node.path, [node.session], True)
        elif not node.branch.hidden:
            arrangement.set_hidden(node.path, True)
            undo = partial(arrangement.set_hidden, node.path, False)
        else:
            return
        self._page.shell.notify(_("Hidden in the graph. Its memory is kept."), _("Undo"), undo)

    def link(self, node: Node) -> None:
        is_brain = node.kind == NodeKind.BRAIN
        LinkDialog(self._page, None if is_brain else node.path, node.path if is_brain else None).open()

    def unlink(self, node: Node) -> None:
        links = self._links(node)
        if len(links) == 1:
            ask_to_link(self._page, *links[0], False)
        elif links:
            LinkDialog(self._page, *links[-1], linked=False).open()

    def for_canvas(self, subject: Node | tuple[Node, Node] | None) -> HoverMenu:
        menu = HoverMenu(self._page)
        page = self._page
        if subject is None:
            menu.add(_("Link a brain…"), lambda: LinkDialog(page).open(), "link-simple")
            menu.add(_("Fit the graph"), self._canvas.fit, "corners-out")
            was_dragged = bool(self._arrangement.choices.places)
            menu.add(_("Put nodes back in columns"), self._arrangement.forget_places, "columns", was_dragged)
        elif isinstance(subject, tuple):
            brain, workspace = subject
            menu.add(_("Unlink…"), partial(ask_to_link, page, workspace.path, brain.path, False), "link-simple-break")
        else:
            self._fill_for_node(menu, subject)
        return menu

    def for_row(self, row: DrawerRow, place: QPoint) -> None:
        if row.kind == "hidden":
            return
        menu = Menu(self._page)
        arrangement = self._arrangement
        branch = row.branch
        if session := row.session:
            menu.add(_("Open"), partial(self.open_session, session), "book-open")
            menu.add(_("Move up"), partial(self._rows.shift, session, -1), "arrow-up", session != branch.sessions[0])
            is_last = session == branch.sessions[-1]
            menu.add(_("Move down"), partial(self._rows.shift, session, 1), "arrow-down", not is_last)
        else:
            self._add_folder(menu, row.path)
            text, icon = (_("Show in the graph"), "eye") if branch.hidden else (_("Hide in the graph"), "eye-slash")
            menu.add(text, partial(arrangement.set_hidden, row.path, not branch.hidden), icon)
            self._add_mute(menu, branch.workspace)
        menu.addSeparator()
        check = partial(arrangement.set_checked, row.path, branch.sessions)
        menu.add(_("Check all sessions"), partial(check, True), "check-square")
        menu.add(_("Uncheck all sessions"), partial(check, False), "square")
        menu.popup(place)

    def _fill_for_node(self, menu: Menu, node: Node) -> None:
        if node.session:
            menu.add(_("Open"), partial(self.open_node, node), "book-open")
        elif node.kind == NodeKind.WORKSPACE and node.path != self._arrangement.current:
            menu.add(_("Make current"), partial(self.open_node, node), "crosshair-simple")
        self._add_folder(menu, _folder_of(node))
        menu.add(_("Hide in the graph"), partial(self.hide, node), "eye-slash", not node.branch.hidden)
        if node.session:
            menu.addSeparator()
            plan = partial(care_jobs.plan_session, path=node.path, session=node.session.id)
            menu.add(_("Forget this session…"), partial(ask_to_forget, self._page, plan), "eraser")
            return
        self._add_mute(menu, node.workspace)
        menu.addSeparator()
        menu.add(_("Link…"), partial(self.link, node), "link-simple")
        menu.add(_("Unlink…"), partial(self.unlink, node), "link-simple-break", bool(self._links(node)))

    def _add_folder(self, menu: Menu, folder: str) -> None:
        menu.add(_("Copy path"), partial(self._page.shell.copy, folder), "copy")
        menu.add(_("Open folder"), partial(open_folder, self._page, folder), "folder-open")

    def _add_mute(self, menu: Menu, workspace: WorkspaceStatus) -> None:
        text, icon = (_("Unmute"), "bell") if workspace.muted else (_("Mute"), "bell-slash")
        menu.add(text, partial(self._page.state.set_muted, workspace.path, not workspace.muted), icon)

    def _links(self, node: Node) -> list[tuple[str, str]]:
        """Each as a workspace and a brain, with the own link first."""
        if node.kind == NodeKind.BRAIN:
            readers = [w.path for w in self._page.state.status.workspaces if node.path in w.brains]
            return [(reader, node.path) for reader in sorted(readers, key=lambda reader: reader != node.path)]
        return [] if node.session else [(node.path, brain) for brain in node.workspace.brains]


def _folder_of(node: Node) -> str:
    return node.workspace.folder if node.kind == NodeKind.BRAIN else node.path
