"""The interface of a host's rule for telling which session made a tool call. `app.core.callers` applies the rules."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

from msgspec import Struct

from app.core.errors import UserError
from app.core.system.folders import Folders

if TYPE_CHECKING:
    from app.core.hosts.base import Host

# Hosts give up on a call after this long, so an older open call was left behind by a host that crashed.
CALL_TIMEOUT_MS = 60_000
# How long to wait for a record to reach a log. Hosts write in batches, about 0.2 s apart.
FLUSH_SECONDS = 0.4
# How long to wait for the logs to show a single caller before refusing.
MAX_WAIT_SECONDS = 1.2
# A file's modification time may be this much earlier than the moment at which it was written.
FILE_TIME_SLACK_MS = 2000

# The reasons for refusing a call. They are read by the model, so they are not translated.
UNKNOWN = (
    "Memory was not used: the workspace that this call comes from could not be told. Try once more. If that fails too,"
    " the user can run `memory-calendar doctor`, or start the server as `memory-calendar mcp -w DIR`."
)
AMBIGUOUS = (
    "Memory was not used: another session made the very same call at the same time, so the caller could not be told."
    " Call again, with some argument changed if there is one."
)

# A caller that has been found. Its type belongs to a higher layer, and a rule only passes it on.
CallerT = TypeVar("CallerT")


class TooEarly(Exception):
    """The caller is not known yet, but the logs or the client's roots may soon show it."""


class Request(Struct):
    """A tool call as it arrived over MCP."""

    tool: str
    arguments: dict[str, Any]
    meta: dict[str, Any]
    # The name that the client gave itself.
    client: str
    time: int
    # The folders that the client says it works in; None until it has been asked.
    roots: list[str] | None


class Log(Protocol):
    """A host's log as it was at the latest scan."""

    path: str
    source: "Host"
    # Changes whenever the file does.
    stamp: str
    size: int
    modified_ns: int


class OpenCall(Struct):
    """A tool call that is in a log, while its result is not."""

    log: Log
    id: str
    name: str
    arguments: Any
    time: int

    def matches(self, request: Request) -> bool:
        """Return whether the call has the request's tool and arguments.

        In a log, the tool's name follows the server's name and underscores or a dash.
        """
        is_same_tool = self.name.endswith((f"_{request.tool}", f"-{request.tool}"))
        return is_same_tool and (self.arguments or {}) == request.arguments


class Lookup(Protocol[CallerT]):
    """What a rule can find out about one request. It covers the logs of the rule's own host."""

    request: Request
    # The seconds from the request's arrival to the scan of the logs.
    waited: float
    # When the MCP server started.
    server_started: int
    folders: Folders

    def logs(self) -> list[Log]:
        """Return all of the host's logs."""

    def newest_logs(self) -> list[Log]:
        """Return the few logs that were written last."""

    def session_log(self, session: str) -> Log | None:
        """Return the log of the session with this id."""

    def open_calls(self, logs: list[Log], since: int) -> list[OpenCall]:
        """Return the logs' open calls: all that were made from `since` on, and perhaps earlier ones."""

    def logs_in_a_turn(self, logs: list[Log], since: int) -> list[Log]:
        """Return the logs that end in a prompt, a tool call or a result from `since` on."""

    def logs_that_left(self, place: CallerT) -> list[Log]:
        """Return the logs, written since the server started, whose session has left the workspace of `place`."""

    def close_call(self, call: OpenCall) -> None:
        """Stop treating a call as open, without waiting for its result to reach the log."""

    def caller_of_log(self, log: Log) -> CallerT | None:
        """Return the session of the log, or None if its header cannot be read."""

    def caller_of_logs(self, logs: list[Log]) -> CallerT | None:
        """Return a caller who may be the session of any of the logs, or None unless they share one workspace."""

    def caller_in_folders(self, folders: Collection[str]) -> CallerT | None:
        """Return a caller with no known session, or None unless all the folders lie in one workspace.

        Raises `UserError` if one of them cannot be a path.
        """

    def share_workspace(self, one: CallerT, other: CallerT) -> bool:
        """Return whether two callers are in the same workspace."""


class CallerRule(ABC):
    """How the calls of one host are traced to their session. A wrong answer shows one project another's memory."""

    @abstractmethod
    def is_client(self, request: Request) -> bool:
        """Return whether the client has this host's name."""

    def is_like_client(self, request: Request) -> bool:
        """Return whether to treat a client that has no host's name as this host."""
        return False

    @abstractmethod
    def identify(self, lookup: Lookup[CallerT]) -> CallerT:
        """Return the caller. Raises `TooEarly` to be asked again shortly, or `UserError` to refuse the call."""

    def named_log(self, lookup: Lookup[CallerT]) -> Log | None:
        """Return the caller's log if the request has an id of this host's that leads to it."""
        return None


def server_folder(lookup: Lookup[CallerT]) -> list[str]:
    """Return the folder that the server was started in, unless it is gone, or is the home or root folder."""
    try:
        folder = Path.cwd()
    except OSError:
        return []
    is_root = folder == folder.parent
    return [] if is_root or folder == lookup.folders.home.resolve() else [str(folder)]


def refuse_if_left(lookup: Lookup[CallerT], place: CallerT) -> None:
    """Raise `UserError` if a session has moved out of the workspace of `place` and may be the caller.

    A session that has moved keeps its server, whose folder, variables and roots may still name the old workspace.
    """
    if lookup.logs_that_left(place):
        raise UserError(UNKNOWN)


def wait_or_refuse(waited: float, reason: str) -> NoReturn:
    if waited < MAX_WAIT_SECONDS:
        raise TooEarly
    raise UserError(reason)
