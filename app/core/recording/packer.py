"""Puts one session's events into packs: each message once, with its checkpoints."""

from collections.abc import Sequence

from msgspec import Struct

from app.core.hosts import id_scope, tool_calls
from app.core.hosts.base import LogEvent
from app.core.recording import echo
from app.core.recording.titles import safe_title
from app.core.records import BORROWED, Action, Checkpoint, CheckpointReason, Message, Pack, pack_id
from app.core.settings import Settings
from app.core.store.catalog.items import Item
from app.core.store.catalog.messages import message_key
from app.core.store.reconcile import merge_packs
from app.core.store.transaction import Transaction, prompt_title
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line

IDLE_MS = 2 * 3600 * 1000
PACK_CHARS = 48_000
PACK_MESSAGES = 120
"""A pack this large ends before the next prompt; one twice as large ends at once."""
MOST_ACTIONS = 5000
ACTION_CHARS = 300
TIERS: dict[int, CheckpointReason] = {85: "85", 70: "70", 50: "50"}


class PackerState(Struct, omit_defaults=True):
    """What must be remembered between two readings of a log."""

    pack: str = ""
    """The pack of the latest message."""
    title: str = ""
    tier: int = 0
    turn: echo.Turn | None = None


class Packer:
    def __init__(
        self,
        transaction: Transaction,
        workspace: Workspace,
        settings: Settings,
        host: str,
        session: str,
        state: PackerState,
    ) -> None:
        self._transaction = transaction
        self._catalog = transaction.catalog
        self._workspace = workspace
        self._settings = settings
        self._host = host
        self._session = session
        self.state = state
        self._scope = id_scope(host, session)
        self._forgotten = transaction.forgotten(workspace)
        stored = (i for i in self._catalog.items.of_session(session) if i.brain == workspace.id and i.host == host)
        self._items = {item.id: item for item in stored}
        self._numbered = {item.number: item.id for item in self._items.values()}
        self._packs: dict[str, Pack] = {}
        self._dirty: set[str] = set()
        self._chars: dict[str, int] = {}
        self._twins: dict[tuple[int, str], list[str]] | None = None
        self._given: dict[str, Message] = {}
        self._starts_pack = False
        self.added = 0
        self.entered: list[str] = []
        """The packs that the events have gone into or met, in order."""

    def feed(self, events: Sequence[LogEvent]) -> None:
        brain = self._workspace.id
        scope = self._scope
        keys = {e.id: message_key(brain, scope + e.id) for e in events if e.kind in ("user", "assistant")}
        numbers = self._catalog.messages.packs_holding(list(keys.values()))
        # A message held by another session is a fork's copy, and belongs to no pack here.
        holders = {id: self._numbered.get(numbers[key], "") for id, key in keys.items() if key in numbers}
        screened = bool(self._workspace.silences or self._forgotten)
        for event in events:
            kind = event.kind
            if screened and kind != "pressure" and self._is_withheld(event):
                if kind == "user":
                    self.state.turn = None
                elif kind == "compaction":
                    self.state.tier = 0
            elif kind == "user" or kind == "assistant":
                self._message(event, holders)
            elif kind == "pressure":
                self._pressure(event)
            elif kind == "tool-call":
                self._call(event)
            elif kind == "tool-result":
                if self.state.turn and self.state.turn.answered(event):
                    self._mark_echoes()
            elif kind == "compaction":
                self.state.tier = 0
                self.checkpoint(event.time, "compaction")
            elif kind == "title" and event.text.strip() and self._forgotten.keeps_title(self._host, self._session):
                self.state.title = safe_title(event.text, self._first_prompt())

    def adopt(self, messages: Sequence[Message], title: str = "") -> None:
        """Take in messages that come from no log, starting a pack with them."""
        self._given = {message.id: message for message in messages}
        self._starts_pack = True
        events = [LogEvent(message.role, message.id, message.time, message.text) for message in messages]
        if title == prompt_title(messages):  # an export of ours gives every pack a title
            title = ""
        self.feed([*events, LogEvent("title", "", messages[-1].time, title)])

    def checkpoint(self, time: int, reason: CheckpointReason) -> None:
        """End the current pack."""
        pack = self._pack(self.state.pack)
        checkpoint = Checkpoint(time, reason)
        if pack and checkpoint not in pack.checkpoints and not self._workspace.was_silent(time):
            pack.checkpoints = sorted([*pack.checkpoints, checkpoint])
            self._dirty.add(pack.id)

    def save(self) -> None:
        """Store the packs that changed."""
        title = self.state.title if self._forgotten.keeps_title(self._host, self._session) else ""
        retitled = [id for id, item in self._items.items() if title and item.title != title]
        for id in dict.fromkeys([*(id for id in self._packs if id in self._dirty), *retitled]):
            if pack := self._pack(id):
                del self._packs[id]  # a new title goes into every pack of the session, one at a time
                if title:
                    pack.title = title
                    pack.titled_by_host = True
                known = self._items.get(id)
                if item := self._transaction.save_pack(self._workspace, pack, known.file if known else ""):
                    self._items[id] = item
                    self._numbered[item.number] = id
        self._packs = {}
        self._dirty = set()
        self._chars = {}

    def item(self, pack: str) -> Item | None:
        return self._items.get(pack)

    def _first_prompt(self) -> str:
        pack = self._pack(next(iter(self._items or self._packs), ""))
        return next((m.text for m in pack.messages if m.role == "user"), "") if pack else ""

    def _is_withheld(self, event: LogEvent) -> bool:
        forgotten = self._forgotten.covers(self._scope + event.id, self._session, event.time)
        return forgotten or self._workspace.was_silent(event.time)

    def _message(self, event: LogEvent, holders: dict[str, str]) -> None:
        state = self.state
        holder = holders.get(event.id)
        if holder is None and self._items:
            holder = self._holder_of_twin(event)
        if holder is None:
            holder = holders[event.id] = self._add(event)
        if holder != state.pack and holder:
            self.entered.append(holder)
        state.pack = holder
        self._starts_pack = False
        if event.kind == "user":
            state.turn = echo.Turn([(holder, event.id)])
        elif state.turn:
            state.turn.add_reply(holder, event.continues or event.id)
            if state.turn.searches:
                self._mark_echoes()

    def _add(self, event: LogEvent) -> str:
        pack = self._pack(self.state.pack)
        text = redact(event.text)
        if pack and event.continues and event.continues == (last := pack.messages[-1]).id:
            last.text = redact(f"{last.text}\n{text}")
            last.joined = (*last.joined, event.id)
        else:
            message = Message(event.id, "user" if event.kind == "user" else "assistant", event.time, text, event.line)
            if given := self._given.get(event.id):
                message.joined = given.joined
                message.echo = given.echo
            if pack and not self._starts_pack and not self._ends_before(pack, message):
                pack.messages.append(message)
            else:
                pack = self._start_pack(message)
            self.added += 1
        self._chars[pack.id] = self._chars.get(pack.id, 0) + len(text)
        self._dirty.add(pack.id)
        return pack.id

    def _ends_before(self, pack: Pack, message: Message) -> bool:
        allowance = 1 if message.role == "user" else 2
        return (
            bool(pack.checkpoints)
            or abs(message.time - pack.messages[-1].time) > IDLE_MS
            or len(pack.messages) >= PACK_MESSAGES * allowance
            or self._chars[pack.id] >= PACK_CHARS * allowance
        )

    def _start_pack(self, first: Message) -> Pack:
        id = pack_id(self._host, self._session, first.id)
        if pack := self._pack(id):  # it lost its first message, and has it back now
            pack.messages.insert(0, first)
            return pack
        pack = Pack(id=id, host=self._host, session_id=self._session, follows=self.state.pack, messages=[first])
        if stored := self._transaction.load_pack(self._workspace, pack.file):  # it has only just been synced here
            pack = merge_packs([stored, pack])
        if (before := self._pack(self.state.pack)) and before.titled_by_host:
            pack.title = before.title
            pack.titled_by_host = True
        self._packs[id] = pack
        return pack

    def _pack(self, id: str) -> Pack | None:
        if id not in self._packs and id in self._items:
            if pack := self._transaction.load_pack(self._workspace, self._items[id].file):
                self._packs[id] = pack
                self._chars[id] = self._items[id].chars
        return self._packs.get(id)

    def _holder_of_twin(self, event: LogEvent) -> str | None:
        """The pack that has this message already, under an id that only one of the two has from the host."""
        if self._twins is None:
            self._twins = {}
            borrowing = event.id.startswith(BORROWED)
            if borrowing or self._catalog.state.has_borrowed_ids(self._session):
                for pack in filter(None, map(self._pack, self._items)):
                    for message in pack.messages:
                        if message.id.startswith(BORROWED) != borrowing:
                            self._twins.setdefault((message.time, message.role), []).append(pack.id)
        holders = self._twins.get((event.time, event.kind))
        return holders.pop(0) if holders else None

    def _pressure(self, event: LogEvent) -> None:
        window = event.window or self._settings.context_window(event.name, event.tokens)
        percent = event.tokens * 100 // window
        if percent >= 50 and (tier := next(t for t in TIERS if percent >= t)) > self.state.tier:
            self.state.tier = tier
            self.checkpoint(event.time, TIERS[tier])

    def _call(self, event: LogEvent) -> None:
        words = tool_calls.searched_words(event)
        if words and self.state.turn and not self._forgotten.touches(self._scope + event.id):
            self.state.turn.searched(event.call_id, words)
            self._mark_echoes()
        if (done := tool_calls.actions(event)) and (pack := self._pack(self.state.pack)):
            known = {action.id for action in pack.actions}
            for number, (kind, text) in enumerate(done):
                if (id := f"{event.id}#{number}") not in known and len(pack.actions) < MOST_ACTIONS:
                    pack.actions.append(Action(id, event.time, kind, one_line(redact(text), ACTION_CHARS)))
                    self._dirty.add(pack.id)

    def _mark_echoes(self) -> None:
        if not (turn := self.state.turn):
            return
        for holder, id in turn.messages:
            pack = self._pack(holder)
            for message in (m for m in pack.messages if m.id == id) if pack else ():
                if (spans := turn.echoes_in(message)) != message.echo:
                    message.echo = spans
                    self._dirty.add(holder)
