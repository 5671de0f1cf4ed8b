"""Keeps the full events behind each pack, for workspaces that ask for it, so that `expand` outlives the log."""

from app.core.recording.originals import pack_events, presentable
from app.core.records import RawArchive, raw_file
from app.core.store.brain import encode
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace

MOST_CHARS = 60_000_000
"""Per pack; keeps the file under the limit for reading it back."""


def archive(transaction: Transaction, workspace: Workspace, item: Item) -> None:
    if not (pack := transaction.load_pack(workspace, item.file)):
        return
    forgotten = transaction.forgotten(workspace)
    events = []
    room = MOST_CHARS
    for event in pack_events(transaction.catalog, item, pack):
        if shown := presentable(event, workspace, forgotten, item.host, item.session):
            if len(shown.text) > room:
                shown.text = shown.text[:200] + "…"
            room -= len(shown.text)
            events.append(shown)
    name = raw_file(item.file)
    stored = transaction.brain(workspace).load(name, RawArchive)
    if len(events) > (len(stored.events) if stored else 0):  # a log that was cut short must not shorten it
        transaction.write(
            workspace, name, encode(name, RawArchive(host=item.host, session_id=item.session, events=events))
        )


def set_raw_archive(store: Store, workspace: Workspace, keep: bool) -> None:
    """Turning it on archives all that the logs still hold. Turning it off deletes nothing."""
    workspace = store.placement.registered(workspace)
    with store.registry.edit(workspace) as edited:
        edited.raw_archive = keep
    for item in store.catalog.items.newest([workspace.id], "pack") if keep else ():
        with store.writing() as transaction:
            archive(transaction, edited, item)
