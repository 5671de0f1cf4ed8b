"""Stores the model calls in subagents' logs with the session that started them."""

from collections.abc import Iterator

import msgspec

from app.core.hosts import HOSTS, id_scope
from app.core.hosts.base import LogEvent, UnreadableLog
from app.core.hosts.reading.reader import Bookmark, LogReader
from app.core.recording.packing.model_calls import ModelCallPacker, model_call
from app.core.recording.packing.session_packs import SessionPacks
from app.core.recording.work.subagents import parent_log, subagent_row
from app.core.store.catalog.logs import LogRow
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.system import files, log

# The calls of this many logs are stored together, so that a pack is not written again for each.
LOGS_PER_STEP = 20


def unread_calls(row: LogRow) -> tuple[list[LogEvent], bytes]:
    """Return the model calls after the read position of a subagent's log, and the new position."""
    host = HOSTS[row.host]
    calls = []
    bookmark = msgspec.json.decode(row.state, type=Bookmark | None) if row.state else None
    try:
        reader = LogReader(host, row.path, row.header, bookmark)
        for event in reader.events():
            if event.kind == "usage":
                if not host.forks_share_ids:  # The id is unique only within the subagent's log.
                    event.id = f"{row.session}/{event.id}"
                calls.append(event)
        return calls, msgspec.json.encode(reader.bookmark())
    except (UnreadableLog, OSError) as error:
        log.failure("Reading a subagent's log failed", error)
        return calls, row.state


class SubagentImport:
    """Reads the logs of one session's subagents."""

    def __init__(self, transaction: Transaction, workspace: Workspace, host: str, session: str) -> None:
        self._transaction = transaction
        self._logs = transaction.catalog.logs
        self._workspace = workspace
        self._host = HOSTS[host]
        self._session = session

    def store(self, row: LogRow, stamp: str) -> None:
        """Store what is new in one subagent's log."""
        self._store_calls(self._new_calls(row, stamp))

    def steps_for_files(self, paths: list[str]) -> Iterator[None]:
        """Store what is new in logs that no scan finds. After each step the caller may commit, or stop."""
        statuses = self._logs.statuses(paths)
        stamps = {path: files.stamp(path) for path in paths}
        changed = [path for path in paths if path not in statuses or statuses[path].stamp != stamps[path]]
        for start in range(0, len(changed), LOGS_PER_STEP):
            calls = []
            for path in changed[start : start + LOGS_PER_STEP]:
                if row := self._row_of(path):
                    calls += self._new_calls(row, stamps[path])
            self._store_calls(calls)
            yield

    def _row_of(self, path: str) -> LogRow | None:
        """Return None if the log cannot be read, or belongs to a part of the session in another workspace."""
        try:
            header = self._host.header(path)
        except (UnreadableLog, OSError) as error:
            log.failure("Reading a subagent's log failed", error)
            return None
        if not header:
            return None
        parent = parent_log(self._logs, self._host.host, msgspec.structs.replace(header, parent=self._session))
        is_ours = parent is not None and parent.brain in self._workspace.ids
        return subagent_row(self._logs, path, header, parent) if parent and is_ours else None

    def _new_calls(self, row: LogRow, stamp: str) -> list[LogEvent]:
        """Read the log to its end, and save the read position. A damaged one is no problem, as no talk is lost."""
        calls, row.state = unread_calls(row)
        row.stamp = stamp
        self._logs.put(row)
        return calls

    def _store_calls(self, calls: list[LogEvent]) -> None:
        """Add each call to the pack of its time, unless that time was muted or forgotten."""
        if not calls:
            return
        forgotten = self._transaction.forgotten_anywhere
        scope = id_scope(self._host.host, self._session)
        packs = SessionPacks(self._transaction, self._workspace, self._host.host, self._session)
        packer = ModelCallPacker(packs, self._transaction.catalog.messages, forgotten, self._workspace.id, scope)
        for call in calls:
            item = packs.item_at(call.time)
            if not item or forgotten.names(scope + call.id) or self._workspace.was_silent(call.time):
                continue
            # If talk was forgotten since the pack began, the call was made for that, and not for this pack.
            since = item.start if item.start <= call.time else 0
            if not forgotten.cuts(self._session, since, call.time):
                packer.add(model_call(call), item.id)
        packer.flush()
        packs.save(host_title="")
