"""What ranking hands to judging: the scored items for one wording of a question."""

from typing import NamedTuple

from msgspec import Struct

from app.core.recall.question.parsing import Question
from app.core.recall.words.weighting import WeightedTerms
from app.core.store.catalog.items import Item

# A term is present in full if it is in the item's best window, which is a message with its two neighbours.
PRESENCE_IN_WINDOW = 1.0
PRESENCE_ELSEWHERE = 0.7
# Two texts whose similarity is at least this are about something alike. Unrelated ones are near zero.
MIN_SIMILARITY = 0.35


class Candidate(Struct):
    """An item with its score. A packed place says, as one integer, where in the item a passage is."""

    item: Item
    score: float
    # The presence of each term that the item has.
    presence: dict[str, float]
    # How much of the question's weight the item has, however often it has each term.
    matched_weight: float
    # The word scores of the passages that have a term, by packed place, best first.
    passages: dict[int, float]
    # The similarity to the question of the passages that are closest in meaning, by packed place, best first.
    similar_passages: dict[int, float] = {}

    @property
    def similarity(self) -> float:
        """The cosine between the question and the closest passage, or 0 if the item has no vectors."""
        return max(self.similar_passages.values(), default=0)

    @property
    def is_similar(self) -> bool:
        return self.similarity >= MIN_SIMILARITY


class Ranking(NamedTuple):
    """The candidates for one wording, best first."""

    question: Question
    terms: WeightedTerms
    candidates: list[Candidate]
    # The candidates hold the wording's quotations, letter for letter.
    is_exact: bool = False
