"""The packs of one session, loaded when they are needed and saved when they have changed."""

from collections.abc import Iterable, Iterator

from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.sessions.titles import has_outdated_title
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace


class SessionPacks:
    """One session's packs in one workspace. A pack that is loaded or added stays in memory until `save`."""

    def __init__(self, transaction: Transaction, workspace: Workspace, host: str, session: str) -> None:
        self._transaction = transaction
        self._workspace = workspace
        # The catalog's entries for the stored packs, by pack id.
        self._items = {
            item.id: item
            for item in transaction.catalog.items.of_session(session)
            if item.brain == workspace.id and item.host == host
        }
        self._ids_by_number = {item.number: item.id for item in self._items.values()}
        self._loaded: dict[str, Pack] = {}
        self._changed_ids: set[str] = set()
        self._has_old_redaction: dict[str, bool] = {}
        # The length of the text in each loaded pack, kept as a running total because every message needs it.
        self._char_counts: dict[str, int] = {}

    @property
    def has_stored_packs(self) -> bool:
        return bool(self._items)

    @property
    def may_be_renewed(self) -> bool:
        """Whether stored packs may be rewritten only to bring them up to date with this version."""
        return self._workspace.may_renew_files

    def id_of(self, item_number: int) -> str:
        """Return the id of the pack with this number in the catalog, or "" if it is not one of this session's."""
        return self._ids_by_number.get(item_number, "")

    def items(self, pack_ids: Iterable[str]) -> list[Item]:
        """Return the catalog's entries for those of the packs that are stored."""
        return [self._items[pack_id] for pack_id in pack_ids if pack_id in self._items]

    def get(self, pack_id: str) -> Pack | None:
        """Return the pack, loading it if need be, or None if there is no such pack or it cannot be loaded."""
        if pack_id not in self._loaded and pack_id in self._items:
            item = self._items[pack_id]
            if pack := self._transaction.load_pack(self._workspace, item.file):
                self._loaded[pack_id] = pack
                self._char_counts[pack_id] = item.chars
        return self._loaded.get(pack_id)

    def following(self, pack_id: str) -> Pack | None:
        """Return the stored pack that directly follows this one or, for "", the one that begins the session."""
        if not self._items or pack_id == next(reversed(self._items)):
            return None
        pack_ids = ["", *self._items]
        if pack_id not in pack_ids:
            return None
        pack = self.get(pack_ids[pack_ids.index(pack_id) + 1])
        # If it follows another pack, the one between them was lost and is being stored again.
        return pack if pack and pack.follows == pack_id else None

    def item_at(self, time: int) -> Item | None:
        """Return the entry of the latest stored pack that had begun by this time, or else of the first, if any."""
        begun = [item for item in self._items.values() if item.start <= time]
        return max(begun, key=lambda item: item.start) if begun else next(iter(self._items.values()), None)

    def has_old_redaction(self, pack_id: str) -> bool:
        """Return whether the present rules may redact a stored pack differently. This does not load it."""
        if pack_id not in self._has_old_redaction:
            item = self._items.get(pack_id)
            state = self._transaction.catalog.old_redactions.state(item.brain, item.file) if item else None
            self._has_old_redaction[pack_id] = state is not None and self.may_be_renewed
        return self._has_old_redaction[pack_id]

    def first_prompt(self) -> str:
        """Return the first prompt of the first stored pack or, if none is stored yet, of the first that was added."""
        pack_ids = self._items or self._loaded
        pack = self.get(next(iter(pack_ids), ""))
        messages = pack.messages if pack else []
        return next((message.text for message in messages if message.role == "user"), "")

    def stored(self) -> Iterator[Pack]:
        """Load and yield every stored pack."""
        for pack_id in self._items:
            if pack := self.get(pack_id):
                yield pack

    def char_count(self, pack: Pack) -> int:
        return self._char_counts[pack.id]

    def add(self, pack: Pack) -> None:
        self._loaded[pack.id] = pack

    def mark_changed(self, pack: Pack, added_chars: int = 0) -> None:
        """Have `save` store the pack. `added_chars` is the length of any message text that was added to it."""
        self._changed_ids.add(pack.id)
        self._char_counts[pack.id] = self._char_counts.get(pack.id, 0) + added_chars

    def mark_filled_in(self, pack: Pack) -> None:
        """Have `save` store a pack that has gained facts about its work, unless an older release's file must stay."""
        if pack.format > 1 or self.may_be_renewed:
            self._changed_ids.add(pack.id)

    def mark_secret_removed(self) -> None:
        """Have the cache emptied, whose files still hold the secret."""
        self._transaction.catalog.state.set_holds_redacted_secrets()

    def save(self, host_title: str) -> None:
        """Store the changed packs, and unload all. A `host_title` becomes the title of every pack of the session."""
        pack_ids = [
            pack_id
            for pack_id, pack in self._loaded.items()
            if pack_id in self._changed_ids or (self.may_be_renewed and has_outdated_title(pack))
        ]
        if host_title:
            pack_ids += [pack_id for pack_id, item in self._items.items() if item.own_title != host_title]
        for pack_id in dict.fromkeys(pack_ids):
            if pack := self.get(pack_id):
                # A new title goes through all packs of a session, and they should not all be in memory at once.
                del self._loaded[pack_id]
                if host_title:
                    pack.title = host_title
                    pack.titled_by_host = True
                self._save_pack(pack_id, pack)
        self._loaded = {}
        self._changed_ids = set()
        self._char_counts = {}

    def _save_pack(self, pack_id: str, pack: Pack) -> None:
        old_item = self._items.get(pack_id)
        file_name = old_item.file if old_item else ""
        if item := self._transaction.save_pack(self._workspace, pack, file_name):
            self._items[pack_id] = item
            self._ids_by_number[item.number] = pack_id
