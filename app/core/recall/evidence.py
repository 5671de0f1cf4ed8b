"""Whether a candidate has the words that carry the question. A shared common word is not a match."""

from collections.abc import Mapping
from functools import cached_property
from operator import mul
from typing import NamedTuple

from app.core.recall.question import Question, Specificity, Word
from app.core.recall.ranking import Candidate, Ranker
from app.core.recall.rarity import Rarity
from app.core.text.vocabulary import EVERYDAY_CHINESE, FUNCTION_CHARACTERS, ORDINARY_CHINESE

Presence = Mapping[str, float]
"""For each term that a candidate has: 1 in its best passages, less if only elsewhere in it."""
JUDGED = 3
LEAST_COVERAGE = 0.38
LEAST_COVERAGE_IN_CHINESE = 0.48
"""Pairs of characters match by chance more often than words do."""
LEAST_COVERAGE_OF_THE_KNOWN = 0.28
"""A question whose names are all known is about something that was talked about, if in other words."""
LEAST_SHARE = 0.12
LEAST_SHARE_OF_A_PAIR = 0.45
"""Of two words, each hit must have the rarer."""
KEYWORDS = 3
"""So few words were chosen with care, and each hit must have a telling one."""
UNKNOWN = 1.5
"""A name that the brains have never met counts this much more, as does an unusual word if no other is there."""
TOPIC_WORDS = 2
TOPIC_WEIGHT = 1.8
NAME_WORDS = 4
"""A Chinese question opens with its topic, and then asks about it in any words."""
SCATTERED_CHARACTERS = 0.3
CHINESE_TELLING = {
    **dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz", "x"), Specificity.NAME),
    **dict.fromkeys(("n", "j", "l", "b"), Specificity.UNUSUAL),
    **dict.fromkeys(("v", "vn", "a", "an", "ng", "i", "z"), Specificity.ORDINARY),
}
"""By jieba's parts of speech: names, nouns, then verbs and adjectives."""


class _Clue(NamedTuple):
    word: Word
    weight: float
    is_known: bool


class Evidence:
    def __init__(self, question: Question, rarity: Rarity, ranker: Ranker) -> None:
        self._question = question
        self._rarity = rarity
        self._ranker = ranker

    def convincing(self, candidates: list[Candidate]) -> list[Candidate]:
        """Nothing unless one of the best has enough of the question; then all with a fair part of what that has."""
        if not (ranked := sorted((c for c in candidates if c.passages), key=lambda c: -c.score)):
            return []
        share = self._ranker.share
        fullest = max(ranked, key=share)
        judged = [candidate.presence for candidate in (fullest, *ranked[:JUDGED])]
        if not any(map(self._is_complete, judged)) and max(map(self._coverage, judged)) < self._least_coverage():
            return []
        words = self._question.words
        least_telling = Specificity.UNUSUAL if len(words) <= KEYWORDS else Specificity.NAME
        names = [w for w in words if w.telling >= least_telling and self._shown(w, fullest.presence) > 0.5]
        is_pair = len(words) + sum(map(len, self._question.runs)) / 2 <= 2.5
        least_share = share(fullest) * (LEAST_SHARE_OF_A_PAIR if is_pair else LEAST_SHARE)
        return [
            candidate
            for candidate in ranked
            if share(candidate) >= least_share
            and (not names or any(self._shown(name, candidate.presence) > 0.5 for name in names))
        ]

    def _least_coverage(self) -> float:
        if self._question.runs:
            return LEAST_COVERAGE_IN_CHINESE
        names = [word for word in self._question.words if word.telling >= Specificity.NAME]
        return LEAST_COVERAGE_OF_THE_KNOWN if names and all(map(self._rarity.knows, names)) else LEAST_COVERAGE

    def _is_complete(self, presence: Presence) -> bool:
        """A quick yes, which needs no Chinese dictionary."""
        runs_are_there = all(
            character in FUNCTION_CHARACTERS or any(term in presence for term in self._showing(run, at))
            for run in self._question.runs
            for at, character in enumerate(run)
        )
        return runs_are_there and all(self._shown(word, presence) > 0.5 for word in self._question.words)

    def _coverage(self, presence: Presence) -> float:
        """The share of the question that the candidate has."""
        shown = [self._shown(clue.word, presence) for clue in self._clues]
        has_telling = any(
            c.word.telling >= Specificity.UNUSUAL and s > 0.5 for c, s in zip(self._clues, shown, strict=True)
        )
        least_doubted = Specificity.NAME if has_telling else Specificity.UNUSUAL
        weights = [
            c.weight * (UNKNOWN if not c.is_known and c.word.telling >= least_doubted else 1) for c in self._clues
        ]
        return sum(map(mul, weights, shown)) / sum(weights) if weights else 1.0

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
            is_half_a_name = word.text.isalnum() and not all(map(presence.get, word.parts))  # "comfy" is not ComfyUI
            return shown / 2 if is_half_a_name else shown
        return max(shown, SCATTERED_CHARACTERS * sum(c in presence for c in word.text) / len(word.text))

    @cached_property
    def _clues(self) -> list[_Clue]:
        rarity = self._rarity
        chinese = self._chinese_words()
        clues = []
        has_name = any(word.telling >= Specificity.NAME for word in self._question.words)
        topic = [word for word in chinese if word.telling > Specificity.EVERYDAY][: 0 if has_name else TOPIC_WORDS]
        for word in (*self._question.words, *chinese):
            is_known = rarity.knows(word)
            # Of a long question, only the rarest terms were looked for.
            if not is_known or not self._ranker.weights.keys().isdisjoint((*word.parts, *word.wholes)):
                weight = word.telling * (1 + max(map(rarity.share, word.parts))) / 2
                clues.append(_Clue(word, weight * (TOPIC_WEIGHT if word in topic else 1), is_known))
        return clues

    def _chinese_words(self) -> list[Word]:
        if not self._question.runs:
            return []
        import rjieba

        words: dict[str, Word] = {}
        name_so_far = ""
        for text, kind in rjieba.tag(" ".join(self._question.runs)):
            if not text.strip() or FUNCTION_CHARACTERS.issuperset(text):
                name_so_far = ""
                continue
            parts = [text[at : at + 2] for at in range(max(len(text) - 1, 1))]
            words[text] = Word(text, parts, [], _chinese_telling(text, kind))
            # The dictionary cuts a long name into words, but it is only there if they stand together.
            may_be_in_name = (
                kind not in ("v", "d", "p") and text not in EVERYDAY_CHINESE and text not in ORDINARY_CHINESE
            )
            if name_so_far and may_be_in_name and len(words) <= NAME_WORDS:
                joint = name_so_far[-1] + text[0]
                words.setdefault(joint, Word(joint, [joint], [], Specificity.ORDINARY))
            name_so_far = text if may_be_in_name else ""
        return list(words.values())


def _chinese_telling(word: str, kind: str) -> Specificity:
    telling = Specificity.EVERYDAY if word in EVERYDAY_CHINESE else CHINESE_TELLING.get(kind, Specificity.EVERYDAY)
    return min(telling, Specificity.ORDINARY) if len(word) == 1 or word in ORDINARY_CHINESE else telling
