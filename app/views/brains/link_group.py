"""The Links group of the brain pane: the brains that a workspace reads, and the workspaces that read its brain."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import WorkspaceStatus
from app.views.brains.dialogs import ask_to_share
from app.views.common.forms import Group, Setting
from app.views.common.linking import LinkDialog, ask_to_link, describe_link
from app.views.common.page import Page
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import tooltip
from app.views.widgets.layouts import Flow

MAX_CHIPS = 12


class _Link(NamedTuple):
    """A link from a workspace to a brain, both given by their paths, with the name that its chip shows."""

    workspace: str
    brain: str
    name: str


class _LinkChips(Flow):
    """A chip for each link, which offers to unlink it. If there are too many, a last chip calls `on_more`."""

    def __init__(self, page: Page, on_more: Callable[[], object]) -> None:
        super().__init__(spacing=6)
        self._page = page
        self._on_more = on_more
        self._shown: list[_Link] | None = None

    def show_links(self, links: list[_Link]) -> None:
        # Rebuilding the chips on every refresh would take the focus away from them.
        if links == self._shown:
            return
        self._shown = links
        chips: list[QWidget] = [self._link_chip(link) for link in links[:MAX_CHIPS]]
        if len(links) > MAX_CHIPS:
            caption = _("and {count:,} more").format(count=len(links) - MAX_CHIPS)
            chips.append(Chip(caption, on_click=self._on_more))
        self.set_widgets(chips)
        self.setVisible(bool(chips))

    def _link_chip(self, link: _Link) -> Chip:
        detail = _("own") if link.workspace == link.brain else ""
        unlink = partial(ask_to_link, self._page, link.workspace, link.brain, linked=False)
        chip = Chip(link.name, detail, removable=True, on_click=unlink)
        chip.setAccessibleName(_("Unlink {name}").format(name=link.name))
        chip.setToolTip(tooltip(describe_link(self._page.state, link.workspace, link.brain, linked=False)))
        return chip


class LinkGroup(Group):
    """Shows one workspace's links in both directions, with buttons that add more."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._path = ""

        link_brain_button = Button(_("Link a brain"), "plus", on_click=partial(self._choose_brain, linked=True))
        self._brain_chips = _LinkChips(page, on_more=partial(self._choose_brain, linked=False))
        self._brains_row = Setting(_("This workspace reads"), "", link_brain_button, below=self._brain_chips)

        self._share_buttons = (
            Button(_("Link a workspace"), "plus", on_click=partial(self._choose_reader, linked=True)),
            Button(_("Link all"), tip=_("Link it to every workspace"), on_click=self._link_all),
        )
        self._reader_chips = _LinkChips(page, on_more=partial(self._choose_reader, linked=False))
        self._readers_row = Setting(
            _("Others that read this brain"), "", *self._share_buttons, below=self._reader_chips
        )
        super().__init__(_("Links"), self._brains_row, self._readers_row)

    def show_links(self, workspace: WorkspaceStatus) -> None:
        self._path = workspace.path
        self._show_brains(workspace)
        self._show_readers()

    def _show_brains(self, workspace: WorkspaceStatus) -> None:
        state = self._page.state
        links = [_Link(workspace=self._path, brain=brain, name=state.name_of(brain)) for brain in workspace.brains]
        self._brain_chips.show_links(links)
        self._brains_row.set_description(_describe_reading(workspace))

    def _show_readers(self) -> None:
        others = [other for other in self._page.state.status.workspaces if other.path != self._path]
        readers = [other for other in others if self._path in other.brains]
        links = [_Link(workspace=reader.path, brain=self._path, name=reader.name) for reader in readers]
        self._reader_chips.show_links(links)
        description = _("They cannot change it.") if readers else _("No other workspace reads it.")
        self._readers_row.set_description(description)
        for button in self._share_buttons:
            button.setEnabled(len(readers) < len(others))

    def _choose_brain(self, linked: bool) -> None:
        """Ask for a brain to link to this workspace, or to unlink from it."""
        LinkDialog(self._page, workspace=self._path, linked=linked).open()

    def _choose_reader(self, linked: bool) -> None:
        """Ask for a workspace to link this brain to, or to unlink it from."""
        LinkDialog(self._page, brain=self._path, linked=linked).open()

    def _link_all(self) -> None:
        ask_to_share(self._page, self._path)


def _describe_reading(workspace: WorkspaceStatus) -> str:
    if workspace.path in workspace.brains:
        return _("It records into its own brain, and only reads the others.")
    if workspace.brains:
        return _("It records nothing without its own brain.")
    return _("No brain, so it is inactive.")
