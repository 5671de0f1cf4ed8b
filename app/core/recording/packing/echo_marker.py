"""Marks, in a turn's stored messages, the parts that only repeat what the turn searched memory for."""

from app.core.hosts import tool_calls
from app.core.hosts.base import LogEvent
from app.core.recording.packing.echo import Turn
from app.core.recording.packing.event_filter import EventFilter
from app.core.recording.packing.session_packs import SessionPacks
from app.core.store.tombstones import Forgotten


class EchoMarker:
    def __init__(self, packs: SessionPacks, event_filter: EventFilter, forgotten: Forgotten) -> None:
        self._packs = packs
        self._filter = event_filter
        self._forgotten = forgotten

    def on_tool_call(self, call: LogEvent, turn: Turn | None) -> None:
        """If the tool call searched memory, mark its words as echoes in the current turn."""
        query = tool_calls.searched_words(call)
        if query and turn and not self._may_quote_forgotten_words(call, turn):
            turn.add_search(call.call_id, query)
            self.mark(turn)

    def _may_quote_forgotten_words(self, search: LogEvent, turn: Turn) -> bool:
        """Whether some words of the search or of its prompt were forgotten.

        Such a search must not be noted: its words would be saved with the log's read position, which tombstones do not
        erase.
        """
        prompt = LogEvent("user", turn.messages[0].message_id, search.time)
        return any(self._forgotten.touches(self._filter.key(event)) for event in (search, prompt))

    def on_tool_result(self, event: LogEvent, turn: Turn | None) -> None:
        if turn and turn.add_result(event):
            self.mark(turn)

    def mark(self, turn: Turn) -> None:
        """Update the echo ranges of the turn's stored messages, and mark their packs as changed."""
        for reference in turn.messages:
            pack = self._packs.get(reference.pack_id)
            if not pack:
                continue
            for message in pack.messages:
                if message.id != reference.message_id:
                    continue
                echoes = turn.echoes_in(message)
                if echoes != message.echo:
                    message.echo = echoes
                    self._packs.mark_changed(pack)
