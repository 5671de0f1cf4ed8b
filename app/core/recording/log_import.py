"""Stores what is new in one log.

If a session moved to other folders, what took place in each is a "part" of its log, with a catalog row of its own.
"""

from collections.abc import Iterator, Set
from itertools import takewhile
from typing import NamedTuple

import msgspec

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent, ReaderFailure, UnreadableLog
from app.core.hosts.reading.moves import moved_parts
from app.core.hosts.reading.reader import Bookmark, LogReader
from app.core.hosts.storage import without_last_name
from app.core.recording import raw_archive
from app.core.recording.later_events import extend_tombstones
from app.core.recording.log_problems import MAX_LISTED_FAULTS, damaged_log_problem, unreadable_log_problem
from app.core.recording.moved_talk import take_back_from_first_folder
from app.core.recording.originals import log_events
from app.core.recording.packing.packer import Packer, PackerState
from app.core.recording.scanner import LogFile
from app.core.recording.work.subagent_import import SubagentImport
from app.core.store.catalog.logs import LogRow
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Silence, Workspace


class LogState(msgspec.Struct, omit_defaults=True):
    """What is needed to go on reading a log. It is saved as JSON in the log's row of the catalog."""

    bookmark: Bookmark | None = None
    packer: PackerState = msgspec.field(default_factory=PackerState)
    # Descriptions of the first few bad records, and the number of all of them.
    faults: list[str] = []
    fault_count: int = 0
    # The id of the latest event that `is_listed`.
    last_id: str = ""


class ImportStep(NamedTuple):
    """What one batch of a log's events amounted to."""

    session: str
    messages_added: int
    bytes_read: int


class LogImport:
    """Reads a routed log from where the last reading stopped, and stores its events in the workspace's packs."""

    def __init__(
        self, store: Store, transaction: Transaction, workspace: Workspace, log: LogFile, only: Set[str] | None = None
    ) -> None:
        """With `only`, reading stops before the first event whose key is not in it."""
        self._store = store
        self._transaction = transaction
        self._catalog = transaction.catalog
        self._workspace = workspace
        self._settings = store.settings
        self._log = log
        self._only = only

    def steps(self) -> Iterator[ImportStep]:
        """Store the log a batch at a time. After each step the caller may commit, or stop."""
        row = self._catalog.logs.get(self._log.path)
        if not row or row.stamp == self._log.stamp:
            return
        if row.parent:
            SubagentImport(self._transaction, self._workspace, row.host, row.parent).store(row, self._log.stamp)
            yield ImportStep(session=row.parent, messages_added=0, bytes_read=self._log.size)
            return
        try:
            yield from self._read(row)
        except UnreadableLog as error:
            self.give_up(error)
        except OSError as error:
            if error.filename not in (self._log.path, without_last_name(self._log.path)):
                raise
            self._report_unreadable(error)

    def give_up(self, error: UnreadableLog) -> None:
        """Report the log, and leave it until it changes or a thorough catch-up tries it again."""
        self._report_unreadable(error)
        if row := self._catalog.logs.get(self._log.path):
            self._catalog.logs.put(msgspec.structs.replace(row, stamp=self._log.stamp))

    def _read(self, row: LogRow) -> Iterator[ImportStep]:
        host = self._log.source
        state = msgspec.json.decode(row.state, type=LogState) if row.state else LogState()
        reader = LogReader(host, self._log.path, row.header, state.bookmark)
        if state.bookmark and not reader.resumed:
            if not self._holds_same_session(row):
                return
            state = LogState()
        if not state.bookmark:
            extend_tombstones(self._transaction, self._workspace, row)

        packer = Packer(
            self._transaction,
            self._workspace,
            self._settings,
            host=host.host,
            session=row.session,
            state=state.packer,
            silences=self._silences_by_time(row),
            cwd=row.cwd,
            read_log=lambda: log_events(row),
        )
        try:
            yield from self._read_batches(row, state, reader, packer)
        except ReaderFailure as failure:
            # What came before the error is stored, but the read position stays before it.
            added_before = packer.added
            packer.feed(self._allowed(row, failure.events))
            packer.save()
            self.give_up(failure)
            yield ImportStep(session=row.session, messages_added=packer.added - added_before, bytes_read=0)

    def _silences_by_time(self, row: LogRow) -> list[Silence]:
        silences = self._store.decisions.silences.for_session(self._workspace, row.host, row.header).silences
        return silences if self._only is None else [silence for silence in silences if silence.end is not None]

    def _allowed(self, row: LogRow, events: list[LogEvent]) -> list[LogEvent]:
        """Return the events up to the first that `only` leaves out."""
        only = self._only
        if only is None:
            return events
        scope = id_scope(row.host, row.session)
        return list(takewhile(lambda event: not is_listed(event) or scope + event.id in only, events))

    def _holds_same_session(self, row: LogRow) -> bool:
        """Return whether a rewritten log still holds the session that it was routed for.

        A log with another session or folder is marked to be routed again, and so is any moved part.
        """
        if row.moved:
            self._catalog.logs.reread_path(row.path)
            return False
        header = self._log.source.header(self._log.path)
        if not header:  # it is being written, and is looked at again when it changes
            self._catalog.logs.put(msgspec.structs.replace(row, stamp=self._log.stamp))
            return False
        if header.subagent or (header.session, header.cwd) != (row.session, row.cwd):
            self._catalog.logs.reread_path(self._log.path)
            return False
        return True

    def _read_batches(self, row: LogRow, state: LogState, reader: LogReader, packer: Packer) -> Iterator[ImportStep]:
        touched_pack_ids = {state.packer.pack}
        forgotten_models: set[str] = set()
        for events in reader.batches():
            batch_start = state.bookmark
            added_before = packer.added
            allowed = self._allowed(row, events)
            packer.feed(allowed)
            packer.save()
            if len(allowed) < len(events):  # The read position stays, so that the rest is listed when the silence ends.
                yield ImportStep(session=row.session, messages_added=packer.added - added_before, bytes_read=0)
                return
            self._note_unknown_records(events)
            if first := self._other_first_workspace(row):
                take_back_from_first_folder(self._transaction, self._workspace, first, row, events)
            entered_pack_ids = packer.take_entered_pack_ids()
            touched_pack_ids.update(entered_pack_ids)
            if batch_start:
                self._bookmark_packs(packer, entered_pack_ids, batch_start)
            forgotten_models |= self._forgotten_models(row, events)
            state.bookmark = _without_names(reader.bookmark(), forgotten_models)
            state.last_id = next((event.id for event in reversed(events) if is_listed(event)), state.last_id)
            self._save_state(row, state, reader, stamp="")  # a log gets its stamp only when it is read to its end
            if self._has_unrouted_part(row, reader):
                self._catalog.logs.reread_path(_whole_log_name(row))
                return
            yield ImportStep(
                session=row.session,
                messages_added=packer.added - added_before,
                bytes_read=_progress(state.bookmark) - _progress(batch_start),
            )

        packer.finish()
        yield from self._read_subagents(row)
        self._save_state(row, state, reader, stamp=self._log.stamp)
        self._report_damage(state, is_torn=reader.torn)
        for item in packer.items(touched_pack_ids):
            raw_archive.archive_pack(self._transaction, self._workspace, item)

    def _forgotten_models(self, row: LogRow, events: list[LogEvent]) -> set[str]:
        forgotten = self._transaction.forgotten_anywhere
        if not forgotten:
            return set()
        scope = id_scope(row.host, row.session)
        return {event.name for event in events if event.kind == "usage" and not forgotten.keeps_model(scope + event.id)}

    def _read_subagents(self, row: LogRow) -> Iterator[ImportStep]:
        """Store the model calls of subagents whose logs no scan finds. A session logs the end of each subagent."""
        if paths := self._log.source.subagent_logs(_whole_log_name(row)):
            subagents = SubagentImport(self._transaction, self._workspace, row.host, row.session)
            for _step in subagents.steps_for_files(paths):
                yield ImportStep(session=row.session, messages_added=0, bytes_read=0)

    def _other_first_workspace(self, row: LogRow) -> Workspace | None:
        """For a moved part, return the workspace in which the session began, unless that is this one."""
        whole_log = self._catalog.logs.get(without_last_name(row.path)) if row.moved else None
        if not whole_log or whole_log.brain == row.brain:
            return None
        return self._store.registry.by_id(whole_log.brain)

    def _has_unrouted_part(self, row: LogRow, reader: LogReader) -> bool:
        """Return whether the session has moved to a new folder since its log was routed."""
        if not reader.visited_folders:
            return False
        file = _whole_log_name(row)
        whole_log = self._catalog.logs.get(file)
        if not whole_log:
            return False
        known_names = whole_log.parts.split("\n")
        header = self._log.source.header(file)
        return header is not None and any(
            name not in known_names for name in moved_parts(self._log.source, file, header)
        )

    def _note_unknown_records(self, events: list[LogEvent]) -> None:
        for record_type in {event.name for event in events if event.kind == "unknown"}:
            self._catalog.state.note_unknown_record(self._log.source.host, record_type, self._log.path)

    def _bookmark_packs(self, packer: Packer, pack_ids: list[str], bookmark: Bookmark) -> None:
        """Save a read position shortly before these packs, so that `expand` need not read the log from its start."""
        for item in packer.items(pack_ids):
            self._catalog.logs.put_bookmark(item.number, self._log.path, bookmark)

    def _save_state(self, row: LogRow, state: LogState, reader: LogReader, stamp: str) -> None:
        """Move the reader's faults into the state, and write that to the catalog."""
        state.faults = (state.faults + reader.faults)[:MAX_LISTED_FAULTS]
        state.fault_count += len(reader.faults)
        reader.faults.clear()
        row.stamp = stamp
        row.state = msgspec.json.encode(state)
        self._catalog.logs.put(row)

    def _report_unreadable(self, error: UnreadableLog | OSError) -> None:
        self._catalog.problems.put(self._workspace.id, unreadable_log_problem(self._log.path, error))

    def _report_damage(self, state: LogState, *, is_torn: bool) -> None:
        problem = damaged_log_problem(self._log.path, state.faults, fault_count=state.fault_count, is_torn=is_torn)
        if problem:
            self._catalog.problems.put(self._workspace.id, problem)
        else:
            self._catalog.problems.remove(self._log.path)


def is_listed(event: LogEvent) -> bool:
    """Whether silences list the event by its id. A model call's id recurs, so it marks no place in a log."""
    return bool(event.id) and event.kind != "usage"


def _whole_log_name(row: LogRow) -> str:
    return without_last_name(row.path) if row.moved else row.path


def _without_names(bookmark: Bookmark | None, names: set[str]) -> Bookmark | None:
    """Blank these names among the parser's fields. Some parsers carry the model's name from one reading to the next."""
    if not bookmark or not names:
        return bookmark
    fields = bookmark.parser
    for name in names:
        fields = fields.replace(b":" + msgspec.json.encode(name), b':""')
    return msgspec.structs.replace(bookmark, parser=fields)


def _progress(bookmark: Bookmark | None) -> int:
    return bookmark.progress if bookmark else 0
