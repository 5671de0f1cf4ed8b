"""Joins scores that come from different sources: words with meaning, and one wording with another."""

import math
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from app.core.recall.candidates import Candidate, Ranking

MEANING_WEIGHT = 1.0
# The say that a wording has although the judge sees no match for it. One that surely matches has 1 more.
MIN_WORDING_WEIGHT = 1.0


class Fused(NamedTuple):
    """An item's joint score, in a copy of its candidate from the wording that suits it best."""

    candidate: Candidate
    ranking: Ranking


def join_words_and_meaning(candidates: list[Candidate], total_weight: float) -> list[Candidate]:
    """Put the word scores on the scale of a cosine, add the similarities, and return the candidates best first."""
    best_word_score = max((candidate.score for candidate in candidates), default=0)
    # Dividing by the best score alone would let a poor best match count as much as a perfect one.
    scale = math.sqrt(best_word_score * total_weight) or 1
    # An item that still waits for its vectors is taken to be as similar as the others are.
    known_similarities = [candidate.similarity for candidate in candidates if candidate.similar_passages]
    usual_similarity = fmean(known_similarities or [0])
    for candidate in candidates:
        similarity = candidate.similarity if candidate.similar_passages else usual_similarity
        candidate.score = candidate.score / scale + MEANING_WEIGHT * max(similarity, 0)
    return sorted(candidates, key=lambda candidate: -candidate.score)


def join_wordings(rankings: list[Ranking], confidences: list[float]) -> list[Fused]:
    """Add up each item's scores over the wordings. A wording counts more, the surer the judge is of it."""
    totals: dict[int, float] = {}
    best_shares: dict[int, float] = {}
    best: dict[int, Fused] = {}
    for ranking, confidence in zip(rankings, confidences, strict=True):
        weight = MIN_WORDING_WEIGHT + 1 / (1 + math.exp(-confidence))
        for candidate in ranking.candidates:
            number = candidate.item.number
            share = weight * candidate.score
            totals[number] = totals.get(number, 0) + share
            if share > best_shares.get(number, -1):
                best_shares[number] = share
                best[number] = Fused(candidate, ranking)
    return [Fused(replace(fused.candidate, score=totals[number]), fused.ranking) for number, fused in best.items()]
