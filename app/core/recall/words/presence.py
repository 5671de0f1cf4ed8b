"""Tells how much of a question's word a candidate has."""

from app.core.recall.candidates import Candidate, Ranking
from app.core.recall.question.words import Word
from app.core.recall.words.rarity import Rarity

# A candidate has a word if the word's presence is above this.
_PRESENCE_THRESHOLD = 0.5


def presence_of(word: Word, candidate: Candidate, rarity: Rarity) -> float:
    """From 0 to 1. The rarer parts of the word count most."""
    presence = candidate.presence
    whole_presence = max((presence.get(term, 0) for term in word.wholes), default=0)
    if whole_presence:
        return whole_presence
    if len(word.parts) == 1:
        return presence.get(word.parts[0], 0)
    weights = {part: rarity.idf(part) ** 2 for part in word.parts}
    share = sum(weight * presence.get(part, 0) for part, weight in weights.items()) / sum(weights.values())
    # A part of a name counts for little: "comfy" is not ComfyUI.
    is_partial_name = word.text.isascii() and word.text.isalnum() and not all(map(presence.get, word.parts))
    return share / 2 if is_partial_name else share


def has_word(word: Word, candidate: Candidate, rarity: Rarity) -> bool:
    return presence_of(word, candidate, rarity) > _PRESENCE_THRESHOLD


def was_looked_for(word: Word, ranking: Ranking, rarity: Rarity) -> bool:
    """Whether the ranking can tell that a candidate lacks the word. Of a long question it has only the rarest terms."""
    return not rarity.is_known(word) or any(term in ranking.terms.weights for term in word.parts + word.wholes)
