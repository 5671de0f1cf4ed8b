"""What the Tree page shows while it has no tree to draw."""

from functools import partial

from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.tree import setup
from app.models.notes import Tree
from app.views.common.page import Page
from app.views.common.switcher import WorkspacePopup
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.menus import Menu
from app.views.widgets.panels import EmptyState


class NoTree(EmptyState):
    """Offers to start a tree in the current workspace or, while all workspaces are shown, to choose one."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._paths_with_trees: list[str] = []
        self._start_button = Button(_("Start a tree…"), icon="leaf", kind="primary", on_click=self._offer_to_start)
        self._trees_button = Button(_("Choose a tree"), icon="caret-down", kind="primary", on_click=self._offer_trees)
        self._workspaces_button = Button(
            _("Choose a workspace"), icon="caret-down", kind="primary", on_click=self._offer_workspaces
        )
        self._buttons = (self._start_button, self._trees_button, self._workspaces_button)
        super().__init__("tree", "", "", *self._buttons)
        # The one button that is shown, if any.
        self.offered_button: Button | None = None

    def explain(self, tree: Tree) -> None:
        """Say why there is no tree, and show the button that leads to one."""
        self._paths_with_trees = tree.paths_with_trees
        if tree.path:
            text = _(
                "Notes in MEMORY.md grow stronger with use, and fade into the archive without it. "
                "You will see what changes before anything does."
            )
            self.show_message("tree", _("This workspace has no tree yet"), text)
        else:
            text = _("Choose a workspace to see its tree, or to start one.")
            self.show_message("tree", _("Each workspace grows its own tree"), text)
        self.offered_button = self._button_for(tree)
        for button in self._buttons:
            button.setVisible(button is self.offered_button)

    def _button_for(self, tree: Tree) -> Button | None:
        if tree.path:
            return self._start_button
        if tree.paths_with_trees:
            return self._trees_button
        if self._page.state.status.workspaces:
            return self._workspaces_button
        return None

    def _offer_trees(self) -> None:
        state = self._page.state
        menu = Menu(self._page)
        for path in self._paths_with_trees:
            menu.add(state.name_of(path), partial(state.choose_workspace, path), "tree")
        menu.open_under(self._trees_button)

    def _offer_workspaces(self) -> None:
        state = self._page.state
        paths = [workspace.path for workspace in state.status.workspaces]
        popup = WorkspacePopup(self._workspaces_button, state, paths, paths[0], state.choose_workspace)
        popup.open_under(self._workspaces_button)

    def _offer_to_start(self) -> None:
        """Say what starting a tree would change in the workspace, and start it if the user agrees."""
        page = self._page
        path = page.state.scope.path or ""

        def start() -> None:
            page.bridge.write(page, lambda memory: setup.init(memory, Scope(path)))

        def ask(changes: str) -> None:
            confirm(page, _("Start a memory tree?"), changes.replace("\n", "\n\n"), _("Start"), start)

        page.bridge.read(page, lambda memory: setup.describe_init(memory, Scope(path)), ask, key="init")
