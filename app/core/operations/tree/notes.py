"""Listing, adding, editing, strengthening and archiving notes."""

from collections.abc import Callable, Sequence
from datetime import date

from app.core.operations.access import Access, Requester, Scope
from app.core.operations.memory import Memory
from app.core.results.tree import Cleanup, Draft, NoteInfo, Notes, Sedimented, TreeState
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import cleanup as archiving
from app.core.tree import notes, stamps, usage
from app.core.tree import sediment as writing
from app.core.tree.places import require_tree


def tree_states(memory: Memory, scope: Scope) -> list[TreeState]:
    """Return the state of each tree in the scope. This is quick, and tells whether its notes have changed."""

    def read(access: Access) -> list[TreeState]:
        return [
            TreeState(workspace.path, writable=workspace.records, version=stamps.version(memory.store, workspace))
            for workspace in access.own_or_all()
            if workspace.tree
        ]

    return memory.read(scope, read)


def list_notes(memory: Memory, scope: Scope, day: date | None = None) -> Notes:
    """Return the notes as they stand today, or as they will on a later `day` if none is used until then."""
    return memory.read(scope, lambda access: notes.list_notes(memory.store, _workspaces_with_tree(access), day))


def scan_notes(memory: Memory, scope: Scope) -> Notes:
    """Like `list_notes`, after reading every note file again, whether or not its time has changed."""

    def mark_stale() -> None:
        for workspace in scope.access(memory).own_or_all():
            if workspace.tree:
                stamps.mark_stale(memory.store, workspace)

    memory.store.with_cache_repair(mark_stale)
    result = list_notes(memory, scope)
    result.problems += memory.report.problems
    return result


def sediment(
    memory: Memory,
    requester: Requester,
    content: str,
    *,
    type: str = "knowledge",
    title: str = "",
    priority: str = "",
    by_agent: bool = False,
    pack: str = "",
) -> Sedimented:
    """Add a note to MEMORY.md, or strengthen the note that has this text. What an agent writes is redacted."""

    def add(access: Access) -> Sedimented:
        access.check_may_add()
        with access.writing():
            return writing.sediment(
                memory.store,
                access.own,
                content,
                type=type,
                title=title,
                priority=priority,
                by_agent=by_agent,
                pack=pack,
            )

    return memory.change(requester, add)


def edit_note(memory: Memory, scope: Scope, id: str, shown: Draft, draft: Draft, *, chose_ttl: bool = False) -> None:
    """Change a note to `draft`. Refuses if it is no longer what the person was `shown`.

    A TTL that is only the old priority's default becomes the new one's, unless `chose_ttl` says that they typed it.
    """
    memory.change(scope, lambda access: writing.edit(memory.store, access.own, id, shown, draft, chose_ttl=chose_ttl))


def use_note(memory: Memory, requester: Requester, id: str) -> NoteInfo:
    """Record that a note was used, which raises its confidence."""
    return _record(memory, requester, id, usage.use)


def confirm_note(memory: Memory, scope: Scope, id: str) -> NoteInfo:
    """Record that a person says the note still holds."""
    return _record(memory, scope, id, usage.confirm)


def restore_note(memory: Memory, scope: Scope, id: str) -> NoteInfo:
    """Bring a note back from the archive."""
    return _record(memory, scope, id, usage.restore)


def archive_note(memory: Memory, scope: Scope, id: str) -> NoteInfo:
    """Move one of the workspace's own notes to the archive now, whatever its priority and confidence."""

    def archive(access: Access) -> NoteInfo:
        return archiving.archive_now(memory.store, access.own, access.note_owners(), id)

    return memory.change(scope, archive)


def cleanup(memory: Memory, scope: Scope, *, dry_run: bool = False) -> Cleanup:
    """Move the notes that have faded to the archive. A scope of all workspaces skips the muted ones."""
    result = Cleanup(archived=[], titles=[])

    def archive(access: Access) -> None:
        for workspace in _workspaces_with_tree(access):
            if workspace.records or access.workspace:
                done = archiving.cleanup(memory.store, workspace, dry_run=dry_run)
                result.archived += done.archived
                result.titles += done.titles
                result.problems += done.problems

    memory.change(scope, archive)
    return result


def _record(
    memory: Memory, requester: Requester, id: str, record: Callable[[Store, Sequence[Workspace], str], NoteInfo]
) -> NoteInfo:
    def change(access: Access) -> NoteInfo:
        owners = access.note_owners()
        with access.writing():
            return record(memory.store, owners, id)

    return memory.change(requester, change)


def _workspaces_with_tree(access: Access) -> list[Workspace]:
    """Return the workspaces in the scope that have a tree. A scope of one workspace must have one."""
    if access.workspace:
        require_tree(access.workspace)
    return [workspace for workspace in access.own_or_all() if workspace.tree]
