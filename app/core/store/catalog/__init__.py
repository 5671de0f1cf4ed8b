"""The catalog: the SQLite half of the cache. It lists what each brain holds, and how far each log has been read.

All of the product's SQL is in this package, with a class for each table.
"""

from pathlib import Path

from app.core.store.catalog.activity import ActivityQueries
from app.core.store.catalog.database import Database
from app.core.store.catalog.embeddings import EmbeddingTable
from app.core.store.catalog.files import FileTable
from app.core.store.catalog.items import ItemTable
from app.core.store.catalog.labels import LabelTable
from app.core.store.catalog.logs import LogTable
from app.core.store.catalog.messages import MessageTable
from app.core.store.catalog.old_redactions import OldRedactionTable
from app.core.store.catalog.problems import ProblemTable
from app.core.store.catalog.sessions import SessionQueries
from app.core.store.catalog.state import CacheState, NoteTraitsTable
from app.core.store.catalog.work import WorkTable

# After changing this, raise `VERSION` in `store/cache.py`.
_SCHEMA = """
CREATE TABLE items (
    number INTEGER PRIMARY KEY, brain, kind, id, file, title, start, end, chars, tags,
    body, host, session, messages, checkpoints, follows, own_title, title_rank, given_title, starred,
    UNIQUE (id, brain));
CREATE INDEX items_by_time ON items (brain, kind, end, start);
CREATE INDEX items_by_file ON items (brain, file);
CREATE INDEX items_by_session ON items (session, start);
CREATE INDEX items_with_checkpoints ON items (brain) WHERE checkpoints != '[]';
CREATE TABLE messages (key INTEGER PRIMARY KEY, item);
CREATE TABLE work (item INTEGER PRIMARY KEY, brain, start, end, summary, calls);
CREATE INDEX work_by_time ON work (brain, end, start);
CREATE TABLE labels (brain, host, session, kind, file, record, PRIMARY KEY (brain, host, session, kind)) WITHOUT ROWID;
CREATE TABLE files (brain, name, stamp, checksum, PRIMARY KEY (brain, name)) WITHOUT ROWID;
CREATE TABLE folders (brain, name, stamp, PRIMARY KEY (brain, name)) WITHOUT ROWID;
CREATE TABLE logs (
    path PRIMARY KEY, host, session, brain, stamp, state, started, cwd, parts, moved, parent
) WITHOUT ROWID;
CREATE INDEX logs_by_session ON logs (session);
CREATE INDEX logs_by_parent ON logs (parent) WHERE parent != '';
CREATE TABLE bookmarks (item INTEGER PRIMARY KEY, path, bookmark);
CREATE TABLE problems (path PRIMARY KEY, brain, reason, remedy, lasting) WITHOUT ROWID;
CREATE TABLE old_redactions (brain, name, state, PRIMARY KEY (brain, name)) WITHOUT ROWID;
CREATE TABLE facts (name PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE embeddings (brain, id, kind, end, item, state, content, revision, pieces, UNIQUE (brain, id));
CREATE INDEX embeddings_by_revision ON embeddings (revision, brain);
CREATE INDEX embeddings_due ON embeddings (end) WHERE state = 'due' AND item IS NOT NULL;
CREATE INDEX embeddings_unlisted ON embeddings (brain, kind) WHERE item IS NULL;
CREATE TABLE vector_facts (version, slots, generation);
"""
# The tables that `erase` empties.
_TABLES = (
    "items",
    "messages",
    "work",
    "labels",
    "files",
    "folders",
    "logs",
    "bookmarks",
    "problems",
    "old_redactions",
    "facts",
)


class Catalog:
    """An open catalog. Each table is reached through an attribute, such as `items` or `logs`."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._database = Database(path, read_only=read_only)
        try:
            # Losing the last commit in a power cut only means reading a little of a log again.
            self._database.execute("PRAGMA synchronous = NORMAL")
            # 10 MB, because an import touches pages all over the messages table.
            self._database.execute("PRAGMA cache_size = -10000")
        except BaseException:
            self._database.close()  # Windows cannot delete a damaged file while it is open
            raise
        self.state = CacheState(self._database)
        self.items = ItemTable(self._database)
        self.activity = ActivityQueries(self._database)
        self.sessions = SessionQueries(self._database)
        self.messages = MessageTable(self._database)
        self.work = WorkTable(self._database)
        self.labels = LabelTable(self._database)
        self.files = FileTable(self._database)
        self.logs = LogTable(self._database, self.state)
        self.problems = ProblemTable(self._database)
        self.old_redactions = OldRedactionTable(self._database)
        self.embeddings = EmbeddingTable(self._database)
        self.note_traits = NoteTraitsTable(self._database)

    def create_tables(self) -> None:
        self._database.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)
        self.state.renew_epoch()

    def begin(self) -> None:
        self._database.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self._database.execute("COMMIT")

    def rollback(self) -> None:
        self._database.rollback()

    def close(self) -> None:
        self._database.close()

    def erase(self) -> None:
        """Empty the tables, and leave none of their content in the file. Call it outside a transaction.

        `state.is_erasing` stays true until the caller has erased the index too.
        """
        self.begin()
        for table in _TABLES:
            self._database.execute(f"DELETE FROM {table}")
        self.embeddings.unlist_all()
        self.state.set_erasing(True)
        self.commit()
        self._database.execute("VACUUM")
        self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def is_intact(self) -> bool:
        return self._database.column("PRAGMA quick_check") == ["ok"]
