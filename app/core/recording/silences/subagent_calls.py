"""Finds the model calls of subagents that are not stored yet, so that a silence can list them by id."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from app.core.hosts import HOSTS, id_scope
from app.core.hosts.base import LogEvent, UnreadableLog
from app.core.hosts.storage import without_last_name
from app.core.recording.work.subagent_import import unread_calls
from app.core.recording.work.subagents import parent_log, subagent_row
from app.core.store.catalog import Catalog
from app.core.store.catalog.logs import LogRow, LogTable
from app.core.store.catalog.messages import call_key
from app.core.system import files


def waiting_calls(catalog: Catalog, logs: list[LogRow]) -> Iterator[tuple[str, LogRow, LogEvent]]:
    """Yield the key, the subagent's log and the event of each such call that was made for one of these logs."""
    known = defaultdict(list)
    for row in catalog.logs.of_subagents():
        known[row.host, row.parent].append(row)
    for log in logs:
        scope = id_scope(log.host, log.session)
        for row in _changed_subagents(catalog.logs, log, known[log.host, log.session]):
            calls, _position = unread_calls(row)
            by_key = {call_key(log.brain, scope + call.id): call for call in calls}
            stored = catalog.messages.packs_holding(list(by_key))
            for key, call in by_key.items():
                if key not in stored:
                    yield scope + call.id, row, call


def _changed_subagents(table: LogTable, log: LogRow, known: list[LogRow]) -> Iterator[LogRow]:
    """Yield the logs of the session's subagents that may have grown. `known` are those that the catalog has."""
    host = HOSTS[log.host]
    rows = {row.path: row for row in known}
    for path in host.subagent_logs(without_last_name(log.path) if log.moved else log.path):
        with suppress(UnreadableLog, OSError):
            if path not in rows and (header := host.header(path)):
                rows[path] = subagent_row(table, path, header, log)
    for row in rows.values():
        with suppress(OSError):
            if row.stamp and row.stamp == files.stamp(row.path):
                continue
        parent = parent_log(table, log.host, replace(row.header, parent=log.session))
        if not parent or parent.brain == log.brain:  # A part of the session may be in another workspace.
            yield row
