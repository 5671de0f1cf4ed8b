"""Opens a host's SQLite database so that nothing in or beside it changes, and its host never has to wait.

A plain read-only connection does not achieve that. It leaves `-wal` and `-shm` files beside a database that nobody has
open, and outside WAL mode its lock makes the host's commits fail.
"""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import quote

from app.core.hosts.base import UnreadableLog
from app.core.i18n import _
from app.core.system import files

Connection = sqlite3.Connection
_T = TypeVar("_T")

ATTEMPTS = 4
# How long each attempt waits for a host that has locked the whole database, as it does briefly to open or close it.
WAIT_SECONDS = 0.03
# How long a connection is kept for reuse, if the `-wal` file has not changed lately. If the host was killed, each new
# connection has to read that whole file, and an import makes several for every session.
KEEP_SECONDS = 0.5

# The three ways to open a database, as URI options. This one takes no lock and ignores the files beside the database,
# so `_was_disturbed` has to check for a change during the reading.
_WITHOUT_LOCKS = "immutable=1"
# For a database that has `-wal` and `-shm` files, as while its host has it open. The `-shm` is not written to.
_BESIDE_HOST = "mode=ro&readonly_shm=1"
# For a database with a journal, or with a `-wal` but no `-shm`.
_PLAIN = "mode=ro"
_HARMLESS_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION)
# The temporary errors that a host causes by opening, closing or writing to its database.
_PASSING_ERRORS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PROTOCOL)
# The low byte of an SQLite error code is the kind of error. The rest gives details.
_PRIMARY_CODE_MASK = 0xFF


class _State(NamedTuple):
    """What decides how a database is opened, and whether a connection to it is still good."""

    file: str
    stamp: str
    wal_stamp: str
    options: str


# Connections that are not in use. Each is closed by a timer.
_kept: dict[_State, Connection] = {}
_kept_lock = threading.Lock()


def read_database(file: str, tables: Collection[str], read: Callable[[Connection], _T]) -> _T:
    """Run `read` on one consistent state of the database, in which only these tables can be read.

    `read` may be run again, and should be brief. Raises `UnreadableLog` or `OSError`.
    """
    if not os.access(file, os.R_OK):
        os.stat(file)  # raises if the file is missing
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), file)
    for _attempt in range(ATTEMPTS):
        state = _state_of(file)
        try:
            result = _read_once(state, tables, read)
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
            if code not in _PASSING_ERRORS and not _was_disturbed(state):
                # SQLite's messages name tables and columns, and never their content.
                raise UnreadableLog(_("The database cannot be read ({cause}).").format(cause=error)) from None
        else:
            if not _was_disturbed(state):
                return result
        time.sleep(WAIT_SECONDS)
    raise OSError(errno.EBUSY, _("Its host is keeping the database locked"), file)


def table_names(database: Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _state_of(file: str) -> _State:
    file = os.path.realpath(file)  # the files beside a database are beside the target of a link
    wal_stamp = files.stamp(f"{file}-wal")
    if wal_stamp and os.path.exists(f"{file}-shm"):
        options = _BESIDE_HOST
    elif _has_content(f"{file}-wal") or _has_content(f"{file}-journal"):
        options = _PLAIN  # only here may SQLite add a file: it cannot read a `-wal` without a `-shm`
    else:
        options = _WITHOUT_LOCKS
    return _State(file, files.stamp(file), wal_stamp, options)


def _has_content(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except FileNotFoundError:
        return False


def _was_disturbed(state: _State) -> bool:
    return state.options == _WITHOUT_LOCKS and _state_of(state.file) != state


def _read_once(state: _State, tables: Collection[str], read: Callable[[Connection], _T]) -> _T:
    def authorize(action: int, table: str | None, *_details: str | None) -> int:
        reads_allowed_table = action == sqlite3.SQLITE_READ and (table in tables or table == "sqlite_master")
        return sqlite3.SQLITE_OK if reads_allowed_table or action in _HARMLESS_ACTIONS else sqlite3.SQLITE_DENY

    with _kept_lock:
        connection = _kept.pop(state, None) or _connect(state)
    try:
        connection.set_authorizer(authorize)
        connection.execute("BEGIN")
        result = read(connection)
        connection.rollback()
    except BaseException:
        connection.close()
        raise
    _keep_or_close(state, connection)
    return result


def _connect(state: _State) -> Connection:
    # The empty host name keeps a path such as //server/share from being taken for one.
    path = Path(state.file).as_posix()
    uri = f"file://{'' if path.startswith('/') else '/'}{quote(os.fsencode(path), safe='/:')}?{state.options}"
    connection = sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _keep_or_close(state: _State, connection: Connection) -> None:
    """Keep the connection for reuse if the `-wal` file has not changed lately, and otherwise close it.

    An open connection would stop a running host from removing its `-wal` and `-shm` files when it exits.
    """
    with _kept_lock:
        if state in _kept or not _is_wal_resting(state):
            connection.close()
            return
        _kept[state] = connection
        if not any(isinstance(thread, _Closer) and thread.is_due for thread in threading.enumerate()):
            _Closer().start()


def _is_wal_resting(state: _State) -> bool:
    try:
        return state.options != _WITHOUT_LOCKS and files.has_settled(os.stat(f"{state.file}-wal"))
    except OSError:
        return False


class _Closer(threading.Thread):
    """Closes the kept connections after a while."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        # Whether it has yet to close the connections.
        self.is_due = True

    def run(self) -> None:
        time.sleep(KEEP_SECONDS)
        with _kept_lock:
            self.is_due = False
            while _kept:
                _state, connection = _kept.popitem()
                connection.close()
