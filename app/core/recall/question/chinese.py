"""Cuts the Chinese of a question into words, and weighs its terms.

Chinese is indexed as single characters and as pairs of neighbours, so that any part of a sentence can be found. The
dictionary only tells which of the question's pairs are words. A run is an unbroken sequence of Chinese characters.
"""

from functools import lru_cache
from itertools import accumulate, pairwise

from app.core.recall.question import glossary
from app.core.recall.question.words import Specificity, Word
from app.core.text.terms import CJK_RUN
from app.core.text.vocabulary import EVERYDAY_CHINESE, FUNCTION_CHARACTERS, ORDINARY_CHINESE

# The weights of terms, before their rarity is counted.
PAIR_IN_WORD_WEIGHT = 1.0
PAIR_ACROSS_WORDS_WEIGHT = 0.7
PAIR_WITH_FUNCTION_WORD_WEIGHT = 0.3
CHARACTER_IN_WORD_WEIGHT = 0.2
ONE_CHARACTER_WORD_WEIGHT = 0.6
EVERYDAY_FACTOR = 0.4

# Parts of speech, as the jieba dictionary tags them. "x" is a word that it does not know.
_NAME_TAGS = frozenset({"nr", "nrt", "nrfg", "ns", "nt", "nz", "x"})
_NOUN_TAGS = frozenset({"n", "j", "l", "b"})
_VERB_AND_ADJECTIVE_TAGS = frozenset({"v", "vn", "a", "an", "ng", "i", "z"})
# Characters that the dictionary joins to framing words, as in 聊聊 or 我说, without making a topic of them.
_FRAMING_CHARACTERS = FUNCTION_CHARACTERS | set("做干忙聊说谈问些事点讲帮找查看想")
# With negations and auxiliary verbs, as in 会不会 or 没用过, they make up everyday words.
_EVERYDAY_CHARACTERS = _FRAMING_CHARACTERS | set("不没会能要用来去搞弄")


def offsets_inside_words(text: str) -> tuple[set[int], set[int]]:
    """The offsets at which a cut that starts, and one that ends, would leave behind a part of a Chinese word."""
    bad_starts = set()
    bad_ends = set()
    for run in CJK_RUN.finditer(text):
        boundaries = accumulate(map(len, _dictionary_words(run[0])), initial=run.start())
        for start, end in pairwise(boundaries):
            for offset in range(start + 1, end):
                if not _FRAMING_CHARACTERS.issuperset(text[start:offset]):
                    bad_starts.add(offset)
                if not _FRAMING_CHARACTERS.issuperset(text[offset:end]):
                    bad_ends.add(offset)
    return bad_starts, bad_ends


def is_persons_name(text: str) -> bool:
    """Whether it is a name such as 张伟, or one as familiar as 小王 or 老李."""
    if len(text) == 2 and text[0] in "小老阿":
        return text != "小说"
    return [tag for _word, tag in _segments(text)] in (["nr"], ["nrfg"])


def read_run(run: str) -> tuple[list[Word], dict[str, float]]:
    """Return the words of a run, without its function words, and its terms with their weights."""
    segments = _segments(run)
    words = [_word(text, tag) for text, tag in segments if not _is_function_word(text)]
    weighted_terms = []
    for (left, _left_tag), (right, _right_tag) in pairwise(segments):
        pair = left[-1] + right[0]
        function_words = _is_function_word(left) + _is_function_word(right)
        if function_words == 0:
            weighted_terms.append((pair, PAIR_ACROSS_WORDS_WEIGHT))
        elif function_words == 1:
            weighted_terms.append((pair, PAIR_WITH_FUNCTION_WORD_WEIGHT))
    for word in words:
        weighted_terms += _weighted_terms(word)
    # A term that occurs twice keeps its higher weight.
    return words, dict(sorted(weighted_terms, key=lambda entry: entry[1]))


def character_pairs(text: str) -> list[str]:
    return [text[start : start + 2] for start in range(len(text) - 1)]


def _weighted_terms(word: Word) -> list[tuple[str, float]]:
    factor = EVERYDAY_FACTOR if word.specificity == Specificity.EVERYDAY else 1
    if len(word.text) == 1:
        return [(word.text, ONE_CHARACTER_WORD_WEIGHT * factor)]
    characters = [character for character in word.text if character not in FUNCTION_CHARACTERS]
    weighted_terms = [(character, CHARACTER_IN_WORD_WEIGHT * factor) for character in characters]
    return weighted_terms + [(pair, PAIR_IN_WORD_WEIGHT * factor) for pair in word.parts]


def _is_function_word(text: str) -> bool:
    return FUNCTION_CHARACTERS.issuperset(text)


def _word(text: str, tag: str) -> Word:
    return Word(text, parts=character_pairs(text) or [text], wholes=[], specificity=_specificity(text, tag))


def _specificity(text: str, tag: str) -> Specificity:
    if text in EVERYDAY_CHINESE or _EVERYDAY_CHARACTERS.issuperset(text):
        return Specificity.EVERYDAY
    if tag in _NAME_TAGS or tag in _NOUN_TAGS:
        if len(text) == 1 or text in ORDINARY_CHINESE:
            return Specificity.ORDINARY
        return Specificity.NAME if tag in _NAME_TAGS else Specificity.UNUSUAL
    # The dictionary takes some programming words for times or places, such as 过期 and 本地.
    if tag in _VERB_AND_ADJECTIVE_TAGS or glossary.has(text):
        return Specificity.ORDINARY
    return Specificity.EVERYDAY


def _segments(run: str) -> list[tuple[str, str]]:
    """The words of a run, each with its part of speech."""
    import rjieba  # The dictionary is slow to load, and English questions never need it.

    return list(rjieba.tag(run))


@lru_cache(maxsize=32)
def _dictionary_words(run: str) -> list[str]:
    """The run cut into the dictionary's words and single characters, without guessing at unknown words."""
    import rjieba

    return list(rjieba.cut(run, hmm=False))
