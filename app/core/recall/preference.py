"""Puts scored candidates in their final order: by the time asked for, by confidence, and pins first."""

import math
from collections.abc import Callable

from app.core.clock import DAY_MS
from app.core.recall.ranking import Candidate
from app.core.store.store import Store
from app.core.tree import hooks as tree

INSIDE = 0.3
NEAR = 0.8
LOOSELY_NEAR = 0.5
NEAR_DAYS = 8
LOOSEST_DAYS = 45
CONFIDENCE_WEIGHT = 0.02
LATEST_WORD_SHARE = 0.7


def slack(span: tuple[int, int], now: int) -> int:
    """How far off a remembered time may be. It grows with the time's age."""
    return int(min(DAY_MS / 2 + max(now - span[1], 0) / 5, LOOSEST_DAYS * DAY_MS))


def ordered(
    store: Store, candidates: list[Candidate], span: tuple[int, int] | None, share: Callable[[Candidate], float]
) -> list[Candidate]:
    notes = [candidate for candidate in candidates if candidate.item.kind == "note"]
    for note, (confidence, _archived) in zip(
        notes, tree.standings(store, [n.item for n in notes]) if notes else (), strict=True
    ):
        note.score *= 1 + CONFIDENCE_WEIGHT * confidence
    if span:
        looseness = slack(span, store.clock.now())
        top = max((candidate.score for candidate in candidates), default=0)
        for candidate in candidates:
            distance = max(span[0] - candidate.item.end, candidate.item.start - span[1], 0)
            nearness = NEAR * math.exp(-distance / min(looseness, NEAR_DAYS * DAY_MS))
            boost = INSIDE * (distance == 0) + nearness + LOOSELY_NEAR * math.exp(-distance / looseness)
            candidate.score += (candidate.score + top) / 2 * boost
    ranked = sorted(candidates, key=lambda candidate: (-round(candidate.score, 6), -candidate.item.end))
    if any(candidate.item.kind == "pin" for candidate in ranked):
        best = share(ranked[0])
        ranked.sort(key=lambda candidate: not (candidate.item.kind == "pin" and share(candidate) >= best * 0.9))
    return ranked


def with_latest_word(ranked: list[Candidate], limit: int) -> list[Candidate]:
    """The first `limit`, but with the newest good match in the last place: it may overrule the others."""
    good = [candidate for candidate in ranked if candidate.score >= ranked[0].score * LATEST_WORD_SHARE]
    latest = max(good, key=lambda candidate: candidate.item.end, default=None)
    if limit >= 3 and latest and not any(candidate is latest for candidate in ranked[:limit]):
        return [*ranked[: limit - 1], latest]
    return ranked[:limit]
