"""Linking a brain to a workspace and unlinking it, always after telling the user what will change.

Workspaces and brains are given by their paths. `linked` is the state asked for: True links, and False unlinks.
"""

from collections.abc import Callable
from functools import partial

from app.core.i18n import _
from app.core.operations import brains
from app.core.results import WorkspaceName
from app.models.state import WindowState
from app.models.style.theme import BODY_FONT_PX
from app.views.common.forms import FormDialog, labelled
from app.views.common.page import Page
from app.views.common.picker import WorkspacePicker
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label


def describe_link(state: WindowState, workspace: str, brain: str, linked: bool) -> str:
    """Return the text that says what linking or unlinking will change."""
    reader = WorkspaceName(workspace, state.name_of(workspace))
    brain_owner = WorkspaceName(brain, state.name_of(brain))
    return brains.describe_link(reader, brain_owner, linked)


def ask_to_link(page: Page, workspace: str, brain: str, linked: bool) -> None:
    """Say what linking or unlinking will change, and do it if the user agrees."""
    state = page.state
    reader = state.workspace_at(workspace)
    if linked and reader and brain in reader.brains:
        notice = _("{workspace} reads {brain} already.")
        page.shell.notify(notice.format(workspace=reader.name, brain=state.name_of(brain)))
        return

    title = _("Link this brain?") if linked else _("Unlink this brain?")
    action = _("Link") if linked else _("Unlink")
    description = describe_link(state, workspace, brain, linked)
    set_link = partial(state.set_link, page, workspace=workspace, brain=brain, linked=linked)
    confirm(page, title, description, action, set_link)


class LinkDialog(FormDialog):
    """Lets the user choose a workspace and a brain to link or unlink.

    It offers only pairs whose link would change. If only a brain is given, the focus starts on the workspace.
    """

    def __init__(self, page: Page, workspace: str | None = None, brain: str | None = None, linked: bool = True) -> None:
        self._linked = linked
        self.workspace = WorkspacePicker(page.state, _("Workspace"), "folder-simple")
        self.brain = WorkspacePicker(page.state, _("Brain"), "brain")
        self._outcome = Label(size=BODY_FONT_PX, tone="secondary", wrap=True)
        super().__init__(
            page,
            _("Link a brain") if linked else _("Unlink a brain"),
            labelled(_("Workspace"), self.workspace),
            labelled(_("Brain"), self.brain),
            self._outcome,
            action=_("Link") if linked else _("Unlink"),
        )

        self.workspace.offer(self._workspaces_for(brain), workspace or page.state.scope.path)
        self.brain.path = brain or ""
        self.workspace.chosen.connect(self._offer_brains)
        self.brain.chosen.connect(self._show_outcome)
        self._offer_brains()
        if brain and not workspace:
            self.workspace.setFocus()
        else:
            self.brain.setFocus()

    def save(self, done: Callable[[None], object]) -> None:
        self.page.state.set_link(
            self,
            workspace=self.workspace.path,
            brain=self.brain.path,
            linked=self._linked,
            done=done,
            failed=self.show_error,
        )

    def _workspaces_for(self, brain: str | None) -> list[str]:
        """Return the workspaces whose link to `brain` would change, or all of them if no brain is given."""
        workspaces = self.page.state.status.workspaces
        if brain:
            workspaces = [workspace for workspace in workspaces if (brain in workspace.brains) != self._linked]
        return [workspace.path for workspace in workspaces]

    def _brains_for(self, workspace: str) -> list[str]:
        """Return the brains whose link to `workspace` would change."""
        state = self.page.state
        reader = state.workspace_at(workspace)
        if not reader:
            return []
        return [brain.path for brain in state.status.workspaces if (brain.path in reader.brains) != self._linked]

    def _offer_brains(self) -> None:
        self.brain.offer(self._brains_for(self.workspace.path), self.brain.path)
        self._show_outcome()

    def _show_outcome(self) -> None:
        self.action_button.setEnabled(bool(self.brain.path))
        if self.brain.path:
            outcome = describe_link(self.page.state, self.workspace.path, self.brain.path, self._linked)
        elif not self._linked:
            outcome = _("This workspace has no link to remove.")
        else:
            outcome = _("All are linked already. The Brains page can make a new brain.")
        self._outcome.setText(outcome)
        self.fit_height()
