"""Changes to brains and the cache, made under the writing lock.

Files and the index reach the disk first, and then the catalog with its read positions. After a crash in between,
the catalog finds files that it does not know and takes them in, so nothing is lost or stored twice.
"""

from collections.abc import Callable, Iterable, Sequence

from app.core.hosts import id_scope
from app.core.records import BORROWED, Message, Pack, Pin, Tombstone
from app.core.store import passages
from app.core.store.brain import Brain, decode, encode
from app.core.store.cache import Cache
from app.core.store.catalog.items import Item
from app.core.store.catalog.messages import message_key
from app.core.store.index import IndexWriter
from app.core.store.pending import PendingFiles
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace
from app.core.text.tags import TITLE_CHARS, choose_tags, one_line

PREVIEW_CHARS = 120


class Transaction:
    def __init__(self, cache: Cache, open_brain: Callable[[Workspace], Brain]) -> None:
        self._cache = cache
        self._open_brain = open_brain
        self.catalog = cache.catalog
        self._changed: set[str] = set()
        self._brains: dict[str, Brain] = {}
        self._forgotten: dict[str, Forgotten] = {}
        self._index: IndexWriter | None = None
        self._pending = PendingFiles(self.catalog)
        self.catalog.begin()

    def brain(self, workspace: Workspace) -> Brain:
        """The workspace's brain, created if need be."""
        if workspace.id not in self._brains:
            self._brains[workspace.id] = self._open_brain(workspace)
        return self._brains[workspace.id]

    def forgotten(self, workspace: Workspace) -> Forgotten:
        if workspace.id not in self._forgotten:
            self._forgotten[workspace.id] = Forgotten.of(self.brain(workspace))
        return self._forgotten[workspace.id]

    def write(self, workspace: Workspace, name: str, data: bytes) -> None:
        """Write a file to the brain and its safety copy. It is durable after `commit`."""
        self._pending.add(workspace.id, name, self.brain(workspace).places, data)

    def flush(self, workspace: Workspace, name: str) -> None:
        """Have a file on disk now, for a caller who reads the folder itself."""
        if self._pending.get(workspace.id, name) is not None:
            self._pending.flush()

    def remove(self, workspace: Workspace, name: str) -> None:
        """Delete a file everywhere, with the items that it held."""
        self._pending.flush()  # what takes its place comes first
        for place in self.brain(workspace).places:
            place.remove(name)
        self.catalog.files.remove(workspace.id, name)
        for item in self.catalog.items.in_file(workspace.id, name):
            self.remove_item(workspace, item)

    def load_pack(self, workspace: Workspace, name: str) -> Pack | None:
        data = self._pending.get(workspace.id, name)
        return self.brain(workspace).load(name, Pack) if data is None else decode(name, data, Pack)

    def save_pack(self, workspace: Workspace, pack: Pack, name: str = "") -> Item | None:
        """Store a pack, less what was forgotten. `name` is its file if it has one already."""
        name = name or pack.file
        if not (left := self.forgotten(workspace).pack(pack)):
            self.remove(workspace, name)
            return None
        label(left)
        self.write(workspace, name, encode(name, left))
        return self.index_pack(workspace, left, name)

    def index_pack(self, workspace: Workspace, pack: Pack, name: str) -> Item:
        times = [message.time for message in pack.messages]
        item = Item(
            *(0, workspace.id, "pack", pack.id, name, pack.title, min(times), max(times)),
            chars=sum(len(message.text) for message in pack.messages),
            tags=pack.tags,
            body=one_line(pack.messages[-1].text, PREVIEW_CHARS),
            host=pack.host,
            session=pack.session_id,
            messages=len(times),
            checkpoints=pack.checkpoints,
        )
        self.put_item(workspace, item, passages.of_pack(pack))
        self.catalog.messages.put(list(message_keys(workspace, pack)), item.number)
        if any(message.id.startswith(BORROWED) for message in pack.messages):
            self.catalog.state.set_has_borrowed_ids(pack.session_id)
        return item

    def save_pin(self, workspace: Workspace, pin: Pin) -> None:
        self.write(workspace, pin.file, encode(pin.file, pin))
        self.index_pin(workspace, pin)

    def adopt_pin(self, workspace: Workspace, pin: Pin) -> bool:
        """Store a pin from elsewhere, unless it is here already or was removed."""
        known = self.catalog.items.get(workspace.id, pin.id) or self.catalog.items.pin_with_text(workspace.id, pin.text)
        if known or not (left := self.forgotten(workspace).pin(pin)):
            return False
        self.save_pin(workspace, left)
        return True

    def index_pin(self, workspace: Workspace, pin: Pin) -> None:
        title = one_line(pin.text, TITLE_CHARS)
        size = len(pin.text)
        item = Item(0, workspace.id, "pin", pin.id, pin.file, title, pin.time, pin.time, size, pin.tags, pin.text)
        self.put_item(workspace, item, passages.of_text(" ".join(pin.tags), pin.text, pin.time))

    def save_tombstone(self, workspace: Workspace, tombstone: Tombstone) -> None:
        """Durable on return, so that it is never later than what it erases."""
        self.write(workspace, tombstone.file, encode(tombstone.file, tombstone))
        self.forgotten(workspace).add(tombstone)
        self._pending.flush()

    def put_item(self, workspace: Workspace, item: Item, searchable: Iterable[passages.Passage]) -> None:
        """Add an item to the cache, or replace the one with its id."""
        self.catalog.items.put(item)
        self._changing(workspace).put(item.number, workspace.id, item.kind, searchable)

    def remove_item(self, workspace: Workspace, item: Item) -> None:
        self.catalog.items.remove(item)
        if item.kind == "pack":
            self.catalog.logs.remove_bookmark(item.number)
            self.catalog.messages.remove_pack(item.number)
        self._changing(workspace).remove(item.number)

    def commit(self) -> None:
        """Make all so far durable and visible. The transaction can go on."""
        self._pending.flush(meanwhile=self._index.commit if self._index and self._changed else lambda: None)
        for brain in self._changed:
            self.catalog.state.renew_revision(brain)
        self._changed = set()
        self.catalog.commit()
        self.catalog.begin()

    def erase_cache(self) -> None:
        """Leave no trace of any text in the cache. The next catching up fills it again."""
        self._pending.flush()
        self.catalog.rollback()
        if self._index:
            self._index.close()
        self._index = None
        self._changed = set()
        self.catalog.erase()  # first: an index with no catalog answers nothing, the reverse would answer wrongly
        self._cache.index.erase()
        self.catalog.state.set_erasing(False)
        self.catalog.state.renew_epoch()
        self.catalog.begin()

    def close(self) -> None:
        """Drop from the cache what is not committed."""
        self.catalog.rollback()
        if self._index:
            self._index.close()

    def _changing(self, workspace: Workspace) -> IndexWriter:
        self._changed.add(workspace.id)
        self._index = self._index or self._cache.index.writer()
        return self._index


def message_keys(workspace: Workspace, pack: Pack) -> dict[int, str]:
    """The catalog's key for each log record in the pack, and the id of the message that holds it."""
    scope = id_scope(pack.host, pack.session_id)
    return {message_key(workspace.id, scope + id): m.id for m in pack.messages for id in (m.id, *m.joined)}


def prompt_title(messages: Sequence[Message]) -> str:
    return one_line(next((m for m in messages if m.role == "user"), messages[0]).text, TITLE_CHARS)


def label(pack: Pack) -> None:
    """Give a pack its tags, and a title unless the host gave one."""
    prompts = [m.text for m in pack.messages if m.role == "user"]
    replies = [m.text for m in pack.messages if m.role == "assistant"]
    if not pack.titled_by_host:
        pack.title = prompt_title(pack.messages)
    pack.tags = choose_tags(pack.title if pack.titled_by_host and not pack.follows else "", prompts, replies)
