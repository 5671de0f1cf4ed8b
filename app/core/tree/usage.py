"""Using, confirming and restoring a note. Each brings an archived one back."""

from collections.abc import Sequence

from app.core.access import require_recording
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.core.tree import confidence, editing, events
from app.core.tree.events import NoteEvent, NoteEventKind
from app.core.tree.notes import NoteInfo, describe_items, find_note, missing
from app.core.tree.scanning import Scan, announce


def use(memory: Memory, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """`workspaces` are those whose brains the caller may see."""
    return _record(memory, workspaces, id, "use")


def confirm(memory: Memory, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """For a person only."""
    return _record(memory, workspaces, id, "confirm")


def restore(memory: Memory, workspaces: Sequence[Workspace], id: str) -> NoteInfo:
    """A note that is neither archived nor about to be stays as it is."""
    return _record(memory, workspaces, id, "restore")


def _record(memory: Memory, workspaces: Sequence[Workspace], id: str, kind: NoteEventKind) -> NoteInfo:
    with memory.writing() as transaction:
        item = find_note(memory, workspaces, id)
        owner = memory.owner(item)
        (note,) = describe_items(memory, [item])
        require_recording(owner)
        if note.archived:
            editing.change(memory, owner, lambda notes: strengthen(notes, item.id, kind))
        elif kind != "restore" or note.stage == "soil":
            events.append(memory, owner, [NoteEvent(item.id, memory.clock.now(), kind)])
            announce(transaction, owner)
        return describe_items(memory, [find_note(memory, [owner], item.id)])[0]


def strengthen(notes: Scan, id: str, kind: NoteEventKind) -> None:
    if not (found := notes.notes.get(id)):
        raise missing(id)
    memory = notes.memory
    time = notes.time_for(id)
    news = [NoteEvent(id, time, kind)]
    if found.entry:
        editing.put_back(notes, found.entry)
        # Logged as present, it keeps its id even beside an equal note.
        news.append(NoteEvent(id, time, "move", note=found.fingerprint))
    if found.entry or confidence.standing(notes.histories[id], memory.settings.tree, memory.clock).shelved:
        news += [] if kind == "restore" else [NoteEvent(id, time, "restore")]
    events.append(memory, notes.workspace, news)
