"""The words of a question, and how specific each one is."""

from enum import IntEnum

from msgspec import Struct

from app.core.text.ordinary_english import is_derived, is_everyday, is_ordinary
from app.core.text.terms import CJK_RUN
from app.core.text.vocabulary import AGENT_NAMES

# A number of up to this many digits is too common to identify anything.
MAX_ORDINARY_DIGITS = 2


class Specificity(IntEnum):
    """How surely a right answer contains a word of the question. People paraphrase common words, but not names."""

    EVERYDAY = 0
    ORDINARY = 1
    UNUSUAL = 2
    NAME = 3
    # A word in single quotes, as in `No module named 'yaml'`, where all the rest is the same in every such error.
    QUOTED = 4


class Word(Struct):
    """A word, a number or an identifier in a question."""

    text: str
    # The terms that together make up the word, such as "comfi" and "ui" for ComfyUI.
    parts: list[str]
    # The terms that each stand for the whole word, such as "comfyui".
    wholes: list[str]
    specificity: Specificity
    # The question names it as the one who spoke, as in "the leak that Dana mentioned".
    is_speaker: bool = False

    @property
    def is_chinese(self) -> bool:
        return bool(CJK_RUN.match(self.text))

    @property
    def is_term(self) -> bool:
        """Whether it is a name or a technical term. Any Chinese noun is rated unusual, so that does not make it one."""
        return self.specificity >= (Specificity.NAME if self.is_chinese else Specificity.UNUSUAL)

    @property
    def names_someone(self) -> bool:
        """Whether it names a speaker or the assistant. People ask by those names, which are seldom in the talk."""
        return self.is_speaker or self.text.lower() in AGENT_NAMES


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
