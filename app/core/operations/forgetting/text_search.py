"""Finds a text wherever a workspace holds it, and builds the tombstone that erases it there."""

from typing import NamedTuple

from app.core.hosts import id_scope
from app.core.hosts.storage import log_file
from app.core.recall.reading import load_pack
from app.core.recording.originals import log_events, text_of, unredacted_text_of
from app.core.records import Pack, RawArchive, TextRange, Tombstone, raw_file
from app.core.store.brain import Brain
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import TAG_SEPARATOR, masking_of, pin_key, tags_key, title_key
from app.core.store.workspaces import Workspace
from app.core.text.phrase import Phrase
from app.core.text.secrets.redact import redact
from app.core.text.terms import terms_of


class _Wording(NamedTuple):
    """One stored text, and where the phrase is in it."""

    key: str
    text: str
    ranges: list[TextRange]


def phrase_to_forget(typed: str) -> Phrase:
    """The typed text may hold a secret, which is stored as a mark."""
    return Phrase(typed, redact(typed))


class TextSearch:
    """A search of one workspace. What it finds is added to its attributes."""

    def __init__(self, store: Store, workspace: Workspace, typed: str) -> None:
        self._store = store
        self._workspace = workspace
        self._phrase = phrase_to_forget(typed)
        # A single Chinese character is too common to show that a title retells the text.
        self._terms = {term for term in terms_of(typed) if len(term) > 1}
        self.tombstone = Tombstone(time=store.clock.now())
        # The titles of the packs whose messages hold the text.
        self.titles: list[str] = []
        # The numbers of messages and of pins that hold it.
        self.messages = 0
        self.pins = 0

    def search_logs(self) -> list[str]:
        """Mark the text in what `expand` would show of the hosts' logs, and return the logs that hold it.

        Call this before `search_brain`, which adds the stored wording of every text that is marked here.
        """
        paths = []
        for log in self._store.catalog.logs.of_brain(self._workspace.id):
            for event in log_events(log):
                if not self._phrase.is_in(unredacted_text_of(event)):
                    continue
                paths.append(log_file(log.path))
                if event.kind == "title":
                    self._drop_title(log.host, log.session)
                elif event.id:
                    # It is marked even if redaction hides the text now, because other rules may not.
                    self._mark(self._wording(id_scope(log.host, log.session) + event.id, text_of(event)))
        return list(dict.fromkeys(paths))

    def search_brain(self) -> None:
        """Mark the text in the workspace's pins, packs and raw archives."""
        brain = self._store.placement.brain(self._workspace)
        for item in self._store.catalog.items.packs_and_pins(self._workspace.id):
            if item.kind == "pin":
                self._search_pin(item)
            else:
                self._search_pack(brain, item)

    def _search_pin(self, item: Item) -> None:
        wordings = [
            self._wording(pin_key(item.id), item.body),
            self._wording(tags_key(item.id), TAG_SEPARATOR.join(item.tags)),
        ]
        self._mark_found(wordings)
        if any(wording.ranges for wording in wordings):
            self.pins += 1

    def _search_pack(self, brain: Brain, item: Item) -> None:
        pack = load_pack(self._store, item)
        scope = id_scope(item.host, item.session)
        archive = brain.load(raw_file(item.file), RawArchive)
        events = archive.events if archive else []
        messages = [self._wording(scope + message.id, message.text) for message in pack.messages]
        actions = [self._wording(scope + action.id, action.text, may_be_cut=True) for action in pack.actions]
        archived = [self._wording(scope + event.id, event.text, may_be_cut=True) for event in events]
        self._mark_found(messages + actions + archived)

        holds_text = [bool(wording.ranges) for wording in messages]
        if pack.titled_by_host and self._is_retold_by_title(pack, holds_text):
            # Forks inherit the title.
            for host, session in self._store.catalog.items.sessions_titled(self._workspace.id, [pack.title]):
                if session == item.session or self._shares_words(pack.title):
                    self._drop_title(host, session)
        self.messages += sum(holds_text)
        if any(holds_text) and item.title not in self.titles:
            self.titles.append(item.title)

    def _is_retold_by_title(self, pack: Pack, holds_text: list[bool]) -> bool:
        """Whether the host's title may give the text away. Hosts make it from the first prompt, in other words."""
        if self._phrase.ranges_in(pack.title, may_be_cut=True):
            return True
        is_in_first_prompt = not pack.follows and holds_text[0]
        return is_in_first_prompt or (any(holds_text) and self._shares_words(pack.title))

    def _shares_words(self, title: str) -> bool:
        return not self._terms.isdisjoint(terms_of(title))

    def _wording(self, key: str, text: str, *, may_be_cut: bool = False) -> _Wording:
        return _Wording(key, text, self._phrase.ranges_in(text, may_be_cut=may_be_cut))

    def _mark_found(self, wordings: list[_Wording]) -> None:
        """Mark every wording of each text in which the phrase was found. One that is not marked would be dropped."""
        found_keys = {wording.key for wording in wordings if wording.ranges}
        for wording in wordings:
            if wording.key in found_keys or wording.key in self.tombstone.maskings:
                self._mark(wording)

    def _mark(self, wording: _Wording) -> None:
        masking = masking_of(wording.text, wording.ranges)
        maskings = self.tombstone.maskings.setdefault(wording.key, [])
        if masking not in maskings:
            maskings.append(masking)

    def _drop_title(self, host: str, session: str) -> None:
        key = title_key(host, session)
        if key not in self.tombstone.ids:
            self.tombstone.ids.append(key)
