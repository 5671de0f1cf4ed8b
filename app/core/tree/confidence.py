"""Confidence, as a function of a note's events, the settings and the day."""

from collections.abc import Iterator, Sequence
from datetime import date

from app.core.clock import LATEST_MS, Clock
from app.core.results.tree import GREEN, YELLOW, Stage, Standing, bounded_confidence
from app.core.settings import TreeSettings
from app.core.tree.events import NoteEvent
from app.core.tree.sections import NEVER


def steps(events: Sequence[NoteEvent], settings: TreeSettings, clock: Clock) -> Iterator[Standing]:
    """The note's standing after each event that restarts its grace period. There is always at least one."""
    first = next((event for event in events if event.event == "seen"), None)
    start = first.value if first and first.value is not None else settings.start
    now = Standing(bounded_confidence(start), _day(first, clock) if first else clock.today())
    if first:
        now.grace, now.rate = _decay(first, now, settings)
    yield now
    for event in events:
        if event.event not in ("seen", "move", "gone"):
            day = max(_day(event, clock), now.day)
            shelved = event.archived if event.event == "adopt" else now.shelved and event.event == "hit"
            value = bounded_confidence(_after(event, now.on(day), settings))
            now = Standing(value, day, event.event, *_decay(event, now, settings), shelved)
            yield now


def standing(events: Sequence[NoteEvent], settings: TreeSettings, clock: Clock) -> Standing:
    *_earlier, last = steps(events, settings, clock)
    return last


def _day(event: NoteEvent, clock: Clock) -> date:
    return clock.day(min(max(event.time, 0), LATEST_MS))


def _after(event: NoteEvent, value: float, settings: TreeSettings) -> float:
    match event.event:
        case "hit":
            return value + settings.hit_boost
        case "use":
            return value + settings.use_boost
        case "confirm":
            return settings.confirmed
        case "restore":
            return max(value, settings.start, settings.threshold)
    return value if event.value is None else event.value


def _decay(event: NoteEvent, before: Standing, settings: TreeSettings) -> tuple[int, float]:
    """The grace period and the daily loss from this event on."""
    if not event.note:
        return before.grace, before.rate
    days = event.note.ttl.removesuffix("d")
    rate = {"P1": settings.decay_p1, "P2": settings.decay_p2}.get(event.note.priority, 0.0)
    return int(days) if days.isdecimal() else settings.grace_days, 0.0 if event.note.ttl == NEVER else rate


def stage_of(confidence: float, archived: bool, settings: TreeSettings) -> Stage:
    if archived or confidence < settings.threshold:
        return "soil"
    return "green" if confidence >= GREEN else "yellow" if confidence >= YELLOW else "withered"
