"""Pins: text that is kept exactly as given."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Access, Requester, Scope
from app.core.operations.memory import Memory
from app.core.operations.pins.origins import Origins, stored_pin
from app.core.recall.reading import find_item
from app.core.records import Pin, PinOrigin, Tombstone
from app.core.results import PinInfo, Pins
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import pin_key
from app.core.store.workspaces import Workspace, require_recording
from app.core.system import log
from app.core.text.phrase import folded


def add_pin(
    memory: Memory,
    requester: Requester,
    text: str,
    tags: Sequence[str] = (),
    *,
    origin: PinOrigin | None = None,
    is_command: bool = False,
) -> PinInfo:
    """Pin a text and return the pin. If the text is pinned already, that pin gets any new tags and is returned.

    Without an `origin`, it is the calling session. `is_command` says that an agent may be running this process.
    """

    def add(access: Access) -> PinInfo:
        access.check_may_add()
        _check_text(text)
        require_recording(access.own)
        found_origin = origin or _origin_of_caller(memory, access, text, is_command=is_command)
        with access.writing():
            return store_pin(memory.store, access.own, text, tags, memory.clock.now(), found_origin)

    return memory.change(requester, add)


def restore_pin(memory: Memory, pin: PinInfo) -> PinInfo:
    """Undo `remove_pin`. The pin gets its old time and origin back, even in a muted workspace."""
    time = round(pin.time.timestamp() * 1000)

    def restore(access: Access) -> PinInfo:
        return store_pin(memory.store, access.own, pin.text, pin.tags, time, pin.stored_origin)

    return memory.change(Scope(pin.brain), restore)


def set_tags(memory: Memory, scope: Scope, id: str, tags: Sequence[str]) -> PinInfo:
    def change(access: Access) -> PinInfo:
        item = _update(memory.store, access.own, id, tags)
        return _describe(memory.store, item, Origins(memory.store, access.readable()))

    return memory.change(scope, change)


def remove_pin(memory: Memory, requester: Requester, id: str) -> PinInfo:
    """Remove a pin from the workspace's own brain or, with no workspace, from whichever holds it. Returns the pin."""
    store = memory.store

    def remove(access: Access) -> PinInfo:
        access.check_may_remove()
        workspace = access.workspace or store.registry.owner(find_item(store.catalog, access.readable(), id).brain)
        with access.writing() as transaction:
            item = _find_pin(transaction.catalog, workspace, id)
            stored = stored_pin(store, item)
            transaction.save_tombstone(workspace, Tombstone(time=store.clock.now(), ids=[pin_key(id)], unpin=True))
            transaction.remove(workspace, item.file)
        return replace(_describe(store, item), stored_origin=stored.origin if stored else None)

    return memory.change(requester, remove)


def list_pins(memory: Memory, requester: Requester, query: str = "", *, part: slice = slice(None)) -> Pins:
    """The pins whose text or tags hold every word of `query`, newest first, or a `part` of that list."""
    words = folded(query).split()

    def read(access: Access) -> Pins:
        items = memory.store.catalog.items.newest([workspace.id for workspace in access.listed()], "pin")
        if words:
            items = [item for item in items if _holds_all(item, words)]
        origins = Origins(memory.store, access.readable())
        return Pins([_describe(memory.store, item, origins) for item in items[part]])

    return memory.read(requester, read)


def is_pinned(memory: Memory, scope: Scope, text: str) -> bool:
    """Whether the workspace's own brain has a pin with exactly this text."""
    return memory.read(scope, lambda access: bool(memory.store.catalog.items.pin_with_text(access.own.id, text)))


def store_pin(
    store: Store, workspace: Workspace, text: str, tags: Sequence[str], time: int, origin: PinOrigin | None = None
) -> PinInfo:
    """Store a pin without checking who may. It is for other operations, and not for fronts."""
    clean_tags = _clean_tags(tags)
    workspace = store.placement.ensure_registered(workspace)
    with store.writing() as transaction:
        if twin := transaction.catalog.items.pin_with_text(workspace.id, text):
            return _describe(store, _update(store, workspace, twin.id, [*twin.tags, *clean_tags], origin))
        pin = Pin(id=f"pin-{os.urandom(7).hex()}", time=time, text=text, tags=clean_tags, origin=origin)
        transaction.save_pin(workspace, pin)
        return _describe(store, _find_pin(transaction.catalog, workspace, pin.id))


def _origin_of_caller(memory: Memory, access: Access, text: str, *, is_command: bool) -> PinOrigin | None:
    session = access.calling_session()
    if not session and not is_command:
        return None
    from app.core.callers import pinning  # It is slow to import, and the other commands do not need it.

    logs = memory.recorder.backlog.scanner.logs.values()
    try:
        if session:
            return pinning.origin_of_tool_call(memory.store, logs, session, text)
        return pinning.origin_of_command(memory.store, logs, text)
    except Exception as error:  # A bad log must not keep the text from being pinned.
        if memory.store.is_cache_failure(error):
            raise
        log.failure("Looking for a pin's origin failed", error)
        return None


def _update(store: Store, workspace: Workspace, id: str, tags: Sequence[str], origin: PinOrigin | None = None) -> Item:
    """Give a pin these tags. It takes `origin` only if it has none, or if its own was forgotten."""
    with store.writing() as transaction:
        item = _find_pin(transaction.catalog, workspace, id)
        # If its file cannot be loaded, the pin is rebuilt from the catalog.
        old = transaction.brain(workspace).load(item.file, Pin) or Pin(id=id, time=item.start, text=item.body)
        new = replace(old, tags=_clean_tags(tags))
        if origin and (not old.origin or Origins(store, []).is_forgotten(old.origin)):
            new.origin = origin
        if new.tags != item.tags or new.origin != old.origin:
            # The edit time must grow even if the clock was set back, because the later version wins a merge.
            new.edited = max(store.clock.now(), old.edited + 1)
            transaction.save_pin(workspace, new)
        return _find_pin(transaction.catalog, workspace, id)


def _find_pin(catalog: Catalog, workspace: Workspace, id: str) -> Item:
    item = catalog.items.get(workspace.id, id)
    if not item or item.kind != "pin":
        raise UserError(_("This workspace has no pin {id}. List the pins to see their ids.").format(id=id[:60]))
    return item


def _describe(store: Store, item: Item, origins: Origins | None = None) -> PinInfo:
    return PinInfo(
        id=item.id,
        text=item.body,
        tags=item.tags,
        time=store.clock.local(item.start),
        brain=store.registry.owner(item.brain).path,
        origin=origins.place_of(item) if origins else None,
    )


def _holds_all(pin: Item, words: list[str]) -> bool:
    hashtags = [f"#{tag}" for tag in pin.tags]
    text = folded(" ".join([pin.body, *hashtags]))
    return all(word in text for word in words)


def _check_text(text: str) -> None:
    if not text.strip():
        raise UserError(_("A pin needs some text."))
    if len(text) > limits.PIN_CHARS:
        raise UserError(_("A pin holds at most {limit:,} characters. Split the text.").format(limit=limits.PIN_CHARS))


def _clean_tags(tags: Sequence[str]) -> list[str]:
    """The tags without a leading #, and without empty or repeated ones. Raises `UserError` if over the limits."""
    stripped = (tag.strip().lstrip("#＃") for tag in tags)
    clean = list(dict.fromkeys(tag for tag in stripped if tag))
    if len(clean) > limits.PIN_TAGS or any(len(tag) > limits.TAG_CHARS for tag in clean):
        text = _("A pin takes at most {count} tags of {size} characters each.")
        raise UserError(text.format(count=limits.PIN_TAGS, size=limits.TAG_CHARS))
    return clean
