"""The Agents section of the settings: which hosts are recorded, and which are connected so that they can search."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt

from app.agent.connect import connections
from app.core.hosts import HOSTS
from app.core.i18n import _, ngettext
from app.core.operations.host_names import all_hosts, name_hosts
from app.core.operations.memory import Memory
from app.core.operations.recording import describe_place_of_brains, found_workspaces, new_hosts
from app.core.results import FoundWorkspace
from app.models.style.theme import BODY_FONT_PX
from app.models.wording import host_name, join_with_dots, sessions_text, short_path
from app.views.common.forms import Group
from app.views.common.host_consent import review_new_hosts, save_answers, workspace_lines
from app.views.common.tasks import Details, open_review_dialog
from app.views.settings.host_row import HostRow
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, clear, column, row


class _Survey(NamedTuple):
    """What is known about the hosts on this computer."""

    # By id, for each host that can be connected.
    connections: dict[str, connections.Connection]
    # The ids of the hosts that are installed or have files here.
    present: list[str]


class _Proposal(NamedTuple):
    """What the user is asked to agree to before a host is connected or disconnected."""

    plan: connections.Plan
    # The hosts that came with an update and have logs. Connecting any host counts as a yes to them.
    new_hosts: list[str]
    # The workspaces found in the logs. None unless agreeing would also start recording, or record new hosts.
    found: list[FoundWorkspace] | None


def _survey_hosts(memory: Memory) -> _Survey:
    by_host = {connection.host: connection for connection in connections.connections(memory.folders)}
    present = []
    for id, host in HOSTS.items():
        is_installed = id in by_host and by_host[id].state != "not-installed"
        if is_installed or host.root(memory.folders).is_dir():
            present.append(id)
    return _Survey(by_host, present)


def _make_proposal(memory: Memory, host: str, connect: bool) -> _Proposal:
    plan = connections.plan(memory.folders, host, connect=connect)
    hosts = new_hosts(memory) if connect else []
    starts_recording = connect and not memory.settings.recording
    found = found_workspaces(memory) if starts_recording or hosts else None
    return _Proposal(plan, hosts, found)


class AgentsSection(Section):
    """A row for each host. Those that were not found on this computer are folded away."""

    def build_parts(self) -> list[Part]:
        introduction = _(
            "A connected agent can search and pin in its own workspace's memory, and read the brains linked to it."
        )
        self.hosts: dict[str, HostRow] = {}
        self._present: list[str] | None = None
        self._is_unfolded = False
        self._groups = column(spacing=20)
        return [self.not_recording_banner(), Label(introduction, BODY_FONT_PX, "secondary", wrap=True), self._groups]

    def refresh(self) -> None:
        super().refresh()
        if self.state.demo:
            self._show_survey(_Survey({}, present=[]))
        else:
            self.bridge.read(self, _survey_hosts, self._show_survey)

    def ask_to_connect(self, host: str, connect: bool) -> None:
        """Show what connecting or disconnecting the host will change, and do it if the user agrees."""
        self.bridge.read(self, partial(_make_proposal, host=host, connect=connect), self._review, key="plan")

    def _show_survey(self, survey: _Survey) -> None:
        if survey.present != self._present:
            self._present = survey.present
            self._build_groups(survey.present)
        for host, connection in survey.connections.items():
            self.hosts[host].show_connection(connection, self.state.folders.home)
        settings = self.state.settings
        for host, host_row in self.hosts.items():
            # Before recording is started, a host with no answer shows as on, because starting will record it.
            host_row.switch.setChecked(settings.hosts.get(host, not settings.recording))

    def _build_groups(self, present: list[str]) -> None:
        clear(self._groups)
        self.hosts = {host: HostRow(host, on_connect=self.ask_to_connect, on_record=self._record) for host in HOSTS}
        for host_row in self.hosts.values():
            self.disabled_in_demo(host_row)
        present_rows = [self.hosts[host] for host in present]
        other_rows = [host_row for host, host_row in self.hosts.items() if host not in present]
        if not present_rows or not other_rows:
            self._groups.addWidget(Group(_("Hosts"), *self.hosts.values()))
            return
        self._groups.addWidget(Group(_("On this computer"), *present_rows))
        self._add_folded_group(other_rows)

    def _add_folded_group(self, rows: list[HostRow]) -> None:
        def unfold() -> None:
            self._is_unfolded = True
            group.show()
            rows[0].switch.setFocus()
            link.hide()

        template = ngettext("Show {count} other host", "Show {count} other hosts", len(rows))
        link = Button(template.format(count=len(rows)), "caret-down", kind="link", on_click=unfold)
        group = Group(_("Other hosts"), *rows)
        self._groups.addWidget(link, alignment=Qt.AlignmentFlag.AlignLeft)
        self._groups.addWidget(group)
        link.setHidden(self._is_unfolded)
        group.setHidden(not self._is_unfolded)

    def _record(self, host: str, wanted: bool) -> None:
        """Save whether a host is recorded. If turning it on would store its conversations at once, ask first."""
        settings = self.state.settings
        if not wanted or not settings.recording:
            save_answers(self.state, {host: wanted})
            return
        self.hosts[host].switch.setChecked(False)
        if host not in settings.hosts:
            self.bridge.read(self, found_workspaces, partial(review_new_hosts, self.page, [host]), key="plan")
            return
        title = _("Record {hosts}?").format(hosts=host_name(host))
        text = _(
            "Its conversations will be recorded in every workspace that is not muted or left out, "
            "also those from while it was turned off."
        )
        confirm(self.page, title, text, _("Record"), partial(save_answers, self.state, {host: True}))

    def _review(self, proposal: _Proposal) -> None:
        def choose_workspaces() -> None:
            dialog.reject()
            self.page.shell.show_page("welcome")

        plan = proposal.plan
        body: list[Part] = [Details(plan.description, max_height=230, mono=plan.connects)]
        if proposal.new_hosts:
            lines = workspace_lines(self.state, proposal.found or [], proposal.new_hosts)
            body += _new_hosts_notice(proposal.new_hosts, lines)
        elif proposal.found is not None:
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


def _new_hosts_notice(hosts: list[str], workspaces: list[str]) -> list[Part]:
    """Return the part of the dialog that says which further hosts will be recorded, and in which workspaces."""
    text = _("Conversations in {hosts} will be recorded on this computer, earlier ones too.")
    parts: list[Part] = [Label(text.format(hosts=name_hosts(hosts)), BODY_FONT_PX, "secondary", wrap=True)]
    if workspaces:
        parts.append(Details("\n".join(workspaces), max_height=120))
    return parts
