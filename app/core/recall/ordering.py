"""Puts the selected candidates in their final order: by the time asked about, by confidence, and with pins first."""

import math
from typing import NamedTuple, Self

from app.core.clock import DAY_MS, Clock, DayRange
from app.core.recall.candidates import Candidate
from app.core.recall.fusion import Fused
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.tree import hooks as tree

# An item gains these boosts for being inside the time asked about, near it, and loosely near it. They add up.
INSIDE_BOOST = 0.3
NEAR_BOOST = 0.8
LOOSELY_NEAR_BOOST = 0.5
# The last two fade with the distance from that time: the loose one over the slack (see `PreferredTime`), and the
# near one over the slack or this span, whichever is shorter.
MAX_NEAR_MS = 8 * DAY_MS
# A remembered time may be off by half a day, and by one more day for every five days of its age.
MIN_SLACK_MS = DAY_MS / 2
AGE_PER_SLACK = 5
MAX_SLACK_MS = 45 * DAY_MS

# A note's score rises by this share at full confidence.
CONFIDENCE_WEIGHT = 0.02
# Scores that agree to this many decimals are a tie, which the newer item wins.
SCORE_DECIMALS = 6
# A pin goes first if it has this share of the best candidate's matched weight.
MIN_PIN_WEIGHT_SHARE = 0.9
# The newest candidate with this share of the best score is among the first hits.
MIN_NEWEST_SCORE_SHARE = 0.7


class PreferredTime(NamedTuple):
    """The time that a question names. Items from other times are still found, but rank lower."""

    # The first and last millisecond.
    start: int
    end: int
    # How far off the person's memory of the time may be.
    slack_ms: int

    @classmethod
    def of(cls, days: DayRange, clock: Clock) -> Self:
        start, end = clock.span(days)
        age_ms = max(clock.now() - end, 0)
        slack_ms = min(MIN_SLACK_MS + age_ms / AGE_PER_SLACK, MAX_SLACK_MS)
        return cls(start, end, int(slack_ms))

    def distance_from(self, item: Item) -> int:
        """The milliseconds between this time and the item. It is 0 if they overlap."""
        return max(self.start - item.end, item.start - self.end, 0)


def best_first(store: Store, fused: list[Fused], preferred: PreferredTime | None) -> list[Fused]:
    """Adjust the candidates' scores, and return them in the order in which they are shown."""
    if not fused:
        return []
    candidates = [entry.candidate for entry in fused]
    _boost_confident_notes(store, candidates)
    if preferred:
        _boost_by_time(candidates, preferred)

    def rank(entry: Fused) -> tuple[float, int]:
        return -round(entry.candidate.score, SCORE_DECIMALS), -entry.candidate.item.end

    return _good_pins_first(sorted(fused, key=rank))


def with_the_newest(ordered: list[Fused], count: int) -> list[Fused]:
    """Move the newest good candidate up to the last of the first `count` places, if it is not among them.

    What was said last may correct what the older candidates say.
    """
    if len(ordered) <= count:
        return ordered
    min_score = max(entry.candidate.score for entry in ordered) * MIN_NEWEST_SCORE_SHARE
    good = [position for position, entry in enumerate(ordered) if entry.candidate.score >= min_score]
    newest = max(good, key=lambda position: ordered[position].candidate.item.end)
    moved = list(ordered)
    moved.insert(min(newest, count - 1), moved.pop(newest))
    return moved


def _boost_confident_notes(store: Store, candidates: list[Candidate]) -> None:
    notes = [candidate for candidate in candidates if candidate.item.kind == "note"]
    if not notes:
        return
    standings = tree.standings(store, [note.item for note in notes])
    for note, (confidence, _archived) in zip(notes, standings, strict=True):
        note.score *= 1 + CONFIDENCE_WEIGHT * confidence


def _boost_by_time(candidates: list[Candidate], preferred: PreferredTime) -> None:
    top_score = max(candidate.score for candidate in candidates)
    near_ms = min(preferred.slack_ms, MAX_NEAR_MS)
    for candidate in candidates:
        distance_ms = preferred.distance_from(candidate.item)
        boost = INSIDE_BOOST if distance_ms == 0 else 0.0
        boost += NEAR_BOOST * math.exp(-distance_ms / near_ms)
        boost += LOOSELY_NEAR_BOOST * math.exp(-distance_ms / preferred.slack_ms)
        # Scaling by the mean with the top score lets a weak match from the right time overtake stronger ones.
        candidate.score += (candidate.score + top_score) / 2 * boost


def _good_pins_first(ordered: list[Fused]) -> list[Fused]:
    best = ordered[0]
    min_weight = best.candidate.matched_weight * MIN_PIN_WEIGHT_SHARE
    good_pins = []
    others = []
    for entry in ordered:
        # Matched weights can be compared only within one wording, and only if the best was found by its words.
        is_comparable = entry.ranking is best.ranking and min_weight > 0
        if entry.candidate.item.kind == "pin" and is_comparable and entry.candidate.matched_weight >= min_weight:
            good_pins.append(entry)
        else:
            others.append(entry)
    return good_pins + others
