"""Brings the event log and the cache up to date with a workspace's note files."""

from app.core.errors import Problem
from app.core.store import passages
from app.core.store.catalog.items import Item
from app.core.store.catalog.state import NoteTraits
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.text.tags import hashtags
from app.core.tree import events, places, stamps
from app.core.tree.fading import find_faded
from app.core.tree.notes import FILE_PREFIX
from app.core.tree.scanning import MAX_PROBLEMS_PER_FILE, Scan, ScannedNote


def index_notes(store: Store, transaction: Transaction, workspace: Workspace) -> Scan:
    """Scan the workspace's notes, log what has changed about them, and update the cache. Returns the scan."""
    transaction.brain(workspace)  # prepares the brain for writing
    places.remove_leftovers(workspace)
    scan = Scan(store, workspace)
    if workspace.records:
        _log_changes(scan)
    _cache_notes(transaction, scan)
    # Cleanup stores a problem for each faded note that it cannot archive. Finding those notes is slow, so it is
    # repeated here only if there are stored problems to bring up to date.
    had_problems = bool(transaction.catalog.problems.in_note_files([workspace.id]))
    cache_problems(transaction, scan, find_faded(scan).problems if had_problems else [])
    stamps.mark_indexed(store, workspace, scan.stamp)
    announce_change(transaction, workspace)
    return scan


def announce_change(transaction: Transaction, workspace: Workspace) -> None:
    """Make open windows reload the workspace."""
    transaction.catalog.state.renew_revision(workspace.id)


def cache_problems(transaction: Transaction, scan: Scan, faded_problems: list[Problem]) -> None:
    """Replace the stored problems with the workspace's note files by those of this scan and of its faded notes."""
    problems_by_path = _group_by_path(scan.problems())
    for path, faded in _group_by_path(faded_problems).items():
        problems_by_path.setdefault(path, []).extend(faded[:MAX_PROBLEMS_PER_FILE])

    table = transaction.catalog.problems
    table.remove_in_note_files(scan.workspace.id)
    # The table holds one problem for each path, so the reasons become the lines of one.
    for path, problems in problems_by_path.items():
        reason = "\n".join(problem.reason for problem in problems)
        remedy = " ".join(dict.fromkeys(problem.remedy for problem in problems))
        table.put(scan.workspace.id, Problem(path, reason, remedy))


def _group_by_path(problems: list[Problem]) -> dict[str, list[Problem]]:
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.path, []).append(problem)
    return groups


def remove_notes(transaction: Transaction, workspace: Workspace, items: list[Item]) -> None:
    """Remove these notes from the cache."""
    for item in items:
        transaction.remove_item(workspace, item)
        transaction.catalog.note_traits.remove(workspace.id, item.id)


def _log_changes(scan: Scan) -> None:
    new_events = scan.unlogged_events()
    events.append(scan.store, scan.workspace, new_events)
    for event in new_events:
        scan.histories.setdefault(event.id, []).append(event)


def _cache_notes(transaction: Transaction, scan: Scan) -> None:
    """Store the notes that are new or changed, and remove those that are gone."""
    catalog = transaction.catalog
    brain = scan.workspace.id
    cached_items = {item.id: item for item in catalog.items.notes([brain])}
    cached_traits = catalog.note_traits.of_brain(brain)
    for id, note in scan.notes.items():
        _put_item_if_changed(transaction, scan, note, cached_items.get(id))
        traits = _traits_of(note)
        if traits != cached_traits.get(id):
            catalog.note_traits.put(brain, id, traits)
    gone_items = [item for id, item in cached_items.items() if id not in scan.notes]
    remove_notes(transaction, scan.workspace, gone_items)
    transaction.vectors.remove_unlisted(scan.workspace.ids, ["note"])


def _put_item_if_changed(transaction: Transaction, scan: Scan, note: ScannedNote, cached: Item | None) -> None:
    section = note.section
    file = FILE_PREFIX + (note.archived.archive_file if note.archived else note.file)
    body = section.body or section.title
    time = _time_written(scan, note.id, cached)
    if cached and (cached.file, cached.title, cached.body, cached.start) == (file, section.title, body, time):
        return
    tags = hashtags(f"{section.title}\n{section.body}")
    item = Item(
        number=0,
        brain=scan.workspace.id,
        kind="note",
        id=note.id,
        file=file,
        title=section.title,
        start=time,
        end=time,
        chars=len(body),
        tags=list(dict.fromkeys(tags)),
        body=body,
    )
    transaction.put_item(scan.workspace, item, passages.of_pin_or_note(item))


def _time_written(scan: Scan, id: str, cached: Item | None) -> int:
    """Return when the note was added or last edited. The logs may not know, since a muted workspace logs nothing."""
    for event in reversed(scan.histories.get(id, ())):
        if event.event in ("seen", "edit"):
            return event.time
    return cached.start if cached else scan.store.clock.now()


def _traits_of(note: ScannedNote) -> NoteTraits:
    section = note.section
    return NoteTraits(
        priority=section.priority,
        ttl=note.ttl,
        type=section.fields.get("type", ""),
        pack=section.fields.get("pack", ""),
        has_default_ttl=note.has_default_ttl,
    )
