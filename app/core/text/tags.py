"""Shortens text to a one-line title, and chooses the tags of a pack."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from operator import itemgetter

from app.core.text.terms import CJK, CJK_RUN
from app.core.text.vocabulary import (
    EVERYDAY_CHINESE,
    EVERYDAY_WORDS,
    FUNCTION_CHARACTERS,
    FUNCTION_WORDS,
    ORDINARY_CHINESE,
)

TITLE_CHARS = 60

# Words are added until a pack has this many tags. The user's own hashtags may exceed it.
_MAX_TAGS = 8
_MAX_HASHTAGS = 2 * _MAX_TAGS
# A word that scores less than `_MIN_SCORE` is added only while there are fewer than `_MIN_TAGS` tags.
_MIN_TAGS = 3
_MIN_SCORE = 2

# Candidates come from this much of the prompts and as much of the replies, so a long pack costs no more.
_SAMPLE_CHARS = 700
_MAX_SAMPLED_MESSAGES = 4
_CHINESE_SAMPLE_CHARS = 300
_TITLE_WEIGHT = 3.0
_PROMPT_WEIGHT = 2.0
_REPLY_WEIGHT = 1.0

# Repetitions are counted only for the best candidates, and only in the beginning of the pack.
_MAX_COUNTED_WORDS = 16
_MAX_COUNTED_TURNS = 12
_MAX_COUNTED_MESSAGE_CHARS = 1000
_MAX_COUNTED_CHARS = 6000
_MAX_COUNTED_REPEATS = 9

_MIN_WORD_CHARS = 3
_MAX_WORD_CHARS = 32
_IDENTIFIER_WEIGHT = 1.5
_PLAIN_WORD_WEIGHT = 0.9
_INFLECTED_WORD_WEIGHT = 0.5
_ORDINARY_CHINESE_FACTOR = 0.5
# The weight of a Chinese word by jieba's part-of-speech tag. Other parts of speech never become tags.
_PART_OF_SPEECH_WEIGHTS = {
    "n": 1.0,  # noun
    "nz": 1.2,  # proper noun
    "nr": 1.0,  # person
    "nrt": 1.0,  # transliterated name
    "ns": 1.0,  # place
    "nt": 1.0,  # organisation
    "vn": 1.0,  # verbal noun
    "v": 0.7,  # verb
    "l": 0.7,  # set phrase
    "j": 0.7,  # abbreviation
    "x": 0.8,  # unclassified
    "b": 0.5,  # attributive word
}

# Latin letters, with and without accents, as the inside of a character class.
_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
# Accents that follow their letter. Some remain after NFC, because no single character stands for the pair.
_ACCENTS = "\u0300-\u036f"
_LETTERS_AND_DIGITS = f"{_LETTERS}{_ACCENTS}0-9"

# "#todo" or "＃部署", but not the "#top" of "a.html#top".
_HASHTAG = re.compile(rf"(?<![{_LETTERS_AND_DIGITS}_&/#=:'\"(])[#＃]([{_LETTERS}{CJK}][\w{_ACCENTS}-]{{1,23}})")
_NOT_A_HASHTAG = re.compile(
    r"""
      [0-9a-fA-F]{3} | [0-9a-fA-F]{6} | [0-9a-fA-F]{8}  # CSS colours
    | include | define | ifn?def | if | endif | pragma  # C preprocessor directives
    """,
    re.VERBOSE,
)
# A fenced block, closed or not, or a code span.
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
# Redaction marks, URLs, the language names of code fences and blacked-out words.
_NOISE = re.compile(rf"\[REDACTED:[\w-]*\]|https?://\S+|```\w*|█+[{_LETTERS_AND_DIGITS}_]*", re.ASCII)
# A word or an identifier, such as "redis", "user_id", "node.js", "café" or "C++".
_WORD = re.compile(rf"[{_LETTERS}][{_LETTERS_AND_DIGITS}]*(?:[_.-][{_LETTERS_AND_DIGITS}]+)*(?:\+\+|#)?")
_WORD_CHARACTERS = re.compile(rf"[{_LETTERS_AND_DIGITS}_.-]*")
# Part of a hash or of a long number.
_HASH = re.compile(r"\d[a-f]+\d|\d{5}")
# Such as "e.g" and "i.e".
_ABBREVIATION = re.compile(r"\w\.\w")
_COMMON_WORDS = FUNCTION_WORDS | EVERYDAY_WORDS


def one_line(text: str, limit: int) -> str:
    """Collapses whitespace and shortens the text to `limit` characters, ending it with "…" if it was cut."""
    # The text may be huge, so only its beginning is split, with a wide margin for whitespace.
    line = " ".join(text[: limit * 8].split())
    if len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def hashtags(text: str) -> list[str]:
    """Returns the #tags written in a text outside code, without their signs."""
    if "#" not in text and "＃" not in text:
        return []
    prose = _composed(_CODE.sub(" ", text))
    return [tag for tag in _HASHTAG.findall(prose) if not _NOT_A_HASHTAG.fullmatch(tag)]


def choose_tags(title: str, prompts: Sequence[str], replies: Sequence[str]) -> list[str]:
    """Returns the user's own #tags, followed by words that are prominent, repeated or shaped like names."""
    user_tags = dict.fromkeys(tag for prompt in prompts for tag in hashtags(prompt))
    tags = list(user_tags)[:_MAX_HASHTAGS]
    scores, spellings = _score_candidates(title, prompts, replies)
    scores = _weigh_by_repetition(scores, prompts, replies)
    for word, score in _best_first(scores):
        if len(tags) >= _MAX_TAGS or (score < _MIN_SCORE and len(tags) >= _MIN_TAGS):
            break
        singular = word.removesuffix("s")
        if not any(singular == tag.lower().removesuffix("s") for tag in tags):
            tags.append(spellings[word])
    return tags


def _score_candidates(
    title: str, prompts: Sequence[str], replies: Sequence[str]
) -> tuple[dict[str, float], dict[str, str]]:
    """Returns each candidate's score and its first spelling, both keyed by the word in lower case."""
    scores: dict[str, float] = defaultdict(float)
    spellings: dict[str, str] = {}
    sources = [(title, _TITLE_WEIGHT), (_sample(prompts), _PROMPT_WEIGHT), (_sample(replies), _REPLY_WEIGHT)]
    for text, source_weight in sources:
        for word, word_weight in _candidates(_NOISE.sub(" ", _composed(text))):
            lowered = word.lower()
            scores[lowered] += source_weight * word_weight
            spellings.setdefault(lowered, word)
    return scores, spellings


def _weigh_by_repetition(scores: dict[str, float], prompts: Sequence[str], replies: Sequence[str]) -> dict[str, float]:
    """Keeps the best candidates, and multiplies each score by the square root of the word's count."""
    turns = zip_longest(prompts[:_MAX_COUNTED_TURNS], replies[:_MAX_COUNTED_TURNS], fillvalue="")
    openings = [message[:_MAX_COUNTED_MESSAGE_CHARS] for turn in turns for message in turn]
    text = _composed("\n".join(openings)[:_MAX_COUNTED_CHARS]).lower()
    weighted = {}
    for word, score in _best_first(scores)[:_MAX_COUNTED_WORDS]:
        repeats = min(text.count(word), _MAX_COUNTED_REPEATS)
        weighted[word] = score * repeats**0.5
    return weighted


def _best_first(scores: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(scores.items(), key=itemgetter(1), reverse=True)


def _sample(messages: Sequence[str]) -> str:
    """Joins the openings of a few messages, spread evenly over the pack."""
    step = len(messages) // _MAX_SAMPLED_MESSAGES + 1
    chosen = messages[::step]
    return "\n".join(_opening(message, _SAMPLE_CHARS // len(chosen)) for message in chosen)


def _opening(text: str, max_chars: int) -> str:
    """Returns the beginning of a text, without a last word that may have been cut in two."""
    if len(text) <= max_chars:
        return text
    opening = text[:max_chars]
    last_word = _WORD_CHARACTERS.match(opening[::-1])
    return opening[: max_chars - last_word.end()] if last_word else opening


def _composed(text: str) -> str:
    """Joins letters and their accents, which macOS writes apart, so that a word has one spelling."""
    return unicodedata.normalize("NFC", text)


def _candidates(text: str) -> list[tuple[str, float]]:
    """Returns the words that could be tags, with their weights. They are sorted, so that ties always break alike."""
    weights = _english_candidates(text)
    if not text.isascii():
        weights.update(_chinese_candidates(text))
    return sorted(weights.items())


def _english_candidates(text: str) -> dict[str, float]:
    weights = {}
    words = set(_WORD.findall(text))
    for word in words:
        if weight := _english_weight(word):
            # A word that also occurs in lower case was capitalised only to begin a sentence.
            spelling = word.lower() if word.istitle() and word.lower() in words else word
            weights[spelling] = weight
    return weights


def _chinese_candidates(text: str) -> dict[str, float]:
    """Returns the Chinese words that could be tags, with their weights. The jieba library finds the words."""
    chinese = " ".join(CJK_RUN.findall(text))[:_CHINESE_SAMPLE_CHARS]
    if not chinese:
        return {}
    # The import loads jieba's dictionary, which only Chinese text needs.
    import rjieba

    weights = {}
    # Without `hmm`, jieba finds only words in its dictionary. The words that it guesses are mostly junk.
    for word, part_of_speech in rjieba.tag(chinese, hmm=False):
        if len(word) < 2 or part_of_speech not in _PART_OF_SPEECH_WEIGHTS or word in EVERYDAY_CHINESE:
            continue
        if FUNCTION_CHARACTERS.isdisjoint(word) or part_of_speech.startswith("n"):
            factor = _ORDINARY_CHINESE_FACTOR if word in ORDINARY_CHINESE else 1
            weights[word] = _PART_OF_SPEECH_WEIGHTS[part_of_speech] * factor
    return weights


@lru_cache(maxsize=20_000)
def _english_weight(word: str) -> float:
    """Returns how good a tag a word or an identifier would make, or 0 if it should never be one."""
    lowered = word.lower()
    if not _MIN_WORD_CHARS <= len(word) <= _MAX_WORD_CHARS or _is_common(lowered):
        return 0
    if word.isalpha() and (word == lowered or word.istitle()):
        return _INFLECTED_WORD_WEIGHT if lowered.endswith(("ly", "ed", "ing")) else _PLAIN_WORD_WEIGHT
    if _HASH.search(lowered) or _ABBREVIATION.fullmatch(lowered):
        return 0
    return _IDENTIFIER_WEIGHT


def _is_common(word: str) -> bool:
    """Returns whether a lower-case word is a function word or an everyday word, or a regular form of one."""
    stems = [word, word.removesuffix("s"), word.removesuffix("d"), word.removesuffix("ed"), word.removesuffix("ing")]
    if word.endswith("ing"):
        stems.append(word.removesuffix("ing") + "e")
    return not _COMMON_WORDS.isdisjoint(stems)
