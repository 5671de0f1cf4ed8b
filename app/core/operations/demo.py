"""Builds the demo: a home folder of invented conversations, pins and notes, which are recorded like real ones.

The content comes from the files in `resources/demo/`, one for each workspace.
"""

from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from app.core.clock import DAY_MS, Clock
from app.core.hosts import dsh
from app.core.hosts.dsh.writer import DshWriter
from app.core.operations import brains, pins
from app.core.operations.access import Scope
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
MINUTE_MS = 60_000
# The time between two events of a session.
EVENT_INTERVAL_MS = 70_000
# Today's sessions start this much earlier, so that they have ended by the time the demo is built.
SESSION_LENGTH_MS = 15 * MINUTE_MS


class _ToolCall(Struct):
    """A call of a tool, with its result."""

    name: str
    arguments: dict[str, Any]
    output: str


class _Turn(Struct):
    """A message of the user, and the assistant's answer."""

    user: str
    assistant: str
    reasoning: str = ""
    tools: list[_ToolCall] = []
    # The share of the context window that is in use after this turn.
    pressure: float = 0.1
    # Whether the host compacts the conversation after this turn.
    compaction: bool = False


class _Session(Struct, rename="camel"):
    """An invented conversation."""

    title: str
    days_ago: int
    # The local time at which it starts, as in "14:30".
    at: str
    turns: list[_Turn]


class _Pin(Struct, rename="camel"):
    """An invented pin."""

    text: str
    tags: list[str]
    days_ago: int


class _Note(Struct, rename="camel"):
    """An invented note of the memory tree."""

    title: str
    priority: str
    ttl: str
    text: str
    days_ago: int
    # How many days ago each use of the note was.
    uses: list[int] = []


class _DemoFile(Struct):
    """The content of one workspace."""

    # The workspace's folder, relative to the home folder.
    workspace: str
    sessions: list[_Session]
    pins: list[_Pin] = []
    notes: list[_Note] = []


def fill_demo(memory: Memory) -> str:
    """Fill the home folder of `memory` with the demo. Returns the workspace to start in, which has the most packs."""
    build_demo(memory.folders.home, memory.clock)
    largest = max(status(memory).workspaces, key=lambda workspace: workspace.packs)
    return largest.path


def build_demo(home: Path, clock: Clock) -> Folders:
    """Build the demo in `home`, and return the product's folders there."""
    folders = Folders.inside(home.resolve())
    paths = sorted(resource("demo").glob("*.json"))
    contents = [msgspec.json.decode(path.read_bytes(), type=_DemoFile) for path in paths]
    with Memory(folders, clock) as memory:
        store = memory.store
        for workspace_index, content in enumerate(contents):
            (folders.home / content.workspace).mkdir(parents=True)
            for session_index, session in enumerate(content.sessions):
                session_id = f"demo-{workspace_index}-{session_index}"
                _write_host_log(folders, clock, content.workspace, session_id, session)
        sync(memory)
        for content in contents:
            workspace = store.placement.find_workspace(folders.home / content.workspace)
            _add_pins(store, workspace, content.pins)
            _add_notes(store, workspace, content.notes)
        for content in contents[::2]:
            scope = Scope(str(folders.home / content.workspace))
            brains.set_link(memory, scope, str(folders.home / SHARED_BRAIN), linked=True)
    return folders


def _write_host_log(folders: Folders, clock: Clock, workspace: str, session_id: str, session: _Session) -> None:
    """Write the session as the dsh host would have logged it."""
    start = _start_time(session, clock)
    log = DshWriter(folders.home / dsh.HOST.root_location.default, folders.home / workspace, session_id, start)
    log.step = EVENT_INTERVAL_MS
    for turn in session.turns:
        log.user(turn.user)
        for tool in turn.tools:
            call = log.call(tool.name, tool.arguments)
            log.result(call, tool.output)
        log.assistant(turn.assistant, reasoning=turn.reasoning, pressure=turn.pressure)
        log.event("turn/end")
        if turn.compaction:
            log.event("compaction/end")
    log.event("session/title", title=session.title)


def _start_time(session: _Session, clock: Clock) -> int:
    hours, minutes = session.at.split(":")
    since_midnight_ms = (int(hours) * 60 + int(minutes)) * MINUTE_MS
    midnight = clock.day_start(clock.today() - timedelta(days=session.days_ago))
    if session.days_ago == 0:
        # Today's sessions are scaled into the part of the day that has passed.
        elapsed_ms = clock.now() - midnight
        since_midnight_ms = since_midnight_ms * elapsed_ms // DAY_MS - SESSION_LENGTH_MS
    return midnight + since_midnight_ms


def _add_pins(store: Store, workspace: Workspace, demo_pins: list[_Pin]) -> None:
    with store.writing():
        for pin in demo_pins:
            time = store.clock.now() - pin.days_ago * DAY_MS
            pins.store_pin(store, workspace, pin.text, pin.tags, time)


def _add_notes(store: Store, workspace: Workspace, notes: list[_Note]) -> None:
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


def _markdown_of(note: _Note) -> str:
    heading = composing.heading(note.priority, note.title)
    comment = composing.ttl_comment({"ttl": note.ttl})
    return composing.compose(heading, comment, note.text)
