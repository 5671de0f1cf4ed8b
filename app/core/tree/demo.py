"""The demo's notes."""

from collections.abc import Sequence

from msgspec import Struct

from app.core.clock import DAY_MS
from app.core.store.store import Store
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


def plant(store: Store, workspace: Workspace, notes: Sequence[DemoNote]) -> None:
    """Opt the workspace in, and give it these notes with their history of use."""
    texts = [
        composing.compose(composing.heading(note.priority, note.title), composing.comment({"ttl": note.ttl}), note.text)
        for note in notes
    ]
    workspace = store.placement.registered(workspace)
    now = store.clock.now()
    history = []
    places.UsersFolder(store, workspace).write(places.MAIN_FILE, "\n".join(texts), None)
    for note, seen in zip(notes, Scan(store, workspace).news(), strict=True):
        seen.time = now - note.days_ago * DAY_MS
        history += [seen, *(NoteEvent(seen.id, now - days_ago * DAY_MS, "use") for days_ago in note.uses)]
    with store.writing() as transaction:
        transaction.brain(workspace)
        events.append(store, workspace, history)
        cleanup(store, agents.init(store, workspace))
