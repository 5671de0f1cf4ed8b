"""Removes the messages of a session that moved to another folder from the workspace in which it began.

Release 0.1 stored all of such a session in its first workspace. What was said after the move belongs to the workspace
of the new folder.
"""

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.recording.work.calls import call_id_of
from app.core.store.catalog.logs import LogRow
from app.core.store.catalog.messages import message_key
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace


def take_back_from_first_folder(
    transaction: Transaction, workspace: Workspace, first: Workspace, part: LogRow, events: list[LogEvent]
) -> None:
    """Remove from the workspace `first` those of `events` that `workspace` has stored.

    `part` is the catalog's row for the part of the log that took place in `workspace`.
    """
    catalog = transaction.catalog
    scope = id_scope(part.host, part.session)
    ids_by_key = {message_key(workspace.id, scope + event.id): event.id for event in events if event.id}
    stored_ids = {ids_by_key[key] for key in catalog.messages.packs_holding(list(ids_by_key))}
    holders = catalog.messages.packs_holding([message_key(first.id, scope + id) for id in stored_ids])
    if not holders:
        return
    transaction.commit()  # The messages must be on disk in their new place before they go from the old.
    call_ids = {event.id for event in events if event.kind == "tool-call"}
    for item in catalog.items.numbered(set(holders.values())).values():
        pack = transaction.load_pack(first, item.file) if item.session == part.session else None
        if not pack:
            continue
        messages = [message for message in pack.messages if message.id not in stored_ids]
        actions = [action for action in pack.actions if call_id_of(action) not in call_ids]
        catalog.messages.remove_pack(item.number)
        if messages:
            transaction.save_pack(first, replace(pack, messages=messages, actions=actions), item.file)
        else:
            transaction.remove(first, item.file)
