"""The record in which a host is declared, and what the parser of its logs produces."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from msgspec import Struct

from app.core.errors import is_text
from app.core.hosts.caller_rule import CallerRule
from app.core.hosts.locations import Location, OtherLogs
from app.core.hosts.mcp_config import McpConfig
from app.core.hosts.storage import Storage, log_file
from app.core.i18n import _
from app.core.records import EventKind, Outcome, Tokens
from app.core.system import log
from app.core.system.folders import Folders

# The kinds of events that tell something about a session without being part of its conversation.
# "pressure" is a reading of how full the model's context window is.
# "move" says that the session goes on in the folder that is its `text`, or where it began if that is empty.
# "unknown" stands for a record that holds text and is of a type that the parser does not know. `name` is the type.
# "usage" is one request to the model in `name`. Its `id` is the same in every record, fork and resumed log that has
# the request, and a later event with that id replaces an earlier one.
# "branch" says that the session is on the git branch that is its `text`.
Signal = Literal["title", "pressure", "compaction", "turn-end", "move", "unknown", "usage", "branch"]


class UnreadableLog(Exception):
    """The whole log cannot be used. The message says why."""


class ReaderFailure(UnreadableLog):
    """The code that reads a host's file has raised an error that it does not expect."""

    def __init__(self, error: Exception) -> None:
        # Only the error's type is named, because its message may quote the file.
        text = _("Reading it failed unexpectedly ({cause}). The diagnostic log has the details.")
        super().__init__(text.format(cause=type(error).__name__))
        # The events that were read since the last batch, before the error.
        self.events: list[LogEvent] = []


@contextmanager
def reading_host_file(path: str | Path) -> Iterator[None]:
    """Let only `UnreadableLog`, or an `OSError` that names this path, leave the code that reads a host's file."""
    try:
        yield
    except UnreadableLog:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            error.filename = str(path)
            raise
        log.failure("Reading a host's file failed", error)
        raise ReaderFailure(error) from error


class RemovedWorktree(Struct, frozen=True, kw_only=True):
    """What a log tells of the project of a worktree that its host made, and has removed. Any part may be empty."""

    # The name of the project's folder.
    name: str
    # For a fork, the session that it continues, and the folder that it came from.
    parent_session: str
    parent_folder: str
    origin_url: str
    commit: str


class LogHeader(Struct, frozen=True):
    """What the start of a log says about its session."""

    session: str
    # The folder in which the session started; empty if the log does not say.
    cwd: str
    started: int
    subagent: bool = False
    # For a subagent, the session that started it.
    parent: str = ""
    # True for the part of a session that took place after it moved to `cwd`. See `reading/moves.py`.
    moved: bool = False
    # Set if `cwd` is in a worktree that the host made and has removed.
    removed_worktree: RemovedWorktree | None = None


class LogEvent(Struct, gc=False):
    """One thing that happened in a session. Its text is as in the log, not yet redacted."""

    kind: EventKind | Signal
    # Stays the same when the host rewrites the log. Empty for most signals.
    id: str
    time: int
    text: str = ""
    # The tool of a call, or the model of a pressure reading.
    name: str = ""
    # Shared by a tool call and its result.
    call_id: str = ""
    arguments: Any = None
    # If the text is a further block of an earlier message, that message's id.
    continues: str = ""
    # For a pressure reading: the tokens in use, and the size of the context window if the log has it.
    tokens: int = 0
    window: int = 0
    # If the log does not have the window's size, what the parser expects it to be. The person's setting wins over it.
    likely_window: int = 0
    # Another id under which the same message may have been stored or forgotten.
    alias: str = ""
    # The number of the log's line or record that it came from.
    line: int = 0
    # For a tool's result: how the call ended, by the host's own flag or exit code. It is empty if the host does not
    # say, if the command is still running, and if the person refused or interrupted the call.
    outcome: Outcome = ""
    # For a tool's result whose `text` wraps the output, as in JSON: the output itself.
    output: str | None = None
    # For a tool's result: whether the person refused or interrupted the call, so that an edit did not take place.
    refused: bool = False
    # For the result of a call that looks at a command in the background: the id of the call that started the command.
    # `outcome` is then that command's.
    started_by: str = ""
    # For a tool call: the folder that its relative paths start from, if that may differ from the session's first.
    cwd: str = ""
    # For the result of an edit whose host logs the change: the lines added and removed, by the path in the call.
    changed_lines: dict[str, tuple[int, int]] | None = None
    # For "usage", if the host logs them.
    usage: Tokens | None = None
    # For "branch": whether the host keeps only the present branch, so that earlier talk may have been on another.
    is_present: bool = False


def tool_call(call_id: str, time: int, *, name: str, arguments: Any) -> LogEvent:
    return LogEvent("tool-call", call_id, time, name=name, call_id=call_id, arguments=arguments)


def tool_result(call_id: str, time: int, output: str) -> LogEvent:
    return LogEvent("tool-result", f"{call_id}#result", time, output, call_id=call_id)


class Parser(Struct, kw_only=True):
    """Turns the records of one log, such as its lines, into events. Each host has a subclass for each storage.

    All of its state must be in its fields, which are saved by name with the read position.
    """

    session: str
    # The number of the record being parsed.
    line: int = 0
    # Whether to produce reasoning and injected text too, which recording has no use for.
    detail: bool = False

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        """Return None while too little has been written to tell. Raises `UnreadableLog` or `OSError`."""
        raise NotImplementedError

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self | None:
        """Return a parser for the log's first line, or None if reading must wait until more is written."""
        return cls(session=header.session)

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        """Return the session's title if it is kept outside the records, such as in the storage's `side_file`."""
        return None

    def read_branch(self, path: str) -> LogEvent | None:
        """Return the session's present git branch, if it is kept outside the records."""
        return None

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        """Return the events of one record. Raises `ValueError` for a bad record."""
        raise NotImplementedError

    def finish_batch(self, events: list[LogEvent]) -> None:
        """Remove from a batch's events those that later records have shown to be wrong."""


class ToolNames(Struct, frozen=True, kw_only=True):
    """The names of a host's built-in tools, by what they do."""

    # These run the shell command in an argument.
    shell: tuple[str, ...] = ()
    # These change the file whose path is in an argument.
    edit: tuple[str, ...] = ()
    # These apply a patch with lines such as "*** Update File: path".
    patch: tuple[str, ...] = ()
    # These run a script that may call other tools.
    script: tuple[str, ...] = ()


class Host(Struct, frozen=True, kw_only=True, eq=False):
    """Everything that differs between hosts. Each host's package declares one."""

    # The id that is stored in packs and typed on the command line.
    host: str
    # The name that is shown to the user.
    label: str
    # The command that starts it.
    program: str

    root_location: Location
    # The root's folders that hold logs, such as "projects/*/chats". A "*" stands for any one name, and "" is the root.
    log_folders: tuple[str, ...]
    other_logs: tuple[OtherLogs, ...] = ()
    # An environment variable that names one more file of logs, by a path that is absolute or below the root.
    log_file_variable: str = ""
    # Chooses the logs, or the databases, from the names of one folder's files.
    pick_logs: Callable[[list[str]], list[str]]
    # For a host that has one of its `log_folders` in common with another: tells by its content whether a file is this
    # host's. It is asked about files in the folders that the user has added, and may raise like `Parser.read_header`.
    recognizes_log: Callable[[str], bool] | None = None
    # If each session has a folder of its own: the name of the log that wins over any other readable one there.
    usual_log: str = ""
    # Takes a session's log, and returns the logs of its subagents if those lie outside the `log_folders`.
    subagent_logs: Callable[[str], list[str]] = lambda _log: []

    # A file belongs to the first of these whose suffixes fit its name, or else to the last.
    storages: tuple[Storage, ...]
    tools: ToolNames
    # Whether a session's start folder is its workspace. Otherwise the repository around that folder is.
    cwd_is_workspace: bool = False
    # Whether message ids are unique across sessions, so that one seen in an earlier session marks a fork's copy.
    forks_share_ids: bool = False
    # If a session can move to another folder: bytes that are in the log of every session that has moved.
    move_marker: bytes = b""
    # The command that continues a session, without the session's id at its end. Empty if there is none.
    resume_command: tuple[str, ...] = ()
    # Takes a log and its session, and returns what that command calls the session: "" if it cannot reach it.
    resume_name: Callable[[str, str], str] = lambda _log, session: session

    # A host without these is recorded, but cannot be connected.
    mcp_config: McpConfig | None = None
    caller_rule: CallerRule | None = None

    # What the host keeps outside its logs. Each function takes the root folder.
    # Titles by session, and the file under the root that they are read from.
    side_titles: Callable[[Path], dict[str, str]] = lambda _root: {}
    side_file: str = ""
    archived_sessions: Callable[[Path], set[str]] = lambda _root: set()
    # By path, the names that the user has given to workspaces in the host.
    workspace_names: Callable[[Path], dict[str, str]] = lambda _root: {}
    # The folders that the host has been used in, among which a `RemovedWorktree`'s project is looked for.
    project_folders: Callable[[Path], set[str]] = lambda _root: set()

    def root(self, folders: Folders) -> Path:
        return self.root_location.path(folders)

    def is_root_moved(self, folders: Folders) -> bool:
        return bool(self.root_location.moved_by(folders))

    def variable_names(self) -> list[str]:
        """Return the environment variables that say where its logs are."""
        names = list(self.root_location.variables)
        for other in self.other_logs:
            names += other.location.variables
        return [*names, self.log_file_variable] if self.log_file_variable else names

    def variables(self, folders: Folders) -> dict[str, str]:
        """Return those of `variable_names` that are set, with values that hold in any working folder."""
        values = self.root_location.moved_by(folders)
        for other in self.other_logs:
            if other.location.path(folders) != folders.home / other.location.default:
                values |= other.location.moved_by(folders)
        if file := self.named_log_file(folders):
            values[self.log_file_variable] = str(file)
        return values

    def named_log_file(self, folders: Folders) -> Path | None:
        name = folders.environment.get(self.log_file_variable, "").strip()
        return self.root(folders) / name if name else None

    def mcp_config_path(self, folders: Folders) -> Path:
        assert self.mcp_config, "only a host that can be connected is asked"
        return self.mcp_config.file.path(folders, self.root_location)

    def storage_of(self, log: str) -> Storage:
        """Return the storage that a log is kept in. `log` is the name of a log, or the path of a database."""
        if len(self.storages) > 1:
            file = log_file(log)
            for storage in self.storages:
                if file.endswith(storage.suffixes):
                    return storage
        return self.storages[-1]

    def header(self, path: str) -> LogHeader | None:
        """See `Parser.read_header`."""
        with reading_host_file(path):
            return self.storage_of(path).load_parser().read_header(path)

    def resume_arguments(self, log: str, session: str) -> list[str] | None:
        """Return the command that continues the session, or None if there is none or the host has deleted the log."""
        if not self.resume_command or not os.path.exists(log_file(log)):
            return None
        try:
            with reading_host_file(log):
                # A session in a database can be deleted while the database's file stays.
                is_deleted = log_file(log) != log and not self.header(log)
                name = "" if is_deleted else self.resume_name(log, session)
        except (UnreadableLog, OSError):
            return None
        # The host would take a name that starts with a dash for an option.
        return [*self.resume_command, name] if name and not name.startswith("-") else None


def pick_jsonl_logs(names: list[str]) -> list[str]:
    """A `Host.pick_logs` for folders in which every JSON Lines file is a log."""
    return [name for name in names if name.endswith(".jsonl")]


def logs_below(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """Return the paths of the files with these endings, at any depth. There are none if the folder is missing."""
    logs = []
    for parent, _subfolders, names in os.walk(folder):
        logs += [os.path.join(parent, name) for name in names if name.endswith(suffixes)]
    return sorted(filter(is_text, logs))


def logs_in_subagents_folder(log: str) -> list[str]:
    """A `Host.subagent_logs` for hosts that keep them in `<session id>/subagents/`, beside the session's log."""
    return logs_below(os.path.join(log.removesuffix(".jsonl"), "subagents"), (".jsonl",))
