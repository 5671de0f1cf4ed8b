"""The demo's notes."""

from collections.abc import Sequence

from msgspec import Struct

from app.core.clock import DAY_MS
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.core.tree import agents, composing, events, places
from app.core.tree.cleanup import cleanup
from app.core.tree.events import NoteEvent
from app.core.tree.scanning import Scan


class DemoNote(Struct, rename="camel"):
    title: str
    priority: str
    ttl: str
    text: str
    days_ago: int
    uses: list[int] = []


def plant(memory: Memory, workspace: Workspace, notes: Sequence[DemoNote]) -> None:
    """Opt the workspace in, and give it these notes with their history of use."""
    texts = [
        composing.compose(composing.heading(note.priority, note.title), composing.comment({"ttl": note.ttl}), note.text)
        for note in notes
    ]
    workspace = memory.registered(workspace)
    now = memory.clock.now()
    history = []
    places.UsersFolder(memory, workspace).write(places.MAIN_FILE, "\n".join(texts), None)
    for note, seen in zip(notes, Scan(memory, workspace).news(), strict=True):
        seen.time = now - note.days_ago * DAY_MS
        history += [seen, *(NoteEvent(seen.id, now - days_ago * DAY_MS, "use") for days_ago in note.uses)]
    with memory.writing() as transaction:
        transaction.brain(workspace)
        events.append(memory, workspace, history)
        cleanup(memory, agents.init(memory, workspace))
