"""Connecting hosts, so that their agents can search memory."""

from functools import partial

from app.agent.connect import connections
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recording.consent import found_workspaces
from app.core.results import FoundWorkspace
from app.models.style.theme import BODY, CONTROL, Tone
from app.models.wording import dotted, host_name, sessions_text, short_path
from app.views.common.forms import Group, Setting
from app.views.common.tasks import Details, review
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Part, row


def _plan(memory: Memory, host: str, connects: bool) -> tuple[connections.Plan, list[FoundWorkspace] | None]:
    """With the workspaces found, if a yes would also start recording."""
    starts_recording = connects and not memory.settings.recording
    return connections.plan(memory.folders, host, connect=connects), found_workspaces(
        memory
    ) if starts_recording else None


class _HostRow(Setting):
    def __init__(self, section: "AgentsSection", host: str) -> None:
        self._is_connected = False
        self._state = section.state
        self._dot = IconLabel("circle-fill", size=8)
        self.standing = Label(size=CONTROL, tone="secondary")
        self.button = Button(_("Connect…"), on_click=lambda: section.ask(host, not self._is_connected))
        self.button.setMinimumWidth(104)
        super().__init__(host_name(host), "", self._dot, self.standing, 4, self.button)

    def show_connection(self, connection: connections.Connection) -> None:
        standings: dict[connections.State, tuple[Tone, str]] = {
            "connected": ("green", _("Connected")),
            "not-connected": ("muted", _("Not connected")),
            "not-installed": ("muted", _("Not found here")),
            "command-gone": ("yellow", _("Needs connecting again")),
            "unreadable": ("danger", _("Its config cannot be read")),
        }
        tone, standing = standings[connection.state]
        self._is_connected = connection.state == "connected"
        problem = connection.problem
        self._dot.set_icon("circle-fill", tone)
        self.standing.setText(standing)
        self.explain(problem.reason if problem else short_path(connection.path, self._state.folders.home))
        self.button.setText(_("Disconnect…") if self._is_connected else _("Connect…"))
        name = _("Disconnect {host}") if self._is_connected else _("Connect {host}")
        self.button.setAccessibleName(name.format(host=connection.label))


class AgentsSection(Section):
    def parts(self) -> list[Part]:
        self.hosts = {host: _HostRow(self, host) for host in connections.CONFIGS}
        text = _(
            "A connected agent can search and pin in its own workspace's memory, and read the brains linked to it."
        )
        return [
            Label(text, BODY, "secondary", wrap=True),
            Group(_("Hosts"), *map(self.not_in_demo, self.hosts.values())),
        ]

    def refresh(self) -> None:
        if not self.state.demo:
            self.bridge.read(self, lambda memory: connections.connections(memory.folders), self._show)

    def ask(self, host: str, connects: bool) -> None:
        self.bridge.read(self, partial(_plan, host=host, connects=connects), self._review, key="plan")

    def _show(self, connections: list[connections.Connection]) -> None:
        for connection in connections:
            self.hosts[connection.host].show_connection(connection)

    def _review(self, answer: tuple[connections.Plan, list[FoundWorkspace] | None]) -> None:
        def choose_workspaces() -> None:
            dialog.reject()
            self.page.shell.show_page("welcome")

        plan, found = answer
        body: list[Part] = [Details(plan.description, 230, mono=plan.connects)]
        if found is not None:
            text = _("Conversations in DSH, Claude Code and Codex will be recorded on this computer, earlier ones too.")
            body.append(Label(text, BODY, "secondary", wrap=True))
            if lines := [dotted(w.path, sessions_text(w.sessions)) for w in found if not w.skipped]:
                leave_out = Button(_("Leave some out first…"), kind="link", on_click=choose_workspaces)
                body += [Details("\n".join(lines), 120), row(leave_out, STRETCH)]
        title, action = (
            (_("Connect {host}"), _("Connect")) if plan.connects else (_("Disconnect {host}"), _("Disconnect"))
        )
        title = title.format(host=host_name(plan.host))
        dialog = review(self.page, title, *body, action=action, on_yes=partial(self._apply, plan))

    def _apply(self, plan: connections.Plan) -> None:
        text = (
            _("Connected. Restart {host}, then ask it about an earlier conversation.")
            if plan.connects
            else _("Disconnected. {host} drops the tools when it restarts.")
        ).format(host=host_name(plan.host))
        self.bridge.write(
            self, lambda memory: connections.apply(memory, plan), lambda _none: self.page.shell.notify(text)
        )
