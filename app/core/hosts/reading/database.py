"""Reads the sessions of a database, with the queries that its host's parser has."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from app.core.hosts.base import LogEvent, LogHeader, Parser
from app.core.hosts.reading.lines import BATCH_BYTES
from app.core.hosts.reading.sqlite import Connection, read_database
from app.core.hosts.storage import ListedSession, database_session, log_file

_T = TypeVar("_T")


class DatabaseParser(Parser):
    """The parser of a `Database`. A subclass has the queries, each of which should use an index."""

    # The tables that hold conversations. No other can be read.
    tables: ClassVar[frozenset[str]]

    @classmethod
    def query_sessions(cls, database: Connection) -> list[ListedSession]:
        """This runs whenever the database has changed, so it must read no more than a few rows of each session."""
        raise NotImplementedError

    @classmethod
    def query_header(cls, database: Connection, session: str) -> LogHeader | None:
        """Return None if the session is gone, or too little of it has been written."""
        raise NotImplementedError

    @classmethod
    def query_title(cls, database: Connection, session: str) -> LogEvent | None:
        return None

    @classmethod
    def query_moves(cls, database: Connection, session: str) -> list[str]:
        """Return the folders that the session has moved to, in order.

        Reading may go back to an earlier record, so `parse` must give a "move" for every record of such a session.
        """
        raise NotImplementedError

    @classmethod
    def query_versions(cls, database: Connection, session: str) -> list[tuple[Any, ...]]:
        """Return a row for each record, in order: its key, then values that change whenever the record does."""
        raise NotImplementedError

    @classmethod
    def query_record(cls, database: Connection, session: str, version: tuple[Any, ...]) -> bytes:
        """Take a row of `query_versions`, and return what `parse` takes. That is empty if the record is gone."""
        raise NotImplementedError

    @classmethod
    def list_sessions(cls, file: str) -> list[ListedSession]:
        return read_database(file, cls.tables, cls.query_sessions)

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        return cls.run_query(path, cls.query_header)

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        return cls.run_query(path, cls.query_title)

    @classmethod
    def run_query(cls, log: str, query: Callable[[Connection, str], _T]) -> _T:
        """Call `query` with the log's database and session."""
        return read_database(log_file(log), cls.tables, lambda database: query(database, database_session(log)))


class DatabaseRecords:
    """The `Records` of a session in a database. No transaction stays open between batches."""

    is_named_by_session = True

    def __init__(self, parser_type: type[DatabaseParser], log: str) -> None:
        self._parser_type = parser_type
        self._log = log
        self._rows = parser_type.run_query(log, parser_type.query_versions)
        self.versions: Sequence[bytes] = [repr(row).encode() for row in self._rows]

    def read_batch(self, start: int) -> Sequence[bytes]:
        def query(database: Connection, session: str) -> list[bytes]:
            records = []
            size = 0
            for index in range(start, len(self._rows)):
                records.append(self._parser_type.query_record(database, session, self._rows[index]))
                size += len(records[-1])
                if size >= BATCH_BYTES:
                    break
            return records

        return self._parser_type.run_query(self._log, query)
