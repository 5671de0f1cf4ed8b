"""What every host's source gives the rest of the core."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
from msgspec import Struct

from app.core.clock import LATEST_MS
from app.core.records import EventKind

Signal = Literal["title", "pressure", "compaction", "turn-end"]


class UnreadableLog(Exception):
    """The whole log cannot be used. The message says why."""


class LogHeader(Struct, frozen=True):
    session: str
    cwd: str
    """Where the session started; empty if the log does not say."""
    started: int
    subagent: bool = False
    parent: str = ""
    """The session that started a subagent."""


class LogEvent(Struct, gc=False):
    """One thing that happened in a session. Text is as in the log: not yet redacted."""

    kind: EventKind | Signal
    id: str
    """Stays the same when the host rewrites the log. Empty for signals."""
    time: int
    text: str = ""
    name: str = ""
    """The tool of a call; the model of a pressure reading."""
    call_id: str = ""
    arguments: Any = None
    continues: str = ""
    """The id of the message that this text is a further block of."""
    tokens: int = 0
    window: int = 0
    line: int = 0


class Parser(Struct, kw_only=True):
    """Turns a log's lines into events. Its fields are all its state, and are saved with the read position."""

    session: str
    line: int = 0
    """The number of the line being parsed."""
    detail: bool = False
    """Also give reasoning and injected text, which recording has no use for."""

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        """Raises `ValueError` for a bad record."""
        raise NotImplementedError


class Host(ABC):
    host: ClassVar[str]
    label: ClassVar[str]
    root_variable: ClassVar[str]
    root_name: ClassVar[str]
    log_folders: ClassVar[dict[str, int]]
    """Folders under the root, and how many levels below each the logs lie."""
    parser_type: ClassVar[type[Parser]]
    cwd_is_workspace: ClassVar[bool] = False
    """Otherwise a session belongs to the repository around its start folder."""
    forks_share_ids: ClassVar[bool] = False
    """Message ids are unique across sessions, so one seen in an earlier session is a fork's copy."""
    usual_log: ClassVar[str] = ""
    """Where each session has a folder: the name of its log, which wins over any other that can be read."""
    side_file: ClassVar[str] = ""
    """A file under the root that says more about sessions."""

    @abstractmethod
    def pick_logs(self, names: list[str]) -> list[str]:
        """Which of one folder's files to read."""

    @abstractmethod
    def header(self, path: str) -> LogHeader | None:
        """None while too little is written to tell."""

    def start(self, path: str, header: LogHeader) -> Parser | None:
        """A parser for the log's first line, or None if reading must wait."""
        return self.parser_type(session=header.session)

    def side_titles(self, root: Path) -> dict[str, str]:
        """Titles by session, where they are kept outside the log."""
        return {}

    def archived_sessions(self, root: Path) -> set[str]:
        return set()

    def workspace_names(self, root: Path) -> dict[str, str]:
        """What the person calls each folder in the host."""
        return {}

    def resume_arguments(self, session: str) -> list[str] | None:
        """The command that continues a session, where the host has one."""
        return None


def valid_time(ms: float) -> int:
    if not 0 <= ms < LATEST_MS:
        raise ValueError(f"impossible time {ms}")
    return int(ms)


def iso_time(text: str) -> int:
    return valid_time(round(datetime.fromisoformat(text).timestamp() * 1000))


def token_sum(usage: Any, *names: str) -> int:
    """Hosts log a provider's figures as they come, and an odd one must not cost the message beside it."""
    counts = (usage.get(name) for name in names) if isinstance(usage, dict) else ()
    return sum(int(count) for count in counts if isinstance(count, int | float))


def parse_arguments(text: str) -> Any:
    """A tool call's arguments; as text where the model wrote something other than JSON."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return text
