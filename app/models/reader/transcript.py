"""A pack, pin or note, made ready for the reader. All of this runs off the GUI thread."""

from bisect import bisect_right
from collections.abc import Iterator, Set
from datetime import datetime
from typing import Literal

from msgspec import Struct

from app.core.control.resume import resume_command
from app.core.i18n import _, ngettext
from app.core.memory import Memory
from app.core.recall.reading import expand, read
from app.core.results import CheckpointInfo, ExpandedEvent, Expansion, Reading
from app.core.text.marks import LITERAL, occurrences
from app.core.text.tags import one_line
from app.core.text.terms import normalized, simplified
from app.models.reader.markup import Dialect, TextChunk, text_chunks
from app.models.wording import clock_text, dotted

EntryKind = Literal["user", "assistant", "pin", "note", "reasoning", "tool", "other", "checkpoint"]
TextPosition = tuple[int, int]
"""An entry's number, and an offset in its text."""
DIALECTS: dict[EntryKind, Dialect] = {"assistant": "markdown", "note": "markdown", "tool": "code", "other": "code"}
SAME_MATCH_CHARS = 600
"""Matches this close together are seen at one glance."""
SUMMARY_CHARS = 160


class Entry(Struct):
    kind: EntryKind
    time: datetime
    text: str = ""
    summary: str = ""
    """What stands for it while it is folded."""
    detail: str = ""
    chunks: list[TextChunk] = []

    @property
    def folds(self) -> bool:
        return self.kind in ("reasoning", "tool", "other")


class TranscriptRequest(Struct, frozen=True):
    id: str
    brain: str
    original: bool = False
    terms: frozenset[str] = frozenset()


class Transcript(Struct):
    wanted: TranscriptRequest
    reading: Reading
    entries: list[Entry]
    matches: list[TextPosition]
    expansion: Expansion | None
    redactions: int
    resume: str | None
    """The command that continues its session."""

    def entry_of_message(self, number: int) -> int:
        message = self.reading.messages[min(number, len(self.reading.messages) - 1)]
        return self.entry_like(message.role, message.time)

    def entry_like(self, kind: EntryKind, time: datetime) -> int:
        """The entry of that kind and time, or else the last before then."""
        same = (number for number, entry in enumerate(self.entries) if (entry.kind, entry.time) == (kind, time))
        return next(same, max(bisect_right(self.entries, time, key=lambda entry: entry.time) - 1, 0))


def load_transcript(memory: Memory, wanted: TranscriptRequest, shown: Transcript | None) -> Transcript:
    """Gives `shown` back if nothing has changed."""
    brains = [memory.registry.at(wanted.brain)]
    reading = read(memory, brains, wanted.id)
    if shown and (shown.wanted, shown.reading) == (wanted, reading):
        return shown
    card = reading.card
    expansion = expand(memory, brains, wanted.id) if card and wanted.original else None
    entries = _events(expansion.events) if expansion else [Entry(m.role, m.time, m.text) for m in reading.messages]
    for checkpoint in card.checkpoints if card else ():
        place = bisect_right(entries, checkpoint.time, key=lambda entry: entry.time)
        entries.insert(place, Entry("checkpoint", checkpoint.time, summary=_checkpoint_line(checkpoint)))
    for entry in entries:
        entry.chunks = text_chunks(entry.text, DIALECTS.get(entry.kind, "plain"))
    redactions = sum(message.text.count("[REDACTED:") for message in reading.messages)
    resume = resume_command(memory, card.host, card.session_id) if card else None
    return Transcript(wanted, reading, entries, list(_matches(entries, wanted.terms)), expansion, redactions, resume)


def checkpoint_message(checkpoint: CheckpointInfo) -> str:
    return _("Context compacted; memory packed") if checkpoint.reason == "compaction" else _("Memory checkpoint saved")


def _checkpoint_line(checkpoint: CheckpointInfo) -> str:
    tier = f"{checkpoint.reason}%" if checkpoint.reason.isdigit() else ""
    return dotted(f"{clock_text(checkpoint.time)} {checkpoint_message(checkpoint)}", tier)


def _events(events: list[ExpandedEvent]) -> list[Entry]:
    """A tool's result joins its call."""
    entries: list[Entry] = []
    calls: dict[str, Entry] = {}
    for event in events:
        opening = one_line(event.text[: SUMMARY_CHARS * 2], SUMMARY_CHARS)
        if event.kind == "tool-call":
            calls[event.call_id] = Entry("tool", event.time, event.text, event.summary or opening, _("Tool call"))
            entries.append(calls[event.call_id])
        elif event.kind == "tool-result":
            count = event.text.rstrip().count("\n") + 1 if event.text.strip() else 0
            output = ngettext("{count:,} line of output", "{count:,} lines of output", count).format(count=count)
            if call := calls.pop(event.call_id, None):
                call.text = f"{call.text}\n\n{event.text}"
                call.detail = dotted(call.detail, output)
            else:
                entries.append(Entry("tool", event.time, event.text, opening, output))
        else:
            detail = {"reasoning": _("Reasoning"), "other": _("Event")}.get(event.kind, "")
            entries.append(Entry(event.kind, event.time, event.text, opening, detail))
    return entries


def _matches(entries: list[Entry], terms: Set[str]) -> Iterator[TextPosition]:
    # Finding terms is slow, so first a glance rules most text out. Stemming may have changed a word's ending.
    words = (term.removeprefix(LITERAL).casefold().split()[0] for term in terms)
    cues = {simplified(word[: max(2, len(word) - 2)]) for word in words}
    for number, entry in enumerate(entries if terms else ()):
        last = -SAME_MATCH_CHARS
        for slab in entry.chunks:
            glance = simplified(normalized(text := entry.text[slab.start : slab.end]).casefold())
            if any(cue in glance for cue in cues) and (found := next(occurrences(text, terms), None)):
                if (offset := slab.start + found[0]) - last >= SAME_MATCH_CHARS:
                    yield number, (last := offset)
