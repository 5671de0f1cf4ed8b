"""Loads a pack, a pin or a note, and prepares it for the reader. All of this runs off the GUI thread."""

from bisect import bisect_right
from collections.abc import Iterator, Set
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from app.core.i18n import _, ngettext
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.reading import expand, read, resume_command
from app.core.results import CheckpointInfo, ExpandedEvent, Expansion, Reading
from app.core.text.marks import QUOTATION_PREFIX, occurrences
from app.core.text.tags import one_line
from app.core.text.terms import normalized, simplified
from app.models.reader.chunks import Dialect, TextChunk, text_chunks
from app.models.wording import clock_text, join_with_dots

EntryKind = Literal["user", "assistant", "pin", "note", "reasoning", "tool", "other", "checkpoint"]

# Entries of the other kinds are plain text.
DIALECTS: dict[EntryKind, Dialect] = {"assistant": "markdown", "note": "markdown", "tool": "code", "other": "code"}

# Search matches this close together are on screen together, so they count as one.
SAME_MATCH_CHARS = 600
MAX_SUMMARY_CHARS = 160

# The offset that stands for an entry's header, which comes before all of its text.
HEADER_OFFSET = -1


class TextPosition(NamedTuple):
    """A place in a transcript. Positions compare in reading order."""

    # The index of an entry, and an offset in that entry's text.
    entry: int
    offset: int


class Entry(Struct):
    """One item of a transcript: a message, a tool call with its result, or a checkpoint."""

    kind: EntryKind
    time: datetime
    text: str = ""
    # The line that is shown while the entry is folded. A checkpoint has only this.
    summary: str = ""
    # A label beside the summary, such as "Tool call · 2 lines of output".
    detail: str = ""
    chunks: list[TextChunk] = []

    @property
    def is_foldable(self) -> bool:
        return self.kind in ("reasoning", "tool", "other")


class Passage(Struct, frozen=True):
    """A message that a search chose for another reason than that it matches the question's words."""

    # The position of the message in its pack.
    message: int
    # The reason, such as "Closest passage".
    label: str


class TranscriptRequest(Struct, frozen=True):
    """What the reader is asked to show."""

    id: str
    brain: str
    # Whether to show the original events, with tool calls, instead of the pack's text.
    original: bool = False
    # The search terms to highlight.
    terms: frozenset[str] = frozenset()
    passage: Passage | None = None


class Transcript(Struct):
    """Everything that the reader shows for one request."""

    request: TranscriptRequest
    reading: Reading
    entries: list[Entry]
    # Where the request's search terms occur, in reading order.
    matches: list[TextPosition]
    # The original events, if they were asked for.
    expansion: Expansion | None
    redaction_count: int
    # The shell command that continues the pack's session, if there is one.
    resume_command: str | None
    # The label of the request's passage, by the index of the entry that shows it.
    passage_labels: dict[int, str] = {}

    def index_of_message(self, message_index: int) -> int:
        """Return the index of the entry that shows one of the pack's messages."""
        messages = self.reading.messages
        message = messages[min(message_index, len(messages) - 1)]
        return self.index_at_time(message.role, message.time)

    def index_at_time(self, kind: EntryKind, time: datetime) -> int:
        """Return the index of the entry with this kind and time, or else of the last entry up to that time."""
        for index, entry in enumerate(self.entries):
            if entry.kind == kind and entry.time == time:
                return index
        return max(_count_entries_until(self.entries, time) - 1, 0)


def load_transcript(memory: Memory, request: TranscriptRequest, previous: Transcript | None) -> Transcript:
    """Load what `request` asks for. Return `previous` itself if it is still up to date."""
    scope = Scope(request.brain)
    reading = read(memory, scope, request.id)
    if previous and previous.request == request and previous.reading == reading:
        return previous

    # Only a pack has a card. A pin or a note has neither original events nor a session.
    card = reading.card
    expansion = expand(memory, scope, request.id) if card and request.original else None
    entries = _build_entries(reading, expansion)
    transcript = Transcript(
        request=request,
        reading=reading,
        entries=entries,
        matches=list(_find_matches(entries, request.terms)),
        expansion=expansion,
        redaction_count=sum(message.text.count("[REDACTED:") for message in reading.messages),
        resume_command=resume_command(memory, card.host, card.session_id) if card else None,
    )
    if passage := request.passage:
        transcript.passage_labels[transcript.index_of_message(passage.message)] = passage.label
    return transcript


def checkpoint_message(checkpoint: CheckpointInfo) -> str:
    if checkpoint.reason == "compaction":
        return _("Context compacted; memory packed")
    return _("Memory checkpoint saved")


def _build_entries(reading: Reading, expansion: Expansion | None) -> list[Entry]:
    if expansion:
        entries = _entries_from_events(expansion.events)
    else:
        entries = [Entry(message.role, message.time, message.text) for message in reading.messages]
    if reading.card:
        for checkpoint in reading.card.checkpoints:
            index = _count_entries_until(entries, checkpoint.time)
            entries.insert(index, _checkpoint_entry(checkpoint))
    for entry in entries:
        entry.chunks = text_chunks(entry.text, DIALECTS.get(entry.kind, "plain"))
    return entries


def _count_entries_until(entries: list[Entry], time: datetime) -> int:
    return bisect_right(entries, time, key=lambda entry: entry.time)


def _checkpoint_entry(checkpoint: CheckpointInfo) -> Entry:
    # A reason that is a number says how full the agent's context was, in percent.
    percentage = f"{checkpoint.reason}%" if checkpoint.reason.isdigit() else ""
    summary = join_with_dots(f"{clock_text(checkpoint.time)} {checkpoint_message(checkpoint)}", percentage)
    return Entry("checkpoint", checkpoint.time, summary=summary)


def _entries_from_events(events: list[ExpandedEvent]) -> list[Entry]:
    """Return an entry for each event, except that a tool's result is added to the entry of its call."""
    details = {"reasoning": _("Reasoning"), "other": _("Event")}
    entries: list[Entry] = []
    unanswered_calls: dict[str, Entry] = {}
    for event in events:
        opening = one_line(event.text[: MAX_SUMMARY_CHARS * 2], MAX_SUMMARY_CHARS)
        if event.kind == "tool-call":
            entry = Entry("tool", event.time, event.text, summary=event.summary or opening, detail=_("Tool call"))
            unanswered_calls[event.call_id] = entry
            entries.append(entry)
        elif event.kind == "tool-result":
            output_size = _describe_output_size(event.text)
            if call := unanswered_calls.pop(event.call_id, None):
                call.text = f"{call.text}\n\n{event.text}"
                call.detail = join_with_dots(call.detail, output_size)
            else:
                entries.append(Entry("tool", event.time, event.text, summary=opening, detail=output_size))
        else:
            detail = details.get(event.kind, "")
            entries.append(Entry(event.kind, event.time, event.text, summary=opening, detail=detail))
    return entries


def _describe_output_size(output: str) -> str:
    output = output.rstrip()
    count = output.count("\n") + 1 if output else 0
    return ngettext("{count:,} line of output", "{count:,} lines of output", count).format(count=count)


def _find_matches(entries: list[Entry], terms: Set[str]) -> Iterator[TextPosition]:
    """Yield the first match in each chunk, unless it closely follows the previous match."""
    if not terms:
        return
    prefixes = {_term_prefix(term) for term in terms}
    for index, entry in enumerate(entries):
        previous_offset = -SAME_MATCH_CHARS
        for chunk in entry.chunks:
            match_start = _first_match_start(entry.text[chunk.start : chunk.end], terms, prefixes)
            if match_start is None:
                continue
            offset = chunk.start + match_start
            if offset - previous_offset >= SAME_MATCH_CHARS:
                yield TextPosition(index, offset)
                previous_offset = offset


def _term_prefix(term: str) -> str:
    """Return the start of a term's first word. The ending is left off, because stemming may have changed it."""
    word = term.removeprefix(QUOTATION_PREFIX).casefold().split()[0]
    length = max(2, len(word) - 2)
    return simplified(word[:length])


def _first_match_start(text: str, terms: Set[str], prefixes: Set[str]) -> int | None:
    # Finding terms is slow, so a substring test for their prefixes first rules out most text.
    folded = simplified(normalized(text).casefold())
    if not any(prefix in folded for prefix in prefixes):
        return None
    match = next(occurrences(text, terms), None)
    return match[0] if match else None
