"""Using, confirming and restoring a note. Each brings an archived one back."""

from collections.abc import Sequence

from app.core.results.tree import NoteEventKind, NoteInfo
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.tree import confidence, editing, events
from app.core.tree.events import NoteEvent
from app.core.tree.notes import describe_items, find_note, missing
from app.core.tree.scanning import Scan, announce


def use(store: Store, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """`workspaces` are those whose brains the caller may see."""
    return _record(store, workspaces, id, "use")


def confirm(store: Store, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """For a person only."""
    return _record(store, workspaces, id, "confirm")


def restore(store: Store, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """A note that is neither archived nor about to be stays as it is."""
    return _record(store, workspaces, id, "restore")


def _record(store: Store, workspaces: Sequence[Workspace], id: str, kind: NoteEventKind) -> NoteInfo:
    with store.writing() as transaction:
        item = find_note(store.catalog, workspaces, id)
        owner = store.registry.owner(item.brain)
        (note,) = describe_items(store, [item])
        require_recording(owner)
        if note.archived:
            editing.change(store, owner, lambda notes: strengthen(notes, item.id, kind))
        elif kind != "restore" or note.stage == "soil":
            events.append(store, owner, [NoteEvent(item.id, store.clock.now(), kind)])
            announce(transaction, owner)
        return describe_items(store, [find_note(store.catalog, [owner], item.id)])[0]


def strengthen(notes: Scan, id: str, kind: NoteEventKind) -> None:
    if not (found := notes.notes.get(id)):
        raise missing(id)
    store = notes.store
    time = notes.time_for(id)
    news = [NoteEvent(id, time, kind)]
    if found.entry:
        editing.put_back(notes, found.entry)
        # Logged as present, it keeps its id even beside an equal note.
        news.append(NoteEvent(id, time, "move", note=found.fingerprint))
    if found.entry or confidence.standing(notes.histories[id], store.settings.tree, store.clock).shelved:
        news += [] if kind == "restore" else [NoteEvent(id, time, "restore")]
    events.append(store, notes.workspace, news)
