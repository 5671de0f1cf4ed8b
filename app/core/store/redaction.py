"""Stored texts that older redaction rules went through, and what the present rules make of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from app.core.records import REDACTION, Action, Entry, Message, Pack, RawArchive, RawEvent
from app.core.store.catalog.old_redactions import RedactionState
from app.core.text.hidden import MARK_START
from app.core.text.secrets.redact import redact


def old_entries(record: Pack | RawArchive) -> list[Message | Action | RawEvent]:
    """The record's entries that have not been through the present rules."""
    entries: Sequence[Message | Action | RawEvent]
    entries = [*record.messages, *record.actions] if isinstance(record, Pack) else record.events
    return [entry for entry in entries if entry.redaction < REDACTION]


def old_texts(record: Pack | RawArchive) -> list[str]:
    """The texts of `old_entries`, with the title that came with them."""
    texts = [entry.text for entry in old_entries(record)]
    if texts and isinstance(record, Pack) and record.titled_by_host:
        texts.append(record.title)
    return texts


def redaction_state(record: Pack | RawArchive) -> RedactionState | None:
    """Why the record should be redacted anew, if it should."""
    texts = old_texts(record)
    if any(redact(text) != text for text in texts):
        return "has-secrets"
    if any(MARK_START in text for text in texts):
        return "has-marks"
    return None


def redacted_further(entry: Entry) -> Entry:
    """An old entry without the secrets that the present rules find in its stored text."""
    text = redact(entry.text) if entry.redaction < REDACTION else entry.text
    return entry if text == entry.text else renewed(entry, text)


def renewed(entry: Entry, text: str) -> Entry:
    """A copy of the entry with this text, labelled as redacted by the present rules.

    What was forgotten in the entry's text must be masked in `text` too.
    """
    result = replace(entry, text=text, redaction=REDACTION)
    if isinstance(result, Message) and text != entry.text:
        result.echo = ()  # These are positions in the old text.
    return result
