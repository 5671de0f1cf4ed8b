"""Issues: open questions of a workspace and its team, whose answers become notes."""

from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.results.tree import IssueInfo, Issues
from app.core.tree import issues


def list_issues(memory: Memory, scope: Scope) -> Issues:
    """Return the issues of the workspace's team, ordered by number."""
    return memory.read(scope, lambda access: issues.list_issues(memory.store, access.own))


def create_issue(memory: Memory, scope: Scope, title: str, body: str = "") -> IssueInfo:
    return memory.change(scope, lambda access: issues.create(memory.store, access.own, title, body))


def close_issue(memory: Memory, scope: Scope, id: int, learnings: str | None) -> IssueInfo:
    """Close an issue. The `learnings` become a note, unless they are None."""
    return memory.change(scope, lambda access: issues.close(memory.store, access.own, id, learnings))
