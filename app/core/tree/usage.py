"""Records that a note was used, confirmed or restored. Each of these brings an archived note back.

The `workspaces` that these functions take are those whose brains the caller may see.
"""

from collections.abc import Sequence

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import NoteEventKind, NoteInfo
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.tree import confidence, editing, events, indexing, places, stamps
from app.core.tree.events import NoteEvent
from app.core.tree.notes import describe_items, find_note, unknown_note_error
from app.core.tree.scanning import Scan


def use(store: Store, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """Raise the note's confidence by the boost for a use."""
    return _record(store, workspaces, id, "use")


def confirm(store: Store, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """Give the note the confidence of a confirmed one. Only a person may do this, never an agent."""
    return _record(store, workspaces, id, "confirm")


def restore(store: Store, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """Restore a note that is archived or about to be. Any other note stays as it is."""
    return _record(store, workspaces, id, "restore")


def _record(store: Store, workspaces: Sequence[Workspace], id: str, kind: NoteEventKind) -> NoteInfo:
    """Log the event, and return the note as it stands afterwards."""
    with store.writing() as transaction:
        item = find_note(store.catalog, workspaces, id)
        owner = store.registry.owner(item.brain)
        (note,) = describe_items(store, [item])
        require_recording(owner)
        if note.archived:
            editing.change(store, owner, lambda scan: strengthen(scan, item.id, kind))
        # A note in the stage "soil" that is not archived has faded, and is due for the archive.
        elif kind != "restore" or note.stage == "soil":
            events.append(store, owner, [NoteEvent(item.id, store.clock.now(), kind)])
            if note.stage == "soil":  # a problem may still say that it has faded
                stamps.mark_stale(store, owner)
            indexing.announce_change(transaction, owner)
        updated_item = find_note(store.catalog, [owner], item.id)
        (updated_note,) = describe_items(store, [updated_item])
        return updated_note


def strengthen(scan: Scan, id: str, kind: NoteEventKind) -> None:
    """Log an event for a note, and restore the note if it is archived. Call this within `editing.change`."""
    note = scan.notes.get(id)
    if not note:
        raise unknown_note_error(id)
    if kind == "restore" and places.is_in_archive(note.file):
        message = _("This note is in {path}, which is a file of your own. Move it out of the archive by hand.")
        raise UserError(message.format(path=scan.folder.root / note.file))
    store = scan.store
    time = scan.next_event_time(id)
    new_events = [NoteEvent(id, time, kind)]
    if note.archived:
        editing.put_back(scan, note.archived)
        # Logging the note as present lets it keep its id, even beside a note with the same text.
        new_events.append(NoteEvent(id, time, "move", note=note.fingerprint))
        was_archived = True
    else:
        was_archived = confidence.latest_standing(scan.histories[id], store.settings.tree, store.clock).shelved
    if was_archived and kind != "restore":
        new_events.append(NoteEvent(id, time, "restore"))
    events.append(store, scan.workspace, new_events)
