"""Keeps the full events behind each pack, in workspaces that ask for it, so that `expand` works without the log."""

from app.core.recording.originals import presentable_events
from app.core.records import Pack, RawArchive, RawEvent, raw_file
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace

# The text in one pack's archive. This keeps the file under the size limit for reading it back.
MAX_ARCHIVE_CHARS = 60_000_000
# An event that does not fit is cut to this length.
TRUNCATED_EVENT_CHARS = 200


def archive_pack(transaction: Transaction, workspace: Workspace, item: Item) -> None:
    """Write the pack's raw archive, if its log holds more events than are archived already."""
    pack = transaction.load_pack(workspace, item.file)
    if not pack:
        return
    events = _events_to_archive(transaction, workspace, item, pack)
    file_name = raw_file(item.file)
    old_archive = transaction.brain(workspace).load(file_name, RawArchive)
    archived_count = len(old_archive.events) if old_archive else 0
    has_old_redaction = transaction.catalog.old_redactions.state(workspace.id, file_name) is not None
    # A log that was cut short must not shorten the archive.
    if len(events) > archived_count or (has_old_redaction and len(events) == archived_count):
        archive = RawArchive(host=item.host, session_id=item.session, events=events)
        transaction.save_raw_archive(workspace, archive, file_name)


def set_raw_archive(store: Store, workspace: Workspace, keep: bool) -> None:
    """Turn the raw archive on or off. Turning it on archives all that the logs hold; turning it off deletes nothing."""
    workspace = store.placement.registered(workspace)
    with store.registry.edit(workspace) as edited:
        edited.raw_archive = keep
    if not keep:
        return
    for item in store.catalog.items.newest([workspace.id], "pack"):
        with store.writing() as transaction:
            archive_pack(transaction, edited, item)


def _events_to_archive(transaction: Transaction, workspace: Workspace, item: Item, pack: Pack) -> list[RawEvent]:
    events = []
    chars_left = MAX_ARCHIVE_CHARS
    for event in presentable_events(transaction.catalog, item, pack, workspace, transaction.forgotten_anywhere):
        if len(event.text) > chars_left:
            event.text = event.text[:TRUNCATED_EVENT_CHARS] + "…"
        chars_left -= len(event.text)
        events.append(event)
    return events
