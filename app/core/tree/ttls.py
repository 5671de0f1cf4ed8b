"""Makes a TTL follow its note's priority, unless the person chose it.

A TTL counts as a default if it equalled the default of the note's priority when it was written. The event log remembers
that. So a priority that is changed in an editor takes effect at once, while the note's comment still has the old TTL.
"""

from app.core.results.tree import DEFAULT_TTLS
from app.core.tree.events import Fingerprint


def is_default(note: Fingerprint) -> bool:
    """Whether the note's TTL is only a default, which changes with its priority."""
    return _equals_default(note) if note.default_ttl is None else note.default_ttl


def in_effect(note: Fingerprint) -> str:
    """Return the TTL by which the note decays."""
    return DEFAULT_TTLS.get(note.priority, note.ttl) if note.default_ttl else note.ttl


def mark(note: Fingerprint, *, as_default: bool) -> None:
    """Record whether the note's TTL is only a default, unless its priority and TTL show that."""
    note.default_ttl = None if as_default == _equals_default(note) else as_default


def carry_over(old: Fingerprint, new: Fingerprint) -> None:
    """Let a TTL that was not edited remain a default, or the person's choice, in the new version of its note."""
    if new.ttl == old.ttl:
        mark(new, as_default=is_default(old))


def _equals_default(note: Fingerprint) -> bool:
    return note.ttl == DEFAULT_TTLS.get(note.priority)
