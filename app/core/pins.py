"""Pins: text kept exactly as given."""

import os
from collections.abc import Sequence

from app.core import limits
from app.core.access import require_recording
from app.core.errors import UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.records import Pin, Tombstone
from app.core.results import PinInfo, Pins
from app.core.store.catalog import Item
from app.core.store.tombstones import pin_key
from app.core.store.workspaces import Workspace
from app.core.text.terms import normalized, simplified


def add_pin(
    memory: Memory, workspace: Workspace, text: str, tags: Sequence[str] = (), time: int | None = None
) -> PinInfo:
    """Pinning the same text again gives the old pin, with any new tags. `time` is for undoing an unpin."""
    _check_text(text)
    if time is None:
        require_recording(workspace)
    clean = _clean_tags(tags)
    workspace = memory.registered(workspace)
    with memory.writing() as transaction:
        if twins := transaction.catalog.items("brain = ? AND kind = 'pin' AND body = ?", workspace.id, text):
            return set_tags(memory, workspace, twins[0].id, [*twins[0].tags, *clean])
        pin = Pin(id=f"pin-{os.urandom(7).hex()}", time=time or memory.clock.now(), text=text, tags=clean)
        transaction.save_pin(workspace, pin)
        return _info(memory, _item(memory, workspace, pin.id))


def set_tags(memory: Memory, workspace: Workspace, id: str, tags: Sequence[str]) -> PinInfo:
    with memory.writing() as transaction:
        item = _item(memory, workspace, id)
        if (clean := _clean_tags(tags)) != item.tags:
            pin = Pin(id=id, time=item.start, text=item.body, tags=clean, edited=memory.clock.now())
            transaction.save_pin(workspace, pin)
        return _info(memory, _item(memory, workspace, id))


def remove_pin(memory: Memory, workspace: Workspace, id: str) -> PinInfo:
    """Only from the workspace's own brain. Returns what it was."""
    with memory.writing() as transaction:
        item = _item(memory, workspace, id)
        transaction.save_tombstone(workspace, Tombstone(time=memory.clock.now(), ids=[pin_key(id)], unpin=True))
        transaction.remove(workspace, item.file)
    return _info(memory, item)


def list_pins(memory: Memory, workspaces: Sequence[Workspace], query: str = "") -> Pins:
    """Newest first: those whose text or tags hold every word of `query`."""
    words = _folded(query).split()
    items = memory.catalog.newest([workspace.id for workspace in workspaces], "pin")
    if words:
        texts = (_folded(" ".join([item.body, *(f"#{tag}" for tag in item.tags)])) for item in items)
        items = [item for item, text in zip(items, texts, strict=True) if all(word in text for word in words)]
    return Pins([_info(memory, item) for item in items])


def _folded(text: str) -> str:
    return simplified(normalized(text).casefold())


def _item(memory: Memory, workspace: Workspace, id: str) -> Item:
    item = memory.catalog.item(workspace.id, id)
    if not item or item.kind != "pin":
        raise UserError(_("This workspace has no pin {id}. List the pins to see their ids.").format(id=id[:60]))
    return item


def _info(memory: Memory, item: Item) -> PinInfo:
    return PinInfo(item.id, item.body, item.tags, memory.clock.local(item.start), memory.owner(item).path)


def _check_text(text: str) -> None:
    if not text.strip():
        raise UserError(_("A pin needs some text."))
    if len(text) > limits.PIN_CHARS:
        raise UserError(_("A pin holds at most {limit:,} characters. Split the text.").format(limit=limits.PIN_CHARS))


def _clean_tags(tags: Sequence[str]) -> list[str]:
    clean = list(dict.fromkeys(filter(None, (tag.strip().lstrip("#＃") for tag in tags))))
    if len(clean) > limits.PIN_TAGS or any(len(tag) > limits.TAG_CHARS for tag in clean):
        raise UserError(
            _("A pin takes at most {count} tags of {size} characters each.").format(
                count=limits.PIN_TAGS, size=limits.TAG_CHARS
            )
        )
    return clean
