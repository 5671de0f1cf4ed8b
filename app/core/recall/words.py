"""The words of a question, and how specific each one is."""

from enum import Enum

from msgspec import Struct

from app.core.text.ordinary_english import is_derived, is_everyday, is_ordinary
from app.core.text.vocabulary import EVERYDAY_CHINESE, FUNCTION_CHARACTERS, ORDINARY_CHINESE


class Specificity(float, Enum):
    """How surely a right answer contains a word of the question. The value is the word's weight in judging."""

    EVERYDAY = 0.3
    ORDINARY = 0.8
    UNUSUAL = 1.6
    NAME = 2.5
    # A word in single quotes, as in `No module named 'yaml'`, where all the rest is the same in every such error.
    QUOTED = 6.0


class Word(Struct):
    """A word, a number or an identifier in a question."""

    text: str
    # The terms that together make up the word, such as "comfi" and "ui" for ComfyUI.
    parts: list[str]
    # The terms that each stand for the whole word, such as "comfyui".
    wholes: list[str]
    specificity: Specificity


# A number of up to this many digits is too common to identify anything.
MAX_ORDINARY_DIGITS = 2
# A Chinese question opens with its topic, so a long name is only looked for among this many words at its start.
MAX_CHINESE_NAME_WORDS = 4

# Parts of speech, as the jieba dictionary tags them.
_NAME_TAGS = frozenset({"nr", "nrt", "nrfg", "ns", "nt", "nz", "x"})
_NOUN_TAGS = frozenset({"n", "j", "l", "b"})
_VERB_AND_ADJECTIVE_TAGS = frozenset({"v", "vn", "a", "an", "ng", "i", "z"})
# Verbs, adverbs and prepositions.
_TAGS_OUTSIDE_NAMES = frozenset({"v", "d", "p"})


def specificity_of(text: str, parts: list[str], *, looks_like_name: bool) -> Specificity:
    """Rate a word that is not Chinese. `looks_like_name` says that its place in the question suggests a name."""
    if text.isdigit():
        return Specificity.UNUSUAL if len(text) > MAX_ORDINARY_DIGITS else Specificity.ORDINARY
    # Prose has only letters and hyphens, and no capital after its first letter.
    is_prose = text.replace("-", "").isalpha() and text[1:] == text[1:].lower()
    if not is_prose:
        return Specificity.NAME
    if parts and all(map(is_ordinary, parts)):
        if looks_like_name:
            return Specificity.UNUSUAL
        return Specificity.EVERYDAY if all(map(is_everyday, parts)) else Specificity.ORDINARY
    if looks_like_name:
        return Specificity.NAME
    return Specificity.ORDINARY if is_derived(text.lower()) else Specificity.UNUSUAL


def character_pairs(text: str) -> list[str]:
    """Each two neighbouring characters, which is how Chinese is indexed."""
    return [text[start : start + 2] for start in range(len(text) - 1)]


def segment_chinese(runs: list[str]) -> list[Word]:
    """Cut runs of Chinese characters into words, leaving out the function words."""
    if not runs:
        return []
    # The dictionary is slow to load, and many searches never need it.
    import rjieba

    words: dict[str, Word] = {}
    previous_name_part = ""
    for text, tag in rjieba.tag(" ".join(runs)):
        if not text.strip() or FUNCTION_CHARACTERS.issuperset(text):
            previous_name_part = ""
            continue
        parts = character_pairs(text) if len(text) > 1 else [text]
        words[text] = Word(text, parts=parts, wholes=[], specificity=_chinese_specificity(text, tag))
        if not _may_be_part_of_name(text, tag):
            previous_name_part = ""
            continue
        # The dictionary cuts a long name into words, but a text only has the name if they stand together there.
        # So the pair of characters across the cut counts as a word too.
        if previous_name_part and len(words) <= MAX_CHINESE_NAME_WORDS:
            pair = previous_name_part[-1] + text[0]
            words.setdefault(pair, Word(pair, parts=[pair], wholes=[], specificity=Specificity.ORDINARY))
        previous_name_part = text
    return list(words.values())


def _may_be_part_of_name(text: str, tag: str) -> bool:
    return tag not in _TAGS_OUTSIDE_NAMES and text not in EVERYDAY_CHINESE and text not in ORDINARY_CHINESE


def _chinese_specificity(text: str, tag: str) -> Specificity:
    if text in EVERYDAY_CHINESE:
        return Specificity.EVERYDAY
    specificity = _specificity_of_tag(tag)
    if len(text) == 1 or text in ORDINARY_CHINESE:
        return min(specificity, Specificity.ORDINARY)
    return specificity


def _specificity_of_tag(tag: str) -> Specificity:
    if tag in _NAME_TAGS:
        return Specificity.NAME
    if tag in _NOUN_TAGS:
        return Specificity.UNUSUAL
    if tag in _VERB_AND_ADJECTIVE_TAGS:
        return Specificity.ORDINARY
    return Specificity.EVERYDAY
