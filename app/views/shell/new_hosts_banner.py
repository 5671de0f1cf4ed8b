"""The banner above the pages that offers to record the hosts for which an update has added support."""

from functools import partial

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.operations.host_names import name_hosts
from app.core.operations.recording import found_workspaces
from app.core.results import FoundWorkspace
from app.views.common.forms import Banner
from app.views.common.host_consent import review_new_hosts, save_answers
from app.views.common.page import Shell, show_agents
from app.views.widgets.buttons import Button
from app.views.widgets.layouts import column


class NewHostsBanner(QWidget):
    """Stays until the user answers. It takes no focus, and blocks nothing."""

    def __init__(self, shell: Shell, hosts: list[str]) -> None:
        super().__init__()
        self._shell = shell
        self._hosts = hosts
        self._title = _("{hosts} can now be recorded").format(hosts=name_hosts(hosts))
        banner = Banner(
            icon="robot",
            tone="accent",
            title=self._title,
            text=_("Logs were found on this computer. Nothing from them is stored until you say yes."),
            buttons=[
                Button(_("Don't record"), on_click=self._decline),
                Button(_("Review and record…"), kind="primary", on_click=self._find_workspaces),
            ],
            low=True,
        )
        column(banner, margins=(0, 0, 0, 8), on=self)

    def showEvent(self, event: QShowEvent) -> None:
        """Announces the banner to screen readers, which would miss it because it takes no focus."""
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self._title))

    def _find_workspaces(self) -> None:
        self._shell.state.bridge.read(self, found_workspaces, self._review)

    def _review(self, found: list[FoundWorkspace]) -> None:
        review_new_hosts(self._shell.page, self._hosts, found)

    def _decline(self) -> None:
        save_answers(self._shell.state, dict.fromkeys(self._hosts, False))
        notice = _("{hosts} will not be recorded. You can change that in Settings.")
        open_settings = partial(show_agents, self._shell)
        self._shell.notify(notice.format(hosts=name_hosts(self._hosts)), _("Open Settings"), open_settings)
