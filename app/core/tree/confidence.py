"""Computes a note's confidence from its events, the settings and the day.

A `Standing` is the confidence just after an event. It stays level for a grace period of some days, and then falls
daily. The note's TTL (time to live) sets the grace period, and its priority the daily loss.
"""

from collections.abc import Sequence
from datetime import date

from app.core.clock import LATEST_MS, Clock
from app.core.results.tree import GREEN, YELLOW, Stage, Standing, bounded_confidence
from app.core.settings import TreeSettings
from app.core.tree import ttls
from app.core.tree.events import Fingerprint, NoteEvent
from app.core.tree.markdown.sections import NEVER

# These events neither change a note's confidence nor restart its grace period.
_NEUTRAL_EVENTS = ("seen", "move", "gone")


def standings(history: Sequence[NoteEvent], settings: TreeSettings, clock: Clock) -> list[Standing]:
    """Return the note's first standing, followed by one for each event that restarts its grace period."""
    result = [_first_standing(history, settings, clock)]
    for event in history:
        if event.event not in _NEUTRAL_EVENTS:
            result.append(_standing_after(event, result[-1], settings, clock))
    return result


def latest_standing(history: Sequence[NoteEvent], settings: TreeSettings, clock: Clock) -> Standing:
    return standings(history, settings, clock)[-1]


def stage_of(confidence: float, archived: bool, settings: TreeSettings) -> Stage:
    if archived or confidence < settings.threshold:
        return "soil"
    if confidence >= GREEN:
        return "green"
    if confidence >= YELLOW:
        return "yellow"
    return "withered"


def _first_standing(history: Sequence[NoteEvent], settings: TreeSettings, clock: Clock) -> Standing:
    """Return the standing when the note was first seen. A note that no log knows starts today, and does not decay."""
    seen = next((event for event in history if event.event == "seen"), None)
    if seen is None:
        return Standing(value=bounded_confidence(settings.start), day=clock.today())
    value = settings.start if seen.value is None else seen.value
    standing = Standing(value=bounded_confidence(value), day=_day_of(seen, clock))
    if seen.note:
        _set_decay(standing, seen.note, settings)
    return standing


def _standing_after(event: NoteEvent, previous: Standing, settings: TreeSettings, clock: Clock) -> Standing:
    day = max(_day_of(event, clock), previous.day)
    value = _confidence_after(event, previous.on(day), settings)
    standing = Standing(
        value=bounded_confidence(value),
        day=day,
        event=event.event,
        grace=previous.grace,
        rate=previous.rate,
        shelved=_is_shelved_after(event, previous),
    )
    if event.note:
        _set_decay(standing, event.note, settings)
    return standing


def _day_of(event: NoteEvent, clock: Clock) -> date:
    """Return the event's local day. A log may hold any number, so the time is clamped to what converts to a date."""
    return clock.day(min(max(event.time, 0), LATEST_MS))


def _confidence_after(event: NoteEvent, before: float, settings: TreeSettings) -> float:
    match event.event:
        case "hit":
            return before + settings.hit_boost
        case "use":
            return before + settings.use_boost
        case "confirm":
            return settings.confirmed
        case "restore":
            return max(before, settings.start, settings.threshold)
        case _:
            return before if event.value is None else event.value


def _is_shelved_after(event: NoteEvent, previous: Standing) -> bool:
    """Return whether the note counts as archived after the event, although its text is still in its file.

    An "adopt" event marks the notes that Memory-Like-A-Tree had archived. Any later event but a search hit clears that.
    """
    if event.event == "adopt":
        return event.archived
    return previous.shelved and event.event == "hit"


def _set_decay(standing: Standing, note: Fingerprint, settings: TreeSettings) -> None:
    """Set the grace period and the daily loss that follow from the note's TTL and priority."""
    ttl = ttls.in_effect(note)
    ttl_days = ttl.removesuffix("d")
    standing.grace = int(ttl_days) if ttl_days.isdecimal() else settings.grace_days
    if ttl == NEVER:
        standing.rate = 0.0
    else:
        rates = {"P1": settings.decay_p1, "P2": settings.decay_p2}
        standing.rate = rates.get(note.priority, 0.0)
