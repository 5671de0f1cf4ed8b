"""Extends old tombstones to the events that only newer log parsers find, before those events are stored.

A tombstone names events by id. A plan that release 0.1 saw only as a tool call is a message with an id of its own to
the current parser, and must lose the same words. `READERS` is the version of the parsers.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from app.core.hosts import id_scope
from app.core.recording.forgotten_words import is_in_name, masked_originals, ranges_in_error
from app.core.recording.originals import log_events, unredacted_text_of
from app.core.recording.packing.event_filter import MESSAGE_KINDS, on_one_line
from app.core.recording.packing.session_packs import SessionPacks
from app.core.recording.work.calls import CallTracker
from app.core.recording.work.output import plain_output
from app.core.records import READERS, Action, Message, Stretch, TextRange, Tombstone
from app.core.store.catalog.logs import LogRow
from app.core.store.catalog.messages import message_key
from app.core.store.tombstones import branch_key, model_key
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.text.hidden import MARKS
from app.core.text.maskings import masked_parts, masking_of
from app.core.text.phrase import Phrase, folded
from app.core.text.secrets.redact import redact

# Matches text that may have been redacted. Tombstones of the older file format 1 count positions in the redacted text,
# so their positions fit the log's text only if nothing before them matches this.
_MAY_HAVE_BEEN_REDACTED = re.compile(
    r"""
    pass | pwd | secret | token | key | auth | cred | cookie | bearer | 密 | 口令 | 令牌 | 秘
    | ://\S*@ | \s--?[pua]       # an address or a flag with a password
    | [0-9][\w-]{12} | [\w-]{20}  # a provider's key
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


class _Text(NamedTuple):
    """One message, action or other event of a log, before redaction."""

    id: str
    kind: str
    time: int
    text: str
    # For an error, the output that its lines were chosen from.
    output: str = ""
    # For an error or a commit, whether the output has colours or an encoding that a search of the log does not undo.
    is_disguised: bool = False


class _Search(NamedTuple):
    """One old `forget --text`."""

    time: int
    # Empty if its words cannot be recovered.
    phrases: list[Phrase]
    # Whether it found them in this log.
    has_masked_here: bool


# By a tombstone's id, the words that were recovered from any log of its workspace. Finding them may take long.
_recovered_words: WeakKeyDictionary[Transaction, dict[str, set[str]]] = WeakKeyDictionary()


def extend_tombstones(transaction: Transaction, workspace: Workspace, log: LogRow) -> None:
    """Save a tombstone for the log's events that repeat what older tombstones erased from its session."""
    old_tombstones = transaction.forgotten_anywhere.of_earlier_readers
    if not old_tombstones:
        return
    packs = SessionPacks(transaction, workspace, log.host, log.session)
    if packs.has_stored_packs or _listed_stretches(old_tombstones.values(), log.session):
        tombstone = _Extension(transaction, workspace, log, packs).build()
        if tombstone.ids or tombstone.maskings:
            transaction.save_tombstone(workspace, tombstone)


class _Extension:
    """Builds the tombstone that `extend_tombstones` saves for one log."""

    def __init__(self, transaction: Transaction, workspace: Workspace, log: LogRow, packs: SessionPacks) -> None:
        self._transaction = transaction
        self._workspace = workspace
        self._forgotten = transaction.forgotten_anywhere
        self._log = log
        self._packs = packs
        self._scope = id_scope(log.host, log.session)
        # The session's stored messages and actions, by the id of each log record in them.
        self._stored: dict[str, Message | Action] = {}
        # The git branches that the session was on, each with its first time. `_texts` adds them.
        self._branches: dict[str, int] = {}
        # The names of the models that it called, by the call's id and time. `_texts` adds them too.
        self._models: dict[tuple[str, int], str] = {}
        self._tombstone = Tombstone(time=0, readers=READERS)

    def build(self) -> Tombstone:
        """Return the new tombstone, which is empty if there is nothing more to erase."""
        old_tombstones = self._forgotten.of_earlier_readers
        # The log is read several times rather than kept in memory. Most logs need only the first reading.
        masking_ids = {id for text in self._texts() for id in self._forgotten.masking_ids(self._scope + text.id)}
        # "Maskers" are the old tombstones that mask words in this log. "Cutters" erase a span of time from its session.
        maskers = {id: old_tombstones[id] for id in masking_ids & old_tombstones.keys()}
        cutters = [old for old in old_tombstones.values() if self._cuts_session(old)]
        # A text is forgotten in its whole workspace, so the maskers of other logs have covered this one too.
        covering = {
            id: old
            for id, old in self._transaction.forgotten(self._workspace).of_earlier_readers.items()
            if (old.maskings or old.ranges) and self._log.started <= old.time
        }
        if not maskers and not cutters and not covering:
            return self._tombstone
        self._load_stored()
        self._tombstone.time = max((old.time for old in [*maskers.values(), *cutters]), default=0)
        if cutters:
            self._drop_rest_of_forgotten_turns(_listed_stretches(cutters, self._log.session))
        if maskers or covering:
            self._mask_words(maskers, covering)
        return self._tombstone

    def _load_stored(self) -> None:
        for pack in self._packs.stored():
            self._stored |= {action.id: action for action in pack.actions}
            self._stored |= {id: message for message in pack.messages for id in (message.id, *message.joined)}

    def _cuts_session(self, old: Tombstone) -> bool:
        return any(stretch.session_id == self._log.session for stretch in old.stretches)

    def _drop_rest_of_forgotten_turns(self, listed: list[Stretch]) -> None:
        """Erase the events that follow a forgotten message, up to the next message that is stored.

        The span of time in an old tombstone ends at the last message that the old parser saw in the forgotten pack.
        Events that newer parsers find after that message belong to the same pack. The `listed` stretches name only the
        events that the old parser saw, so any other message within their times is erased too, unless it is stored.
        """
        follows_forgotten = False
        for text in self._texts():
            is_in_stretch = any(stretch.start <= text.time <= stretch.end for stretch in listed)
            if text.time > self._tombstone.time and not is_in_stretch:
                continue
            is_forgotten = self._forgotten.covers(self._scope + text.id, self._log.session, text.time)
            if text.kind in MESSAGE_KINDS and (is_forgotten or is_in_stretch or text.id in self._stored):
                follows_forgotten = is_forgotten or text.id not in self._stored
            if follows_forgotten and not is_forgotten and text.id not in self._stored:
                self._tombstone.ids.append(self._scope + text.id)

    def _mask_words(self, maskers: dict[str, Tombstone], covering: dict[str, Tombstone]) -> None:
        """Mask the words of the old tombstones in the earlier events that no tombstone names yet."""
        searches = []
        for id, old in (covering | maskers).items():
            words = self._words_of(id, old) if id in maskers else set()
            if not words and id in covering:
                words = self._words_in_workspace(id, old)
            searches.append(_Search(old.time, [Phrase(text) for text in words], has_masked_here=id in maskers))
        self._tombstone.time = max(self._tombstone.time, *(search.time for search in searches))
        for text in self._texts():
            if later := [search for search in searches if text.time <= search.time]:
                self._mask_text(text, later)
        self._erase_names(searches)

    def _mask_text(self, text: _Text, searches: list[_Search]) -> None:
        key = self._scope + text.id
        if self._forgotten.touches(key) or self._forgotten.covers(key, self._log.session, text.time):
            return
        stored = self._stored.get(text.id)
        phrases = [phrase for search in searches for phrase in search.phrases]
        may_hold_unknown_words = any(
            search.has_masked_here or text.is_disguised for search in searches if not search.phrases
        )
        if may_hold_unknown_words and text.kind in (*MESSAGE_KINDS, "action") and not stored:
            self._tombstone.ids.append(key)
        elif ranges := _ranges_of(phrases, text.text, text.output):
            self._add_maskings(key, text, ranges, stored, phrases)

    def _erase_names(self, searches: list[_Search]) -> None:
        """Erase the names of branches and models that hold the words. If some words are unknown, no branch is kept."""
        unknown_until = max((search.time for search in searches if not search.phrases), default=-1)
        if any(pack.branch for pack in self._packs.stored()):
            unknown_until = -1  # Its branches were checked when the words could still be told.
        if self._forgotten.keeps_branch(self._log.host, self._log.session):
            for branch, time in self._branches.items():
                if time <= unknown_until or _was_forgotten(branch, time, searches):
                    self._tombstone.ids.append(branch_key(self._log.host, self._log.session))
                    break
        for (call_id, time), model in self._models.items():
            if self._forgotten.keeps_model(self._scope + call_id) and _was_forgotten(model, time, searches):
                self._tombstone.ids.append(model_key(self._scope + call_id))

    def _words_in_workspace(self, tombstone_id: str, old: Tombstone) -> set[str]:
        """What a tombstone has masked, from the first log of the workspace that tells. It is empty if none does."""
        recovered = _recovered_words.setdefault(self._transaction, {})
        if tombstone_id not in recovered:
            recovered[tombstone_id] = set()
            for log in _logs_named_in(self._transaction, self._workspace, old):
                packs = SessionPacks(self._transaction, self._workspace, log.host, log.session)
                other = _Extension(self._transaction, self._workspace, log, packs)
                other._load_stored()
                if words := other._words_of(tombstone_id, old):
                    recovered[tombstone_id] = words
                    break
        return recovered[tombstone_id]

    def _add_maskings(
        self, key: str, text: _Text, ranges: set[TextRange], stored: Message | Action | None, phrases: list[Phrase]
    ) -> None:
        """Add to the tombstone the positions of the forgotten words in one event."""
        if stored and _ranges_of(phrases, stored.text):
            return  # It was stored with these words, and they were not forgotten there.
        maskings = [masking_of(text.text, ranges, logged=True, has_secrets=redact(text.text) != text.text)]
        if stored and stored.id == text.id:
            # A version of the text that the tombstone does not list is dropped, so list the stored one with no masks.
            maskings.append(masking_of(stored.text, ()))
        self._tombstone.maskings[key] = maskings

    def _words_of(self, tombstone_id: str, old: Tombstone) -> set[str]:
        """What a tombstone has masked in this session, as the log has it. It is empty if that cannot be told."""
        certain: set[str] = set()
        by_position: set[str] = set()
        for text in self._texts():
            key = self._scope + text.id
            stored = self._stored.get(text.id)
            certain |= masked_parts(old.maskings.get(key, ()), text.text)
            if isinstance(stored, Message) and stored.erased == (tombstone_id,):
                certain |= masked_originals(stored.text, text.text)
            # The text of tool events has not changed since format 1, so that format's positions still fit it.
            if text.kind == "tool-call" or text.kind == "tool-result":
                by_position |= _words_at(text.text, old.ranges.get(key, []))
        # Words found by position alone are trusted only if they are all the same phrase.
        is_one_phrase = len({folded(words) for words in by_position}) == 1
        return certain or (by_position if is_one_phrase else set())

    def _texts(self) -> Iterator[_Text]:
        """Read the log, and yield each event that has an id, followed by the actions of a tool call or a result."""
        tracker = CallTracker()
        for event in log_events(self._log, with_usage=True):
            if event.kind == "branch":
                self._branches.setdefault(event.text, event.time)
            elif event.kind == "usage":
                self._models[event.id, event.time] = event.name
            if not event.id or event.kind == "usage":
                continue
            if event.alias and (event.alias in self._stored or self._forgotten.names(self._scope + event.alias)):
                event.id = event.alias
            yield _Text(event.id, event.kind, event.time, unredacted_text_of(event))
            for action in tracker.actions_of(event):
                is_disguised = event.kind == "tool-result" and not _is_verbatim(action.text, event.text)
                if action.kind == "error":
                    yield _Text(action.id, "action", action.time, action.text, plain_output(event), is_disguised)
                else:
                    yield _Text(action.id, "action", action.time, on_one_line(action.text), "", is_disguised)


def _is_verbatim(lines: str, logged: str) -> bool:
    """Whether the log has the words of each line, apart from a commit's id, as they are stored."""
    logged = on_one_line(logged)
    pieces = (piece for line in lines.split("\n") for piece in MARKS.split(line.removesuffix("…")))
    return all(piece in logged or piece.replace(" ", "] ", 1) in logged for piece in pieces)


def _was_forgotten(name: str, time: int, searches: list[_Search]) -> bool:
    return any(is_in_name(phrase, name) for search in searches if time <= search.time for phrase in search.phrases)


def _logs_named_in(transaction: Transaction, workspace: Workspace, old: Tombstone) -> list[LogRow]:
    """The logs that may hold an event that the tombstone masks, first those of the stored messages that it does."""
    catalog = transaction.catalog
    keys = [*old.maskings, *old.ranges]
    holders = set(catalog.messages.packs_holding([message_key(workspace.id, key) for key in keys]).values())
    sessions = {item.session for item in catalog.items.packs_and_pins(workspace.id) if item.number in holders}
    logs = [
        log
        for log in catalog.logs.of_brain(workspace.id)
        if any(key.startswith(id_scope(log.host, log.session)) for key in keys)
    ]
    return sorted(logs, key=lambda log: log.session not in sessions)


def _listed_stretches(tombstones: Iterable[Tombstone], session: str) -> list[Stretch]:
    stretches = (stretch for tombstone in tombstones for stretch in tombstone.stretches)
    return [stretch for stretch in stretches if stretch.listed and stretch.session_id == session]


def _words_at(text: str, ranges: list[TextRange]) -> set[str]:
    """The words at format 1 positions in a log's text, except where redaction may have shifted the positions."""
    return {
        text[start:end]
        for start, end in ranges
        if end <= len(text) and not _MAY_HAVE_BEEN_REDACTED.search(text, 0, end)
    }


def _ranges_of(phrases: list[Phrase], text: str, output: str = "") -> set[TextRange]:
    if output:
        return {span for phrase in phrases for span in ranges_in_error(phrase, text, output)}
    return {span for phrase in phrases for span in phrase.ranges_in(text)}
