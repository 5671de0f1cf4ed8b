"""Finds a text wherever a workspace holds it, and builds the tombstone that erases it there.

A key is the name by which a tombstone refers to a message, another event, a pin or a pin's tags.
A wording is one version of a key's text, such as the log's original or the redacted copy in a pack.
A masking tells the tombstone which ranges to erase in one wording.
In stored text, a mark stands for a redacted secret, and a mask for text that was forgotten before.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.hosts.storage import log_file
from app.core.operations.forgetting import labels
from app.core.operations.forgetting.paths import ranges_in_full_path
from app.core.operations.forgetting.titles import TitleSearch
from app.core.recall.reading import load_pack
from app.core.recording.forgotten_words import is_in_name, ranges_in_error
from app.core.recording.originals import log_events, unredacted_text_of
from app.core.recording.packing.event_filter import MESSAGE_KINDS, on_one_line
from app.core.recording.work.calls import CallTracker
from app.core.recording.work.output import plain_output
from app.core.records import (
    READERS,
    REDACTION,
    Action,
    Masking,
    Message,
    RawArchive,
    RawEvent,
    TextRange,
    Tombstone,
    raw_file,
)
from app.core.store.brain import Brain
from app.core.store.catalog.items import Item
from app.core.store.catalog.logs import LogRow
from app.core.store.catalog.sessions import SessionKey
from app.core.store.store import Store
from app.core.store.tombstones import Forgotten, branch_key, model_key, pin_key, tags_key
from app.core.store.workspaces import Workspace
from app.core.text.maskings import masking_of
from app.core.text.phrase import Phrase
from app.core.text.secrets.redact import redact


class _Wording(NamedTuple):
    """One version of a key's text, and where the phrase is in it."""

    key: str
    text: str
    ranges: list[TextRange]


class TextSearch:
    """A search of one workspace. Call `search_logs` and then `search_brain`. What they find is in the attributes."""

    def __init__(self, store: Store, workspace: Workspace, typed: str) -> None:
        self._store = store
        self._workspace = workspace
        self._phrase = Phrase(typed)
        self._title_search = TitleSearch(store, workspace, typed, self._phrase)
        # The keys of the texts that the logs show not to hold the phrase, whatever their marks and masks hide.
        self._cleared_keys: set[str] = set()
        # By key, each error in the logs that holds the phrase or a part of it.
        self._logged_errors: dict[str, _Wording] = {}
        # By key, each edited path that holds the phrase, as its log has it.
        self._logged_paths: dict[str, str] = {}
        # The keys of the names of branches and models that hold it. Those are erased whole.
        self._name_keys: set[str] = set()
        self.tombstone = Tombstone(time=store.clock.now(), readers=READERS)
        # The titles of the packs whose messages hold the text.
        self.titles: list[str] = []
        self._holding_sessions: set[SessionKey] = set()
        # The titles that the person gave, and that hold it.
        self.given_titles: list[str] = []
        # The numbers of messages, pins and actions that hold it.
        self.messages = 0
        self.pins = 0
        self.actions = 0
        # The stored names of branches and models that hold it.
        self.names: set[str] = set()

    @property
    def has_found_stored_text(self) -> bool:
        """Whether a message, an action, a pin, or the name of a branch or a model holds the text."""
        return bool(self.tombstone.maskings or self._name_keys)

    def search_logs(self) -> list[str]:
        """Add the matches in the hosts' logs to the tombstone, and return the files that hold the text."""
        logs = self._store.catalog.logs.of_brain(self._workspace.id)
        paths = [log_file(log.path) for log in logs if self._search_log(log)]
        return list(dict.fromkeys(paths)) + self._title_search.search_title_files()

    def search_brain(self) -> None:
        """Add the matches in the workspace's pins, packs, raw archives and labels to the tombstone."""
        brain = self._store.placement.brain(self._workspace)
        for item in self._store.catalog.items.packs_and_pins(self._workspace.id):
            if item.kind == "pin":
                self._search_pin(item)
            else:
                self._search_pack(brain, item)
        self.tombstone.ids = self._title_search.keys_to_erase() + sorted(self._name_keys)
        self.given_titles = labels.erase_with_text(
            self._store.catalog, self._workspace.id, self.tombstone, self._phrase, self._holding_sessions
        )
        self.titles = list(dict.fromkeys(self.titles + self.given_titles))

    def _search_log(self, log: LogRow) -> bool:
        """Return whether the log holds the text."""
        log_holds_text = False
        tracker = CallTracker()
        for events in _grouped_by_message(log_events(log, with_usage=True)):
            first = events[0]
            if first.kind == "title":
                holds_text = self._title_search.on_title(log.host, log.session, first.text)
            elif first.kind == "branch":
                holds_text = self._search_branch(log.host, log.session, first.text)
            elif first.kind == "usage":
                holds_text = self._search_model(id_scope(log.host, log.session) + first.id, first.name)
            else:
                holds_text = bool(first.id) and self._search_logged(log, events)
            for action in tracker.actions_of(first):
                holds_text = self._search_action(log, action, first) or holds_text
            if first.kind in MESSAGE_KINDS:
                is_prompt = first.kind == "user"
                self._title_search.on_logged_message(log.host, log.session, is_prompt=is_prompt, holds_text=holds_text)
            log_holds_text = log_holds_text or holds_text
        return log_holds_text

    def _search_action(self, log: LogRow, action: Action, event: LogEvent) -> bool:
        """Search an action that a tool call or its result, the `event`, gives. Return whether it holds the text."""
        key = id_scope(log.host, log.session) + action.id
        if action.kind != "error":
            text = on_one_line(action.text)
            holds_text = self._search_logged(log, [LogEvent("other", action.id, action.time, text)])
            if holds_text and action.kind == "edit":
                self._logged_paths[key] = redact(text)
            return holds_text
        ranges = ranges_in_error(self._phrase, action.text, plain_output(event))
        if ranges:
            self._logged_errors[key] = _Wording(key, action.text, ranges)
            self._add(key, masking_of(action.text, ranges, logged=True))
        else:
            self._cleared_keys.add(key)
        return bool(ranges)

    def _search_branch(self, host: str, session: str, branch: str) -> bool:
        holds_text = is_in_name(self._phrase, branch)
        if holds_text:
            self._name_keys.add(branch_key(host, session))
        return holds_text

    def _search_model(self, call_key: str, model: str) -> bool:
        holds_text = is_in_name(self._phrase, model)
        if holds_text:
            self._name_keys.add(model_key(call_key))
        return holds_text

    def _search_logged(self, log: LogRow, events: Sequence[LogEvent]) -> bool:
        """Search one event, or the records that make up one message. Return whether they hold the text."""
        scope = id_scope(log.host, log.session)
        keys = [scope + event.id for event in events]
        texts = [unredacted_text_of(event) for event in events]
        # A phrase that holds marks or masks cannot match the log's original, so the stored form is searched instead.
        is_logged = not self._phrase.has_hidden_parts
        if not is_logged and any(self._phrase.may_be_in(text) for text in texts):
            texts = [self._as_shown(log, event, text) for event, text in zip(events, texts, strict=True)]
        ranges = self._phrase.ranges_in("\n".join(texts))
        if not ranges:
            self._cleared_keys.update(keys)
            return False
        for wording in _split(keys, texts, ranges):
            has_secrets = is_logged and redact(wording.text) != wording.text
            self._add(wording.key, masking_of(wording.text, wording.ranges, logged=is_logged, has_secrets=has_secrets))
        return True

    def _as_shown(self, log: LogRow, event: LogEvent, original: str) -> str:
        """Return the event's text as it would be stored: redacted, and with the masks of earlier tombstones."""
        redacted = RawEvent(event.id, "other", event.time, redact(original), redaction=REDACTION)
        return (self._forgotten.entry(log.host, log.session, redacted, original) or redacted).text

    @cached_property
    def _forgotten(self) -> Forgotten:
        return self._store.forgotten_for(self._workspace)

    def _search_pin(self, item: Item) -> None:
        wordings = [self._wording(pin_key(item.id), item.body)]
        wordings += [self._wording(tags_key(item.id), tag) for tag in item.tags]
        if not any(wording.ranges for wording in wordings):
            return
        self.pins += 1
        # An older version of the pin may have another tag with the text. This entry keeps only the current tags.
        self.tombstone.maskings[tags_key(item.id)] = []
        self._mark_found(wordings)

    def _search_pack(self, brain: Brain, item: Item) -> None:
        pack = load_pack(self._store, item)
        scope = id_scope(item.host, item.session)
        archive = brain.load(raw_file(item.file), RawArchive)
        events = archive.events if archive else []
        messages = [self._wording(scope + message.id, message.text) for message in pack.messages]
        wordings = [self._action_wording(scope + action.id, action) for action in pack.actions]
        self.actions += sum(bool(wording.ranges) for wording in wordings)
        wordings += [self._wording(scope + event.id, event.text, may_be_cut=True) for event in events]
        for message, wording in zip(pack.messages, messages, strict=True):
            if wording.ranges and message.joined:
                wordings = self._with_blocks(wordings, scope, message, events)
        self._mark_found(messages + wordings)
        if self._search_branch(item.host, item.session, pack.branch):
            self.names.add(pack.branch)
        for call in pack.calls:
            if self._search_model(scope + call.id, call.model):
                self.names.add(call.model)

        self._title_search.on_pack(pack, holds_text=[bool(wording.ranges) for wording in messages])
        message_count = sum(bool(wording.ranges) for wording in messages)
        if message_count:
            self.messages += message_count
            self.titles.append(item.title)
            self._holding_sessions.add(item.session_key)

    def _action_wording(self, key: str, action: Action) -> _Wording:
        if action.kind == "edit":
            in_full = ranges_in_full_path(self._phrase, action.text, self._workspace.roots, self._logged_paths.get(key))
            as_stored = self._wording(key, action.text, may_be_cut=True)
            return _Wording(key, action.text, sorted({*as_stored.ranges, *in_full}))
        if action.kind != "error":
            return self._wording(key, action.text, may_be_cut=True)
        ranges = ranges_in_error(self._phrase, action.text, guess=key not in self._cleared_keys)
        logged = self._logged_errors.get(key)
        if logged and len(logged.text) == len(action.text):  # They differ only in masks, if at all.
            ranges = sorted({*ranges, *logged.ranges})
        return _Wording(key, action.text, ranges)

    def _with_blocks(
        self, wordings: list[_Wording], scope: str, message: Message, events: list[RawEvent]
    ) -> list[_Wording]:
        """Return `wordings`, with the blocks of `message` searched as one text, since a match may span two of them.

        The blocks are the archived log records that were joined into this message.
        """
        block_ids = (message.id, *message.joined)
        for block_id in block_ids:
            self.tombstone.maskings.setdefault(scope + block_id, [])  # A record in an unknown wording is dropped.
        blocks = [event for event in events if event.id in block_ids]
        keys = [scope + block.id for block in blocks]
        texts = [block.text for block in blocks]
        ranges = self._wording(scope + message.id, "\n".join(texts)).ranges
        return [wording for wording in wordings if wording.key not in keys] + list(_split(keys, texts, ranges))

    def _wording(self, key: str, text: str, *, may_be_cut: bool = False) -> _Wording:
        """Find the phrase in a stored text. Partial matches count too, unless the log has ruled the phrase out."""
        is_in_doubt = key not in self._cleared_keys or key in self.tombstone.maskings
        return _Wording(
            key, text, self._phrase.ranges_in(text, guess=is_in_doubt, may_be_cut=may_be_cut and is_in_doubt)
        )

    def _mark_found(self, wordings: list[_Wording]) -> None:
        """Add a masking for every wording of each key that has a match. The tombstone drops a wording without one."""
        found_keys = {wording.key for wording in wordings if wording.ranges}
        for wording in wordings:
            if wording.key in found_keys or wording.key in self.tombstone.maskings:
                self._add(wording.key, masking_of(wording.text, wording.ranges))

    def _add(self, key: str, masking: Masking) -> None:
        maskings = self.tombstone.maskings.setdefault(key, [])
        if masking not in maskings and replace(masking, logged=True) not in maskings:
            maskings.append(masking)


def _grouped_by_message(events: Iterable[LogEvent]) -> Iterator[list[LogEvent]]:
    """Yield the records that make up one reply together, and every other event alone."""
    reply: list[LogEvent] = []
    for event in events:
        if reply and event.continues == reply[0].id:
            reply.append(event)
            continue
        if reply and event.kind in MESSAGE_KINDS:
            yield reply
            reply = []
        if event.kind == "assistant":
            reply = [event]
        else:
            yield [event]
    if reply:
        yield reply


def _split(keys: list[str], texts: list[str], ranges: list[TextRange]) -> Iterator[_Wording]:
    """Yield a wording for each text, with its part of `ranges`, which refer to the texts joined by line breaks."""
    offset = 0
    for key, text in zip(keys, texts, strict=True):
        clipped = [(max(start - offset, 0), min(end - offset, len(text))) for start, end in ranges]
        yield _Wording(key, text, [(start, end) for start, end in clipped if start < end])
        offset += len(text) + 1
