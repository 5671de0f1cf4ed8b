"""Stores a pack from one of our own exports as it was, or adds to a session what it lacks of that pack."""

from collections.abc import Iterator

from app.core.hosts.base import LogEvent
from app.core.recording.packing.imported_words import masked_messages
from app.core.recording.packing.packer import Packer, PackerState
from app.core.records import Action, Checkpoint, Message, Pack
from app.core.settings import Settings
from app.core.store.merging import with_ending_of
from app.core.store.sessions.order import by_preceding_message
from app.core.store.sessions.titles import prompt_title
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace


class PackImporter(Packer):
    """Takes in one exported pack. Call `run`, then `save`.

    The session may be here already, and may be divided into other packs. So each action, checkpoint and model
    call goes to the pack that holds the message before it, as it does when a log is read.
    """

    def __init__(self, transaction: Transaction, workspace: Workspace, settings: Settings, exported: Pack) -> None:
        state = PackerState(pack=exported.follows)
        super().__init__(transaction, workspace, settings, exported.host, exported.session_id, state)
        self._exported = exported
        # The id of the pack that holds each exported message, by the message's id. Withheld messages are left out.
        self._holder_ids: dict[str, str] = {}
        self._new_message_ids: set[str] = set()
        # How many actions, checkpoints and other facts were added to messages that were stored already.
        self.filled_in = 0

    def run(self) -> None:
        exported = self._exported
        self.adopt(exported.messages)
        # An export of release 0.1 does not say who gave the title.
        if exported.titled_by_host or exported.title != prompt_title(exported.messages):
            self.feed([LogEvent(kind="title", id="", time=exported.messages[-1].time, text=exported.title)])
        self._import_endings()
        self._import_actions()
        self._import_checkpoints()
        self._import_calls()
        self._import_branch()

    def _on_message(self, event: LogEvent, pack_ids_by_key: dict[str, str]) -> None:
        super()._on_message(event, pack_ids_by_key)
        if not self._filter.is_withheld(event):
            self._holder_ids[event.id] = self._state.pack

    def _complete_new_message(self, message: Message) -> None:
        super()._complete_new_message(message)
        self._new_message_ids.add(message.id)

    def _ends_before(self, pack: Pack, message: Message) -> bool:
        """Return whether the pack ends before this message. A pack that this import started never does."""
        is_stored = bool(self.items([pack.id]))
        return is_stored and super()._ends_before(pack, message)

    def _new_pack_id(self, first_message: Message) -> str:
        """Return the exported pack's id if it is free, and otherwise a new one.

        The exported id cannot always be worked out again: it may come from a first message that was forgotten since.
        """
        exported_id = self._exported.id
        is_taken = self._packs.get(exported_id) or self._transaction.catalog.items.get(self._workspace.id, exported_id)
        return super()._new_pack_id(first_message) if is_taken else exported_id

    def _import_endings(self) -> None:
        """Give stored actions the outcomes and the numbers of lines that they lack."""
        exported = {action.id: action for action in self._exported.actions}
        for pack in self._holders():
            for position, stored in enumerate(pack.actions):
                completed = with_ending_of(stored, exported.get(stored.id, stored))
                if completed is not stored:
                    pack.actions[position] = completed
                    self._packs.mark_changed(pack)
                    self.filled_in += 1

    def _import_actions(self) -> None:
        known = {(action.id, action.time) for pack in self._holders() for action in pack.actions}
        missing = [action for action in self._exported.actions if (action.id, action.time) not in known]
        if not missing:
            return
        # Actions are added after messages that were stored already only if no words of the session were forgotten. A
        # tombstone masks only the texts that were stored when it was made, and a new action may hold the same words.
        has_old_messages = not self._new_message_ids.issuperset(self._holder_ids)
        may_fill_in = has_old_messages and not masked_messages(self._packs)
        messages = self._exported.messages
        for message, actions in zip(messages, by_preceding_message(messages, missing), strict=True):
            pack = self._holder(message)
            if not pack or not (may_fill_in or message.id in self._new_message_ids):
                continue
            for action in actions:
                identity = (action.id, action.time)
                if identity not in known and self._import_action(pack, action):
                    known.add(identity)
                    self._note_addition(pack, message)

    def _import_action(self, pack: Pack, action: Action) -> bool:
        """Add the action to the pack, unless it is withheld or the pack is full. Return whether it was added."""
        event = LogEvent(kind="tool-call", id=action.id, time=action.time)
        return not self._filter.is_withheld(event) and self._actions.add(pack, action) is not None

    def _import_checkpoints(self) -> None:
        known = {checkpoint for pack in self._holders() for checkpoint in pack.checkpoints}
        messages = self._exported.messages
        groups = by_preceding_message(messages, self._exported.checkpoints)
        for message, checkpoints in zip(messages, groups, strict=True):
            pack = self._holder(message)
            missing = {checkpoint for checkpoint in checkpoints if checkpoint not in known and self._keeps(checkpoint)}
            if pack and missing:
                pack.checkpoints = sorted(missing.union(pack.checkpoints))
                self._note_addition(pack, message, count=len(missing))

    def _import_calls(self) -> None:
        messages = self._exported.messages
        for message, calls in zip(messages, by_preceding_message(messages, self._exported.calls), strict=True):
            for call in calls:
                if not self._filter.is_withheld(LogEvent(kind="usage", id=call.id, time=call.time)):
                    self._calls.add(call, self._holder_ids.get(message.id, ""))
        new_count = self._calls.flush()
        if not self._new_message_ids:
            self.filled_in += new_count

    def _import_branch(self) -> None:
        """Give the branch to the packs that have none. Like a new action, it might repeat forgotten words."""
        branch = self._filter.branch(self._exported.branch)
        has_old_messages = not self._new_message_ids.issuperset(self._holder_ids)
        if not branch or (has_old_messages and masked_messages(self._packs)):
            return
        for pack in self._holders():
            if not pack.branch:
                pack.branch = branch
                self._packs.mark_changed(pack)

    def _keeps(self, checkpoint: Checkpoint) -> bool:
        return not self._filter.is_withheld(LogEvent(kind="compaction", id="", time=checkpoint.time))

    def _note_addition(self, pack: Pack, preceding: Message, count: int = 1) -> None:
        self._packs.mark_changed(pack)
        if preceding.id not in self._new_message_ids:
            self.filled_in += count

    def _holder(self, message: Message) -> Pack | None:
        """Return the pack that holds an exported message, unless it was withheld or belongs to another session."""
        return self._packs.get(self._holder_ids.get(message.id, ""))

    def _holders(self) -> Iterator[Pack]:
        for pack_id in set(self._holder_ids.values()):
            if pack := self._packs.get(pack_id):
                yield pack
