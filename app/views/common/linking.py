"""Linking and unlinking, always after saying what will change."""

from functools import partial

from app.core import access
from app.core.i18n import _
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.models.state import WindowState
from app.models.style.theme import BODY
from app.models.work.bridge import Job
from app.views.common.forms import FormDialog, fit_height, labelled
from app.views.common.page import Page
from app.views.common.picker import Picker
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label


def describe_link(state: WindowState, workspace: str, brain: str, linked: bool) -> str:
    reader, read = (Workspace("", path, state.name_of(path)) for path in (workspace, brain))
    return access.describe_link(reader, read, linked)


def set_link(memory: Memory, workspace: str, brain: str, linked: bool) -> None:
    access.set_link(memory, memory.registry.at(workspace), memory.registry.at(brain), linked)


def ask_to_link(page: Page, workspace: str, brain: str, linked: bool) -> None:
    state = page.state
    reader = page.state.workspace_at(workspace)
    if linked and reader and brain in reader.brains:
        text = _("{workspace} reads {brain} already.")
        page.shell.notify(text.format(workspace=reader.name, brain=state.name_of(brain)))
        return
    job = partial(set_link, workspace=workspace, brain=brain, linked=linked)
    title, action = (_("Link this brain?"), _("Link")) if linked else (_("Unlink this brain?"), _("Unlink"))
    confirm(page, title, describe_link(state, workspace, brain, linked), action, lambda: page.bridge.write(page, job))


class LinkDialog(FormDialog):
    """Offers only the pairs that are not yet as wanted. With a brain alone given, the workspace is what to choose."""

    def __init__(self, page: Page, workspace: str | None = None, brain: str | None = None, linked: bool = True) -> None:
        state = page.state
        self._linked = linked
        self.workspace = Picker(state, _("Workspace"), "folder-simple")
        self.brain = Picker(state, _("Brain"), "brain")
        self._outcome = Label(size=BODY, tone="secondary", wrap=True)
        fields = labelled(_("Workspace"), self.workspace), labelled(_("Brain"), self.brain)
        title, action = (_("Link a brain"), _("Link")) if linked else (_("Unlink a brain"), _("Unlink"))
        super().__init__(page, title, *fields, self._outcome, action=action)
        readers = [w.path for w in state.status.workspaces if not brain or (brain in w.brains) != linked]
        self.workspace.offer(readers, workspace or state.scope.path)
        self.brain.path = brain or ""
        self.workspace.chosen.connect(self._offer_brains)
        self.brain.chosen.connect(self._show_outcome)
        self._offer_brains()
        (self.workspace if brain and not workspace else self.brain).setFocus()

    def job(self) -> Job[None]:
        return partial(set_link, workspace=self.workspace.path, brain=self.brain.path, linked=self._linked)

    def _offer_brains(self) -> None:
        state = self.page.state
        reader = state.workspace_at(self.workspace.path)
        brains = [w.path for w in state.status.workspaces if reader and (w.path in reader.brains) != self._linked]
        self.brain.offer(brains, self.brain.path)
        self._show_outcome()

    def _show_outcome(self) -> None:
        self.action_button.setEnabled(bool(self.brain.path))
        if self.brain.path:
            self._outcome.setText(describe_link(self.page.state, self.workspace.path, self.brain.path, self._linked))
        else:
            self._outcome.setText(_("All are linked already. The Brains page can make a new brain."))
        fit_height(self)
