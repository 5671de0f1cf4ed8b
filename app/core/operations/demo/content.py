"""What the files in `resources/demo/` hold."""

from typing import Any

from msgspec import Struct


class DemoToolCall(Struct):
    """A call of a tool, with its result."""

    name: str
    arguments: dict[str, Any]
    output: str


class DemoStep(Struct, rename="camel"):
    """A shell command with its result or, with a `file`, the replacement of a text in that file."""

    command: str = ""
    output: str = ""
    exit_code: int = 0
    file: str = ""
    old: str = ""
    new: str = ""


class DemoTurn(Struct):
    """A message of the user, and the assistant's answer."""

    user: str
    assistant: str
    reasoning: str = ""
    work: list[DemoStep] = []
    # Only a session of DSH has these.
    tools: list[DemoToolCall] = []
    # The share of the context window that is in use after this turn.
    pressure: float = 0.1
    # Whether the host compacts the conversation after this turn.
    compaction: bool = False


class DemoSession(Struct, rename="camel"):
    """An invented conversation."""

    title: str
    days_ago: int
    # The local time at which it starts, as in "14:30".
    at: str
    turns: list[DemoTurn]
    # The git branch. A session with one is Claude Code's, because DSH logs none.
    branch: str = ""


class DemoPin(Struct, rename="camel"):
    """An invented pin."""

    text: str
    tags: list[str]
    days_ago: int


class DemoNote(Struct, rename="camel"):
    """An invented note of the memory tree."""

    title: str
    priority: str
    ttl: str
    text: str
    days_ago: int
    # How many days ago each use of the note was.
    uses: list[int] = []


class DemoFile(Struct):
    """The content of one workspace."""

    # The workspace's folder, relative to the home folder.
    workspace: str
    sessions: list[DemoSession]
    pins: list[DemoPin] = []
    notes: list[DemoNote] = []
