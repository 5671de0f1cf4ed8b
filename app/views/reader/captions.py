"""The lines above, below and within a transcript that describe it."""

from datetime import date

from app.core.i18n import _, ngettext
from app.core.results import Guess, Hit
from app.models.reader.transcript import Passage, Transcript
from app.models.wording import clock_text, day_text, host_name, join_with_dots, messages_text


def header_caption(transcript: Transcript, today: date, brain_name: str) -> str:
    """Return when a transcript was recorded, by which host and how long it is, followed by any `brain_name`."""
    card = transcript.reading.card
    source = join_with_dots(host_name(card.host), _length_text(transcript)) if card else ""
    return join_with_dots(_period_text(transcript, today), source, brain_name)


def footer_caption(transcript: Transcript) -> str:
    """Return what kind of text a transcript holds, or what was left out of it."""
    if transcript.expansion:
        return transcript.expansion.note or _("Original events, with tool calls")
    if not transcript.reading.card:
        is_pin = transcript.entries[0].kind == "pin"
        return _("Kept exactly as given") if is_pin else _("From the memory tree")
    if count := transcript.redaction_count:
        return ngettext("{count} secret redacted", "{count} secrets redacted", count).format(count=count)
    return _("Conversation text only")


def passage_of(hit: Hit) -> Passage | None:
    """Return the labelled passage of a guess or of a hit by meaning. A hit by words has its matches instead."""
    if isinstance(hit, Guess):
        label = join_with_dots(_("Closest passage"), _("similar meaning") if hit.by_meaning else "")
        return Passage(hit.message, label)
    if hit.by_meaning:
        return Passage(hit.message, _("Similar meaning"))
    return None


def _period_text(transcript: Transcript, today: date) -> str:
    messages = transcript.reading.messages
    day = day_text(messages[0].time.date(), today)
    start = clock_text(messages[0].time)
    end = clock_text(messages[-1].time)
    if start == end:
        return f"{day} {start}"
    return f"{day} {start} – {end}"


def _length_text(transcript: Transcript) -> str:
    expansion = transcript.expansion
    if expansion and expansion.source != "pack":
        count = len(expansion.events)
        return ngettext("{count:,} original event", "{count:,} original events", count).format(count=count)
    return messages_text(len(transcript.reading.messages))
