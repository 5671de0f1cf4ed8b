"""The rows of the graph's drawer."""

from typing import Literal, NamedTuple

from app.core.i18n import _
from app.core.results import SessionCard
from app.models.arrangement import Arrangement, Branch, session_key
from app.models.wording import dotted


class DrawerRow(NamedTuple):
    kind: Literal["workspace", "tools", "session", "more", "hidden"]
    """`tools` heads a workspace's sessions, `more` stands for the rest of them, and `hidden` heads the hidden."""
    branch: Branch
    session: SessionCard | None = None
    is_on: bool = False
    """A workspace is expanded, a session checked."""
    is_current: bool = False
    left_out: int = 0

    @property
    def path(self) -> str:
        return self.branch.workspace.path

    def key(self) -> tuple[str, str, str]:
        return self.kind, self.path, session_key(self.session) if self.session else ""

    def counts(self) -> str:
        return f"{len(self.branch.checked)}/{len(self.branch.sessions)}"

    def spoken(self) -> str:
        if self.session:
            return dotted(self.session.title, _("checked") if self.is_on else _("not checked"))
        if self.kind == "more":
            return _("Show {count:,} more").format(count=self.left_out)
        if self.kind != "workspace":
            return _("Sessions") if self.kind == "tools" else _("Hidden")
        marks = (_("Current") if self.is_current else "", _("Hidden") if self.branch.hidden else "")
        return dotted(self.branch.workspace.name, self.counts(), *marks)


def drawer_rows(arrangement: Arrangement) -> list[DrawerRow]:
    rows = []
    has_heading = False
    for branch in sorted(arrangement.branches.values(), key=lambda branch: branch.hidden):
        path = branch.workspace.path
        if branch.hidden and not has_heading:
            has_heading = True
            rows.append(DrawerRow("hidden", branch))
        rows.append(DrawerRow("workspace", branch, None, arrangement.is_expanded(path), path == arrangement.current))
        if rows[-1].is_on:
            rows.append(DrawerRow("tools", branch))
            listed = arrangement.listed(path)
            rows += [DrawerRow("session", branch, s, session_key(s) in branch.checked) for s in listed]
            if left_out := len(branch.sessions) - len(listed):
                rows.append(DrawerRow("more", branch, left_out=left_out))
    return rows
