"""Judges whether candidates answer a question, or whether the honest answer is "not found".

Ranking always has a best candidate, even one that shares only a common word with the question. So the candidates are
all refused unless one of the best covers enough of the question, with specific and rare words counting most.

A word's presence is how much of it a candidate has, from 0 to 1. Coverage is the weighted mean of the presences of the
question's words. A word is known if the searched brains have it. A run is an unbroken sequence of Chinese characters.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from app.core.recall.question import FULL_WEIGHT, Question
from app.core.recall.ranking import Candidate, Presence
from app.core.recall.rarity import Rarity
from app.core.recall.words import Specificity, Word, segment_chinese
from app.core.text.vocabulary import FUNCTION_CHARACTERS

# This many of the best-scored candidates are judged, besides the one with most of the question's weight.
JUDGED_CANDIDATES = 3
# The share of the question that one of them must cover.
MIN_COVERAGE = 0.38
# Pairs of Chinese characters match by chance more often than words do.
MIN_COVERAGE_IN_CHINESE = 0.48
# Less is needed if the brains have all of the question's names: the subject was discussed, perhaps in other words.
MIN_COVERAGE_WITH_KNOWN_NAMES = 0.28

# The matched weight that each hit must have, as a share of the highest.
MIN_WEIGHT_SHARE = 0.12
# In a question of two words, each hit must have the rarer one.
MIN_WEIGHT_SHARE_OF_TWO_WORDS = 0.45
# The length in words up to which a question counts as two words. A Chinese character is half a word.
MAX_TWO_WORD_LENGTH = 2.5
# A query of up to this many words is read as keywords: every hit must contain an unusual one.
MAX_KEYWORDS = 3

# A name that the brains do not have weighs this many times as much, which lowers the coverage. So does an unknown
# unusual word, if the candidate has no unusual word or name of the question.
UNKNOWN_WORD_FACTOR = 1.5
# A Chinese question opens with its topic, and then asks about it in any words. So its first words count more.
TOPIC_WORDS = 2
TOPIC_FACTOR = 1.8
# A candidate has a word if the word's presence is above this.
PRESENCE_THRESHOLD = 0.5
# The presence of a Chinese word whose characters are all there, but not together.
SCATTERED_CHARACTERS_PRESENCE = 0.3


class _WeightedWord(NamedTuple):
    """A word of the question, with how much it counts towards coverage."""

    word: Word
    weight: float
    # Whether the searched brains have the word anywhere.
    is_known: bool


class Judge:
    """Decides which candidates are good enough to be hits for one question."""

    def __init__(self, question: Question, rarity: Rarity, term_weights: Mapping[str, float]) -> None:
        self._question = question
        self._rarity = rarity
        self._term_weights = term_weights

    def accept(self, candidates: list[Candidate]) -> list[Candidate]:
        """The candidates that answer the question, best first.

        There are none unless one of the best covers enough of it. Otherwise a candidate needs a minimum share of the
        highest matched weight, and one of the specific words, if any, that the candidate with that weight has.
        """
        matching = [candidate for candidate in candidates if candidate.passages]
        if not matching:
            return []
        ranked = sorted(matching, key=lambda candidate: -candidate.score)
        fullest = max(ranked, key=lambda candidate: candidate.matched_weight)
        if not self._is_answered_by([fullest, *ranked[:JUDGED_CANDIDATES]]):
            return []

        min_weight = fullest.matched_weight * self._min_weight_share()
        accepted = [candidate for candidate in ranked if candidate.matched_weight >= min_weight]
        key_words = self._key_words_in(fullest.presence)
        if not key_words:
            return accepted
        return [candidate for candidate in accepted if self._has_any_word(key_words, candidate.presence)]

    def _is_answered_by(self, candidates: list[Candidate]) -> bool:
        # This is tried first because, unlike coverage, it needs no Chinese dictionary.
        if any(self._has_everything(candidate.presence) for candidate in candidates):
            return True
        best_coverage = max(self._coverage(candidate.presence) for candidate in candidates)
        return best_coverage >= self._min_coverage()

    def _min_coverage(self) -> float:
        if self._question.chinese_runs:
            return MIN_COVERAGE_IN_CHINESE
        names = self._words_at_least(Specificity.NAME)
        if names and all(map(self._rarity.is_known, names)):
            return MIN_COVERAGE_WITH_KNOWN_NAMES
        return MIN_COVERAGE

    def _min_weight_share(self) -> float:
        chinese_characters = sum(map(len, self._question.chinese_runs))
        length = len(self._question.words) + chinese_characters / 2
        return MIN_WEIGHT_SHARE_OF_TWO_WORDS if length <= MAX_TWO_WORD_LENGTH else MIN_WEIGHT_SHARE

    def _key_words_in(self, presence: Presence) -> list[Word]:
        """The most specific words of the question that a candidate has."""
        is_keyword_query = len(self._question.words) <= MAX_KEYWORDS
        specific_words = self._words_at_least(Specificity.UNUSUAL if is_keyword_query else Specificity.NAME)
        return [word for word in specific_words if self._has_word(word, presence)]

    def _words_at_least(self, specificity: Specificity) -> list[Word]:
        return [word for word in self._question.words if word.specificity >= specificity]

    def _has_everything(self, presence: Presence) -> bool:
        """Whether a candidate has every word and every Chinese character of the question."""
        if not all(self._has_run(run, presence) for run in self._question.chinese_runs):
            return False
        return all(self._has_word(word, presence) for word in self._question.words)

    def _has_run(self, run: str, presence: Presence) -> bool:
        for position, character in enumerate(run):
            if character in FUNCTION_CHARACTERS:
                continue
            if presence.keys().isdisjoint(self._terms_for_character(run, position)):
                return False
        return True

    def _terms_for_character(self, run: str, position: int) -> list[str]:
        """The terms that prove a character present: itself if it stands alone in the question, or else its pairs."""
        character = run[position]
        if self._question.terms.get(character) == FULL_WEIGHT:
            return [character]
        return [run[start : start + 2] for start in (position - 1, position) if 0 <= start < len(run) - 1]

    def _has_any_word(self, words: list[Word], presence: Presence) -> bool:
        return any(self._has_word(word, presence) for word in words)

    def _has_word(self, word: Word, presence: Presence) -> bool:
        return self._word_presence(word, presence) > PRESENCE_THRESHOLD

    def _word_presence(self, word: Word, presence: Presence) -> float:
        """How much of a word a candidate has, from 0 to 1. The rarer parts of the word count most."""
        whole_presence = max((presence.get(term, 0) for term in word.wholes), default=0)
        if whole_presence:
            return whole_presence
        part_weights = [self._rarity.idf(part) ** 2 for part in word.parts]
        parts_presence = _weighted_mean([presence.get(part, 0) for part in word.parts], part_weights)
        if word.text.isascii() or len(word.text) == 1:
            # A part of a name counts for little: "comfy" is not ComfyUI.
            is_partial_name = word.text.isalnum() and not all(map(presence.get, word.parts))
            return parts_presence / 2 if is_partial_name else parts_presence
        present_characters = sum(character in presence for character in word.text)
        return max(parts_presence, SCATTERED_CHARACTERS_PRESENCE * present_characters / len(word.text))

    def _coverage(self, presence: Presence) -> float:
        """The share of the question that a candidate has, from 0 to 1."""
        if not self._weighted_words:
            return 1.0
        word_presences = []
        has_specific_word = False
        for entry in self._weighted_words:
            word_presence = self._word_presence(entry.word, presence)
            word_presences.append(word_presence)
            if entry.word.specificity >= Specificity.UNUSUAL and word_presence > PRESENCE_THRESHOLD:
                has_specific_word = True

        min_penalised = Specificity.NAME if has_specific_word else Specificity.UNUSUAL
        weights = []
        for entry in self._weighted_words:
            is_penalised = not entry.is_known and entry.word.specificity >= min_penalised
            weights.append(entry.weight * UNKNOWN_WORD_FACTOR if is_penalised else entry.weight)
        return _weighted_mean(word_presences, weights)

    @cached_property
    def _weighted_words(self) -> list[_WeightedWord]:
        """The words that coverage is measured over, the Chinese ones included."""
        chinese_words = segment_chinese(self._question.chinese_runs)
        topic_words = self._topic_words(chinese_words)
        weighted_words = []
        for word in self._question.words + chinese_words:
            is_known = self._rarity.is_known(word)
            # Of a long question, only the rarest terms were looked for. A candidate is not blamed for the others.
            was_looked_for = any(term in self._term_weights for term in word.parts + word.wholes)
            if is_known and not was_looked_for:
                continue
            highest_idf = max(map(self._rarity.relative_idf, word.parts))
            # Rarity scales the weight, from half for a word that is everywhere to all of it for one that is nowhere.
            weight = word.specificity * (1 + highest_idf) / 2
            if word in topic_words:
                weight *= TOPIC_FACTOR
            weighted_words.append(_WeightedWord(word, weight, is_known))
        return weighted_words

    def _topic_words(self, chinese_words: list[Word]) -> list[Word]:
        """The Chinese words that name the topic. There are none if the question has a name that is not Chinese."""
        if self._words_at_least(Specificity.NAME):
            return []
        content_words = [word for word in chinese_words if word.specificity > Specificity.EVERYDAY]
        return content_words[:TOPIC_WORDS]


def _weighted_mean(values: list[float], weights: list[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True)) / sum(weights)
