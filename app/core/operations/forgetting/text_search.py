"""Finds a text wherever a workspace holds it, and builds the tombstone that erases it there."""

import re

from app.core.hosts import id_scope
from app.core.recall.reading import load_pack
from app.core.recording.originals import log_events, text_of
from app.core.records import Pack, RawArchive, Tombstone, raw_file
from app.core.store.brain import Brain
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import pin_key, title_key
from app.core.store.workspaces import Workspace

# How much of a pack's first message is compared with the pack's title.
OPENING_CHARS = 2000


class TextSearch:
    """A search of one workspace. What it finds is added to its attributes."""

    def __init__(self, store: Store, workspace: Workspace, pattern: re.Pattern[str]) -> None:
        self._store = store
        self._workspace = workspace
        self._pattern = pattern
        self.tombstone = Tombstone(time=store.clock.now())
        # The titles of the packs whose messages hold the text.
        self.titles: list[str] = []
        # The numbers of messages and of pins that hold it.
        self.messages = 0
        self.pins = 0

    def search_brain(self) -> None:
        """Mark the text in the workspace's pins, packs and raw archives."""
        brain = self._store.placement.brain(self._workspace)
        for item in self._store.catalog.items.packs_and_pins(self._workspace.id):
            if item.kind == "pin":
                self._search_pin(item)
            else:
                self._search_pack(brain, item)

    def search_logs(self) -> list[str]:
        """Mark the text in what `expand` would show of the hosts' logs, and return the logs that hold it."""
        paths = []
        for log in self._store.catalog.logs.of_brain(self._workspace.id):
            for event in log_events(log):
                # What is shown of a tool call is more than its `text`, so every call is looked at.
                if event.kind != "tool-call" and not self._pattern.search(event.text):
                    continue
                if event.kind == "title":
                    self._drop_title(log.host, log.session)
                is_marked = self._mark(id_scope(log.host, log.session) + event.id, text_of(event))
                if is_marked or event.text:
                    paths.append(log.path)
        return list(dict.fromkeys(paths))

    def _search_pin(self, item: Item) -> None:
        in_body = self._mark(pin_key(item.id), item.body)
        in_tags = [self._mark(pin_key(item.id, number), tag) for number, tag in enumerate(item.tags)]
        if in_body or any(in_tags):
            self.pins += 1

    def _search_pack(self, brain: Brain, item: Item) -> None:
        pack = load_pack(self._store, item)
        prefix = id_scope(item.host, item.session)
        matching_messages = 0
        for message in pack.messages:
            if self._mark(prefix + message.id, message.text):
                matching_messages += 1
        for action in pack.actions:
            self._mark(prefix + action.id, action.text)
        if archive := brain.load(raw_file(item.file), RawArchive):
            for event in archive.events:
                self._mark(prefix + event.id, event.text)

        if pack.titled_by_host:
            # A title that was cut from a message may end in the middle of the text, where the pattern misses it.
            if self._pattern.search(pack.title) or (matching_messages and _is_titled_by_its_opening(pack)):
                self._drop_title(item.host, item.session)
        self.messages += matching_messages
        if matching_messages and item.title not in self.titles:
            self.titles.append(item.title)

    def _mark(self, key: str, text: str) -> bool:
        """Add the ranges that match to the tombstone, under `key`. Returns whether there are any."""
        spans = {match.span() for match in self._pattern.finditer(text)}
        if not spans:
            return False
        ranges = self.tombstone.ranges
        ranges[key] = sorted(spans.union(ranges.get(key, [])))
        return True

    def _drop_title(self, host: str, session: str) -> None:
        key = title_key(host, session)
        if key not in self.tombstone.ids:
            self.tombstone.ids.append(key)


def _is_titled_by_its_opening(pack: Pack) -> bool:
    """Whether the pack's title is the start of its first message."""
    opening = " ".join(pack.messages[0].text[:OPENING_CHARS].split())
    return opening.startswith(pack.title.rstrip("…."))
