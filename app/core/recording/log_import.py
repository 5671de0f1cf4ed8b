"""Stores what is new in one log."""

from collections.abc import Iterator

import msgspec

from app.core.errors import Problem
from app.core.hosts.base import LogHeader, UnreadableLog
from app.core.hosts.reader import Bookmark, LogReader
from app.core.i18n import _, ngettext
from app.core.recording import raw_archive
from app.core.recording.packer import Packer, PackerState
from app.core.recording.routing import log_problem
from app.core.recording.scanner import LogFile
from app.core.store.catalog.logs import LogRow
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace

NAMED_FAULTS = 3


class LogState(msgspec.Struct, omit_defaults=True):
    bookmark: Bookmark | None = None
    packer: PackerState = msgspec.field(default_factory=PackerState)
    faults: list[str] = []
    fault_count: int = 0


class LogImport:
    def __init__(self, store: Store, transaction: Transaction, workspace: Workspace, log: LogFile) -> None:
        self._store = store
        self._transaction = transaction
        self._catalog = transaction.catalog
        self._workspace = workspace
        self._log = log

    def steps(self) -> Iterator[tuple[str, int, int]]:
        """Yields the session, the messages added and the bytes read, wherever the work may be committed."""
        row = self._catalog.logs.get(self._log.path)
        if not row or row.stamp == self._log.stamp:
            return
        try:
            yield from self._read(row)
        except UnreadableLog as error:
            self._catalog.problems.put(self._workspace.id, log_problem(self._log.path, error))
            self._catalog.logs.put(msgspec.structs.replace(row, stamp=self._log.stamp))
        except OSError as error:
            if error.filename != self._log.path:
                raise
            self._catalog.problems.put(self._workspace.id, log_problem(self._log.path, error))

    def _read(self, row: LogRow) -> Iterator[tuple[str, int, int]]:
        log = self._log
        source = self._log.source
        state = msgspec.json.decode(row.state, type=LogState) if row.state else LogState()
        reader = LogReader(source, log.path, LogHeader(row.session, "", row.started), state.bookmark)
        if row.state and state.bookmark and not reader.resumed:  # rewritten, perhaps as another session's
            self._catalog.logs.reread_path(log.path)
            return
        packer = Packer(
            self._transaction, self._workspace, self._store.settings, source.host, row.session, state.packer
        )
        touched = {state.packer.pack}
        for events in reader.batches():
            packer.feed(events)
            packer.save()
            touched.update(packer.entered)
            self._keep_bookmarks(packer, state.bookmark)
            before = state.bookmark
            state.bookmark = reader.bookmark()
            self._save(row, state, reader, stamp="")
            done = (state.bookmark.position.offset if state.bookmark else 0) - (before.position.offset if before else 0)
            yield row.session, packer.added, done
            packer.added = 0
        self._save(row, state, reader, stamp=log.stamp)
        self._report(state, reader.torn)
        if self._workspace.raw_archive:
            for item in filter(None, map(packer.item, touched)):
                raw_archive.archive(self._transaction, self._workspace, item)

    def _keep_bookmarks(self, packer: Packer, before: Bookmark | None) -> None:
        """Lets `expand` start near a pack, however long the log."""
        if before:
            for item in filter(None, map(packer.item, packer.entered)):
                self._catalog.logs.put_bookmark(item.number, self._log.path, before)
        packer.entered.clear()

    def _save(self, row: LogRow, state: LogState, reader: LogReader, stamp: str) -> None:
        state.faults = [*state.faults, *reader.faults][:NAMED_FAULTS]
        state.fault_count += len(reader.faults)
        reader.faults.clear()
        row.stamp = stamp
        row.state = msgspec.json.encode(state)
        self._catalog.logs.put(row)

    def _report(self, state: LogState, torn: bool) -> None:
        if reason := fault_reason(state.faults, state.fault_count, torn):
            self._catalog.problems.put(self._workspace.id, Problem(self._log.path, reason, _("The rest is stored.")))
        else:
            self._catalog.problems.remove(self._log.path)


def fault_reason(faults: list[str], count: int, torn: bool) -> str:
    reasons = []
    if count:
        skipped = ngettext("Skipped {count} bad record: {faults}.", "Skipped {count} bad records: {faults}.", count)
        reasons.append(skipped.format(count=count, faults="; ".join(faults[:NAMED_FAULTS])))
    if torn:
        reasons.append(_("Its last record is incomplete, and waits for the host to finish it."))
    return " ".join(reasons)
