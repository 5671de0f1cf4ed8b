"""Asking whether to record a host, and showing in which workspaces."""

from collections.abc import Collection, Mapping
from functools import partial

from app.core.i18n import _
from app.core.operations.host_names import name_hosts
from app.core.operations.recording import set_hosts_recorded
from app.core.results import FoundWorkspace
from app.models.state import WindowState
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX
from app.models.wording import host_name, hosts_text, join_with_dots
from app.views.common.page import Page
from app.views.common.tasks import Details, open_review_dialog
from app.views.widgets.buttons import CheckBox
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, column, row

# The check boxes of the hosts stand in this many columns.
HOST_COLUMNS = 3
MAX_WORKSPACES_HEIGHT = 160


def save_answers(state: WindowState, answers: Mapping[str, bool]) -> None:
    """Save, by id, whether each of these hosts is recorded."""
    state.bridge.write(state, partial(set_hosts_recorded, answers=answers))


def workspace_lines(state: WindowState, found: list[FoundWorkspace], hosts: Collection[str]) -> list[str]:
    """Return a line for each workspace in which one of these hosts would be recorded."""
    lines = []
    for workspace in found:
        known = state.workspace_at(workspace.path)
        is_left_out = workspace.skipped or (known and known.muted)
        hosts_here = [host for host in workspace.hosts if host in hosts]
        if hosts_here and not is_left_out:
            lines.append(join_with_dots(workspace.path, hosts_text(hosts_here)))
    return lines


def review_new_hosts(page: Page, hosts: list[str], found: list[FoundWorkspace]) -> None:
    """Show where the hosts would be recorded, and save the answer. Of several hosts, some can be unticked."""

    def ticked_hosts() -> list[str]:
        return [host for host in hosts if host not in boxes or boxes[host].isChecked()]

    def describe_workspaces() -> str:
        lines = workspace_lines(page.state, found, ticked_hosts())
        return "\n".join(lines) or _("No workspace would be recorded for now.")

    def show_workspaces() -> None:
        workspaces.setPlainText(describe_workspaces())
        dialog.action_button.setEnabled(bool(ticked_hosts()))

    def agree() -> None:
        ticked = ticked_hosts()
        save_answers(page.state, {host: host in ticked for host in hosts})

    boxes: dict[str, CheckBox] = {}
    body: list[Part] = []
    if len(hosts) > 1:
        boxes = {host: CheckBox(host_name(host), checked=True) for host in hosts}
        body.append(_in_columns(list(boxes.values())))
    explanation = _(
        "Conversations in these workspaces will be recorded, earlier ones too. New workspaces are recorded as well."
    )
    workspaces = Details(describe_workspaces(), max_height=MAX_WORKSPACES_HEIGHT)
    body += [
        Label(explanation, BODY_FONT_PX, "secondary", wrap=True),
        workspaces,
        Label(
            _("To leave a workspace out, add it in Settings → Recording first."), CONTROL_FONT_PX, "muted", wrap=True
        ),
    ]
    title = _("Record {hosts}?").format(hosts=name_hosts(hosts))
    dialog = open_review_dialog(page, title, *body, action=_("Record"), on_yes=agree)
    for box in boxes.values():
        box.clicked.connect(show_workspaces)


def _in_columns(boxes: list[CheckBox]) -> Part:
    columns = [column(*boxes[start::HOST_COLUMNS], STRETCH, spacing=0) for start in range(HOST_COLUMNS)]
    return row(*columns, STRETCH, spacing=24)
