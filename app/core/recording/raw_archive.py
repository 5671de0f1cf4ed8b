"""Keeps the full events behind each pack, in workspaces that ask for it, so that `expand` works without the log."""

from app.core.recording.originals import presentable_events
from app.core.records import Pack, RawArchive, RawEvent, raw_file
from app.core.store.catalog.items import Item
from app.core.store.redaction import redacted_further
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace

# The most text that one pack's archive holds. This keeps the file under the size limit for reading it back.
MAX_ARCHIVE_CHARS = 60_000_000
# An event that does not fit is cut to this length.
TRUNCATED_EVENT_CHARS = 200


def archive_pack(transaction: Transaction, workspace: Workspace, item: Item) -> None:
    """Add to the pack's raw archive what its log has gained, if the workspace asks for that, and redact it anew."""
    file_name = raw_file(item.file)
    old_redaction = transaction.catalog.old_redactions.state(workspace.id, file_name)
    has_old_redaction = old_redaction is not None and workspace.may_renew_files
    pack = transaction.load_pack(workspace, item.file) if workspace.raw_archive or has_old_redaction else None
    if not pack:
        return
    transaction.flush(workspace, file_name)
    old_archive = transaction.brain(workspace).load(file_name, RawArchive)
    archived = old_archive.events if old_archive else []
    archived_ids = {event.id for event in archived}
    logged = _events_to_archive(transaction, workspace, item, pack)
    if not workspace.raw_archive:
        logged = [event for event in logged if event.id in archived_ids]
    if not has_old_redaction and all(event.id in archived_ids for event in logged):
        return
    events = _merged(pack, archived, logged)
    if events != archived:
        archive = RawArchive(host=item.host, session_id=item.session, events=events)
        transaction.save_raw_archive(workspace, archive, file_name)


def set_raw_archive(store: Store, workspace: Workspace, keep: bool) -> None:
    """Turn the raw archive on or off. Turning it on archives all that the logs hold; turning it off deletes nothing."""
    workspace = store.placement.ensure_registered(workspace)
    with store.registry.edit(workspace) as edited:
        edited.raw_archive = keep
    if not keep:
        return
    for item in store.catalog.items.newest([workspace.id], "pack"):
        with store.writing() as transaction:
            archive_pack(transaction, edited, item)


def _merged(pack: Pack, archived: list[RawEvent], logged: list[RawEvent]) -> list[RawEvent]:
    """Return the events from the log, together with the archived ones that it lacks, as when it was cut short."""
    logged_by_id = {event.id: event for event in logged}
    missing_ids = {event.id for event in archived} - logged_by_id.keys()
    if not missing_ids:
        return logged
    # `logged` has a message with forgotten words as one event, even if several log records make it up. If the archive
    # has those records separately, it keeps them.
    separate_ids: set[str] = set()
    for message in pack.messages:
        if message.id in logged_by_id and not missing_ids.isdisjoint(message.joined):
            separate_ids.update([message.id], message.joined)
    events = []
    for event in archived:
        from_log = logged_by_id.pop(event.id, None)
        if event.id in separate_ids or (event.erased and not from_log):
            events.append(redacted_further(event))
        else:
            events.append(from_log or event)
    return events + list(logged_by_id.values())


def _events_to_archive(transaction: Transaction, workspace: Workspace, item: Item, pack: Pack) -> list[RawEvent]:
    events = []
    chars_left = MAX_ARCHIVE_CHARS
    forgotten = transaction.forgotten_anywhere
    notes = transaction.decisions.silences
    for event in presentable_events(transaction.catalog, item, pack, workspace, forgotten, notes):
        if len(event.text) > chars_left:
            event.text = event.text[:TRUNCATED_EVENT_CHARS] + "…"
        chars_left -= len(event.text)
        events.append(event)
    return events
