"""The three ways in which hosts keep sessions, and how a log is named in each.

A log is the source of one session. Its name is its file's path or, in a database, `<file>#<session>`. The part
of a session that took place after a move to another folder has a further `#<digest>` (see `reading/moves.py`).
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from msgspec import Struct

if TYPE_CHECKING:
    from app.core.hosts.base import Parser
    from app.core.hosts.reading.database import DatabaseParser
    from app.core.hosts.reading.rewritten import RewrittenFileParser

# A session id in a log's name is escaped to these characters. They include no dot, so an id cannot be confused with the
# rest of a file name that contains "#", which ends in an extension.
_ESCAPED_SESSION = re.compile(r"[\w%~-]+", re.ASCII)


class _Storage(Struct, frozen=True, kw_only=True):
    # How the names of its files end. The default matches every name.
    suffixes: tuple[str, ...] = ("",)
    # Takes a log's path, and returns that of a file with more about the session, such as its title or its folder.
    # A change to that file counts as a change to the log.
    side_file: Callable[[str], str] | None = None


class AppendedLines(_Storage, frozen=True):
    """Each session has a file of JSON lines, plain or compressed, which grows at its end."""

    # Imports the parser and returns its class.
    load_parser: Callable[[], "type[Parser]"]


class RewrittenFile(_Storage, frozen=True):
    """Each session has a file that is written anew whenever the session changes."""

    load_parser: Callable[[], "type[RewrittenFileParser]"]


class Database(_Storage, frozen=True):
    """An SQLite file holds many sessions."""

    load_parser: Callable[[], "type[DatabaseParser]"]
    # Whether a session can move to another folder. The parser then has `query_moves`.
    has_moves: bool = False


Storage = AppendedLines | RewrittenFile | Database


class ListedSession(Struct, array_like=True, gc=False):
    """A session in a database."""

    id: str
    # Changes whenever the session does. It must not quote the session, because it is kept in the cache.
    stamp: str
    # When the session last changed, in milliseconds since 1970.
    modified: int


def database_log(file: str, session: str) -> str:
    """Return the name of the log of a session in a database."""
    if not (session.isascii() and session.replace("_", "").replace("-", "").isalnum()):
        session = quote(session, safe="").replace(".", "%2E")
    return f"{file}#{session}"


def log_file(log: str) -> str:
    """Return the path of the file that holds a log."""
    return without_last_name(without_last_name(log))  # the name may be <file>#<session>#<digest>


def without_last_name(log: str) -> str:
    """Remove the last `#<session>` or `#<digest>` from a log's name, if it has one."""
    start, mark, name = log.rpartition("#")
    return start if mark and _ESCAPED_SESSION.fullmatch(name) else log


def database_session(log: str) -> str:
    """Return the session that `database_log` has put into a log's name."""
    return unquote(log.removeprefix(log_file(log)).split("#")[1])
