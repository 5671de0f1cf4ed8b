"""Whether a candidate has the words that carry the question. A shared common word is not a match."""

from collections.abc import Callable, Mapping
from functools import cached_property

from app.core.recall.question import Question, Telling, Word
from app.core.recall.rarity import Rarity
from app.core.text.vocabulary import EVERYDAY_CHINESE, FUNCTION_CHARACTERS

Presence = Mapping[str, float]
"""For each term that a candidate has: 1 in its best passages, less if only elsewhere in it."""
UNKNOWN_NAME = 1.5
"""A name that the brains have never met counts this much more."""
SCATTERED_CHARACTERS = 0.3
CHINESE_TELLING = {
    **dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz", "x"), Telling.NAME),
    **dict.fromkeys(("n", "j", "l", "b"), Telling.UNUSUAL),
    **dict.fromkeys(("v", "vn", "a", "an", "ng", "i", "z"), Telling.ORDINARY),
}
"""By jieba's parts of speech: names, nouns, then verbs and adjectives."""


class Evidence:
    def __init__(self, question: Question, rarity: Rarity, asked: Callable[[str], bool]) -> None:
        """`asked` tells whether a term was looked for: of a long question, only the rarest are."""
        self._question, self._rarity, self._asked = question, rarity, asked

    def is_complete(self, presence: Presence) -> bool:
        """A quick yes, which needs no Chinese dictionary."""
        runs_are_there = all(
            character in FUNCTION_CHARACTERS or any(term in presence for term in self._showing(run, at))
            for run in self._question.runs
            for at, character in enumerate(run)
        )
        return runs_are_there and all(self._shown(word, presence) for word in self._question.words)

    def coverage(self, presence: Presence) -> float:
        """The share of the question that the candidate has."""
        total = sum(weight for _word, weight in self._weighed)
        return sum(weight * self._shown(word, presence) for word, weight in self._weighed) / total if total else 1.0

    def _showing(self, run: str, at: int) -> list[str]:
        if self._question.terms.get(run[at]) == 1:
            return [run[at]]
        return [run[start : start + 2] for start in (at - 1, at) if 0 <= start < len(run) - 1]

    def _shown(self, word: Word, presence: Presence) -> float:
        if whole := max((presence.get(term, 0) for term in word.wholes), default=0):
            return whole
        rarities = [self._rarity.idf(part) ** 2 for part in word.parts]
        shown = sum(r * presence.get(part, 0) for r, part in zip(rarities, word.parts, strict=True)) / sum(rarities)
        if word.text.isascii() or len(word.text) == 1:
            return shown
        return max(shown, SCATTERED_CHARACTERS * sum(c in presence for c in word.text) / len(word.text))

    @cached_property
    def _weighed(self) -> list[tuple[Word, float]]:
        rarity, weighed = self._rarity, []
        for word in (*self._question.words, *self._chinese_words()):
            is_known = rarity.knows(word)
            if not is_known or any(map(self._asked, (*word.parts, *word.wholes))):
                weight = word.telling * (1 + max(map(rarity.share, word.parts))) / 2
                weighed.append((word, weight * (UNKNOWN_NAME if word.telling == Telling.NAME and not is_known else 1)))
        return weighed

    def _chinese_words(self) -> list[Word]:
        if not self._question.runs:
            return []
        import rjieba

        words = []
        for text, kind in dict(rjieba.tag(" ".join(self._question.runs))).items():
            if text.strip() and not FUNCTION_CHARACTERS.issuperset(text):
                telling = Telling.EVERYDAY if text in EVERYDAY_CHINESE else CHINESE_TELLING.get(kind, Telling.EVERYDAY)
                parts = [text[at : at + 2] for at in range(max(len(text) - 1, 1))]
                words.append(Word(text, parts, [], telling if len(text) > 1 else min(telling, Telling.ORDINARY)))
        return words
