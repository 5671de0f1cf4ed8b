"""Changes to brains and the cache, made under the writing lock.

Files and the index reach the disk first, and then the catalog with its read positions. After a crash in between,
the reconciler finds files that the catalog does not know and indexes them, so nothing is lost or stored twice.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from app.core.hosts import id_scope
from app.core.records import BORROWED, LABEL_FILE, Pack, Pin, RawArchive, Tombstone
from app.core.store import passages
from app.core.store.brain import Brain
from app.core.store.brain_files import decode, encode
from app.core.store.cache import Cache
from app.core.store.catalog.items import Item
from app.core.store.catalog.messages import call_key, message_key
from app.core.store.catalog.sessions import SessionKey
from app.core.store.catalog.work_summary import summarize
from app.core.store.decisions import Decisions
from app.core.store.index import IndexWriter
from app.core.store.pending import PendingFiles
from app.core.store.redaction import redaction_state
from app.core.store.sessions.titles import ranked_title, set_title_and_tags
from app.core.store.sessions.upkeep import update_session
from app.core.store.tombstones import Forgotten, tombstones_of
from app.core.store.vectors.upkeep import VectorUpkeep
from app.core.store.workspaces import Workspace
from app.core.system.versioned import NewerFormat
from app.core.text.tags import TITLE_CHARS, one_line

# How much of a pack's last message the catalog keeps, for lists to show.
PREVIEW_CHARS = 120


class Transaction:
    """Writes to brains, the index and the catalog, and keeps the three consistent. Get one from `Store.writing`."""

    def __init__(
        self,
        cache: Cache,
        decisions: Decisions,
        open_brain: Callable[[Workspace], Brain],
        note_progress: Callable[[], None],
    ) -> None:
        """`note_progress` is called at each change, so that other processes go on waiting for a long transaction."""
        self._cache = cache
        self.decisions = decisions
        self._note_progress = note_progress
        self._open_brain = open_brain
        self.catalog = cache.catalog
        self.vectors = VectorUpkeep(cache.catalog.embeddings, cache.vectors)
        # The ids of the workspaces whose items have changed since the last commit.
        self._changed_brains: set[str] = set()
        # The sessions whose packs or labels have changed since then, each with its workspace.
        self._changed_sessions: dict[SessionKey, Workspace] = {}
        # These two are filled at first use, by workspace id.
        self._brains: dict[str, Brain] = {}
        self._forgotten: dict[str, Forgotten] = {}
        self._index_writer: IndexWriter | None = None
        self._pending = PendingFiles(self.catalog)
        self.catalog.begin()

    def brain(self, workspace: Workspace) -> Brain:
        """The workspace's brain, created if need be."""
        if workspace.id not in self._brains:
            self._brains[workspace.id] = self._open_brain(workspace)
        return self._brains[workspace.id]

    def forgotten(self, workspace: Workspace) -> Forgotten:
        """The tombstones of the workspace's brain, including those saved in this transaction."""
        if workspace.id not in self._forgotten:
            self._forgotten[workspace.id] = Forgotten(tombstones_of(self.brain(workspace)))
        return self._forgotten[workspace.id]

    @cached_property
    def forgotten_anywhere(self) -> Forgotten:
        """All of the user's tombstones. They filter what any brain takes in, but erase only in their own brains."""
        return self.decisions.forgotten()

    def release_brain(self, workspace: Workspace) -> None:
        """Put all pending files on disk, before the workspace's brain moves. It is opened again at its next use."""
        self._pending.flush()
        self._brains.pop(workspace.id, None)
        self._forgotten.pop(workspace.id, None)

    def write(self, workspace: Workspace, name: str, data: bytes) -> None:
        """Write a file to the brain and its safety copy. It is durable after `commit`."""
        self._note_progress()
        self._pending.add(workspace.id, name, self.brain(workspace).places, data)

    def flush(self, workspace: Workspace, name: str) -> None:
        """Put a pending file on disk at once, for a caller that reads the folder itself."""
        if self._pending.get(workspace.id, name) is not None:
            self._pending.flush()

    def remove(self, workspace: Workspace, name: str) -> None:
        """Delete a file from the brain and its safety copy, and its items from the cache."""
        self._pending.flush()  # Any file that replaces this one must be on disk first.
        for place in self.brain(workspace).places:
            place.remove(name)
        self.catalog.files.remove(workspace.id, name)
        self.catalog.old_redactions.put(workspace.id, name, None)
        for item in self.catalog.items.in_file(workspace.id, name):
            self.remove_item(workspace, item)
        if LABEL_FILE.fullmatch(name):
            for key in self.catalog.labels.remove_file(workspace.id, name):
                self.note_changed_session(workspace, key)

    def load_pack(self, workspace: Workspace, name: str) -> Pack | None:
        """The latest version of a pack, even if it is not on disk yet."""
        pending_data = self._pending.get(workspace.id, name)
        if pending_data is not None:
            return decode(name, pending_data, Pack)
        pack = self.brain(workspace).load(name, Pack)
        if pack and not workspace.may_renew_files:  # Its file may lack the ids of its tombstones.
            return self.forgotten(workspace).pack(pack)
        return pack

    def save_pack(self, workspace: Workspace, pack: Pack, name: str = "") -> Item | None:
        """Store a pack without what was forgotten, or delete it if nothing remains.

        `name` is the pack's file, if it has one already.
        """
        name = name or pack.file
        remaining = self.forgotten(workspace).pack(pack)
        if not remaining:
            self.remove(workspace, name)
            return None
        set_title_and_tags(remaining)
        self.write(workspace, name, encode(name, remaining))
        return self.index_pack(workspace, remaining, name)

    def index_pack(self, workspace: Workspace, pack: Pack, name: str) -> Item:
        """Put the pack in the file `name` into the cache. Its item gets the session's title at the commit."""
        times = [message.time for message in pack.messages]
        title, title_rank = ranked_title(pack)
        item = Item(
            number=0,
            brain=workspace.id,
            kind="pack",
            id=pack.id,
            file=name,
            title=title,
            start=min(times),
            end=max(times),
            chars=sum(len(message.text) for message in pack.messages),
            tags=pack.tags,
            body=one_line(pack.messages[-1].text, PREVIEW_CHARS),
            host=pack.host,
            session=pack.session_id,
            messages=len(pack.messages),
            checkpoints=pack.checkpoints,
            follows=pack.follows,
            own_title=title,
            title_rank=int(title_rank),
        )
        self.note_changed_session(workspace, item.session_key)
        self.put_item(workspace, item, passages.of_pack(pack, workspace.roots))
        self.catalog.messages.put([*message_keys(workspace, pack), *call_keys(workspace, pack)], item.number)
        summary = summarize(pack, workspace)
        self.catalog.work.put(item.number, workspace.id, summary.work, summary.calls)
        if any(message.id.startswith(BORROWED) for message in pack.messages):
            self.catalog.state.set_has_borrowed_ids(pack.session_id)
        self.index_redaction(workspace, pack, name)
        return item

    def note_changed_session(self, workspace: Workspace, key: SessionKey) -> None:
        """Have the commit give the session's items its title and its star."""
        self._changed_sessions[key] = workspace
        self._changed_brains.add(workspace.id)

    def save_raw_archive(self, workspace: Workspace, archive: RawArchive, name: str) -> None:
        self.write(workspace, name, encode(name, archive))
        self.index_redaction(workspace, archive, name)

    def index_redaction(self, workspace: Workspace, record: Pack | RawArchive, name: str) -> None:
        """Note whether the record in the file `name` should be redacted anew."""
        old_state = self.catalog.old_redactions.state(workspace.id, name)
        state = redaction_state(record)
        if state != old_state:
            self.catalog.old_redactions.put(workspace.id, name, state)
            if old_state == "has-secrets":
                self.catalog.state.set_holds_redacted_secrets()

    def save_pin(self, workspace: Workspace, pin: Pin) -> None:
        self.write(workspace, pin.file, encode(pin.file, pin))
        self.index_pin(workspace, pin)

    def adopt_pin(self, workspace: Workspace, pin: Pin) -> bool:
        """Store a pin from elsewhere, unless it is here already or was removed. Returns whether it was stored.

        One that is here without an origin gets this one's.
        """
        items = self.catalog.items
        if twin := items.get(workspace.id, pin.id) or items.pin_with_text(workspace.id, pin.text):
            stored = self.brain(workspace).load(twin.file, Pin) if pin.origin else None
            if stored and not stored.origin:
                stored.origin = pin.origin
                self.save_pin(workspace, stored)
            return False
        remaining = self.forgotten_anywhere.pin(pin)
        if remaining:
            remaining = self.forgotten(workspace).pin(remaining)
        if not remaining:
            return False
        self.save_pin(workspace, remaining)
        return True

    def index_pin(self, workspace: Workspace, pin: Pin) -> None:
        """Put a pin into the cache."""
        item = Item(
            number=0,
            brain=workspace.id,
            kind="pin",
            id=pin.id,
            file=pin.file,
            title=one_line(pin.text, TITLE_CHARS),
            start=pin.time,
            end=pin.time,
            chars=len(pin.text),
            tags=pin.tags,
            body=pin.text,
        )
        self.put_item(workspace, item, passages.of_pin_or_note(item))

    def save_tombstone(self, workspace: Workspace, tombstone: Tombstone) -> None:
        """Store a tombstone. It is durable on return, so it reaches the disk before anything is erased."""
        self.write(workspace, tombstone.file, encode(tombstone.file, tombstone))
        self.add_tombstone(workspace, tombstone.file, tombstone)
        self._pending.flush()

    def deliver_tombstones(self, workspace: Workspace) -> bool:
        """Store the tombstones that `Decisions.begin_forgetting` has for the workspace.

        Returns whether the brain lacked any. If so, the caller must erase the cache.
        """
        owed = self.decisions.owed()
        tombstones = [tombstone for workspace_id in workspace.ids for tombstone in owed.get(workspace_id, ())]
        missing = [tombstone for tombstone in tombstones if self.brain(workspace).folder.read(tombstone.file) is None]
        for tombstone in missing:
            self.save_tombstone(workspace, tombstone)
        return bool(missing)

    def finish_forgetting(self, workspace: Workspace) -> None:
        """Note that the delivered tombstones have been applied to every file of the workspace's brain."""
        for workspace_id in self.decisions.owed().keys() & workspace.ids:
            self._pending.flush()
            self.decisions.mark_delivered(workspace_id)

    def add_tombstone(self, workspace: Workspace, name: str, tombstone: Tombstone) -> None:
        """Put a stored tombstone into effect in this brain and, unless it only removes a pin, in the decisions."""
        self.forgotten(workspace).add(name, tombstone)
        if not tombstone.unpin:
            self.decisions.keep(name, tombstone)

    def put_item(self, workspace: Workspace, item: Item, searchable: Iterable[passages.Passage]) -> None:
        """Add an item to the cache, or replace the one with its id."""
        searchable = list(searchable)
        self.catalog.items.put(item)
        self.vectors.put_item(item, searchable)
        self._writer_for(workspace).put(item, searchable + passages.of_given_title(item))

    def remove_item(self, workspace: Workspace, item: Item) -> None:
        """Remove an item from the cache. Its file stays."""
        self.catalog.items.remove(item)
        self.vectors.remove_item(item)
        if item.kind == "pack":
            self.note_changed_session(workspace, item.session_key)
            self.catalog.logs.remove_bookmark(item.number)
            self.catalog.messages.remove_pack(item.number)
            self.catalog.work.remove(item.number)
        self._writer_for(workspace).remove(item.number)

    def commit(self) -> None:
        """Make all changes so far durable and visible. The transaction stays open for more."""
        self._update_sessions()
        if self._index_writer and self._changed_brains:
            self._pending.flush(meanwhile=self._index_writer.commit)
        else:
            self._pending.flush()
        for brain in self._changed_brains:
            self.catalog.state.renew_revision(brain)
        self._changed_brains = set()
        self.catalog.commit()
        self.catalog.begin()

    def roll_back(self) -> None:
        """Drop what is not committed, as a crash would. The transaction stays open for more."""
        self._pending.discard()
        self._roll_back_cache()
        self._index_writer = None
        self._changed_brains = set()
        self._forgotten = {}
        self.catalog.begin()

    def erase_cache(self) -> None:
        """Empty the cache so that no trace of any text stays in its files. The next catch-up fills it again.

        The vectors stay, unused, until that catch-up tells which of their texts are gone.
        """
        self._pending.flush()
        self._roll_back_cache()
        self._index_writer = None
        self._changed_brains = set()
        # The catalog goes first. After a crash in between, an index without a catalog answers nothing, whereas a
        # catalog without an index would answer wrongly.
        self.catalog.erase()
        self._cache.index.erase()
        self.catalog.state.set_erasing(False)
        self.catalog.state.renew_epoch()
        self.catalog.begin()

    def close(self) -> None:
        """End the transaction. Changes to the cache that were not committed are dropped."""
        self._roll_back_cache()

    def _update_sessions(self) -> None:
        for key, workspace in self._changed_sessions.items():
            for item in update_session(self.catalog, key):
                with suppress(OSError, NewerFormat):  # Reconciling reports such a file.
                    if pack := self.load_pack(workspace, item.file):
                        self.put_item(workspace, item, passages.of_pack(pack, workspace.roots))
        self._changed_sessions = {}

    def _roll_back_cache(self) -> None:
        self.catalog.rollback()
        self._changed_sessions = {}
        if self._index_writer:
            self._index_writer.close()

    def _writer_for(self, workspace: Workspace) -> IndexWriter:
        """Mark the workspace's brain as changed, and return the index writer, which is opened at first use."""
        self._note_progress()
        self._changed_brains.add(workspace.id)
        if self._index_writer is None:
            self._index_writer = self._cache.index.writer()
        return self._index_writer


def message_keys(workspace: Workspace, pack: Pack) -> dict[int, str]:
    """Maps the catalog's key for each log record in the pack to the id of the message that holds the record."""
    scope = id_scope(pack.host, pack.session_id)
    keys = {}
    for message in pack.messages:
        keys[message_key(workspace.id, scope + message.id)] = message.id
        for joined_id in message.joined:
            keys[message_key(workspace.id, scope + joined_id)] = message.id
    return keys


def call_keys(workspace: Workspace, pack: Pack) -> dict[int, str]:
    """Maps the catalog's key for each model call in the pack to the call's id."""
    scope = id_scope(pack.host, pack.session_id)
    return {call_key(workspace.id, scope + call.id): call.id for call in pack.calls}
