"""Saves a tombstone with the ids of the events that happened while a workspace was muted.

With their ids listed, they stay out of memory even if the clock is changed or the cache is rebuilt.
"""

import os
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from app.core.hosts import HOSTS, id_scope
from app.core.hosts.base import LogEvent, UnreadableLog
from app.core.hosts.reading.reader import LogReader
from app.core.hosts.storage import log_file
from app.core.recording.consent import all_session_logs
from app.core.recording.log_import import LogState
from app.core.recording.packing.event_filter import MESSAGE_KINDS
from app.core.records import Tombstone
from app.core.store.catalog import Catalog
from app.core.store.catalog.logs import LogRow
from app.core.store.catalog.messages import message_key
from app.core.store.store import Store
from app.core.store.tombstones import title_key
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Silence, Workspace
from app.core.system import files


def route_logs_of(store: Store, transaction: Transaction, workspace: Workspace) -> None:
    """Route the logs that belong to this workspace, so that `list_passed_over` finds them.

    This is needed while recording is off, because no log is routed then.
    """
    with store.pretending():
        session_logs = all_session_logs(store, problems=[])
    routes = []
    for session, destination in session_logs:
        if destination.workspace.id == workspace.id:
            routes.append(session.route_to(workspace.id))
            row = transaction.catalog.logs.get(session.log_path)
            if not row or row.brain != workspace.id:
                transaction.catalog.logs.put(session.row_in(workspace.id))
    transaction.decisions.routes.add(routes)


def list_passed_over(transaction: Transaction, workspace: Workspace, now: int) -> bool:
    """Save a tombstone for the events of the silence that is about to end. Return whether every log could be read."""
    silence = workspace.open_silence
    if not silence:
        return False
    if now < silence.start:  # The clock was set back, so times cannot tell what was said before the silence.
        silence = replace(silence, caught_up=True)
    keys: list[str] = []
    is_complete = True
    for log in transaction.catalog.logs.of_brain(workspace.id):
        try:
            # Skip a log that has not changed since it was stored. Only a log that is a single file has that file's
            # stamp, so any other is always read.
            if files.stamp_of(os.stat(log_file(log.path))) != log.stamp:
                keys += _keys_in_silence(transaction.catalog, log, silence)
        except FileNotFoundError:
            continue
        except (OSError, UnreadableLog):
            is_complete = False
    if keys:
        tombstone = Tombstone(time=now, ids=list(dict.fromkeys(keys)))
        transaction.decisions.keep(tombstone.file, tombstone)
    return is_complete


def _keys_in_silence(catalog: Catalog, log: LogRow, silence: Silence) -> Iterator[str]:
    """Yield the keys of the events that a log has gained during the silence."""
    state = msgspec.json.decode(log.state, type=LogState) if log.state else LogState()
    reader = LogReader(HOSTS[log.host], log.path, log.header, state.bookmark, detail=True)
    scope = id_scope(log.host, log.session)
    # Whether the latest message was said in the silence. The events that follow it count with it.
    is_in_silence = silence.caught_up and reader.resumed
    for event in reader.events():
        if event.kind in MESSAGE_KINDS:
            may_be_in_silence = silence.caught_up or event.time >= silence.start
            is_in_silence = may_be_in_silence and not _is_stored(catalog, log, scope, event)
        if not is_in_silence:
            continue
        if event.id:
            yield scope + event.id
        if event.kind == "title" or event.kind in MESSAGE_KINDS:  # Any later title may retell what was said.
            yield title_key(log.host, log.session)


def _is_stored(catalog: Catalog, log: LogRow, scope: str, message: LogEvent) -> bool:
    keys = [message_key(log.brain, scope + id) for id in (message.id, message.alias) if id]
    return bool(catalog.messages.packs_holding(keys))
