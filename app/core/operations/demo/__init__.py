"""Builds the demo: a home folder of invented conversations, pins and notes, which are recorded like real ones.

The content comes from the files in `resources/demo/`, one for each workspace.
"""

from pathlib import Path

import msgspec

from app.core.clock import DAY_MS, Clock
from app.core.operations import brains, pins
from app.core.operations.access import Scope
from app.core.operations.demo.content import DemoFile, DemoNote, DemoPin
from app.core.operations.demo.logs import write_log
from app.core.operations.memory import Memory
from app.core.operations.recording import sync
from app.core.operations.status import status
from app.core.resources import resource
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system.folders import Folders
from app.core.tree import agents, events, places
from app.core.tree.cleanup import cleanup
from app.core.tree.events import NoteEvent
from app.core.tree.markdown import composing
from app.core.tree.scanning import Scan

# Every second workspace is linked to the brain in this folder. The name means "general lessons".
SHARED_BRAIN = "通用经验"


def fill_demo(memory: Memory) -> str:
    """Fill the home folder of `memory` with the demo. Returns the workspace to start in, which has the most packs."""
    build_demo(memory.folders.home, memory.clock)
    largest = max(status(memory).workspaces, key=lambda workspace: workspace.packs)
    return largest.path


def build_demo(home: Path, clock: Clock) -> Folders:
    """Build the demo in `home`, and return the product's folders there."""
    folders = Folders.inside(home.resolve())
    paths = sorted(resource("demo").glob("*.json"))
    contents = [msgspec.json.decode(path.read_bytes(), type=DemoFile) for path in paths]
    with Memory(folders, clock) as memory:
        store = memory.store
        for workspace_index, content in enumerate(contents):
            (folders.home / content.workspace).mkdir(parents=True)
            for session_index, session in enumerate(content.sessions):
                session_id = f"demo-{workspace_index}-{session_index}"
                write_log(folders.home, clock, folders.home / content.workspace, session_id, session)
        sync(memory)
        for content in contents:
            workspace = store.placement.find_workspace(folders.home / content.workspace)
            _add_pins(store, workspace, content.pins)
            _add_notes(store, workspace, content.notes)
        for content in contents[::2]:
            scope = Scope(str(folders.home / content.workspace))
            brains.set_link(memory, scope, str(folders.home / SHARED_BRAIN), linked=True)
    return folders


def _add_pins(store: Store, workspace: Workspace, demo_pins: list[DemoPin]) -> None:
    with store.writing():
        for pin in demo_pins:
            time = store.clock.now() - pin.days_ago * DAY_MS
            pins.store_pin(store, workspace, pin.text, pin.tags, time)


def _add_notes(store: Store, workspace: Workspace, notes: list[DemoNote]) -> None:
    """Give the workspace a tree with these notes and their history of use, and archive those that have faded."""
    text = "\n".join(_markdown_of(note) for note in notes)
    workspace = store.placement.ensure_registered(workspace)
    places.WorkspaceFolder(store, workspace).write(places.MAIN_FILE, text, expected=None)

    now = store.clock.now()
    seen_events = Scan(store, workspace).unlogged_events()
    history = []
    for note, seen in zip(notes, seen_events, strict=True):
        seen.time = now - note.days_ago * DAY_MS
        history.append(seen)
        history += [NoteEvent(seen.id, now - days_ago * DAY_MS, "use") for days_ago in note.uses]

    with store.writing() as transaction:
        transaction.brain(workspace)  # prepares the brain for writing
        events.append(store, workspace, history)
        workspace = agents.init(store, workspace)
        cleanup(store, workspace)


def _markdown_of(note: DemoNote) -> str:
    heading = composing.heading(note.priority, note.title)
    comment = composing.ttl_comment({"ttl": note.ttl})
    return composing.compose(heading, comment, note.text)
