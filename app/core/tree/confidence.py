"""Confidence, as a function of a note's events, the settings and the day."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from app.core.clock import LAST_DAY, LATEST_MS, Clock
from app.core.i18n import pgettext
from app.core.settings import TreeSettings
from app.core.tree.events import NoteEvent, NoteEventKind
from app.core.tree.sections import NEVER

LEAST = 0.05
GREEN = 0.8
YELLOW = 0.5
Stage = Literal["green", "yellow", "withered", "soil"]


class Standing(Struct):
    """A note just after an event. Until the next one, its confidence follows from this alone."""

    value: float
    day: date
    event: NoteEventKind = "seen"
    grace: int = 0
    rate: float = 0.0
    """Lost each day after the grace period."""
    shelved: bool = False
    """The adopted setup had archived it, though its text was left in its file."""

    def on(self, day: date) -> float:
        return _bounded(self.value - self.rate * max((day - self.day).days - self.grace, 0))

    def first_day_below(self, threshold: float) -> date | None:
        """None for a note that never decays, however low it stands."""
        if not self.rate or threshold <= LEAST:
            return None
        if self.value < threshold:
            return self.day
        estimate = self.grace + int((self.value - threshold) / self.rate)
        if estimate >= (LAST_DAY - self.day).days:
            return None
        day = self.day + timedelta(days=estimate)
        while self.on(day) >= threshold:  # rounding may keep it a little longer
            day += timedelta(days=1)
        return day


def _bounded(value: float) -> float:
    return round(min(max(value, LEAST), 1.0), 3)


def steps(events: Sequence[NoteEvent], settings: TreeSettings, clock: Clock) -> Iterator[Standing]:
    """The note's standing after each event that restarts its grace period. There is always at least one."""
    first = next((event for event in events if event.event == "seen"), None)
    start = first.value if first and first.value is not None else settings.start
    now = Standing(_bounded(start), _day(first, clock) if first else clock.today())
    if first:
        now.grace, now.rate = _decay(first, now, settings)
    yield now
    for event in events:
        if event.event not in ("seen", "move", "gone"):
            day = max(_day(event, clock), now.day)
            shelved = event.archived if event.event == "adopt" else now.shelved and event.event == "hit"
            value = _bounded(_after(event, now.on(day), settings))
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


def stage_names() -> dict[Stage, str]:
    return {
        "green": pgettext("stage", "Green"),
        "yellow": pgettext("stage", "Yellow"),
        "withered": pgettext("stage", "Withered"),
        "soil": pgettext("stage", "Soil"),
    }
