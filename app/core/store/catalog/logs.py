"""The tables of hosts' logs: where each is recorded, how far it has been read, and where its packs start."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from app.core.hosts.base import LogHeader
from app.core.hosts.reading.reader import Bookmark
from app.core.store.catalog.database import LIST, Database
from app.core.store.catalog.state import CacheState

_HAS_PROBLEM = "path IN (SELECT path FROM problems)"


class LogRow(Struct):
    """What is known about one log. The fields are in the order of the table's columns."""

    path: str
    host: str
    session: str = ""
    # The id of the workspace that the log is recorded in. Empty for a log that is not recorded.
    brain: str = ""
    # The file's stamp when it was last read to its end.
    stamp: str = ""
    # What the importer needs to go on from where it stopped, as JSON.
    state: bytes = b""
    started: int = 0
    cwd: str = ""
    # If the session moved to other folders, what took place in each is a "part", with a row of its own.
    # These are the names of the log's parts, a line each.
    parts: str = ""
    # Whether this row is such a part.
    moved: bool = False
    # For a subagent's log, the session that its model calls are stored with.
    parent: str = ""

    @property
    def header(self) -> LogHeader:
        return LogHeader(session=self.session, cwd=self.cwd, started=self.started, moved=bool(self.moved))


class LogStatus(Struct, gc=False):
    """The columns of a `LogRow` that tell whether the log needs reading. Every catch-up may read all of these."""

    brain: str = ""
    stamp: str = ""
    started: int = 0
    cwd: str = ""
    parts: str = ""


class LogTable:
    """Looks up and changes the rows of logs, and the bookmarks of packs."""

    def __init__(self, database: Database, state: CacheState) -> None:
        self._database = database
        self._state = state

    def get(self, path: str) -> LogRow | None:
        logs = self._select("path = ?", path)
        return logs[0] if logs else None

    def of_sessions(self, sessions: Iterable[str]) -> list[LogRow]:
        return self._select(f"session IN {LIST}", list(sessions))

    def of_session(self, host: str, session: str) -> list[LogRow]:
        """A session's logs, in the order of their paths."""
        return self._select("session = ? AND host = ? ORDER BY path", session, host)

    def of_subagents(self) -> list[LogRow]:
        return self._select("parent != ''")

    def of_brain(self, brain: str) -> list[LogRow]:
        return self._select("brain = ? AND brain != ''", brain)

    def sessions(self, brain: str, host: str) -> list[str]:
        return self._database.column("SELECT DISTINCT session FROM logs WHERE brain = ? AND host = ?", brain, host)

    def statuses(self, paths: Sequence[str] | None = None) -> dict[str, LogStatus]:
        """The status of each of the given logs, or of all logs, by path."""
        query = "SELECT path, brain, stamp, started, cwd, parts FROM logs"
        if paths is None:
            rows = self._database.rows(query)
        else:
            rows = self._database.rows(f"{query} WHERE path IN {LIST}", list(paths))
        return {path: LogStatus(brain, stamp, started, cwd, parts) for path, brain, stamp, started, cwd, parts in rows}

    def put(self, log: LogRow) -> None:
        self._database.execute(
            "REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", msgspec.structs.astuple(log)
        )

    def reread_path(self, path: str) -> None:
        self._reread("path = ?", path)

    def reread_session(self, session: str) -> None:
        self._reread("session = ?", session)

    def reread_brain(self, brain: str) -> None:
        self._reread("brain = ?", brain)

    def any_has_problem(self) -> bool:
        return bool(self._database.rows(f"SELECT 1 FROM logs WHERE {_HAS_PROBLEM} LIMIT 1"))

    def retry_those_with_problems(self) -> None:
        """Have these logs tried again though they have not changed. Each keeps its read position."""
        self._database.run(f"UPDATE logs SET stamp = '' WHERE {_HAS_PROBLEM}")

    def bookmarks(self, pack: int) -> dict[str, Bookmark]:
        """The read position shortly before the first message of the pack with this item number, by the log's path."""
        rows = self._database.rows("SELECT path, bookmark FROM bookmarks WHERE item = ?", pack)
        return {path: msgspec.json.decode(bookmark, type=Bookmark) for path, bookmark in rows}

    def put_bookmark(self, pack: int, path: str, bookmark: Bookmark) -> None:
        self._database.run("REPLACE INTO bookmarks VALUES (?, ?, ?)", pack, path, msgspec.json.encode(bookmark))

    def remove_bookmark(self, pack: int) -> None:
        self._database.run("DELETE FROM bookmarks WHERE item = ?", pack)

    def _reread(self, condition: str, value: str) -> None:
        """Drop the read positions of these logs, so that they are routed and read again from their start."""
        sessions = f"SELECT session FROM logs WHERE {condition}"
        self._database.run(f"DELETE FROM logs WHERE parent != '' AND parent IN ({sessions})", value)
        if self._database.run(f"DELETE FROM logs WHERE {condition}", value).rowcount:
            self._state.renew_epoch()

    def _select(self, condition: str, *values: object) -> list[LogRow]:
        return [LogRow(*row) for row in self._database.rows(f"SELECT * FROM logs WHERE {condition}", *values)]
