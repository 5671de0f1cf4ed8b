"""A home folder of invented conversations, recorded like real ones."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from app.core.clock import DAY_MS, Clock
from app.core.hosts.dsh import Dsh
from app.core.hosts.dsh_writer import DshWriter
from app.core.operations import brains, pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.recording import sync
from app.core.operations.status import status
from app.core.resources import resource
from app.core.system.folders import Folders
from app.core.tree.demo import DemoNote, plant

SHARED_BRAIN = "通用经验"
HOUR_MS = 3_600_000


class _Tool(Struct):
    name: str
    arguments: dict[str, Any]
    output: str


class _Turn(Struct):
    user: str
    assistant: str
    reasoning: str = ""
    tools: list[_Tool] = []
    pressure: float = 0.1
    compaction: bool = False


class _Session(Struct, rename="camel"):
    title: str
    days_ago: int
    at: str
    turns: list[_Turn]


class _Pin(Struct, rename="camel"):
    text: str
    tags: list[str]
    days_ago: int


class _Workspace(Struct):
    workspace: str
    sessions: list[_Session]
    pins: list[_Pin] = []
    notes: list[DemoNote] = []


def fill_demo(memory: Memory) -> str:
    """Fill the home folder of `memory` with the demo. Returns the workspace to start in."""
    build_demo(memory.folders.home)
    return max(status(memory).workspaces, key=lambda workspace: workspace.packs).path


def build_demo(home: Path) -> Folders:
    folders = Folders.inside(home.resolve())
    invented = [
        msgspec.json.decode(path.read_bytes(), type=_Workspace) for path in sorted(resource("demo").glob("*.json"))
    ]
    with Memory(folders) as memory:
        store = memory.store
        for index, content in enumerate(invented):
            (folders.home / content.workspace).mkdir(parents=True)
            for number, session in enumerate(content.sessions):
                _write_log(folders, store.clock, content.workspace, f"demo-{index}-{number}", session)
        sync(memory)
        for content in invented:
            workspace = store.placement.find_workspace(folders.home / content.workspace)
            with store.writing():
                for pin in content.pins:
                    pins.store_pin(store, workspace, pin.text, pin.tags, store.clock.now() - pin.days_ago * DAY_MS)
            plant(store, workspace, content.notes)
        for content in invented[::2]:
            brains.set_link(
                memory, Scope(str(folders.home / content.workspace)), str(folders.home / SHARED_BRAIN), linked=True
            )
    return folders


def _write_log(folders: Folders, clock: Clock, workspace: str, id: str, session: _Session) -> None:
    hours, minutes = map(int, session.at.split(":"))
    midnight = clock.day_start(clock.today() - timedelta(days=session.days_ago))
    since_midnight = (hours * 60 + minutes) * 60_000
    if session.days_ago == 0:  # squeezed into the part of today that has passed
        since_midnight = since_midnight * (clock.now() - midnight) // DAY_MS - HOUR_MS // 4
    log = DshWriter(folders.home / Dsh.root_name, folders.home / workspace, id, midnight + since_midnight)
    log.step = 70_000
    for turn in session.turns:
        log.user(turn.user)
        for tool in turn.tools:
            log.result(log.call(tool.name, tool.arguments), tool.output)
        log.assistant(turn.assistant, reasoning=turn.reasoning, pressure=turn.pressure)
        log.event("turn/end")
        if turn.compaction:
            log.event("compaction/end")
    log.event("session/title", title=session.title)
