"""The Agents section of the settings: connecting hosts, so that their agents can search memory."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from app.agent.connect import connections
from app.core.hosts import CONNECTABLE_HOSTS
from app.core.i18n import N_, _
from app.core.operations.host_names import all_hosts
from app.core.operations.memory import Memory
from app.core.operations.recording import describe_place_of_brains, found_workspaces
from app.core.results import FoundWorkspace
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, Tone
from app.models.wording import host_name, join_with_dots, sessions_text, short_path
from app.views.common.forms import Group, Setting
from app.views.common.tasks import Details, open_review_dialog
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Part, row


class _StatusLook(NamedTuple):
    """How a connection's state is shown: the colour of its dot, and its untranslated text."""

    tone: Tone
    text: str


STATUS_LOOKS: dict[connections.State, _StatusLook] = {
    "connected": _StatusLook("green", N_("Connected")),
    "not-connected": _StatusLook("muted", N_("Not connected")),
    "not-installed": _StatusLook("muted", N_("Not found here")),
    "command-gone": _StatusLook("yellow", N_("Needs connecting again")),
    "unreadable": _StatusLook("danger", N_("Its config cannot be read")),
}


class _Proposal(NamedTuple):
    """What the user is asked to agree to before a host is connected or disconnected."""

    plan: connections.Plan
    # The workspaces found in the logs if agreeing would also start recording, and otherwise None.
    found: list[FoundWorkspace] | None


def _make_proposal(memory: Memory, host: str, connect: bool) -> _Proposal:
    starts_recording = connect and not memory.settings.recording
    plan = connections.plan(memory.folders, host, connect=connect)
    found = found_workspaces(memory) if starts_recording else None
    return _Proposal(plan, found)


class _HostRow(Setting):
    """A host's name, the state of its connection, and a button that connects or disconnects it."""

    def __init__(self, section: "AgentsSection", host: str) -> None:
        self._section = section
        self._host = host
        self._is_connected = False
        self._dot = IconLabel("circle-fill", size=8)
        self.status = Label(size=CONTROL_FONT_PX, tone="secondary")
        self.button = Button(_("Connect…"), on_click=self._toggle_connection)
        self.button.setMinimumWidth(104)
        controls: list[Part] = [self._dot, self.status, 4, self.button]
        super().__init__(host_name(host), "", *controls)

    def show_connection(self, connection: connections.Connection) -> None:
        look = STATUS_LOOKS[connection.state]
        self._dot.set_icon("circle-fill", look.tone)
        self.status.setText(_(look.text))

        if connection.problem:
            self.set_description(connection.problem.reason)
        else:
            self.set_description(short_path(connection.path, self._section.state.folders.home))

        self._is_connected = connection.state == "connected"
        if self._is_connected:
            self.button.setText(_("Disconnect…"))
            self.button.setAccessibleName(_("Disconnect {host}").format(host=connection.label))
        else:
            self.button.setText(_("Connect…"))
            self.button.setAccessibleName(_("Connect {host}").format(host=connection.label))

    def _toggle_connection(self) -> None:
        self._section.ask_to_connect(self._host, connect=not self._is_connected)


class AgentsSection(Section):
    """A row for each host that can be connected."""

    def build_parts(self) -> list[Part]:
        introduction = _(
            "A connected agent can search and pin in its own workspace's memory, and read the brains linked to it."
        )
        self.hosts = {host: _HostRow(self, host) for host in CONNECTABLE_HOSTS}
        rows = [self.disabled_in_demo(host_row) for host_row in self.hosts.values()]
        return [
            Label(introduction, BODY_FONT_PX, "secondary", wrap=True),
            Group(_("Hosts"), *rows),
        ]

    def refresh(self) -> None:
        if not self.state.demo:
            self.bridge.read(self, lambda memory: connections.connections(memory.folders), self._show_connections)

    def ask_to_connect(self, host: str, connect: bool) -> None:
        """Show what connecting or disconnecting the host will change, and do it if the user agrees."""
        self.bridge.read(self, partial(_make_proposal, host=host, connect=connect), self._review, key="plan")

    def _show_connections(self, host_connections: list[connections.Connection]) -> None:
        for connection in host_connections:
            self.hosts[connection.host].show_connection(connection)

    def _review(self, proposal: _Proposal) -> None:
        def choose_workspaces() -> None:
            dialog.reject()
            self.page.shell.show_page("welcome")

        plan = proposal.plan
        body: list[Part] = [Details(plan.description, max_height=230, mono=plan.connects)]
        if proposal.found is not None:
            body += _recording_notice(proposal.found, on_leave_out=choose_workspaces)
            body.append(self._place_of_brains_label())

        if plan.connects:
            title = _("Connect {host}").format(host=host_name(plan.host))
            action = _("Connect")
        else:
            title = _("Disconnect {host}").format(host=host_name(plan.host))
            action = _("Disconnect")
        dialog = open_review_dialog(self.page, title, *body, action=action, on_yes=partial(self._apply, plan))

    def _place_of_brains_label(self) -> Label:
        folders = self.state.folders
        in_projects = not self.state.settings.brains_in_data_folder
        text = describe_place_of_brains(short_path(str(folders.data), folders.home), in_projects=in_projects)
        return Label(text, BODY_FONT_PX, "secondary", wrap=True)

    def _apply(self, plan: connections.Plan) -> None:
        if plan.connects:
            template = _("Connected. Restart {host}, then ask it about an earlier conversation.")
        else:
            template = _("Disconnected. {host} drops the tools when it restarts.")
        notice = template.format(host=host_name(plan.host))
        self.bridge.write(
            self,
            lambda memory: connections.apply(memory, plan),
            lambda _result: self.page.shell.notify(notice),
        )


def _recording_notice(found: list[FoundWorkspace], on_leave_out: Callable[[], object]) -> list[Part]:
    """Return the part of the dialog that says that recording will start, and in which workspaces."""
    text = _("Conversations in {hosts} will be recorded on this computer, earlier ones too.")
    parts: list[Part] = [Label(text.format(hosts=all_hosts()), BODY_FONT_PX, "secondary", wrap=True)]
    recorded = [workspace for workspace in found if not workspace.skipped]
    if recorded:
        lines = [join_with_dots(workspace.path, sessions_text(workspace.sessions)) for workspace in recorded]
        leave_out = Button(_("Leave some out first…"), kind="link", on_click=on_leave_out)
        parts.append(Details("\n".join(lines), max_height=120))
        parts.append(row(leave_out, STRETCH))
    return parts
