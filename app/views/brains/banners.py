"""The banners at the top of the brain pane."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import BrainCondition, WorkspaceStatus
from app.models.wording import short_path
from app.views.brains.dialogs import ask_to_accept, ask_to_forget_everything
from app.views.common.forms import Banner
from app.views.common.linking import describe_link, set_link
from app.views.common.page import Page
from app.views.common.transfers import ask_to_recover
from app.views.widgets.buttons import Button
from app.views.widgets.layouts import clear, column


class _Contents(NamedTuple):
    """The facts that decide which banners are shown."""

    path: str
    vanished: bool
    awaits_trust: bool
    offered_links: tuple[str, ...]


class BrainBanners(QWidget):
    """A banner for each thing about a brain that needs the user's decision. It hides itself if there is none."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._layout = column(spacing=12, on=self)
        self._shown: _Contents | None = None

    def show_banners(self, brain: WorkspaceStatus, condition: BrainCondition) -> None:
        contents = _Contents(brain.path, condition.has_vanished, condition.awaits_trust, tuple(brain.offered_links))
        # Rebuilding the banners on every refresh would take the focus away from their buttons.
        if contents == self._shown:
            return
        self._shown = contents

        clear(self._layout)
        if condition.has_vanished:
            self._layout.addWidget(self._vanished_banner(brain.path))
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

    def _trust_banner(self, path: str) -> Banner:
        return Banner(
            icon="git-branch",
            tone="yellow",
            title=_("Git tracks this brain"),
            text=_("What came with the repository may be someone else's, and is ignored until you accept it."),
            buttons=[Button(_("Accept…"), kind="primary", on_click=partial(ask_to_accept, self._page, path))],
        )

    def _offered_link_banner(self, workspace: str, brain: str) -> Banner:
        page = self._page

        def decide(linked: bool) -> None:
            page.bridge.write(page, partial(set_link, workspace=workspace, brain=brain, linked=linked))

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
