"""The banners at the top of the brain pane."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import BrainCondition, WorkspaceStatus
from app.models.brain_folders import folder_in_project
from app.models.wording import short_path
from app.views.brains.dialogs import ask_to_accept, ask_to_forget_everything
from app.views.brains.placing import ask_to_keep_in_project, ask_to_move
from app.views.common.choosers import open_folder
from app.views.common.forms import Banner
from app.views.common.linking import describe_link
from app.views.common.page import Page
from app.views.common.transfers import ask_to_recover
from app.views.widgets.buttons import Button
from app.views.widgets.layouts import clear, column


class _Contents(NamedTuple):
    """The facts that decide which banners are shown."""

    condition: BrainCondition
    offered_links: tuple[str, ...]


class BrainBanners(QWidget):
    """A banner for each thing about a brain that needs the user's decision. It hides itself if there is none."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._layout = column(spacing=12, on=self)
        self._shown: _Contents | None = None

    def show_banners(self, brain: WorkspaceStatus, condition: BrainCondition) -> None:
        contents = _Contents(condition, tuple(brain.offered_links))
        # Rebuilding the banners on every refresh would take the focus away from their buttons.
        if contents == self._shown:
            return
        self._shown = contents

        clear(self._layout)
        if condition.has_vanished:
            self._layout.addWidget(self._vanished_banner(brain.path))
        if condition.awaits_move:
            self._layout.addWidget(self._move_banner(brain.path))
        if condition.awaits_trust:
            self._layout.addWidget(self._trust_banner(brain.path))
        for offered_brain in brain.offered_links:
            self._layout.addWidget(self._offered_link_banner(brain.path, offered_brain))
        self.setVisible(self._layout.count() > 0)

    def _vanished_banner(self, path: str) -> Banner:
        return Banner(
            icon="warning-fill",
            tone="yellow",
            title=_("The brain has vanished"),
            text=_("Its folder was removed, perhaps by git clean. The safety copy has kept its memory."),
            buttons=[
                Button(_("Restore…"), kind="primary", on_click=partial(ask_to_recover, self._page, path)),
                Button(_("Forget it…"), on_click=partial(ask_to_forget_everything, self._page, path)),
            ],
        )

    def _move_banner(self, path: str) -> Banner:
        move = partial(ask_to_move, self._page, path, "data")
        keep = partial(ask_to_keep_in_project, self._page, path)
        return Banner(
            icon="arrows-left-right",
            tone="yellow",
            title=_("This brain is still inside its project"),
            text=_(
                "Git or another machine has it too, so it was not moved to the data folder. "
                "Move it, unless you sync it on purpose."
            ),
            buttons=[
                Button(_("Move it…"), kind="primary", on_click=move),
                Button(_("Keep it in the project…"), on_click=keep),
            ],
        )

    def _trust_banner(self, path: str) -> Banner:
        return Banner(
            icon="git-branch",
            tone="yellow",
            title=_("A brain came with this project"),
            text=_(
                "It came with git or with a copy of the folder, so it may be someone else's. "
                "What came that way is ignored until you accept it."
            ),
            buttons=[
                Button(_("Accept…"), kind="primary", on_click=partial(ask_to_accept, self._page, path)),
                Button(_("Show its files"), on_click=partial(open_folder, self._page, folder_in_project(path))),
            ],
        )

    def _offered_link_banner(self, workspace: str, brain: str) -> Banner:
        page = self._page

        def decide(linked: bool) -> None:
            page.state.set_link(page, workspace=workspace, brain=brain, linked=linked)

        brain_path = short_path(brain, page.state.folders.home)
        return Banner(
            icon="link-simple",
            tone="accent",
            title=_("The old plugin had a link to {path}").format(path=brain_path),
            text=describe_link(page.state, workspace, brain, linked=True),
            buttons=[
                Button(_("Keep the link"), kind="primary", on_click=partial(decide, linked=True)),
                Button(_("Decline"), on_click=partial(decide, linked=False)),
            ],
        )
