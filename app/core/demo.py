"""A home folder of invented conversations, recorded like real ones."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from app.core import access, pins
from app.core.clock import DAY_MS, Clock
from app.core.hosts.dsh import Dsh
from app.core.hosts.dsh_writer import DshWriter
from app.core.memory import Memory
from app.core.recording.consent import start_recording
from app.core.recording.recorder import Recorder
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


def build_demo(home: Path) -> Folders:
    folders = Folders.inside(home.resolve())
    invented = [
        msgspec.json.decode(path.read_bytes(), type=_Workspace) for path in sorted(resource("demo").glob("*.json"))
    ]
    with Memory(folders) as memory:
        for index, content in enumerate(invented):
            (folders.home / content.workspace).mkdir(parents=True)
            for number, session in enumerate(content.sessions):
                _write_log(folders, memory.clock, content.workspace, f"demo-{index}-{number}", session)
        start_recording(memory)
        Recorder(memory).catch_up(thorough=True)
        for content in invented:
            workspace = memory.workspace(folders.home / content.workspace)
            with memory.writing():
                for pin in content.pins:
                    pins.add_pin(memory, workspace, pin.text, pin.tags, memory.clock.now() - pin.days_ago * DAY_MS)
            plant(memory, workspace, content.notes)
        shared = memory.workspace(folders.home / SHARED_BRAIN)
        for content in invented[::2]:
            access.set_link(memory, memory.workspace(folders.home / content.workspace), shared, True)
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
