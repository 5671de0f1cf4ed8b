"""Puts a session's commands, edits, errors and commits into its packs, and fills in what stored ones lack."""

from bisect import insort
from functools import cached_property
from operator import attrgetter

from app.core.hosts.base import LogEvent
from app.core.recording.forgotten_words import ranges_in_error
from app.core.recording.originals import unredacted_text_of
from app.core.recording.packing.event_filter import EventFilter
from app.core.recording.packing.revision import Revision
from app.core.recording.packing.session_packs import SessionPacks
from app.core.recording.work.calls import CallTracker, Ending, OpenCall
from app.core.recording.work.output import plain_output
from app.core.recording.work.roots import workspace_roots
from app.core.records import REDACTION, Action, Pack
from app.core.store.workspaces import Workspace
from app.core.text.edit_paths import relative_edit_path
from app.core.text.hidden import masked
from app.core.text.phrase import Phrase

MAX_PACK_ACTIONS = 5000


class ActionPacker:
    def __init__(
        self,
        packs: SessionPacks,
        event_filter: EventFilter,
        revision: Revision,
        tracker: CallTracker,
        workspace: Workspace,
        cwd: str,
    ) -> None:
        """`cwd` is the folder in which the session started."""
        self._packs = packs
        self._filter = event_filter
        self._revision = revision
        self._tracker = tracker
        self._workspace = workspace
        self._cwd = cwd

    def on_call(self, call: LogEvent, pack_id: str) -> None:
        """Add what a tool call did to the pack. A call that belongs to no pack is passed over, with its result."""
        actions = self._tracker.on_call(call, pack_id) if pack_id else []
        pack = self._packs.get(pack_id) if actions else None
        if not pack:
            return
        known_ids = {action.id for action in pack.actions}
        for action in actions:
            if action.id in known_ids:
                self._revision.on_stored_action(pack, action)
                if action.kind == "edit":
                    self._fill_in_edit(pack, action, call)
            elif admitted := self.add(pack, action):
                if admitted.kind == "edit":
                    admitted.text = self._relative_path(admitted.text, call)
                self._packs.mark_changed(pack)

    def on_result(self, result: LogEvent) -> None:
        """Complete the actions of the result's call, in the pack that has them."""
        ending = self._tracker.on_result(result)
        pack = self._packs.get(ending.call.pack) if ending and (ending.outcomes or ending.actions) else None
        if not ending or not pack:
            return
        for action_id in ending.outcomes:
            if action := find_action(pack, action_id):
                self._end(pack, action, ending)
        for action in ending.actions:
            if find_action(pack, action.id):
                self._revision.on_stored_action(pack, action)
            elif not self._revision.may_repeat_forgotten_words(action.time):
                self._add_from_result(pack, action, ending.call, result)

    def note_secrets(self) -> None:
        self._tracker.note_secrets()

    def add(self, pack: Pack, action: Action) -> Action | None:
        """Add an action that is not redacted yet. Return it as stored, unless it is withheld or the pack is full."""
        admitted = self._filter.action(action) if len(pack.actions) < MAX_PACK_ACTIONS else None
        if not admitted:
            return None
        if position := _position_after_source(pack, admitted):
            pack.actions.insert(position, admitted)
        else:
            insort(pack.actions, admitted, key=attrgetter("time"))
        return admitted

    def _add_from_result(self, pack: Pack, action: Action, call: OpenCall, result: LogEvent) -> None:
        """Add an error or a commit, without the words that were forgotten in its call before the result came."""
        words: set[str] = set()
        if (masked_at := self._filter.last_masking(call.id)) >= 0:
            event = self._tracker.event_of(call)
            words = self._filter.forgotten_words(call.id, unredacted_text_of(event)) if event else set()
            if not words and result.time > masked_at:
                return
        admitted = self.add(pack, action)
        if not admitted:
            return
        for phrase in map(Phrase, words):
            admitted.text = masked(admitted.text, ranges_in_error(phrase, admitted.text, plain_output(result)))
        self._packs.mark_filled_in(pack)

    def _end(self, pack: Pack, action: Action, ending: Ending) -> None:
        before = (action.outcome, action.added, action.removed)
        action.outcome = ending.outcomes[action.id] or action.outcome
        if action.outcome == "failed":
            action.added = None
            action.removed = None
        elif action.id in ending.changed_lines:
            action.added, action.removed = ending.changed_lines[action.id]
        if (action.outcome, action.added, action.removed) != before:
            self._packs.mark_filled_in(pack)

    def _fill_in_edit(self, pack: Pack, logged: Action, call: LogEvent) -> None:
        """Give an edit that an older release stored its numbers of lines, and its relative path."""
        stored = find_action(pack, logged.id)
        if not stored or stored.outcome or stored.added is not None:
            return
        before = (stored.text, stored.added)
        stored.added = logged.added
        stored.removed = logged.removed
        # Written differently, the path might spell out words that were forgotten.
        has_masks = any(message.erased for message in pack.messages)
        if stored.text == logged.text and stored.redaction == REDACTION and not has_masks:
            stored.text = self._relative_path(stored.text, call)
        if (stored.text, stored.added) != before:
            self._packs.mark_filled_in(pack)

    def _relative_path(self, path: str, call: LogEvent) -> str:
        return relative_edit_path(path, self._workspace.path, self._roots, cwd=call.cwd or self._cwd)

    @cached_property
    def _roots(self) -> list[str]:
        return workspace_roots(self._workspace, self._cwd)


def find_action(pack: Pack, action_id: str) -> Action | None:
    for action in reversed(pack.actions):
        if action.id == action_id:
            return action
    return None


def _position_after_source(pack: Pack, action: Action) -> int:
    """Return the position after the other actions of the call that an error or a commit came from, or else 0."""
    if action.source:
        call_prefix = action.source.rpartition("#")[0] + "#"
        for position in range(len(pack.actions), 0, -1):
            if pack.actions[position - 1].id.startswith(call_prefix):
                return position
    return 0
