"""Puts one session's events into packs: each message once, with the session's checkpoints, work and title."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct, field

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.recording.packing.actions import ActionPacker
from app.core.recording.packing.branches import BranchPacker, BranchState
from app.core.recording.packing.echo import MessageRef, Turn
from app.core.recording.packing.echo_marker import EchoMarker
from app.core.recording.packing.event_filter import MESSAGE_KINDS, EventFilter, is_rest_of_silent_turn
from app.core.recording.packing.gaps import MAX_PAUSE_MS, place_of
from app.core.recording.packing.imported_words import without_forgotten_words
from app.core.recording.packing.model_calls import ModelCallPacker, model_call
from app.core.recording.packing.revision import Revision
from app.core.recording.packing.session_packs import SessionPacks
from app.core.recording.packing.titles import safe_title
from app.core.recording.work.calls import CallTracker, OpenCall
from app.core.records import BORROWED, REDACTION, Checkpoint, CheckpointReason, Message, Pack, pack_id
from app.core.settings import Settings
from app.core.store.catalog.items import Item
from app.core.store.catalog.messages import message_key
from app.core.store.merging import merge_packs
from app.core.store.sessions.titles import prompt_title
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Silence, Workspace
from app.core.text.secrets.redact import redact

# A pack that has reached either of these two limits ends before the next prompt. At twice the limit it ends before a
# reply too.
FULL_PACK_CHARS = 48_000
FULL_PACK_MESSAGES = 120
# The percentages of the context window at which a checkpoint is made, highest first.
PRESSURE_TIERS: dict[int, CheckpointReason] = {85: "85", 70: "70", 50: "50"}


class PackerState(Struct, omit_defaults=True):
    """What must be remembered between two readings of a log. It is saved as JSON."""

    # The id of the current pack, which is the one that holds the latest message.
    pack: str = ""
    # The id of the latest message.
    message: str = ""
    # The title that the host gave the session.
    title: str = ""
    # The highest of the `PRESSURE_TIERS` reached since the last compaction.
    tier: int = 0
    turn: Turn | None = None
    # Whether the latest prompt was withheld.
    is_turn_withheld: bool = False
    # Whether the latest message was.
    is_message_withheld: bool = False
    # Whether the latest message or tool call was. A model call is withheld with it.
    follows_withheld: bool = False
    # The tool calls that await their results.
    open_calls: dict[str, OpenCall] = {}
    git: BranchState = field(default_factory=BranchState)


class Packer:
    """Adds events to one session's packs. Call `feed` or `adopt`, then `save`. It updates `state` in place."""

    def __init__(
        self,
        transaction: Transaction,
        workspace: Workspace,
        settings: Settings,
        host: str,
        session: str,
        state: PackerState,
        silences: Sequence[Silence] = (),
        cwd: str = "",
        read_log: Callable[[], Iterable[LogEvent]] = tuple,
    ) -> None:
        """Events that are dated in one of the `silences` are withheld. `cwd` is where the session started.

        `read_log` gives the log's events from its start, for the few texts that `state` must not hold.
        """
        self._transaction = transaction
        self._workspace = workspace
        self._settings = settings
        self._host = host
        self._session = session
        self._state = state
        self._forgotten = transaction.forgotten_anywhere
        self._filter = EventFilter(silences, self._forgotten, host, session)
        self._packs = SessionPacks(transaction, workspace, host, session)
        self._revision = Revision(self._packs, self._filter, self._forgotten)
        self._echoes = EchoMarker(self._packs, self._filter, self._forgotten)
        tracker = CallTracker(state.open_calls, read_log)
        self._actions = ActionPacker(self._packs, self._filter, self._revision, tracker, workspace, cwd)
        self._calls = ModelCallPacker(
            self._packs, transaction.catalog.messages, self._forgotten, workspace.id, id_scope(host, session)
        )
        self._branches = BranchPacker(self._packs, self._filter, self._revision, state.git, read_log)
        # Model calls from before the session's first message. They go to the pack that it starts.
        self._calls_before_talk: list[LogEvent] = []
        # Filled at first use by `_claim_duplicate`.
        self._duplicate_candidates: dict[tuple[int, str], list[str]] | None = None
        # The messages that were passed to `adopt`, by id.
        self._adopted: dict[str, Message] = {}
        self._must_start_pack = False
        self._entered_pack_ids: list[str] = []
        # The number of messages that this packer has added.
        self.added = 0

    def feed(self, events: Sequence[LogEvent]) -> None:
        """Take in the next events of the session."""
        pack_ids_by_key = self._find_stored_messages(events)
        for event in events:
            if event.kind == "pressure":
                self._on_pressure(event)
            elif event.kind == "compaction":
                self._on_compaction(event)
            elif event.kind == "usage":
                self._on_usage(event)
            elif event.kind == "branch":
                self._branches.on_branch(event)
            elif self._state.is_turn_withheld and is_rest_of_silent_turn(event, self._workspace):
                continue
            elif event.kind in MESSAGE_KINDS:
                self._on_message(event, pack_ids_by_key)
            elif event.kind == "tool-call":
                self._on_tool_call(event)
            elif self._filter.is_withheld(event):
                continue
            elif event.kind == "tool-result":
                self._echoes.on_tool_result(event, self._state.turn)
                self._actions.on_result(event)
            elif event.kind == "title":
                self._on_title(event)

    def adopt(self, messages: Sequence[Message], title: str = "") -> None:
        """Take in messages that do not come from a log. They start a new pack."""
        if self._forgotten:
            messages = without_forgotten_words(messages, self._packs, self._forgotten)
        if not messages:
            return
        self._adopted = {message.id: message for message in messages}
        self._must_start_pack = True
        # A title that only repeats the prompt is not kept as the host's.
        if title == prompt_title(messages):
            title = ""
        events = [LogEvent(message.role, message.id, message.time, message.text) for message in messages]
        events.append(LogEvent(kind="title", id="", time=messages[-1].time, text=title))
        self.feed(events)

    def save(self) -> None:
        """Store the packs that changed."""
        self._calls.flush()
        self._branches.flush()
        self._actions.note_secrets()
        self._packs.save(host_title=self._state.title if self._may_keep_title() else "")

    def finish(self) -> None:
        """Store what can be told only once the log is read to its end."""
        if self._branches.on_end_of_log():
            self.save()

    def items(self, pack_ids: Iterable[str]) -> list[Item]:
        """Return the catalog's entries for those of the packs that are stored."""
        return self._packs.items(pack_ids)

    def take_entered_pack_ids(self) -> list[str]:
        """Return the packs, new or stored, that have become the current one since the last call, in order."""
        pack_ids = self._entered_pack_ids
        self._entered_pack_ids = []
        return pack_ids

    def _find_stored_messages(self, events: Sequence[LogEvent]) -> dict[str, str]:
        """Return the id of the pack that holds each message stored already, by the message's key.

        The id is empty if another session holds the message. Here it is a fork's copy, and belongs to no pack.
        """
        keys = [self._filter.key(event) for event in events if event.kind in MESSAGE_KINDS]
        keys += [self._filter.alias_key(event) for event in events if event.alias]
        catalog_keys = {key: message_key(self._workspace.id, key) for key in keys}
        item_numbers = self._transaction.catalog.messages.packs_holding(list(catalog_keys.values()))
        return {
            key: self._packs.id_of(item_numbers[catalog_key])
            for key, catalog_key in catalog_keys.items()
            if catalog_key in item_numbers
        }

    def _on_message(self, event: LogEvent, pack_ids_by_key: dict[str, str]) -> None:
        self._filter.resolve_alias(event, pack_ids_by_key)
        status = self._filter.message_status(event, pack_ids_by_key, self._applied_tombstones(event))
        self._state.follows_withheld = status == "withheld"
        self._state.is_message_withheld = status == "withheld"
        if event.kind == "user":
            self._state.is_turn_withheld = status == "withheld"
        if status == "withheld":
            self._branches.on_withheld_talk()
            if event.kind == "user":
                self._state.turn = None
            return

        key = self._filter.key(event)
        holder_id = pack_ids_by_key[key] if status == "known" else self._claim_duplicate(event)
        if holder_id is None:
            holder_id = self._store_message(event).id
            pack_ids_by_key[key] = holder_id
        else:
            self._revision.on_stored_message(holder_id, event, only_if_longer=event.id in self._adopted)

        if holder_id and holder_id != self._state.pack:
            self._entered_pack_ids.append(holder_id)
        self._state.pack = holder_id
        self._state.message = event.continues or event.id
        self._must_start_pack = False
        self._branches.on_kept_talk(holder_id, is_new=status == "new")
        while self._calls_before_talk:
            self._on_usage(self._calls_before_talk.pop(0))
        if event.kind == "user":
            self._state.turn = Turn([MessageRef(holder_id, event.id)])
        elif turn := self._state.turn:
            turn.add_reply(MessageRef(holder_id, event.continues or event.id))
            if turn.searches:
                self._echoes.mark(turn)

    def _applied_tombstones(self, event: LogEvent) -> tuple[str, ...]:
        """Return the ids of the tombstones whose masks an adopted message has already."""
        adopted = self._adopted.get(event.id)
        return adopted.erased if adopted else ()

    def _claim_duplicate(self, event: LogEvent) -> str | None:
        """Return the id of the pack that holds this message under another id, if one does.

        That happens when one of the two has the host's id and the other was imported without it, and so has a
        `BORROWED` id. They are matched by time and role, and each stored message is matched only once.
        """
        if not self._packs.has_stored_packs:
            return None
        if self._duplicate_candidates is None:
            self._duplicate_candidates = self._find_duplicate_candidates(event)
        pack_ids = self._duplicate_candidates.get((event.time, event.kind))
        return pack_ids.pop(0) if pack_ids else None

    def _find_duplicate_candidates(self, event: LogEvent) -> dict[tuple[int, str], list[str]]:
        """Return, by time and role, the pack of each stored message that may be the event under another id.

        Those are the messages with a host's id if the event has a borrowed one, and the other way round.
        """
        candidates: dict[tuple[int, str], list[str]] = {}
        is_borrowed = event.id.startswith(BORROWED)
        if is_borrowed or self._transaction.catalog.state.has_borrowed_ids(self._session):
            for pack in self._packs.stored():
                for message in pack.messages:
                    if message.id.startswith(BORROWED) != is_borrowed:
                        candidates.setdefault((message.time, message.role), []).append(pack.id)
        return candidates

    def _store_message(self, event: LogEvent) -> Pack:
        """Add a new message, or a further block of the latest one, and return the pack that it went into."""
        pack = self._packs.get(self._state.pack)
        message = self._filter.message(event, self._applied_tombstones(event))
        assert message, "`EventFilter.message_status` has found it to be new"
        if pack and event.continues and (earlier := _message_with_id(pack, event.continues)):
            self._append_block(earlier, message)
        else:
            self._complete_new_message(message)
            pack = self._add_message(message, pack)
        self._packs.mark_changed(pack, added_chars=len(message.text))
        return pack

    def _add_message(self, message: Message, current: Pack | None) -> Pack:
        pack = current
        position = None
        if self._packs.has_stored_packs:  # Most messages of a first import are spared this.
            pack, position = place_of(message, self._packs, current, self._state.message)
        if pack and position is not None:
            pack.messages.insert(position, message)
        elif pack and not self._must_start_pack and not self._ends_before(pack, message):
            pack.messages.append(message)
        else:
            pack = self._start_pack(message, previous=pack)
        self.added += 1
        return pack

    def _append_block(self, message: Message, block: Message) -> None:
        message.text = redact(f"{message.text}\n{block.text}")
        message.joined = (*message.joined, block.id)
        message.redaction = REDACTION

    def _complete_new_message(self, message: Message) -> None:
        """Add to an adopted message what its event could not carry."""
        if adopted := self._adopted.get(message.id):
            message.line = adopted.line
            message.joined = adopted.joined
            message.echo = adopted.echo

    def _ends_before(self, pack: Pack, message: Message) -> bool:
        """Return whether a checkpoint, a long pause or its size ends the pack before this message."""
        if pack.checkpoints or abs(message.time - pack.messages[-1].time) > MAX_PAUSE_MS:
            return True
        size_factor = 1 if message.role == "user" else 2
        return (
            len(pack.messages) >= FULL_PACK_MESSAGES * size_factor
            or self._packs.char_count(pack) >= FULL_PACK_CHARS * size_factor
        )

    def _new_pack_id(self, first_message: Message) -> str:
        return pack_id(self._host, self._session, first_message.id)

    def _start_pack(self, first_message: Message, previous: Pack | None) -> Pack:
        new_id = self._new_pack_id(first_message)
        if existing := self._packs.get(new_id):
            # The pack had lost the message that its id was made from, and gets it back.
            existing.messages.insert(0, first_message)
            return existing
        follows = previous.id if previous else self._state.pack
        pack = Pack(id=new_id, host=self._host, session_id=self._session, follows=follows, messages=[first_message])
        # A file sync may just have brought this pack from another machine, before the catalog knows of it.
        if synced := self._transaction.load_pack(self._workspace, pack.file):
            pack = merge_packs([synced, pack])
        if previous and previous.titled_by_host:
            pack.title = previous.title
            pack.titled_by_host = True
        self._packs.add(pack)
        return pack

    def _on_pressure(self, event: LogEvent) -> None:
        """Make a checkpoint if the context window has filled up to a higher tier."""
        window = event.window or self._settings.context_window(event.name, event.tokens, event.likely_window)
        percent = event.tokens * 100 // window
        for tier, reason in PRESSURE_TIERS.items():
            if self._state.tier < tier <= percent:
                self._state.tier = tier
                if self._is_at_end_of_pack():
                    self._add_checkpoint(event.time, reason)
                return

    def _is_at_end_of_pack(self) -> bool:
        """Return whether the latest message is the last one of its pack.

        It is not when a log is read again with another size of context window. A stored pack then gets no checkpoint in
        its middle.
        """
        pack = self._packs.get(self._state.pack)
        return pack is not None and pack.messages[-1].id == self._state.message

    def _on_compaction(self, event: LogEvent) -> None:
        self._state.tier = 0
        if not self._filter.is_withheld(event):
            self._add_checkpoint(event.time, "compaction")

    def _add_checkpoint(self, time: int, reason: CheckpointReason) -> None:
        """End the current pack with a checkpoint."""
        pack = self._packs.get(self._state.pack)
        checkpoint = Checkpoint(time, reason)
        if pack and checkpoint not in pack.checkpoints and not self._workspace.was_silent(time):
            pack.checkpoints = sorted([*pack.checkpoints, checkpoint])
            self._packs.mark_changed(pack)

    def _on_tool_call(self, call: LogEvent) -> None:
        self._state.follows_withheld = self._filter.is_withheld(call)
        if self._state.follows_withheld:
            self._branches.on_withheld_talk()
            return
        self._echoes.on_tool_call(call, self._state.turn)
        self._actions.on_call(call, self._state.pack)
        if not self._state.is_message_withheld:  # Otherwise the current pack is one from before the withheld talk.
            self._branches.on_kept_talk(self._state.pack)

    def _on_usage(self, event: LogEvent) -> None:
        """Keep a model call, unless it belongs to talk that is withheld. Silences do not list model calls by id."""
        if self._state.follows_withheld or self._workspace.was_silent(event.time) or self._filter.is_withheld(event):
            return
        if self._state.pack:
            self._calls.add(model_call(event), self._state.pack)
        elif not self._state.message:
            self._calls_before_talk.append(event)

    def _on_title(self, event: LogEvent) -> None:
        if event.text.strip() and self._may_keep_title():
            self._state.title = safe_title(event.text, self._packs.first_prompt())

    def _may_keep_title(self) -> bool:
        return self._forgotten.keeps_title(self._host, self._session)


def _message_with_id(pack: Pack, message_id: str) -> Message | None:
    return next((message for message in reversed(pack.messages) if message.id == message_id), None)
